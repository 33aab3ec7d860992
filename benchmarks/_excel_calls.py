"""Runs in Windows Python: times calls through xlwings' DLL and COM server. See excel.py.

Reads a list of jobs, each [calls, way] with calls [name, arguments]. For each job it prints the
seconds of its calls, and the first cell of the last result.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import pythoncom
from win32com.client import VARIANT, makepy
from win32com.server.policy import BasicWrapPolicy

from pivot_predict.hosts.excel.installation import this_installation
from pivot_predict.hosts.excel.windows.server import call_udf, started

RANGE_IID = "{00020846-0000-0000-C000-000000000046}"
LIBRARY_ID = "{7A3C5E10-52B4-4D0B-9B6E-3F1D8C2A9E47}"
# All that xlwings asks of a Range, its sheet, its workbook and the application.
OBJECTS = ["Worksheet", "Parent", "Application", "Rows", "Columns"]
MEMBERS = [*OBJECTS, "Row", "Column", "Count", "Hwnd", "Value"]


def range_type():
    """A type library for the stand-in, bound early in the server just as Excel's own is."""
    path = str(Path(tempfile.gettempdir(), "range.tlb"))
    library = pythoncom.CreateTypeLib2(3, path)  # SYS_WIN64
    library.SetGuid(LIBRARY_ID)
    library.SetName("StandIn")
    info = library.CreateTypeInfo("Range", pythoncom.TKIND_DISPATCH)
    info.SetGuid(RANGE_IID)
    base = pythoncom.LoadTypeLib("stdole2.tlb").GetTypeInfoOfGuid(pythoncom.IID_IDispatch)
    info.AddImplType(0, info.AddRefTypeInfo(base))
    for index, name in enumerate(MEMBERS):
        member = pythoncom.VARDESC()
        member.memid, member.varkind = index + 1, pythoncom.VAR_DISPATCH
        member.elemdescVar = (pythoncom.VT_VARIANT, 0, None)
        info.AddVarDesc(index, member)
        info.SetVarName(index, name)
    info.LayOut()
    library.SaveAllChanges()
    loaded = pythoncom.LoadTypeLib(path)
    pythoncom.RegisterTypeLib(loaded, path)
    makepy.GenerateFromTypeLibSpec(loaded, verboseLevel=0)
    return loaded.GetTypeInfo(0)


class Range(BasicWrapPolicy):
    """Stands in for a cell or block of Excel's, and for the objects above it."""

    def _wrap_(self, value):
        super()._wrap_(self)
        self.value, self.dispatch = value, None

    def _GetTypeInfoCount_(self):
        return 1

    def _GetTypeInfo_(self, index, locale):
        return 0, RANGE_TYPE

    def _invokeex_(self, member, *_):
        name = MEMBERS[member - 1]
        return self.dispatch if name in OBJECTS else self.value if name == "Value" else 1


def as_range(value):
    cells = Range(value)
    cells.dispatch = pythoncom.WrapObject(cells)
    return cells.dispatch


def as_value(value):
    return (
        VARIANT(pythoncom.VT_ARRAY | pythoncom.VT_VARIANT, value) if type(value) is list else value
    )


def seconds(server, calls, way):
    times = []
    for name, arguments in calls:
        given = tuple(map(as_range if way == "stock, references" else as_value, arguments))
        workbook_and_caller = () if way == "ours" else (as_range(None), as_range(None))
        start = time.perf_counter()
        if way != "ours":
            server.GetTypeInfoCount()  # the DLL's check, as the stock wrapper activates each time
        result = call_udf(server, name, given, *workbook_and_caller)
        times.append(time.perf_counter() - start)
    while isinstance(result, tuple):
        result = result[0]
    return times, result


if __name__ == "__main__":
    RANGE_TYPE = range_type()
    with started(this_installation()) as server:
        call_udf(server, "PIVOT_VERSION", ())
        timings = [seconds(server, calls, way) for calls, way in json.load(sys.stdin)]
    print(json.dumps(timings))
