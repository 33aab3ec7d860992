"""Tables that would be misread, and are refused with the cause."""

import re
from collections.abc import Container, Sequence

from pivot_predict.files.contents import Kind, kind_of
from pivot_predict.files.sheet import Row, text_of
from pivot_predict.files.table import Table, cell_at
from pivot_predict.files.unsaved import UNSAVED
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import quoted
from pivot_predict.worksheet.cells import Cell

_SPLIT_NUMBER = re.compile(r"[-+<>]? ?\d+,\d+(?:\.\d+)?")


def refuse_unsaved(cells: Sequence[Cell], rows: Sequence[int], name: str) -> None:
    if UNSAVED in cells:
        raise UnreadableError(
            f"Row {rows[cells.index(UNSAVED)]} of {name} holds a formula with no saved value. "
            "Open the workbook in a spreadsheet, recalculate it and save it."
        )


def refuse_unclear_table(table: Table) -> None:
    if len(table.rivals) > 1:
        raise UnreadableError(
            f"It has several tables, with headings in {'; '.join(table.rivals[:20])}. "
            "Choose one with --heading-row N, or name a --column that only one has."
        )
    pairs = zip(*(map(kind_of, row) for row in table.rows[:2]), strict=False)
    if list(pairs).count((Kind.DATE, Kind.NUMBER)) > 2:
        raise UnreadableError(
            f"The dates run across row {table.row_number(0)}, but a log must run down a column. "
            "Copy the table, and paste it on a new sheet with Transpose."
        )


def refuse_shifted_cells(table: Table, reading: int, left_out: Container[int]) -> None:
    """A separator too many or too few moves the cells after it into the wrong columns."""
    if not (separator := table.sheet.separator) or not table.rows:
        return
    usual = sorted(map(len, table.sample))[len(table.sample) // 2]
    width = len(table.headings) or usual
    # A spreadsheet pads every row to the longest, which hides that one was longer.
    is_padded = reading + 1 < usual and not table.heading(reading + 1) and bool(table.headings)
    if not is_padded and set(map(len, table.rows)) <= {0, min(usual, width)}:
        return
    for position, row in enumerate(table.rows):
        is_long = len(row) > min(usual, width) or is_padded
        if position in left_out:
            continue
        if is_long and _has_a_cell_too_many(row, table, reading, width):
            advice = (
                "Put quotation marks round a cell that holds the separator, give each column a "
                "heading, or name the --separator."
            )
        elif separator == " " and _lacks_a_value(row, table, usual):
            advice = "Spaces do not show which cell is empty: type n/a in it."
        else:
            continue
        others = f"under {len(list(filter(None, table.headings)))} headings"
        if len(row) <= width or not table.headings:
            others = f"where most have {usual - (is_padded and len(row) == usual)}"
        raise UnreadableError(
            f"Row {table.row_number(position)} has {len(row)} cells {others}: "
            f"{quoted(separator.join(map(str, row)))}. {advice}"
        )


def _has_a_cell_too_many(row: Row, table: Table, reading: int, width: int) -> bool:
    """Words after the last column are a remark, but a number there has been pushed along."""
    pairs = (f"{cell_at(row, at)},{cell_at(row, at + 1)}" for at in range(reading + 1))
    if table.sheet.separator == "," and any(map(_SPLIT_NUMBER.fullmatch, pairs)):
        return True
    pushed = [
        cell
        for column, cell in enumerate(row[reading + 1 :], reading + 1)
        if column >= width or 2 * table.kinds[column][Kind.NUMBER] < table.kinds[column].total()
    ]
    return any(map(text_of, row[width:])) and Kind.NUMBER in map(kind_of, pushed)


def _lacks_a_value(row: Row, table: Table, usual: int) -> bool:
    if not 1 < len(row) < usual or 2 * table.kinds[0][kind_of(row[0])] <= len(table.sample):
        return False
    numeric = [column for column, kinds in enumerate(table.kinds) if kinds[Kind.NUMBER]]
    # A lone run number is a run with no reading, and a comment at the end is often left out.
    return len(numeric) > 1 and Kind.NUMBER in map(kind_of, row) and len(row) <= numeric[-1]
