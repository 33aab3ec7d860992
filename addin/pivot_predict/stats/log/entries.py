"""What was entered in a log, a column at a time."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.errors import MismatchError
from pivot_predict.stats.noise.kinds import Noise
from pivot_predict.stats.numerals import numeral

CLEARED = math.inf  # in a column where a blank continues the value above: no value from here on
_BLANKS = ("none", "nan", "nat", "<na>")  # as Python, numpy and pandas print theirs


class Kind(IntEnum):
    """What a row holds. Those from NEXT on show a verdict."""

    HEADING = auto()
    BLANK = auto()
    NEXT = auto()
    NUMBER = auto()
    BELOW = auto()  # a non-detect, such as <0.002 or ND
    ABOVE = auto()
    EXCLUDED = auto()
    TEXT = auto()  # this and the rest are INVALID
    ERROR = auto()
    NOT_POSITIVE = auto()
    OUT_OF_RANGE = auto()
    NO_TIME = auto()


@dataclass(frozen=True, eq=False)
class Entries:
    """One element per row. A column that was not given is None, and a blank in one is NaN.

    Labels are numbered, as by `label_numbers`.
    """

    kind: Ints
    value: Floats  # the reading, or a non-detect's limit
    noises: Sequence[Noise] = ()
    noise: Floats | None = None  # a place in `noises`
    excluded: Bools | None = None
    analyte: Floats | None = None
    level: Floats | None = None
    lot: Floats | None = None
    run: Floats | None = None
    time: Floats | None = None  # in days, if it is a date
    target: Floats | None = None
    lower_tolerance: Floats | None = None
    upper_tolerance: Floats | None = None
    decimals: Floats | None = None  # as written: 2 for 7.00


def check_length(name: str, length: int, readings: int) -> None:
    if length != readings:
        raise MismatchError(
            f"{name} has {length} rows and readings has {readings}, but they must have the same "
            "number, so that each reading has its own."
        )


def label(entry: object) -> str:
    """An entry as text, trimmed and in lower case, so that 7 and "7" or "b" and " B" agree."""
    if isinstance(entry, float):
        return "" if math.isnan(entry) else numeral(entry + 0.0)
    text = " ".join(str(entry).split()).casefold()
    return "" if text in _BLANKS and not isinstance(entry, str) else text


def label_numbers(labels: Sequence[Hashable]) -> Floats:
    """A number from 1 for each distinct label, and NaN for a blank."""
    numbers = {"": np.nan}
    by_entry = {
        each: numbers.setdefault(label(each), len(numbers)) for each in dict.fromkeys(labels)
    }
    return np.fromiter(map(by_entry.__getitem__, labels), float, len(labels))
