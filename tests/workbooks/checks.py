"""`duplicate_check` and `quick_check` as a person uses them, for tests and pictures."""

import re
import subprocess
from contextlib import contextmanager
from typing import NamedTuple

from pivot_predict.workbooks.templates import build

EDITIONS = ("formulas", "addin")
TOP = 11  # the first entry's row


class Form:
    """An open template. `fill` replaces all that was typed; nothing forces a recalculation."""

    def __init__(self, book):
        book.unprotect()
        self.book, self.sheets, self.filled = book, book.sheets(), set(self.CELLS)

    def settle(self, settings):
        for name in self.filled | set(settings):
            self.book.write(self.CELLS[name], settings.get(name))
        self.filled = set(settings)

    def printed(self, folder):
        """The words on the first page. Only there do formats that follow a condition show."""
        command = ["pdftotext", "-l", "1", "-layout", self.book.save(folder / "printed.pdf"), "-"]
        return " ".join(subprocess.check_output(command, text=True).split())

    @property
    def notice(self):
        return self.book.value("A9")

    def errors(self):
        """Error cells on any sheet, but for the gaps in a chart's series."""
        return [
            block
            for sheet in self.sheets
            for block in self.book.errors(f"{sheet}!")
            if not self._is_gap(*block.split("."))
        ]

    def _is_gap(self, sheet, cells):
        [names] = self.book.read(f"{sheet}!{re.sub(r'[0-9]+', '1', cells)}")
        return all(str(name).endswith(" y") for name in names)


class Pair(NamedTuple):
    verdict: str
    score: float
    difference: float
    lower: float
    upper: float
    note: str


class Pairs(Form):
    TEMPLATE = "duplicate_check"
    FIRST = 7  # the first pair's row
    CELLS = {"criterion": "Pairs!C2"} | {
        name: f"Settings!B{row}"
        for name, row in dict(  # noqa: C408
            r=4, r_percent=5, sd1=7, cv1=8, df=9, sd2=10, cv2=11, cvi=12, warning=14, action=15
        ).items()
    }

    def __init__(self, book):
        super().__init__(book)
        self.typed = 2  # rows

    def fill(self, pairs, **settings):
        """Each pair is (first, second), (first, U, k, second, U, k), or that and the shared U."""
        end = self.FIRST + self.typed
        self.book.clear(f"B{self.FIRST}:J{end}")
        self.book.clear(f"Q{self.FIRST}:Q{end}")
        self.settle(settings)
        rows = [[p[0], None, None, p[1]] if len(p) == 2 else list(p) for p in pairs]
        if rows:
            self.book.write(f"D{self.FIRST}", [row + [None] * (7 - len(row)) for row in rows])
        self.typed = len(rows)
        return self.results(len(rows))

    def results(self, count):
        rows = self.book.read(f"K{self.FIRST}:P{self.FIRST + count}")
        return [Pair(*row) for row in rows[:count]]

    @property
    def rule(self):
        return self.book.value("A3")

    @property
    def status(self):
        return self.book.value("A4")

    @property
    def notice(self):
        return self.book.value("A5")

    def column(self, sheet, name):
        """A column of a hidden sheet."""
        names, _, _, *rows = self.book.read(f"{sheet}!")
        return [row[names.index(name.replace("_", " ").capitalize())] for row in rows]


class Quick(Form):
    TEMPLATE = "quick_check"
    CELLS = dict(  # noqa: C408, RUF012
        next="J4", sd="M4", cv="M5", df="M6", warning="E4", action="E5",
        lower="F9", upper="G9", risk="E10",
    )  # fmt: skip

    @property
    def notice(self):
        return self.book.value("A11")

    @property
    def decision(self):
        """The risk, the guard band's two limits, and the words beside them."""
        return [self.book.value(cell) for cell in ("J9", "F10", "G10", "L9")]

    def fill(self, readings, **settings):
        self.book.clear("B13:M400")
        self.settle(settings)
        if readings:
            self.book.write("B13", [[each] for each in readings])
        return self.results()

    def results(self):
        warning, action, (expected, _), confidence = self.book.read("F4:G7")
        [verdict], [chance], [why] = self.book.read("J5:J6") + self.book.read("I7")
        return Found(warning, action, expected, confidence, verdict, chance, why)


class Found(NamedTuple):
    warning: list
    action: list
    expected: float
    confidence: list
    verdict: str
    chance: float
    why: str

    @property
    def numbers(self):
        return [*self.warning, *self.action, self.expected, *self.confidence, self.chance]


@contextmanager
def opened(office, folder, form, edition, rows=None):
    path = folder / f"{form.TEMPLATE}-{edition}-{rows}.xlsx"
    path.write_bytes(build(form.TEMPLATE, edition=edition, rows=rows))
    with office.open(path) as book:
        yield form(book)
