"""Formulas that a program wrote into an .xlsx file, and that no spreadsheet has worked out yet.

The reading library gives such a cell as a blank or as 0, and cannot tell that it holds a formula.
Nor can it tell TRUE from 1 where LibreOffice has saved that as the formula TRUE().
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from functools import reduce
from xml.etree import ElementTree

UNSAVED = "#UNSAVED!"

_FORMULA_END = re.compile(rb"(?:</f>|<f\b[^<>]*/>)(?:<v ?/>|<v></v>|(<v>0</v>))?</c>")
_TRUTH = re.compile(rb">(TRUE|FALSE)\(\)</f>")
_ADDRESS = re.compile(rb'\br="([A-Z]+)(\d+)"')


def _tag(xml: bytes, inside: int) -> bytes:
    start = xml.rfind(b"<c", 0, inside)
    return xml[start : xml.find(b">", start)]


def _placed(tag: bytes, cell: str | bool) -> Iterator[tuple[int, int, str | bool]]:
    if address := _ADDRESS.search(tag):
        column = reduce(lambda total, letter: 26 * total + letter - 64, address[1], 0)
        yield int(address[2]) - 1, column - 1, cell


def misread_cells(data: bytes, sheet: str) -> Iterator[tuple[int, int, str | bool]]:
    """Their rows and columns, from 0, and what they hold. Only .xlsx and .xlsm give any."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
        link = next(value for name, value in entry.items() if name.endswith("}id"))
        part = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        xml = archive.read(posixpath.join("/xl", part).lstrip("/"))
    except (zipfile.BadZipFile, KeyError, StopIteration):
        return
    # A program that asks for a recalculation on opening writes 0 for what it does not know.
    zero_is_unsaved = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    for end in _FORMULA_END.finditer(xml) if b"</f>" in xml else ():
        tag = _tag(xml, end.start())
        is_unsaved = zero_is_unsaved if end[1] else b't="str"' not in tag or b"<v" not in end[0]
        if is_unsaved:
            yield from _placed(tag, UNSAVED)
    for truth in _TRUTH.finditer(xml) if b"E()</f>" in xml else ():
        yield from _placed(_tag(xml, truth.start()), truth[1] == b"TRUE")
