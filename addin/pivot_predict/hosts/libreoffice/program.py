"""The LibreOffice on this computer: where it is, its version, and its two commands."""

import configparser
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pivot_predict.hosts.report import HostError

IDENTIFIER = "org.pivotpredict.extension"
PATIENCE_SECONDS = 120


def usual_places() -> list[Path]:
    """Where LibreOffice's own installers put it, none of which is on PATH."""
    if sys.platform == "win32":
        roots = (os.environ.get(name) for name in ("ProgramW6432", "ProgramFiles(x86)"))
        return [Path(root, "LibreOffice/program/soffice.com") for root in roots if root]
    if sys.platform == "darwin":
        inside = "Applications/LibreOffice.app/Contents/MacOS/soffice"
        return [Path("/", inside), Path.home() / inside]
    return sorted(Path("/opt").glob("libreoffice*/program/soffice"), reverse=True)


def is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def desktop_environment() -> dict[str, str]:
    """The environment as a start from the menu has it, with no other Python in the way."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    return kept if sys.platform == "win32" else kept | {"PATH": os.defpath}


@dataclass(frozen=True)
class Program:
    soffice: Path

    @property
    def resources(self) -> Path:
        folder = self.soffice.parent
        return folder.with_name("Resources") if folder.name == "MacOS" else folder

    @property
    def bootstrap(self) -> Path:
        return self.resources / ("bootstrap.ini" if self.soffice.suffix else "bootstraprc")

    @property
    def version(self) -> tuple[int, ...]:
        settings = configparser.ConfigParser(interpolation=None)
        settings.read(self.bootstrap, "utf-8")
        return tuple(map(int, re.findall(r"\d+", settings["Bootstrap"]["ProductKey"])))

    @property
    def runs_python(self) -> bool:
        return (self.resources / "pythonloader.py").exists()

    def run(
        self, command: str, *arguments: str | Path, environment: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        """Run `soffice` or `unopkg`. On Windows their .com forms wait, and give their output."""
        try:
            return subprocess.run(
                [self.soffice.with_stem(command), *arguments],
                env=environment or desktop_environment(),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=PATIENCE_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise HostError(
                f"LibreOffice's {command} did not run: {error}. Close LibreOffice and try again."
            ) from error

    def unopkg(self, action: str, *arguments: str | Path) -> None:
        """Change the user's extensions. Root has none of its own, and changes everyone's."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            # Its working copies would otherwise stay in the user's profile after an uninstall.
            copies = [f"-env:{x}_EXTENSIONS={Path(folder, x).as_uri()}" for x in ("TMP", "BAK")]
            done = self.run("unopkg", action, *["--shared"] * is_root(), *copies, *arguments)
        if done.returncode:
            said = " ".join(f"{done.stdout} {done.stderr}".split())
            raise HostError(
                f"LibreOffice could not {action} the extension. Close every LibreOffice window "
                f"and try again. It said: {said}"
            )

    def installed_version(self, *, shared: bool) -> str | None:
        """The version of our extension among the user's own, or among everyone's."""
        if is_root() and not shared:
            return None
        listing = self.run("unopkg", "list", *["--shared"] * shared, IDENTIFIER).stdout
        found = re.search(r"Version: (\S+)", listing)
        return found[1] if found else None


def find_program() -> Program | None:
    on_path = shutil.which("soffice.com" if sys.platform == "win32" else "soffice")
    places = [Path(on_path).resolve()] if on_path else []
    programs = map(Program, places + usual_places())
    return next((program for program in programs if program.bootstrap.exists()), None)
