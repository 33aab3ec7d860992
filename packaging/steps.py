"""What the installer, its uninstaller and the Start menu run in the bundled Python.

steps.py install LOG | uninstall LOG | check
"""

import io
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path

from pivot_predict.cli import hosts
from pivot_predict.hosts.excel.installation import UDFS, WITHOUT_EXTRAS


def warm_up() -> None:
    """Have Python compile what the first formula needs, which would otherwise wait for that."""
    exec(f"{WITHOUT_EXTRAS}; import xlwings.com_server, {UDFS}")
    from pivot_predict.worksheet.catalogue import FUNCTIONS

    for function in FUNCTIONS.values():
        function.call(*function.example)


def change(action: str, log: Path) -> int:
    """The Excel add-in goes in even where Excel is not yet, as on a PC that is being prepared."""
    findings = hosts.attempt(action, "excel", if_present=False)
    findings += hosts.attempt(action, "libreoffice", if_present=True)
    with redirect_stdout(io.StringIO()) as said:
        hosts.show(findings)
    print(said.getvalue())
    with log.open("a", encoding="mbcs", errors="replace") as file:
        file.write(said.getvalue())
    if not all(finding.ok for finding in findings):
        return 1
    if action == "install":
        warm_up()
    return 0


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
