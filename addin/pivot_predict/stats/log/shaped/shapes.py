"""A noise's shape, made quick to evaluate millions of times."""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
from numpy.polynomial import chebyshev, polynomial
from scipy.special import ndtr

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.densities.base import ZERO, Density
from pivot_predict.stats.densities.families import Family
from pivot_predict.stats.distribution import Distribution
from pivot_predict.stats.engine.chebyshev import polynomials
from pivot_predict.stats.log.shaped.products import product

Intervals = list[tuple[float, float]]
Near = Callable[[Floats, Floats], Floats]
"""(anchor, step) -> the values at anchor + step."""

_REACH = 16  # a table spans at most this many scales each way
_BINS, _BINS_PER_KINK, _MOST_BINS = 4096, 400, 16_384
_NODES = chebyshev.chebpts2(6)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, 5))
_TO_POWERS = np.linalg.solve(
    polynomial.polyvander((_NODES[1:] + 1) / 2, 4), chebyshev.chebvander(_NODES[1:], 4)
)
_TOLERANCE = 3e-11


class Shape:
    def __init__(self, density: Density) -> None:
        self.density = density
        body = density.rough(np.linspace(0.1, 0.9, 9), False)
        self.median = 0.0 if density.symmetric else float(body[4])
        # The SD of a normal density that is as high, or the finest feature's width if that is less.
        height = np.exp(density.logpdf(body).max()) * math.sqrt(2 * math.pi)
        self.detail = float(min(1 / height, density.scale, density.landmarks.widths.min()))
        self.kinks = np.array(density.kinks)
        self.logpdf: Near = density.logpdf_near
        if not isinstance(density, Family):
            self.logpdf = _Tabulated(density.logpdf_near, self, floor=1.0)
        self._cdf = _Tabulated(lambda *x: np.exp(density.logcdf_near(*x)), self, floor=1e-6)
        self._sf = _Tabulated(lambda *x: np.exp(density.logsf_near(*x)), self, floor=1e-6)
        self._quantiles: dict[float, float] = {}

    def areas(self, bounds: Floats, signs: Floats) -> Floats:
        """The probability that sign · error is below each bound. Each line has one sign."""
        if self.density.symmetric:
            return self._cdf(bounds, ZERO)
        areas, upper = np.empty(bounds.shape), signs < 0
        areas[~upper], areas[upper] = (
            self._cdf(bounds[~upper], ZERO),
            self._sf(-bounds[upper], ZERO),
        )
        return areas

    @cached_property
    def support(self) -> Intervals:
        """The stretches of possible errors: more than one if the density has gaps."""
        lower, upper = self.density.support
        marks = self.density.landmarks
        inner = marks.points[marks.sharp & (marks.points > lower) & (marks.points < upper)]
        found = [(lower, upper)]
        for start, end in pairwise(inner.tolist()):
            if self.density.logpdf(np.array([(start + end) / 2]))[0] == -math.inf:
                found[-1:] = (found[-1][0], start), (end, upper)
        return found

    def rough(self, score: float) -> float:
        """Roughly the error that has this normal score."""
        if score not in self._quantiles:
            tail = ndtr(np.full(1, -abs(score), float))
            self._quantiles[score] = float(self.density.rough(tail, score > 0)[0])
        return self._quantiles[score]


def at_scores(distribution: Distribution, scores: Floats) -> Floats:
    """The quantile at each of these normal scores, which rise."""
    tails, upper = ndtr(-np.abs(scores)), scores > 0
    return np.append(distribution.ppf(tails[~upper]), distribution.isf(tails[upper]))


@lru_cache(maxsize=64)
def shape_of(density: Density) -> Shape:
    return Shape(density)


class _Tabulated:
    """A function, and once it has been used enough to repay them, quartics on equal bins.

    Bins that hold a kink, or where a quartic is not exact, are left to the function. Errors are
    relative to the value, or to `floor` if that is larger.
    """

    def __init__(self, function: Near, shape: Shape, floor: float) -> None:
        self._function, self._shape, self._floor, self._used = function, shape, floor, 0
        self._bins = min(max(_BINS, _BINS_PER_KINK * len(shape.kinks)), _MOST_BINS)

    @cached_property
    def _table(self) -> tuple[float, float, Floats]:
        """Where the bins start, their width, and their coefficients."""
        shape, (lower, upper) = self._shape, self._shape.density.support
        reach, kinks = _REACH * shape.density.scale, shape.kinks
        low, high = (
            max(shape.rough(-5), shape.median - reach),
            min(shape.rough(5), shape.median + reach),
        )
        start, width = low - (high - low) / 16, (high - low) * (9 / 8) / self._bins
        x = start + width * (np.arange(self._bins) + (_NODES[:, None] + 1) / 2)
        values = self._function(x, ZERO)
        series = product(_TO_SERIES, values)
        exact = np.abs(series[-1]) <= _TOLERANCE * np.maximum(np.abs(series[0]), self._floor)
        exact &= np.isfinite(values).all(axis=0)
        exact[[0, -1]] = False  # these stand for all beyond them
        powers = np.where(exact, product(_TO_POWERS, series[:-1]), np.nan)
        outside = (x[-1] < lower) | (x[0] > upper)
        powers[:, outside], powers[0, outside] = 0, values[0, outside]
        powers[:, np.searchsorted(kinks, x[0]) != np.searchsorted(kinks, x[-1], "right")] = np.nan
        return start, width, powers

    def __call__(self, anchor: Floats, step: Floats) -> Floats:
        if not anchor.size:
            return anchor
        if self._used < len(_NODES) * self._bins:
            values = self._function(anchor, step)
            self._used += values.size
            return values
        start, width, powers = self._table
        place = (anchor - start) / width + step / width
        bins = place.clip(0, self._bins - 1, out=place).astype(np.intp)
        place -= bins
        values = polynomials(powers, np.maximum(bins, 0, out=bins), place)  # NaN gave no bin
        if len(rest := np.flatnonzero(np.isnan(values))):
            index = np.unravel_index(rest, values.shape)
            anchor, step = (
                np.broadcast_to(each, values.shape)[index] if each.size > 1 else each.ravel()
                for each in (anchor, step)
            )
            values[index] = self._function(anchor, step)
        return values
