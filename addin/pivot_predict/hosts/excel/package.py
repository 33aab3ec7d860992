"""Editing an Office Open XML file, with the same bytes every time."""

import re
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from pyopenvba import ExcelFile


def with_part_edited(package: bytes, part: str, pattern: bytes, replacement: bytes) -> bytes:
    edited = BytesIO()
    with ZipFile(BytesIO(package)) as source, ZipFile(edited, "w") as target:
        for entry in source.infolist():
            content = source.read(entry)
            if entry.filename == part:
                content = re.sub(pattern, replacement, content)
            target.writestr(entry, content)
    return edited.getvalue()


def saved_with(book: ExcelFile, modules: Mapping[str, str], scratch: Path) -> bytes:
    """The file, once its VBA project has these modules' source."""
    project = book.vba_project()
    for name, source in modules.items():
        write = book.set_module if name in project.module_names() else project.add_module
        write(name, source.replace("\n", "\r\n"))
    book.save(scratch / "saved")
    return (scratch / "saved").read_bytes()
