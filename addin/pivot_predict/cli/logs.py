"""From a table's entries to its logs, each in the order to be judged."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from pivot_predict.cells.values import Cell
from pivot_predict.cli.groups import logs_by, sizes
from pivot_predict.cli.order import Timeline, refuse_unread_order
from pivot_predict.cli.outcome import Logs
from pivot_predict.cli.pooling import refuse_pooling
from pivot_predict.files.columns import dated_columns, measured_columns
from pivot_predict.files.entries import Reader
from pivot_predict.files.headings import key, role_of
from pivot_predict.files.numbers import decimals_in
from pivot_predict.files.request import Request
from pivot_predict.files.sheet import filled_down, rows_in_words, text_of
from pivot_predict.files.table import DataTable
from pivot_predict.logs.fields import COLUMNS
from pivot_predict.logs.series import Series
from pivot_predict.stats.arrays import Ints
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import quoted

_CONTINUED = {name for name, column in COLUMNS.items() if column.continues}
_ROWS_TO_SHOW_ORDER = 500
_UNJUDGED = 3  # at most this many readings are in hand when a log first has limits


def read_logs(table: DataTable, request: Request) -> tuple[Logs, list[str]]:
    """The logs of one column of readings, and notices."""
    reader = Reader(table, request)
    whole, date, rows = reader.series(), reader.chosen.get("date"), reader.rows
    keys = list(map(reader.cells, reader.keys))
    groups, timeline = logs_by(keys, len(rows)), None
    if date is not None:
        in_years = key(table.heading(date)) == "year"
        timeline = Timeline(whole.column("date"), rows, table.name(date), request, in_years)
    if not request.pools:
        times = timeline.times if timeline else np.zeros(len(rows))
        refuse_pooling(reader, whole, [*groups.values()], times)
    if not (
        request.order
        or "date" in request.named
        or (timeline and timeline.times.max(initial=0) >= 1)
    ):
        _refuse_unsorted(reader, [*groups.values()])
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
    values, logs = sizes(readings), {}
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


def _unit_key(unit: str) -> str:
    """The same for µg/L, ug/l and mcg L-1, or for °C and deg C."""
    unit = re.sub(r"[ .·](\w+?)(?:-1|⁻¹)$", r"/\1", unit.lower())
    return re.sub(r"\s|°|^deg", "", re.sub("[µμ]|^mc", "u", unit))


def _only_unit(
    units: list[Cell], entries: dict[str, Any], numbers: Sequence[int], labels: tuple[str, ...]
) -> str:
    spelt = {unit: _unit_key(text_of(unit)) for unit in set(units)}
    if len(set(spelt.values()) - {""}) < 2:
        return text_of(next(filter(None, units), None))
    rows: dict[str, tuple[Cell, list[int]]] = {}
    reasons = entries.get("exclusion") or [None] * len(units)
    for row, unit, *rest in zip(numbers, units, entries["reading"], reasons, strict=True):
        if unit and rest[0] is not None and rest[1] is None:
            rows.setdefault(spelt[unit], (unit, []))[1].append(row)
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


def _refuse_unsorted(reader: Reader, groups: list[Ints]) -> None:
    """An undated log is judged in the file's order, so no column of times may gainsay that."""
    table = reader.table
    for column in {*range(table.width)} - {*measured_columns(table), reader.chosen["reading"]}:
        if (role := role_of(table.heading(column))) in ("date", "time", "elapsed"):
            cells = reader.cells(column)
            for group in groups:
                own = _taken(cells, group[:_ROWS_TO_SHOW_ORDER])
                refuse_unread_order(own, table.name(column), are_days=role == "date")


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
                    f"Add --date {table.as_option(date)} or --date {table.as_option(column)}."
                )
