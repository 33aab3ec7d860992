"""Python callers' values, checked and converted."""

import math
import numbers
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.errors import DomainError, MismatchError, UnreadableError
from pivot_predict.stats.noise.convert import as_noise
from pivot_predict.stats.noise.kinds import Noise, ReadingNoises
from pivot_predict.stats.numerals import quoted


def as_floats(values: ArrayLike, name: str) -> Floats:
    """Numbers of any shape. None becomes NaN."""
    try:
        return np.asarray(values, float)
    except (TypeError, ValueError, OverflowError):
        raise UnreadableError(f"{name} is {quoted(values)}, but must hold only numbers.") from None


def as_finite(value: object, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise UnreadableError(f"{name} is {quoted(value)}, but must be a number.")
    if not math.isfinite(value):
        raise DomainError(f"{name} is {value}, but must be finite.")
    return float(value)


def as_readings(readings: ArrayLike, noise: object) -> tuple[Floats, Noise | ReadingNoises]:
    """The readings without their blanks (None or NaN), and one noise or one for each of them."""
    values = np.atleast_1d(as_floats(readings, "readings"))
    if values.ndim > 1:
        raise UnreadableError(f"readings has the shape {values.shape}, but must be one sequence.")
    if np.isinf(values).any():
        raise DomainError("readings holds an infinity, but every reading must be finite.")
    used = ~np.isnan(values)
    if isinstance(noise, str) or not isinstance(noise, Iterable):
        return values[used], as_noise(noise, "noise")
    if len(each := list(noise)) != len(values):
        raise MismatchError(f"noise has {len(each)} items, but there are {len(values)} readings.")
    noises = [as_noise(each[row], f"noise[{row}]") for row in np.flatnonzero(used)]
    return values[used], ReadingNoises.of(noises) if noises else as_noise(None, "noise")
