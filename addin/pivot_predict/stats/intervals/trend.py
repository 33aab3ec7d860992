"""A reading at a given time, under straight-line drift."""

import math

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.distribution import Distribution, Shifted
from pivot_predict.stats.errors import TooFewError
from pivot_predict.stats.noise.kinds import Noise, ReadingNoises
from pivot_predict.stats.predictive.sample import about_median, normal_sample, rounding_of
from pivot_predict.stats.predictive.scales import in_units
from pivot_predict.stats.student import Student


def reading_at(
    readings: Floats, times: Floats, time: Floats, noise: Noise | ReadingNoises
) -> Distribution:
    """fit + t · s · √(1 + 1/n + (time − mean time)² / Sxx), by weighted least squares.

    The reading has the last one's noise. Under cv noise the line is straight on the log scale.
    """
    sample = normal_sample(readings, noise)
    total = sample.weight
    if (span := float(np.ptp(times))) <= rounding_of(times):
        raise TooFewError(
            "All of the readings have the same time, but a slope takes two different times. "
            "Check times, or add a reading from another time."
        )
    # In spans from the mean time, serial dates and large offsets cost no digits.
    origin, elapsed = about_median(times)
    middle = sample.weighted_sum(elapsed) / total
    x, ahead = (elapsed - middle) / span, (time - origin - middle) / span
    y, sxx = sample.offsets - sample.mean, sample.weighted_sum(x**2)
    slope = sample.weighted_sum(x * y) / sxx
    residuals = y - slope * x
    rounding = sample.rounding + abs(slope) * rounding_of(times) / span
    if sample.noise.learned and len(times) > 2 and np.abs(residuals).max() <= 2 * rounding:
        raise TooFewError(
            "The readings lie exactly on a line, so no SD can be learned from them. State sigma."
        )
    sd, df = sample.sd(residuals, fitted=2)
    spread = sd * np.hypot(math.sqrt(1 + 1 / total), ahead / math.sqrt(sxx))
    line = Student(sample.mean + slope * ahead, spread, df)
    return in_units(Shifted(line, sample.reference), sample.scale)
