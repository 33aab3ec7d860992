"""From a table's entries to its logs, each in the order to be judged."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from pivot_predict.cli.groups import logs_by, numbered, separating, split
from pivot_predict.cli.order import Timeline
from pivot_predict.cli.outcome import Logs
from pivot_predict.files.columns import dated_columns
from pivot_predict.files.contents import Kind
from pivot_predict.files.entries import Reader
from pivot_predict.files.headings import key, role_of, unit_in
from pivot_predict.files.margins import HEADING_AGAIN
from pivot_predict.files.numbers import decimals_in
from pivot_predict.files.request import Request
from pivot_predict.files.sheet import filled_down, rows_in_words, text_of
from pivot_predict.files.table import Table, cell_at
from pivot_predict.logs.fields import COLUMNS
from pivot_predict.logs.series import Series
from pivot_predict.logs.words import non_detect
from pivot_predict.stats.arrays import Floats, Ints
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import quoted
from pivot_predict.worksheet.cells import Cell

_CONTINUED = {name for name, column in COLUMNS.items() if column.continues}
_UNJUDGED = 3  # at most this many readings are in hand when a log first has limits
_PARTS, _STEMS = "tables", "names in "  # stand for columns, where --by could name none
# These follow from a reading, so they part the good from the bad and not one log from another.
_OUTCOME = re.compile(
    r"ok|pass(?:ed)?|fail(?:ed)?|accept(?:ed)?|approved|reject(?:ed)?|true|false|yes|no|good|bad"
    r"|in|out|oos|warning|action|normal|n?io",
    re.IGNORECASE,
)


def read_logs(table: Table, request: Request) -> tuple[Logs, list[str]]:
    """The logs of one column of readings, and notices."""
    reader = Reader(table, request)
    whole, date, rows = reader.series(), reader.chosen.get("date"), reader.rows
    keys = list(map(reader.cells, reader.keys))
    groups, timeline = logs_by(keys, len(rows)), None
    if date is not None:
        in_years = key(table.heading(date)) == "year"
        timeline = Timeline(whole.column("date"), rows, table.name(date), request, in_years)
    if not request.pools:
        _refuse_pooling(reader, whole, [*groups.values()], timeline)
    logs = arranged(whole, groups, timeline, reader.cells(reader.chosen["reading"]))
    if timeline and timeline.moved and "date" not in request.named:
        _refuse_other_dates(reader, timeline, [*groups.values()])
    for cells, column in zip(keys, reader.keys, strict=True):
        if blank := [row for row, cell in zip(rows, cells, strict=True) if cell == ""]:
            reader.notices.append(
                f"{table.name(column)} is blank in {rows_in_words(blank)}: the label above is used."
            )
    return logs, [*reader.notices, *(timeline.notices() if timeline else ())]


def arranged(
    whole: Series,
    groups: dict[tuple[str, ...], Ints],
    timeline: Timeline | None,
    written: Sequence[Cell] = (),
) -> Logs:
    """`written` are the readings as the file has them."""
    readings = whole.column("reading")
    columns = {role: cells for role, cells in whole.entries.items() if cells or role == "reading"}
    values, logs = _sizes(readings), {}
    if timeline:
        columns["date"] = timeline.dates()
    for labels, positions in groups.items():
        order = timeline.ordered(positions, values) if timeline and len(positions) else positions
        own = {role: _taken(cells, order) for role, cells in columns.items()}
        # A blank continues the value above it in the file, in whatever order the log is judged.
        for role in own.keys() & _CONTINUED if (order != positions).any() else ():
            continued = filled_down(_taken(columns[role], positions))
            own[role] = _taken(continued, np.searchsorted(positions, order))
        rows, defaults = _taken(whole.row_numbers, order), dict(whole.defaults)
        unit = _only_unit(own.pop("unit", []), own, rows, labels) or whole.unit
        places = (decimals_in(written[at], readings[at]) for at in (order if written else ()))
        if first := list(islice((each for each in places if each is not None), _UNJUDGED)):
            defaults["decimals"] = float(max(first))
        other = {heading: _taken(cells, order) for heading, cells in whole.other.items()}
        logs[labels] = Series(whole.name, own, whole.settings, defaults, unit, other, rows)
    return logs


def _taken(cells: Sequence[Any], positions: Ints) -> Any:
    if len(positions) == len(cells) and (np.diff(positions) > 0).all():
        return cells
    return list(map(cells.__getitem__, positions.tolist()))


def _sizes(readings: Sequence[Cell]) -> Floats:
    """The readings, with a non-detect at its limit."""
    sizes: dict[Cell, float | None] = {}
    for text in {cell for cell in readings if isinstance(cell, str)}:
        sizes[text] = (bound.limit or 0) if (bound := non_detect(text)) else None
    return np.array(list(map(sizes.get, readings, readings)) if sizes else readings, float)


def _only_unit(
    units: list[Cell], entries: dict[str, Any], numbers: Sequence[int], labels: tuple[str, ...]
) -> str:
    spelt = {unit: "".join(text_of(unit).lower().split()) for unit in set(units)}
    if len(set(spelt.values()) - {""}) < 2:
        return text_of(next(filter(None, units), None))
    rows: dict[str, tuple[Cell, list[int]]] = {}
    reasons = entries.get("exclusion") or [None] * len(units)
    for row, unit, *rest in zip(numbers, units, entries["reading"], reasons, strict=True):
        if unit and rest[0] is not None and rest[1] is None:
            rows.setdefault(re.sub("[µμ]|^mc", "u", spelt[unit]), (unit, []))[1].append(row)
    if len(rows) < 2:
        return text_of(next(iter(rows.values()), [None])[0])
    found = "; ".join(
        f"{quoted(unit)} in {rows_in_words(own)}" for unit, own in [*rows.values()][:6]
    )
    of = f" of {quoted(', '.join(labels))}" if labels else ""
    raise UnreadableError(
        f"The readings{of} are in different units: {found}. "
        "Convert or exclude them, or keep them apart with --by."
    )


def _refuse_other_dates(reader: Reader, timeline: Timeline, groups: list[Ints]) -> None:
    """A sample's date and its analysis's may give different orders. A plain "Date" settles it."""
    table, date = reader.table, reader.chosen["date"]
    beside = [each for each in range(table.width) if each != date and table.is_joined(each, date)]
    is_plain = role_of(table.heading(date)) and key(table.heading(date)).split()[1:] in (
        [],
        ["time"],
    )
    is_plain = is_plain and len(key(table.heading(date))) <= len("timestamp")
    for column in [] if is_plain else dated_columns(table, beside)[0]:
        other = Timeline(reader.cells(column), reader.rows, table.name(column), reader.request)
        for group in groups:
            times = other.times[group[np.lexsort((other.times[group], timeline.times[group]))]]
            if (times[1:] < times[:-1]).any():
                raise UnreadableError(
                    "Its dates give the readings different orders. "
                    f"Add --date {table.name(date)} or --date {table.name(column)}."
                )


def _refuse_pooling(
    reader: Reader, whole: Series, groups: list[Ints], timeline: Timeline | None
) -> None:
    columns, values = whole.entries, _sizes(whole.column("reading"))
    if "target" in columns:
        values = values - _sizes(filled_down(columns["target"]))
    if "exclusion" in columns:
        values = np.where([each is None for each in columns["exclusion"]], values, np.nan)
    if "lot" in columns and len(values):  # a new lot has a baseline of its own already
        lots = numbered(filled_down(columns["lot"]))[0]
        groups = [part for group in groups for part in split(group, lots)]
    times = timeline.times if timeline else np.zeros(len(values))
    candidates = sorted(
        _label_columns(reader), key=lambda each: (not each[1][1], _STEMS in each[0])
    )
    found = dict(separating(dict(candidates), groups, values, times))
    if found and not (first := next(iter(found))).startswith(('"', "column")):
        what = (
            "heading comes again, and the tables at" if first == _PARTS else f"{first} that start"
        )
        raise UnreadableError(
            f"The {what} {found[first]} hold different things. Give each kind a label in a column "
            "of its own, and name that with --by. Or add --by none to judge them together."
        )
    found = {name: labels for name, labels in found.items() if name.startswith(('"', "column"))}
    if found:
        differ = "; ".join(f"{name} has {labels}" for name, labels in found.items())
        options = " ".join(
            f"--by {name}" for name in [*map(reader.table.name, reader.keys), *found]
        )
        raise UnreadableError(
            f"The readings are of different things: {differ}. Add {options} for one log each, "
            f"or {'a further ' * bool(reader.keys)}--by none to judge them together."
        )


def _stem(label: Cell) -> str:
    """What QC-001 and QC-002 have in common."""
    return text_of(label).rstrip("0123456789").rstrip(" -_#")


def _label_columns(reader: Reader) -> Iterator[tuple[str, tuple[list[Cell], bool]]]:
    """Each unused column that might name what was measured, and whether its heading says so."""
    table = reader.table
    used = {*reader.keys, *reader.qualifiers, *reader.chosen.values()}
    for column in sorted({*range(table.width)} - used):
        heading, kinds = table.heading(column), table.kinds[column]
        role, texts = role_of(heading), {text_of(cell_at(row, column)) for row in table.sample}
        is_named = role == "series" and (kinds[Kind.TEXT] > 0 or len(texts) <= 6)
        if role not in (None, "series", "label", "target") or kinds[Kind.DATE] or not kinds:
            continue
        if kinds[Kind.NUMBER] > kinds.total() / 2 and role != "target":
            is_named &= not unit_in(heading) and all(len(text) < 7 for text in texts)
            if unit_in(heading) or not all(text.isdigit() for text in texts - {""}):
                continue  # another measurement
        if 2 * sum(map(bool, map(_OUTCOME.fullmatch, texts))) < len(texts - {""}):
            yield table.name(column), (cells := reader.cells(column), is_named)
            if 1 < len(set(map(_stem, texts))) <= len(texts) / 2:
                yield _STEMS + table.name(column), (list(map(_stem, cells)), False)
    if again := [
        table.row_number(at) for at, why in reader.margins.items() if why == HEADING_AGAIN
    ]:
        starts = [table.row_number(-1), *again]
        yield _PARTS, ([f"row {starts[at]}" for at in np.searchsorted(again, reader.rows)], False)
