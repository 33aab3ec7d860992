"""Any frozen continuous distribution of scipy.stats, as a noise."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.densities.base import HEAVIEST_TAIL, Anchored, Landmarks, quiet
from pivot_predict.stats.errors import DomainError

Logs = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Frozen(Anchored):
    """The error is factor · X, for X of the given distribution. It is not re-centred."""

    distribution: Any
    factor: float = field(default=1.0, kw_only=True)
    cdf_cost = 2
    tail_index = HEAVIEST_TAIL

    @quiet
    def __post_init__(self) -> None:
        quartiles = np.asarray(self.distribution.ppf([[0.25], [0.75]]))
        if quartiles.size != 2 or not quartiles.flat[0] < quartiles.flat[1]:
            raise DomainError(
                f"The scipy distribution has the parameters {self.distribution.args} "
                f"{self.distribution.kwds}. Each must be one number, inside its allowed range."
            )

    @cached_property
    def _parameters(self) -> tuple[Any, tuple[float, ...], float, float]:
        """The family, its shapes, loc and scale. Applied here, loc keeps an end exact."""
        family = self.distribution.dist
        shapes = family.shapes.replace(",", " ").split() if family.shapes else []
        given = dict(zip([*shapes, "loc", "scale"], self.distribution.args, strict=False))
        given = {"loc": 0, "scale": 1} | given | self.distribution.kwds
        loc, scale = (self.factor * float(given[name]) for name in ("loc", "scale"))
        return family, tuple(given[name] for name in shapes), loc, scale

    @cached_property
    def _ends(self) -> tuple[float, float]:
        family, shapes, _, _ = self._parameters
        lower, upper = family.support(*shapes)
        return float(lower), float(upper)

    @cached_property
    def support(self) -> tuple[float, float]:
        _, _, loc, scale = self._parameters
        return loc + scale * self._ends[0], loc + scale * self._ends[1]

    @cached_property
    def scale(self) -> float:  # type: ignore[override]
        return float(np.diff(self.ppf(np.array([0.16, 0.84])))[0]) / 2

    @cached_property
    def landmarks(self) -> Landmarks:
        """The ends, the median, and loc, which is where most families have any kink or pole."""
        loc, (lower, upper) = self._parameters[2], self.support
        median = float(self.ppf(np.array(0.5)))
        sharp = {*self.kinks, *([loc] if lower < loc < upper else [])}
        apart = all(abs(median - point) > self.scale / 4 for point in sharp)
        points = np.array(sorted(sharp | ({median} if apart else set())))
        return Landmarks(points, np.full(len(points), self.scale), np.isin(points, list(sharp)))

    def scaled(self, factor: float) -> "Frozen":
        return self if factor == 1 else Frozen(self.distribution, factor=self.factor * factor)

    @quiet
    def _near(self, method: str, anchor: Floats, step: Floats, sides: tuple[int, ...]) -> Floats:
        family, shapes, loc, scale = self._parameters

        def evaluate(z: Floats) -> Floats:
            return np.asarray(getattr(family, method)(z, *shapes), float)

        z = np.asarray(((anchor - loc) + step) / scale)
        values = evaluate(z)
        # Far out, some of scipy's formulas overflow to NaN where the density is long since 0.
        lost = np.isnan(values) & (np.abs(z) > 100 * self.scale / scale)
        values[lost] = -np.inf
        if method != "logpdf":
            values[lost & ((z > 0) == (method == "logcdf"))] = 0
            # An area that is the difference of two terms can round to just below 0.
            if (undefined := np.isnan(values)).any():
                area = getattr(family, method.removeprefix("log"))(z[undefined], *shapes)
                values[undefined] = np.log(np.maximum(area, 0))
        for side in sides:
            end, inward = self._ends[side], 1 - 2 * side
            if end != 0 and math.isfinite(end):
                gap = np.broadcast_to(
                    inward * ((anchor - self.support[side]) + step) / scale, z.shape
                )
                values[gap < 0] = -np.inf
                if (close := (gap > 0) & (gap < 1e-3 * abs(end))).any():
                    values[close] = _beside_end(evaluate, end, inward, gap[close])
                    if method != "logpdf":
                        values[close] = self._refined(values[close], evaluate, side, gap[close])
        return values

    def _refined(self, areas: Floats, evaluate: Logs, side: int, gap: Floats) -> Floats:
        """Log areas within a gap of an end, from the density if scipy's formula cancels there."""
        family, shapes, _, _ = self._parameters
        end, inward = self._ends[side], 1 - 2 * side

        def logpdf(z: Floats) -> Floats:
            return np.asarray(family.logpdf(z, *shapes), float)

        power = _power_at_end(logpdf, end, inward) + 1
        if not 0 < power < math.inf or abs(_power_at_end(evaluate, end, inward) - power) < 0.1:
            return areas
        # In t, the area within gap · exp(−t / power) falls as exp(−t): Gauss–Laguerre quadrature.
        t, weights = special.roots_laguerre(10)
        gaps = gap[:, None] * np.exp(-t / power)
        heights = _beside_end(logpdf, end, inward, gaps.ravel()).reshape(gaps.shape)
        found = np.logaddexp.reduce(heights + t + np.log(gaps * weights / power), axis=1)
        return np.where(np.abs(np.exp(found) - np.exp(areas)) > 1e-13, areas, found)

    def logpdf_near(self, anchor: Floats, step: Floats) -> Floats:
        return self._near("logpdf", anchor, step, (0, 1)) - math.log(self._parameters[3])

    def logcdf_near(self, anchor: Floats, step: Floats) -> Floats:
        return self._near("logcdf", anchor, step, (0,))

    def logsf_near(self, anchor: Floats, step: Floats) -> Floats:
        return self._near("logsf", anchor, step, (1,))

    def ppf(self, q: Floats) -> Floats:
        return np.asarray(self.factor * self.distribution.ppf(q), float)

    def isf(self, q: Floats) -> Floats:
        return np.asarray(self.factor * self.distribution.isf(q), float)


def _power_at_end(evaluate: Logs, end: float, inward: int) -> float:
    """Close to an end, a density or an area is this power of the gap."""
    z = end + inward * abs(end) * 2.0 ** np.array([-40, -50])
    return float(np.diff(evaluate(z))[0] / np.diff(np.log(np.abs(z - end)))[0])


def _beside_end(evaluate: Logs, end: float, inward: int, gap: Floats) -> Floats:
    """A log value at a gap from an end too small for end + gap to hold, as at a beta's upper end.

    The power of the gap bridges the rounding.
    """
    z = end + inward * np.maximum(gap, abs(end) * 2.0**-50)
    power = _power_at_end(evaluate, end, inward)
    bridge = (power if math.isfinite(power) else 0) * (np.log(gap) - np.log(np.abs(z - end)))
    return np.asarray(evaluate(z) + bridge)
