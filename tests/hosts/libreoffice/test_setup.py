"""Installing, removing and diagnosing, in a scratch profile and a scratch virtual environment."""

import os
import site
import sys
import venv
import zipfile
from pathlib import Path

import pytest

from pivot_predict.hosts.libreoffice import extension, program, setup
from pivot_predict.hosts.libreoffice.virtual_environment import remove_signpost
from pivot_predict.hosts.report import HostError
from pivot_predict.version import __version__
from tests.rigs.office import require_office, scratch_installation, start_office


@pytest.fixture
def installation(tmp_path, monkeypatch):
    """As if pivot-predict ran in a new environment, whose path is awkward."""
    require_office()
    prefix = tmp_path / "Zoë's lab & co"
    venv.create(prefix, symlinks=True)
    [packages] = prefix.glob("lib/python*/site-packages")
    lines = (f"import site; site.addsitedir({folder!r})\n" for folder in site.getsitepackages())
    (packages / "product.pth").write_text("".join(lines))
    monkeypatch.setattr(sys, "prefix", str(prefix))
    monkeypatch.setattr(sys, "executable", str(prefix / "bin/python"))
    variables = scratch_installation(tmp_path)
    for name, value in (variables | {"PATH": os.defpath}).items():
        monkeypatch.setenv(name, value)
    return variables


def fault():
    *passed, last = setup.doctor()
    assert all(finding.ok for finding in passed)
    assert not last.ok
    return f"{last.what} {last.fix}"


def healthy():
    findings = setup.doctor()
    return all(finding.ok for finding in findings) and "10.979982" in findings[-1].what


def traces(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return [
        path
        for path in files
        if path.name != "log.txt"  # LibreOffice's own history of its extensions
        and ("pivot" in path.name or b"org.pivotpredict" in path.read_bytes().lower())
    ]


@pytest.mark.office
def test_install_over_an_older_version_and_twice_then_uninstall(installation, tmp_path):
    assert "not installed" in fault()
    with pytest.MonkeyPatch.context() as older:
        older.setattr(extension, "__version__", "0.0.1")
        setup.install()
    assert f"version 0.0.1, but pivot-predict is {__version__}" in fault()
    for _ in range(2):
        assert all(finding.ok for finding in setup.install())
        assert healthy()
    assert traces(tmp_path)
    assert [finding.ok for finding in setup.uninstall()] == [True]
    assert "not installed" in fault()
    with start_office(extension=False, environment=installation) as office:
        assert office.functions() == {}  # and a profile forgets what was installed for all users
    assert traces(tmp_path) == []
    assert "was not installed" in setup.uninstall()[0].what


@pytest.mark.office
def test_doctor_names_a_python_that_lost_the_package_or_moved(installation):
    setup.install()
    next(Path(sys.prefix).rglob("product.pth")).unlink()
    assert f"{sys.executable}, cannot load pivot-predict" in fault()
    Path(sys.executable).unlink()
    assert f"{sys.executable}, has moved or gone. {setup.REINSTALL}" in fault()


@pytest.mark.office
def test_doctor_sees_that_another_version_calculates(installation):
    setup.install()
    patch = "import pivot_predict.version as v; v.__version__ = '9.9'\n"
    next(Path(sys.prefix).rglob("product.pth")).with_name("z.pth").write_text(patch)
    assert "calculates with pivot-predict 9.9" in fault()


@pytest.mark.office
def test_our_active_environment_is_harmless_and_another_is_diagnosed(installation, monkeypatch):
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin:{os.defpath}")
    setup.install()
    assert healthy()
    remove_signpost()
    assert f"takes {sys.prefix}/bin/python3 for its own Python" in fault()


@pytest.mark.office
def test_install_while_libreoffice_is_open_works_after_a_restart(installation):
    with start_office(extension=False, environment=installation) as office, office.new() as book:
        book.type("A1", "=1+1")
        assert "start it again" in setup.install()[-1].fix
        assert "Close every LibreOffice window" in fault()
        assert book.value("A1") == 2
    with start_office(extension=False, environment=installation) as office, office.new() as book:
        book.type("A1", "=PIVOT_VERSION()")
        assert healthy()
        assert book.value("A1") == __version__


LAYOUTS = {
    "linux": ("program/soffice", "program/bootstraprc"),
    "darwin": ("Contents/MacOS/soffice", "Contents/Resources/bootstraprc"),
    "win32": ("LibreOffice/program/soffice.com", "LibreOffice/program/bootstrap.ini"),
}


def mock_office(folder, monkeypatch, system="linux", version="25.2", python=True):
    soffice, bootstrap = (folder / name for name in LAYOUTS[system])
    bootstrap.parent.mkdir(parents=True)
    bootstrap.write_text(f"[Bootstrap]\nProductKey=LibreOffice {version}\n")
    if python:
        bootstrap.with_name("pythonloader.py").touch()
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(program, "usual_places", lambda: [folder / "elsewhere/soffice", soffice])
    return soffice


@pytest.mark.parametrize("system", LAYOUTS)
def test_each_systems_layout_is_recognised(tmp_path, monkeypatch, system):
    soffice = mock_office(tmp_path, monkeypatch, system)
    assert setup.fitness(program.find_program()).what == f"LibreOffice 25.2 is in {soffice.parent}."


@pytest.mark.parametrize(
    ("flaw", "words"), [({"version": "7.4"}, "25.2 or later"), ({"python": False}, "python3-uno")]
)
def test_unfit_libreoffice_is_refused_with_the_fix(tmp_path, monkeypatch, flaw, words):
    mock_office(tmp_path, monkeypatch, **flaw)
    assert words in fault()
    with pytest.raises(HostError, match=words):
        setup.install()


def test_untested_version_is_accepted_with_advice(tmp_path, monkeypatch):
    mock_office(tmp_path, monkeypatch, version="24.2")
    finding = setup.fitness(program.find_program())
    assert finding.ok
    assert "untested" in finding.fix


def test_refusal_by_libreoffice_is_passed_on_and_the_extension_kept_to_add_by_hand(
    tmp_path, monkeypatch
):
    unopkg = mock_office(tmp_path, monkeypatch).with_name("unopkg")
    unopkg.write_text("#!/bin/sh\necho 'ERROR: the lock file exists' >&2; exit 1\n")
    unopkg.chmod(0o755)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    with pytest.raises(HostError, match=r"the lock file exists.*Tools > Extensions") as raised:
        setup.install()
    assert str(raised.value).endswith(str(tmp_path / "pivot-predict.oxt"))
    assert "bridge.py" in zipfile.ZipFile(tmp_path / "pivot-predict.oxt").namelist()


def test_missing_libreoffice_is_reported(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(program, "usual_places", list)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert not setup.present()
    assert "not found" in fault()
    assert setup.uninstall()[0].ok
