"""The install, uninstall and doctor commands, for Excel and LibreOffice."""

import importlib
from enum import StrEnum
from types import ModuleType
from typing import Annotated

import typer

from pivot_predict.hosts.report import Finding, HostError

FAULT_FOUND, FAILED = 1, 2
NO_HOST = Finding(
    False,
    "Neither Excel for Windows nor LibreOffice was found on this computer.",
    "Install one of them. For more on why one was not found, run: pivot-predict doctor excel "
    "(or libreoffice)",
)


class Host(StrEnum):
    Excel = "excel"
    LibreOffice = "libreoffice"


Chosen = Annotated[
    Host | None,
    typer.Argument(
        case_sensitive=False, show_default=False, help="Leave out for each that is present."
    ),
]


def install(host: Chosen = None) -> None:
    """Add the PIVOT_ functions to Excel or LibreOffice. Run it again after an upgrade."""
    run("install", host, FAILED)


def uninstall(host: Chosen = None) -> None:
    """Remove the PIVOT_ functions from Excel or LibreOffice. Workbooks are left alone."""
    run("uninstall", host, FAILED)


def doctor(host: Chosen = None) -> None:
    """Make a real call through Excel's server or LibreOffice, and say how to fix what fails."""
    run("doctor", host, FAULT_FOUND)


def setup_of(host: Host) -> ModuleType:
    return importlib.import_module(f"pivot_predict.hosts.{host}.setup")


def run(action: str, chosen: Host | None, status: int) -> None:
    """One host's failure does not keep the other from its turn."""
    hosts = [chosen] if chosen else [host for host in Host if setup_of(host).present()]
    findings = []
    for host in hosts:
        typer.secho(host.name, bold=True)
        try:
            found = getattr(setup_of(host), action)()
        except HostError as error:
            found = [Finding(False, str(error))]
        findings += show(found)
    if not all(finding.ok for finding in findings or show([NO_HOST])):
        raise typer.Exit(status)


def show(findings: list[Finding]) -> list[Finding]:
    for finding in findings:
        mark, colour = ("ok", "green") if finding.ok else ("PROBLEM", "red")
        typer.echo(f"  {typer.style(f'{mark:8}', fg=colour)} {finding.what}")
        if finding.fix:
            typer.echo(f"  {'next' if finding.ok else 'fix':8} {finding.fix}")
    return findings
