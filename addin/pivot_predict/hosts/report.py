"""What installing, removing or checking an add-in has to tell the user."""

from dataclasses import dataclass

from pivot_predict.stats.errors import PivotError


@dataclass(frozen=True)
class SetupCheck:
    """One thing done or checked. `fix` is what the user should do next, if anything."""

    ok: bool
    what: str
    fix: str = ""


class HostError(PivotError):
    """The add-in cannot be installed or removed. The message gives the cause and the way out."""
