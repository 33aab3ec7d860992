"""The add-in's own VBA, run by pyopenvba's interpreter on its model of Excel.

The interpreter has neither DLLs nor COM, so the two declared DLL functions go to a `server`:
`LocalServer` here, or xlwings' real DLL under Wine. An error value travels as {"scode": n}.
"""

import re
import subprocess
import sys
from dataclasses import dataclass

from pyopenvba import ExcelFile
from pyopenvba.apps.excel import ExcelApplication
from pyopenvba.exceptions import VBARuntimeError
from pyopenvba.interpreter._objects import MemberSpec, VBAObject, method
from pyopenvba.interpreter._values import EMPTY, MISSING, VBAArray, VBAErrorValue
from xlsxwriter.utility import xl_range

from pivot_predict import udfs

OMITTED = 0x80020004 - 2**32
CELL_ERROR = 0x800A0000 - 2**32
# Excel's XlCVError constants.
ERRORS = {"#DIV/0!": 2007, "#VALUE!": 2015, "#REF!": 2023, "#NAME?": 2029, "#NUM!": 2036}
ERRORS |= {"#N/A": 2042, "#SPILL!": 2045}

DECLARED = """
Private windows As Object
Public Sub Connect(given)
    Set windows = given
End Sub
Public Function StrPtr(words)
    StrPtr = words
End Function
Public Function LoadLibraryW(path)
    LoadLibraryW = windows.Load(path)
End Function
Public Function XLPyDLLActivateAuto(result, commandLine, mode)
    result = windows.Activate(commandLine, mode)
    XLPyDLLActivateAuto = Len(result)
    If result = "" And mode = 1 Then Set result = windows
End Function
"""


class ComError(Exception):
    """Its arguments are the number and the description that VBA would see."""


@dataclass(frozen=True)
class Error:
    """A real cell error, as opposed to text that spells one."""

    text: str


@dataclass(frozen=True)
class Cells:
    """An argument given as a reference."""

    address: str
    sheet: int = 1


class LocalServer:
    """The real `udfs`, with xlwings' conversions imitated. The Wine tests run the real ones."""

    def __init__(self):
        self.calls, self.starts = [], 0

    def load(self, path):
        return True

    def activate(self, command, mode):
        self.starts += mode == 1

    def call(self, module, name, arguments):
        assert module == udfs.__name__
        self.calls.append([self._read(argument) for argument in arguments])
        result = getattr(udfs, name)(*self.calls[-1])
        while isinstance(result, list) and len(result) == 1:
            result = result[0]
        return result

    def _read(self, value, depth=0):
        if isinstance(value, dict):
            return None if value["scode"] == OMITTED else value["scode"]
        if not isinstance(value, list):
            return value
        items = [self._read(item, depth + 1) for item in value]
        return items if depth or isinstance(value[0], list) else [items]


class _Windows(VBAObject):
    def __init__(self, server):
        self.server = server

    @method
    def Load(self, path):
        return int(self.server.load(path))

    @method
    def Activate(self, command, mode):
        try:
            self.server.activate(command, int(mode))
        except ComError as error:
            return error.args[1]
        return ""

    @method
    def CallUDF(self, module, name, arguments):
        try:
            return _to_vba(self.server.call(module, name, _from_vba(arguments, _wire)), 0)
        except ComError as error:
            raise VBARuntimeError(*error.args) from error


class Excel:
    """A workbook of two sheets, with the VBA of `path` loaded."""

    def __init__(self, path, server=None):
        self.app = ExcelApplication()
        self.app.add_workbook().vba_get("Worksheets").vba_get("Add")
        for sheet in (1, 2):  # the model reads no range beyond the last used cell
            self.fill(Cells("ZZ2000", sheet), "far corner")
        self.caller = None
        self.offer("Caller", lambda: self._argument(self.caller or Error("#REF!")))
        self.modules = self.load(path)
        self.app.add_module(DECLARED, name="Declared")
        self.app.run("Connect", _Windows(server))

    def load(self, path):
        with ExcelFile(path) as book:
            modules = book.vba_modules()
        for name, source in modules.items():
            if "VB_Base" not in source:
                self.app.add_module(re.sub(r"Private Declare .*", "", source), name=name)
        return modules

    def offer(self, name, action, *parameters):
        """Give this Application a member that the model lacks, or stand in for one."""
        application = self.app.application
        spec = MemberSpec(name, "method", lambda _, *given: action(*given), varargs=not parameters)
        spec.parameters = parameters
        application._vba_members = {**application._vba_members, name.lower(): spec}

    def fill(self, cells, values):
        self._argument(cells).vba_set("Value2", _to_vba(as_rows(values), 1))

    def place(self, value, column):
        """Put an argument on the sheet, from the top of this column, and give its reference."""
        rows = as_rows(value) if isinstance(value, list) else [[value]]
        cells = Cells(xl_range(0, column - 1, len(rows) - 1, column + len(rows[0]) - 2))
        self.fill(cells, value)
        return cells

    def call(self, name, *arguments):
        """What the formula =name(arguments) gives. None leaves an argument out."""
        result = self.app.interpreter.run(name, [self._argument(each) for each in arguments])
        result = _from_vba(result, _shown)
        return [result] if isinstance(result, list) and not isinstance(result[0], list) else result

    def _argument(self, value):
        if isinstance(value, Cells):
            return self.app.sheet(value.sheet).sheet.vba_get("Range", [value.address])
        return MISSING if value is None else _to_vba(as_rows(value), 1)


def as_rows(value):
    """A flat list is a column."""
    if isinstance(value, list) and not isinstance(value[0], list):
        return [[item] for item in value]
    return value


def with_errors(value):
    """Cells as Python spells them, with real errors in place of their text."""
    if isinstance(value, list):
        return [with_errors(item) for item in value]
    return Error(value) if value in ERRORS else value


def _to_vba(value, base):
    match value:
        case [list(), *_]:
            bounds = [(base, base + len(value) - 1), (base, base + len(value[0]) - 1)]
            columns = zip(*value, strict=True)
            return VBAArray(bounds, items=[_to_vba(x, base) for cells in columns for x in cells])
        case list():
            bounds = [(base, base + len(value) - 1)]
            return VBAArray(bounds, items=[_to_vba(item, base) for item in value])
        case Error():
            return VBAErrorValue(ERRORS[value.text])
        case int() if not isinstance(value, bool):
            return float(value)
    return EMPTY if value is None else value


def _from_vba(value, error):
    if isinstance(value, VBAArray):
        items = [_from_vba(item, error) for item in value.items]
        if value.dimensions == 1:
            return items
        height = value.bounds[0][1] - value.bounds[0][0] + 1
        return [items[row::height] for row in range(height)]
    if value is MISSING or isinstance(value, VBAErrorValue):
        return error(value)
    assert not isinstance(value, VBAObject), "an object would make Python call back into Excel"
    return None if value is EMPTY else value


def _wire(error):
    return {"scode": OMITTED if error is MISSING else CELL_ERROR + int(error.number)}


def _shown(error):
    return Error(next(text for text, number in ERRORS.items() if number == error.number))


def lint(path, *options):
    """What pyvbaanalysis has against the VBA in a workbook or a .bas file."""
    command = [sys.executable, "-m", "pyvbaanalysis", *options, path]
    run = subprocess.run(command, capture_output=True, text=True)
    return [run.stdout + run.stderr] if run.returncode else []
