"""The .xlam: a VBA wrapper and the wizard's help for each function in the catalogue."""

import re
from dataclasses import asdict
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from pyopenvba import ExcelFile

from pivot_predict.cells.values import ERRORS
from pivot_predict.hosts.excel import vba
from pivot_predict.hosts.excel.installation import UDFS, Installation
from pivot_predict.hosts.excel.package import saved_with, with_part_edited
from pivot_predict.worksheet.catalogue import FUNCTIONS, PIVOT_WHY
from pivot_predict.worksheet.declaration import Function

_SERVER = "PivotServer"
_BUILT = "\nPrivate Function Built_{0}() As String\n    Built_{0} = {1}\nEnd Function\n"


def build_addin(installation: Installation) -> bytes:
    with TemporaryDirectory() as name, ExcelFile.create_new(Path(name, "blank.xlam")) as book:
        book.vba_project().delete_module("Module1")
        addin = saved_with(book, _modules(installation), Path(name))
    authors = rb"(<dc:creator>|<cp:lastModifiedBy>)[^<]*"
    return with_part_edited(addin, "docProps/core.xml", authors, rb"\1pivot-predict")


def installation_in(addin: Path) -> Installation:
    """What an add-in was built for, read from the very code that Excel will run."""
    with ExcelFile(addin) as book:
        source = book.get_module(_SERVER)
    built = re.findall(r"^    Built_(\w+) = (.*?)^End Function", source, re.DOTALL | re.MULTILINE)
    return Installation(**{field: vba.text_of(expression) for field, expression in built})


def _modules(installation: Installation) -> dict[str, str]:
    built = (_BUILT.format(name, vba.literal(text)) for name, text in asdict(installation).items())
    error_cases = (
        f'        Case "{text}": ErrorOrText = CVErr({number})' for text, number in ERRORS.items()
    )
    return {
        "PivotFunctions": "Option Explicit\n" + "".join(map(_wrapper, FUNCTIONS.values())),
        "PivotCells": vba.module(
            "PivotCells", why=PIVOT_WHY.name, error_cases="\n".join(error_cases)
        ),
        _SERVER: vba.module(
            _SERVER,
            udfs=UDFS,
            dll32=PureWindowsPath(installation.dll32).name,
            dll64=PureWindowsPath(installation.dll64).name,
            built="".join(built),
        ),
        "ThisWorkbook": vba.module(
            "ThisWorkbook", descriptions="\n".join(map(_description, FUNCTIONS.values()))
        ),
    }


def _wrapper(function: Function) -> str:
    arguments = ", ".join(argument.name for argument in function.arguments)
    answer = f'PivotAnswer("{function.name}", Array({arguments}))'
    return vba.procedure(function, f"{function.name} = {answer}")


def _description(function: Function) -> str:
    statements = [
        f"arguments({place}) = {vba.literal(argument.help)}"
        for place, argument in enumerate(function.arguments, 1)
    ]
    describe = f'Describe "{function.name}", {vba.literal(function.help)}'
    if statements:
        statements.insert(0, f"ReDim arguments(1 To {len(function.arguments)})")
        describe += ", arguments"
    return "".join(f"\n    {statement}" for statement in (*statements, describe))
