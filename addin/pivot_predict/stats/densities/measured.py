"""A measured density: straight lines between points, and zero outside them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pivot_predict.stats.arrays import Floats, Ints
from pivot_predict.stats.densities.base import Anchored, Landmarks, quiet
from pivot_predict.stats.errors import DomainError, MismatchError, TooFewError


@dataclass(frozen=True)
class MeasuredDensity(Anchored):
    """The densities may be in any unit, such as counts: the area is normalised to 1."""

    errors: tuple[float, ...]
    densities: tuple[float, ...]

    def __post_init__(self) -> None:
        errors, densities = np.array(self.errors, float), np.array(self.densities, float)
        if len(errors) != len(densities):
            raise MismatchError(
                f"The table has {len(errors)} errors and {len(densities)} densities. "
                "Give one density for each error."
            )
        if len(errors) < 2:
            raise TooFewError("A table needs at least two points to draw a line between.")
        if not (np.isfinite(errors).all() and np.isfinite(densities).all()):
            raise DomainError("A table's errors and densities must all be finite numbers.")
        if (unordered := np.flatnonzero(errors[1:] <= errors[:-1])).size:
            first, second = errors[unordered[0] : unordered[0] + 2]
            raise DomainError(
                f"The table's error {second:g} follows {first:g}, but the errors must rise. "
                "Sort the table by error, and give each error once."
            )
        if densities.min() < 0:
            raise DomainError(
                f"The table has a density of {densities.min():g}; none may be negative."
            )
        if densities.max() == 0:
            raise DomainError("The table's densities are all 0. At least one must be positive.")

    @cached_property
    def _points(self) -> tuple[Floats, Floats, Floats]:
        """Knots, normalised heights and the area below each knot, without the outer runs of 0."""
        positive = np.flatnonzero(self.densities)
        kept = slice(max(positive[0] - 1, 0), positive[-1] + 2)
        knots = np.array(self.errors[kept], float)
        heights = np.array(self.densities[kept], float) / max(self.densities)
        areas = np.cumsum(np.diff(knots) * (heights[1:] + heights[:-1]) / 2)
        return knots, heights / areas[-1], np.append(0, areas / areas[-1])

    @cached_property
    def _mirror(self) -> "MeasuredDensity":
        return MeasuredDensity(
            tuple(-error for error in reversed(self.errors)), self.densities[::-1]
        )

    @cached_property
    def scale(self) -> float:  # type: ignore[override]
        return float(np.diff(self.ppf(np.array([0.16, 0.84])))[0]) / 2

    @property
    def support(self) -> tuple[float, float]:
        return self.kinks[0], self.kinks[-1]

    @cached_property
    def kinks(self) -> tuple[float, ...]:
        return tuple(self.cuts.tolist())

    @cached_property
    def cuts(self) -> Floats:
        """The knots, but for those inside a level stretch."""
        knots, heights, _ = self._points
        level = (heights[1:-1] == heights[:-2]) & (heights[1:-1] == heights[2:])
        return np.asarray(knots[np.concatenate([[True], ~level, [True]])])

    @cached_property
    def landmarks(self) -> Landmarks:
        """The ends and the edges of gaps, where the log of the density is singular."""
        knots, heights, _ = self._points
        gaps = np.intersect1d(knots[heights == 0], self.cuts)
        points = np.union1d(knots[[0, -1]], gaps)
        return Landmarks(points, np.full(len(points), self.scale), np.full(len(points), True))

    def scaled(self, factor: float) -> "MeasuredDensity":
        if factor == 1:
            return self
        return MeasuredDensity(tuple(error * factor for error in self.errors), self.densities)

    def _locate(self, anchor: Floats, step: Floats) -> tuple[Ints, Floats, Floats, Floats]:
        """Each point's segment, its distances from that segment's two knots, and its density."""
        knots, heights, _ = self._points
        segment = np.searchsorted(knots[1:-1], anchor + step)
        segment = segment + ((anchor - knots[segment + 1]) + step > 0) * (segment < len(knots) - 2)
        start, end = knots[segment], knots[segment + 1]
        after, before = (anchor - start) + step, (end - anchor) - step
        height = (heights[segment] * before + heights[segment + 1] * after) / (end - start)
        return segment, after, before, height

    @quiet
    def logpdf(self, x: Floats) -> Floats:
        knots, heights, _ = self._points
        return np.log(np.interp(x, knots, heights, left=0, right=0))

    @quiet
    def logpdf_near(self, anchor: Floats, step: Floats) -> Floats:
        _, after, before, height = self._locate(anchor, step)
        return np.log(np.where((after < 0) | (before < 0), 0, height))

    @quiet
    def logcdf_near(self, anchor: Floats, step: Floats) -> Floats:
        _, heights, areas = self._points
        segment, after, before, height = self._locate(anchor, step)
        area = areas[segment] + after * (heights[segment] + height) / 2
        return np.log(np.where(after < 0, 0, np.where(before < 0, 1, area)))

    def logsf_near(self, anchor: Floats, step: Floats) -> Floats:
        return self._mirror.logcdf_near(-anchor, -step)

    @quiet
    def _lower_quantile(self, q: Floats) -> Floats:
        knots, heights, areas = self._points
        segment = np.searchsorted(areas[1:-1], q)
        rest, height = q - areas[segment], heights[segment]
        slope = (np.diff(heights) / np.diff(knots))[segment]
        # The root of a quadratic, in the form that does not cancel when the slope is small.
        run = 2 * rest / (height + np.sqrt(np.maximum(height**2 + 2 * slope * rest, 0)))
        return np.asarray(knots[segment] + np.where(rest == 0, 0, run))

    def ppf(self, q: Floats) -> Floats:
        return np.where(q <= 0.5, self._lower_quantile(q), -self._mirror._lower_quantile(1 - q))

    def isf(self, q: Floats) -> Floats:
        return -self._mirror.ppf(q)
