"""The add-in is one file in the user's XLSTART folder, which Excel trusts and opens at start-up."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from pivot_predict.hosts.advice import restore
from pivot_predict.hosts.excel.addin import build_addin
from pivot_predict.hosts.excel.installation import ADDIN_NAME, Installation, this_installation
from pivot_predict.hosts.excel.interpreter import refusal
from pivot_predict.hosts.excel.windows import registry
from pivot_predict.hosts.report import HostError, SetupCheck

assert sys.platform == "win32"


def addin_path() -> Path:
    return Path(os.environ["APPDATA"], "Microsoft", "Excel", "XLSTART", ADDIN_NAME)


def install() -> list[SetupCheck]:
    installation, path = this_installation(), addin_path()
    _refuse_unusable(installation)
    addin = build_addin(installation)
    # Excel opens every file in XLSTART, so a half-written one must never be there.
    draft = path.parent.with_name(f"{ADDIN_NAME}.new")
    with _explained(path):
        if not (path.exists() and path.read_bytes() == addin):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_bytes(addin)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
    done = f"Installed the Excel add-in, version {installation.version}, as {path}."
    next_step = "Start Excel (again, if it is open), and type =PIVOT_VERSION() in a cell."
    # There may be an exception to a rule, which only a trial in Excel shows.
    cautions = (replace(rule, ok=True) for rule in registry.defender_rules())
    return [SetupCheck(True, done, next_step), *registry.obstacles(), *cautions]


def uninstall() -> list[SetupCheck]:
    path = addin_path()
    if not path.exists():
        return [SetupCheck(True, "The Excel add-in is not installed.")]
    with _explained(path):
        path.unlink()
    return [SetupCheck(True, f"Removed the Excel add-in, {path}.")]


def _refuse_unusable(installation: Installation) -> None:
    python = installation.python
    if reason := refusal():
        raise HostError(reason)
    # xlwings' DLL takes its command line in the ANSI code page, and reads $(...) as a variable.
    if str(python).encode("mbcs", "replace").decode("mbcs") != str(python) or "$(" in str(python):
        raise HostError(
            f"Excel cannot start {python}, because xlwings cannot spell that path on this PC. "
            r"Install pivot-predict in a folder with a plain name, such as C:\pivot-predict."
        )
    if not python.exists():
        raise HostError(
            f"{python} is missing, and Excel needs it to run Python without a window. {restore()}"
        )
    if missing := installation.missing_dll():
        raise HostError(f"xlwings' {missing} is missing. {restore('xlwings')}")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HostError(
            f"Cannot change {path} ({error.strerror}), so it is as it was. If Excel is open, it "
            "holds that file: close every Excel window, and try again."
        ) from error
