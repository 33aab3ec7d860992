"""The log from cells: for PIVOT_LOG, the command and the workbooks alike."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

import numpy as np

from pivot_predict.stats.errors import TooFewError
from pivot_predict.stats.log.report import Judged
from pivot_predict.stats.log.result import COLUMNS, Log
from pivot_predict.worksheet.cells import Cell
from pivot_predict.worksheet.log_entries import Column, read_entries, read_settings

NO_SETTINGS: Mapping[str, Cell] = MappingProxyType({})


def judged_cells(
    readings: Sequence[Cell],
    sigma: Column = None,
    settings: Mapping[str, Cell] = NO_SETTINGS,
    exclude: Column = None,
    lot: Column = None,
    target: Column = None,
    times: Column = None,
) -> Judged:
    """The working for the rows in use: those down to the NEXT row."""
    if not readings:
        raise TooFewError("readings has no cells. Give the range that holds the readings.")
    chosen = read_settings(settings)
    return Judged.of(read_entries(readings, sigma, exclude, lot, target, times), chosen)


def judge_cells(
    readings: Sequence[Cell],
    sigma: Column = None,
    settings: Mapping[str, Cell] = NO_SETTINGS,
    exclude: Column = None,
    lot: Column = None,
    target: Column = None,
    times: Column = None,
) -> Log:
    """A row for each cell of `readings`. `sigma` and `target` may be one cell for all rows."""
    log = judged_cells(readings, sigma, settings, exclude, lot, target, times).log
    unused = len(readings) - len(log)
    columns = [getattr(log, name) for name in COLUMNS]
    return Log(
        *(
            np.append(each, np.full(unused, "" if each.dtype == object else np.nan, each.dtype))
            for each in columns
        )
    )


def log_rows(log: Log) -> list[list[Cell]]:
    """The log as rows of cells, with "" for an empty one."""
    table = np.empty((len(log), len(COLUMNS)), object)
    for place, name in enumerate(COLUMNS):
        table[:, place] = column = getattr(log, name)
        if column.dtype != object:
            table[np.isnan(column), place] = ""
    rows: list[list[Cell]] = table.tolist()
    return rows
