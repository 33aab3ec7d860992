"""pivot-predict-setup.exe on a PC with no Python, from its first run to its removal.

The tests share one installation, and the last removes it.
"""

import json
import shutil
import zipfile

import pytest

from pivot_predict.hosts.excel.addin import installation_in
from pivot_predict.version import __version__
from pivot_predict.workbooks.templates import TEMPLATES
from tests import cases
from tests.hosts.excel.calls import faults, wrong_cases
from tests.rigs import ooxml
from tests.rigs.vba import Excel
from tests.rigs.wine import PROJECT
from tests.rigs.wine_setup import lab_pc

pytestmark = [pytest.mark.wine, pytest.mark.xdist_group("installer")]

LISTING = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\pivot-predict"
IN_USE, NOT_WORKING = 3, 4


@pytest.fixture(scope="module")
def pc():
    with lab_pc("--quick") as rig:
        assert list(rig.drive.rglob("python*.exe")) == []
        rig.move_to(rig.drive / "Prüf labor" / "pivot-predict")
        assert rig.run_setup(f"/D={rig.path(rig.home)}") == 0, rig.log()
        yield rig


def menu(pc):
    return pc.appdata() / "Roaming/Microsoft/Windows/Start Menu/Programs/pivot-predict"


def packages(pc):
    return pc.python.parent / "Lib" / "site-packages"


def test_every_reference_case_holds_through_its_vba_dll_and_com_server(pc):
    assert str(installation_in(pc.addin()).python).startswith(r"C:\Prüf labor\pivot-predict")
    with pc.client() as client:
        excel = Excel(pc.addin(), client)
        assert excel.call("PIVOT_VERSION") == __version__
        assert [wrong for name in cases.NAMES if (wrong := wrong_cases(excel, name))] == []
        client.stop()


def test_its_python_is_deaf_to_the_pcs_own_and_has_no_pip(pc):
    own = pc.appdata() / "Roaming" / "Python" / "Python313" / "site-packages"
    own.mkdir(parents=True)
    code = "import sys, json; print(json.dumps(sys.path))"
    paths = json.loads(pc.run(pc.python, "-c", code).stdout)
    assert all(path.startswith(pc.path(pc.python.parent)) for path in paths)
    assert not (packages(pc) / "pip").exists()


def test_each_part_comes_with_its_licence_and_xlwings_pro_is_not_passed_on(pc):
    licensed = {
        folder.name
        for folder in (pc.python.parent / "licences").iterdir()
        if any(path.is_file() for path in folder.rglob("*"))
    }
    assert {record.stem for record in packages(pc).glob("*.dist-info")} < licensed
    assert {"python", "openssl", "libffi", "ucrt"} < {name.split("-")[0] for name in licensed}
    assert not (packages(pc) / "xlwings" / "pro").exists()


def test_start_menu_has_the_check_and_templates_that_open_as_new_workbooks(pc):
    plain = [name for name, each in TEMPLATES.items() if "formulas" in each.editions]
    labels = {link.stem.lower().replace(" ", "_") for link in menu(pc).iterdir()}
    assert {*plain, "validation_in_excel", "check_my_installation"} < labels
    for name in ("quick_check.xltx", "validation_addin.xltm"):
        template = pc.home / "Templates" / name
        assert b".template." in zipfile.ZipFile(template).read("[Content_Types].xml")
    assert ooxml.validate(template) == []


@pytest.mark.parametrize("out", ["logbook.xlsx", "review.html"])
def test_command_judges_a_file(pc, out):
    shutil.copy(PROJECT / "examples" / "resistivity.csv", pc.folder)
    command = "cmd", "/c", pc.home / "pivot-predict.cmd", "check", "resistivity.csv", "--out", out
    assert "97.0698" in pc.run(*command).stdout  # the mean of NIST's 25 readings
    assert (pc.folder / out).stat().st_size > 10_000


def test_check_my_installation_makes_a_real_call_and_waits_to_be_read(pc):
    pc.run("reg", "add", r"HKCR\Excel.Application\CLSID", "/ve", "/d", "{0}", "/f")
    link = (menu(pc) / "Check my installation.lnk").read_bytes()
    assert 'steps.py" check'.encode("utf-16-le") in link
    said = pc.run(pc.python, pc.python.with_name("steps.py"), "check", check=False).stdout
    assert "gives 10.979982, as it should" in said
    assert said.endswith("Press Enter to close this window.")


def test_doctor_advises_the_installer_and_never_pip(pc):
    [dll] = packages(pc).glob("xlwings32-*.dll")
    taken = dll.rename(pc.folder / dll.name)
    with pc.client() as client:
        advice = " ".join(faults(client.findings("doctor")))
    taken.rename(dll)
    assert "is missing" in advice
    assert "run pivot-predict-setup.exe again" in advice
    assert "pip" not in advice


def test_with_excel_open_or_python_busy_it_says_so_and_changes_nothing(pc):
    before = pc.python.stat().st_ino, pc.addin().read_bytes()
    with pc.client() as client:
        client.open_window("XLMAIN")
        for run in (pc.run_setup, pc.run_uninstaller):
            assert run() == IN_USE
            assert "Excel is open" in pc.log()
        client.close_window()
        assert pc.run_setup() == IN_USE
        assert "pivot-predict is in use" in pc.log()
    assert (pc.python.stat().st_ino, pc.addin().read_bytes()) == before


def test_upgrade_finds_the_folder_and_leaves_nothing_of_the_old_version(pc):
    (packages(pc) / "pivot_predict" / "version.py").write_text('__version__ = "0.0.1"')
    (dropped := packages(pc) / "pivot_predict" / "dropped.py").touch()
    pc.run(pc.python, "-m", "pivot_predict", "install", "excel")
    pc.run("reg", "add", LISTING, "/v", "DisplayVersion", "/d", "0.0.1", "/f")
    assert installation_in(pc.addin()).version == "0.0.1"
    (mine := pc.home / "Templates" / "my log.xlsx").write_text("readings")

    assert pc.run_setup() == 0, pc.log()
    assert installation_in(pc.addin()).version == __version__
    assert __version__ in pc.run("reg", "query", LISTING, "/v", "DisplayVersion").stdout
    assert not dropped.exists()
    assert len(list(pc.drive.rglob("pythonw.exe"))) == 1
    assert mine.read_text() == "readings"
    mine.unlink()
    with pc.client() as client:
        assert Excel(pc.addin(), client).call("PIVOT_VERSION") == __version__
        client.stop()


def test_libreoffice_is_found_and_its_refusal_reported(pc):
    """A mock-up of its folder, with no unopkg."""
    program = pc.drive / "Program Files" / "LibreOffice" / "program"
    program.mkdir(parents=True)
    (program / "bootstrap.ini").write_text("[Bootstrap]\nProductKey=LibreOffice 25.2\n")
    (program / "pythonloader.py").touch()
    status = pc.run_setup()
    shutil.rmtree(program.parent)
    assert status == NOT_WORKING
    assert "Installed the Excel add-in" in pc.log()
    assert "Tools > Extensions > Add" in pc.log()
    kept = zipfile.ZipFile(pc.appdata().with_name("pivot-predict.oxt"))
    assert json.loads(kept.read("bridge.json"))["command"][0] == pc.path(pc.python)


def test_uninstall_takes_all_of_ours_and_none_of_the_users(pc):
    theirs = {pc.home / "a.xlsx", pc.home / "Templates/b.xltx", pc.addin().with_name("c.xlsb")}
    for path in theirs:
        path.write_text("readings")
    assert pc.run_uninstaller() == 0, pc.log()
    left = {*pc.home.rglob("*"), *pc.addin().parent.iterdir()}
    assert left == {*theirs, pc.home / "Templates"}
    assert not menu(pc).exists()
    assert pc.run("reg", "query", LISTING, check=False).returncode
