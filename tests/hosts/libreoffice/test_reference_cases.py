"""Every reference case as a cell formula in real LibreOffice, before and after saving."""

import pytest
import xlsxwriter
from xlsxwriter.utility import xl_range

from pivot_predict.cells.values import ERRORS
from pivot_predict.hosts.libreoffice.blanks import refuses_zero
from pivot_predict.worksheet.catalogue import FUNCTIONS
from tests import cases

pytestmark = pytest.mark.office


def as_rows(value):
    if not isinstance(value, list):
        return [[value]]
    width = max(len(row) if isinstance(row, list) else 1 for row in value)
    return [row if isinstance(row, list) else [row] * width for row in value]


class Sheet:
    """Each argument and each result gets the next free rows."""

    def __init__(self, worksheet):
        self.worksheet, self.row = worksheet, 0

    def block(self, rows):
        top, self.row = self.row, self.row + len(rows)
        return top, 0, self.row - 1, len(rows[0]) - 1

    def argument(self, value):
        if value is None:
            return ""
        if isinstance(value, dict):
            return self.call(value)
        if isinstance(value, str) and value in ERRORS:
            return value
        block = self.block(rows := as_rows(value))
        # An error in a range is written as its text, which is how a guard gets it past Calc.
        for index, row in enumerate(rows):
            self.worksheet.write_row(block[0] + index, 0, row)
        return xl_range(*block) if any(cell is not None for row in rows for cell in row) else '""'

    def call(self, case):
        texts = [self.argument(value) for value in case["args"]]
        for index, argument in enumerate(FUNCTIONS[case["call"]].arguments[: len(texts)]):
            unsure = argument.zero_is_blank or refuses_zero(FUNCTIONS[case["call"]], argument)
            if unsure and case["args"][index] == 0:
                texts[index] = "{0}"  # a lone 0 might be a blank
        return f"{case['call']}({','.join(texts)})"

    def case(self, case):
        formula, block = self.call(case), self.block(as_rows(case["expect"]))
        if isinstance(case["expect"], list):
            self.worksheet.write_array_formula(*block, formula, value="")
        else:
            self.worksheet.write_formula(*block[:2], formula, value="")
        return xl_range(*block)


def failures(book, placed):
    found = {}
    for address, case in placed.items():
        got, expect = book.read(address), as_rows(case["expect"])
        if difference := cases.difference(got, expect, case.get("tol", 0)):
            found[case["id"]] = difference
        elif any(cell in ERRORS for row in expect for cell in row) and not book.errors(address):
            found[case["id"]] = "text instead of a real error"
    return found


@pytest.mark.parametrize("name", cases.NAMES)
def test_cases_hold_as_cell_formulas_and_after_saving(office, tmp_path, name):
    path = tmp_path / "cases.xlsx"
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as workbook:
        sheet = Sheet(workbook.add_worksheet())
        placed = {sheet.case(case): case for case in cases.load(name)}
    with office.open(path) as book:
        book.recalculate()
        assert failures(book, placed) == {}
        saved = book.save(tmp_path / "saved.xlsx")
    with office.open(saved) as book:
        book.recalculate()
        assert failures(book, placed) == {}
