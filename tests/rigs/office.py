"""Real LibreOffice Calc on a scratch profile, for tests, benchmarks and pictures.

    with start_office() as office, office.open(path) as book:
        book.write("Log!E8", [[10.1], [9.9]])
        assert book.value("Log!K9") == "OK"

An address is `Sheet!A1:B2`, `A1` on the first sheet, `Sheet!` for all its used cells, or a defined
name. Formulas are typed in Excel's notation. Nothing is recalculated unless Calc itself would.
A locked cell refuses a change until `unprotect`. Inserting, deleting, moving and sorting unprotect
their sheet first, as a person must.
"""

import json
import os
import select
import shutil
import signal
import subprocess
import tempfile
import uuid
import warnings
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest

from pivot_predict.hosts.libreoffice.program import find_program
from tests.rigs import require

SYSTEM_PYTHON = "/usr/bin/python3"
PATIENCE_SECONDS = 180
SCREEN = 1366, 768
SETTINGS = {
    "Office.Calc/Formula/Syntax": {
        "Grammar": 1,
        "SeparatorArg": ",",
        "SeparatorArrayCol": ",",
        "SeparatorArrayRow": ";",
    },
    "Office.Common/Misc": {"FirstRun": "false", "ShowTipOfTheDay": "false"},
    "Office.UI.Infobar/Enabled": {"Donate": "false", "GetInvolved": "false"},
    "Setup/Product": {"ooSetupLastVersion": "99.0"},
}


class Timing(NamedTuple):
    """Elapsed time, and the processor time of the office with its children."""

    seconds: float
    cpu_seconds: float


class Book:
    """An open workbook. Rows are numbered from 1, as on screen."""

    def __init__(self, office, handle):
        self.office, self.handle = office, handle

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _ask(self, method, *arguments):
        return self.office.ask(method, self.handle, *arguments)

    def close(self):
        self._ask("close")

    def sheets(self):
        return self._ask("sheets")

    def read(self, address):
        """Rows of floats and text. A blank is "" and an error is its text (slow, if many)."""
        return self._ask("read", address)

    def value(self, address):
        [[value]] = self.read(address)
        return value

    def shown(self, address):
        """Rows of text as formatted, whatever the column's width."""
        return self._ask("shown", address)

    def errors(self, address):
        """The addresses of the blocks of cells that hold real errors, such as `Log.A1:A3`."""
        return self._ask("errors", address)

    def formula(self, address):
        return self._ask("formula", address)

    def write(self, address, value):
        """Paste one value, or rows of them, from this corner. Text stays text; None clears."""
        self._ask("write", address, value if isinstance(value, list) else [[value]])

    def type(self, address, text):
        """Type into a cell as a person would: a formula, `3%`, `2025-01-31` or TRUE."""
        self._ask("type", address, text)

    def type_array(self, address, formula):
        self._ask("type_array", address, formula)

    def clear(self, address):
        self._ask("clear", address)

    def unprotect(self):
        """Every sheet."""
        self._ask("unprotect")

    def insert_rows(self, sheet, row, count=1):
        self._ask("insert_rows", sheet, row, count)

    def delete_rows(self, sheet, row, count=1):
        self._ask("delete_rows", sheet, row, count)

    def insert_column(self, sheet, column):
        self._ask("insert_column", sheet, column)

    def delete_column(self, sheet, column):
        self._ask("delete_column", sheet, column)

    def undo(self):
        self._ask("undo")

    def move(self, address, destination):
        """Cut and paste."""
        self._ask("move", address, destination)

    def sort(self, address, column=0, ascending=True):
        """Sort a range that has no heading, by its column counted from 0."""
        self._ask("sort", address, column, ascending)

    def recalculate(self):
        """A hard recalculation."""
        return Timing(*self._ask("recalculate"))

    def time_edit(self, address, number):
        """Enter a number and bring every cell that depends on it up to date."""
        return Timing(*self._ask("time_edit", address, number))

    def time_entry(self, address, number, shown):
        """Enter a number and bring every cell of the `shown` sheets up to date."""
        return Timing(*self._ask("time_entry", address, number, shown))

    def save(self, path):
        """Save a copy as .xlsx, .ods or .pdf."""
        self._ask("save", str(Path(path).resolve()))
        return Path(path)

    def export_charts(self, folder):
        """Every chart as a PNG."""
        return [Path(path) for path in self._ask("export_charts", str(folder))]

    def render(self, stem, pages=4, dpi=80):
        """The first printed pages as `stem-1.png` and so on."""
        stem = Path(stem)
        pdf = self.save(stem.with_name(f"{stem.name}.pdf"))
        subprocess.run(
            ["pdftoppm", "-png", "-r", str(dpi), "-l", str(pages), pdf, stem], check=True
        )
        return sorted(stem.parent.glob(f"{stem.name}-[0-9]*.png"))

    def screenshot(self, path, address=None):
        """The window as a PNG, with this sheet or cell in view. Needs start_office(screen=True)."""
        self._ask("show", address, *SCREEN)
        command = ["import", "-display", self.office.display, "-window", "root", path]
        subprocess.run(command, check=True)
        return Path(path)


class Office:
    def __init__(self, process, client, display):
        self.process, self.client, self.display = process, client, display

    def ask(self, *request):
        print(json.dumps(request), file=self.client.stdin, flush=True)
        if not select.select([self.client.stdout], [], [], PATIENCE_SECONDS)[0]:
            os.killpg(self.process.pid, signal.SIGKILL)
            raise TimeoutError(f"LibreOffice did not answer {request[0]}")
        result, failure = json.loads(self.client.stdout.readline())
        if failure:
            raise RuntimeError(failure)
        return result

    def open(self, path):
        return Book(self, self.ask("open", Path(path).resolve().as_uri(), not self.display))

    def new(self):
        return Book(self, self.ask("open", "private:factory/scalc", not self.display))

    def functions(self):
        """What the function wizard says of each PIVOT_ function."""
        return self.ask("functions")

    def quit(self):
        """Leave as a user does, and wait until the office has gone."""
        with suppress(RuntimeError):  # the connection may drop before the answer
            self.ask("terminate")
        self.process.wait(60)


def office_available():
    if not (shutil.which("soffice") and Path(SYSTEM_PYTHON).exists()):
        return False
    return subprocess.run([SYSTEM_PYTHON, "-c", "import uno"], capture_output=True).returncode == 0


def write_settings(profile, settings):
    items = "".join(
        f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}" oor:op="fuse">'
        f"<value>{value}</value></prop></item>"
        for path, values in settings.items()
        for name, value in values.items()
    )
    (profile / "user").mkdir(parents=True, exist_ok=True)
    (profile / "user" / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    )


def scratch_installation(folder, settings=None):
    """Variables that keep LibreOffice's profile, and all users' extensions, in this folder."""
    write_settings(folder / "profile", SETTINGS | (settings or {}))
    (folder / "shared").mkdir(exist_ok=True)
    return {
        "UserInstallation": (folder / "profile").as_uri(),
        "UNO_SHARED_PACKAGES_CACHE": (folder / "shared").as_uri(),
    }


def add_extension(folder, installation):
    from pivot_predict.hosts.libreoffice.extension import write_extension  # loads the engine

    write_extension(folder / "pivot-predict.oxt")
    with mock.patch.dict(os.environ, installation):
        find_program().unopkg("add", folder / "pivot-predict.oxt")


@contextmanager
def running(command, stop="SIGKILL", **options):
    """A process in a group of its own, so that it and its children can be ended, and no others."""
    with subprocess.Popen(command, start_new_session=True, text=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, getattr(signal, stop))  # by name: Windows lacks SIGKILL


@contextmanager
def virtual_screen():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "{}x{}x24".format(*SCREEN)]
    with running(command, "SIGTERM", stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as x:
        yield f":{x.stdout.readline().strip()}"


@contextmanager
def start_office(*, extension=True, screen=False, settings=None, environment=None):
    """One office of our own. With `screen` it has a window, for screenshots."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="office-")))
        installation = scratch_installation(folder, settings)
        if extension:
            add_extension(folder, installation)
        variables = {"PATH": os.defpath, "HOME": str(folder), "TMPDIR": str(folder)}
        variables |= {"LANG": "C.UTF-8", **installation, **(environment or {})}
        display = stack.enter_context(virtual_screen()) if screen else None
        if display:
            variables |= {"DISPLAY": display, "SAL_USE_VCLPLUGIN": "gen"}
        connection = f"pipe,name=pivot{uuid.uuid4().hex};urp;"
        command = [shutil.which("soffice"), f"--accept={connection}"]
        command += ["--norestore", "--nologo", "--nodefault"] + ([] if screen else ["--headless"])
        process = stack.enter_context(running(command, env=variables, stderr=subprocess.DEVNULL))
        script = Path(__file__).with_name("office_uno.py")
        client = stack.enter_context(
            running(
                [SYSTEM_PYTHON, "-I", script, connection, str(process.pid)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
        )
        office = Office(process, client, display)
        yield office
        if process.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                office.quit()


def require_office():
    require(office_available(), "needs LibreOffice Calc and python3-uno")


class SharedOffice(Office):
    """One office for many tests. Calc now and then dies between two workbooks, which would fail
    every later test, so it is started again. A file that it cannot open afresh still fails.
    """

    def __init__(self, stack, **options):
        self._start = lambda: vars(self).update(vars(stack.enter_context(start_office(**options))))
        self._start()

    def ask(self, *request):
        try:
            return super().ask(*request)
        except RuntimeError as failure:
            if request[0] != "open" or "DisposedException" not in str(failure):
                raise
        warnings.warn("LibreOffice had crashed, and was started again", stacklevel=2)
        self._start()
        return super().ask(*request)


@pytest.fixture(scope="session")
def office():
    require_office()
    with ExitStack() as stack:
        yield SharedOffice(stack)


@pytest.fixture(scope="session")
def office_without_extension():
    require_office()
    with ExitStack() as stack:
        yield SharedOffice(stack, extension=False)
