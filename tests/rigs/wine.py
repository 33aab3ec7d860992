"""Windows Python under Wine, with a freshly built wheel installed by Windows' pip in a venv.

The dependencies are resolved on every run, and the cached rig is made again whenever they, Wine or
its set-up have changed.
"""

import inspect
import json
import os
import platform
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from filelock import FileLock

from tests.rigs import require
from tests.rigs.cache import ROOT, cached
from tests.rigs.vba import ComError
from tests.rigs.wine_forwarder import forwarder_dll

PROJECT = Path(__file__).parents[2]
PYTHON = "3.11"
UV = (sys.executable, "-m", "uv", "--quiet")


def on_host(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def windows_path(path):
    return str(PureWindowsPath("Z:", path))


class Windows:
    """A Wine prefix in `folder`, and the Python in it that runs pivot-predict."""

    def __init__(self, folder):
        self.folder, self.drive = folder, folder / "prefix" / "drive_c"
        # A space and an accent, as in many a user's name.
        self.venv = self.drive / "Prüf labor" / "venv"
        self.python = self.venv / "Scripts" / "python.exe"
        self.environment = {
            **{name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ},
            "LC_ALL": "C.UTF-8",
            "PYTHONIOENCODING": "utf-8",
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            # numpy crashes on Wine 8's own C runtime; conda's lies beside python.exe.
            "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
        }

    @contextmanager
    def running(self):
        """Started first, Wine's services cannot inherit a command's pipe and hold it open."""
        quiet = {"env": self.environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.STDOUT}
        (self.folder / "prefix").mkdir(exist_ok=True)
        try:
            subprocess.run(["wineserver", "--persistent=120"], **quiet)
            subprocess.run(["wine", "wineboot"], check=True, **quiet)
            yield self
        finally:
            subprocess.run(["wineserver", "--kill"], **quiet)  # of this prefix only
            subprocess.run(["wineserver", "--wait"], **quiet)

    def make_like_windows_10(self):
        random = self.drive / "windows" / "system32" / "bcryptprimitives.dll"
        if not random.exists():  # RtlGenRandom does the same job, with the same arguments
            random.write_bytes(forwarder_dll("ProcessPrng", "advapi32.SystemFunction036"))
        self.run("winecfg", "-v", "win10")

    def path(self, path):
        """As Windows spells it. A program started by its Z: path would take that for its home."""
        if not isinstance(path, Path) or not path.is_relative_to(self.drive):
            return path
        return str(PureWindowsPath("C:/", path.relative_to(self.drive)))

    def run(self, *command, check=True, typed=""):
        # Windows Python does not start when its output is a file, hence the pipes.
        run = subprocess.run(
            ["wine", *map(self.path, command)],
            env=self.environment,
            cwd=self.folder,
            input=typed,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=600,
        )
        assert not (check and run.returncode), run.stdout + run.stderr
        return run

    def pip(self, *arguments):
        return self.run(self.python, "-m", "pip", "--disable-pip-version-check", *arguments)

    def install(self, folder):
        wheels = map(windows_path, Path(folder).glob("*.whl"))
        self.pip("install", "--no-index", "--no-deps", "--no-compile", "--force-reinstall", *wheels)

    def appdata(self):
        (roaming,) = self.drive.glob("users/*/AppData/Roaming")
        return roaming.parent

    def addin(self):
        return self.appdata() / "Roaming/Microsoft/Excel/XLSTART/pivot-predict.xlam"

    @contextmanager
    def server(self, cwd, *libraries, **variables):
        client = windows_path(Path(__file__).with_name("wine_client.py"))
        with subprocess.Popen(
            ["wine", self.path(self.python), "-E", "-P", client, *map(windows_path, libraries)],
            env=self.environment | variables,
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process:
            yield Server(process)


class Server:
    """xlwings' real DLL and COM server. The methods are those of wine_client.Client."""

    def __init__(self, process):
        self.process = process

    def __getattr__(self, method):
        def ask(*arguments):
            print(json.dumps([method, *arguments]), file=self.process.stdin, flush=True)
            chatter = []
            for line in self.process.stdout:
                if line.startswith("["):
                    result, error = json.loads(line)
                    if error:
                        raise ComError(*error)
                    return result
                chatter.append(line)
            raise AssertionError("".join(chatter))

        return ask


def _pins():
    """Today's dependencies as Windows would resolve them, and comtypes for the client."""
    target = ("--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON)
    plain = ("--no-header", "--no-annotate", "--only-binary", ":all:")
    sources = (PROJECT / "pyproject.toml", "-")
    return on_host(*UV, "pip", "compile", "--refresh", *target, *plain, *sources, input="comtypes")


def _set_up(folder, pins):
    fetch = PROJECT / "packaging" / "conda_python.py"
    on_host(sys.executable, fetch, PYTHON, "win-64", folder / "python")
    with TemporaryDirectory() as wheels, Windows(folder).running() as windows:
        target = ("--platform", "win_amd64", "--python-version", PYTHON, "--no-deps", "-qq")
        on_host(sys.executable, "-m", "pip", "download", *target, "--dest", wheels, *pins.split())
        windows.make_like_windows_10()
        windows.run(folder / "python" / "python.exe", "-m", "venv", r"C:\Prüf labor\venv")
        windows.install(wheels)


def require_wine():
    require(shutil.which("wine") and platform.machine() == "x86_64", "needs Wine on x86_64")


@contextmanager
def windows():
    """The rig, to oneself, with the working tree's wheel in it."""
    require_wine()
    pins = _pins()
    recipe = (
        on_host("wine", "--version", stderr=subprocess.DEVNULL) + pins + inspect.getsource(_set_up)
    )
    with FileLock(ROOT / "wine-in-use.lock"), TemporaryDirectory() as wheel:
        folder = cached("wine", lambda folder: _set_up(folder, pins), recipe)
        on_host(*UV, "build", "--wheel", "--out-dir", wheel, PROJECT)
        with Windows(folder).running() as rig:
            rig.install(wheel)
            yield rig
