"""pivot-predict-setup.exe on a PC with no Python, from its first run to its removal.

The tests share one installation, and the last removes it.
"""

import json
import shutil
import time
import zipfile

import pytest

from pivot_predict.hosts.excel.addin import installation_in
from pivot_predict.version import __version__
from pivot_predict.workbooks.templates import TEMPLATES
from tests import cases
from tests.hosts.excel.calls import faults, wrong_cases
from tests.rigs import ooxml
from tests.rigs.vba import Excel
from tests.rigs.wine import PROJECT, windows_path
from tests.rigs.wine_setup import LISTING, lab_pc

pytestmark = [pytest.mark.wine, pytest.mark.xdist_group("installer")]

NOT_WRITTEN, IN_USE, NOT_WORKING, NO_USER = 2, 3, 4, 5
# In the chosen folder before the installer came.
OTHERS = "uninstall.exe", "Templates/quick_check.xltx"


@pytest.fixture(scope="module")
def pc():
    with lab_pc("--quick") as rig:
        assert list(rig.drive.rglob("python*.exe")) == []
        rig.move_to(rig.drive / "Prüf labor" / "pivot-predict")
        (rig.home / "Templates").mkdir(parents=True)
        for name in OTHERS:
            (rig.home / name).write_text("readings")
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


def test_a_folder_that_cannot_be_written_or_a_system_account_changes_nothing(pc):
    before = pc.run("reg", "query", LISTING).stdout, pc.python.stat().st_ino
    (in_the_way := pc.drive / "taken" / "pivot-runtime").parent.mkdir()
    in_the_way.write_text("readings")
    assert pc.run_setup(r"/D=C:\taken") == NOT_WRITTEN
    assert "could not be written" in pc.log()
    assert [path.read_text() for path in in_the_way.parent.iterdir()] == ["readings"]

    system = r"set APPDATA=%WINDIR%\system32\config\systemprofile\AppData\Roaming"
    (script := pc.drive / "deploy.bat").write_text(
        f'{system}\nstart /wait "" "{windows_path(pc.installer)}" /S\nexit %ERRORLEVEL%\n'
    )
    assert pc.run("cmd", "/c", script, check=False).returncode == NO_USER
    assert "Run it as the user" in pc.log()
    assert (pc.run("reg", "query", LISTING).stdout, pc.python.stat().st_ino) == before


def test_a_dll_that_only_a_calculation_loads_is_named_in_the_log(pc):
    [dll] = packages(pc).glob("scipy/optimize/_zeros.*pyd")
    taken, log = dll.rename(pc.folder / dll.name), pc.drive / "steps.log"
    done = pc.run(pc.python, pc.python.with_name("steps.py"), "install", log, check=False)
    taken.rename(dll)
    assert done.returncode == 1
    assert "_zeros" in log.read_text("cp1252")


def test_upgrade_finds_the_folder_and_leaves_nothing_of_the_old_version(pc):
    (packages(pc) / "pivot_predict" / "version.py").write_text('__version__ = "0.0.1"')
    (dropped := packages(pc) / "pivot_predict" / "dropped.py").touch()
    pc.run(pc.python, "-m", "pivot_predict", "install", "excel")
    pc.run("reg", "add", LISTING, "/v", "DisplayVersion", "/d", "0.0.1", "/f")
    assert installation_in(pc.addin()).version == "0.0.1"
    templates = pc.home / "Templates"
    shipped = {path.name: path.read_bytes() for path in templates.iterdir()}
    for name in "my log.xlsx", "quick_check.xltx":
        (templates / name).write_text("edited")
    (retired := pc.python.parent / "templates" / "retired.xltx").touch()
    shutil.copy2(retired, templates)

    assert pc.run_setup() == 0, pc.log()
    assert installation_in(pc.addin()).version == __version__
    assert __version__ in pc.run("reg", "query", LISTING, "/v", "DisplayVersion").stdout
    assert not dropped.exists()
    assert len(list(pc.drive.rglob("pythonw.exe"))) == 1
    for name in "my log.xlsx", "yours-2-quick_check.xltx":
        assert (templates / name).read_text() == "edited"
        (templates / name).unlink()
    assert {path.name: path.read_bytes() for path in templates.iterdir()} == shipped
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
    edited = pc.home / "Templates" / "measurement_log.xltx"
    theirs = {pc.home / "a.xlsx", edited, pc.addin().with_name("c.xlsb")}
    for path in theirs:
        path.write_text("readings")
    theirs |= {pc.home / "uninstall.exe", pc.home / "Templates" / "yours-1-quick_check.xltx"}
    assert pc.run_uninstaller() == 0, pc.log()
    deadline = time.monotonic() + 30
    while list(pc.home.glob("uninstall-*")) and time.monotonic() < deadline:
        time.sleep(0.1)  # a copy of it deletes it
    left = {*pc.home.rglob("*"), *pc.addin().parent.iterdir()}
    assert left == {*theirs, pc.home / "Templates"}
    assert {path.read_text() for path in theirs} == {"readings"}
    assert not menu(pc).exists()
    assert pc.run("reg", "query", LISTING, check=False).returncode
