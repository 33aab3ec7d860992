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
from pivot_predict.stats.engine.condensed import Condenser
from pivot_predict.stats.engine.panels import Panels, lay_panels
from pivot_predict.stats.engine.quadrature import (
    POLYNOMIAL,
    SMOOTH,
    VALUES_AT_ONCE,
    Integrand,
    blocks,
    integrate,
    trapezoid,
    weighted_nodes,
)

Area = Callable[[Floats, Floats], Floats]

TOLERANCE = 1e-8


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
        lower, upper = self.shape.support
        self.bounded = math.isfinite(upper)
        self.poles = self.bounded and self.shape.logpdf(np.ones(1))[0] == np.inf
        self.peak_is_kink = 0 in self.shape.kinks and lower < 0 < upper

    @cached_property
    def mad(self) -> float:
        """The median absolute deviation, or the least deviation if most readings tie."""
        deviations = np.abs(self.values - self.median)
        middle = np.median(deviations.repeat(self.counts.astype(int)))
        return float(max(middle, deviations[deviations > 0].min()))

    def condensed(self, theta: Floats) -> tuple[Floats, Floats]:
        """Places and counts that stand for the readings: a column for each θ, or one for all."""
        return self._condenser.around(theta) if self.peak_is_kink else self._condenser.everywhere

    @cached_property
    def _condenser(self) -> Condenser:
        values, everyone = self.values, self.values.repeat(self.counts.astype(int))
        # σ is at least about the distance from θ that holds this share of the readings: with fewer
        # inside it, a larger σ is likelier. That keeps log f smooth over half such a distance.
        index = self.shape.tail_index
        share = max(int(self.n * min(0.5, index / (index + 1) / 2)), 1)

        def is_smooth(low: float, high: float) -> bool:
            if self.bounded:  # log f is singular at θ ± σ, which lie beyond all readings
                return bool(high - low <= min(low - values[0], values[-1] - high))
            if self.shape.power is not None:
                return True
            middle, reach = (low + high) / 2, 1.5 * (high - low)
            first, last = everyone.searchsorted([middle - reach, middle + reach])
            return bool(last - first <= share)

        return Condenser(values, self.counts, is_smooth)


def over_sigma(readings: Readings, anchor: Floats, step: Floats) -> "OverSigma":
    """The integrand in s for each θ = anchor + step."""
    return (_Bounded if readings.bounded else _Unbounded)(readings, anchor, step)


class OverSigma(ABC):
    """Each θ has its own `unit` of σ, from which s is measured."""

    readings: Readings
    unit: Floats
    counts: Floats  # of the condensed readings

    @abstractmethod
    def log_product(self, row: Ints, s: Floats) -> Floats:
        """Σ log f((xᵢ − θ) / σ), but for a constant."""

    @abstractmethod
    def with_next(self, x: Floats, target: float | None, area: Area | None) -> Floats:
        """The log integral times the density at x; or times `area` there, with that beside it."""

    @abstractmethod
    def integral(self) -> Floats: ...

    @abstractmethod
    def nodes(self) -> tuple[Ints, Floats, Floats]:
        """The nodes of that integral: which θ each is for, its s, and the log of its term."""

    def _log_likelihood(self, row: Ints, s: Floats) -> Floats:
        n = self.readings.n
        return self.log_product(row, s) - n * (s + np.log(self.unit[row] / self.readings.range))

    def _times_next(
        self, row: Ints, s: Floats, error: tuple[Floats, Floats], area: Area | None
    ) -> Floats:
        """`error` is that of the next reading, in σ, as an anchor and a step."""
        weight = self._log_likelihood(row, s)
        height = weight + self.readings.shape.logpdf_near(*error) - (s + np.log(self.unit[row]))
        return height[None] if area is None else np.array([weight + area(*error), height])

    def _summed(self, logs: Callable[[slice], Floats], row: Ints, s: Floats) -> Floats:
        """Σ count · log over the readings, a few at a time."""
        total, shared = np.zeros(s.shape), self.counts.shape[1] == 1
        counts = self.counts if shared else self.counts[:, row]
        for some in blocks(len(counts), VALUES_AT_ONCE // max(s.size, 1)):
            if shared:
                total += np.dot(
                    counts[some, 0], logs(some).reshape(len(counts[some]), s.size)
                ).reshape(s.shape)
            else:
                total += np.einsum("ir,inr->nr", counts[some], logs(some))
        return total


class _Unbounded(OverSigma):
    """The integrand has one peak and no kink, which suits the trapezoid rule."""

    def __init__(self, readings: Readings, anchor: Floats, step: Floats) -> None:
        self.readings, self._anchor, self._step = readings, anchor, step
        values, self.counts = readings.condensed(anchor + step)
        shape, errors = readings.shape, (values - anchor) - step
        if shape.power is None:
            self.unit = np.hypot((readings.median - anchor) - step, readings.mad)
            self._errors = errors / self.unit
        else:  # with this unit, every θ has the same integrand
            sizes = np.abs(errors) / readings.range
            mean = (self.counts * sizes**shape.power).sum(axis=0) / readings.n
            self.unit = readings.range * mean ** (1 / shape.power)

    def log_product(self, row: Ints, s: Floats) -> Floats:
        shape, rate = self.readings.shape, np.exp(-s)
        if shape.power is not None:
            return self.readings.n * shape.logpdf(rate)
        errors = self._errors[:, None, row]
        return self._summed(lambda some: shape.logpdf(errors[some] * rate), row, s)

    def with_next(self, x: Floats, target: float | None, area: Area | None) -> Floats:
        error = ((x - self._anchor) - self._step if target is None else x - target) / self.unit
        return self._integrate(
            lambda row, s: self._times_next(row, s, (error[row] * np.exp(-s), ZERO), area)
        )

    def integral(self) -> Floats:
        return self._integrate(lambda row, s: self._log_likelihood(row, s)[None])

    def nodes(self) -> tuple[Ints, Floats, Floats]:
        seen = []

        def recorded(row: Ints, s: Floats) -> Floats:
            seen.append(np.broadcast_arrays(row, s, logs := self._log_likelihood(row, s)))
            return logs[None]

        peak = self._peak(lambda row, s: self._log_likelihood(row, s)[None])
        trapezoid(recorded, peak, self._node_spacing, TOLERANCE)
        row, s, logs = (np.concatenate(each, axis=None) for each in zip(*seen, strict=True))
        return row, s, logs

    @property
    def _node_spacing(self) -> float:
        """Normal noise has the narrowest peak, a gamma density. This gives nine digits of that.

        Under t noise the peak's variance is at least 1 + 1 / df times as large.
        """
        widening = 1 + 1 / max(self.readings.shape.tail_index, 1)
        return 0.7 * math.sqrt(widening / (2 * self.readings.n + 8))

    def _integrate(self, integrand: Callable[[Ints, Floats], Floats]) -> Floats:
        return trapezoid(integrand, self._peak(integrand), self._node_spacing, TOLERANCE)

    def _peak(self, integrand: Callable[[Ints, Floats], Floats]) -> Floats:
        """Roughly where it is, by Newton's method. With few readings the peak is wide enough."""
        rows, peak = np.arange(len(self.unit)), np.zeros(len(self.unit))
        for _ in range(30 if self.readings.n > 30 else 0):
            below, at, above = integrand(rows, peak[rows] + np.array([[-0.05], [0], [0.05]]))[0]
            curvature = np.fmax((2 * at - below - above) / 0.05**2, 0.5)
            move = np.clip(np.nan_to_num((above - below) / 0.1 / curvature), -1.5, 1.5)
            peak[rows] += move
            if not len(rows := rows[np.abs(move) > 10 * self._node_spacing]):
                break
        return peak


class _Bounded(OverSigma):
    """σ is at least the largest error, which is the unit.

    Errors are kept as their gaps from θ ± unit, which rounding would otherwise close. The integral
    is over v = 1 − (the least σ that counts) / σ, from 0 to 1. In v, the integrand for uniform or
    triangular noise is a polynomial.
    """

    def __init__(self, readings: Readings, anchor: Floats, step: Floats) -> None:
        self.readings = readings
        # Any closer to a landmark, and rounding could make two of an arcsine's poles one.
        least = 1e-13 * (readings.range + np.abs(anchor))
        self._off_middle = (anchor - readings.midrange) + np.copysign(np.abs(step) + least, step)
        self.unit = readings.range / 2 + np.abs(self._off_middle)
        if readings.shape.power is None:
            values, self.counts = readings.condensed(anchor + step)
            self._gaps = np.minimum(*self._gaps_of(values))

    def _gaps_of(self, x: Floats) -> tuple[Floats, Floats]:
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
        return self._summed(lambda some: shape.log_height(gaps[some] * rate + opening), row, s)

    def with_next(self, x: Floats, target: float | None, area: Area | None) -> Floats:
        if target is None:
            below, above = self._gaps_of(x)
            sign, excess = np.copysign(1, below - above), -np.minimum(below, above)
        else:
            sign, excess = np.copysign(1, x - target), np.abs(x - target) / self.unit - 1
        reach = np.log1p(np.maximum(excess, 1e-16 - 1))  # the s at which the noise just reaches x

        # A σ that does not reach x gives no density, and no area beyond x.
        least = np.maximum(reach, 0) * (1 if area is None else area(sign, sign) < 0)
        v_reach, stretch = -np.expm1(least - reach), sign * np.exp(reach - least)

        def integrand(row: Ints, anchor: Floats, step: Floats) -> Floats:
            error = sign[row], stretch[row] * ((v_reach[row] - anchor) - step)
            ds = -np.log1p(-anchor - step)  # s − least, and also log ds/dv
            return self._times_next(row, least[row] + ds, error, area) + ds

        return self._integrate(integrand, self._panels(least, v_reach))

    def integral(self) -> Floats:
        return self._integrate(self._integrand, self._panels(np.zeros(len(self.unit))))

    def nodes(self) -> tuple[Ints, Floats, Floats]:
        panels = self._panels(np.zeros(len(self.unit)))
        step, weights = weighted_nodes(panels, SMOOTH)
        logs = weights + self._integrand(panels.row, panels.anchor, step)[0]
        s = -np.log1p(-panels.anchor - step)
        return np.tile(panels.row, len(step)), s.ravel(), logs.ravel()

    def _integrand(self, row: Ints, anchor: Floats, step: Floats) -> Floats:
        s = -np.log1p(-anchor - step)
        return np.asarray(self._log_likelihood(row, s) + s)[None]

    def _integrate(self, integrand: Integrand, panels: Panels) -> Floats:
        rule = SMOOTH if self.readings.poles else POLYNOMIAL
        return integrate(integrand, panels, len(self.unit), TOLERANCE, rule).logs

    def _panels(self, least: Floats, v_reach: Floats | None = None) -> Panels:
        n, zero, shape = self.readings.n, np.zeros(len(self.unit)), self.readings.shape
        assert isinstance(shape, Bounded)
        points = [] if v_reach is None else [v_reach]
        if self.readings.poles:  # each reading has one, and any close below v = 0 sets the scale
            first, second = np.partition(self._gaps, 1, axis=0)[:2]
            points.append(-np.expm1(least) - np.where(least > 0, first, second))
        points = np.clip([zero, *points], -1 if self.readings.poles else 0, 1)
        # The extremes lie about where the noise has an area of 1 / n beyond them.
        width, count = max(4 / n, float(shape.gap(np.array(1 / n)))), len(points)
        marks = Landmarks(np.transpose(points), np.full(count, width), np.full(count, True))
        return lay_panels(marks, None, zero, zero + 1)
