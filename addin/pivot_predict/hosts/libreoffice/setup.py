"""Install, remove and check the LibreOffice extension."""

import math
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pivot_predict.hosts.advice import install_again, restore
from pivot_predict.hosts.libreoffice.bridge import NO_ENGINE
from pivot_predict.hosts.libreoffice.probe import CALL, EXPECTED, Answers, call_through
from pivot_predict.hosts.libreoffice.program import (
    IDENTIFIER,
    Program,
    desktop_environment,
    find_program,
    is_root,
)
from pivot_predict.hosts.libreoffice.virtual_environment import add_signpost, remove_signpost
from pivot_predict.hosts.report import HostError, SetupCheck
from pivot_predict.version import __version__

TOO_OLD = 7, 4  # it does not find an add-in's functions by the names in an .xlsx file
TESTED = 25, 2
UPGRADE = "LibreOffice {}.{} or later".format(*TESTED)
REINSTALL = install_again("LibreOffice")
NOT_FOUND = SetupCheck(
    False,
    "LibreOffice was not found.",
    "Install LibreOffice, or add the folder that holds its soffice program to PATH. The Snap and "
    "Flatpak versions will not do: their sandbox keeps them from starting pivot-predict.",
)


def present() -> bool:
    return find_program() is not None


def fitness(program: Program | None) -> SetupCheck:
    """Whether this LibreOffice can run the extension at all."""
    if program is None:
        return NOT_FOUND
    name = "LibreOffice {}.{}".format(*program.version)
    if program.version[:2] <= TOO_OLD:
        return SetupCheck(
            False,
            f"{name} is too old for the PIVOT_ functions.",
            f"Install {UPGRADE}. On Debian 12 it is in bookworm-backports. "
            "The formulas editions of the workbooks work meanwhile.",
        )
    if not program.runs_python:
        return SetupCheck(
            False,
            f"{name} is installed without its support for Python.",
            "Install python3-uno (Debian, Ubuntu) or libreoffice-pyuno (Fedora, openSUSE). "
            "On Windows, run LibreOffice's installer again and choose a typical installation.",
        )
    untested = f"This version is untested. If the functions give #NAME?, install {UPGRADE}."
    advice = untested if program.version < TESTED else ""
    return SetupCheck(True, f"{name} is in {program.soffice.parent}.", advice)


def install() -> list[SetupCheck]:
    from pivot_predict.hosts.libreoffice.extension import write_extension  # loads numpy

    program = find_program()
    if not (found := fitness(program)).ok or program is None:
        raise HostError(f"{found.what} {found.fix}")
    add_signpost()
    with tempfile.TemporaryDirectory() as folder:
        write_extension(extension := Path(folder, "pivot-predict.oxt"))
        try:
            program.unopkg("add", "--force", extension)
        except HostError as error:
            kept = shutil.copy(extension, Path.home())
            by_hand = (
                f"Or add it by hand: in LibreOffice, choose Tools > Extensions > Add, and {kept}"
            )
            raise HostError(f"{error} {by_hand}") from error
    users = f"every user who may run {sys.executable}" if is_root() else "you"
    done = f"The PIVOT_ functions, version {__version__}, are installed for {users}."
    return [found, SetupCheck(True, done, "If LibreOffice is open, close it and start it again.")]


def uninstall() -> list[SetupCheck]:
    remove_signpost()
    program = find_program()
    if program is None:
        return [SetupCheck(True, f"{NOT_FOUND.what} There is nothing to remove.")]
    findings = []
    if program.installed_version(shared=is_root()):
        program.unopkg("remove", IDENTIFIER)
        findings.append(SetupCheck(True, "The extension is removed from LibreOffice."))
    # Listing the extensions also makes LibreOffice delete the files of those just removed.
    program.installed_version(shared=False)
    if program.installed_version(shared=True):
        fix = "Run the same command as root."
        findings.append(SetupCheck(False, "The extension is still installed for all users.", fix))
    return findings or [SetupCheck(True, "The extension was not installed in LibreOffice.")]


def doctor() -> list[SetupCheck]:
    """The checks in order, up to the first that fails: what follows it would only repeat it."""
    findings = []
    for finding in checks(find_program()):
        findings.append(finding)
        if not finding.ok:
            break
    return findings


def checks(program: Program | None) -> Iterator[SetupCheck]:
    yield fitness(program)
    assert program
    installed = program.installed_version(shared=False) or program.installed_version(shared=True)
    if installed is None:
        yield SetupCheck(False, "The extension is not installed.", REINSTALL)
    if installed != __version__:
        mismatch = f"The extension is version {installed}, but pivot-predict is {__version__}."
        yield SetupCheck(False, mismatch, REINSTALL)
    yield SetupCheck(True, f"The extension is installed, version {installed}.")
    if answers := call_through(program, os.environ):
        yield verdict(answers)
    elif call_through(program, desktop_environment()):
        yield SetupCheck(
            False,
            "LibreOffice cannot open workbooks with PIVOT_ functions when it is started from this "
            f"terminal, because it takes {shutil.which('python3')} for its own Python.",
            "Start LibreOffice from the desktop's menu, or first leave that Python environment "
            "(deactivate, or conda deactivate) and unset PYTHONHOME.",
        )
    else:
        yield SetupCheck(
            False,
            "LibreOffice did not open a test workbook.",
            "Close every LibreOffice window, check that Calc is installed and starts, and run "
            f"this again. If it still fails: {REINSTALL}",
        )


def verdict(answers: Answers) -> SetupCheck:
    if answers.why.startswith(NO_ENGINE):
        python = answers.why.removeprefix(f"{NO_ENGINE}, ").rpartition(". Run")[0]
        fault = "cannot load pivot-predict" if shutil.which(python) else "has moved or gone"
        return SetupCheck(False, f"The extension's Python, {python}, {fault}.", REINSTALL)
    if not answers.version:
        return SetupCheck(
            False,
            "LibreOffice does not know the PIVOT_ functions.",
            "Close every LibreOffice window and run this again. If it still fails, enable "
            "pivot-predict under Tools > Extensions.",
        )
    if answers.version != __version__:
        other = f"LibreOffice calculates with pivot-predict {answers.version}, not {__version__}."
        return SetupCheck(False, other, REINSTALL)
    if not (isinstance(answers.result, float) and math.isclose(answers.result, EXPECTED)):
        wrong = f"{CALL} gave {answers.result or 'an error'}, but should give {EXPECTED:.6f}."
        return SetupCheck(False, wrong, restore())
    return SetupCheck(True, f"A real call works: {CALL} gives {answers.result:.6f}.")
