"""For each of many θ, the integral over s = log σ of the likelihood σ⁻ⁿ · Π f((xᵢ − θ) / σ)."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pivot_predict.stats.arrays import Floats, Ints
from pivot_predict.stats.densities.base import ZERO, Density, Landmarks
from pivot_predict.stats.engine.panels import Panels, lay_panels, plain_panels
from pivot_predict.stats.engine.posterior import summed
from pivot_predict.stats.engine.quadrature import coarse_nodes, integrate

TOLERANCE = 1e-8
_AROUND_PEAK = np.array([-np.inf, -6, -1.6, 3, 10, np.inf])  # in the peak's SDs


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

    def __init__(self, readings: Readings, errors: Floats, unit: Floats) -> None:
        self.readings, self.shape, self.unit = readings, readings.shape, unit
        self.errors = errors / unit
        if self.shape.power is not None:
            self._at_unit = readings.counts @ (
                self.shape.logpdf(self.errors) - self.shape.logpdf(ZERO)
            )

    @abstractmethod
    def panels(self, ahead: Floats | None) -> Panels:
        """`ahead` is the next reading's error, in units, if that is part of the integrand."""

    @abstractmethod
    def standardised(self, errors: Floats, anchor: Floats, step: Floats) -> tuple[Floats, Floats]:
        """errors / σ at s = anchor + step, as an anchor and a step."""

    def integral(
        self, ahead: Floats | None = None, area: Callable[[Floats, Floats], Floats] | None = None
    ) -> Floats:
        """The log integral: alone, or times the next reading's density, or its area and density."""
        errors = None if ahead is None else ahead / self.unit

        def integrand(row: Ints, anchor: Floats, step: Floats) -> Floats:
            weight = self.log_likelihood(row, anchor, step)
            if errors is None:
                return weight[None]
            error = self.standardised(errors[row], anchor, step)
            height = weight + self.shape.logpdf_near(*error) - (anchor + step)
            return height[None] if area is None else np.array([weight + area(*error), height])

        logs = integrate(integrand, self.panels(errors), len(self.unit), TOLERANCE).logs
        logs[-1] -= 0 if errors is None else np.log(self.unit)
        return np.asarray(logs - self.readings.n * np.log(self.unit / self.readings.range))

    def sample(self) -> tuple[Ints, Floats, Floats]:
        """A coarse rule's nodes: which θ each is for, its σ and its log weight."""
        panels = self.panels(None)
        step, weights = coarse_nodes(panels)
        unit = self.unit[panels.row]
        weights += self.log_likelihood(panels.row, panels.anchor, step)
        weights -= self.readings.n * np.log(unit / self.readings.range)
        sigmas = unit * np.exp(panels.anchor + step)
        return np.tile(panels.row, len(step)), sigmas.ravel(), weights.ravel()

    def log_likelihood(self, row: Ints, anchor: Floats, step: Floats) -> Floats:
        s = anchor + step
        if self.shape.power is not None:
            return self._at_unit[row] * np.exp(-self.shape.power * s) - self.readings.n * s
        return self._log_product(self.errors[:, None, row], anchor, step) - self.readings.n * s

    def _log_product(self, errors: Floats, anchor: Floats, step: Floats) -> Floats:
        def logs(some: slice) -> Floats:
            return self.shape.logpdf_near(*self.standardised(errors[some], anchor, step))

        return summed(logs, self.readings.counts, step.size).reshape(step.shape)


class _Peaked(Spread):
    """Unbounded noise: the integrand is log-concave, and panels are laid around its peak."""

    def __init__(self, readings: Readings, anchor: Floats, step: Floats) -> None:
        errors = (readings.values[:, None] - anchor) - step
        if (power := readings.shape.power) is not None:
            unit = (readings.counts @ np.abs(errors) ** power / readings.n) ** (1 / power)
        else:
            unit = np.hypot((readings.median - anchor) - step, readings.scatter)
        super().__init__(readings, errors, unit)

    def standardised(self, errors: Floats, anchor: Floats, step: Floats) -> tuple[Floats, Floats]:
        return errors * np.exp(-anchor - step), ZERO

    def _log_product(self, errors: Floats, anchor: Floats, step: Floats) -> Floats:
        rate = np.exp(-anchor - step)
        total = summed(
            lambda some: self.shape.logpdf(errors[some] * rate), self.readings.counts, step.size
        )
        return total.reshape(step.shape)

    def panels(self, ahead: Floats | None) -> Panels:
        n, (peak, sd) = self.readings.n, self._peak()
        sizes = np.abs(self.errors)
        largest = np.maximum(sizes.max(axis=0), 0 if ahead is None else np.abs(ahead))
        upper = np.maximum(np.log(largest) + 1.5 + 26 / n, peak + 12 * sd)
        lower = peak - 2 - 8 * sd
        if math.isfinite(index := self.shape.tail_index):  # σ can shrink onto the nearest readings
            smallest = np.maximum(sizes.min(axis=0), 1e-200)
            lower = np.minimum(np.log(smallest) - 2 - 26 / (n * index), lower)
        edges = np.clip(peak[:, None] + sd[:, None] * _AROUND_PEAK, lower[:, None], upper[:, None])
        return plain_panels(edges)

    def _peak(self) -> tuple[Floats, Floats]:
        """Roughly where the integrand peaks, and its SD, by a few steps of Newton's method."""
        rows, peak = np.arange(len(self.unit)), np.zeros(len(self.unit))
        probes = np.array([[-0.05], [0], [0.05]]) + peak
        for _ in range(6):
            below, at, above = self.log_likelihood(rows, peak, probes)
            curvature = np.fmax((2 * at - below - above) / 0.05**2, 0.5)
            move = np.clip(np.nan_to_num((above - below) / 0.1 / curvature), -1.5, 1.5)
            peak = peak + move
            if (move**2 * curvature < 2).all():
                break
        return peak, curvature**-0.5


class _Walled(Spread):
    """Bounded noise: σ is at least the largest error, which is the unit."""

    def __init__(self, readings: Readings, anchor: Floats, step: Floats) -> None:
        # Closer to a landmark than this, rounding would make two of an arcsine's poles one.
        least = 1e-13 * (readings.range + np.abs(anchor))
        step = np.copysign(np.maximum(np.abs(step), least), step)
        errors = (readings.values[:, None] - anchor) - step
        super().__init__(readings, errors, np.maximum(-errors[0], errors[-1]))

    def standardised(self, errors: Floats, anchor: Floats, step: Floats) -> tuple[Floats, Floats]:
        at_wall = anchor == np.log(np.abs(errors)) if errors.ndim == 1 else False
        base = np.where(at_wall, np.sign(errors), errors * np.exp(-anchor))
        return base, base * np.expm1(-step)

    def panels(self, ahead: Floats | None) -> Panels:
        n, wall = self.readings.n, np.zeros(len(self.unit))
        points = [wall]
        if self.readings.poles:
            extremes = np.unique([0, 1, len(self.errors) - 2, len(self.errors) - 1])
            points.append(np.log(np.sort(np.abs(self.errors[extremes]), axis=0)[-2] + 1e-9**2))
        if ahead is not None:
            points.append(np.log(np.abs(ahead) + 1e-300))
        marks = Landmarks(
            np.transpose(points), np.full(len(points), 4 / n), np.full(len(points), True)
        )
        return lay_panels(marks, None, wall, np.max(points, axis=0) + 1.5 + 26 / n)
