"""The .xlam as a file: valid, clean VBA, and help for the function wizard."""

import re
import sys
from dataclasses import replace
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyopenvba import ExcelFile
from pyopenvba.apps.excel import ExcelApplication
from pyopenvba.exceptions import VBARuntimeError

from pivot_predict.hosts.excel import setup, vba
from pivot_predict.hosts.excel.addin import build_addin, installation_in
from pivot_predict.hosts.excel.installation import this_installation
from pivot_predict.worksheet.catalogue import FUNCTIONS
from tests.rigs import ooxml
from tests.rigs.vba import lint

TEXT = st.text(st.characters(codec="utf-8") | st.sampled_from('"&_$( \n'), max_size=255)


def test_addin_is_valid_ooxml_with_a_consistent_project(addin):
    assert ooxml.validate(addin) == []
    with ExcelFile(addin) as book:
        assert book.validate() == []
    assert b"addin.macroEnabled" in ZipFile(addin).read("[Content_Types].xml")


def test_linter_finds_nothing_in_the_vba(addin):
    assert lint(addin) == []


def test_building_again_gives_the_same_bytes(addin):
    assert build_addin(this_installation()) == addin.read_bytes()


def test_source_is_ascii_in_lines_that_vba_can_take(excel):
    source = "".join(excel.modules.values())
    assert source.isascii()
    assert max(map(len, source.splitlines())) <= 1023


def test_other_workbooks_can_reach_only_the_declared_functions(excel):
    shared = [text for text in excel.modules.values() if "Option Private Module" not in text]
    procedures = r"^(?:Public )?(?:Declare PtrSafe )?(?:Function|Sub) (\w+)"
    assert re.findall(procedures, "".join(shared), re.MULTILINE) == list(FUNCTIONS)


def test_paths_come_back_from_the_addin_as_they_went_in(tmp_path):
    folder = "C:\\Users\\Zoë O'Neil & Søn $why\\計測"
    built = replace(this_installation(), command=f'"{folder}\\pythonw.exe" -c "1"')
    built = replace(built, dll64=f"{folder}\\xlwings64-1.2.dll")
    (tmp_path / "a.xlam").write_bytes(build_addin(built))
    assert installation_in(tmp_path / "a.xlam") == built


@given(TEXT)
def test_text_in_vba_stays_text(text):
    app = ExcelApplication()
    app.add_workbook()
    app.add_module(f"Function Words()\n    Words = {vba.literal(text)}\nEnd Function\n")
    spelt = app.run("Words").encode("utf-16", "surrogatepass").decode("utf-16")
    assert spelt == vba.text_of(vba.literal(text)) == text
    assert vba.literal(text).count("\n") < 25


@pytest.mark.parametrize("needs", ["nothing", "the add-in in view", "a workbook"])
def test_wizard_gets_its_help_once_and_the_addin_is_hidden_again(excel, needs):
    described, activated = [], False

    def hidden():
        return excel.app.run("ThisWorkbook.Hidden")

    def macro_options(macro, description, category, arguments):
        if {"the add-in in view": hidden(), "a workbook": not activated}.get(needs):
            raise VBARuntimeError(1004, "Cannot edit a macro on a hidden workbook.")
        described.append((macro, description, category, getattr(arguments, "items", [])))

    names = ("Macro", "Description", "Category", "ArgumentDescriptions")
    excel.offer("MacroOptions", macro_options, *names)
    # The interpreter has no WithEvents, so Activated raises the event while it is listened for.
    source = excel.modules["ThisWorkbook"].replace("WithEvents ", "")
    source += "Sub Activated()\nIf Not host Is Nothing Then host_WorkbookActivate Me\nEnd Sub\n"
    # Nor has its workbook an IsAddin, so a variable stands in.
    source = source.replace("ThisWorkbook.IsAddin = ", "inView = Not ")
    source = source.replace("Private host", "Private inView As Boolean, host")
    source += "Function Hidden()\nHidden = Not inView\nEnd Function\n"
    excel.app.workbook.name = "pivot-predict.xlam"
    excel.app.add_module(source, name="ThisWorkbook", kind="document")
    excel.app.run("ThisWorkbook.Workbook_Open")
    assert bool(described) == (needs != "a workbook")

    activated = True
    for _ in range(2):
        excel.app.run("ThisWorkbook.Activated")
    assert hidden()
    assert described == [
        (f"'pivot-predict.xlam'!{name}", f.help, "pivot-predict", [a.help for a in f.arguments])
        for name, f in FUNCTIONS.items()
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows can run the add-in")
def test_other_systems_are_told_what_works_instead():
    for [finding] in (setup.install(), setup.doctor()):
        assert not finding.ok
        assert "Excel for Windows" in finding.what
        assert "formulas editions" in finding.fix
        assert "install libreoffice" in finding.fix
    assert setup.uninstall()[0].ok


@pytest.mark.skipif(sys.platform == "win32", reason="Windows can run the add-in")
def test_excel_for_mac_is_no_host_so_a_bare_install_passes_it_by(monkeypatch):
    with monkeypatch.context() as mac:
        mac.setattr("pathlib.Path.exists", lambda _: True)
        present = setup.present()
    assert not present
