"""The side of the LibreOffice rig that imports `uno`, which only the system's python3 can.

It answers one line of JSON, [method, arguments...], with one line: [result, failure].
"""

import json
import re
import sys
import time
import traceback
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.sheet.CellFlags import DATETIME, FORMULA, STRING, VALUE
from com.sun.star.sheet.FormulaResult import ERROR
from com.sun.star.sheet.GeneralFunction import COUNTNUMS
from com.sun.star.table import TableSortField

FILTERS = {".xlsx": "Calc MS Excel 2007 XML", ".ods": "calc8", ".pdf": "calc_pdf_Export"}


def properties(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


def cpu_seconds(pid):
    """The processor time of a process and its descendants, which a busy machine leaves alone."""
    process_clock = ~pid << 3 | 2  # Linux's clock_getcpuclockid
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for path in lists for child in path.read_text().split()]
    return time.clock_gettime(process_clock) + sum(map(cpu_seconds, children))


class Session:
    def __init__(self, connection, pid):
        self.pid, self.books = pid, []
        local = uno.getComponentContext().ServiceManager
        resolver = local.createInstance("com.sun.star.bridge.UnoUrlResolver")
        deadline = time.monotonic() + 120
        while True:
            try:
                self.context = resolver.resolve(f"uno:{connection}StarOffice.ComponentContext")
                break
            except NoConnectException:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
        self.desktop = self.context.getByName("/singletons/com.sun.star.frame.theDesktop")

    def terminate(self):
        self.desktop.terminate()

    def functions(self):
        service = self.context.ServiceManager.createInstance
        listed = service("com.sun.star.sheet.FunctionDescriptions")
        described = ({p.Name: p.Value for p in listed.getByIndex(i)} for i in range(listed.Count))
        return {
            each["Name"]: {
                "help": each["Description"],
                "arguments": [[a.Name, a.Description] for a in each["Arguments"] or ()],
            }
            for each in described
            if each["Name"].startswith("PIVOT_")
        }

    def open(self, url, hidden):
        book = self.desktop.loadComponentFromURL(url, "_blank", 0, properties(Hidden=hidden))
        if book is None:
            raise OSError(f"LibreOffice could not open {url}")
        self.books.append(book)
        return len(self.books) - 1

    def close(self, book):
        self.books[book].close(True)

    def save(self, book, path):
        options = properties(FilterName=FILTERS[Path(path).suffix])
        self.books[book].storeToURL(Path(path).as_uri(), options)

    def export_charts(self, book, folder):
        shapes = (shape for sheet in self.books[book].Sheets for shape in sheet.DrawPage)
        charts = [shape for shape in shapes if shape.ShapeType.endswith("OLE2Shape")]
        paths = [Path(folder, f"chart-{number}.png") for number, _ in enumerate(charts, 1)]
        service = "com.sun.star.drawing.GraphicExportFilter"
        for chart, path in zip(charts, paths, strict=True):
            exporter = self.context.ServiceManager.createInstance(service)
            exporter.setSourceDocument(chart)
            exporter.filter(properties(URL=path.as_uri(), MediaType="image/png"))
        return list(map(str, paths))

    def sheets(self, book):
        return self.books[book].Sheets.ElementNames

    def cells(self, book, address):
        """The range for `Sheet!A1:B2`, `Sheet!` (from A1 to the last used cell), or a name."""
        document = self.books[book]
        if document.NamedRanges.hasByName(address):
            return document.NamedRanges[address].ReferredCells
        name, _, cells = address.rpartition("!")
        sheet = document.Sheets[name.strip("'") or 0]
        if cells:
            return sheet.getCellRangeByName(cells)
        cursor = sheet.createCursor()
        cursor.gotoEndOfUsedArea(False)
        end = cursor.RangeAddress
        return sheet.getCellRangeByPosition(0, 0, end.EndColumn, end.EndRow)

    def editable(self, cells):
        """Calc would ignore some changes to locked cells without a word."""
        locked = (each.CellProtection.IsLocked for each in cells.CellFormatRanges)
        if cells.Spreadsheet.isProtected() and any(locked):
            raise PermissionError(f"{cells.AbsoluteName} is locked")
        return cells

    def unprotected(self, sheet):
        if sheet.isProtected():
            sheet.unprotect("")
        return sheet

    def unprotect(self, book):
        for sheet in self.books[book].Sheets:
            self.unprotected(sheet)

    def read(self, book, address):
        cells = self.cells(book, address)
        return [
            [cells.getCellByPosition(j, i).String if x is None else x for j, x in enumerate(row)]
            for i, row in enumerate(cells.getDataArray())
        ]

    def shown(self, book, address):
        cells = self.cells(book, address)
        return [
            ["" if x == "" else cells.getCellByPosition(j, i).String for j, x in enumerate(row)]
            for i, row in enumerate(cells.getDataArray())
        ]

    def errors(self, book, address):
        found = self.cells(book, address).queryFormulaCells(ERROR).RangeAddressesAsString
        return re.findall("[^;,]+", found)

    def formula(self, book, address):
        return self.cells(book, address).getCellByPosition(0, 0).FormulaLocal

    def write(self, book, address, rows):
        corner = self.cells(book, address)
        left, top = corner.RangeAddress.StartColumn, corner.RangeAddress.StartRow
        block = corner.Spreadsheet.getCellRangeByPosition(
            left, top, left + len(rows[0]) - 1, top + len(rows) - 1
        )
        # setDataArray leaves a cell blank for empty text.
        self.editable(block).setDataArray([["" if x is None else x for x in row] for row in rows])

    def type(self, book, address, text):
        self.editable(self.cells(book, address).getCellByPosition(0, 0)).FormulaLocal = text

    def type_array(self, book, address, text):
        cells = self.cells(book, address)
        corner = self.editable(cells).getCellByPosition(0, 0)
        corner.FormulaLocal = text  # translates it into the notation that setArrayFormula takes
        cells.setArrayFormula(corner.Formula)

    def clear(self, book, address):
        self.editable(self.cells(book, address)).clearContents(VALUE | DATETIME | STRING | FORMULA)

    def insert_rows(self, book, sheet, row, count):
        self.unprotected(self.books[book].Sheets[sheet]).Rows.insertByIndex(row - 1, count)

    def delete_rows(self, book, sheet, row, count):
        self.unprotected(self.books[book].Sheets[sheet]).Rows.removeByIndex(row - 1, count)

    def undo(self, book):
        self.books[book].UndoManager.undo()

    def move(self, book, address, destination):
        source, to = self.cells(book, address), self.cells(book, destination)
        sheet = self.unprotected(source.Spreadsheet)
        sheet.moveRange(to.getCellByPosition(0, 0).CellAddress, source.RangeAddress)

    def insert_column(self, book, sheet, column):
        self.unprotected(self.books[book].Sheets[sheet]).Columns.insertByIndex(column - 1, 1)

    def delete_column(self, book, sheet, column):
        self.unprotected(self.books[book].Sheets[sheet]).Columns.removeByIndex(column - 1, 1)

    def sort(self, book, address, column, ascending):
        field = TableSortField(Field=column, IsAscending=ascending)
        fields = uno.Any("[]com.sun.star.table.TableSortField", (field,))
        cells = self.cells(book, address)
        self.unprotected(cells.Spreadsheet)
        cells.sort(properties(SortFields=fields, ContainsHeader=False))

    def timed(self, action):
        cpu, start = cpu_seconds(self.pid), time.perf_counter()
        action()
        return time.perf_counter() - start, cpu_seconds(self.pid) - cpu

    def recalculate(self, book):
        return self.timed(self.books[book].calculateAll)

    # Methods are looked up before the clock starts: each lookup is many messages to the office.
    def time_edit(self, book, address, value):
        enter = self.editable(self.cells(book, address)).setValue
        calculate = self.books[book].calculate
        return self.timed(lambda: (enter(value), calculate()))

    def time_entry(self, book, address, value, shown):
        enter = self.editable(self.cells(book, address)).setValue
        # Counting a sheet's numbers has Calc bring each cell up to date, and sends little back.
        counters = [self.cells(book, f"{name}!").computeFunction for name in shown]
        return self.timed(lambda: (enter(value), [count(COUNTNUMS) for count in counters]))

    def show(self, book, address, width, height):
        view = self.books[book].CurrentController
        view.Frame.ContainerWindow.setPosSize(0, 0, width, height, 15)
        if address:
            cells = self.cells(book, address)
            view.setActiveSheet(cells.Spreadsheet)
            if not address.endswith("!"):
                view.select(cells)
        time.sleep(1)
        view.Frame.ContainerWindow.Toolkit.processEventsToIdle()


def main():
    session = Session(sys.argv[1], int(sys.argv[2]))
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        try:
            answer = [getattr(session, method)(*arguments), None]
        except Exception:
            answer = [None, traceback.format_exc()]
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
