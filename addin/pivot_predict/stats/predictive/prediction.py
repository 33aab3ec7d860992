"""`predict`, for Python users."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.distribution import Distribution
from pivot_predict.stats.errors import DomainError
from pivot_predict.stats.inputs import as_finite, as_floats, as_readings
from pivot_predict.stats.noise.convert import as_noise
from pivot_predict.stats.predictive.several import next_reading


def _probabilities(values: ArrayLike, name: str) -> Floats:
    q = as_floats(values, name)
    if (outside := ~((q >= 0) & (q <= 1))).any():
        raise DomainError(f"{name} is {q[outside].flat[0]:g}, but must lie between 0 and 1.")
    return q


def _checked(method: Callable[[Floats], Floats], values: Floats) -> Floats:
    """A scalar for a scalar. NaN comes out only where it went in."""
    with np.errstate(all="ignore"):
        result = np.asarray(method(values))
    if (failed := np.isnan(result) & ~np.isnan(values)).any():
        value = np.broadcast_to(values, failed.shape)[failed].flat[0]
        raise DomainError(f"The result at {value:g} cannot be computed to full accuracy.")
    return result[()]


@dataclass(frozen=True, repr=False)
class Prediction:
    """The distribution of the next reading, with scipy's method names. All take arrays."""

    _distribution: Distribution

    def pdf(self, x: ArrayLike) -> Floats:
        """The density at x."""
        return _checked(self._distribution.pdf, as_floats(x, "x"))

    def cdf(self, x: ArrayLike) -> Floats:
        """The probability that the next reading is at most x."""
        return _checked(self._distribution.cdf, as_floats(x, "x"))

    def sf(self, x: ArrayLike) -> Floats:
        """The probability that the next reading is above x."""
        return _checked(self._distribution.sf, as_floats(x, "x"))

    def ppf(self, q: ArrayLike) -> Floats:
        """The value that the next reading stays below with probability q."""
        return _checked(self._distribution.ppf, _probabilities(q, "q"))

    def isf(self, q: ArrayLike) -> Floats:
        """The value that the next reading exceeds with probability q."""
        return _checked(self._distribution.isf, _probabilities(q, "q"))

    def median(self) -> Floats:
        return self.ppf(0.5)

    def interval(self, confidence: ArrayLike = 0.95) -> tuple[Floats, Floats]:
        """Limits with equal tails that hold the next reading with this probability."""
        levels = _probabilities(confidence, "confidence")
        lower, upper = _checked(lambda q: np.array(self._distribution.interval(q)), levels)
        return lower, upper

    def __repr__(self) -> str:
        lower, upper = self.interval()
        return f"<next reading: 95% between {lower:.6g} and {upper:.6g}>"


def predict(
    readings: ArrayLike,
    noise: object = None,
    next_noise: object = None,
    *,
    target: float | None = None,
    target_sigma: object = None,
) -> Prediction:
    """Where the next reading will fall. None and NaN among the readings are blanks.

    `noise` is an SD, noise text or a frozen continuous scipy.stats distribution, or a sequence
    with one for each reading. None means normal noise whose SD is learned from the readings.
    `next_noise` is by default that of the last reading. `target` is the true value, if it is
    known; with `target_sigma` it is a prior.
    """
    values, noises = as_readings(readings, noise)
    future = None if next_noise is None else as_noise(next_noise, "next_noise")
    centre = None if target is None else as_finite(target, "target")
    prior = None if target_sigma is None else as_noise(target_sigma, "target_sigma")
    with np.errstate(all="ignore"):
        return Prediction(next_reading(values, noises, future, centre, prior))
