"""The log in the shape that tests compare."""

from pivot_predict.stats.log.result import COLUMNS, Log
from pivot_predict.worksheet.log import judged_cells


def judge_cells(readings, *columns, **named):
    """A row for each cell of `readings`, empty past the NEXT row."""
    log, whole = judged_cells(readings, *columns, **named).log, Log.empty(len(readings))
    size = min(len(log), len(whole))
    for name in COLUMNS:
        getattr(whole, name)[:size] = getattr(log, name)[:size]
    return whole
