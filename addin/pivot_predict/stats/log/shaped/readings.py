"""Readings with their noises, and what they say about θ."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.densities.base import ZERO, Density
from pivot_predict.stats.log.shaped.shapes import Intervals, Shape


@dataclass(frozen=True, eq=False)
class Readings:
    """Reading i is values[i], and its noise is shapes[kinds[i]] stretched by scales[i]."""

    shapes: tuple[Shape, ...]
    kinds: Ints
    scales: Floats
    values: Floats

    def __len__(self) -> int:
        return len(self.kinds)

    def take(self, index: Ints | Bools | slice, reference: float = 0.0) -> Self:
        values = self.values[index] - reference
        return replace(self, kinds=self.kinds[index], scales=self.scales[index], values=values)

    def by_shape(self) -> Iterator[tuple[Shape, Bools | slice]]:
        if len(self.shapes) == 1:
            yield self.shapes[0], slice(None)
        else:
            for kind in np.unique(self.kinds):
                yield self.shapes[kind], self.kinds == kind

    def densities(self) -> list[Density]:
        pairs = list(zip(self.kinds.tolist(), self.scales.tolist(), strict=True))
        distinct = {pair: self.shapes[pair[0]].density.scaled(pair[1]) for pair in set(pairs)}
        return [distinct[pair] for pair in pairs]

    def detail(self) -> Floats:
        """The width of the finest feature of each noise."""
        details: Floats = np.array([shape.detail for shape in self.shapes])[self.kinds]
        return self.scales * details

    def rough_errors(self, score: float) -> Floats:
        errors = np.empty(len(self))
        for shape, some in self.by_shape():
            errors[some] = shape.rough(score) if score else shape.median
        return np.asarray(errors * self.scales)

    def kinks(self, most: int) -> Floats:
        """The θ at which the likelihood has a kink, in rising order; none if there are too many."""
        places = [np.empty(0)]
        for shape, some in self.by_shape():
            if len(shape.kinks):
                distinct = np.unique(self.values[some] + 1j * self.scales[some])[:, None]
                if (most := most - distinct.size * len(shape.kinks)) < 0:
                    return places[0]
                places.append((distinct.real - distinct.imag * shape.kinks).ravel())
        return np.unique(np.concatenate(places))

    def nearest_kinks(self, errors: Floats) -> Floats:
        """For each noise, its kink nearest to each error in its column; NaN if it has none."""
        nearest = np.full(errors.shape, np.nan)
        for shape, some in self.by_shape():
            if len(kinks := shape.kinks):
                own = errors[..., some] / self.scales[some]
                nearest[..., some] = kinks[np.searchsorted((kinks[1:] + kinks[:-1]) / 2, own)]
        return np.asarray(nearest * self.scales)

    def rooms(self) -> Iterator[Intervals]:
        """For each reading, the θ that could have given it."""
        supports = [shape.support[::-1] for shape in self.shapes]
        columns = self.kinds.tolist(), self.scales.tolist(), self.values.tolist()
        for kind, scale, value in zip(*columns, strict=True):
            yield [(value - scale * high, value - scale * low) for low, high in supports[kind]]

    def areas(self, errors: Floats, signs: Floats) -> Floats:
        """Each noise's area below its own line of errors, or above it where the sign is −1."""
        areas, errors = np.empty(errors.shape), errors * (signs / self.scales)[:, None]
        for shape, some in self.by_shape():
            areas[some] = shape.areas(errors[some], signs[some])
        return areas

    def heights(self, errors: Floats) -> Floats:
        """Each noise's density on its own line of errors; 0 at a pole."""
        logs, scales = np.empty(errors.shape), self.scales[:, None]
        for shape, some in self.by_shape():
            logs[some] = shape.logpdf(errors[some] / scales[some], ZERO)
        return np.where(np.isfinite(logs), np.exp(logs), 0.0) / scales


def overlap(one: Intervals, other: Intervals, slack: float) -> Intervals:
    """What the two have in common, but for slivers that rounding alone could have left."""
    return [
        (low, high)
        for a, b in one
        for c, d in other
        if (high := b if b < d else d) - (low := a if a > c else c) > slack
    ]
