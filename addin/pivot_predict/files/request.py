"""What the user said about a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

NONE = "none"
DECLINABLE = ("date", "run", "lot", "exclusion")  # recognised by their headings, unless NONE
VALUE_OR_COLUMN = ("sigma", "target", "lower_tolerance", "upper_tolerance")
_OPTIONS = {"reading": "column", "exclusion": "exclude", "sigma": "noise"}


def option_for(name: str) -> str:
    """For a column or a setting."""
    return "--" + _OPTIONS.get(name, name).replace("_", "-")


@dataclass(frozen=True)
class Request:
    """Whatever is None is worked out from the file, or asked for."""

    named: Mapping[str, str] = field(default_factory=dict)  # columns, by role
    by: Sequence[str] = ()
    qualifier: str | None = None
    coverage_factor: float | None = None
    order: str | None = None  # "time" or "file"
    sheet: str | None = None
    heading_row: int | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    trend: bool = False

    @property
    def keys(self) -> list[str]:
        """The columns whose labels name the logs."""
        return [name for name in dict.fromkeys(self.by) if name.casefold() != NONE]

    @property
    def pools(self) -> bool:
        return NONE in map(str.casefold, self.by)
