"""The way out of a fault, which depends on how pivot-predict came to this computer."""

import ctypes
import importlib.metadata
import importlib.util
import subprocess
import sys

from pivot_predict.hosts.report import SetupCheck

SETUP = "pivot-predict-setup.exe"
# Windows' errors for a file refused by App Control or Smart App Control, and by AppLocker.
_POLICY_ERRORS = 4551, 1260
_POLICY_WORDS = "application control policy", "blocked by group policy"
NO_ADD_IN_NEEDED = "The formulas editions of the workbooks work meanwhile."


def is_bundled() -> bool:
    """Whether this is the Python that the Windows installer brought, which has no pip."""
    installer = importlib.metadata.distribution("pivot-predict").read_text("INSTALLER")
    return installer == SETUP


def install_again(host: str) -> str:
    if is_bundled():
        return f"Close {host}, and run {SETUP} again."
    return f"Close {host}, and run: pivot-predict install {host.lower()}"


def restore(package: str | None = None) -> str:
    """How to get back lost or damaged files, of one dependency or of any."""
    if is_bundled():
        return f"Close Excel and LibreOffice, and run {SETUP} again."
    if package and importlib.util.find_spec("pip"):
        pinned = f"{package}=={importlib.metadata.version(package)}"
        command = [sys.executable, "-m", "pip", "install", "--force-reinstall", pinned]
        return f"In a Command Prompt, run: {subprocess.list2cmdline(command)}"
    return "Close Excel and LibreOffice, and install pivot-predict into a new environment."


def blocked(error: str) -> str | None:
    """What to do, if this is the error with which application control refuses a file."""
    words = list(_POLICY_WORDS)
    if sys.platform == "win32":  # in this PC's language
        words += (ctypes.FormatError(code).strip(" .").lower() for code in _POLICY_ERRORS)
    if not any(each in error.lower() for each in words):
        return None
    return (
        "Application control on this PC refuses unsigned files, so installing again will not "
        f"help. Ask IT to allow the programs and DLLs under {sys.prefix}. {NO_ADD_IN_NEEDED}"
    )


def not_running(error: ImportError | OSError) -> SetupCheck:
    """numpy wraps the cause in a page of general advice, whose last line quotes it."""
    cause = str(error).strip().rpartition("\n")[2]
    fix = blocked(str(error)) or (restore() if isinstance(error, ImportError) else "")
    return SetupCheck(False, f"pivot-predict cannot go on: {cause}", fix)
