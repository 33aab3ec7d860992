"""Install the package as users would, outside the checkout, and use it.

A wheel and a git URL, with pip, `uv tool install` and run.py; then the reference cases and the file
tests on the oldest Python and dependencies that we claim, and on the newest. First, that every
dependency has a wheel for the systems that labs use, since a lab PC has no compiler.
"""

import os
import shutil
import subprocess
import sys
import zipfile
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
OLDEST, NEWEST = "3.11", "3.15"
SYSTEMS = "x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-apple-darwin"
UV = (sys.executable, "-m", "uv", "--quiet")
QUICK_TESTS = "tests/test_cases.py", "tests/worksheet", "tests/files", "tests/cli"


def run(*command: object, cwd: Path, as_nobody: bool = False, **environment: object) -> str:
    changed = {**os.environ, **{name: str(value) for name, value in environment.items()}}
    user = {"user": "nobody", "group": "nogroup", "extra_groups": []} if as_nobody else {}
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=changed, text=True, capture_output=True, **user
    )
    if done.returncode:
        sys.exit(f"{command} gave {done.returncode}:\n{done.stdout}\n{done.stderr}")
    return done.stdout


def fetch_python(version: str, folder: Path) -> Path:
    run(sys.executable, "packaging/conda_python.py", version, "here", folder, cwd=ROOT)
    return folder / "bin" / "python"


def check_wheels() -> None:
    for system, version in product(SYSTEMS, (OLDEST, NEWEST)):
        target = "--python-platform", system, "--python-version", version
        run(*UV, "pip", "compile", "--only-binary", ":all:", *target, "pyproject.toml", cwd=ROOT)
        print(f"{system} with Python {version}: every dependency has a wheel", flush=True)


def with_run_py(python: Path, folder: Path) -> None:
    """As an ordinary user, from a copy of the project that is gone by the time it is used."""
    checkout, home = folder / "down load", folder / "home"
    run("git", "clone", "--quiet", ROOT, checkout, cwd=folder)
    home.mkdir()
    run("chown", "-R", "nobody", folder, cwd=folder)
    own = {"HOME": home, "XDG_CONFIG_HOME": "", "XDG_DATA_HOME": "", "PATH": os.defpath}
    printed = run(python, "run.py", "install", cwd=checkout, as_nobody=True, **own)
    shutil.rmtree(checkout)
    [command] = home.glob(".local/share/pivot-predict/*/bin/pivot-predict")
    assert str(command.parent) in printed, printed
    assert "10.979982" in run(command, "doctor", cwd=home, as_nobody=True, **own)


def with_pip(source: str, python: Path, folder: Path) -> None:
    run(python, "-m", "venv", folder, cwd=folder)
    run(folder / "bin" / "pip", "install", "--quiet", "--no-compile", source, cwd=folder)


def with_uv(source: str, python: Path, folder: Path) -> None:
    places = {"UV_TOOL_DIR": folder / "tools", "UV_TOOL_BIN_DIR": folder / "bin"}
    run(
        *UV, "tool", "install", "--link-mode=copy", "--python", python, source, cwd=folder, **places
    )


def use(folder: Path) -> None:
    """As an ordinary user with a home of their own: root would install for the whole machine."""
    root = os.geteuid() == 0
    home = folder / "home"
    home.mkdir()
    shutil.copy(ROOT / "examples" / "resistivity.csv", home)
    if root:
        run("chown", "-R", "nobody", folder, cwd=folder)

    def command(*arguments: object) -> str:
        own = {"HOME": home, "XDG_CONFIG_HOME": home / ".config", "PATH": os.defpath}
        return run(folder / "bin" / "pivot-predict", *arguments, cwd=home, as_nobody=root, **own)

    printed = command("check", "resistivity.csv", "--out", "logbook.xlsx")
    assert "97.013" in printed, printed  # 97.06984 − t(24) · 0.02680 · √1.04
    command("new", "validation", "validation.xlsm")
    assert all(zipfile.is_zipfile(home / name) for name in ("logbook.xlsx", "validation.xlsm"))
    for step in ("install", "doctor", "uninstall"):
        command(step)


def test_with(wheel: Path, python: Path, resolution: str, folder: Path) -> str:
    run(*UV, "venv", "--python", python, folder, cwd=ROOT)
    install = (*UV, "pip", "install", "--python", folder)
    run(*install, "--resolution", resolution, "-r", "pyproject.toml", cwd=ROOT)
    run(*install, f"{wheel}[test]", cwd=ROOT)  # keeps the versions that are there
    options = "-q", "-n", "2", "-m", "not office and not wine and not browser and not excel"
    printed = run(folder / "bin" / "python", "-m", "pytest", *options, *QUICK_TESTS, cwd=ROOT)
    return printed.splitlines()[-1]


def main(scratch: Path) -> None:
    check_wheels()
    scratch.chmod(0o755)
    run(*UV, "build", "--out-dir", scratch, cwd=ROOT)
    [wheel] = scratch.glob("*.whl")
    assert "pivot_predict/py.typed" in zipfile.ZipFile(wheel).namelist()
    oldest, newest = (fetch_python(version, scratch / version) for version in (OLDEST, NEWEST))
    sources = {"wheel": str(wheel), "git": f"git+{ROOT.as_uri()}"}
    for install, source, python in (
        (with_pip, "wheel", oldest),
        (with_uv, "wheel", newest),
        (with_uv, "git", oldest),
    ):
        folder = scratch / f"{source} {install.__name__}"
        folder.mkdir()
        install(sources[source], python, folder)
        use(folder)
        print(f"{folder.name} on Python {python.parents[1].name}: works", flush=True)
    (folder := scratch / "run.py").mkdir()
    with_run_py(newest, folder)
    print(f"run.py install on Python {NEWEST}: works", flush=True)
    for python, resolution in ((oldest, "lowest-direct"), (newest, "highest")):
        outcome = test_with(wheel, python, resolution, scratch / resolution)
        print(
            f"{resolution} dependencies on Python {python.parents[1].name}: {outcome}", flush=True
        )


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
