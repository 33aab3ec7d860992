"""run.py install, before it installs anything. CI runs the rest as a user would."""

import pytest

import run


@pytest.mark.parametrize(("built_for", "cause"), [("win-arm64", "ARM64"), ("win32", "32-bit")])
def test_python_that_excel_cannot_use_is_refused_before_pip_runs(
    monkeypatch, tmp_path, built_for, cause
):
    monkeypatch.setattr("sys.platform", "win32")
    monkeypatch.setattr("sysconfig.get_platform", lambda: built_for)
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    installed = []
    monkeypatch.setattr(run, "pip_install", lambda folder, *_: installed.append(folder.parent))
    monkeypatch.setattr(run, "python", lambda *_, **__: 0)
    for host in ([], ["excel"]):
        with pytest.raises(SystemExit, match=f"{cause}.*pivot-predict-setup.exe"):
            run.install(host)
    assert installed == []
    assert run.install(["libreoffice"]) == 0
    assert installed == [tmp_path / "pivot-predict"]
