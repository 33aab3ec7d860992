"""The command as a process of its own: what it loads, and what reaches a console or a pipe."""

import json
import os
import subprocess
import sys
import time

import pytest

from pivot_predict import __version__
from pivot_predict.cli import messages
from tests.cli.samples import EXAMPLE, STEADY, table

HOSTILE = "[/bold]質量\x1b[2J:smile:"


def command(*arguments, python=(), **options):
    line = [sys.executable, *python, "-m", "pivot_predict", *map(str, arguments)]
    return subprocess.run(line, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "xlwings"}),
        (["check", EXAMPLE], {"xlwings", "xlsxwriter", "scipy.stats"}),
    ],
)
def test_a_command_loads_only_what_it_needs(arguments, unwanted):
    done = command(*arguments, python=["-X", "importtime"], text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "pivot_predict.cli.app" in loaded) == (0, True)
    assert not loaded & unwanted


def test_the_version_is_shown(run):
    assert run("--version").stdout == f"pivot-predict {__version__}\n"


def test_users_text_survives_a_windows_pipe_and_cannot_steer_a_terminal(tmp_path):
    (path := tmp_path / "log.csv").write_text(table(**{HOSTILE: [*STEADY, f"?{HOSTILE}"]}), "utf-8")
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = command("check", path, env=windows)
    assert done.returncode == 1
    assert done.stdout.count(rb"[/bold]\u8cea\u91cf\x1b[2J:") == 3
    assert b"\x1b" not in done.stdout + done.stderr
    printed = command("check", path, "--json", env=windows).stdout.decode("ascii")
    assert json.loads(printed)["logs"][0]["name"] == HOSTILE


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe otherwise")
def test_a_closed_pipe_does_not_change_the_exit_status():
    reading, writing = os.pipe()
    os.close(reading)
    done = command("check", EXAMPLE, stdout=writing, stderr=writing)
    os.close(writing)
    assert done.returncode == 0


def test_a_notice_is_broken_between_words_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "20")
    messages.tell("For the lot, add --carry-sd.")
    assert capsys.readouterr().err == "For the lot, add\n  --carry-sd.\n"


def test_an_interruption_is_not_taken_for_a_verdict(run, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("pivot_predict.cli.check.findings", interrupt)
    assert run("check", EXAMPLE).exit_code == 130


def test_long_work_reports_its_step(capsys, monkeypatch):
    monkeypatch.setattr(messages, "_SECONDS_BETWEEN_LINES", 0.01)
    said, deadline = "", time.monotonic() + 10
    with messages.progress() as step:
        step("Judging Cu")
        while "Judging Cu ..." not in said and time.monotonic() < deadline:
            time.sleep(0.01)
            said += capsys.readouterr().err
    assert "Judging Cu ..." in said
