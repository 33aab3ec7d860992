"""The built wheel in Windows Python: its installer, and xlwings' real DLL and COM server.

`excel` runs the installed add-in's own VBA in an interpreter, against that DLL and server.
"""

import json
import shutil
from contextlib import contextmanager
from dataclasses import replace

import pytest

from pivot_predict import udfs
from pivot_predict.hosts.excel.addin import build_addin, installation_in
from pivot_predict.version import __version__
from pivot_predict.worksheet.catalogue import FUNCTIONS
from tests import cases
from tests.hosts.excel.calls import faults, spelt, wrong_cases
from tests.rigs import wine
from tests.rigs.vba import Cells, ComError, Error, Excel, lint

pytestmark = [pytest.mark.wine, pytest.mark.xdist_group("wine")]

EXAMPLE, UPPER = (10, 0.3, 0.4, 0.975), pytest.approx(10.979982, abs=1e-6)
INSTALL = "pivot-predict install excel"
SECURITY = r"Microsoft\Office\16.0\Excel\Security"
CLOUD = r"HKCU\Software\Policies\Microsoft\Cloud\Office\16.0"
DEFENDER = r"HKLM\SOFTWARE\Policies\Microsoft\Windows Defender"
NO_CHILD_PROCESSES = (
    rf"{DEFENDER}\Windows Defender Exploit Guard\ASR\Rules",
    "d4f940ab-401b-4efc-aadc-ad5f3c50688a",
)
WORKING, NAME_ERROR = 'excel(10.979981992270027, "OK")', -2146826259
DENIED = f'excel({NAME_ERROR}, "Could not create Python process. Access is denied.")'


def command(windows, action, **options):
    return windows.run(windows.venv / "Scripts" / "pivot-predict.exe", action, "excel", **options)


def clear_settings(windows):
    for key in (r"HKCU\Software\Microsoft\Office", r"HKCU\Software\Policies", DEFENDER):
        windows.run("reg", "delete", key, "/f", check=False)


@contextmanager
def settings(windows, *entries):
    """Each entry is a key, a name and a value."""
    try:
        for key, name, value in entries:
            kind = "REG_SZ" if isinstance(value, str) else "REG_DWORD"
            windows.run("reg", "add", key, "/v", name, "/t", kind, "/d", str(value), "/f")
        yield
    finally:
        clear_settings(windows)


@pytest.fixture(scope="module")
def windows():
    """A user who has Excel, going by the registry, and has never started it."""
    with wine.windows() as rig:
        shutil.rmtree(rig.addin().parents[1], ignore_errors=True)
        clear_settings(rig)
        rig.run("reg", "add", r"HKCR\Excel.Application\CLSID", "/ve", "/d", "{0}", "/f")
        yield rig


@pytest.fixture(scope="module")
def as_installed(windows):
    assert "Installed the Excel add-in" in command(windows, "install").stdout
    return windows.addin().read_bytes()


@pytest.fixture
def installed(windows, as_installed):
    windows.addin().write_bytes(as_installed)
    return windows.addin()


@pytest.fixture(scope="module")
def client(windows, tmp_path_factory):
    """Excel's place: in the folder of a workbook that came with modules of its own."""
    folder = tmp_path_factory.mktemp("received")
    (folder / "xlwings.py").write_text("raise SystemExit('the wrong xlwings')")
    with windows.server(cwd=folder, PYTHONPATH=wine.windows_path(folder)) as server:
        yield server


@pytest.fixture(scope="module")
def excel(windows, as_installed, client):
    windows.addin().write_bytes(as_installed)
    return Excel(windows.addin(), client)


def test_wheel_names_every_dependency_that_windows_needs(windows):
    assert "No broken requirements" in windows.pip("check").stdout


def test_install_writes_one_sound_file_for_this_python(installed):
    assert [path.name for path in installed.parents[1].rglob("*")] == ["XLSTART", installed.name]
    assert lint(installed) == []
    assert installation_in(installed).command == (
        r'"C:\Prüf labor\venv\Scripts\pythonw.exe" -E -P -c '
        '"import sys; sys.modules.update(matplotlib=None, pandas=None, PIL=None); '
        "import xlwings; xlwings.serve('$(CLSID)')\""
    )


@pytest.mark.parametrize("name", FUNCTIONS)
def test_example_gives_on_windows_what_it_gives_here(excel, name):
    example = FUNCTIONS[name].example
    expected = getattr(udfs, name)(*example)
    assert cases.difference(spelt(excel.call(name, *example)), expected, 1e-9) is None


@pytest.mark.parametrize("name", cases.NAMES)
def test_reference_cases_hold_through_vba_and_com(excel, name):
    assert wrong_cases(excel, name) == {}


def test_blanks_and_errors_old_and_new_cross_com_in_their_places(excel):
    excel.fill(Cells("A1:A4"), [10, None, Error("#N/A"), 10])
    got = excel.call("PIVOT_PREDICT", Cells("A:A"), *EXAMPLE[1:])
    assert got == [[UPPER], [""], [Error("#N/A")], [UPPER], [""]]
    got = excel.call("PIVOT_PREDICT", [[Error("#SPILL!"), 10, True]], *EXAMPLE[1:])
    assert got == [[Error("#SPILL!"), UPPER, Error("#VALUE!")]]


def test_next_formula_works_after_python_has_died(excel, client):
    assert excel.call("PIVOT_VERSION") == __version__
    with pytest.raises(ComError):
        client.crash()
    assert excel.call("PIVOT_PREDICT", *EXAMPLE) == UPPER


def test_exception_in_python_comes_with_the_number_that_the_vba_expects(excel, client):
    excel.call("PIVOT_VERSION")
    with pytest.raises(ComError) as raised:
        client.call(udfs.__name__, "NO_SUCH_FUNCTION", [])
    number, description = raised.value.args
    assert f"PYTHON_EXCEPTION As Long = {number}\r" in excel.modules["PivotServer"]
    assert "AttributeError" in description.splitlines()[0]


def test_import_functions_button_finds_every_function_and_its_help(client, tmp_path):
    source, described = client.imported()
    assert {
        name: (options["Description"], options["ArgumentDescriptions"] or [])
        for name, options in described.items()
    } == {name: (f.help, [each.help for each in f.arguments]) for name, f in FUNCTIONS.items()}
    (tmp_path / "xlwings_udfs.bas").write_text(source)
    assert "Function PIVOT_PREDICT(x1, sigma1, sigma2, q)" in source
    assert lint(tmp_path / "xlwings_udfs.bas", "--fail-level=error") == []


def test_doctor_calls_the_server_but_does_not_pass_an_excel_that_will_not_start(windows, installed):
    run = command(windows, "doctor", check=False)
    assert "gives 10.979982, as it should" in run.stdout
    assert "Excel could not be tried. It did not start" in run.stdout
    assert run.returncode == 1


def test_doctor_passes_once_excel_calculates_even_under_a_rule_with_an_exception(
    windows, client, installed
):
    with settings(windows, (*NO_CHILD_PROCESSES, "1")):
        findings = client.findings("doctor", WORKING)
    assert faults(findings) == []
    assert findings[-1]["what"].startswith("In Excel itself")


@pytest.mark.parametrize(
    ("excel_shows", "words"),
    [
        (DENIED, "Access is denied. Python works outside Excel"),
        (f"excel({NAME_ERROR}, {NAME_ERROR})", "does not run the add-in's macros"),
        ('excel(11.0, "OK")', "gives 11.0 instead of 10.979982"),
    ],
)
def test_doctor_fails_where_only_excel_is_blocked(client, installed, excel_shows, words):
    [fault] = faults(client.findings("doctor", excel_shows))
    assert words in fault


def test_doctor_names_defenders_rule_unless_it_only_audits(windows, client, installed):
    with settings(windows, (*NO_CHILD_PROCESSES, "1")):
        _, rule = faults(client.findings("doctor", DENIED))
    assert "Block all Office applications from creating child processes" in rule
    with settings(windows, (*NO_CHILD_PROCESSES, "2")):
        assert "Defender" not in str(client.findings("install"))


def test_dlls_whole_error_reaches_the_cell(installed, client):
    built = installation_in(installed)
    installed.write_bytes(build_addin(replace(built, command='"C:\\gone.exe"')))
    why = Excel(installed, client).call("PIVOT_WHY", "PIVOT_VERSION")
    assert "Could not create Python process. Error message: File not found." in why


@pytest.mark.parametrize(
    ("field", "old", "new", "cause", "fix"),
    [
        ("command", "venv", "old", "has moved or gone", INSTALL),
        ("command", "pythonw", "python", "starts another Python", INSTALL),
        ("version", __version__, "0.0.1", "built for pivot-predict 0.0.1", INSTALL),
        ("dll64", "64-", "64-1.", "built for xlwings 1.", INSTALL),
        ("dll32", "venv", "old", ".dll is missing", "--force-reinstall xlwings"),
        ("command", "import sys", "raise SystemExit", "COM server does not work", "antivirus"),
    ],
)
def test_doctor_names_the_fault_and_its_fix(client, installed, field, old, new, cause, fix):
    built = installation_in(installed)
    broken = replace(built, **{field: getattr(built, field).replace(old, new)})
    installed.write_bytes(build_addin(broken))
    [fault] = faults(client.findings("doctor"))
    assert cause in fault
    assert fix in fault


@contextmanager
def replaced(windows, module, source):
    path = windows.venv / "Lib" / "site-packages" / module
    original = path.read_bytes()
    path.write_text(source)
    try:
        yield
    finally:
        path.write_bytes(original)


def test_doctor_quotes_python_when_a_package_is_broken_and_blames_onedrive(
    windows, client, installed
):
    with replaced(windows, "pivot_predict/udfs.py", "import lost_in_the_cloud"):
        in_onedrive = r'patch.dict("os.environ", OneDrive="c:\\prüf labor")'
        broken, onedrive = faults(client.findings("doctor", in_onedrive))
    assert "Python says: ModuleNotFoundError: No module named 'lost_in_the_cloud'" in broken
    assert "Install pivot-predict outside OneDrive" in onedrive


@pytest.mark.parametrize("module", ["numpy/_core/multiarray.py", "xlwings/com_server.py"])
def test_application_control_is_recognised_whichever_dll_it_refuses(windows, installed, module):
    error = "DLL load failed while importing x: An Application Control policy has blocked this file"
    with replaced(windows, module, f"raise ImportError({error!r})"):
        run = command(windows, "doctor", check=False)
    assert run.returncode == 1
    assert error in run.stdout
    assert r"Ask IT to allow the programs and DLLs under C:\Prüf labor\venv" in run.stdout
    assert "pip" not in run.stdout


def test_settings_that_block_the_addin_are_named(windows, client, installed):
    policies = r"HKCU\Software\Policies\Microsoft\Office\16.0"
    with settings(
        windows,
        (rf"{CLOUD}\Excel\Security", "requireaddinsig", 1),
        (rf"HKCU\Software\{SECURITY}\Trusted Locations", "AllLocationsDisabled", 1),
        (rf"{policies}\Common", "vbaoff", 1),
        (rf"{policies}\Common\Security\Trusted Locations", "allow user locations", 0),
        (rf"HKCU\Software\{SECURITY}", "DisableAllAddins", 1),
        (rf"{policies}\Excel\Security", "DisableAllAddins", 0),  # overrules the user's own
    ):
        signed, own, vba, locations = faults(client.findings("install"))
    assert "to be signed" in signed
    assert "Cloud" in signed
    assert "Trust Center Settings > Trusted Locations" in own
    assert "Disable VBA" in vba
    assert "allow user locations" in locations
    assert all("Ask IT" in fault for fault in (signed, vba, locations))


def test_install_replaces_an_older_or_damaged_addin(client, installed, as_installed):
    installed.write_bytes(as_installed[:500])
    [fault] = faults(client.findings("doctor"))
    assert "cannot be read" in fault
    assert faults(client.findings("install")) == []
    assert installed.read_bytes() == as_installed


def test_with_excel_open_nothing_is_lost_or_left_behind(client, installed):
    excel_open = f"open({json.dumps(wine.windows_path(installed))})"
    assert faults(client.findings("install", excel_open)) == []  # it is up to date
    installed.write_bytes(b"an older version")
    for action in ("install", "uninstall"):
        [fault] = faults(client.findings(action, excel_open))
        assert "close every Excel window" in fault
    assert installed.read_bytes() == b"an older version"
    assert len(list(installed.parents[1].rglob("*"))) == 2


@pytest.mark.parametrize(
    ("name", "path", "cause"),
    [
        ("executable", r"C:\計測\python.exe", "cannot spell"),
        ("executable", r"C:\$(lab)\python.exe", "cannot spell"),
        ("executable", r"C:\embedded\python.exe", "pythonw.exe is missing"),
        ("base_prefix", r"C:\Program Files\WindowsApps\Python.3.13", "Microsoft Store"),
    ],
)
def test_python_that_excel_could_not_use_is_refused(client, installed, name, path, cause):
    installed.unlink()
    [fault] = faults(client.findings("install", f'patch("sys.{name}", {path!r})'))
    assert cause in fault
    assert not installed.exists()


@pytest.mark.parametrize(("platform", "cause"), [("win-arm64", "ARM64"), ("win32", "32-bit")])
def test_arm_and_32_bit_pythons_are_refused(client, installed, platform, cause):
    installed.unlink()
    for action in ("install", "doctor"):
        built_for = f'patch("sysconfig.get_platform", lambda: {platform!r})'
        [fault] = faults(client.findings(action, built_for))
        assert cause in fault
    assert not installed.exists()


def test_uninstall_leaves_nothing_and_is_safe_twice(windows, client, installed):
    assert "Removed" in command(windows, "uninstall").stdout
    assert list(installed.parent.iterdir()) == []
    assert faults(client.findings("uninstall")) == []
    [fault] = faults(client.findings("doctor"))
    assert INSTALL in fault
