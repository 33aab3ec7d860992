"""Set up a private environment in .venv, then run the example or the tests.

python run.py example          judge the shipped readings and write their logbook
python run.py test [ARGS...]   run the tests; ARGS go to pytest
"""

import hashlib
import itertools
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def python(*arguments: str) -> int:
    return subprocess.call([PYTHON, *arguments], cwd=ROOT)


def set_up(requirement: str) -> None:
    """Install once for each state of pyproject.toml and place of the checkout."""
    state = f"{ROOT}{requirement}".encode() + (ROOT / "pyproject.toml").read_bytes()
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(state).hexdigest()[:16]}"
    if stamp.exists():
        return
    print("Setting up .venv, which takes a minute the first time.", flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    if python("-m", "pip", "install", "--quiet", "--editable", requirement):
        sys.exit("The set-up failed: see pip's message above.")
    stamp.touch()


def example() -> int:
    set_up(".")
    # An earlier logbook may have been typed in, so it is never replaced.
    names = (f"logbook-{n}.xlsx" if n > 1 else "logbook.xlsx" for n in itertools.count(1))
    out = next(name for name in names if not (ROOT / name).exists())
    return python("-m", "pivot_predict", "check", "examples/resistivity.csv", "--out", out)


def test(arguments: list[str]) -> int:
    set_up(".[test]")
    return python("-m", "pytest", "-n", "auto", "--maxprocesses=4", "--dist=loadgroup", *arguments)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before pip can say so)
        sys.exit("pivot-predict needs Python 3.11 or later.")
    if sys.argv[1:] == ["example"]:
        sys.exit(example())
    sys.exit(test(sys.argv[2:]) if sys.argv[1:2] == ["test"] else __doc__)
