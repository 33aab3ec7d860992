"""The log in the shape that tests compare."""

import numpy as np

from pivot_predict.stats.log.result import COLUMNS, Log
from pivot_predict.udfs import PIVOT_LOG


def judge_cells(readings, sigma=None, settings=None, *columns, **named):
    """PIVOT_LOG's result as columns. `settings` is a dict."""
    rows = PIVOT_LOG(
        list(readings), sigma, list(map(list, (settings or {}).items())) or None, *columns, **named
    )
    assert isinstance(rows, list), rows
    numbers = np.array([[np.nan if x == "" else x for x in row[:-2]] for row in rows], float)
    texts = np.array([row[-2:] for row in rows], object)
    return Log(**dict(zip(COLUMNS, (*numbers.T, *texts.T), strict=True)))
