"""Let LibreOffice be started from a terminal in which our virtual environment is active.

A Linux distribution's LibreOffice takes its Python's surroundings from the first python3 on PATH.
In a virtual environment it then cannot import `uno`, and a workbook that calls the extension fails
to load, with no message. A .pth file there shows LibreOffice, and nothing else, the way to `uno`.
"""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

SIGNPOST = "pivot_predict_libreoffice.pth"
WHERE_IS_UNO = "import sys, uno; print('python%d.%d' % sys.version_info[:2]); print(uno.__file__)"


def add_signpost() -> None:
    system_python = shutil.which("python3", path=os.defpath)
    if sys.platform != "linux" or sys.prefix == sys.base_prefix or not system_python:
        return
    asked = subprocess.run([system_python, "-I", "-c", WHERE_IS_UNO], capture_output=True)
    if asked.returncode:  # this LibreOffice brings its own Python, and finds `uno` beside it
        return
    version, uno = os.fsdecode(asked.stdout).splitlines()
    # The folder is named for LibreOffice's version of Python, which need not be ours.
    folder = Path(sys.prefix, "lib", version, "site-packages")
    with suppress(OSError):  # the extension works without it, and doctor tells when it matters
        folder.mkdir(parents=True, exist_ok=True)
        (folder / SIGNPOST).write_text(
            f"import sys; sys.path += [{str(Path(uno).parent)!a}] "
            "if 'pyuno' in sys.builtin_module_names else []\n"
        )


def remove_signpost() -> None:
    for signpost in Path(sys.prefix).glob(f"lib/python*/site-packages/{SIGNPOST}"):
        with suppress(OSError):  # another user's file, or a folder that holds more
            signpost.unlink()
            os.removedirs(signpost.parent)
