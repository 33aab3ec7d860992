"""The way from a cell to Python and back, through xlwings' real DLL and COM server under Wine.

The peer calls the same functions as xlwings' stock wrapper does: it activates the server for each
call, and passes the workbook, the calling cell and each reference as objects, which Python reads
by calling back. A stand-in plays those objects. Neither wrapper's own VBA is timed.
"""

import json
import statistics
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Comparison
from pivot_predict.cells.values import ERRORS
from pivot_predict.worksheet.catalogue import FUNCTIONS
from tests.rigs import wine
from tests.rigs.vba import as_rows

ROWS = 10_000
OURS, STOCK, STOCK_TYPED = "ours", "stock, references", "stock, typed"
PEER = "xlwings' stock wrapper"


def enlarged(example: tuple, seed: int) -> list | None:
    """The example with each column of numbers, or else a first number, made ROWS long."""
    generator = np.random.default_rng(seed)

    def longer(column: list) -> list:
        numbers = [cell for cell in column if isinstance(cell, int | float)]
        if not numbers:
            return column
        if numbers == sorted(numbers):  # times, say
            return np.sort(generator.uniform(numbers[0], numbers[-1], ROWS)).tolist()
        return abs(generator.normal(np.mean(numbers), np.std(numbers), ROWS)).tolist()

    if any(isinstance(each, list) for each in example):
        return [longer(each) if isinstance(each, list) else each for each in example]
    if example and isinstance(example[0], int | float):
        return [generator.normal(example[0], 0.1, ROWS).tolist(), *example[1:]]
    return None


def measure() -> Iterator[Comparison]:
    cells = [["PIVOT_PREDICT", [10 + row / 1000, 0.3, 0.4, 0.975]] for row in range(1000)]
    works = {}
    for name, function in FUNCTIONS.items():
        works[f"{name}, its example"] = [[name, list(map(as_rows, function.example))]] * 5
        if enlarged(function.example, 0):
            larger = (enlarged(function.example, seed) for seed in range(3))
            works[f"{name}, {ROWS:,} rows"] = [[name, list(map(as_rows, each))] for each in larger]
    jobs = [(cells, OURS), (cells[::10], STOCK), (cells[::10], STOCK_TYPED)]
    jobs += [(calls, way) for calls in works.values() for way in (OURS, STOCK)]

    script = wine.windows_path(Path(__file__).with_name("_excel_calls.py"))
    with wine.windows() as windows:
        output = windows.run(windows.python, "-P", script, typed=json.dumps(jobs)).stdout
    timings = iter(json.loads(output.splitlines()[-1]))

    ours, stock, typed = (sum(next(timings)[0]) for _ in range(3))
    work = "1,000 separate PIVOT_PREDICT calls"
    scaled = f"{PEER}, 100 calls × 10"
    yield Comparison(work, ours, scaled, 10 * stock, 10, "arguments in cells")
    yield Comparison(work, ours, scaled, 10 * typed, remark="numbers typed in the formula")
    for work in works:
        (ours, result), (stock, same) = next(timings), next(timings)
        assert result == same, work
        remark = f"refused with {result}" if result in ERRORS else ""
        yield Comparison(
            work, statistics.median(ours), PEER, statistics.median(stock), None, remark
        )
