"""Each function of one or several normal readings, small and large, beside scipy.stats by hand."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import stats

import pivot_predict
from benchmarks.harness import Comparison, timed
from pivot_predict import udfs

norm, t = stats.norm, stats.t


def next_t(readings: Any) -> tuple[int, float, float]:
    x = np.ravel(readings)
    return len(x) - 1, x.mean(), x.std(ddof=1) * (1 + 1 / len(x)) ** 0.5


def mean_t(readings: Any) -> tuple[int, float, float]:
    x = np.ravel(readings)
    return len(x) - 1, x.mean(), x.std(ddof=1) / len(x) ** 0.5


def verdict(tail: Any) -> Any:
    return np.array(["OK", "WARNING", "ACTION"])[(tail < 0.025) * 1 + (tail < 0.00135)].tolist()


def row_by_row(x: Any, y: Any) -> dict[str, tuple[tuple[Any, ...], Callable[[], Any]]]:
    """Our arguments, and a vectorised UDF that checks nothing."""
    return {
        "PIVOT_PREDICT": ((x, 0.3, 0.4, 0.9), lambda: norm.ppf(0.9, x, 0.5).tolist()),
        "PIVOT_INTERVAL": ((x, 0.3, 0.4), lambda: np.hstack(norm.interval(0.95, x, 0.5)).tolist()),
        "PIVOT_DIST": ((x, 0.3, 0.4, y), lambda: norm.cdf(y, x, 0.5).tolist()),
        "PIVOT_Z": ((x, 0.3, 0.4, y), lambda: norm.ppf(norm.cdf(y, x, 0.5)).tolist()),
        "PIVOT_CHECK": ((x, 0.3, 0.4, y), lambda: verdict(norm.sf(abs(np.subtract(y, x)) / 0.5))),
        "PIVOT_ERROR": (
            (x, 0.3, 0.9, 10, 0.4),
            lambda: norm.ppf(0.9, 0.36 * np.subtract(x, 10), 0.24).tolist(),
        ),
    }


def several(x: Any) -> dict[str, tuple[tuple[Any, ...], Callable[[], Any]]]:
    return {
        "PIVOT_NEXT": ((x, 0.9), lambda: t.ppf(0.9, *next_t(x))),
        "PIVOT_NEXT_INTERVAL": ((x,), lambda: t.interval(0.95, *next_t(x))),
        "PIVOT_NEXT_DIST": ((x, 10.5), lambda: t.cdf(10.5, *next_t(x))),
        "PIVOT_NEXT_CHECK": ((x, 10.5), lambda: verdict(t.sf(10.5, *next_t(x)))),
        "PIVOT_MEAN_INTERVAL": ((x,), lambda: t.interval(0.95, *mean_t(x))),
    }


def measure() -> Iterator[Comparison]:
    generator = np.random.default_rng(2)
    for rows, readings, repeat in ((1, 6, 501), (100_000, 100_000, 7)):
        x, y = generator.normal(10, 0.35, (2, rows, 1)).tolist()
        log = generator.normal(10, 0.3, (readings, 1)).tolist()
        for size, calls in ((rows, row_by_row(x, y)), (readings, several(log))):
            for name, (cells, peer) in calls.items():
                udf = getattr(udfs, name)
                ours = timed(lambda _, udf=udf, cells=cells: udf(*cells), repeat)
                theirs = timed(lambda _, peer=peer: peer(), repeat)
                yield Comparison(f"`{name}`, {size:,} in", ours, "`scipy.stats` by hand", theirs)
        array = np.ravel(log)
        ours = timed(lambda _, x=array: pivot_predict.predict(x).interval(), repeat)
        theirs = timed(lambda _, x=array: t.interval(0.95, *next_t(x)), repeat)
        yield Comparison(f"`predict`, {readings:,} in", ours, "`scipy.stats` by hand", theirs)
