"""Why the functions do not work in Excel: each link from the add-in to a result, in turn."""

import math
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import NormalDist

from pivot_predict.hosts.excel.addin import installation_in
from pivot_predict.hosts.excel.installation import ISOLATED, UDFS, Installation, this_installation
from pivot_predict.hosts.excel.windows import installer, registry, server
from pivot_predict.hosts.report import Finding, HostError

assert sys.platform == "win32"

_INSTALL = "Close Excel, and run: pivot-predict install excel"


def doctor() -> list[Finding]:
    findings = registry.obstacles()
    if not registry.present():
        findings.append(Finding(False, "Excel is not installed.", "Install Excel for Windows."))
    path = installer.addin_path()
    if not path.exists():
        return [*findings, Finding(False, f"There is no add-in at {path}.", _INSTALL)]
    try:
        built = installation_in(path)
    except Exception:  # a damaged zip, project or module: each fails in its own way
        return [*findings, Finding(False, f"The add-in {path} cannot be read.", _INSTALL)]
    findings.append(Finding(True, f"The add-in, version {built.version}, is at {path}."))
    outcome = next(_faults(built, this_installation()), None) or _trial(built)
    findings.append(outcome)
    if _in_onedrive(built.python):
        findings.append(
            Finding(
                outcome.ok,
                f"{built.python} is in OneDrive, which may take its files off this PC or lock "
                "them while it syncs.",
                "Install pivot-predict outside OneDrive. Workbooks may stay there.",
            )
        )
    return findings


def _faults(built: Installation, current: Installation) -> Iterator[Finding]:
    """What can be seen without starting Python, the root cause first."""
    if not built.python.exists():
        yield Finding(False, f"The add-in's Python, {built.python}, has moved or gone.", _INSTALL)
    if built.python != current.python:
        what = f"The add-in starts another Python, {built.python}, than this, {current.python}."
        yield Finding(False, what, _INSTALL)
    for name, old, new in (
        ("pivot-predict", built.version, current.version),
        ("xlwings", built.xlwings_version, current.xlwings_version),
    ):
        if old != new:
            what = f"The add-in was built for {name} {old}, but Python now has {new}."
            yield Finding(False, what, _INSTALL)
    if missing := built.missing_dll():
        fix = f"If antivirus took it, have it allowed. Then run: {installer.REINSTALL_XLWINGS}"
        yield Finding(False, f"xlwings' {missing} is missing.", fix)


def _trial(built: Installation) -> Finding:
    formula = "=PIVOT_PREDICT(10, 0.3, 0.4, 0.975)"
    right = NormalDist(10, math.hypot(0.3, 0.4)).inv_cdf(0.975)
    try:
        with server.started(built) as python:
            got = server.call_udf(python, "PIVOT_PREDICT", (10.0, 0.3, 0.4, 0.975))
    except HostError as error:
        return _why_no_answer(built, str(error))
    if isinstance(got, float) and math.isclose(got, right):
        return Finding(True, f"Through the COM server, {formula} gives {got:.6f}, as it should.")
    what = f"Through the COM server, {formula} gives {got!r} instead of {right:.6f}."
    return Finding(False, what, "Install pivot-predict afresh. If that does not help, report it.")


def _why_no_answer(built: Installation, symptom: str) -> Finding:
    """The server has no window for its messages, so its imports are tried where they show."""
    what = f"The COM server does not work: {symptom}"
    command = [str(built.python.with_name("python.exe")), *ISOLATED, "-c"]
    run = subprocess.run(
        [*command, f"import pythoncom, xlwings.com_server, {UDFS}"],
        capture_output=True,
        text=True,
        errors="replace",
    )
    if run.returncode:
        cause = run.stderr.strip().rpartition("\n")[2]
        fix = (
            "Close Excel, and install pivot-predict again with pip's --force-reinstall, which "
            "also restores xlwings and pywin32. The add-in does not use PYTHONPATH."
        )
        return Finding(False, f"{what} Python says: {cause}", fix)
    fix = (
        "Python itself is sound, so antivirus software or a site policy is the likely cause. "
        f"Ask IT to allow {built.python} and {built.dll64}."
    )
    return Finding(False, what, fix)


def _in_onedrive(path: Path) -> bool:
    roots = map(os.environ.get, ("OneDrive", "OneDriveCommercial", "OneDriveConsumer"))
    return any(path.is_relative_to(root) for root in roots if root)
