"""From a table to a log's entries, in the file's order."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import Any

from pivot_predict.cells.values import Cell
from pivot_predict.cells.words import MISSING, excludes, non_detect
from pivot_predict.files.columns import choose_columns
from pivot_predict.files.contents import Content
from pivot_predict.files.dates import as_text
from pivot_predict.files.headings import role_of, unit_in
from pivot_predict.files.non_entries import UNITS, find_non_entries
from pivot_predict.files.numbers import Spelling, marks_among, read_numbers
from pivot_predict.files.qualifiers import find_qualifiers, qualified
from pivot_predict.files.refusals import refuse_shifted_cells, refuse_unclear_table, refuse_unsaved
from pivot_predict.files.request import VALUE_OR_COLUMN, Request
from pivot_predict.files.sheet import LISTED, filled_down, rows_in_words, text_of
from pivot_predict.files.table import DataTable, cell_at
from pivot_predict.files.uncertainty import coverage_factors, is_in_percent
from pivot_predict.logs.series import Series
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import number_in, numeral, quoted

_NUMERIC = ("reading", *VALUE_OR_COLUMN)
_OPTIONS = {"target": "--target", "noise": "--noise", "lot": "--lot", "calibration": "--lot"}


class Reader:
    """One column of readings, and all in its table that goes with it."""

    def __init__(self, table: DataTable, request: Request) -> None:
        refuse_unclear_table(table)
        self.table, self.request = table, request
        self.keys = [table.column("--by", name) for name in request.keys]
        self.chosen = choose_columns(table, request, self.keys)
        reading = self.chosen["reading"]
        taken = {*self.keys, *self.chosen.values()}
        taken -= set(map(self.chosen.get, ("comment", "operator")))  # as in "Operator: <"
        self.qualifiers = find_qualifiers(table, reading, taken, request.qualifier)
        if self.chosen.get("operator") in self.qualifiers:
            del self.chosen["operator"]
        self.non_entries = find_non_entries(
            table, self.chosen | dict(zip(["by"], self.keys, strict=False))
        )
        refuse_shifted_cells(table, reading, self.non_entries)
        self._kept = self._rows_to_keep()
        self.rows = self._taken(range(table.row_number(0), table.row_number(len(table.rows))))
        self.notices = [self._columns_used(), *self._not_read()]

    def cells(self, column: int) -> list[Cell]:
        cells: list[Cell] = self._taken(self.table.cells(column))
        if self.table.sheet.name and column in (*self.keys, *self.chosen.values()):
            refuse_unsaved(cells, self.rows, self.table.name(column))
        return cells

    def series(self) -> Series:
        """With any column of units among its entries, until it is split into logs."""
        table, reading = self.table, self.chosen["reading"]
        cells = {role: self.cells(column) for role, column in self.chosen.items()}
        for role in cells.keys() - {*_NUMERIC, "date"}:
            cells[role] = _labels(cells[role], _CLEANERS.get(role, _label))
        under = [
            text_of(table.rows[at][reading]) for at, why in self.non_entries.items() if why == UNITS
        ]
        unit = under[0].strip("[]()") if under else unit_in(table.heading(reading))
        for role in filter(cells.__contains__, _NUMERIC):
            cells[role], units = self._numbers(cells[role], self.chosen[role])
            if units and role == "reading":
                cells["unit"] = units
            elif role == "sigma":
                cells[role] = self._noises(cells[role], "%" in (units or ()), unit)
        for column, marks in self.qualifiers.items():
            cells["reading"] = qualified(cells["reading"], self.cells(column), marks)
        _join_dates(cells)
        self.notices += _not_numbers(cells["reading"], self.rows)
        others = {"Comment": cells.pop("comment")} if "comment" in cells else {}
        return Series(table.heading(reading), cells, unit=unit, other=others, row_numbers=self.rows)

    def _rows_to_keep(self) -> list[bool] | None:
        """None if all. A row with no reading may still start a lot, or carry a comment."""
        columns = [self.table.cells(each) for each in (*self.chosen.values(), *self.qualifiers)]
        readings = self.table.cells(self.chosen["reading"])
        if not self.non_entries and "" not in readings:
            return None
        return [
            at not in self.non_entries
            and (cell != "" or any(text_of(each[at]) for each in columns))
            for at, cell in enumerate(readings)
        ]

    def _taken(self, cells: Any) -> Any:
        return cells if self._kept is None else list(compress(cells, self._kept))

    def _numbers(self, cells: list[Cell], column: int) -> tuple[list[Cell], list[Cell] | None]:
        table, decimal = self.table, self.request.decimal
        marks = marks_among(cell for row in table.sample for cell in row)
        spelling = Spelling(decimal, table.sheet.separator, marks)
        name = table.name(column)
        cells, units, remark = read_numbers(
            cells, spelling, lambda at: f"Row {self.rows[at]} of {name}"
        )
        if remark and not decimal:
            self.notices.append(f"In {name}, {remark}. --decimal changes that.")
        return cells, units

    def _noises(self, cells: list[Cell], typed_percent: bool, unit: str) -> list[Cell]:
        column, name = self.chosen["sigma"], self.table.name(self.chosen["sigma"])
        factors = coverage_factors(self.table, column, self.request.coverage_factor)
        in_percent = typed_percent or is_in_percent(self.table, column, cells, unit)
        if factors:
            cells = list(cells)
            for at, k in enumerate(self._taken(factors)):
                if type(cell := cells[at]) is float and k:
                    cells[at] = cell / k
                elif cell is not None:
                    raise UnreadableError(
                        f"Row {self.rows[at]} needs a number in {name}, and its coverage factor."
                    )
            self.notices.append(f"Each number in {name} is divided by its coverage factor.")
        if not in_percent:
            return cells
        self.notices.append(f"Each number in {name} is a CV, in %.")
        return [f"{numeral(cell)}%" if type(cell) is float else cell for cell in cells]

    def _columns_used(self) -> str:
        table = self.table
        sheet = f"sheet {quoted(table.sheet.name)}, " if table.sheet.name else ""
        heading = f"heading in row {table.indices.start}" if table.headings else "no heading"
        roles = {role: [column] for role, column in self.chosen.items() if role != "reading"}
        roles |= {"qualifier": [*self.qualifiers], "one log for each": self.keys}
        others = "".join(
            f"; {role.replace('sigma', 'noise').replace('_', ' ')}: {table.names(columns)}"
            for role, columns in roles.items()
            if columns
        )
        return f"Readings: {table.name(self.chosen['reading'])} ({sheet}{heading}){others}."

    def _not_read(self) -> Iterator[str]:
        """Whatever a user might have expected to count, and did not."""
        table = self.table
        if table.other_tables:
            yield (
                f"The numbers at {rows_in_words([index + 1 for index in table.other_tables])} are "
                "outside the table, and were not read. --heading-row chooses another table."
            )
        left_out = [
            f"row {table.row_number(position)}, {quoted(text)} ({why})"
            for position, why in self.non_entries.items()
            if (text := text_of(cell_at(table.rows[position], self.chosen["reading"])))
        ]
        if left_out:
            more = f"; and {len(left_out) - LISTED:,} more" if len(left_out) > LISTED else ""
            yield f"Not readings: {'; '.join(left_out[:LISTED])}{more}."
        for column in range(table.width):
            if table.kinds[column] and column not in (*self.chosen.values(), *self.keys):
                role = role_of(table.heading(column))
                if role in _OPTIONS and (
                    _OPTIONS[role] == "--lot" or table.kinds[column][Content.NUMBER]
                ):
                    yield f"{table.name(column)} is not used. {_OPTIONS[role]} can name it."
                elif role == "date" and "date" not in self.chosen.keys() | self.request.named:
                    yield f"{table.name(column)} is not read as dates. The first row is the oldest."


def _not_numbers(readings: list[Cell], rows: Sequence[int]) -> Iterator[str]:
    if set(map(type, readings)) == {float}:
        return
    texts = {cell for cell in set(readings) if isinstance(cell, str) and not non_detect(cell)}
    if blank := [row for row, cell in zip(rows, readings, strict=True) if cell is None]:
        yield f"No reading in {rows_in_words(blank)}."
    if found := {row: cell for row, cell in zip(rows, readings, strict=True) if cell in texts}:
        example = quoted(next(iter(found.values())))
        yield f"Text such as {example} cannot be judged as a number: {rows_in_words([*found])}."


def _join_dates(cells: dict[str, list[Cell]]) -> None:
    """A date may be spread over several columns, and a day typed once above all of its times."""
    if "year" in cells:
        parts = zip(cells.pop("year"), cells.pop("month"), cells["date"], strict=True)
        cells["date"] = ["-".join(map(text_of, date)) if all(date) else None for date in parts]
    if clocks := cells.pop("time", None):
        days = zip(
            cells["date"], map(_day_as_text, filled_down(cells["date"])), clocks, strict=True
        )
        cells["date"] = [
            f"{today.removesuffix(' 00:00:00')} {clock}"
            if clock and isinstance(today, str)
            else day
            for day, today, clock in days
        ]


def _day_as_text(cell: Cell) -> Cell:
    return as_text(number_in(text_of(cell)) or cell)


def _label(cell: Cell) -> Cell:
    return (cell.strip() or None) if isinstance(cell, str) else cell


def _unless_missing(cell: Cell) -> Cell:
    return None if text_of(cell).lower() in MISSING else _label(cell)


_CLEANERS: dict[str, Callable[[Cell], Cell]] = {
    "exclusion": lambda cell: _label(cell) if excludes(cell) else None,
    **dict.fromkeys(("lot", "run", "unit"), _unless_missing),
}


def _labels(cells: list[Cell], clean: Callable[[Cell], Cell]) -> list[Cell]:
    """Equal labels become one object, which spares a long log's memory."""
    cleaned = {cell: clean(cell) for cell in set(cells)}
    return list(map(cleaned.__getitem__, cells))
