"""From a table to the entries of a log."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from pivot_predict.files.columns import SIGNS, choose_columns
from pivot_predict.files.contents import Kind, kind_of
from pivot_predict.files.dates import Dates
from pivot_predict.files.doubts import refuse_shifted_cells, refuse_turned, refuse_unsaved
from pivot_predict.files.headings import key, unit_in
from pivot_predict.files.margins import UNITS, Margins
from pivot_predict.files.notices import (
    columns_used,
    mixed_units,
    not_numbers,
    not_read,
    rows_in_words,
)
from pivot_predict.files.numbers import Spelling, read_numbers
from pivot_predict.files.sheet import filled_down, text_of
from pivot_predict.files.table import Table
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import numeral
from pivot_predict.worksheet.cells import Cell

_NUMERIC = ("reading", "target", "sigma")
_MISSING = {"", "-", "–", "—", "na", "n/a", "nan", "null", "none"}  # as programs write a blank
_NOT_EXCLUDED = _MISSING | {
    "0",
    "0.0",
    "n",
    "no",
    "f",
    "false",
    "nein",
    "falsch",
    "non",
    "faux",
    "falso",
}
_RELATIVE = re.compile(r"\b(?:cv|rsd)\b|\brel(?:ative)?\b")


@dataclass(frozen=True)
class Request:
    """What the user said about a file. Whatever is None is worked out from the file."""

    named: Mapping[str, str] = field(default_factory=dict)  # columns, by role
    sheet: str | None = None
    heading_row: int | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    trend: bool = False


@dataclass(frozen=True)
class Entries:
    """Columns of plain cells by role, in the file's order."""

    row_numbers: Sequence[int]
    columns: dict[str, list[Cell]]
    others: Mapping[str, list[Cell]]  # columns that are only carried along, by heading
    dates: Dates
    title: str
    unit: str
    notices: list[str]


def read_entries(table: Table, request: Request) -> Entries:
    refuse_turned(table)
    chosen = choose_columns(table, request.named, trend=request.trend)
    margins = Margins(table, chosen).find()
    refuse_shifted_cells(table, chosen["reading"], margins)
    cells = {role: table.cells(column) for role, column in chosen.items()}
    empty = _empty_positions(cells)
    row_numbers: Sequence[int] = range(table.row_number(0), table.row_number(len(table.rows)))
    if left_out := empty | margins.keys():
        kept = [position for position in range(len(table.rows)) if position not in left_out]
        cells = {role: [column[each] for each in kept] for role, column in cells.items()}
        row_numbers = [row_numbers[position] for position in kept]

    def where(role: str) -> Callable[[int], str]:
        return lambda position: f"Row {row_numbers[position]} of {table.name(chosen[role])}"

    notices = [columns_used(table, chosen), *not_read(table, chosen, margins)]
    spelling = Spelling(
        request.decimal, table.sheet.separator, [cell for row in table.sample for cell in row]
    )
    unit = _unit(table, chosen["reading"], margins)
    for role, column in cells.items():
        if table.sheet.name:
            refuse_unsaved(column, where(role))
        if role not in (*_NUMERIC, "date"):
            cells[role] = _labels(column, _CLEANERS.get(role, _label))
    for role in filter(cells.__contains__, _NUMERIC):
        cells[role], typed_unit, remark = read_numbers(cells[role], spelling, where(role))
        if role == "sigma" and (typed_unit == "%" or _holds_cvs(table, chosen[role], cells[role])):
            cells[role] = [f"{cell}%" if type(cell) is float else cell for cell in cells[role]]
            notices.append(f"Each number in {table.name(chosen[role])} is a CV, in %.")
        elif typed_unit:
            unit = typed_unit if role == "reading" else unit
            notices.append(f"Each number in {table.name(chosen[role])} is in {typed_unit}.")
        if remark and not request.decimal:
            notices.append(f"In {table.name(chosen[role])}, {remark}. --decimal changes that.")
    _join_parts(cells)
    unread = sorted(
        [table.row_number(each) for each in empty - margins.keys() if _has_values(table, each)]
        + [row_numbers[each] for each in _blanks(cells["reading"], None)]
    )
    if unread:
        notices.append(f"No reading in {rows_in_words(unread)}.")
    notices += not_numbers(cells["reading"], row_numbers)
    in_years = "date" in chosen and key(table.heading(chosen["date"])) == "year"
    dates = Dates(cells.get("date", []), request.date_order, where("date"), in_years)
    units = [text_of(each) for each in dict.fromkeys(cells.pop("unit", [])) if each]
    unit = unit or (units[0] if len(units) == 1 else "")
    notices += () if "by" in chosen else mixed_units(units)
    others = {"Comment": cells.pop("comment")} if "comment" in cells else {}
    title = table.heading(chosen["reading"])
    return Entries(row_numbers, cells, others, dates, title, unit, notices)


def _holds_cvs(table: Table, column: int, cells: list[Cell]) -> bool:
    """Whether a column of noise is in percent, so that its numbers must not be taken for SDs."""
    heading, numbers = key(table.heading(column)), [cell for cell in cells if type(cell) is float]
    if not (numbers and _RELATIVE.search(heading)):
        return False
    # A cell that shows 3% holds 0.03, and its format is not seen.
    if max(numbers) >= 0.5 or ("%" in heading and not table.sheet.name):
        return True
    raise UnreadableError(
        f"{table.name(column)} holds {numeral(numbers[0])}, which might be a CV of "
        f"{numbers[0]:g}% or of {100 * numbers[0]:g}%. Give one CV for all rows, as in "
        f'--noise "cv({100 * numbers[0]:g}%)", or a column of text like that.'
    )


def _join_parts(cells: dict[str, list[Cell]]) -> None:
    """Put together the readings and the dates that a file spreads over several columns."""
    if signs := cells.pop("qualifier", None):
        cells["reading"] = [
            f"{sign}{numeral(cell)}" if sign in SIGNS and type(cell) is float else cell
            for sign, cell in zip(signs, cells["reading"], strict=True)
        ]
    if "" in cells.get("date", ()):
        cells["date"] = [cell if cell != "" else None for cell in cells["date"]]
    if "year" in cells:
        parts = zip(cells.pop("year"), cells.pop("month"), cells["date"], strict=True)
        cells["date"] = ["-".join(map(text_of, date)) if all(date) else None for date in parts]
    if clocks := cells.pop("time", None):
        cells["date"] = _with_clocks(cells["date"], clocks)


def _blanks(cells: list[Cell], blank: Cell) -> list[int]:
    return [each for each, cell in enumerate(cells) if cell == blank] if blank in cells else []


def _empty_positions(cells: Mapping[str, list[Cell]]) -> set[int]:
    """Rows with nothing for the log. A row with no reading may still start a lot."""
    return {
        position
        for position in _blanks(cells["reading"], "")
        if not any(text_of(column[position]) for column in cells.values())
    }


def _has_values(table: Table, position: int) -> bool:
    return not {Kind.NUMBER, Kind.DATE}.isdisjoint(map(kind_of, table.rows[position]))


def _label(cell: Cell) -> Cell:
    return (cell.strip() or None) if isinstance(cell, str) else cell


def _exclusion(cell: Cell) -> Cell:
    return None if text_of(cell).casefold() in _NOT_EXCLUDED else _label(cell)


def _lot(cell: Cell) -> Cell:
    return None if text_of(cell).casefold() in _MISSING else _label(cell)


_CLEANERS = {"exclusion": _exclusion, "lot": _lot}


def _labels(cells: list[Cell], clean: Callable[[Cell], Cell]) -> list[Cell]:
    changed = {cell: cleaned for cell in set(cells) if (cleaned := clean(cell)) is not cell}
    return list(map(changed.get, cells, cells)) if changed else cells


def _with_clocks(days: list[Cell], clocks: list[Cell]) -> list[Cell]:
    """A day may be typed once, above all of its times."""
    return [
        f"{today} {clock}" if clock and isinstance(today, str) else day
        for day, today, clock in zip(days, filled_down(days), clocks, strict=True)
    ]


def _unit(table: Table, reading: int, margins: Mapping[int, str]) -> str:
    below = [text_of(table.rows[each][reading]) for each in margins if margins[each] == UNITS]
    return below[0].strip("[]()") if below else unit_in(table.heading(reading))
