"""The logbooks in real LibreOffice, beside the sheet that people build for themselves."""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import xlsxwriter

from benchmarks.harness import Comparison, timed
from pivot_predict.workbooks.logbook.build import MAX_ROWS, build_logbook
from pivot_predict.workbooks.logbook.content import Logbook
from pivot_predict.workbooks.logbook.log_sheet import entry_table
from pivot_predict.workbooks.templates import Edition
from tests.rigs.office import Office, office_available, start_office

USUAL = "a full recalculation of the usual 10,000-row sheet"
LARGE = 10_000


def readings(count: int, drift: float = 0.0) -> list[float]:
    noise = np.random.default_rng(count).normal(10, 0.1, count)
    return np.round(noise + drift * np.arange(count), 3).tolist()


def write_usual_sheet(path: Path, count: int) -> None:
    """AVERAGE($B$2:B2), STDEV.S and T.INV, filled down."""
    with xlsxwriter.Workbook(path, {"use_future_functions": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_column("B2", readings(count))
        for row in range(4, count + 2):
            earlier = f"$B$2:B{row - 1}"
            formulas = [
                f"=COUNT({earlier})",
                f"=AVERAGE({earlier})",
                f"=STDEV.S({earlier})",
                f"=T.INV(0.975,C{row}-1)*E{row}*SQRT(1+1/C{row})",
                f"=D{row}-F{row}",
                f"=D{row}+F{row}",
                f'=IF(OR(B{row}<G{row},B{row}>H{row}),"WARNING","OK")',
            ]
            sheet.write_row(f"C{row}", formulas)


def edit_seconds(
    office: Office, path: Path, content: Logbook, edition: Edition, rows: int | None
) -> float:
    """The slowest place to edit a reading, of the first, the middle and the last."""
    path.write_bytes(build_logbook(content, edition=edition, rows=rows))
    table = entry_table(content, 1)
    seconds = []
    with office.open(path) as book:
        for entry in (1, content.entries // 2, content.entries):
            cell = f"Log!{table.letter('reading')}{table.top + entry}"
            value = book.value(cell)
            edits = [book.time_edit(cell, value + turn / 1000).seconds for turn in range(1, 6)]
            seconds.append(statistics.median(edits))
    return max(seconds)


def edits(office: Office, folder: Path) -> Iterator[Comparison]:
    write_usual_sheet(folder / "usual.xlsx", LARGE)
    with office.open(folder / "usual.xlsx") as book:
        usual = statistics.median(book.recalculate().seconds for _ in range(3))

    path = folder / "logbook.xlsx"
    goals: dict[Edition, float] = {"formulas": 1 / 1.5, "addin": 2}
    for edition, goal in goals.items():
        seconds = edit_seconds(office, path, Logbook(reading=readings(100)), edition, None)
        yield Comparison(
            f"an entry among 100, room for 1,000, {edition}", seconds, USUAL, usual, 20
        )
        half, whole = (
            edit_seconds(office, path, Logbook(reading=readings(rows)), edition, rows)
            for rows in (LARGE // 2, LARGE)
        )
        growth = f"{whole / half:.1f} times that of 5,000 rows"
        yield Comparison(f"an edit in 10,000 rows, {edition}", whole, USUAL, usual, goal, growth)
        drifting = Logbook(reading=readings(100, 0.01), settings={"model": "trend"})
        seconds = edit_seconds(office, path, drifting, edition, None)
        yield Comparison(f"an entry among 100 in drift_log, {edition}", seconds, USUAL, usual, 20)


def measure() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as name:
        folder, content = Path(name), Logbook(reading=readings(MAX_ROWS))
        yield Comparison(
            "building a 20,000-row logbook",
            timed(lambda _: build_logbook(content, edition="formulas"), repeat=1),
            "writing the usual sheet of that length with XlsxWriter",
            timed(lambda _: write_usual_sheet(folder / "usual.xlsx", MAX_ROWS), repeat=1),
        )
        if office_available():
            with start_office() as office:
                yield from edits(office, folder)
