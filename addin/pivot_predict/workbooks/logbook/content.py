"""Everything that a person types in a logbook, apart from how the workbook shows it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pivot_predict.worksheet.cells import Cell, plain
from pivot_predict.worksheet.text import is_heading

LIMITS = ("expected", "lower", "upper", "action_lower", "action_upper")
Results = Mapping[str, Sequence[Cell]]  # the log's columns by name, down to the NEXT row


@dataclass(frozen=True)
class Logbook:
    """Each entry column is as long as `reading`, or empty if nothing was typed in it."""

    title: str = ""
    date: list[Cell] = field(default_factory=list)  # Excel serial numbers, or text
    operator: list[Cell] = field(default_factory=list)
    lot: list[Cell] = field(default_factory=list)
    target: list[Cell] = field(default_factory=list)
    reading: list[Cell] = field(default_factory=list)
    exclusion: list[Cell] = field(default_factory=list)
    action_taken: list[Cell] = field(default_factory=list)
    reviewer: list[Cell] = field(default_factory=list)
    sigma: list[Cell] = field(default_factory=list)  # one noise per row, in place of `noise`
    other: Mapping[str, list[Cell]] = field(default_factory=dict)  # further columns, by heading
    noise: Cell = None  # a number or noise text
    settings: Mapping[str, Cell] = field(default_factory=dict)  # by PIVOT_LOG's names
    unit: str = ""
    lower_tolerance: Cell = None
    upper_tolerance: Cell = None

    @property
    def model(self) -> str:
        return str(self.settings.get("model") or "level").strip().lower()

    @property
    def drifts(self) -> bool:
        return self.model == "trend"

    @property
    def entries(self) -> int:
        """The number of rows as far as the last reading."""
        rows = range(len(self.reading), 0, -1)
        return next((row for row in rows if plain(self.reading[row - 1]) is not None), 0)

    def has(self, column: str) -> bool:
        return any(cell is not None for cell in getattr(self, column))

    def log_arguments(self) -> dict[str, Any]:
        """The keywords of `judged_cells`, with a last blank row for the next reading's limits."""

        def column(name: str) -> list[Cell] | None:
            return [*getattr(self, name), None] if self.has(name) else None

        readings = [*self.reading, None]
        if isinstance(first := readings[0], str) and is_heading(first):
            readings[0] = "n/a"  # an entry is never a heading: this is INVALID, as in any row
        return {
            "readings": readings,
            "sigma": column("sigma") or self.noise,
            "settings": self.settings,
            "exclude": column("exclusion"),
            "lot": column("lot"),
            "target": column("target"),
            "times": column("date") if self.drifts else None,
        }
