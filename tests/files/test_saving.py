from pathlib import Path

import pytest

from pivot_predict.files.saving import SaveError, check_writable, save_all


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_file_is_replaced_only_by_force(tmp_path):
    (path := tmp_path / "log.csv").write_bytes(b"old")
    with pytest.raises(SaveError, match=r"already exists.*--force"):
        save_all({path: lambda: b"new"}, force=False)
    assert contents(tmp_path) == {"log.csv": b"old"}
    save_all({path: lambda: b"new"}, force=True)
    assert contents(tmp_path) == {"log.csv": b"new"}


def test_an_interrupted_set_leaves_nothing(tmp_path):
    def interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        save_all({tmp_path / "a": lambda: b"new", tmp_path / "b": interrupted}, force=False)
    assert contents(tmp_path) == {}


def test_a_file_that_windows_holds_open_undoes_the_whole_set(tmp_path, monkeypatch):
    for name in "ac":
        (tmp_path / name).write_bytes(b"old")
    replace = Path.replace

    def as_on_windows(draft, place):
        if place.name == "c":
            raise PermissionError(13, "Access is denied")
        return replace(draft, place)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(SaveError, match=r"c cannot be written.*open in another program"):
        save_all({tmp_path / name: lambda: b"new" for name in "abc"}, force=True)
    assert contents(tmp_path) == {"a": b"old", "c": b"old"}


@pytest.mark.parametrize("lock", ["~$log.xlsx", ".~lock.log.xlsx#"])
def test_a_workbook_open_in_a_spreadsheet_is_not_replaced(tmp_path, lock):
    for name in ("log.xlsx", lock):
        (tmp_path / name).touch()
    with pytest.raises(SaveError, match="open in a spreadsheet"):
        check_writable([tmp_path / "log.xlsx"], force=True)


def test_the_input_is_never_replaced_under_any_name(tmp_path):
    (source := tmp_path / "log.csv").touch()
    (alias := tmp_path / "alias.csv").hardlink_to(source)
    with pytest.raises(SaveError, match="the file being read"):
        check_writable([alias], force=True, sources=[source])
