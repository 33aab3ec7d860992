"""Which Pythons can serve Excel. run.py asks before it installs anything, so only stdlib here."""

import sys
import sysconfig
from pathlib import Path

_INSTEAD = "Use pivot-predict-setup.exe, or the 64-bit (x64) Python from python.org"


def refusal() -> str | None:
    """Why this Windows Python will not do, if it will not."""
    platform = sysconfig.get_platform()
    if platform == "win-arm64":
        return (
            "This Python is for ARM64, for which xlwings has none of the DLLs that Excel needs. "
            f"{_INSTEAD}: Windows 11 on ARM runs both."
        )
    if platform != "win-amd64":
        return (
            "This Python is 32-bit, for which scipy is no longer built. "
            f"{_INSTEAD}: both serve 32-bit Excel too."
        )
    if "WindowsApps" in Path(sys.base_prefix).parts:
        return (
            "This Python is from the Microsoft Store. Windows diverts what it writes to a private "
            f"folder, where Excel would not find the add-in. {_INSTEAD}."
        )
    return None
