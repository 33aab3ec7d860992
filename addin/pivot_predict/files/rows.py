"""What a table's row holds, once its columns are known."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from pivot_predict.files.contents import Kind, kind_of, pattern_of
from pivot_predict.files.sheet import Row, text_of
from pivot_predict.files.summaries import (
    DOUBTFUL_SUMMARY,
)
from pivot_predict.files.table import Table, cell_at

A_SUMMARY = "a summary"
LONGEST_MARGIN = 20  # rows above or below the entries
COMMENT = re.compile(r"\s*(?:#+ |//|\\[A-Z]|```|={3}|[-*]{2,} ?[^\W\d]|end\b|:?-{3,}:?\s*$)", re.I)


@dataclass(frozen=True)
class Rows:
    table: Table
    columns: Mapping[str, int]  # by role

    def kind(self, row: Row, role: str) -> Kind:
        return kind_of(cell_at(row, self.columns.get(role)))

    def is_dated(self, row: Row) -> bool:
        return self.kind(row, "date") is Kind.DATE

    def label(self, row: Row) -> tuple[int, str]:
        """A row's first text and its column, other than comments and text beside the table."""
        comments = [self.columns.get(role) for role in ("comment", "exclusion", "action_taken")]
        reading = self.columns["reading"]
        for column, cell in enumerate(row):
            if not isinstance(cell, str) or column in comments or self._is_beside(row, column):
                continue
            # "+2SD" and "LOD" would pass for readings in the readings' own column.
            if kind_of(cell) is Kind.TEXT or (column != reading and DOUBTFUL_SUMMARY.match(cell)):
                return column, text_of(cell)
        return -1, ""

    def in_use(self, row: Row, *roles: str) -> bool:
        return self.label(row)[0] in map(self.columns.get, roles)

    def is_usual(self, column: int, label: str, position: int) -> bool:
        """Whether the rows about this one have a label like it."""
        near = self.table.rows[max(0, position - 50) : position + 50]
        alike = sum(pattern_of(cell_at(row, column)) == pattern_of(label) for row in near)
        return alike > (3 if DOUBTFUL_SUMMARY.match(label) else 2)  # +1SD, +2SD, +3SD

    def _is_beside(self, row: Row, column: int) -> bool:
        """Whether a cell is right of the table, or left of it with a number of its own."""
        reading = self.columns["reading"]
        if column >= reading:
            return column > reading and not self.table.heading(column)
        has_number = kind_of(cell_at(row, column + 1)) is Kind.NUMBER
        return has_number and not all(self.table.kinds[column + 2 : reading])
