"""A distribution known through integrals: its tails, quantiles and long columns of either."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit, log_ndtr, ndtri, ndtri_exp

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.densities.base import quiet
from pivot_predict.stats.distribution import Distribution
from pivot_predict.stats.engine.chebyshev import DEGREE, interpolated
from pivot_predict.stats.engine.quadrature import TOLERANCE, blocks
from pivot_predict.stats.engine.roots import solve

Question = Literal["log_densities", "scores", "quantiles"]


class ByScore(Distribution):
    """Both tails from the normal score, which holds either to full relative accuracy."""

    symmetric = False  # about 0

    @abstractmethod
    def answer(self, question: Question, values: Floats) -> Floats:
        """Log densities or scores at each x, or the quantile at each score."""

    def logpdf(self, x: Floats) -> Floats:
        return self.answer("log_densities", x)

    def score(self, x: Floats) -> Floats:
        return self.answer("scores", x)

    def logcdf(self, x: Floats) -> Floats:
        return log_ndtr(self.score(x))

    def logsf(self, x: Floats) -> Floats:
        return log_ndtr(-self.score(x))

    def ppf(self, q: Floats) -> Floats:
        return self.answer("quantiles", ndtri(q))

    def isf(self, q: Floats) -> Floats:
        return self.answer("quantiles", -ndtri(q))

    def equal_tails(self, tail: Floats) -> tuple[Floats, Floats]:
        lower = self.ppf(tail)
        return lower, -lower if self.symmetric else self.isf(tail)


class Numerical(ByScore):
    """A distribution whose subclass gives the integrals. It may differ by row: see `rows`."""

    tolerance = TOLERANCE
    has_narrow_peaks = False  # perhaps, which interpolation could step over
    gapless = False  # whether it is known to be positive all the way between the ends
    breaks = np.empty(0)  # where the density is known not to be smooth, in rising order
    block = 256  # rows to integrate at a time
    ends: tuple[float | Floats, float | Floats]
    centre: float | Floats  # roughly the median
    width: float | Floats

    @abstractmethod
    def tail(self, x: Floats, upper: bool) -> Floats:
        """Two rows: the log of the area beyond each x, and roughly the log density there."""

    @abstractmethod
    def log_densities(self, x: Floats) -> Floats: ...

    @abstractmethod
    def rough(self, q: Floats, upper: bool) -> Floats:
        """A quick estimate of isf (if upper) or ppf, from which to start a search."""

    @property
    def close(self) -> float:
        """The miss in the log area from which a search takes its last Newton step."""
        return 10 * self.tolerance

    def rows(self, index: Ints | Bools | slice) -> "Numerical":
        """The distribution of those rows alone."""
        return self

    def rules_out(self, x: Floats) -> Bools:
        return self.beyond_ends(x) if self.gapless else super().rules_out(x)

    def beyond_ends(self, x: Floats) -> Bools:
        return np.asarray((x <= self.ends[0]) | (x >= self.ends[1])).reshape(np.shape(x))

    def scores(self, x: Floats) -> Floats:
        upper = x > self.centre
        areas = self._either_side(Numerical._log_areas, x, upper)
        # An area above 98% is not the nearer tail, so take the other.
        if (wrong_side := areas > -0.02).any():
            upper = upper ^ wrong_side
            areas[wrong_side] = self.rows(wrong_side)._either_side(
                Numerical._log_areas, x[wrong_side], upper[wrong_side]
            )
        return np.asarray(np.where(upper, -1, 1) * ndtri_exp(areas) + 0.0)

    def quantiles(self, z: Floats) -> Floats:
        if self.symmetric:
            return np.asarray(-np.sign(z) * self.search(log_ndtr(-np.abs(z)), False) + 0.0)
        return self._either_side(type(self).search, log_ndtr(-np.abs(z)), z > 0)

    @quiet
    def answer(self, question: Question, values: Floats) -> Floats:
        values = np.asarray(values, float)
        flat = values.ravel()
        if len(flat) == 1 and np.isfinite(flat[0]):
            return np.asarray(getattr(self, question)(flat).reshape(values.shape))
        distinct, index = np.unique(flat, return_inverse=True)
        return column(lambda _: self, np.zeros(len(distinct)), question, distinct)[index].reshape(
            values.shape
        )

    def _either_side(
        self, method: Callable[["Numerical", Floats, bool], Floats], values: Floats, upper: Bools
    ) -> Floats:
        result = np.empty(len(values))
        for side, chosen in ((False, ~upper), (True, upper)):
            if chosen.any():
                result[chosen] = method(self.rows(chosen), values[chosen], side)
        return result

    def _log_areas(self, x: Floats, upper: bool) -> Floats:
        return np.asarray(self.tail(x, upper)[0])

    def search(self, log_areas: Floats, upper: bool) -> Floats:
        """The x beyond which each area lies. An upper tail is searched in the mirror image."""
        sign, zero = -1 if upper else 1, np.zeros(len(log_areas))
        low, high = (sign * end + zero for end in self.ends[::sign])
        start = sign * self.rough(np.exp(log_areas), upper)

        def tail(x: Floats, rows: Ints) -> Floats:
            return self.rows(rows).tail(sign * x, upper)

        found = solve(tail, log_areas, start, (low, high), self.width + zero, self.close)
        return sign * found


def column(
    member: Callable[[Floats], Numerical],
    keys: Floats,
    question: Question,
    values: Floats,
    interpolate: bool = True,
) -> Floats:
    """The answer for each row, whose distribution is member(key).

    To `interpolate` between rows, the distribution must change smoothly with the key.
    """
    result, whole = np.full(len(values), np.nan), member(keys)
    if question == "quantiles":
        result = np.where(values == -np.inf, whole.ends[0], result)
        result = np.where(values == np.inf, whole.ends[1], result)
        inside = np.isfinite(values)
    else:
        below = (values < whole.ends[0]) | (values == -np.inf)
        above = (values > whole.ends[1]) | (values == np.inf)
        result[below], result[above] = -np.inf, np.inf if question == "scores" else -np.inf
        inside = ~(below | above | np.isnan(values))
    keys, values, whole = keys[inside], values[inside], whole.rows(inside)
    # Of a symmetric distribution, half is enough to interpolate.
    sign = np.copysign(1, values) if whole.symmetric else np.ones_like(values)
    values = sign * values

    def directly(keys: Floats, values: Floats) -> Floats:
        parts = blocks(len(keys), whole.block)
        return np.concatenate([getattr(member(keys[p]), question)(values[p]) for p in parts])

    tolerance = whole.tolerance / (50 if question == "quantiles" else 5)
    interpolate &= len(keys) > 3 * DEGREE and not (
        question == "log_densities" and whole.has_narrow_peaks
    )
    found = np.empty(len(keys))
    if not interpolate:
        found[:] = directly(keys, values) if len(keys) else []
    elif question == "quantiles":
        axis = _Axis(member, -np.inf, np.inf)
        scaled = interpolated(lambda k, z: axis.inward(k, directly(k, z)), keys, values, tolerance)
        found = axis.outward(keys, scaled)
    else:
        edges, piece = [-np.inf, *whole.breaks, np.inf], whole.breaks.searchsorted(values)
        for place in np.unique(piece).tolist():
            own, axis = piece == place, _Axis(member, edges[place], edges[place + 1])
            found[own] = axis.interpolated(directly, keys[own], values[own], tolerance)
    result[inside] = found if question == "log_densities" else sign * found
    return result


class _Axis(NamedTuple):
    """The scale on which x is interpolated between two breaks, which it moves to infinity.

    With no break it is asinh, which shortens heavy tails and keeps errors relative.
    """

    member: Callable[[Floats], Numerical]
    low: float
    high: float

    def inward(self, keys: Floats, x: Floats) -> Floats:
        own = self.member(keys)
        if self.low == -np.inf and self.high == np.inf:
            return np.asarray(np.arcsinh((x - own.centre) / own.width))
        gaps = np.array([x - self.low, self.high - x]) / own.width
        above, below = np.log(np.where(np.isinf(gaps), 1, gaps))
        return np.asarray(above - below)

    def outward(self, keys: Floats, y: Floats) -> Floats:
        own = self.member(keys)
        if self.low == -np.inf and self.high == np.inf:
            return np.asarray(own.centre + own.width * np.sinh(y))
        if self.high == np.inf:
            return np.asarray(self.low + own.width * np.exp(y))
        if self.low == -np.inf:
            return np.asarray(self.high - own.width * np.exp(-y))
        return np.asarray(self.low + (self.high - self.low) * expit(y))

    def interpolated(
        self,
        function: Callable[[Floats, Floats], Floats],
        keys: Floats,
        x: Floats,
        tolerance: float,
    ) -> Floats:
        result, y = np.empty(len(x)), self.inward(keys, x)
        # A point on a break, or all but on it, would stretch the scale for the others.
        close = np.minimum(x - self.low, self.high - x) < 1e-6 * self.member(keys).width
        if close.any():
            result[close] = function(keys[close], x[close])
        if not close.all():
            result[~close] = interpolated(
                lambda k, y: function(k, self.outward(k, y)), keys[~close], y[~close], tolerance
            )
        return result
