"""The .xlsm form of an `addin` edition."""

import re
from io import BytesIO
from zipfile import ZipFile

import pytest
import xlsxwriter
from pyopenvba import ExcelFile

from pivot_predict import udfs
from pivot_predict.hosts.excel.forwarders import with_forwarders
from pivot_predict.worksheet.catalogue import FUNCTIONS
from tests.rigs import ooxml
from tests.rigs.vba import Cells, Error, lint, with_errors


@pytest.fixture(scope="module")
def xlsx():
    """Three sheets: with no properties of its own, with some, and hidden."""
    file = BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet("Log").write_formula("A1", "=PIVOT_VERSION()")
        book.add_worksheet("Größen").fit_to_pages(1, 0)
        book.add_worksheet("Hidden").hide()
    return file.getvalue()


@pytest.fixture(scope="module")
def xlsm(xlsx, tmp_path_factory):
    path = tmp_path_factory.mktemp("forwarders") / "log.xlsm"
    path.write_bytes(with_forwarders(xlsx))
    return path


@pytest.fixture
def forward(excel, xlsm):
    """Calls a forwarder. The model has one VBA project, so Run is led to the add-in's module."""

    def run(macro, *arguments):
        name = macro.removeprefix("'pivot-predict.xlam'!")
        assert name != macro
        return excel.app.interpreter.run(name, arguments, module="PivotFunctions")

    excel.load(xlsm)
    excel.offer("Run", run)
    return lambda name, *arguments: excel.call(f"PivotForwarders.{name}", *arguments)


def test_xlsm_is_valid_ooxml_with_clean_vba(xlsm):
    assert ooxml.validate(xlsm) == []
    assert b"sheet.macroEnabled.main" in ZipFile(xlsm).read("[Content_Types].xml")
    assert lint(xlsm) == []


def test_same_workbook_gives_the_same_bytes_whenever_it_is_built(xlsx, xlsm):
    assert with_forwarders(xlsx) == xlsm.read_bytes()
    assert {entry.date_time[0] for entry in ZipFile(xlsm).infolist()} == {1980}


def test_workbook_and_each_sheet_have_their_own_document_module(xlsm):
    package = ZipFile(xlsm)
    parts = ["xl/workbook.xml", *(f"xl/worksheets/sheet{n}.xml" for n in (1, 2, 3))]
    code_names = [re.search(r'codeName="(\w+)"', package.read(p).decode())[1] for p in parts]
    with ExcelFile(xlsm) as book:
        assert book.validate() == []
        assert sorted(book.module_names()) == sorted([*code_names, "PivotForwarders"])
        declared = re.findall(rb"Document=(\w+)/", book.vba_project_bytes())
    assert {name.decode() for name in declared} == set(code_names)


def test_vba_holds_no_path_and_can_start_nothing(xlsm):
    with ExcelFile(xlsm) as book:
        source = "".join(book.vba_modules().values())
    assert not re.search(r"(?i)\\|xlwings|python|\bdeclare|shell|createobject|_open", source)


def test_every_function_is_forwarded_with_its_arguments(excel, forward, server):
    excel.app.workbook.name = "pivot-predict.xlam"
    for name, function in FUNCTIONS.items():
        expected = with_errors(getattr(udfs, name)(*function.example))
        assert forward(name, *function.example) == expected, name
    excel.fill(Cells("A1:A2"), [1, 2])
    assert forward("PIVOT_NEXT_INTERVAL", Cells("A:A"), None, -1) == Error("#NUM!")
    assert server.calls[-1][:4] == [[[1], [2], [None]], None, -1, None]


def test_without_the_addin_cells_show_a_name_error_and_why_gives_the_fix(forward, server):
    assert forward("PIVOT_VERSION") == Error("#NAME?")
    assert forward("PIVOT_WHY", "PIVOT_VERSION").endswith("pivot-predict install excel")
    assert server.calls == []
