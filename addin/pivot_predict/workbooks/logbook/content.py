"""Everything that a person types in a logbook, apart from how the workbook shows it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pivot_predict.worksheet.cells import Cell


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
    noise: Cell = None  # a number or noise text
    settings: Mapping[str, Cell] = field(default_factory=dict)  # by PIVOT_LOG's names
    unit: str = ""
    lower_tolerance: Cell = None
    upper_tolerance: Cell = None

    @property
    def model(self) -> str:
        return str(self.settings.get("model") or "level").strip().lower()

    def log_arguments(self) -> dict[str, Any]:
        """The keywords of `judge_cells`, with a last blank row for the next reading's limits."""

        def column(cells: list[Cell]) -> list[Cell] | None:
            return [*cells, None] if any(cell is not None for cell in cells) else None

        return {
            "readings": [*self.reading, None],
            "sigma": column(self.sigma) or self.noise,
            "settings": self.settings,
            "exclude": column(self.exclusion),
            "lot": column(self.lot),
            "target": column(self.target),
            "times": column(self.date) if self.model == "trend" else None,
        }
