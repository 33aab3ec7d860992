"""The installer's size, and the wait for the first result in its Python and in a venv, under Wine.

The venv has the same Python and the same packages, installed and compiled by Windows' pip.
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

TURNS = 9


def first_result(pc: LabPC, python: Path) -> float:
    script = windows_path(Path(__file__).with_name("_first_result.py"))
    seconds, result = map(float, pc.run(python, "-P", script).stdout.split()[-2:])
    assert math.isclose(result, 10.979982, abs_tol=1e-6)
    return seconds


def add_venv(pc: LabPC) -> Path:
    version = pc.run(pc.python, "-V").stdout.split()[1]
    base, wheels = pc.drive / "python", pc.folder / "wheels"
    on_host(sys.executable, PROJECT / "packaging" / "conda_python.py", version, "win-64", base)
    (base / "DLLs" / "_wmi.pyd").unlink()  # it crashes Wine 8
    records = pc.python.parent.glob("Lib/site-packages/*.dist-info")
    pins = [each.stem.replace("-", "==") for each in records if "pivot_predict" not in each.name]
    target = "--platform", "win_amd64", "--python-version", version, "--no-deps", "-qq"
    on_host(sys.executable, "-m", "pip", "download", *target, "--dest", wheels, *pins)
    on_host(*UV, "build", "--wheel", "--out-dir", wheels, PROJECT)
    pc.run(base / "python.exe", "-m", "venv", pc.venv)
    python, files = pc.venv / "Scripts" / "python.exe", map(windows_path, wheels.glob("*.whl"))
    pc.run(python, "-m", "pip", "install", "--no-index", "--no-deps", *files)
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
