"""What was entered in a log, a column at a time."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.errors import MismatchError, UnreadableError
from pivot_predict.stats.log.stretches import latest
from pivot_predict.stats.noise.convert import as_noise
from pivot_predict.stats.noise.kinds import LEARNED, UNIT_NORMAL, Noise, ReadingNoises
from pivot_predict.stats.numerals import numeral

_BLANKS = ("none", "nan", "nat", "<na>")  # as Python, numpy and pandas print theirs


class Kind(IntEnum):
    """What a row holds. Those from NEXT on show a verdict."""

    HEADING = auto()
    BLANK = auto()
    NEXT = auto()
    NUMBER = auto()
    BELOW = auto()  # a bound such as <0.002
    ABOVE = auto()
    EXCLUDED = auto()
    TEXT = auto()  # this and the rest are INVALID
    ERROR = auto()
    NOT_POSITIVE = auto()
    OUT_OF_RANGE = auto()
    NO_TIME = auto()


@dataclass(frozen=True, eq=False)
class Entries:
    """One element per row. A column that was not given is None, and a blank in one is NaN."""

    kind: Ints
    value: Floats  # the reading, or the bound
    noise: Noise | ReadingNoises = LEARNED
    excluded: Bools | None = None
    lot: Floats | None = None  # a number for each distinct label
    target: Floats | None = None
    time: Floats | None = None


def check_length(name: str, length: int, readings: int) -> None:
    if length != readings:
        raise MismatchError(
            f"{name} has {length} rows and readings has {readings}, but they must have the same "
            "number, so that each reading has its own."
        )


def translated(column: Sequence[Hashable], meaning: Callable[[Any], float]) -> Floats:
    """`meaning` of each entry, worked out once for each distinct one."""
    meanings = {entry: meaning(entry) for entry in dict.fromkeys(column)}
    return np.fromiter(map(meanings.__getitem__, column), float, len(column))


def label(entry: object) -> str:
    """An entry as text, trimmed and in lower case, so that 7 and "7" or "b" and " B" agree."""
    if isinstance(entry, float):
        return "" if math.isnan(entry) else numeral(entry + 0.0)
    text = str(entry).strip().casefold()
    return "" if text in _BLANKS and not isinstance(entry, str) else text


def lot_numbers(labels: Sequence[Hashable]) -> Floats:
    numbers = {"": np.nan}
    return translated(labels, lambda entry: numbers.setdefault(label(entry), len(numbers)))


def exclusions(reasons: Sequence[Hashable]) -> Bools:
    return translated(reasons, lambda entry: label(entry) not in ("", "false", "0", "no")) > 0


def to_judge(kind: Ints, excluded: Bools | None) -> Bools:
    numeric: Bools = kind == Kind.NUMBER
    return numeric if excluded is None else numeric & ~excluded


def noise_column(
    sds: Floats, others: Mapping[int, Noise], judged: Bools, name: str
) -> Noise | ReadingNoises:
    """One noise per row, from plain SDs and `others` by row. A blank continues the one above."""
    if not np.isnan(sds).all():
        for row in np.nanargmin(sds), np.nanargmax(sds):
            as_noise(float(sds[row]), f"Row {row + 1} of {name}")
    listed = ReadingNoises.of([UNIT_NORMAL, *others.values()])
    index, scales = np.zeros(len(sds), np.intp), sds.copy()
    index[list(others)], scales[list(others)] = listed.index[1:], listed.scales[1:]
    source = latest(~np.isnan(scales))
    if not (source >= 0).any():
        return LEARNED
    if (missing := np.flatnonzero((source < 0) & judged)).size:
        raise UnreadableError(
            f"{name} is stated lower down, but not for the reading in row {missing[0] + 1}, and "
            "one log cannot both learn an SD and be told it. Enter it beside the first reading "
            "(a blank continues the value above), or start a new log where it is first stated."
        )
    source = np.maximum(source, np.argmax(source >= 0))
    used, index = np.unique(index[source], return_inverse=True)
    return ReadingNoises(tuple(listed.kinds[k] for k in used), index, scales[source])
