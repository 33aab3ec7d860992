"""Normal noise through the UDFs, beside the one-line UDF that people write."""

import subprocess
import sys
from collections.abc import Iterator
from math import hypot
from statistics import median

import numpy as np
from scipy import stats

from benchmarks.harness import Comparison, timed
from pivot_predict import udfs

ONE_LINER = "`norm.ppf(q, x1, hypot(s1, s2))`"


def one_liner(x1: float, sigma1: float, sigma2: float, q: float) -> float:
    return stats.norm.ppf(q, x1, hypot(sigma1, sigma2))


def import_seconds(before: str, module: str) -> float:
    code = f"import time, {before}; t = time.perf_counter(); import {module}; "
    code += "print(time.perf_counter() - t)"
    return median(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(7))


def measure() -> Iterator[Comparison]:
    generator = np.random.default_rng(1)
    rows = generator.uniform([5, 0.1, 0.1, 0.01], [15, 1, 1, 0.99], (100_000, 4)).tolist()
    few = rows[:2000]
    wrapped = [[[[value]] for value in row] for row in few]  # as xlwings passes single cells
    peer = timed(lambda _: [one_liner(*row) for row in few]) / len(few)
    for work, calls in (("numbers", few), ("cells from xlwings", wrapped)):
        ours = timed(lambda _, calls=calls: [udfs.PIVOT_PREDICT(*row) for row in calls]) / len(few)
        yield Comparison("one `PIVOT_PREDICT` call", ours, ONE_LINER, peer, 3, work)

    columns = [[[row[place]] for row in rows] for place in range(4)]
    ours = timed(lambda _: udfs.PIVOT_PREDICT(*columns))
    peer = timed(lambda _: [one_liner(*row) for row in rows], 1)
    yield Comparison("one call on 100,000 rows", ours, "that, per row", peer, 50, "four ranges")

    ours = import_seconds("xlwings", "pivot_predict.udfs")
    peer = import_seconds("sys", "scipy.stats")
    yield Comparison("importing `udfs`, beyond xlwings", ours, "importing `scipy.stats`", peer, 2)
