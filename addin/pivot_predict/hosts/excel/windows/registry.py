"""What the Windows registry says about Excel. Nothing here writes to it."""

import sys
import winreg
from dataclasses import dataclass

from pivot_predict.hosts.advice import NO_ADD_IN_NEEDED
from pivot_predict.hosts.report import SetupCheck

assert sys.platform == "win32"

_USER, _MACHINE = winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE
# The first of these that has a setting decides. Excel 2016 and all later versions use 16.0.
_OWN_SETTINGS = _USER, r"Software\Microsoft\Office\16.0"
_ROOTS = (
    (_USER, r"Software\Policies\Microsoft\Cloud\Office\16.0"),
    (_MACHINE, r"Software\Policies\Microsoft\Office\16.0"),
    (_USER, r"Software\Policies\Microsoft\Office\16.0"),
    _OWN_SETTINGS,
    (_MACHINE, r"Software\Microsoft\Office\16.0"),
)
_TRUST_CENTER = "In Excel, open File > Options > Trust Center > Trust Center Settings"


@dataclass(frozen=True)
class _Switch:
    """A setting that keeps the add-in from loading. `page` is where a user can clear it."""

    key: str
    name: str
    label: str
    page: str = ""
    blocks_at: str = "1"


_SWITCHES = (
    _Switch(r"Excel\Security", "DisableAllAddins", "Disable all Application Add-ins", "Add-ins"),
    _Switch(
        r"Excel\Security", "RequireAddinSig", "Require Application Add-ins to be signed", "Add-ins"
    ),
    _Switch(
        r"Excel\Security\Trusted Locations",
        "AllLocationsDisabled",
        "Disable all Trusted Locations",
        "Trusted Locations",
    ),
    _Switch("Common", "vbaoff", "Disable VBA for Office applications"),
    _Switch(
        r"Common\Security\Trusted Locations",
        "allow user locations",
        "Allow mix of policy and user locations: Disabled",
        blocks_at="0",
    ),
)

_DEFENDER = r"SOFTWARE\Policies\Microsoft\Windows Defender\Windows Defender Exploit Guard\ASR\Rules"
# From Microsoft's "Attack surface reduction rules reference".
_DEFENDER_RULES = {
    "D4F940AB-401B-4EFC-AADC-AD5F3C50688A": (
        "Block all Office applications from creating child processes"
    ),
    "92E97FA1-2EDF-4476-BDD6-9DD0B4DDDC7B": "Block Win32 API calls from Office macros",
}
_BLOCK, _WARN = "1", "6"  # a warning blocks too, until the user lifts it for a day


def present() -> bool:
    return _value(winreg.HKEY_CLASSES_ROOT, r"Excel.Application\CLSID", "") is not None


def obstacles() -> list[SetupCheck]:
    """Settings of the user's or the site's with which Excel will not load the add-in."""
    return [found for switch in _SWITCHES if (found := _obstacle(switch))]


def defender_rules() -> list[SetupCheck]:
    """Rules in force that stop the add-in unless IT has made an exception, which we cannot read."""
    return [
        SetupCheck(
            False,
            f'Microsoft Defender\'s rule "{label}" ({rule}) is on. Without an exception, it keeps '
            "Excel from starting Python.",
            f"Ask IT for an exception for the add-in and {sys.prefix}. {NO_ADD_IN_NEEDED}",
        )
        for rule, label in _DEFENDER_RULES.items()
        if _value(_MACHINE, _DEFENDER, rule) in (_BLOCK, _WARN)
    ]


def _obstacle(switch: _Switch) -> SetupCheck | None:
    values = {root: _value(root[0], rf"{root[1]}\{switch.key}", switch.name) for root in _ROOTS}
    deciding = next((root for root, value in values.items() if value is not None), None)
    if deciding is None or values[deciding] != switch.blocks_at:
        return None
    if deciding == _OWN_SETTINGS and switch.page:
        fix = f"{_TRUST_CENTER} > {switch.page}, and clear that box."
    else:
        hive = "HKCU" if deciding[0] == _USER else "HKLM"
        fix = (
            rf'Your site sets this, as "{switch.name}" in {hive}\{deciding[1]}\{switch.key}. '
            f"Ask IT to allow the add-in. {NO_ADD_IN_NEEDED}"
        )
    return SetupCheck(False, f'Excel\'s setting "{switch.label}" blocks the add-in.', fix)


def _value(root: int, key: str, name: str) -> str | None:
    """As text, since policies write the same setting as a number or as a string."""
    try:
        with winreg.OpenKey(root, key) as opened:
            return str(winreg.QueryValueEx(opened, name)[0])
    except OSError:
        return None
