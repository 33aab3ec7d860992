"""Runs in Windows Python, and does what VBA's Declare and late binding do: see `wine.Server`.

Each line in is [method, arguments...], and each line out [result, error]. It uses comtypes,
because pywin32 would send every cell error as "argument omitted".
"""

import ctypes
import json
import sys
from contextlib import contextmanager, nullcontext, suppress
from itertools import product
from pathlib import Path
from unittest.mock import Mock, patch

sys.path += sys.argv[1:]  # where comtypes is, for a Python that lacks it

from comtypes import COMError
from comtypes.automation import (
    DISPATCH_METHOD,
    DISPPARAMS,
    EXCEPINFO,
    VARIANT,
    VT_ARRAY,
    VT_ERROR,
    VT_VARIANT,
)
from comtypes.GUID import GUID

OLE = ctypes.WinDLL("oleaut32")
OLE.SafeArrayCreate.restype = ctypes.c_void_p
DISP_E_EXCEPTION = 0x80020009 - 2**32


def variant(value):
    """Rows become what Range.Value2 gives; a flat list, an array constant such as {1, 2}."""
    if isinstance(value, dict):
        error = VARIANT(value["scode"])
        error.vt = VT_ERROR
        return error
    if not isinstance(value, list):
        return VARIANT() if value is None else VARIANT(value)
    if isinstance(value[0], list):
        return array([cell for row in value for cell in row], (len(value), len(value[0])), 1)
    return array(value, (len(value),), 1)


def array(items, shape, base):
    bounds = (ctypes.c_long * 4)(*(number for size in shape for number in (size, base)))
    pointer = ctypes.c_void_p(OLE.SafeArrayCreate(VT_VARIANT, len(shape), bounds))
    places = product(*(range(base, base + size) for size in shape))
    for place, item in zip(places, items, strict=True):
        OLE.SafeArrayPutElement(pointer, (ctypes.c_long * 2)(*place), ctypes.byref(variant(item)))
    result = VARIANT()
    result.vt, result._.c_void_p = VT_ARRAY | VT_VARIANT, pointer
    return result


def parameters(module, name, arguments):
    values = [module, name, array(arguments, (len(arguments),), 0)]
    packed = (VARIANT * len(values))()
    for slot, value in zip(packed, reversed(values), strict=True):
        slot.value = value
    return DISPPARAMS(rgvarg=packed, cArgs=len(values))


@contextmanager
def excel_that_shows(result, why):
    """A stand-in for Excel's objects, which checks that it is used as a user's Excel would be."""
    from pivot_predict.hosts.report import SetupCheck

    excel, worked = Mock(Hwnd=0), SetupCheck(True, "")
    cells = {"A1": Mock(Value2=result), "A2": Mock(Value2=why)}
    excel.Workbooks.Add().Worksheets().Range = cells.get
    # Wine cannot start a server for a second time in one process, so that step is passed over.
    passed = patch("pivot_predict.hosts.excel.windows.doctor._server_trial", lambda _: worked)
    with passed, patch("win32com.client.DispatchEx", return_value=excel):
        yield
    assert excel.AutomationSecurity == 2  # msoAutomationSecurityByUI
    assert excel.Workbooks.Open.call_args.args[0].endswith(r"XLSTART\pivot-predict.xlam")
    assert cells["A1"].Formula == "=PIVOT_PREDICT(10, 0.3, 0.4, 0.975)"
    excel.Quit.assert_called_once()


class Client:
    def load(self, path):
        try:
            self.dll = ctypes.WinDLL(path)
        except OSError:
            return False
        return True

    def activate(self, command, mode):
        self.command, result = command, VARIANT()
        if code := self.dll.XLPyDLLActivateAuto(ctypes.byref(result), command.encode("mbcs"), mode):
            raise COMError(code, result.value, None)
        self.server = result.value

    def call(self, module, name, arguments):
        """The raw Invoke, since comtypes' own drops the number of a Python exception."""
        packed = parameters(module, name, arguments)
        (method,) = self.server.GetIDsOfNames("CallUDF")
        result, details = VARIANT(), EXCEPINFO()
        try:
            invoke = self.server._IDispatch__com_Invoke
            invoke(method, GUID(), 0, DISPATCH_METHOD, packed, result, details, ctypes.c_uint())
        except COMError as error:
            if error.hresult == DISP_E_EXCEPTION:
                raise COMError(details.scode, details.bstrDescription, None) from error
            raise
        return result.value

    def stop(self):
        """As when Excel closes, but so that the server has surely gone on return."""
        with suppress(COMError):
            self.crash()

    def crash(self):
        """The server ends itself in mid-call."""
        (method,) = self.server.GetIDsOfNames("Exec")
        self.server.Invoke(method, "import os; os._exit(1)")

    def findings(self, action, circumstance="nullcontext()"):
        """Install, uninstall or doctor, within the context that `circumstance` evaluates to."""
        from pivot_predict.cli.hosts import attempt

        names = {"nullcontext": nullcontext, "patch": patch, "excel": excel_that_shows}
        with eval(circumstance, names):
            return [vars(finding) for finding in attempt(action, "excel", if_present=False)]

    def open_window(self, kind):
        """A window of this class, such as Excel's XLMAIN, until `close_window`."""
        import win32gui

        described = win32gui.WNDCLASS()
        described.lpszClassName, described.lpfnWndProc = kind, {}
        self.window = win32gui.CreateWindow(
            win32gui.RegisterClass(described), "", 0, 0, 0, 9, 9, 0, 0, 0, None
        )

    def close_window(self):
        import win32gui

        win32gui.DestroyWindow(self.window)

    def imported(self):
        """The VBA and the wizard's help that xlwings' Import Functions would give a workbook."""
        import xlwings

        from pivot_predict import udfs

        book, sources = Mock(Name="book.xlsm"), []
        book.Application.Version = "16.0"
        book.VBProject.VBComponents.Import = lambda path: sources.append(Path(path).read_text())
        with patch("xlwings.udfs.__pro__", False):
            xlwings.get_udf_module(udfs.__name__, None)
            xlwings.import_udfs(udfs.__name__, book)
        described = book.Application.MacroOptions.call_args_list
        return sources[0], {call.args[0].partition("!")[2]: call.kwargs for call in described}


def main():
    client = Client()
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        try:
            reply = [getattr(client, method)(*arguments), None]
        except COMError as error:
            reply = [None, [error.hresult, error.text or ""]]
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
