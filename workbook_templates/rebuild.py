"""Bring the templates in this folder up to date: python -m workbook_templates.rebuild"""

import math
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from pyopenvba import ExcelFile

from pivot_predict.hosts.excel.forwarders import with_forwarders
from pivot_predict.workbooks.templates import TEMPLATES, build

FOLDER = Path(__file__).parent
# The attributes that say something about a template, and not about the library that wrote it.
TELLING = {"r", "ref", "sqref", "name", "s", "rgb", "formatCode", "width", "ht", "error", "val"}


def built(name: str) -> Iterator[tuple[str, bytes]]:
    """The files of one template: their names and their bytes."""
    for edition in TEMPLATES[name].editions:
        xlsx = build(name, edition=edition)
        if edition == "formulas":
            yield f"{name}.xlsx", xlsx
        else:
            yield f"{name}_addin.xlsx", xlsx
            yield f"{name}_addin.xlsm", with_forwarders(xlsx)


def contents(path: Path) -> Iterator[str | float]:
    """What a workbook holds and how it looks, whatever way it was packed."""
    with zipfile.ZipFile(path) as archive:
        for part in sorted(archive.namelist()):
            if part.startswith("xl/") and part.endswith(".xml") and "theme" not in part:
                for element in ElementTree.fromstring(archive.read(part)).iter():
                    yield from (element.attrib[key] for key in sorted(TELLING & {*element.attrib}))
                    if element.text:
                        yield _number(element.text) if element.tag.endswith("}v") else element.text
    if path.suffix == ".xlsm":
        with ExcelFile(path) as book:
            yield book.vba_modules()["PivotForwarders"]


def _number(text: str) -> str | float:
    try:
        return float(text)
    except ValueError:
        return text


def is_current(path: Path, data: bytes) -> bool:
    """Whether a file holds these contents. Cached numbers may differ in their last digits."""
    if not path.exists():
        return False
    if path.read_bytes() == data:
        return True
    with TemporaryDirectory() as folder:
        fresh = Path(folder, path.name)
        fresh.write_bytes(data)
        old, new = list(contents(path)), list(contents(fresh))
    return len(old) == len(new) and all(
        math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-12) if type(a) is type(b) is float else a == b
        for a, b in zip(old, new, strict=True)
    )


def main() -> None:
    for template in TEMPLATES:
        for name, data in built(template):
            if not is_current(FOLDER / name, data):
                (FOLDER / name).write_bytes(data)
                print(f"Rebuilt {name}")


if __name__ == "__main__":
    main()
