"""Everything that was typed in one of our logbooks, whichever program saved it last."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from xlsxwriter.utility import xl_col_to_name

from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import numeral
from pivot_predict.workbooks.about import labelled, template_of
from pivot_predict.workbooks.logbook.content import Logbook
from pivot_predict.workbooks.logbook.log_sheet import HEADINGS, NOTICE_ROW, entry_table
from pivot_predict.workbooks.logbook.settings import INPUTS, logbook_of
from pivot_predict.worksheet.cells import Cell, plain

Grid = Sequence[Sequence[Cell]]
FIRST_ROW = NOTICE_ROW + 2  # where the first entry is on the Log sheet
_RESULTS = {each.heading for each in entry_table(Logbook(), 1).fields if each.formula}


def read_logbook(sheets: Mapping[str, Grid]) -> Logbook | None:
    """None if the sheets are not a logbook. Cells are found by their labels."""
    template = template_of(sheets)
    if template not in ("measurement_log", "drift_log"):
        return None
    content = logbook_of(_inputs(sheets), drifts=template == "drift_log")
    columns = _typed_columns(sheets)
    typed: dict[str, Any] = {name: columns.pop(heading, []) for name, heading in HEADINGS.items()}
    return replace(content, other=columns, **typed)


def _inputs(sheets: Mapping[str, Grid]) -> dict[str, Cell]:
    for cells in map(labelled, sheets.values()):
        if INPUTS["df"].label in cells:
            return {name: plain(cells.get(entry.label)) for name, entry in INPUTS.items()}
    raise UnreadableError("This logbook has lost its Settings sheet. Restore it from a copy.")


def _typed_columns(sheets: Mapping[str, Grid]) -> dict[str, list[Cell]]:
    """By heading, down to the last row in which anything is typed. Unused columns are left out."""
    wanted = HEADINGS["reading"], "Verdict"
    tables = (
        grid[top:]
        for grid in sheets.values()
        for top, row in enumerate(grid)
        if all(each in row for each in wanted)
    )
    if not (table := next(tables, None)):
        raise UnreadableError(
            f"This logbook has lost the headings {' and '.join(wanted)}. Type them back in."
        )
    columns: dict[str, list[Cell]] = {}
    for index, heading in enumerate(map(plain, table[0])):
        if heading in _RESULTS:
            continue
        cells = [plain(row[index]) if index < len(row) else None for row in table[1:]]
        if any(cell is not None for cell in cells):
            name = numeral(heading) if isinstance(heading, float) else str(heading or "")
            if not name or name in columns:
                name = f"{name or 'Column'} {xl_col_to_name(index)}"
            columns[name] = cells
    size = len(table) - 1
    while size and all(cells[size - 1] is None for cells in columns.values()):
        size -= 1
    columns.setdefault(wanted[0], [None] * size)
    return {heading: cells[:size] for heading, cells in columns.items()}
