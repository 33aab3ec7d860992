"""The install, uninstall and doctor commands, for Excel and LibreOffice."""

import importlib
import sys
from types import ModuleType

import click

from pivot_predict.hosts.report import HostError, SetupCheck

FAULT_FOUND, FAILED = 1, 2
NO_HOST = SetupCheck(
    False,
    "Neither Excel for Windows nor LibreOffice was found on this computer.",
    "Install one of them. For more on why one was not found, run: pivot-predict doctor excel "
    "(or libreoffice)",
)


HOSTS = {"excel": "Excel", "libreoffice": "LibreOffice"}
_HOST = click.argument("host", type=click.Choice(list(HOSTS)), required=False)


@click.command(short_help="Add the PIVOT_ functions to Excel or LibreOffice.")
@_HOST
def install(host: str | None) -> None:
    """Add the PIVOT_ functions to the host named, or to each present. Repeat after an upgrade."""
    run("install", host, FAILED)


@click.command(short_help="Remove the PIVOT_ functions.")
@_HOST
def uninstall(host: str | None) -> None:
    """Remove the PIVOT_ functions from Excel or LibreOffice. Workbooks are left alone."""
    run("uninstall", host, FAILED)


@click.command(short_help="Test the add-in, and say how to fix what fails.")
@_HOST
def doctor(host: str | None) -> None:
    """Make a real call in Excel or LibreOffice, and say how to fix what fails."""
    run("doctor", host, FAULT_FOUND)


def setup_of(host: str) -> ModuleType:
    return importlib.import_module(f"pivot_predict.hosts.{host}.setup")


def run(action: str, chosen: str | None, status: int) -> None:
    """One host's failure does not keep the other from its turn."""
    findings = []
    for host in [chosen] if chosen else HOSTS:
        if found := attempt(action, host, if_present=not chosen):
            click.echo(HOSTS[host])
            findings += show(found)
    if action == "doctor" and findings and all(finding.ok for finding in findings):
        from pivot_predict.hosts.examples import failing_example

        findings += show(failing_example())
    if not all(finding.ok for finding in findings or show([NO_HOST])):
        sys.exit(status)


def attempt(action: str, host: str, *, if_present: bool) -> list[SetupCheck]:
    try:
        setup = setup_of(host)
        return [] if if_present and not setup.present() else getattr(setup, action)()
    except HostError as error:
        return [SetupCheck(False, str(error))]
    except (ImportError, OSError) as error:  # a damaged package, or a DLL that a policy refuses
        from pivot_predict.hosts.advice import not_running

        return [not_running(error)]


def show(findings: list[SetupCheck]) -> list[SetupCheck]:
    """With no colour, which the console that a Start-menu entry opens would print as codes."""
    for finding in findings:
        click.echo(f"  {'ok' if finding.ok else 'PROBLEM':8} {finding.what}")
        if finding.fix:
            click.echo(f"  {'next' if finding.ok else 'fix':8} {finding.fix}")
    return findings
