"""PIVOT_LOG through the UDF, against a loop with one scipy.stats.t.ppf call per row."""

import multiprocessing
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.harness import Comparison, timed
from pivot_predict.udfs import PIVOT_LOG

USUAL, LARGE = 10_000, 1_000_000
NO_RULE = [["rules", "none"]]


def column(values: np.ndarray) -> list[list[float]]:
    return values.astype(float).reshape(-1, 1).tolist()


# From clean readings and their row numbers to PIVOT_LOG's arguments.
LOGS = {
    "learned SD": lambda x, row: (column(x),),
    "trend": lambda x, row: (column(x + row / 1000), None, [["model", "trend"]]),
    "a new lot every 30 rows": lambda x, row: (column(x), None, None, None, column(row // 30)),
    "a tenth are typos": lambda x, row: (column(np.where(row % 10 == 7, 10 * x, x)), None, NO_RULE),
    "nearly all ACTION": lambda x, row: (column(x + 5 * (row > 10)),),
}


def arguments(name: str, size: int, seed: int) -> tuple:
    readings = np.random.default_rng(seed).normal(10, 0.1, size).round(3)
    return LOGS[name](readings, np.arange(size))


def seconds(name: str, size: int, repeat: int) -> float:
    inputs = [arguments(name, size, seed) for seed in range(repeat)]

    def call(turn: int) -> None:
        assert len(PIVOT_LOG(*inputs[turn])) == size

    return timed(call, repeat)


def large(name: str) -> tuple[float, str]:
    """In a process of its own, so that the peak memory is this log's, with its input and output."""
    taken = seconds(name, LARGE, 1)
    if sys.platform != "linux":
        return taken, ""
    import resource

    return taken, f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"


def loop_seconds() -> float:
    from scipy import stats

    def loop(turn: int) -> None:
        mean = squares = 0.0
        readings = np.random.default_rng(turn).normal(10, 0.1, USUAL).tolist()
        for n, reading in enumerate(readings):
            if n > 1:
                half = stats.t.ppf(0.975, n - 1) * (squares / (n - 1) * (1 + 1 / n)) ** 0.5
                _ = abs(reading - mean) > half
            step = reading - mean
            mean += step / (n + 1)
            squares += step * (reading - mean)

    return timed(loop, 3)


def measure() -> Iterator[Comparison]:
    peer = loop_seconds()
    for name in LOGS:
        usual, goal = seconds(name, USUAL, 7), 5 if name == "learned SD" else None
        yield Comparison(f"PIVOT_LOG, 10,000 rows, {name}", usual, "t.ppf per row", peer, goal)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            taken, memory = pool.submit(large, name).result()
        linear = usual * LARGE / USUAL
        yield Comparison("… 1,000,000 rows", taken, "100 × the above", linear, remark=memory)
