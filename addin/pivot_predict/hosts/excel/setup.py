"""Installing, removing and checking the add-in. Only Excel for Windows can run it."""

import sys

from pivot_predict.hosts.report import SetupCheck

__all__ = ["doctor", "install", "present", "uninstall"]

if sys.platform == "win32":
    from pivot_predict.hosts.excel.windows.doctor import doctor
    from pivot_predict.hosts.excel.windows.installer import install, uninstall
    from pivot_predict.hosts.excel.windows.registry import present
else:

    def present() -> bool:
        """Excel for Mac does not count: it cannot take the add-in."""
        return False

    def install() -> list[SetupCheck]:
        return [
            SetupCheck(
                False,
                "The Excel add-in needs Excel for Windows. Excel for Mac and Excel on the web "
                "cannot run the PIVOT_ functions.",
                "The formulas editions of the workbooks work in any Excel, with nothing installed: "
                "pivot-predict new measurement_log log.xlsx. For the PIVOT_ functions on this "
                "computer, use LibreOffice: pivot-predict install libreoffice",
            )
        ]

    doctor = install

    def uninstall() -> list[SetupCheck]:
        return [SetupCheck(True, "There is no Excel add-in to remove: it is for Windows only.")]
