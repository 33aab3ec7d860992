"""Why the functions do not work in Excel: each link from the add-in to a result, in turn."""

import math
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import NormalDist

from pivot_predict.hosts.advice import NO_ADD_IN_NEEDED, blocked, install_again, restore
from pivot_predict.hosts.excel.addin import installation_in
from pivot_predict.hosts.excel.installation import (
    ISOLATED,
    UDFS,
    WITHOUT_EXTRAS,
    Installation,
    this_installation,
)
from pivot_predict.hosts.excel.interpreter import refusal
from pivot_predict.hosts.excel.windows import application, installer, registry, server
from pivot_predict.hosts.report import HostError, SetupCheck

assert sys.platform == "win32"

_INSTALL = install_again("Excel")
_ARGUMENTS = 10.0, 0.3, 0.4, 0.975
_FORMULA = "=PIVOT_PREDICT({:g}, {:g}, {:g}, {:g})".format(*_ARGUMENTS)
_RIGHT = NormalDist(10, math.hypot(0.3, 0.4)).inv_cdf(0.975)


def doctor() -> list[SetupCheck]:
    if reason := refusal():
        return [SetupCheck(False, reason)]
    settings, rules = registry.obstacles(), registry.defender_rules()
    path = installer.addin_path()
    if not path.exists():
        return [*settings, *rules, SetupCheck(False, f"There is no add-in at {path}.", _INSTALL)]
    try:
        built = installation_in(path)
    except Exception:  # a damaged zip, project or module: each fails in its own way
        return [
            *settings,
            *rules,
            SetupCheck(False, f"The add-in {path} cannot be read.", _INSTALL),
        ]
    outcome = next(_faults(built, this_installation()), None) or _server_trial(built)
    findings = [SetupCheck(True, f"The add-in, version {built.version}, is at {path}."), outcome]
    if not registry.present():
        findings.append(SetupCheck(False, "Excel is not installed.", "Install Excel for Windows."))
    elif outcome.ok:
        findings.append(_excel_trial(path, explained=bool(settings or rules)))
    # If Excel has started Python, then IT has made an exception to the rules.
    findings += settings + (rules if not all(finding.ok for finding in findings) else [])
    if _in_onedrive(built.python):
        findings.append(
            SetupCheck(
                outcome.ok,
                f"{built.python} is in OneDrive, which may take its files off this PC or lock "
                "them while it syncs.",
                "Install pivot-predict outside OneDrive. Workbooks may stay there.",
            )
        )
    return findings


def _faults(built: Installation, current: Installation) -> Iterator[SetupCheck]:
    """What can be seen without starting Python, the root cause first."""
    if not built.python.exists():
        yield SetupCheck(
            False, f"The add-in's Python, {built.python}, has moved or gone.", _INSTALL
        )
    if built.python != current.python:
        what = f"The add-in starts another Python, {built.python}, than this, {current.python}."
        yield SetupCheck(False, what, _INSTALL)
    for name, old, new in (
        ("pivot-predict", built.version, current.version),
        ("xlwings", built.xlwings_version, current.xlwings_version),
    ):
        if old != new:
            what = f"The add-in was built for {name} {old}, but Python now has {new}."
            yield SetupCheck(False, what, _INSTALL)
    if missing := built.missing_dll():
        fix = f"If antivirus took it, have it allowed first. {restore('xlwings')}"
        yield SetupCheck(False, f"xlwings' {missing} is missing.", fix)


def _server_trial(built: Installation) -> SetupCheck:
    try:
        with server.started(built) as python:
            got = server.call_udf(python, "PIVOT_PREDICT", _ARGUMENTS)
    except HostError as error:
        return _why_no_answer(built, str(error))
    return _judged("Through the COM server", got)


def _judged(where: str, got: object) -> SetupCheck:
    if isinstance(got, float) and math.isclose(got, _RIGHT):
        return SetupCheck(True, f"{where}, {_FORMULA} gives {got:.6f}, as it should.")
    what = f"{where}, {_FORMULA} gives {got!r} instead of {_RIGHT:.6f}."
    return SetupCheck(False, what, f"{restore()} If that does not help, report it.")


def _why_no_answer(built: Installation, symptom: str) -> SetupCheck:
    """The server has no window for its messages, so its imports are tried where they show."""
    what = f"The COM server does not work: {symptom}"
    if fix := blocked(symptom):
        return SetupCheck(False, what, fix)
    imports = f"{WITHOUT_EXTRAS}; import pythoncom, xlwings.com_server, {UDFS}"
    command = [str(built.python.with_name("python.exe")), *ISOLATED, "-c", imports]
    run = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if run.returncode:
        cause = run.stderr.strip().rpartition("\n")[2]
        return SetupCheck(False, f"{what} Python says: {cause}", blocked(run.stderr) or restore())
    fix = (
        "Python itself is sound, so antivirus software or a site policy is the likely cause. "
        f"Ask IT to allow {built.python} and {built.dll64}."
    )
    return SetupCheck(False, what, fix)


def _excel_trial(addin: Path, *, explained: bool) -> SetupCheck:
    """Policies bind Excel and not us, so only Excel can show that the functions work in it."""
    try:
        got, why = application.calculated(addin, (_FORMULA, '=PIVOT_WHY("PIVOT_VERSION")'))
    except HostError as error:
        fix = f"Start Excel, answer whatever it asks, and type {_FORMULA}, which is {_RIGHT:.2f}."
        return SetupCheck(False, f"Excel could not be tried. {error}", fix)
    if why == "OK":
        return _judged("In Excel itself", got)
    if isinstance(why, str):
        what = f"In Excel itself, the add-in loads but cannot use Python. It says: {why}"
        fix = blocked(why) or (
            "Python works outside Excel, so a site policy or antivirus software stops Excel from "
            'starting it. "Access denied" is Microsoft Defender\'s rule against Office starting '
            f"programs. Ask IT for an exception for {sys.prefix}. {NO_ADD_IN_NEEDED}"
        )
    else:
        what = "Excel itself does not run the add-in's macros."
        fix = (
            "In Excel, look under File > Options > Add-ins > Manage: Disabled Items, and check "
            f"that the Trust Center lists {addin.parent} as a trusted location. If you may not "
            f"change that, ask IT. {NO_ADD_IN_NEEDED}"
        )
    return SetupCheck(False, what, "See the next problem." if explained else fix)


def _in_onedrive(path: Path) -> bool:
    roots = map(os.environ.get, ("OneDrive", "OneDriveCommercial", "OneDriveConsumer"))
    return any(path.is_relative_to(root) for root in roots if root)
