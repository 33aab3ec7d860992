"""The built wheel in Windows Python: its installer, and xlwings' real DLL and COM server.

`excel` runs the installed add-in's own VBA in an interpreter, against that DLL and server.
"""

import json
import shutil
from dataclasses import replace

import pytest

from pivot_predict import udfs
from pivot_predict.hosts.excel.addin import build_addin, installation_in
from pivot_predict.version import __version__
from pivot_predict.worksheet.catalogue import FUNCTIONS
from tests import cases
from tests.rigs import wine
from tests.rigs.vba import Cells, ComError, Error, Excel, lint, with_errors

pytestmark = [pytest.mark.wine, pytest.mark.xdist_group("wine")]

EXAMPLE, UPPER = (10, 0.3, 0.4, 0.975), pytest.approx(10.979982, abs=1e-6)
INSTALL = "pivot-predict install excel"
SECURITY = r"Microsoft\Office\16.0\Excel\Security"


def command(windows, action, **options):
    return windows.run(windows.venv / "Scripts" / "pivot-predict.exe", action, "excel", **options)


def clear_settings(windows):
    for root in (r"HKCU\Software", r"HKCU\Software\Policies"):
        windows.run("reg", "delete", rf"{root}\{SECURITY}", "/f", check=False)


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


def faults(findings):
    return [f"{each['what']} {each['fix']}" for each in findings if not each["ok"]]


def test_wheel_names_every_dependency_that_windows_needs(windows):
    assert "No broken requirements" in windows.pip("check").stdout


def test_install_writes_one_sound_file_for_this_python(installed):
    assert [path.name for path in installed.parents[1].rglob("*")] == ["XLSTART", installed.name]
    assert lint(installed) == []
    assert installation_in(installed).command == (
        r'"C:\Prüf labor\venv\Scripts\pythonw.exe" -E -P -c '
        "\"import xlwings; xlwings.serve('$(CLSID)')\""
    )


@pytest.mark.parametrize("name", FUNCTIONS)
def test_example_gives_on_windows_what_it_gives_here(excel, name):
    example = FUNCTIONS[name].example
    expected = getattr(udfs, name)(*example)
    assert cases.difference(spelt(excel.call(name, *example)), expected, 1e-9) is None


def spelt(result):
    """Errors as their text, which no cell may hold in their place."""
    if isinstance(result, list):
        return [spelt(item) for item in result]
    assert with_errors(result) == result
    return result.text if isinstance(result, Error) else result


@pytest.mark.parametrize("name", cases.NAMES)
def test_reference_cases_hold_through_vba_and_com(excel, name):
    def evaluate(value):
        if not isinstance(value, dict):
            return with_errors(value)
        return excel.call(value["call"], *map(evaluate, value["args"]))

    wrong = {
        case["id"]: cases.difference(spelt(evaluate(case)), case["expect"], case.get("tol", 0))
        for case in cases.load(name)
    }
    assert {case: found for case, found in wrong.items() if found} == {}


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


def test_doctor_makes_a_real_call(windows, installed):
    assert "gives 10.979982, as it should" in command(windows, "doctor").stdout


@pytest.mark.parametrize(
    ("field", "old", "new", "cause", "fix"),
    [
        ("command", "venv", "old", "has moved or gone", INSTALL),
        ("command", "pythonw", "python", "starts another Python", INSTALL),
        ("version", __version__, "0.0.1", "built for pivot-predict 0.0.1", INSTALL),
        ("dll64", "64-", "64-1.", "built for xlwings 1.", INSTALL),
        ("dll32", "venv", "old", ".dll is missing", "--force-reinstall xlwings"),
        ("command", "import", "raise SystemExit;", "COM server does not work", "antivirus"),
    ],
)
def test_doctor_names_the_fault_and_its_fix(client, installed, field, old, new, cause, fix):
    built = installation_in(installed)
    broken = replace(built, **{field: getattr(built, field).replace(old, new)})
    installed.write_bytes(build_addin(broken))
    [fault] = faults(client.findings("doctor"))
    assert cause in fault
    assert fix in fault


def test_doctor_quotes_python_when_a_package_is_broken_and_blames_onedrive(
    windows, client, installed
):
    module = windows.venv / "Lib" / "site-packages" / "pivot_predict" / "udfs.py"
    source = module.read_bytes()
    module.write_text("import lost_in_the_cloud")
    try:
        in_onedrive = r'patch.dict("os.environ", OneDrive="c:\\prüf labor")'
        broken, onedrive = faults(client.findings("doctor", in_onedrive))
    finally:
        module.write_bytes(source)
    assert "Python says: ModuleNotFoundError: No module named 'lost_in_the_cloud'" in broken
    assert "Install pivot-predict outside OneDrive" in onedrive


def test_settings_that_block_the_addin_are_named(windows, client, installed):
    for key, name in (
        (rf"HKCU\Software\{SECURITY}\Trusted Locations", "AllLocationsDisabled"),
        (rf"HKCU\Software\Policies\{SECURITY}", "RequireAddinSig"),
    ):
        windows.run("reg", "add", key, "/v", name, "/t", "REG_DWORD", "/d", "1", "/f")
    try:
        policy, own = faults(client.findings("install"))
    finally:
        clear_settings(windows)
    assert "to be signed" in policy
    assert "Ask IT" in policy
    assert "Trust Center Settings > Trusted Locations" in own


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


def test_uninstall_leaves_nothing_and_is_safe_twice(windows, client, installed):
    assert "Removed" in command(windows, "uninstall").stdout
    assert list(installed.parent.iterdir()) == []
    assert faults(client.findings("uninstall")) == []
    [fault] = faults(client.findings("doctor"))
    assert INSTALL in fault
