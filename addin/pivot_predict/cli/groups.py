"""Rows by their labels, and whether the labels part the readings."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum, auto
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pivot_predict.cells.values import Cell
from pivot_predict.cells.words import non_detect
from pivot_predict.files import limits
from pivot_predict.files.sheet import filled_down, text_of
from pivot_predict.stats.arrays import Floats, Ints
from pivot_predict.stats.numerals import number_in, quoted

_MOST_LOGS = 5000
_UPPER_QUARTILE = 1.15  # of |z|, for normal noise
_BLANK_SAMPLE = re.compile(r"\bbl(?:an)?k|blind|blanc", re.IGNORECASE)


def numbered(cells: Sequence[Cell]) -> tuple[Ints, list[str]]:
    """Each row's label as an index into the labels. Spaces, case and a full stop don't count."""
    firsts: dict[str, tuple[int, str]] = {}
    index = {}
    for cell in dict.fromkeys(cells):
        text = " ".join(text_of(cell).split())
        spelling = unicodedata.normalize("NFKC", text).casefold().removesuffix(".")
        index[cell] = firsts.setdefault(spelling, (len(firsts), text))[0]
    codes = np.fromiter(map(index.__getitem__, cells), np.intp, len(cells))
    return codes, [text for _, text in firsts.values()]


def split(positions: Ints, codes: Ints) -> list[Ints]:
    """The positions for each label, in their order."""
    positions = positions[np.argsort(codes[positions], kind="stable")]
    return np.split(positions, np.flatnonzero(np.diff(codes[positions])) + 1)


def logs_by(keys: Sequence[list[Cell]], size: int) -> dict[tuple[str, ...], Ints]:
    """Positions by their labels, in order of first appearance. A blank continues the one above."""
    groups: dict[tuple[str, ...], Ints] = {(): np.arange(size)}
    for cells in keys if size else ():
        codes, labels = numbered(filled_down(cells))
        groups = {
            (*name, labels[codes[part[0]]] or "(no label)"): part
            for name, positions in groups.items()
            for part in split(positions, codes)
        }
        advice = "Name a column of analytes or instruments."
        limits.check_count("--by", len(groups), _MOST_LOGS, "logs", advice)
    return dict(sorted(groups.items(), key=lambda group: group[1][:1].tolist()))


def sizes(readings: Sequence[Cell]) -> Floats:
    """The readings, with a non-detect at its limit."""
    limits_of: dict[Cell, float | None] = {}
    for text in {cell for cell in readings if isinstance(cell, str)}:
        limits_of[text] = (bound.limit or 0) if (bound := non_detect(text)) else None
    return np.array(list(map(limits_of.get, readings, readings)) if limits_of else readings, float)


class Evidence(IntEnum):
    """How far a column's heading and words suggest that it names what was measured."""

    PLAIN = auto()  # such as Analyte, whatever the readings
    POSSIBLE = auto()
    WEAK = auto()  # it may follow from the reading, as Pass and Fail do


class Labels(NamedTuple):
    name: str
    cells: Sequence[Cell]
    evidence: Evidence
    option: str = ""  # for --by, if it is a column of the file


def separating(
    candidates: Iterable[Labels], groups: list[Ints], values: Floats, times: Floats
) -> Iterator[tuple[Labels, str]]:
    """The candidates that part one group's readings, each with two of its labels."""
    groups = [group[~np.isnan(values[group])] for group in groups]
    likeliest = sorted(candidates, key=lambda each: (not each.option, each.evidence))
    waiting = [
        (each, *numbered(filled_down(each.cells)))
        for each in likeliest
        if len(set(each.cells)) <= _MOST_LOGS
    ]
    place = 0
    while place < len(waiting):
        candidate, codes, labels = waiting[place]
        pairs = (_pair(candidate.evidence, codes, labels, group, values, times) for group in groups)
        place += 1
        if pair := next(filter(None, pairs), None):
            yield candidate, " and ".join(map(quoted, pair))
            # One column's effect may hide another's, so look again within each of its labels.
            groups = [part for group in groups for part in split(group, codes)]
            del waiting[place - 1]
            place = 0


def _pair(
    evidence: Evidence, codes: Ints, labels: list[str], group: Ints, values: Floats, times: Floats
) -> list[str]:
    count = len(np.unique(codes[group]))
    if not 1 < count <= len(group) - (evidence > Evidence.PLAIN):
        return []
    if evidence is Evidence.WEAK:  # then the labels must take turns
        changes = np.count_nonzero(np.diff(codes[group[np.argsort(times[group], kind="stable")]]))
        if not 3 * changes >= len(group) >= 3 * count or changes < 2 * count:
            return []
    parts = split(group, codes)
    texts = [labels[codes[part[0]]] for part in parts]
    blanks = [bool(_BLANK_SAMPLE.search(text)) for text in texts]
    if evidence is Evidence.PLAIN:
        return texts[:2]
    if evidence is Evidence.POSSIBLE and any(blanks) and not all(blanks):
        return [texts[blanks.index(False)], texts[blanks.index(True)]]
    are_numbers = all(number_in(text) is not None for text in texts if text)
    # Many labels, or numbers, that follow each other in time are runs: a step there is an alarm.
    spans = sorted((times[part].min(), times[part].max()) for part in parts)
    in_turn = spans[0][0] < spans[-1][1] and all(a[1] <= b[0] for a, b in pairwise(spans))
    if in_turn and (count > 3 or are_numbers):
        return []
    return [texts[each] for each in sorted(_apart(parts, values, are_numbers))]


def _apart(parts: list[Ints], values: Floats, are_numbers: bool) -> tuple[int, ...]:
    """Two labels whose middle halves lie an SD apart, after two standard errors each for chance.

    Quartiles keep a few bad readings from making or hiding a difference.
    """
    repeated = {at: np.sort(values[part]) for at, part in enumerate(parts) if len(part) > 1}
    if sum(len(each) - 1 for each in repeated.values()) < 4:
        return ()
    residuals = [(x - np.median(x)) * np.sqrt(len(x) / (len(x) - 1)) for x in repeated.values()]
    steps = np.diff(np.unique(np.concatenate(list(repeated.values()))))
    spread = np.quantile(np.abs(np.concatenate(residuals)), 0.75) / _UPPER_QUARTILE
    sd = max(spread, steps.min() if len(steps) > 1 else 0)
    lows = {at: x[len(x) // 4] - 2 * sd / np.sqrt(len(x)) for at, x in repeated.items()}
    highs = {at: x[-1 - len(x) // 4] + 2 * sd / np.sqrt(len(x)) for at, x in repeated.items()}
    pairs = [(min(highs, key=highs.__getitem__), max(lows, key=lows.__getitem__))]
    if are_numbers:  # they may be the readings rounded or converted, which leaves no wide gap
        mostly_repeated = 4 * len(repeated) >= 3 * len(parts)
        pairs = (
            [*pairwise(sorted(lows, key=lows.__getitem__))] if spread and mostly_repeated else []
        )
    gap = sd * (3 if are_numbers else 1)
    return next((pair for pair in pairs if lows[pair[1]] - highs[pair[0]] > gap), ())
