"""The Excel form of an `addin` edition: an .xlsm whose functions hand their work to the add-in."""

from pathlib import Path
from tempfile import TemporaryDirectory

from pyopenvba import ExcelFile

from pivot_predict.hosts.excel import vba
from pivot_predict.hosts.excel.installation import ADDIN_NAME
from pivot_predict.hosts.excel.package import saved_with, with_part_edited
from pivot_predict.worksheet.catalogue import FUNCTIONS, PIVOT_WHY
from pivot_predict.worksheet.declaration import Function

_XLSX = rb"application/vnd\.openxmlformats-officedocument\.spreadsheetml\.sheet\.main\+xml"
_XLSM = b"application/vnd.ms-excel.sheet.macroEnabled.main+xml"
_MODULE = "PivotForwarders"


def with_forwarders(xlsx: bytes) -> bytes:
    """The same workbook as an .xlsm. It holds no path, and works on any PC that has the add-in."""
    functions = "".join(map(_forwarder, FUNCTIONS.values()))
    source = vba.module(_MODULE, addin=ADDIN_NAME, why=PIVOT_WHY.name, functions=functions)
    with TemporaryDirectory() as name:
        path = Path(name, "book.xlsm")
        path.write_bytes(with_part_edited(xlsx, "[Content_Types].xml", _XLSX, _XLSM))
        with ExcelFile(path) as book:
            book.add_vba_project()
            return saved_with(book, {_MODULE: source}, Path(name))


def _forwarder(function: Function) -> str:
    name = function.name
    passed = [f"\"'{ADDIN_NAME}'!{name}\"", *(argument.name for argument in function.arguments)]
    return vba.procedure(
        function,
        "If AddInIsOpen() Then",
        f"    {name} = Application.Run({', '.join(passed)})",
        "Else",
        f'    {name} = WithoutAddIn("{name}")',
        "End If",
    )
