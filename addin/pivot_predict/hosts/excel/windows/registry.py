"""What the Windows registry says about Excel. Nothing here writes to it."""

import sys
import winreg
from itertools import product

from pivot_predict.hosts.report import Finding

assert sys.platform == "win32"

# Excel 2016 and all later versions keep their settings under 16.0.
_OFFICE = r"Microsoft\Office\16.0"
_TRUST_CENTER = "In Excel, open File > Options > Trust Center > Trust Center Settings"
# A switch that keeps the add-in from loading: its key and value, and its page and label in Excel.
_SWITCHES = (
    (r"Excel\Security", "DisableAllAddins", "Add-ins", "Disable all Application Add-ins"),
    (r"Excel\Security", "RequireAddinSig", "Add-ins", "Require Application Add-ins to be signed"),
    (
        r"Excel\Security\Trusted Locations",
        "AllLocationsDisabled",
        "Trusted Locations",
        "Disable all Trusted Locations",
    ),
)


def present() -> bool:
    return _value(winreg.HKEY_CLASSES_ROOT, r"Excel.Application\CLSID", "") is not None


def obstacles() -> list[Finding]:
    """Settings of the user's or the site's with which Excel will not load the add-in."""
    found = []
    for by_policy, (key, name, page, label) in product((True, False), _SWITCHES):
        root = r"Software\Policies" if by_policy else "Software"
        if _value(winreg.HKEY_CURRENT_USER, rf"{root}\{_OFFICE}\{key}", name):
            fix = (
                "Your site's policy sets this. Ask IT to allow the add-in; the formulas editions "
                "of the workbooks need none."
                if by_policy
                else f"{_TRUST_CENTER} > {page}, and clear that box."
            )
            found.append(Finding(False, f'Excel\'s setting "{label}" blocks the add-in.', fix))
    return found


def _value(root: int, key: str, name: str) -> object:
    try:
        with winreg.OpenKey(root, key) as opened:
            return winreg.QueryValueEx(opened, name)[0]
    except OSError:
        return None
