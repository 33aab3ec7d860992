"""Tables that would be misread, and are refused with the cause."""

import re
from collections.abc import Container, Sequence

from pivot_predict.cells.values import Cell
from pivot_predict.files.contents import Content, kind_of
from pivot_predict.files.headings import role_of
from pivot_predict.files.sheet import Row, text_of
from pivot_predict.files.table import DataTable, cell_at
from pivot_predict.files.unsaved import UNSAVED
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import quoted

_SPLIT_NUMBER = re.compile(r"[-+<>]? ?\d+,\d+(?:\.\d+)?")


def refuse_unsaved(cells: Sequence[Cell], rows: Sequence[int], name: str) -> None:
    if UNSAVED in cells:
        raise UnreadableError(
            f"Row {rows[cells.index(UNSAVED)]} of {name} holds a formula with no saved value. "
            "Open the workbook in a spreadsheet, recalculate it and save it."
        )


def refuse_unclear_table(table: DataTable) -> None:
    if len(table.candidates) > 1:
        raise UnreadableError(
            f"It has several tables, with headings in {'; '.join(table.candidates[:20])}. "
            "Choose one with --heading-row N, or name a --column that only one has."
        )
    pairs = zip(*(map(kind_of, row) for row in table.rows[:2]), strict=False)
    if list(pairs).count((Content.DATE, Content.NUMBER)) > 2:
        raise UnreadableError(
            f"The dates run across row {table.row_number(0)}, but a log must run down a column. "
            "Copy the table, and paste it on a new sheet with Transpose."
        )


def refuse_shifted_cells(table: DataTable, reading: int, left_out: Container[int]) -> None:
    """A separator too many or too few moves the cells after it into the wrong columns."""
    if not (separator := table.sheet.separator) or not table.rows:
        return
    usual = sorted(map(len, table.sample))[len(table.sample) // 2]
    width = len(table.headings) or usual
    # A row is no longer than the rest if a comment or an unheaded column took in its decimals.
    after = table.heading(reading + 1)
    has_room = bool(table.headings) and reading + 1 < usual and not after
    if role_of(after) == "comment":
        has_room = Content.NUMBER in map(kind_of, set(table.cells(reading + 1)))
    if not has_room and set(map(len, table.rows)) <= {0, min(usual, width)}:
        return
    for position, row in enumerate(table.rows):
        starts = range(reading + 1) if len(row) > min(usual, width) else [reading] * has_room
        pairs = (f"{cell_at(row, at)},{cell_at(row, at + 1)}" for at in starts)
        if position in left_out:
            continue
        if separator == "," and any(map(_SPLIT_NUMBER.fullmatch, pairs)):
            advice = "If a comma splits a number, write it with a point or in quotation marks."
        elif any(map(text_of, row[width:])) and _pushes_a_number(row, table, reading, width):
            advice = "Put quotation marks round a cell that holds the separator, or add a heading."
        elif separator == " " and _lacks_a_value(row, table, usual):
            advice = "Spaces do not show which cell is empty: type n/a in it."
        else:
            continue
        others = f"under {width} headings" if table.headings else f"where most have {usual}"
        raise UnreadableError(
            f"Row {table.row_number(position)} has {len(row)} cells {others}: "
            f"{quoted(separator.join(map(str, row)))}. {advice}"
        )


def _pushes_a_number(row: Row, table: DataTable, reading: int, width: int) -> bool:
    """Words after the last column are a remark, but a number among words has been pushed along."""
    return any(
        kind_of(cell) is Content.NUMBER
        and (column >= width or not table.holds(column, Content.NUMBER))
        for column, cell in enumerate(row[reading + 1 :], reading + 1)
    )


def _lacks_a_value(row: Row, table: DataTable, usual: int) -> bool:
    """A lone run number is a run with no reading, and a comment at the end is often left out."""
    numeric = [column for column, kinds in enumerate(table.kinds) if kinds[Content.NUMBER]]
    is_short = len(numeric) > 1 and 1 < len(row) <= min(numeric[-1], usual - 1)
    return is_short and table.holds(0, kind_of(row[0])) and Content.NUMBER in map(kind_of, row)
