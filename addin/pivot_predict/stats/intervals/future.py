"""Limits for several future readings with normal or cv noise (ISO 16269-8)."""

import math

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.distribution import Shifted, Side
from pivot_predict.stats.intervals.factor import factor
from pivot_predict.stats.intervals.plan import Cover, how_many
from pivot_predict.stats.noise.kinds import Noise, ReadingNoises
from pivot_predict.stats.predictive.sample import normal_sample
from pivot_predict.stats.predictive.scales import in_units
from pivot_predict.stats.student import Student


def future_limits(
    readings: Floats, noise: Noise | ReadingNoises, m: int, cover: Cover, level: float, side: Side
) -> tuple[Floats, Floats]:
    """Lower and upper limit; an open side is infinite. The next m have the last reading's noise.

    Under cv noise, "mean" is taken on the log scale: it is the geometric mean, which has an exact
    pivot where the arithmetic mean has none.
    """
    k = m if cover == "mean" else how_many(cover, m)
    sample = normal_sample(readings, noise)
    sd, df = sample.sd()
    if cover == "mean" or m == 1:
        mean = Student(sample.mean, sd * math.sqrt(1 / m + 1 / sample.weight), df)
        return in_units(Shifted(mean, sample.reference), sample.scale).limits(level, side)
    distance = sd * factor(1 / math.sqrt(sample.weight), df, m, k, level, side == "both")
    limits = sample.reference + (sample.mean + np.array([-distance, distance]))
    lower, upper = sample.scale.backward(limits) if sample.scale else limits
    return np.where(side == "upper", -np.inf, lower), np.where(side == "lower", np.inf, upper)
