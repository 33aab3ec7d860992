"""Calling a function as the add-in does: xlwings' DLL starts Python, and COM carries the call."""

import ctypes
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pivot_predict.hosts.excel.installation import UDFS, Installation
from pivot_predict.hosts.report import HostError

assert sys.platform == "win32"

_START, _STOP = 1, -1


class _Variant(ctypes.Structure):
    """A COM VARIANT that holds a pointer: to the server, or to the text of an error."""

    _fields_ = (
        ("kind", ctypes.c_uint64),
        ("pointer", ctypes.c_void_p),
        ("unused", ctypes.c_void_p),
    )


@contextmanager
def started(installation: Installation) -> Iterator[Callable[..., Any]]:
    """A server of its own, as a function `call(name, *cells)`. Raises HostError on any failure."""
    try:
        # Imported late: a broken pywin32 is one of the faults to report.
        import pythoncom

        dll = ctypes.WinDLL(installation.dll64 if sys.maxsize > 2**32 else installation.dll32)
    except (ImportError, OSError) as error:
        raise HostError(str(error)) from error

    def activate(mode: int) -> int | None:
        result = _Variant()
        if dll.XLPyDLLActivateAuto(ctypes.byref(result), installation.command.encode("mbcs"), mode):
            raise HostError(ctypes.wstring_at(result.pointer).splitlines()[0])
        return ctypes.c_void_p(result.pointer).value

    def call(name: str, *cells: object) -> Any:
        method = server.GetIDsOfNames("CallUDF")
        return server.Invoke(method, 0, pythoncom.DISPATCH_METHOD, True, UDFS, name, cells)

    try:
        server = pythoncom.ObjectFromAddress(activate(_START), pythoncom.IID_IDispatch)
        yield call
    except pythoncom.com_error as error:
        described = error.excepinfo[2] if error.excepinfo else error.strerror
        raise HostError(str(described).splitlines()[0]) from error
    finally:
        activate(_STOP)
