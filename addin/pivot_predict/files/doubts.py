"""Tables that would be misread, and are refused with the cause."""

import re
from collections.abc import Callable, Container, Sequence

from pivot_predict.files.contents import Kind, kind_of
from pivot_predict.files.sheet import Row, text_of
from pivot_predict.files.table import Table
from pivot_predict.files.unsaved import UNSAVED
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import quoted
from pivot_predict.worksheet.cells import Cell


def refuse_unsaved(cells: Sequence[Cell], where: Callable[[int], str]) -> None:
    if UNSAVED in cells:
        raise UnreadableError(
            f"{where(cells.index(UNSAVED))} holds a formula with no saved value. "
            "Open the workbook in a spreadsheet, recalculate it and save it."
        )


def refuse_turned(table: Table) -> None:
    """Dates across the top, over numbers."""
    pairs = zip(*(map(kind_of, row) for row in table.rows[:2]), strict=False)
    if list(pairs).count((Kind.DATE, Kind.NUMBER)) > 2:
        raise UnreadableError(
            f"The dates run across row {table.row_number(0)}, but a log must run down a column. "
            "Copy the table, and paste it on a new sheet with Transpose."
        )


def refuse_shifted_cells(table: Table, reading: int, left_out: Container[int]) -> None:
    """A separator too many or too few moves the cells after it into the wrong columns."""
    width, separator = len(table.headings), table.sheet.separator
    if not (separator and width):
        return
    spaced = separator == " "  # where an empty cell leaves no trace
    if not spaced and max(map(len, table.rows), default=0) <= width:
        return
    usual = sorted(map(len, table.sample))[len(table.sample) // 2] if table.sample else 0
    for position, row in enumerate(table.rows):
        if (position not in left_out and Kind.NUMBER in map(kind_of, row[width:])) or (
            any(map(text_of, row[width:])) and _is_split_number(row, reading)
        ):
            advice = (
                "Put quotation marks round a cell that holds the separator, give each column a "
                "heading, or name the --separator."
            )
        elif spaced and position not in left_out and _lacks_a_value(row, table, usual):
            advice = "Spaces do not show which cell is empty: type n/a in it."
        else:
            continue
        raise UnreadableError(
            f"Row {table.row_number(position)} has {len(row)} cells under {width} headings: "
            f"{quoted(separator.join(map(str, row)))}. {advice}"
        )


def _lacks_a_value(row: Row, table: Table, usual: int) -> bool:
    if not 1 < len(row) < usual or 2 * table.kinds[0][kind_of(row[0])] <= len(table.sample):
        return False
    numeric = [column for column, kinds in enumerate(table.kinds) if kinds[Kind.NUMBER]]
    found = sum(kind_of(cell) is Kind.NUMBER for cell in row)
    # A lone run number is a run with no reading, and a comment at the end is often left out.
    return len(numeric) > 1 and found > 0 and len(row) <= numeric[-1]


def _is_split_number(row: Row, reading: int) -> bool:
    texts = [text_of(cell) for cell in row[: reading + 2]]
    return bool(re.search(r"(?:^|\t)[-+<>]?\d+\t\d+(?:\.\d+)?(?:\t|$)", "\t".join(texts)))
