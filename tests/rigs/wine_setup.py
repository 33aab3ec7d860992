"""A new Wine prefix with no Python in it, and the Windows installer to run there.

PIVOT_SETUP names an installer that is already built. Without it, one is built now.
"""

import json
import os
import re
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.rigs import require
from tests.rigs.wine import PROJECT, UV, Windows, on_host, require_wine

LISTING = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\pivot-predict"


class LabPC(Windows):
    def __init__(self, folder, installer):
        super().__init__(folder)
        self.installer = installer

    def set_up(self):
        self.make_like_windows_10()
        # Windows can be made and found with no display.
        self.run("reg", "add", r"HKCU\Software\Wine\Drivers", "/v", "Graphics", "/d", "null", "/f")
        self.move_to(self.appdata() / "Local" / "Programs" / "pivot-predict")
        on_host(*UV, "pip", "install", "--target", self.folder / "client", "comtypes")

    def move_to(self, home):
        self.home, self.python = home, home / "pivot-runtime" / "python.exe"

    def run_setup(self, *options):
        """The exit status. The options go as they are, since NSIS takes /D= with no quotes."""
        words = " ".join(options).split()
        return self.run(self.installer, "/S", *words, check=False).returncode

    def run_uninstaller(self):
        """The exit status of the command that it lists for deployment tools."""
        self.run("reg", "export", LISTING, self.drive / "listing.reg", "/y")
        listed = (self.drive / "listing.reg").read_text("utf-16")
        command = json.loads(re.search('"QuietUninstallString"=(.*)', listed)[1])
        _, program, options = command.split('"')
        return self.run(program, *options.split(), check=False).returncode

    def log(self):
        [log] = self.drive.glob("users/**/Temp/pivot-predict-setup.log")
        return log.read_text("cp1252")

    def client(self):
        return self.server(self.folder, self.folder / "client")


@contextmanager
def lab_pc(*build_options):
    require_wine()
    with TemporaryDirectory() as name:
        installer = Path(
            os.environ.get("PIVOT_SETUP") or Path(name, "pivot-predict-setup.exe")
        ).resolve()
        if "PIVOT_SETUP" not in os.environ:
            require(shutil.which("makensis"), "needs NSIS")
            builder = PROJECT / "packaging" / "installer.py"
            on_host(sys.executable, builder, "--out", installer, *build_options)
        pc = LabPC(Path(name), installer)
        with pc.running():
            pc.set_up()
        with pc.running():  # the driver is chosen at start-up
            yield pc
