"""For each of many θ, the integral over s = log σ of the likelihood σ⁻ⁿ · Π f((xᵢ − θ) / σ)."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pivot_predict.stats.arrays import Floats, Ints
from pivot_predict.stats.densities.base import ZERO, Density, Landmarks
from pivot_predict.stats.densities.families import Bounded
from pivot_predict.stats.engine.panels import Panels, lay_panels, plain_panels
from pivot_predict.stats.engine.posterior import summed
from pivot_predict.stats.engine.quadrature import Integrand, coarse_nodes, integrate

Area = Callable[[Floats, Floats], Floats]

TOLERANCE = 1e-8
_LEAST = 1e-200
_ANY = np.array(-np.inf)
_PROBES = np.array([[-0.05], [0], [0.05]])
_AROUND_PEAK = np.array([-np.inf, -7, -2, 2, 8, np.inf])  # in the peak's SDs


@dataclass(eq=False)
class Readings:
    """The distinct readings in rising order, how often each occurs, and their noise at scale 1."""

    shape: Density
    values: Floats
    counts: Floats

    def __post_init__(self) -> None:
        values, counts = self.values, self.counts
        self.n = int(counts.sum())
        self.range, self.midrange = float(values[-1] - values[0]), float(values[-1] + values[0]) / 2
        self.median = float(np.median(values.repeat(counts.astype(int))))
        self.bounded = math.isfinite(self.shape.support[1])
        self.poles = self.bounded and self.shape.logpdf(np.ones(1))[0] == np.inf

    @cached_property
    def scatter(self) -> float:
        """The median absolute deviation, or the least deviation if most readings tie."""
        deviations = np.abs(self.values - self.median)
        middle = np.median(deviations.repeat(self.counts.astype(int)))
        return float(max(middle, deviations[deviations > 0].min()))


def spread_of(readings: Readings, anchor: Floats, step: Floats) -> "Spread":
    """The integrand in s for each θ = anchor + step."""
    return (_Walled if readings.bounded else _Peaked)(readings, anchor, step)


class Spread(ABC):
    """Each θ has its own `unit` of σ, from which s is measured."""

    readings: Readings
    unit: Floats

    @abstractmethod
    def log_product(self, row: Ints, s: Floats) -> Floats:
        """Σ log f((xᵢ − θ) / σ), but for a constant."""

    @abstractmethod
    def coming(self, x: Floats, target: float | None) -> Floats:
        """Two rows: the sign of the next reading's error, and the s at which its size is 1."""

    @abstractmethod
    def panels(self, coming: Floats | None = None, least: Floats = _ANY) -> Panels:
        """`coming` is that s, if the next reading counts. Below `least` the integrand is 0."""

    def integral(self) -> Floats:
        def integrand(row: Ints, anchor: Floats, step: Floats) -> Floats:
            return self._log_likelihood(row, anchor + step)[None]

        return self._integrate(integrand, self.panels(), TOLERANCE)

    def with_next(
        self, x: Floats, target: float | None, area: Area | None, tolerance: float
    ) -> Floats:
        """The log integral times the density at x; or times `area` there, with that beside it."""
        shape, (sign, level) = self.readings.shape, self.coming(x, target)

        def integrand(row: Ints, anchor: Floats, step: Floats) -> Floats:
            s, side = anchor + step, sign[row]
            weight, shrink = self._log_likelihood(row, s), (level[row] - anchor) - step
            if self.readings.bounded:
                error = side, side * np.expm1(shrink)
            else:
                error = side * np.exp(shrink), ZERO
            height = weight + shape.logpdf_near(*error) - s
            return height[None] if area is None else np.array([weight + area(*error), height])

        least = _ANY
        if self.readings.bounded:  # a σ that does not reach x gives no density, nor area beyond it
            least = level if area is None else np.where(area(sign, sign) < 0, level, _ANY)
        logs = self._integrate(integrand, self.panels(level, least), tolerance)
        logs[-1] -= np.log(self.unit)
        return logs

    def sample(self) -> tuple[Ints, Floats, Floats]:
        """A coarse rule's nodes: which θ each is for, its σ and its log weight."""
        panels = self.panels()
        step, weights = coarse_nodes(panels)
        row, s = panels.row, panels.anchor + step
        weights += self._log_likelihood(row, s) + self._log_unit_weight()[row]
        return np.tile(row, len(step)), (self.unit[row] * np.exp(s)).ravel(), weights.ravel()

    def _log_likelihood(self, row: Ints, s: Floats) -> Floats:
        return self.log_product(row, s) - self.readings.n * s

    def _log_unit_weight(self) -> Floats:
        return np.asarray(self.readings.n * np.log(self.readings.range / self.unit))

    def _integrate(self, integrand: Integrand, panels: Panels, tolerance: float) -> Floats:
        integral = integrate(integrand, panels, len(self.unit), tolerance)
        return integral.logs + self._log_unit_weight()


class _Peaked(Spread):
    """Unbounded noise: the integrand is log-concave, and panels are laid around its peak."""

    def __init__(self, readings: Readings, anchor: Floats, step: Floats) -> None:
        self.readings, self._anchor, self._step = readings, anchor, step
        shape, errors = readings.shape, (readings.values[:, None] - anchor) - step
        if shape.power is None:
            self.unit = np.hypot((readings.median - anchor) - step, readings.scatter)
            self._errors = errors / self.unit
            sizes = np.abs(self._errors)
            self._extremes = np.log([np.maximum(sizes.min(axis=0), _LEAST), sizes.max(axis=0)])
        else:  # with this unit, every θ has the same integrand
            sizes = np.abs(errors) / readings.range
            mean = readings.counts @ sizes**shape.power / readings.n
            self.unit = readings.range * mean ** (1 / shape.power)
            self._extremes = np.zeros((2, len(step)))

    def log_product(self, row: Ints, s: Floats) -> Floats:
        shape, rate = self.readings.shape, np.exp(-s)
        if shape.power is not None:
            return self.readings.n * shape.logpdf(rate)
        errors = self._errors[:, None, row]
        total = summed(lambda some: shape.logpdf(errors[some] * rate), self.readings.counts, s.size)
        return total.reshape(s.shape)

    def coming(self, x: Floats, target: float | None) -> Floats:
        error = (x - self._anchor) - self._step if target is None else x - target
        return np.array([np.sign(error), np.log(np.maximum(np.abs(error) / self.unit, _LEAST))])

    def panels(self, coming: Floats | None = None, least: Floats = _ANY) -> Panels:
        n, (peak, sd), (smallest, largest) = self.readings.n, self._peak(), self._extremes
        if coming is not None:
            smallest, largest = np.minimum(smallest, coming), np.maximum(largest, coming)
        upper = np.maximum(largest + 1.5 + 26 / n, peak + 12 * sd)
        lower = peak - 2 - 8 * sd
        if math.isfinite(index := self.readings.shape.tail_index):  # σ can shrink onto a reading
            lower = np.minimum(smallest - 2 - 26 / (n * index), lower)
        edges = np.clip(peak[:, None] + sd[:, None] * _AROUND_PEAK, lower[:, None], upper[:, None])
        return plain_panels(edges)

    def _peak(self) -> tuple[Floats, Floats]:
        """Roughly where the integrand peaks, and its SD, by a few steps of Newton's method."""
        rows, peak = np.arange(len(self.unit)), np.zeros(len(self.unit))
        for _ in range(6):
            below, at, above = self._log_likelihood(rows, peak + _PROBES)
            curvature = np.fmax((2 * at - below - above) / 0.05**2, 0.5)
            move = np.clip(np.nan_to_num((above - below) / 0.1 / curvature), -1.5, 1.5)
            peak = peak + move
            if (move**2 * curvature < 2).all():
                break
        return peak, curvature**-0.5


class _Walled(Spread):
    """Bounded noise: σ is at least the largest error, which is the unit.

    Errors are kept as their gaps from that wall, which rounding would otherwise close.
    """

    def __init__(self, readings: Readings, anchor: Floats, step: Floats) -> None:
        self.readings = readings
        # Any closer to a landmark, and rounding could make two of an arcsine's poles one.
        least = 1e-13 * (readings.range + np.abs(anchor))
        self._off_middle = (anchor - readings.midrange) + np.copysign(np.abs(step) + least, step)
        self.unit = readings.range / 2 + np.abs(self._off_middle)
        if readings.shape.power is None:
            self._gaps = np.minimum(*self._wall_gaps(readings.values[:, None]))

    def _wall_gaps(self, x: Floats) -> tuple[Floats, Floats]:
        """How far x lies inside θ − unit and θ + unit, in units."""
        (lowest, highest), off = self.readings.values[[0, -1]], self._off_middle
        below, above = (x - lowest) - 2 * np.minimum(off, 0), (highest - x) + 2 * np.maximum(off, 0)
        return below / self.unit, above / self.unit

    def log_product(self, row: Ints, s: Floats) -> Floats:
        shape = self.readings.shape
        if shape.power is not None:
            return np.zeros_like(s)
        assert isinstance(shape, Bounded)
        gaps, rate, opening = self._gaps[:, None, row], np.exp(-s), -np.expm1(-s)
        total = summed(
            lambda some: shape.log_height(gaps[some] * rate + opening),
            self.readings.counts,
            s.size,
        )
        return total.reshape(s.shape)

    def coming(self, x: Floats, target: float | None) -> Floats:
        if target is None:
            below, above = self._wall_gaps(x)
            sign, excess = np.copysign(1, below - above), -np.minimum(below, above)
        else:
            sign, excess = np.copysign(1, x - target), np.abs(x - target) / self.unit - 1
        return np.array([sign, np.log1p(np.maximum(excess, 1e-16 - 1))])

    def panels(self, coming: Floats | None = None, least: Floats = _ANY) -> Panels:
        n, wall = self.readings.n, np.zeros(len(self.unit))
        points = [wall] if coming is None else [wall, coming]
        if self.readings.poles:  # the second most extreme reading has one just behind the wall
            points.append(-np.partition(self._gaps, 1, axis=0)[1])
        count = len(points)
        marks = Landmarks(np.transpose(points), np.full(count, 4 / n), np.full(count, True))
        return lay_panels(
            marks, None, np.maximum(wall, least), np.max(points, axis=0) + 1.5 + 26 / n
        )
