"""What an add-in is tied to: one version of this package, in one Python, with its xlwings."""

import importlib.metadata
import sys
from dataclasses import dataclass
from pathlib import Path

from pivot_predict.version import __version__

ADDIN_NAME = "pivot-predict.xlam"
UDFS = "pivot_predict.udfs"
# With these, neither an environment variable nor the workbook's folder can supply a module.
ISOLATED = ("-E", "-P")


def server_command(python: Path | str) -> str:
    """The command line that starts the COM server. xlwings' DLL fills in $(CLSID)."""
    return f'''"{python}" {" ".join(ISOLATED)} -c "import xlwings; xlwings.serve('$(CLSID)')"'''


@dataclass(frozen=True)
class Installation:
    version: str
    command: str
    dll_folder: str
    xlwings_version: str

    @property
    def python(self) -> Path:
        return Path(self.command.split('"')[1])

    def dll(self, bits: int) -> Path:
        """xlwings' DLL for Excel of 32 or 64 bits. Python's own bits need not match."""
        return Path(self.dll_folder, f"xlwings{bits}-{self.xlwings_version}.dll")

    def missing_dll(self) -> Path | None:
        return next((dll for dll in map(self.dll, (64, 32)) if not dll.exists()), None)


def this_installation() -> Installation:
    """The running Python's. Only xlwings' Windows wheel has the DLLs; its record says where."""
    xlwings = importlib.metadata.distribution("xlwings")
    dlls = (str(file.locate()) for file in xlwings.files or () if file.match("xlwings64-*.dll"))
    folder = next((Path(dll).resolve().parent for dll in dlls), sys.prefix)
    command = server_command(Path(sys.executable).with_name("pythonw.exe"))
    return Installation(__version__, command, str(folder), xlwings.version)
