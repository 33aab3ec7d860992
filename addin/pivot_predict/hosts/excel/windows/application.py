"""An Excel of our own, unseen, with the add-in loaded under the user's own macro settings."""

import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pivot_predict.hosts.report import HostError

assert sys.platform == "win32"

PATIENCE_SECONDS = 120
_SECURITY_BY_UI = 2  # msoAutomationSecurityByUI. By default a program's Excel runs any macro.


@contextmanager
def hidden_excel(addin: Path, seconds: float) -> Iterator[Any]:
    """Its Application object. It is ended after `seconds`, as an unseen dialog waits for ever."""
    # Imported late: a broken pywin32 is one of the faults to report.
    import pythoncom
    import win32com.client
    import win32process

    try:
        excel = win32com.client.DispatchEx("Excel.Application")  # never one that the user has open
        _, process = win32process.GetWindowThreadProcessId(excel.Hwnd)
    except pythoncom.com_error as error:
        raise HostError(f"It did not start: {described(error)}") from error
    watchdog = threading.Timer(seconds, os.kill, (process, signal.SIGTERM))
    watchdog.start()
    try:
        excel.DisplayAlerts, excel.AutomationSecurity = False, _SECURITY_BY_UI
        excel.Workbooks.Open(str(addin))  # started by a program, Excel passes over XLSTART
        yield excel
    except pythoncom.com_error as error:
        timed_out = f"It gave no answer in {seconds:g} seconds, and may have been asking something."
        raise HostError(described(error) if watchdog.is_alive() else timed_out) from error
    finally:
        with suppress(pythoncom.com_error):
            excel.Quit()
        watchdog.cancel()


def calculated(addin: Path, formulas: Sequence[str]) -> list[object]:
    """What cells with these formulas hold. An error is a negative int."""
    with hidden_excel(addin, PATIENCE_SECONDS) as excel:
        sheet = excel.Workbooks.Add().Worksheets(1)
        for row, formula in enumerate(formulas, 1):
            sheet.Range(f"A{row}").Formula = formula
        sheet.Calculate()
        return [sheet.Range(f"A{row}").Value2 for row, _ in enumerate(formulas, 1)]


def described(error: Any) -> str:
    """A COM error in words."""
    return str(error.excepinfo[2] if error.excepinfo else error.strerror)
