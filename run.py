"""Set up a private environment, then install, run the example, or test.

python run.py install [HOST]   add the functions to Excel and LibreOffice, or to the one named
python run.py example          judge the shipped readings and write their logbook
python run.py test [ARGS...]   run the tests; ARGS go to pytest
"""

import hashlib
import itertools
import os
import runpy
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = Path("Scripts/python.exe" if os.name == "nt" else "bin/python")
HOSTS = "excel", "libreoffice"


def python(*arguments: str, environment: Path = ENVIRONMENT) -> int:
    return subprocess.call([environment / PYTHON, *arguments], cwd=ROOT)


def pip_install(environment: Path, *requirement: str) -> None:
    try:
        venv.create(environment, with_pip=True, symlinks=os.name != "nt")
    except subprocess.CalledProcessError:
        sys.exit("Python could not set up pip. On Debian and Ubuntu, install python3-venv.")
    except OSError as error:
        sys.exit(
            f"Cannot write {environment}: {error}. Close Excel and LibreOffice, and try again."
        )
    # A lab PC has no compiler, so an older wheel is better than a newer source.
    options = "--quiet", "--disable-pip-version-check", "--prefer-binary"
    if python("-m", "pip", "install", *options, *requirement, environment=environment):
        sys.exit("The set-up failed: see pip's message above.")


def set_up(requirement: str) -> None:
    """Install once for each state of pyproject.toml and place of the checkout."""
    state = f"{ROOT}{requirement}".encode() + (ROOT / "pyproject.toml").read_bytes()
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(state).hexdigest()[:16]}"
    if stamp.exists():
        return
    print("Setting up .venv, which takes a minute the first time.", flush=True)
    pip_install(ENVIRONMENT, "--editable", requirement)
    stamp.touch()


def home() -> Path:
    """Where an installation lives: outside this folder, which may then be moved or deleted."""
    if sys.platform == "win32":
        return Path(os.environ["LOCALAPPDATA"], "pivot-predict")
    if os.geteuid() == 0:  # root installs for every user, so all must be able to read it
        return Path("/opt/pivot-predict")
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support/pivot-predict"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "pivot-predict")


def install(host: list[str]) -> int:
    if sys.platform == "win32" and host != ["libreoffice"]:
        # Asked first, since pip's own failure on such a Python would not name the cause.
        refusal = runpy.run_path(str(ROOT / "addin/pivot_predict/hosts/excel/interpreter.py"))
        if reason := refusal["refusal"]():
            sys.exit(reason)
    # Packages built for one version of Python break another.
    environment = home() / "python{}.{}".format(*sys.version_info)
    print(f"Installing into {environment}, which takes a minute or two.", flush=True)
    pip_install(environment, ".")
    status = python("-E", "-P", "-m", "pivot_predict", "install", *host, environment=environment)
    print(f"The command pivot-predict is in {environment / PYTHON.parent}.")
    return status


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
    command, rest = sys.argv[1:2], sys.argv[2:]
    if command == ["install"] and " ".join(rest).lower() in ("", *HOSTS):
        sys.exit(install([word.lower() for word in rest]))
    if command == ["example"] and not rest:
        sys.exit(example())
    sys.exit(test(rest) if command == ["test"] else __doc__)
