"""A bench_log of 60 logs in real LibreOffice, beside the sheet that people build for themselves."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Comparison
from benchmarks.workbooks import LARGE, USUAL, write_usual_sheet
from pivot_predict.workbooks.bench_log.build import build_bench
from pivot_predict.workbooks.templates import Edition
from tests.rigs.office import Office, office_available, start_office
from tests.workbooks.benches import START, Workbook, steady_bench

SPARE = 100
# The Overview needs every verdict. Timed cells take numbers, so the analyte and level are numbers.
SHOWN = ["Overview"]
ENTRY = {"Date": START + 400, "Analyte": 1, "Level": 1, "Reading": 100}


def entry(
    office: Office, path: Path, edition: Edition, rows: int
) -> tuple[dict[str, float], float]:
    """The seconds for each cell of an entry in a nearly full workbook, and those to open it."""
    entries = rows - SPARE
    xlsx = build_bench(steady_bench(30, 2, entries), edition=edition, rows=rows)
    path.write_bytes(xlsx)
    start = time.perf_counter()
    with office.open(path) as book:
        book.read("Overview!A2")
        opening, sheets = time.perf_counter() - start, Workbook(book, xlsx)
        # The first edit after opening costs more than any later one.
        book.time_entry(sheets.at("Entries", "Reading", entries), 100, SHOWN)
        cells = {name: sheets.at("Entries", name, entries + 1) for name in ENTRY}
        return {x: book.time_entry(cells[x], ENTRY[x], SHOWN).seconds for x in ENTRY}, opening


def measure() -> Iterator[Comparison]:
    if not office_available():
        return
    with tempfile.TemporaryDirectory() as name, start_office() as office:
        path = Path(name) / "bench.xlsx"
        write_usual_sheet(path, LARGE)
        with office.open(path) as book:
            usual = statistics.median(book.recalculate().seconds for _ in range(3))
        sizes: list[tuple[Edition, int]] = [
            ("formulas", 5_000),
            ("addin", 5_000),
            ("formulas", 20_000),
        ]
        for edition, rows in sizes:
            seconds, opening = entry(office, path, edition, rows)
            parts = ", ".join(f"{cell} {each:.1f} s" for cell, each in seconds.items())
            work = f"bench_log, {edition}: a whole entry among {rows:,}"
            remark = f"{parts}; opens in {opening:.0f} s"
            yield Comparison(work, sum(seconds.values()), USUAL, usual, 5_000 / rows, remark)
