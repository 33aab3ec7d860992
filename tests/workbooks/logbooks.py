"""Logbooks to test with, and a person at the keyboard of one that is open."""

import re
from datetime import date

import pytest
from openpyxl.utils import get_column_letter

from pivot_predict.cells.values import ERRORS, plain
from pivot_predict.files.workbook import Workbook
from pivot_predict.logs.series import Series
from pivot_predict.stats.log.result import COLUMNS
from pivot_predict.workbooks.logbook.build import build_logbook
from pivot_predict.workbooks.logbook.columns import HEADINGS, RESULT_HEADINGS
from pivot_predict.workbooks.logbook.contents import Contents
from pivot_predict.workbooks.logbook.read import read_logbook
from pivot_predict.workbooks.logbook.settings import INPUTS

TREND = {"model": "trend"}
# Something in every cell that format 1 had. Both saved logbooks of this folder hold it.
FULL = Series(
    "Glucose control, level 2",
    {
        "date": [45000.0, 45001.5, 45002.0, None, 45004.0, 45005.0, "next day", 45007.0],
        "operator": ["A", "B", "=1+1", None, "A", "007", "B", "A"],
        "lot": ["L1", None, None, None, None, "L2", None, None],
        "target": [140.0, None, None, None, None, 150.0, None, None],
        "reading": [141.4, "138,7", "<20", None, 190.0, 151.2, "clot", 148.9],
        "exclusion": [None, None, "short sample", None, None, None, None, "no"],
        "action_taken": [None, None, None, None, "recalibrated", None, None, None],
        "reviewer": [None, None, None, None, "C", None, None, None],
    },
    {
        "warning": 0.9,
        "action": 0.99,
        "side": "both",
        "rules": "westgard",
        "freeze": 20,
        "target_sigma": 1.5,
        "resolution": 0.1,
        "carry_sd": True,
    },
    {"sigma": "cv(3%, floor=0.5)"},
    "mg/dL",
    {"Room, °C": [21.5, 22.0, None, None, 21.0, None, None, 20.5]},
)


def log_of(readings, sigma=None, settings=None, **columns):
    """A series whose columns are filled up with blanks."""
    if isinstance(sigma, list):
        columns["sigma"], sigma = sigma, None
    entries = {x: [*cells, *[None] * (len(readings) - len(cells))] for x, cells in columns.items()}
    defaults = {} if sigma is None else {"sigma": sigma}
    return Series("", {"reading": list(readings), **entries}, settings or {}, defaults)


def near(cells):
    return [pytest.approx(x, rel=1e-9, abs=1e-9) if isinstance(x, float) else x for x in cells]


def cached_sheets(xlsx):
    """The file's own values, as a reader that cannot calculate sees them."""
    with Workbook(xlsx) as book:
        return {name: book[name] for name in book}


def read_back(xlsx):
    """Without the numbers of its rows."""
    with Workbook(xlsx) as book:
        series = read_logbook(book, xlsx)
    return Series(**{k: v for k, v in vars(series).items() if k != "row_numbers"})


def read_off(sheets, chart="Plot"):
    """A chart's heights by series, as a person reads them against its ticks. A gap is None."""
    ticks = [float(row[0]) for row in sheets(f"{chart}_up")]

    def value(place):
        if not isinstance(place, int | float):
            return None
        assert 0 <= place <= len(ticks) - 1
        return ticks[0] + (ticks[-1] - ticks[0]) * place / (len(ticks) - 1)

    names, _, _, *rows = sheets(f"{chart}_points")
    columns = zip(names, zip(*rows, strict=True), strict=True)
    return {x.partition(" y ")[2]: [*map(value, own)] for x, own in columns if " y " in x}


def serial(text):
    return float((date.fromisoformat(text) - date(1899, 12, 30)).days)


def agree(got, wanted, tolerance):
    if isinstance(got, str) or isinstance(wanted, str):
        return got == wanted
    return got == pytest.approx(wanted, rel=tolerance, abs=tolerance)


class Desk:
    """An open logbook. Cells are found as a person finds them: by their headings and labels."""

    def __init__(self, office, path, series, edition="formulas", rows=70):
        self.xlsx = build_logbook(series, edition=edition, rows=rows)
        path.write_bytes(self.xlsx)
        self.book, self.rows = office.open(path), rows

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.book.close()

    def _headings(self):
        grid = self.book.read("Log!A1:AD12")
        return next((top, row) for top, row in enumerate(grid, 1) if "Verdict" in row)

    def row(self, entry):
        return self._headings()[0] + entry

    def cell(self, heading, entry):
        top, headings = self._headings()
        return f"Log!{get_column_letter(headings.index(heading) + 1)}{top + entry}"

    def beside(self, label, columns="D", sheet="Log", labels="A"):
        texts = [text for [text] in self.book.read(f"{sheet}!{labels}1:{labels}24")]
        found = [row for row, text in enumerate(texts, 1) if str(text).startswith(label)]
        row = next((row for row in found[::-1] if texts[row - 1] == label), found[0])
        return [self.book.value(f"{sheet}!{column}{row}") for column in columns]

    @property
    def notice(self):
        return self.book.value(f"Log!A{self.row(-1)}")

    @property
    def status(self):
        return next(
            (
                x
                for x in self.book.read(f"Log!A{self.row(-2)}:D{self.row(-2)}")[0]
                if "larms" in str(x)
            ),
            "",
        )

    @property
    def self_test(self):
        return self.beside("Self-test", "H", "Calculation", "E")[0]

    def set(self, **cells):
        """Fill in the Settings sheet, by the names of its inputs."""
        held = self.book.read("Settings!A1:B40")
        rows = {label: (row, plain(cell)) for row, (label, cell) in enumerate(held, 1)}
        for name, cell in cells.items():
            row, before = rows.get(INPUTS[name].label, (None, None))
            assert row or cell in (None, "", "trend", "level"), f"there is no cell for {name}"
            if row and plain(cell) != before:
                self.book.write(f"Settings!B{row}", cell)

    def paste(self, heading, cells, entry=1):
        rows = [[None if isinstance(cell, bool) else cell] for cell in cells]
        self.book.write(self.cell(heading, entry), rows)
        for number, cell in enumerate(cells, entry):
            if cell in ERRORS or isinstance(cell, bool):
                self.book.type(self.cell(heading, number), "=1/0" if cell in ERRORS else f"{cell}")

    def enter(self, series):
        """Replace all that is typed with this."""
        contents, (top, headings) = Contents.of(series), self._headings()
        held = self.book.read(f"Log!A{top + 1}:AD{top + self.rows}")
        self.set(**dict.fromkeys(INPUTS) | contents.inputs)
        assert {HEADINGS[name] for name in contents.typed} <= set(headings)
        for name, heading in HEADINGS.items():
            cells = contents.typed.get(name, ())
            if heading in headings and (
                cells or any(x[headings.index(heading)] != "" for x in held)
            ):
                self.paste(heading, [*cells, *[None] * (self.rows - len(cells))])

    def plot(self, chart="Plot"):
        return read_off(lambda name: self.book.read(f"{name}!"), chart)

    def results(self, count):
        """The first rows in PIVOT_LOG's order of columns, but for n."""
        top, headings = self._headings()
        places = [headings.index(RESULT_HEADINGS[name]) for name in COLUMNS[1:]]
        return [
            [row[x] for x in places] for row in self.book.read(f"Log!A{top + 1}:AD{top + count}")
        ]

    def disagreement_with(self, series):
        """The first row that differs from the engine's by more than 1e-7."""
        expected = zip(*map(series.results, COLUMNS[1:]), strict=True)
        rows = zip(self.results(series.count + 1), expected, strict=True)
        for number, (got, row) in enumerate(rows, 1):
            wanted = ["" if cell is None else cell for cell in row]
            # Beyond a z of 34 the sheet has only the leading terms of the tail's series.
            tolerances = [1e-7] * 5 + [1e-4 if abs(row[5] or 0) > 34 else 1e-7, 0, 0]
            if not all(map(agree, got, wanted, tolerances)):
                return f"No. {number} is {got} instead of {wanted}"
        return None

    def errors(self):
        """Error cells, but for typed readings and the gaps in the charts."""
        sheets = [x for x in self.book.sheets() if not x.endswith(("_points", "Ahead"))]
        found = [each for name in sheets for each in self.book.errors(f"{name}!")]
        typed = self.cell("Reading", 0).replace("!", ".").rstrip("0123456789")
        return [each for each in found if not re.fullmatch(rf"{typed}\d+(:{typed[-1]}\d+)?", each)]
