"""The folder that the installer unpacks: Windows Python, our wheel, and all their licences."""

import asyncio
import json
import shutil
import subprocess
import sys
from pathlib import Path

from conda_python import fetch

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parent
PYTHON = "3.13"
SETUP = "pivot-predict-setup.exe"
UV = (sys.executable, "-m", "uv", "--quiet")

# Python's own modules look for these beside python.exe.
LIBRARIES = "ffi-*", "libbz2", "libcrypto-*", "libexpat", "liblzma", "libmpdec-*", "libssl-*"
UNSHIPPED_PACKAGES = "ca-certificates", "libsqlite", "python_abi", "tk", "tzdata", "vc"
LEFT_OUT = (
    *("**/__pycache__", "**/tests", "**/*.pyi", "**/*.lib", "**/*.a", "**/*.chm"),
    *(f"Lib/{name}" for name in ("ensurepip", "idlelib", "sqlite3", "test", "tkinter", "turtle*")),
    "Lib/venv",
    *(f"DLLs/{name}.pyd" for name in ("_sqlite3", "_test*", "_ctypes_test", "_tkinter")),
    "DLLs/_wmi.pyd",  # only asked for Windows' version, slowly, and it crashes Wine 8
    "Lib/site-packages/bin",  # launchers for the system that built this
    "Lib/site-packages/pythonwin",  # an editor
    "Lib/site-packages/pivot_predict-*/direct_url.json",  # a path on the system that built this
    # xlwings PRO is not open source, and the add-in does not use it.
    "Lib/site-packages/xlwings/pro",
    "Lib/site-packages/xlwings/xlwingslib.*",
    "Lib/site-packages/xlwings-*/licenses/LICENSE_PRO.txt",
)


def assemble(runtime: Path, scratch: Path) -> None:
    add_python(runtime, scratch / "conda")
    add_wheels(runtime / "Lib" / "site-packages", scratch / "wheel")
    isolate(runtime)
    for pattern in LEFT_OUT:
        for path in sorted(runtime.glob(pattern), reverse=True):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    for record in runtime.glob("Lib/site-packages/*.dist-info"):
        add_licences(record, runtime / "licences" / record.stem)
    shutil.copy(HERE / "steps.py", runtime)


def add_python(runtime: Path, conda: Path) -> None:
    asyncio.run(fetch(PYTHON, "win-64", conda))
    for name in ("Lib", "DLLs"):
        shutil.copytree(conda / name, runtime / name)
    for pattern in ("python*.exe", "*.dll", *(f"Library/bin/{name}.dll" for name in LIBRARIES)):
        for path in conda.glob(pattern):
            shutil.copy(path, runtime)
    for path in conda.glob("conda-meta/*.json"):
        package = json.loads(path.read_bytes())
        if package["name"] not in UNSHIPPED_PACKAGES:
            texts = Path(package["extracted_package_dir"], "info", "licenses")
            shutil.copytree(texts, runtime / "licences" / f"{package['name']}-{package['version']}")


def add_wheels(packages: Path, built: Path) -> None:
    subprocess.run([*UV, "build", "--wheel", "--out-dir", built, PROJECT], check=True)
    target = "--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON
    options = "--only-binary", ":all:", "--link-mode", "copy", "--target", packages
    subprocess.run([*UV, "pip", "install", *target, *options, *built.glob("*.whl")], check=True)
    [ours] = packages.glob("pivot_predict-*.dist-info")
    (ours / "INSTALLER").write_text(SETUP)  # so that doctor advises this, and not pip


def isolate(runtime: Path) -> None:
    """With a ._pth file, Python ignores the registry, PYTHONPATH and the user's own packages.

    Importing `site` would bring the last back, so we do what pywin32's .pth file would.
    """
    packages = r"Lib\site-packages"
    folders = "DLLs", "Lib", packages, rf"{packages}\win32", rf"{packages}\win32\lib"
    (runtime / f"python{PYTHON.replace('.', '')}._pth").write_text("\n".join(folders))
    for dll in runtime.glob("Lib/site-packages/pywin32_system32/*.dll"):
        shutil.move(dll, runtime)


def add_licences(record: Path, folder: Path) -> None:
    if (record / "licenses").is_dir():
        shutil.copytree(record / "licenses", folder)
        return
    texts = [*record.glob("LICEN[CS]E*"), *record.glob("COPYING*")]
    if not texts:
        sys.exit(f"{record.stem} comes without its licence text, so it cannot be passed on.")
    folder.mkdir()
    for text in texts:
        shutil.copy(text, folder)
