"""The question that keeps different things out of one log."""

import re
from collections.abc import Iterator

import numpy as np

from pivot_predict.cells.values import Cell
from pivot_predict.cli.groups import Evidence, Labels, numbered, separating, sizes, split
from pivot_predict.files.contents import Content
from pivot_predict.files.entries import Reader
from pivot_predict.files.headings import role_of, unit_in
from pivot_predict.files.non_entries import HEADING_AGAIN
from pivot_predict.files.sheet import filled_down, text_of
from pivot_predict.files.table import cell_at
from pivot_predict.logs.series import Series
from pivot_predict.stats.arrays import Floats, Ints
from pivot_predict.stats.errors import UnreadableError

_OUTCOME = re.compile(
    r"ok|pass(?:ed)?|fail(?:ed)?|accept(?:ed)?|approved|reject(?:ed)?|true|false|yes|no|good|bad"
    r"|in|out|oos|warning|action|normal|n?io",
    re.IGNORECASE,
)
# Labels in these may follow from a fault, as Fail does, or change just when one begins.
_WEAK_ROLES = ("outcome", "comment", "qualifier", "run", "calibration", "limit", "coverage")
_NO_LABELS = (
    "operator",
    "reviewer",
    "action_taken",
    "exclusion",
    "lot",
    "unit",
    "noise",
    "calendar",
    "elapsed",
)
_DIGITS = re.compile(r"\d+")
_MOST_LEVELS = 6


def refuse_pooling(reader: Reader, whole: Series, groups: list[Ints], times: Floats) -> None:
    values = sizes(whole.column("reading"))
    if whole.has("target"):
        values = values - sizes(filled_down(whole.column("target")))
    if whole.has("exclusion"):
        values = np.where([each is None for each in whole.column("exclusion")], values, np.nan)
    candidates = [*_columns(reader), *_sections(reader, values, times)]
    found = []
    if whole.has("lot"):
        # Each lot has a baseline of its own already. But levels that are measured side by side
        # need a log each even if their lots differ, or one's latest verdict would hide the other's.
        levels = [each for each in candidates if _takes_turns(each, groups)]
        found = list(separating(levels, groups, values, times))
        candidates = [each for each in candidates if each not in levels]
        for cells in (whole.column("lot"), *(each.cells for each in levels)):
            codes = numbered(filled_down(cells))[0]
            groups = [part for group in groups for part in split(group, codes)]
    found += separating(candidates, groups, values, times)
    if columns := [(each, labels) for each, labels in found if each.option]:
        differ = "; ".join(f"{each.name} has {labels}" for each, labels in columns)
        keys = [*map(reader.table.as_option, reader.keys), *(each.option for each, _ in columns)]
        raise UnreadableError(
            f"The readings are of different things: {differ}. Add --by {' --by '.join(keys)} for "
            f"one log each, or {'a further ' * bool(reader.keys)}--by none to judge them together."
        )
    if found:
        section, labels = found[0]
        raise UnreadableError(
            f"The {section.name} {labels} hold different things. Give each kind a label in a "
            "column of its own, and name that with --by. Or add --by none to judge them together."
        )


def _takes_turns(labels: Labels, groups: list[Ints]) -> bool:
    """Whether a column such as Level comes back to an earlier label within one log."""
    if labels.evidence is not Evidence.PLAIN:
        return False
    codes = numbered(filled_down(labels.cells))[0]
    return any(np.count_nonzero(np.diff(codes[x])) >= len(np.unique(codes[x])) > 1 for x in groups)


def _columns(reader: Reader) -> Iterator[Labels]:
    """Each unused column that might name what was measured."""
    table = reader.table
    used = {*reader.keys, *reader.qualifiers, *reader.chosen.values()}
    used -= {reader.chosen.get("comment"), reader.chosen.get("run")}
    for column, kinds in enumerate(table.kinds):
        heading, role = table.heading(column), role_of(table.heading(column))
        if column in used or role in _NO_LABELS or kinds[Content.DATE] or not kinds:
            continue
        texts = {text_of(cell_at(row, column)) for row in table.sample} - {""}
        stems = set(map(_stem, texts))
        is_numeric = table.holds(column, Content.NUMBER)
        is_quantity = is_numeric and bool(unit_in(heading) or not all(map(str.isdigit, texts)))
        if is_quantity and len(texts) > 2 * _MOST_LEVELS:
            continue  # another measurement
        are_outcomes = 2 * sum(bool(_OUTCOME.fullmatch(text)) for text in texts) > len(texts)
        # Test 1, Test 2 and so on count the rows.
        are_counted = len(stems) == 1 and len(texts) > min(_MOST_LEVELS, len(reader.rows) - 1)
        is_own = table.is_joined(column, reader.chosen["reading"])
        evidence = Evidence.POSSIBLE
        if role in _WEAK_ROLES or are_outcomes or (is_quantity and role in (None, "reading")):
            evidence = Evidence.WEAK
        elif role == "series" and is_own and not (is_quantity or are_counted):
            evidence = Evidence.PLAIN
        cells, name = reader.cells(column), table.name(column)
        yield Labels(name, cells, evidence, table.as_option(column))
        if not is_numeric and 1 < len(stems) <= len(texts) / 2:
            yield Labels(f"names in {name} with", list(map(_stem, cells)), evidence)


def _stem(label: Cell) -> str:
    """What QC-001 and QC-002 have in common."""
    return _DIGITS.sub("", text_of(label)).strip(" -_#")


def _sections(reader: Reader, values: Floats, times: Floats) -> Iterator[Labels]:
    """A table may start again under its heading or a title, or just from its first dates."""
    rows, table = np.array(reader.rows, int), reader.table
    non_entries = {table.row_number(at): why for at, why in reader.non_entries.items()}
    headed = np.searchsorted(
        rows, [row for row, why in non_entries.items() if why == HEADING_AGAIN]
    )
    restarts = np.flatnonzero(times[1:] < times[:-1]) + 1
    if 4 * len(restarts) > len(rows):  # newest first, or in no order
        restarts = restarts[:0]
    earliest = times[np.isfinite(times)].min(initial=np.inf)
    restarts = restarts[times[restarts] <= 0.9 * earliest + 0.1 * times[restarts - 1]]
    titled = [
        start
        for start in np.intersect1d(restarts, np.searchsorted(rows, [*non_entries])).tolist()[:100]
        # Exports that overlap repeat their readings.
        if not ((times[:start] == times[start]) & (values[:start] == values[start])).any()
    ]
    for starts, evidence in ((titled, Evidence.PLAIN), ([*headed, *restarts], Evidence.POSSIBLE)):
        if starts := [start for start in starts if start < len(rows)]:
            cells: list[Cell] = [None] * len(rows)
            for start in (0, *starts):
                cells[start] = f"row {rows[start]}"
            yield Labels("parts of the table from", cells, evidence)
