"""A smooth function, tabulated once as Chebyshev series on panels and then cheap to use."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.polynomial import chebyshev

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.engine.chebyshev import transform

_TERMS = 20
_MOST_PANELS = 500
_NODES, _TO_SERIES = transform(_TERMS)
_TO_AREA_ABOVE = -chebyshev.chebint(np.eye(_TERMS), lbnd=1).T


class UnsettledError(ArithmeticError):
    """A calculation failed its own check of accuracy."""


@dataclass(frozen=True, eq=False)
class Piecewise:
    """Row i of `series` holds from edges[i] to edges[i + 1]. Beyond the ends it is constant."""

    edges: Floats
    series: Floats

    @classmethod
    def fit(
        cls,
        function: Callable[[Floats], Floats],
        edges: Floats,
        tolerance: Callable[[Floats], Floats],
    ) -> Self:
        """Halve panels until their last terms are within tolerance(the panel's highest value)."""
        left, right = edges[:-1], edges[1:]
        starts, parts = [], []
        while len(left):
            if len(left) > _MOST_PANELS:
                raise UnsettledError
            middle = (left + right) / 2
            values = function(middle[:, None] + np.outer(right - middle, _NODES))
            series = values @ _TO_SERIES.T
            good = np.abs(series[:, -2:]).sum(axis=1) <= tolerance(values.max(axis=1))
            starts.append(left[good])
            parts.append(series[good])
            left = np.concatenate([left[~good], middle[~good]])
            right = np.concatenate([middle[~good], right[~good]])
        left = np.concatenate(starts)
        order = np.argsort(left)
        return cls(np.append(left[order], edges[-1]), np.concatenate(parts)[order])

    def __call__(self, x: Floats) -> Floats:
        place = np.interp(x, self.edges, np.arange(len(self.edges)))
        panel = np.fmin(place, len(self.series) - 1).astype(np.intp)
        terms = self.series.T[:, panel]
        return np.asarray(chebyshev.chebval(2 * (place - panel) - 1, terms, tensor=False))

    def area_above(self) -> Self:
        """The integral from x to the last edge, summed from that end so that a tail stays exact."""
        series = self.series @ _TO_AREA_ABOVE * (np.diff(self.edges) / 2)[:, None]
        areas = np.asarray(chebyshev.chebval(-1.0, series.T))
        series[:-1, 0] += np.cumsum(areas[:0:-1])[::-1]
        return type(self)(self.edges, series)
