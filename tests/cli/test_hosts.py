"""The install, uninstall and doctor commands, with stand-ins for the two hosts."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from pivot_predict.cli import hosts
from pivot_predict.cli.app import app
from pivot_predict.hosts.report import HostError, SetupCheck
from pivot_predict.worksheet.catalogue import FUNCTIONS

ACTIONS = "install", "uninstall", "doctor"


def working():
    return [SetupCheck(True, "It works.")]


def faulty():
    return [SetupCheck(False, "It has moved.", "Install it again.")]


def refusing():
    raise HostError("Excel is open. Close it.")


@pytest.fixture
def run(monkeypatch):
    def invoke(*words, **present):
        def setup_of(host):
            actions = dict.fromkeys(ACTIONS, present.get(host, faulty))
            return SimpleNamespace(present=lambda: host in present, **actions)

        monkeypatch.setattr(hosts, "setup_of", setup_of)
        return CliRunner().invoke(app, words)

    return invoke


@pytest.mark.parametrize("action", ACTIONS)
def test_with_no_host_named_only_those_present_are_used(run, action):
    result = run(action, libreoffice=working)
    assert result.exit_code == 0
    assert result.output.split() == ["LibreOffice", "ok", "It", "works."]


def test_named_host_is_used_alone_in_any_case(run):
    assert run("install", "LibreOffice", excel=refusing, libreoffice=working).exit_code == 0


def test_failure_in_one_host_does_not_stop_the_other(run):
    result = run("install", excel=refusing, libreoffice=working)
    assert result.exit_code == 2
    assert "Close it." in result.output
    assert "It works." in result.output


def test_doctor_prints_the_fix_and_fails(run):
    result = run("doctor", "excel")
    assert result.exit_code == 1
    assert "Install it again." in result.output


def test_doctor_finds_a_refused_dll_that_its_trial_call_does_not_load(run, monkeypatch):
    def refused(*_):
        raise ImportError("DLL load failed: An Application Control policy has blocked this file.")

    monkeypatch.setitem(FUNCTIONS, "PIVOT_GUARD", replace(FUNCTIONS["PIVOT_GUARD"], body=refused))
    result = run("doctor", excel=working)
    assert result.exit_code == 1
    assert "PIVOT_GUARD does not work" in result.output
    assert "Ask IT" in result.output


def test_no_host_at_all_is_a_failure_to_install(run):
    result = run("install")
    assert result.exit_code == 2
    assert "Neither" in result.output
