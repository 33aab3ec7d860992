"""Calling a function as the add-in does: xlwings' DLL starts Python, and COM carries the call."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pivot_predict.hosts.excel.installation import UDFS, Installation
from pivot_predict.hosts.excel.windows import application
from pivot_predict.hosts.report import HostError

assert sys.platform == "win32"

_START, _STOP = 1, -1
_DISPATCH_METHOD = 1


class _Variant(ctypes.Structure):
    """A COM VARIANT that holds a pointer: to the server, or to the text of an error."""

    _fields_ = (
        ("kind", ctypes.c_uint64),
        ("pointer", ctypes.c_void_p),
        ("unused", ctypes.c_void_p),
    )


@contextmanager
def started(installation: Installation) -> Iterator[Any]:
    """A COM server of its own. Raises HostError if it does not start, or a call to it fails."""
    try:
        # Imported late: a broken pywin32 is one of the faults to report.
        import pythoncom

        dll = ctypes.WinDLL(installation.dll64)
    except (ImportError, OSError) as error:
        raise HostError(str(error)) from error

    def activate(mode: int) -> int | None:
        result = _Variant()
        if dll.XLPyDLLActivateAuto(ctypes.byref(result), installation.command.encode("mbcs"), mode):
            raise HostError(" ".join(ctypes.wstring_at(result.pointer).split()))
        return ctypes.c_void_p(result.pointer).value

    try:
        yield pythoncom.ObjectFromAddress(activate(_START), pythoncom.IID_IDispatch)
    except pythoncom.com_error as error:
        # The rest is Python's traceback.
        raise HostError(application.described(error).strip().partition("\n")[0]) from error
    finally:
        activate(_STOP)


def call_udf(server: Any, *arguments: object) -> Any:
    """Late bound, as in VBA. The arguments are the function's name, then a tuple of its own."""
    return server.Invoke(
        server.GetIDsOfNames("CallUDF"), 0, _DISPATCH_METHOD, True, UDFS, *arguments
    )
