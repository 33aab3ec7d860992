"""Readings under straight-line drift, by weighted least squares."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.conformity import Line, reach_time
from pivot_predict.stats.distribution import Distribution, Shifted, tail_area
from pivot_predict.stats.errors import NeverError, TooFewError
from pivot_predict.stats.noise.kinds import Noise, ReadingNoises
from pivot_predict.stats.noise.scale import LogScale
from pivot_predict.stats.predictive.sample import normal_sample, rounding_of
from pivot_predict.stats.predictive.scales import in_units, on_scale


@dataclass(frozen=True)
class Trend:
    """A line in offsets, in which serial dates and large values cost no digits.

    Its time runs from 0 at the `first` reading to 1 at the `last`, and its values are relative to
    `reference`. Under cv noise they are on the log `scale`.
    """

    line: Line
    first: float
    last: float
    reference: float
    scale: LogScale | None

    def reading_at(self, time: Floats) -> Distribution:
        """fit + t · s · √(1 + 1/n + (time − mean time)² / Sxx)."""
        offset = self.line.reading_at((time - self.first) / (self.last - self.first))
        return in_units(Shifted(offset, self.reference), self.scale)

    def reaches(self, tolerance: float, level: float) -> float:
        """When one of the pair of limits reaches the tolerance, but no sooner than the first time.

        The side is that of the line's start: the line may have crossed the tolerance since.
        """
        offset = float(on_scale(np.asarray(tolerance), self.scale, "tolerance")) - self.reference
        above = offset >= self.line.reading_at(0.0).centre
        side: Literal["lower", "upper"] = "upper" if above else "lower"
        time = reach_time(self.line, offset, side, tail_area(level, "both"), now=1.0)
        if time == math.inf:
            raise NeverError(
                f"The {side} limit never reaches the tolerance {tolerance:g}: the readings drift "
                "away from it."
            )
        return self.first + max(time, 0.0) * (self.last - self.first)


def fit_trend(readings: Floats, times: Floats, noise: Noise | ReadingNoises) -> Trend:
    """The readings to come have the last one's noise."""
    sample = normal_sample(readings, noise)
    total = sample.weight
    first, last = float(times.min()), float(times.max())
    if (span := last - first) <= rounding_of(times):
        raise TooFewError(
            "All of the readings have the same time, but a slope takes two different times. "
            "Check times, or add a reading from another time."
        )
    elapsed = (times - first) / span
    centre = sample.weighted_sum(elapsed) / total
    x, y = elapsed - centre, sample.offsets - sample.mean
    sxx = sample.weighted_sum(x**2)
    slope = sample.weighted_sum(x * y) / sxx
    residuals = y - slope * x
    rounding = sample.rounding + abs(slope) * rounding_of(times) / span
    if sample.noise.learned and len(times) > 2 and np.abs(residuals).max() <= 2 * rounding:
        raise TooFewError(
            "The readings lie exactly on a line, so no SD can be learned from them. State sigma."
        )
    sd, df = sample.sd(residuals, fitted=2)
    line = Line(centre, sample.mean, slope, sd / math.sqrt(total), sd / np.sqrt(sxx), sd, df)
    return Trend(line, first, last, sample.reference, sample.scale)
