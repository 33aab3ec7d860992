"""The installer's size, and the wait for the first result in its Python and in a venv, under Wine.

The venv has the same Python and the same packages, compiled beforehand as pip would.
Building takes two minutes: to save them, name an installer in PIVOT_SETUP.
"""

import math
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Comparison
from tests.rigs.wine import PROJECT, UV, on_host, windows_path
from tests.rigs.wine_setup import LabPC, lab_pc

TURNS = 7


def first_result(pc: LabPC, python: Path) -> float:
    script = windows_path(Path(__file__).with_name("_first_result.py"))
    seconds, result = map(float, pc.run(python, "-P", script).stdout.split()[-2:])
    assert math.isclose(result, 10.979982, abs_tol=1e-6)
    return seconds


def add_venv(pc: LabPC) -> Path:
    """Wine 8 lacks CopyFile2, without which this Python's pip does not run, so uv stands in."""
    version, base = pc.run(pc.python, "-V").stdout.split()[1], pc.drive / "python"
    on_host(sys.executable, PROJECT / "packaging" / "conda_python.py", version, "win-64", base)
    (base / "DLLs" / "_wmi.pyd").unlink()  # it crashes Wine 8
    create = "import _winapi, venv; del _winapi.CopyFile2; venv.main()"
    pc.run(base / "python.exe", "-c", create, "--without-pip", pc.venv)
    python, packages = pc.venv / "Scripts" / "python.exe", pc.venv / "Lib" / "site-packages"
    target = "--python-platform", "x86_64-pc-windows-msvc", "--python-version", version
    on_host(*UV, "pip", "install", *target, "--link-mode=copy", "--target", packages, PROJECT)
    first_result(pc, python)  # compiles what it needs, as pip would have
    return python


def measure() -> Iterator[Comparison]:
    with lab_pc() as pc:
        assert pc.run_setup() == 0, pc.log()
        pythons = pc.python, add_venv(pc)
        turns = [[first_result(pc, python) for python in pythons] for _ in range(1 + TURNS)]
        size = f"the installer is {pc.installer.stat().st_size / 1e6:.1f} MB; the goal is under 70"
    (bundled, venv), *later = turns
    yield Comparison("The very first result after installing", bundled, "a venv", venv)
    bundled, venv = map(statistics.median, zip(*later, strict=True))
    yield Comparison("The first result of a session", bundled, "a venv", venv, 1, size)
