"""A budget's lines, from parallel ranges."""

import math
from collections.abc import Iterator

from pivot_predict.cells import readers
from pivot_predict.cells.text import is_heading
from pivot_predict.cells.values import Cell, Range, as_range, number
from pivot_predict.stats.budget import BudgetLine
from pivot_predict.stats.errors import MismatchError

_INFINITE = ("∞", "inf", "infinite", "infinity")


def _column(given: Range, cells: list[Cell], name: str, size: int) -> list[Cell]:
    """One cell stands for every line."""
    if len(cells) not in (1, size) or min(given.shape) > 1:
        raise MismatchError(
            f"{name} is {given.shape[0]} × {given.shape[1]} cells, but must be one cell, or one "
            f"row or column with a cell for each of the budget's {size:,} lines."
        )
    return cells * (size // len(cells))


def _df(cell: Cell, name: str) -> float:
    return math.inf if str(cell).strip().lower() in _INFINITE else number(cell, name)


def budget_lines(
    families: Cell | Range, widths: Cell | Range, sensitivities: Cell | Range, dfs: Cell | Range
) -> Iterator[BudgetLine]:
    """Past a heading and empty lines. Half a line is refused, since it would drop out unseen."""
    given = {"families": families, "widths": widths, "sensitivities": sensitivities, "dfs": dfs}
    ranges = {name: as_range(value) for name, value in given.items()}
    cells = {n: readers.plain_cells(r.cells, range(len(r.cells)), n) for n, r in ranges.items()}
    size = len(cells["widths"])
    columns = [_column(ranges[name], cells[name], name, size) for name in given]
    for place, (family, width, sensitivity, df) in enumerate(zip(*columns, strict=True), 1):
        if width is None and (family is None or not isinstance(families, Range)):
            continue
        if place == 1 < size and isinstance(width, str) and is_heading(width):
            continue
        cell = f"Cell {place} of "
        factor = 1.0 if sensitivity is None else number(sensitivity, cell + "sensitivities")
        yield BudgetLine(
            place,
            readers.word(family, cell + "families"),
            readers.fraction(width, cell + "widths"),
            factor,
            None if df is None else _df(df, cell + "dfs"),
        )
