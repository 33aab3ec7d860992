"""Real Excel for Windows with the installed add-in, behind part of the LibreOffice rig's interface.

CI has no Excel, so none of this has been run.
"""

import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from pivot_predict.hosts.excel import setup


class Book:
    def __init__(self, workbook):
        self.workbook = workbook

    def _cells(self, address):
        sheet, _, cells = address.rpartition("!")
        if not sheet:
            return self.workbook.Names.Item(address).RefersToRange
        return self.workbook.Worksheets(sheet).Range(cells)

    def read(self, address):
        values = self._cells(address).Value2
        rows = values if isinstance(values, tuple) else [[values]]
        return [["" if cell is None else cell for cell in row] for row in rows]

    def value(self, address):
        [[value]] = self.read(address)
        return value

    def write(self, address, value):
        corner = self._cells(address)
        for y, row in enumerate(value if isinstance(value, list) else [[value]]):
            for x, entry in enumerate(row):
                corner.Worksheet.Cells(corner.Row + y, corner.Column + x).Value2 = entry

    def export_charts(self, folder):
        paths = []
        for sheet in self.workbook.Worksheets:
            for chart in sheet.ChartObjects():
                paths.append(Path(folder, f"chart-{len(paths) + 1}.png"))
                sheet.Activate()  # a chart that has not been in view exports as an empty file
                chart.Activate()
                chart.Chart.Export(str(paths[-1]))
        return paths


class Excel:
    def __init__(self, application):
        self.application = application

    @contextmanager
    def open(self, path):
        workbook = self.application.Workbooks.Open(str(path))
        try:
            yield Book(workbook)
        finally:
            workbook.Close(False)


@contextmanager
def start_excel():
    if sys.platform != "win32" or not setup.present():
        pytest.skip("needs Excel for Windows")
    from pivot_predict.hosts.excel.windows.application import hidden_excel
    from pivot_predict.hosts.excel.windows.installer import addin_path

    assert addin_path().exists(), "first run: py run.py install"
    with hidden_excel(addin_path(), seconds=1800) as application:
        application.AutomationSecurity = 1  # the tests' own .xlsm files may run their macros
        application.Visible = True
        yield Excel(application)
