"""One log as people type it, with its results. Files, workbooks and reports all go through this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from pivot_predict.cells.values import Cell, numbers_among, plain
from pivot_predict.logs.fields import COLUMNS
from pivot_predict.logs.reading import Cells, read_entries, read_settings
from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.log.groups import continued
from pivot_predict.stats.log.judge import judge_entries
from pivot_predict.stats.log.result import Basis, Judged


@dataclass(frozen=True)
class Series:
    """Each column of `entries` and `other` is as long as the readings."""

    name: str = ""
    entries: Mapping[str, Sequence[Cell]] = field(default_factory=dict)  # by fields.COLUMNS
    settings: Mapping[str, Cell] = field(default_factory=dict)  # by fields.SETTINGS
    # What a column such as sigma, target or decimals holds until its entries say otherwise.
    defaults: Mapping[str, Cell] = field(default_factory=dict)
    unit: str = ""
    other: Mapping[str, Sequence[Cell]] = field(default_factory=dict)  # by their own headings
    row_numbers: Sequence[int] = ()  # in the file, for messages

    def column(self, name: str) -> Sequence[Cell]:
        """Empty if nothing was entered. Dates are Excel's serial numbers, or text."""
        return self.entries.get(name, ())

    def has(self, name: str) -> bool:
        return any(cell is not None for cell in self.column(name))

    @property
    def drifts(self) -> bool:
        return read_settings(self.settings).model == "trend"

    @cached_property
    def count(self) -> int:
        """The number of rows as far as the last reading."""
        readings = self.column("reading")
        rows = range(len(readings), 0, -1)
        return next((row for row in rows if plain(readings[row - 1]) is not None), 0)

    def row_name(self, index: int) -> str:
        rows = self.row_numbers
        return f"row {rows[min(index, len(rows) - 1)]}" if rows else f"entry {index + 1}"

    @cached_property
    def judged(self) -> Judged:
        """A row for each entry as far as the last reading, and then NEXT."""

        def where(index: int, name: str) -> str:
            return f"{COLUMNS[name].label} in {self.row_name(index)}"

        columns: dict[str, Cells] = {**self.defaults, "reading": [None]}
        for name in filter(self.has, self.entries):
            cells = columns[name] = [*self.entries[name], None]
            if plain(cells[0]) is None:
                cells[0] = self.defaults.get(name)
        if not self.has("reading"):
            columns["reading"] = [None] * (1 + max(map(len, self.entries.values()), default=0))
        settings = read_settings(self.settings)
        return judge_entries(read_entries(columns, settings, where, may_be_headed=False), settings)

    @cached_property
    def dates(self) -> Floats:
        """Serial numbers, as far as the last reading. A blank has the date above, or is NaN."""
        typed = numbers_among(self.column("date")[: self.count] or [None] * self.count)
        return continued(typed, np.zeros(self.count, np.intp))

    def with_results(self, judged: Judged, dates: Floats | None = None) -> Self:
        """The same series, as it was judged and dated among others."""
        series = replace(self)
        vars(series).update({"judged": judged} | ({} if dates is None else {"dates": dates}))
        return series

    @property
    def basis(self) -> Basis:
        """How the next limits were worked out."""
        return next(iter(self.judged.bases.values()))

    def results(self, name: str) -> list[Cell]:
        """One of the log's columns down to the NEXT row, with None where it is empty."""
        values = getattr(self.judged.log, name)[: max(self.judged.bases) + 1]
        empty = values == "" if values.dtype == object else np.isnan(values)
        return list(np.where(empty, np.array(None), values).tolist())
