"""Which rows make one log. What are plainly different things are never pooled unasked."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from pivot_predict.files import limits
from pivot_predict.files.sheet import filled_down, text_of
from pivot_predict.stats.arrays import Floats, Ints
from pivot_predict.stats.numerals import quoted
from pivot_predict.worksheet.cells import Cell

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


def separating(
    candidates: Mapping[str, tuple[list[Cell], bool]],
    groups: list[Ints],
    values: Floats,
    times: Floats,
) -> Iterator[tuple[str, str]]:
    """The candidates that part one group's readings, each with two of its labels.

    A candidate has its cells, and whether its heading alone says that it names different things.
    """
    read = ~np.isnan(values)
    groups = [group[read[group]] for group in groups]
    waiting = {
        name: (*numbered(filled_down(cells)), is_named)
        for name, (cells, is_named) in candidates.items()
    }
    # One column's effect may hide another's, so look again within each that is found.
    while found := next(_first_separating(waiting, groups, values, times), None):
        yield found
        codes = waiting.pop(found[0])[0]
        groups = [part for group in groups for part in split(group, codes)]


def _first_separating(
    candidates: Mapping[str, tuple[Ints, list[str], bool]],
    groups: list[Ints],
    values: Floats,
    times: Floats,
) -> Iterator[tuple[str, str]]:
    for name, (codes, labels, is_named) in candidates.items():
        for group in groups:
            if not 1 < len(np.unique(codes[group])) <= min(len(group) - 1 + is_named, _MOST_LOGS):
                continue
            parts = split(group, codes)
            texts = [labels[codes[part[0]]] for part in parts]
            blanks = [bool(_BLANK_SAMPLE.search(text)) for text in texts]
            if any(blanks) and not all(blanks):
                pair = blanks.index(False), blanks.index(True)
            elif is_named:
                pair = 0, 1
            elif _are_runs(parts, texts, times) or not (apart := _apart(parts, values)):
                continue
            else:
                pair = apart
            yield name, " and ".join(quoted(texts[each]) for each in sorted(pair))


def _are_runs(parts: list[Ints], labels: list[str], times: Floats) -> bool:
    """Many labels, or numbers, that follow each other in time. A step between those is an alarm."""
    spans = sorted((times[part].min(), times[part].max()) for part in parts)
    in_turn = spans[0][0] < spans[-1][1] and all(a[1] <= b[0] for a, b in pairwise(spans))
    return in_turn and (len(parts) > 3 or all(label[:1].isdigit() for label in labels))


def _apart(parts: list[Ints], values: Floats) -> tuple[int, int] | None:
    """Two labels whose middle halves lie an SD apart, after two standard errors each for chance.

    Quartiles keep a few bad readings from making or hiding a difference.
    """
    repeated = {at: np.sort(values[part]) for at, part in enumerate(parts) if len(part) > 1}
    if sum(len(each) - 1 for each in repeated.values()) < 4:
        return None
    residuals = [(x - np.median(x)) * np.sqrt(len(x) / (len(x) - 1)) for x in repeated.values()]
    steps = np.diff(np.unique(np.concatenate(list(repeated.values()))))
    spread = np.quantile(np.abs(np.concatenate(residuals)), 0.75) / _UPPER_QUARTILE
    sd = max(spread, steps.min() if len(steps) > 1 else 0)
    lows = {at: x[len(x) // 4] - 2 * sd / np.sqrt(len(x)) for at, x in repeated.items()}
    highs = {at: x[-1 - len(x) // 4] + 2 * sd / np.sqrt(len(x)) for at, x in repeated.items()}
    top, bottom = max(lows, key=lows.__getitem__), min(highs, key=highs.__getitem__)
    return (top, bottom) if lows[top] - highs[bottom] > sd else None
