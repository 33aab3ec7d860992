"""What an add-in is tied to: one version of this package, in one Python, with its xlwings."""

import importlib.metadata
import sys
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from pivot_predict.version import __version__

ADDIN_NAME = "pivot-predict.xlam"
UDFS = "pivot_predict.udfs"
# With these, neither an environment variable nor the workbook's folder can supply a module.
ISOLATED = ("-E", "-P")
# Importing xlwings imports these if it can, which would double the wait for the first result.
WITHOUT_EXTRAS = "import sys; sys.modules.update(matplotlib=None, pandas=None, PIL=None)"
_SERVE = f"{WITHOUT_EXTRAS}; import xlwings; xlwings.serve('$(CLSID)')"  # the DLL fills in CLSID


@dataclass(frozen=True)
class Installation:
    """The DLLs are xlwings', for Excel of 32 and of 64 bits."""

    version: str
    command: str
    dll32: str
    dll64: str

    @property
    def python(self) -> Path:
        return Path(self.command.split('"')[1])

    @property
    def xlwings_version(self) -> str:
        return PureWindowsPath(self.dll64).stem.partition("-")[2]

    def missing_dll(self) -> str | None:
        return next((dll for dll in (self.dll64, self.dll32) if not Path(dll).exists()), None)


def this_installation() -> Installation:
    """The running Python's. Only xlwings' Windows wheel has the DLLs; its record says where."""
    xlwings = importlib.metadata.distribution("xlwings")
    recorded = {file.name: str(file.locate()) for file in xlwings.files or ()}
    names = (f"xlwings{bits}-{xlwings.version}.dll" for bits in (32, 64))
    dlls = (str(Path(sys.prefix, recorded.get(name, name)).resolve()) for name in names)
    python = Path(sys.executable).with_name("pythonw.exe")
    return Installation(__version__, f'"{python}" {" ".join(ISOLATED)} -c "{_SERVE}"', *dlls)
