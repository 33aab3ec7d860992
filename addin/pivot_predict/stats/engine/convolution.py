"""The sum of two independent variables: F(x) = ∫ f₁(t) · F₂(x − t) dt."""

import copy
import math
from typing import Self

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.densities.base import Integrable, Landmarks, quiet
from pivot_predict.stats.engine.numerical import Numerical
from pivot_predict.stats.engine.panels import Panels, lay_panels, span
from pivot_predict.stats.engine.quadrature import TOLERANCE, integrate

_ONE = np.ones(1)
_DEPTH = 34  # e⁻³⁴ of an integral is about its rounding error


def integration_order(density: Integrable) -> tuple[bool, float]:
    """A sort key: integrate in the variable of the density with kinks, else with lighter tails.

    The other's kinks lie at x − t, and so carry the rounding error of x. A narrow density must not.
    """
    return not density.kinks, -density.tail_index


def convolve(*pair: Integrable, tolerance: float = TOLERANCE) -> "Convolution":
    first, second = sorted(pair, key=lambda density: (integration_order(density), density.scale))
    return Convolution(first, second, tolerance=tolerance)


class Convolution(Numerical):
    """first + ratio · second, with one ratio for all rows or one for each."""

    def __init__(
        self,
        first: Integrable,
        second: Integrable,
        ratio: Floats = _ONE,
        tolerance: float = TOLERANCE,
    ) -> None:
        self.first, self.second, self.ratio, self.tolerance = first, second, ratio, tolerance
        self.symmetric = first.symmetric and second.symmetric
        self.gapless = first.gapless and second.gapless
        self.area_of_first = first.cdf_cost < second.cdf_cost

    def rows(self, index: Ints | Bools | slice) -> Self:
        if len(self.ratio) == 1:
            return self
        part = copy.copy(self)
        part.ratio = self.ratio[index]
        return part

    @property
    def ends(self) -> tuple[Floats, Floats]:  # type: ignore[override]
        (a, b), (c, d) = self.first.support, self.second.support
        return a + self.ratio * c, b + self.ratio * d

    @property
    def centre(self) -> Floats:  # type: ignore[override]
        return self.first.rough_median + self.ratio * self.second.rough_median

    @property
    def width(self) -> Floats:  # type: ignore[override]
        return np.hypot(self.first.scale, self.ratio * self.second.scale)

    @property
    def has_narrow_peaks(self) -> bool:  # type: ignore[override]
        return bool(len(self.first.cuts) or len(self.second.cuts))

    @property
    def block(self) -> int:  # type: ignore[override]
        landmarks = len(self.first.landmarks.points) + len(self.second.landmarks.points)
        return 200_000 // (landmarks * (50 + len(self.first.cuts) + len(self.second.cuts))) + 1

    def rough(self, q: Floats, upper: bool) -> Floats:
        first = self.first.rough(q, upper) - self.first.rough_median
        second = self.second.rough(q, upper) - self.second.rough_median
        return np.asarray(self.centre + (1 if upper else -1) * np.hypot(first, self.ratio * second))

    def tail(self, x: Floats, upper: bool) -> Floats:
        return self._integral(x, upper)

    def log_densities(self, x: Floats) -> Floats:
        return np.asarray(self._integral(x, None)[0])

    @quiet
    def _integral(self, x: Floats, upper: bool | None) -> Floats:
        """The density if `upper` is None; else that tail's area, and the density beside it."""
        first, second, ratios = self.first, self.second, self.ratio

        def integrand(row: Ints, anchor: Floats, step: Floats) -> Floats:
            ratio = ratios if len(ratios) == 1 else ratios[row]
            base, offset = errors_at(second, x[row], anchor, ratio)
            back = offset - step / ratio
            one = first.logpdf_near(anchor, step)
            other = second.logpdf_near(base, back) - np.log(ratio)
            if upper is None:
                return np.asarray(one + other)[None]
            logs = np.empty((2, *step.shape))
            logs[1] = one + other
            if self.area_of_first:
                logs[0] = other + (first.logsf_near if upper else first.logcdf_near)(anchor, step)
            else:
                logs[0] = one + (second.logsf_near if upper else second.logcdf_near)(base, back)
            return logs

        panels, reached = self._panels(x, upper)
        return np.where(reached, integrate(integrand, panels, len(x), self.tolerance).logs, np.nan)

    def _panels(self, x: Floats, upper: bool | None) -> tuple[Panels, Bools]:
        """The panels for each x, and whether floating point reaches far enough for its tails."""
        first, second, ratio = self.first, self.second, self.ratio[:, None]
        own, other = first.landmarks, second.landmarks
        count = len(own.points)
        points, widths = np.empty((2, len(x), count + len(other.points)))
        points[:, :count], points[:, count:] = own.points, x[:, None] - ratio * other.points
        widths[:, :count], widths[:, count:] = own.widths, ratio * other.widths
        cuts = None
        if len(first.cuts) or len(second.cuts):
            cuts = np.hstack([np.tile(first.cuts, (len(x), 1)), x[:, None] - ratio * second.cuts])

        supports = [self._window(own, x, upper) for own in (0, 1)]
        if upper is not None:  # an area, unlike a density, goes on beyond its far end
            supports[not self.area_of_first][not upper] = -math.inf if upper else math.inf
        (a, b), (c, d) = supports
        tail_index = (second if self.area_of_first else first).tail_index
        tail_scale = first.tail_scale + self.ratio * second.tail_scale
        low, high = span(points, widths.max(axis=1) + tail_scale, tail_index)
        low = np.maximum(np.maximum(low, a), x - self.ratio * d)
        high = np.minimum(np.minimum(high, b), x - self.ratio * c)
        reached = np.isfinite(high - low)
        landmarks = Landmarks(points, widths, np.concatenate([own.sharp, other.sharp]))
        return lay_panels(landmarks, cuts, low, np.where(reached, high, np.nan)), reached

    def _window(self, own: int, x: Floats, upper: bool | None) -> list[float | Floats]:
        """The support of the first (0) or second (1) part, or only that stretch which can count.

        The result is not far below the other factor at this part's median, and what is left out
        is at most this part's tails.
        """
        part, other = (self.first, self.second)[:: 1 - 2 * own]
        unit, other_unit = (_ONE, self.ratio)[:: 1 - 2 * own]
        if not part.has_bulk or other.support[1] - other.support[0] < 10 * part.scale:
            return [*part.support]
        at = (x - unit * part.rough_median) / other_unit, np.zeros((1, len(x)))
        if upper is None or self.area_of_first == (own == 0):
            floor = other.logpdf_near(*at)[0] + np.log(part.scale * unit / other_unit)
        else:
            floor = (other.logsf_near if upper else other.logcdf_near)(*at)[0]
        low, high = part.bulk(np.where(np.isnan(floor), -np.inf, np.minimum(floor, 0)) - _DEPTH)
        # The ends are rounded, and the second part's as x is, which could close a narrow stretch.
        below, above = (1e-9 * (np.abs(end) + own * np.abs(x) / unit) for end in (low, high))
        return [np.maximum(low - below, part.support[0]), np.minimum(high + above, part.support[1])]


def errors_at(
    density: Integrable, x: Floats, anchor: Floats, scale: float | Floats
) -> tuple[Floats, Floats]:
    """(x − anchor) / scale, as the density's nearest landmark and the distance from that.

    The distance is taken from where the panels have that landmark, rounding and all, so that the
    integrand's poles lie exactly at the panels' ends.
    """
    points = density.landmarks.points
    if len(points) > 1:
        points = points[np.searchsorted((points[1:] + points[:-1]) / 2, (x - anchor) / scale)]
    return points, ((x - scale * points) - anchor) / scale
