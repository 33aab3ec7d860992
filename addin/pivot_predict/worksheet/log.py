"""The log from cells: for PIVOT_LOG, the command and the workbooks alike."""

import math
from collections.abc import Mapping, Sequence
from types import MappingProxyType

import numpy as np

from pivot_predict.stats.errors import TooFewError
from pivot_predict.stats.log.report import Judged
from pivot_predict.stats.log.result import COLUMNS, Log
from pivot_predict.stats.log.summary.table import summarise
from pivot_predict.worksheet.cells import Cell
from pivot_predict.worksheet.log_entries import Column, read_entries, read_settings

BLOCK = 4096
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
    """The working for the rows in use and a NEXT row, even where `readings` has none.

    `sigma` and `target` may be one cell for all rows.
    """
    if not readings:
        raise TooFewError("readings has no cells. Give the range that holds the readings.")
    chosen = read_settings(settings)
    entries = read_entries(readings, sigma, exclude, lot, target, times, chosen.model)
    return Judged.of(entries, chosen)


def summary_rows(judged: Judged) -> list[list[Cell]]:
    """Names and values, with "" for an empty one."""
    summary = summarise(judged)
    return [[name, v if isinstance(v, str) or math.isfinite(v) else ""] for name, v in summary]


def log_rows(log: Log) -> list[list[Cell]]:
    """The log as rows of cells, with "" for an empty one. Blocks keep a long log's memory down."""
    rows: list[list[Cell]] = []
    for start in range(0, len(log), BLOCK):
        columns = [getattr(log, name)[start : start + BLOCK] for name in COLUMNS]
        table = np.empty((len(columns[0]), len(columns)), object)
        for place, column in enumerate(columns):
            table[:, place] = column
            if column.dtype != object:
                table[np.isnan(column), place] = ""
        rows += table.tolist()
    return rows
