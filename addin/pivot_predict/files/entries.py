"""From a table to the entries of a log."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from pivot_predict.files.columns import choose_columns
from pivot_predict.files.contents import Kind, kind_of
from pivot_predict.files.dates import Dates
from pivot_predict.files.headings import key, role_of, unit_in
from pivot_predict.files.margins import UNITS, Margins
from pivot_predict.files.numbers import Spelling, read_numbers
from pivot_predict.files.sheet import text_of
from pivot_predict.files.table import Table, cell_at
from pivot_predict.stats.numerals import quoted
from pivot_predict.worksheet.cells import Cell
from pivot_predict.worksheet.text import bound_in

_NUMERIC = ("reading", "target", "sigma")
_NOT_EXCLUDED = {"", "0", "0.0", "-", "n", "no", "false", "nein", "falsch", "non", "faux", "falso"}
_LISTED = 6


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
    chosen = choose_columns(table, request.named, trend=request.trend)
    margins = Margins(table, chosen).find()
    cells = {role: table.cells(column) for role, column in chosen.items()}
    empty = _empty_positions(cells)
    row_numbers: Sequence[int] = range(table.row_number(0), table.row_number(len(table.rows)))
    if left_out := empty | margins.keys():
        kept = [position for position in range(len(table.rows)) if position not in left_out]
        cells = {role: [column[each] for each in kept] for role, column in cells.items()}
        row_numbers = [row_numbers[position] for position in kept]

    def where(role: str) -> Callable[[int], str]:
        return lambda position: f"Row {row_numbers[position]} of {table.name(chosen[role])}"

    notices = [_columns_used(table, chosen), *_not_read(table, chosen, margins)]
    spelling = Spelling(
        request.decimal, table.sheet.separator, [cell for row in table.sample for cell in row]
    )
    unit = _unit(table, chosen["reading"], margins)
    for role in cells.keys() - {*_NUMERIC, "date"}:
        cells[role] = _labels(cells[role], _exclusion if role == "exclusion" else _label)
    for role in filter(cells.__contains__, _NUMERIC):
        cells[role], typed_unit, remark = read_numbers(cells[role], spelling, where(role))
        if typed_unit == "%" and role == "sigma":  # a CV, which the noise text keeps
            cells[role] = [f"{cell}%" if type(cell) is float else cell for cell in cells[role]]
        elif typed_unit:
            unit = typed_unit if role == "reading" else unit
            notices.append(f"Each number in {table.name(chosen[role])} is in {typed_unit}.")
        if remark and not request.decimal:
            notices.append(f"In {table.name(chosen[role])}, {remark}. --decimal changes that.")
    if "" in cells.get("date", ()):
        cells["date"] = [cell if cell != "" else None for cell in cells["date"]]
    if "year" in cells:
        parts = zip(cells.pop("year"), cells.pop("month"), cells["date"], strict=True)
        cells["date"] = ["-".join(map(text_of, date)) if all(date) else None for date in parts]
    if clocks := cells.pop("time", None):
        cells["date"] = _with_clocks(cells["date"], clocks)
    unread = sorted(
        [table.row_number(each) for each in empty - margins.keys() if _has_values(table, each)]
        + [row_numbers[each] for each in _blanks(cells["reading"], None)]
    )
    if unread:
        notices.append(f"No reading in {rows_in_words(unread)}.")
    notices += _not_numbers(cells["reading"], row_numbers)
    in_years = "date" in chosen and key(table.heading(chosen["date"])) == "year"
    dates = Dates(cells.get("date", []), request.date_order, where("date"), in_years)
    others = {"Comment": cells.pop("comment")} if "comment" in cells else {}
    title = table.heading(chosen["reading"])
    return Entries(row_numbers, cells, others, dates, title, unit, notices)


def rows_in_words(numbers: Sequence[int]) -> str:
    more = f" and {len(numbers) - _LISTED:,} more" if len(numbers) > _LISTED else ""
    return f"row{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:_LISTED]))}{more}"


def _not_numbers(readings: list[Cell], row_numbers: Sequence[int]) -> list[str]:
    if str not in set(map(type, readings)):
        return []
    texts = {
        row: cell
        for row, cell in zip(row_numbers, readings, strict=True)
        if isinstance(cell, str) and not bound_in(cell)
    }
    if not texts:
        return []
    example = quoted(next(iter(texts.values())))
    return [f"Text such as {example} cannot be judged as a number: {rows_in_words(list(texts))}."]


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
    return not set(map(kind_of, table.rows[position])) <= {Kind.BLANK, Kind.TEXT}


def _label(cell: Cell) -> Cell:
    return (cell.strip() or None) if isinstance(cell, str) else cell


def _exclusion(cell: Cell) -> Cell:
    return None if text_of(cell).casefold() in _NOT_EXCLUDED else _label(cell)


def _labels(cells: list[Cell], clean: Callable[[Cell], Cell]) -> list[Cell]:
    changed = {cell: cleaned for cell in set(cells) if (cleaned := clean(cell)) is not cell}
    return list(map(changed.get, cells, cells)) if changed else cells


def _with_clocks(days: list[Cell], clocks: list[Cell]) -> list[Cell]:
    """A day may be typed once, above all of its times."""
    joined: list[Cell] = []
    today: Cell = None
    for day, clock in zip(days, clocks, strict=True):
        today = day or today
        joined.append(f"{today} {clock}" if clock and isinstance(today, str) else day)
    return joined


def _unit(table: Table, reading: int, margins: Mapping[int, str]) -> str:
    below = [text_of(table.rows[each][reading]) for each in margins if margins[each] == UNITS]
    return below[0].strip("[]()") if below else unit_in(table.heading(reading))


def _columns_used(table: Table, chosen: Mapping[str, int]) -> str:
    words = {"by": "one log for each", "sigma": "noise", "action_taken": "action taken"}
    sheet = f"sheet {quoted(table.sheet.name)}, " if table.sheet.name else ""
    heading = f"heading in row {table.indices.start}" if table.headings else "no heading"
    others = "".join(
        f"; {words.get(role, role)}: {table.name(column)}"
        for role, column in chosen.items()
        if role != "reading"
    )
    return f"Readings: {table.name(chosen['reading'])} ({sheet}{heading}){others}."


def _not_read(table: Table, chosen: Mapping[str, int], margins: Mapping[int, str]) -> list[str]:
    """Whatever a user might have expected to count, and did not."""
    notices = []
    if table.other_tables:
        notices.append(
            f"The numbers at {rows_in_words([index + 1 for index in table.other_tables])} are "
            "outside the table, and were not read. --heading-row chooses another table."
        )
    left_out = [
        f"row {table.row_number(position)}, {quoted(text)} ({why})"
        for position, why in margins.items()
        if (text := text_of(cell_at(table.rows[position], chosen["reading"])))
    ]
    if left_out:
        more = f"; and {len(left_out) - _LISTED:,} more" if len(left_out) > _LISTED else ""
        notices.append(f"Not readings: {'; '.join(left_out[:_LISTED])}{more}.")
    hints = {"target": "--target", "noise": "--noise", "lot": "--lot", "batch": "--lot"}
    for column in range(table.width):
        option = hints.get(role_of(table.heading(column)) or "")
        if option and column not in chosen.values() and table.kinds[column]:
            notices.append(f"{table.name(column)} is not used. {option} can name it.")
    return notices
