"""Formulon, a second engine that follows Excel's rules, behind the LibreOffice rig's interface.

    def test_a_reading_is_judged(spreadsheet):  # runs in Calc, and in Formulon
        with spreadsheet.open(path) as book:
            book.write("Log!E8", [[10.1], [9.9]])
            assert book.value("Log!K9") == "OK"

It has no add-in, and draws nothing. TRUE and FALSE are read as such, where Calc gives 1 and 0.
"""

from datetime import date
from itertools import product
from pathlib import Path

import formulon
import pytest
from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

_DAY_ZERO = date(1899, 12, 30)


class Book:
    """An open workbook, recalculated before it is read. Rows are numbered from 1."""

    def __init__(self, path):
        self.workbook = formulon.Workbook.load(Path(path).read_bytes())
        self.stale, self.protected = True, True

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.workbook.close()

    def sheets(self):
        return [self.workbook.sheet_name(i) for i in range(self.workbook.sheet_count())]

    def _cells(self, address):
        """Rows of (sheet, row, column), counted from 0."""
        if "!" not in address:
            names = {each.name: each.formula for each in self.workbook.iter_defined_names()}
            address = names.get(address, address)
        name, _, cells = address.replace("$", "").rpartition("!")
        sheet = self.sheets().index(name.strip("'")) if name else 0
        if cells:
            first, _, last = cells.partition(":")
            (top, left), (bottom, right) = map(xl_cell_to_rowcol, (first, last or first))
        else:
            used = [
                x for x in self.workbook.iter_cells(sheet) if x.formula or _plain(x.value) != ""
            ]
            top, left, bottom, right = 0, 0, max(x.row for x in used), max(x.col for x in used)
        return [[(sheet, y, x) for x in range(left, right + 1)] for y in range(top, bottom + 1)]

    def _each(self, address, look):
        if self.stale:
            self.recalculate()
        return [[look(*cell) for cell in row] for row in self._cells(address)]

    def recalculate(self):
        self.workbook.recalc()
        self.stale = False

    def read(self, address):
        """Rows of floats and text. A blank is "" and an error is its text."""
        return self._each(address, lambda *cell: _plain(self.workbook.get_value(*cell)))

    def value(self, address):
        [[value]] = self.read(address)
        return value

    def shown(self, address):
        return self._each(address, lambda *cell: self.workbook.get_display_text(*cell)[0])

    def errors(self, address):
        """The addresses of the cells that hold real errors, such as `Log.A1`."""
        if self.stale:
            self.recalculate()
        rows = self._cells(address)
        sheet, wanted = rows[0][0][0], {cell[1:] for row in rows for cell in row}
        return [
            f"{self.sheets()[sheet]}.{xl_rowcol_to_cell(x.row, x.col)}"
            for x in self.workbook.iter_cells(sheet)
            if x.value.kind is formulon.ValueKind.ERROR and (x.row, x.col) in wanted
        ]

    def formula(self, address):
        return self.workbook.get_formula(*self._cells(address)[0][0])

    def unprotect(self):
        self.protected = False

    def _editable(self, *cell):
        protected = self.protected and self.workbook.get_sheet_protection(cell[0]).enabled
        if protected and self.workbook.get_effective_style(*cell).locked:
            raise PermissionError(f"{xl_rowcol_to_cell(*cell[1:])} is locked")
        self.stale = True
        return cell

    def write(self, address, value):
        """Paste one value, or rows of them, from this corner. Text stays text; None clears."""
        rows = value if isinstance(value, list) else [[value]]
        sheet, top, left = self._cells(address)[0][0]
        for y, x in product(range(len(rows)), range(len(rows[0]))):
            cell, entry = self._editable(sheet, top + y, left + x), rows[y][x]
            if entry is None or entry == "":
                self.workbook.set_blank(*cell)
            elif isinstance(entry, str):
                self.workbook.set_text(*cell, entry)
            elif isinstance(entry, bool):
                self.workbook.set_bool(*cell, entry)
            else:
                self.workbook.set_number(*cell, float(entry))

    def type(self, address, text):
        """Type into a cell as a person would: a formula, `3%`, `2025-01-31` or TRUE."""
        cell = self._editable(*self._cells(address)[0][0])
        if text.startswith("="):
            self.workbook.set_formula(*cell, text)
        else:
            as_text = self.workbook.get_effective_style(*cell).num_fmt_code == "@"
            self.write(address, text if as_text else _entered(text))

    def clear(self, address):
        self.write(address, [[None] * len(row) for row in self._cells(address)])

    def _reshape(self, change, sheet, place, count):
        self.unprotect()
        change(self.sheets().index(sheet), place - 1, count)
        self.stale = True

    def insert_rows(self, sheet, row, count=1):
        self._reshape(self.workbook.insert_rows, sheet, row, count)

    def delete_rows(self, sheet, row, count=1):
        self._reshape(self.workbook.delete_rows, sheet, row, count)

    def insert_column(self, sheet, column):
        self._reshape(self.workbook.insert_cols, sheet, column, 1)

    def delete_column(self, sheet, column):
        self._reshape(self.workbook.delete_cols, sheet, column, 1)


def _plain(value):
    if value.kind is formulon.ValueKind.ERROR:
        return formulon.error_display_name(value.error_code)
    return "" if value.kind is formulon.ValueKind.BLANK else value.to_python()


def _entered(text):
    """What Excel makes of typed text, in English."""
    if text.upper() in ("TRUE", "FALSE"):
        return text.upper() == "TRUE"
    for read in (
        lambda: float(text[:-1]) / 100 if text.endswith("%") else float(text),
        lambda: (date.fromisoformat(text) - _DAY_ZERO).days,
    ):
        try:
            return read()
        except ValueError:
            continue
    return text


class Formulon:
    open = Book


@pytest.fixture(
    scope="session", params=[pytest.param("calc", marks=pytest.mark.office), "formulon"]
)
def spreadsheet(request):
    """Each engine in turn, for a test of the formulas edition."""
    return request.getfixturevalue("office") if request.param == "calc" else Formulon()
