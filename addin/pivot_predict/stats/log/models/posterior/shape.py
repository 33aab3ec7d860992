"""What the running posterior asks of a noise, worked out once for each shape."""

import math
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PPoly
from scipy.special import ndtr, ndtri

from pivot_predict.stats.arrays import Bools, Floats
from pivot_predict.stats.densities.base import Density, quiet
from pivot_predict.stats.log.models.posterior import panels

Intervals = list[tuple[float, float]]

_TOLERANCE = 1e-6  # of the tail area; the polynomials are some ten times better than the estimate
_ROUNDING = 1e-15  # of an area, where scipy takes one tail from the other
_LEAST_WIDTH = 1e-8  # in scales: no error within so narrow a panel can move a limit further
_MAX_PANELS = 5000  # more would only chase the noise in a distribution's own formulas
_LOG_NOTHING = -36.0  # a tail area that no limit can feel


class AreaTable(NamedTuple):
    """A noise's distribution function. Sums and scipy's take 100 µs a call, and this takes 10."""

    edges: Floats
    middle: int  # the number of panels below the median
    curves: PPoly  # F, less 1 above the median so that both tails keep their digits; and its slope
    places: Floats  # of the edges, as the curves count them
    scores: Floats  # the normal score at each of `errors`, for rough quantiles
    errors: Floats

    def areas(self, errors: Floats, upper: Bools) -> Floats:
        """Below each error, or above it."""
        places = np.interp(errors, self.edges, self.places)
        return np.abs(self.curves(places)[:, 0] + ((places >= self.middle) * 1.0 - upper))


class Shape:
    """A density at scale 1."""

    @quiet
    def __init__(self, density: Density) -> None:
        points, _, sharp = density.landmarks
        self.density, self.kinks = density, np.union1d(density.kinks, points[sharp])
        self.median = 0.0 if density.symmetric else float(density.rough(np.array([0.5]), False)[0])
        self.marks = self._marks()
        self._quantiles: dict[tuple[float, ...], list[float]] = {}
        gaps = np.diff(self.marks)
        # A panel no wider than this has nodes enough to see what the density does at that mark.
        self.widest = 5 * np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))

    def _marks(self) -> Floats:
        """The kinks and peaks, and a ladder from each peak out to where the tails are nothing."""
        density, (lower, upper) = self.density, self.density.support
        points, widths, _ = density.landmarks
        rungs = 4.0 ** np.arange(min(4 + 27 / min(density.tail_index, 8), 250))
        ladders = points[:, None] + widths[:, None] * np.append(-rungs, rungs)
        halfway = np.concatenate([[lower], (points[1:] + points[:-1]) / 2, [upper]])[:, None]
        ladder = np.sort(ladders[(ladders > halfway[:-1]) & (ladders < halfway[1:])])
        if len(ladder):
            felt = np.minimum(density.logcdf(ladder), density.logsf(ladder)) > _LOG_NOTHING
            ladder = ladder[np.convolve(felt, np.ones(5))[2:-2] > 0]
        marks = np.unique(np.concatenate([points, self.kinks, ladder]))
        return np.asarray(marks[np.diff(marks, prepend=-np.inf) > 1e-13 * density.scale])

    @cached_property
    def sd(self) -> float:
        """Half the width of the central 68%, since heavy tails can make the true SD infinite."""
        lower, upper = self.quantiles((float(ndtr(-1)), float(ndtr(1))))
        return (upper - lower) / 2

    def quantiles(self, probabilities: tuple[float, ...]) -> list[float]:
        if probabilities not in self._quantiles:
            below = np.array(probabilities)
            tails = np.minimum(below, 1 - below)
            errors = np.where(below < 0.5, self.density.ppf(tails), self.density.isf(tails))
            self._quantiles[probabilities] = errors.tolist()
        return self._quantiles[probabilities]

    @quiet
    def z(self, error: float) -> float:
        """The normal score; ±inf if the error cannot occur."""
        errors, side = np.array([error]), 1 if error >= self.median else -1
        if not any(low < error < high for low, high in self.support):
            return side * math.inf
        if (area := self.table.areas(errors, errors >= self.median)[0]) > 1e-4:
            return -side * float(ndtri(area))
        return float(self.density.score(errors)[0])

    @cached_property
    def mirrored(self) -> "Shape":
        return self if self.density.symmetric else Shape(self.density.mirrored())

    @cached_property
    @quiet
    def support(self) -> Intervals:
        """The stretches of possible errors: more than one if the density has gaps."""
        (lower, upper), marks = self.density.support, self.density.landmarks
        inner = marks.points[marks.sharp & (marks.points > lower) & (marks.points < upper)]
        found = [(lower, upper)]
        for start, end in pairwise(inner.tolist()):
            if self.density.logpdf(np.array([(start + end) / 2]))[0] == -math.inf:
                found[-1:] = (found[-1][0], start), (end, upper)
        return found

    @cached_property
    @quiet
    def poles(self) -> list[tuple[float, float]]:
        """Each end near which the density grows as distance^−α, and its α: ½ for an arcsine."""
        found = []
        for end, inward in zip(self.density.support, (1, -1), strict=True):
            if math.isfinite(end):
                steps = inward * self.density.scale * np.array([1e-12, 1e-11])
                near, far = self.density.logpdf_near(np.full(2, end), steps)
                if (power := float(near - far) / math.log(10)) > 0.01:
                    found.append((end, power))
        return found

    @cached_property
    @quiet
    def table(self) -> AreaTable:
        """Panels are quartered until each holds its tail area to the tolerance."""
        density, edges = self.density, np.union1d(self.marks, self.median)
        lower, upper, finished = edges[:-1], edges[1:], []
        while len(lower):
            nodes, above = panels.nodes_between(lower, upper), lower >= self.median
            areas = np.empty(nodes.shape)
            areas[:, ~above], areas[:, above] = (
                density.cdf(nodes[:, ~above]),
                -density.sf(nodes[:, above]),
            )
            # Beside an end, some of scipy's formulas cancel to below 0, which has no logarithm.
            gaps = np.minimum(nodes - density.support[0], density.support[1] - nodes)
            areas[np.isnan(areas) & (gaps < 1e-3 * density.scale)] = 0
            rough = panels.errors(areas) > _TOLERANCE * np.abs(areas).mean(axis=0) + _ROUNDING
            rough &= (upper - lower > _LEAST_WIDTH * density.scale) & (len(lower) < _MAX_PANELS)
            finished.append(np.vstack([lower, areas])[:, ~rough])
            cuts = panels.quarters(lower[rough], upper[rough])
            lower, upper = np.append(lower[rough], cuts), np.append(cuts, upper[rough])
        columns = np.hstack(finished)
        columns = columns[:, columns[0].argsort()]
        # An empty panel at each end stands for all that lies beyond.
        margin = edges[-1] - edges[0]
        edges = np.concatenate([[edges[0] - margin], columns[0], [edges[-1], edges[-1] + margin]])
        areas = np.pad(columns[1:], [(0, 0), (1, 1)])
        powers = panels.TO_POWERS @ areas
        slopes = np.roll(powers * np.arange(panels.DEGREE, -1, -1)[:, None], 1, 0) / np.diff(edges)
        above = edges[:-1] >= self.median
        scores = np.where(above, -1, 1) * ndtri(np.abs(areas).clip(1e-300, 1 - 1e-16))
        return AreaTable(
            edges,
            int((~above).sum()),
            panels.polynomials(np.stack([powers, slopes], axis=2)),
            np.arange(float(len(edges))),
            np.maximum.accumulate(scores.T.ravel()),
            panels.nodes_between(edges[:-1], edges[1:]).T.ravel(),
        )


_shape_of = lru_cache(maxsize=1024)(Shape)


class RowNoise(NamedTuple):
    """One row's noise. Rows that differ in scale alone share their shape's tables."""

    shape: Shape
    scale: float

    @staticmethod
    def of(density: Density, factor: float = 1.0) -> "RowNoise":
        standard, scale = density.standard()
        return RowNoise(_shape_of(standard), scale * factor)

    def room(self, x: float) -> Intervals:
        """The θ that could have given the reading x."""
        scale = self.scale
        return [(x - scale * high, x - scale * low) for low, high in self.shape.support[::-1]]

    def log_likelihood(self, x: float, theta: Floats) -> Floats:
        return self.shape.density.logpdf((x - theta) / self.scale)
