"""Python callers' times: numbers, dates, datetimes or durations."""

import datetime
from typing import Any

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.errors import DomainError, UnreadableError
from pivot_predict.stats.inputs import as_column, as_floats
from pivot_predict.stats.numerals import quoted

# Whole microseconds since 1970 are exact as floats.
_EPOCH, _TICK = np.datetime64(0, "us"), np.timedelta64(1, "us")


def _read(values: Any, name: str) -> tuple[set[str], Floats]:
    """The kinds of time among these values, and the values as numbers. A blank is NaN."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise UnreadableError(f"{name} is {quoted(values)}, but must be one sequence.") from None
    match array.dtype.kind:
        case "M":
            return {"dates"}, np.asarray((array - _EPOCH) / _TICK)
        case "m":
            return {"durations"}, np.asarray(array / _TICK)
        case "O" | "U":
            read = [_read_one(value, name) for value in array.ravel().tolist()]
            kinds = {kind for kinds, _ in read for kind in kinds}
            return kinds, np.reshape([number for _, number in read], array.shape)
    return {"numbers"}, as_floats(array, name)


def _read_one(value: Any, name: str) -> tuple[set[str], Floats]:
    match value:
        case str():
            try:
                return _read_one(datetime.datetime.fromisoformat(value.strip()), name)
            except ValueError:
                raise UnreadableError(
                    f"{name} holds the text {quoted(value)}, but must hold numbers or dates. "
                    "Write a date as 2025-01-31."
                ) from None
        case datetime.datetime() if value.tzinfo:
            return {"dates with a time zone"}, np.rint(np.asarray(value.timestamp() * 1e6))
        case datetime.date() | np.datetime64() if value == value:  # not pandas' blank, NaT
            return _read(np.datetime64(value), name)
        case datetime.timedelta() | np.timedelta64():
            return _read(np.timedelta64(value), name)
        case None | datetime.date() | np.datetime64():
            return set(), np.asarray(np.nan)
    number = as_floats(value, name)
    return set() if np.isnan(number).all() else {"numbers"}, number


def like(times: object, time: float) -> Any:
    """A time on the axis of `as_times`, as the same kind of thing as `times` holds."""
    [kind], _ = _read(as_column(times), "times")
    if kind == "numbers":
        return time
    zone = datetime.UTC if kind == "dates with a time zone" else None
    try:
        elapsed = datetime.timedelta(microseconds=time)
        return (
            elapsed if kind == "durations" else datetime.datetime(1970, 1, 1, tzinfo=zone) + elapsed
        )
    except OverflowError:
        raise DomainError("The time lies beyond the year 9999. Give times as numbers.") from None


def as_days(times: object) -> Floats:
    """Dates as Excel's serial numbers and durations in days. Plain numbers stay as they are."""
    kinds, _ = _read(as_column(times), "times")
    [ticks] = as_times(times=times)
    if kinds <= {"numbers"}:
        return ticks
    return ticks / 86_400e6 + (0 if kinds == {"durations"} else 25_569)


def as_times(**given: object) -> list[Floats]:
    """Each argument, named as the user knows it, on one common axis."""
    read = [_read(as_column(values), name) for name, values in given.items()]
    if len(kinds := {kind for kinds, _ in read for kind in kinds}) > 1:
        raise UnreadableError(
            f"{' and '.join(given)} hold {' and '.join(sorted(kinds))}, but must all be of one "
            "kind."
        )
    return [numbers for _, numbers in read]
