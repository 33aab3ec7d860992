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
        return all(str(name).endswith("_y") for name in names)


class Pair(NamedTuple):
    verdict: str
    score: float
    difference: float
    lower: float
    upper: float
    note: str


class Pairs(Form):
    TEMPLATE = "duplicate_check"
    CELLS = dict(  # noqa: C408, RUF012
        criterion="C3", sd1="C5", sd2="F5", cv1="C6", cv2="F6", df="C7", cvi="C8",
        r="M5", r_percent="M6", warning="M7", action="M8",
    )  # fmt: skip

    def fill(self, pairs, **settings):
        """Each pair is (first, second) or (first, U, k, second, U, k)."""
        self.book.clear("B11:H400")
        self.settle(settings)
        rows = [[p[0], None, None, p[1], None, None] if len(p) == 2 else list(p) for p in pairs]
        if rows:
            self.book.write("C11", rows)
        return self.results(len(rows))

    def results(self, count):
        return [Pair(*row) for row in self.book.read(f"I11:N{TOP + count}")[:count]]


class Quick(Form):
    TEMPLATE = "quick_check"
    CELLS = dict(next="J4", sd="M4", cv="M5", df="M6", warning="E4", action="E5")  # noqa: C408, RUF012

    def fill(self, readings, **settings):
        self.book.clear("B11:M400")
        self.settle(settings)
        if readings:
            self.book.write("B11", [[each] for each in readings])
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
