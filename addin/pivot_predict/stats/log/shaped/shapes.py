"""A noise's shape, made quick to evaluate millions of times."""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
from numpy.polynomial import chebyshev, polynomial

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.densities.base import ZERO, Density
from pivot_predict.stats.densities.families import Family

Intervals = list[tuple[float, float]]
Near = Callable[[Floats, Floats], Floats]
"""(anchor, step) -> the values at anchor + step."""

_BINS, _REACH = 4096, 16  # of a table, which spans this many scales on each side of the median
_NODES = chebyshev.chebpts2(6)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, 5))
_TO_POWERS = np.linalg.solve(
    polynomial.polyvander((_NODES[1:] + 1) / 2, 4), chebyshev.chebvander(_NODES[1:], 4)
)
_TOLERANCE = 3e-12


class Shape:
    def __init__(self, density: Density) -> None:
        self.density = density
        self.median = 0.0 if density.symmetric else float(density.rough(np.array([0.5]), False)[0])
        self.detail = min(density.scale, float(density.landmarks.widths.min()))
        self.kinks = np.array(density.kinks)
        self.logpdf: Near = density.logpdf_near
        if not isinstance(density, Family):
            self.logpdf = _Tabulated(density.logpdf_near, self, floor=1.0)
        self.cdf = _Tabulated(lambda *x: np.exp(density.logcdf_near(*x)), self, floor=1e-6)
        self.sf = _Tabulated(lambda *x: np.exp(density.logsf_near(*x)), self, floor=1e-6)
        self._quantiles: dict[float, float] = {}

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

    @cached_property
    def walls(self) -> Floats:
        ends = np.ravel(self.support)
        return ends[np.isfinite(ends)]

    def rough(self, score: float) -> float:
        """Roughly the error that has this normal score."""
        if score not in self._quantiles:
            tail = np.array([math.erfc(abs(score) / math.sqrt(2)) / 2])
            self._quantiles[score] = float(self.density.rough(tail, score > 0)[0])
        return self._quantiles[score]


@lru_cache(maxsize=64)
def shape_of(density: Density) -> Shape:
    return Shape(density)


class _Tabulated:
    """A function, and once it has been used enough to repay them, quartics on equal bins.

    Bins that hold a kink, or where a quartic is not exact, are left to the function. Errors are
    relative to the value, or to `floor` if that is larger.
    """

    def __init__(self, function: Near, shape: Shape, floor: float) -> None:
        self._function, self._kinks, self._floor, self._used = function, shape.kinks, floor, 0
        self._width = 2 * _REACH * shape.density.scale / _BINS
        self._start = shape.median - self._width * _BINS / 2

    @cached_property
    def _powers(self) -> Floats:
        x = self._start + self._width * (np.arange(_BINS) + (_NODES[:, None] + 1) / 2)
        values = self._function(x, ZERO)
        series = _TO_SERIES @ values
        exact = np.abs(series[-1]) <= _TOLERANCE * np.maximum(np.abs(series[0]), self._floor)
        exact &= np.isfinite(values).all(axis=0)
        exact &= np.searchsorted(self._kinks, x[0]) == np.searchsorted(self._kinks, x[-1], "right")
        exact[[0, -1]] = False  # these stand for all beyond them
        return np.where(exact, _TO_POWERS @ series[:-1], np.nan)

    def __call__(self, anchor: Floats, step: Floats) -> Floats:
        if self._used < len(_NODES) * _BINS:
            values = self._function(anchor, step)
            self._used += values.size
            return values
        place = (anchor - self._start) / self._width + step / self._width
        bins = np.clip(place, 0, _BINS - 1, out=place).astype(np.intp)
        place -= bins
        values = self._powers[-1].take(bins, mode="clip")
        for coefficients in self._powers[-2::-1]:
            values *= place
            values += coefficients.take(bins, mode="clip")
        if (rest := np.isnan(values)).any():
            anchor, step = np.broadcast_arrays(anchor, step)
            values[rest] = self._function(anchor[rest], step[rest])
        return values
