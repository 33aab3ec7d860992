"""Python callers' values, checked and converted."""

import math
import numbers
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.errors import DomainError, MismatchError, UnreadableError
from pivot_predict.stats.noise.convert import as_noise
from pivot_predict.stats.noise.kinds import Noise, ReadingNoises
from pivot_predict.stats.numerals import as_float, quoted


def unwrapped(values: Any) -> Any:
    """A pandas Series, Index or DataFrame as a numpy array, with None for what is missing."""
    if not (hasattr(values, "to_numpy") and hasattr(values, "isna")):
        return values
    array = np.asarray(values)
    if array.dtype.kind in "fO":
        array = np.where(np.asarray(values.isna()), np.array(None), array)
    return array


def as_column(values: Any) -> Any:
    """The same, with an array of one column as a flat sequence."""
    values = unwrapped(values)
    return values[:, 0] if isinstance(values, np.ndarray) and values.shape[1:] == (1,) else values


def as_floats(values: ArrayLike, name: str) -> Floats:
    """Numbers of any shape. None and masked values become NaN."""
    values = unwrapped(values)
    # numpy would make numbers of truth values, complex numbers, durations and dates.
    if getattr(getattr(values, "dtype", None), "kind", None) not in ("b", "c", "m", "M"):
        with suppress(TypeError, ValueError, OverflowError):
            if isinstance(values, np.ma.MaskedArray):
                values = np.where(np.ma.getmaskarray(values), np.nan, values.data)
            return np.asarray(values, float)
    raise UnreadableError(f"{name} is {quoted(values)}, but must hold only numbers.")


def as_finite(value: object, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise UnreadableError(f"{name} is {quoted(value)}, but must be a number.")
    if not math.isfinite(number := as_float(value)):
        raise DomainError(f"{name} is {number}, but must be finite.")
    return number


def as_readings(readings: ArrayLike, noise: object) -> tuple[Floats, Noise | ReadingNoises]:
    """The readings without their blanks (None, NaN or masked), and one noise or one for each."""
    values = np.atleast_1d(as_floats(as_column(readings), "readings"))
    if values.ndim > 1:
        raise UnreadableError(f"readings has the shape {values.shape}, but must be one sequence.")
    if np.isinf(values).any():
        raise DomainError("readings holds an infinity, but every reading must be finite.")
    used = ~np.isnan(values)
    noise = as_column(noise)
    noise = noise.tolist() if isinstance(noise, np.ndarray) else noise
    if isinstance(noise, str | Mapping | Set) or not isinstance(noise, Iterable):
        return values[used], as_noise(noise, "noise")
    if len(each := list(noise)) != len(values):
        raise MismatchError(f"noise has {len(each)} items, but there are {len(values)} readings.")
    noises = [as_noise(each[row], f"noise[{row}]") for row in np.flatnonzero(used)]
    return values[used], ReadingNoises.of(noises) if noises else as_noise(None, "noise")
