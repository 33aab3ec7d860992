"""What the installer, its uninstaller and the Start menu run in the bundled Python.

steps.py install LOG | uninstall LOG | check
"""

import io
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path

from pivot_predict.cli import hosts
from pivot_predict.hosts.advice import not_running
from pivot_predict.hosts.examples import failing_example
from pivot_predict.hosts.excel.installation import UDFS, WITHOUT_EXTRAS
from pivot_predict.hosts.report import SetupCheck


def warm_up() -> list[SetupCheck]:
    """Have Python compile what the first formula needs, which would otherwise wait for that."""
    try:
        exec(f"{WITHOUT_EXTRAS}; import xlwings.com_server, {UDFS}")
    except (ImportError, OSError) as error:
        return [not_running(error)]
    return failing_example()


def change(action: str, log: Path) -> int:
    """The Excel add-in goes in even where Excel is not yet, as on a PC that is being prepared."""
    findings = hosts.attempt(action, "excel", if_present=False)
    findings += hosts.attempt(action, "libreoffice", if_present=True)
    if action == "install" and all(finding.ok for finding in findings):
        findings += warm_up()
    with redirect_stdout(io.StringIO()) as said:
        hosts.show(findings)
    print(said.getvalue())
    with log.open("a", encoding="mbcs", errors="replace") as file:
        file.write(said.getvalue())
    return 0 if all(finding.ok for finding in findings) else 1


def check() -> None:
    print("Checking pivot-predict. This can take a minute.\n", flush=True)
    try:
        hosts.run("doctor", None, hosts.FAULT_FOUND)
        print("\nAll is well.")
    finally:
        with suppress(EOFError):
            input("\nPress Enter to close this window.")


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="replace")
    sys.exit(check() if sys.argv[1] == "check" else change(sys.argv[1], Path(sys.argv[2])))
