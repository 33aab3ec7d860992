"""What readings with normal or cv noise say: their mean, and the SD to use."""

import math
from dataclasses import dataclass

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.errors import MismatchError, TooFewError, UnreadableError
from pivot_predict.stats.noise.kinds import Noise, NormalNoise, ReadingNoises
from pivot_predict.stats.noise.scale import LogScale
from pivot_predict.stats.predictive.scales import additive, common_scale, on_scale


def kinds_of(noise: Noise | ReadingNoises, count: int) -> tuple[Noise, ...]:
    """The distinct kinds of noise among `count` readings."""
    if not isinstance(noise, ReadingNoises):
        return (noise,)
    if len(noise) != count:
        raise MismatchError(f"There are {count} readings and {len(noise)} noises. Give one each.")
    if not all(kind.known for kind in noise.kinds):
        raise UnreadableError(
            "sigma has a ? or df in a range with one noise per reading. State each SD as known, "
            "or give one sigma for all of the readings."
        )
    return noise.kinds


def is_normal(noise: Noise | ReadingNoises) -> bool:
    kinds = noise.kinds if isinstance(noise, ReadingNoises) else (noise,)
    return all(isinstance(additive(kind), NormalNoise) for kind in kinds)


def require_readings(values: Floats) -> None:
    if not len(values):
        raise TooFewError("readings holds no number. Enter at least one reading.")


def rounding_of(values: Floats) -> float:
    """How far apart two of these values can be through floating-point rounding alone."""
    return 2 * math.ulp(float(np.max(np.abs(values), initial=0.0)))


def about_median(values: Floats) -> tuple[float, Floats]:
    """A middle value and the offsets from it, in which no digits cancel."""
    reference = (
        float(np.partition(values, len(values) // 2)[len(values) // 2]) if len(values) else 0.0
    )
    return reference, values - reference


@dataclass(frozen=True, eq=False)
class NormalSample:
    """Readings on the scale where their noise is normal, as offsets from `reference`.

    Reading i has the variance σ² / weights[i], where σ belongs to `noise`, the last reading's.
    """

    scale: LogScale | None
    reference: float
    offsets: Floats
    weights: Floats
    noise: NormalNoise

    @property
    def weight(self) -> float:
        """The effective number of readings: n, when they share one noise."""
        require_readings(self.weights)
        return float(self.weights.sum())

    def weighted_sum(self, values: Floats) -> np.float64:
        # A dot product would wake BLAS's threads, which on a busy computer can take milliseconds.
        return np.float64((self.weights * values).sum())

    @property
    def mean(self) -> float:
        """The weighted mean offset."""
        return float(self.weighted_sum(self.offsets)) / self.weight

    @property
    def rounding(self) -> float:
        """How far apart rounding alone can put two offsets. A log keeps that of its reading."""
        inherited = 2 * math.ulp(1.0) if self.scale else 0.0
        return rounding_of(self.offsets + self.reference) + inherited

    def sd(self, residuals: Floats | None = None, fitted: int = 1) -> tuple[float, float]:
        """σ and its degrees of freedom, given the residuals about a fit (by default, the mean)."""
        stated, n = self.noise, len(self.offsets)
        if stated.sd is not None and (stated.known or n <= fitted):
            return stated.sd, stated.df
        if n <= fitted:
            raise TooFewError(
                f"readings holds {n} number{'s' * (n != 1)}, but learning the SD takes at least "
                f"{fitted + 1}. Add readings, or state sigma."
            )
        residuals = self.offsets - self.mean if residuals is None else residuals
        largest = float(np.abs(residuals).max())
        if stated.sd is None and largest <= self.rounding:
            raise TooFewError(
                "The readings have no scatter, so no SD can be learned from them. State sigma."
            )
        root_ss = largest and largest * math.sqrt(np.square(residuals / largest).sum())
        if stated.sd is None:
            return root_ss / math.sqrt(n - fitted), float(n - fitted)
        df = stated.df + n - fitted
        return math.hypot(stated.sd * math.sqrt(stated.df), root_ss) / math.sqrt(df), df


def normal_sample(readings: Floats, noise: Noise | ReadingNoises) -> NormalSample:
    kinds = kinds_of(noise, len(readings))
    scale = common_scale(kinds)
    last = additive(noise[-1] if isinstance(noise, ReadingNoises) else noise)
    if not is_normal(noise) or not isinstance(last, NormalNoise):
        raise UnreadableError("sigma must be normal or cv noise here, such as 0.3 or cv(5%).")
    weights = np.ones(len(readings))
    if isinstance(noise, ReadingNoises):
        weights = (noise.scales[-1] / noise.scales) ** 2
    return NormalSample(scale, *about_median(on_scale(readings, scale, "A reading")), weights, last)
