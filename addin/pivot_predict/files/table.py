"""One table on a sheet: its headings and columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from typing import cast

from pivot_predict.cells.values import Cell
from pivot_predict.files.contents import Content, kind_of
from pivot_predict.files.headings import GROUP_MARK, columns_named, key, without_unit
from pivot_predict.files.sheet import FileSheet, Row, letter
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import quoted

_SAMPLE_ROWS, _SAMPLE_CELLS = 60, 6000
_LISTED = 40
_WORD = re.compile(r"(?![-+]?[\d.,]).")


@dataclass(frozen=True)
class DataTable:
    """A position counts the table's rows from 0; a row number is the one a spreadsheet shows."""

    sheet: FileSheet
    headings: list[str]  # empty if it has none
    indices: range  # of its rows on the sheet, below the heading
    other_tables: Sequence[int] = ()  # an index within each
    candidates: Sequence[str] = ()  # the tables that might be the log, described
    between_pages: Sequence[int] = ()  # positions
    _columns: dict[int, list[Cell]] = field(default_factory=dict)

    @cached_property
    def rows(self) -> list[Row]:
        return self.sheet.rows[self.indices.start : self.indices.stop]

    @cached_property
    def sample(self) -> list[Row]:
        """Rows from all along the table, which show what each column holds."""
        rows = list(filter(any, self.rows)) or self.rows
        widest = max(map(len, rows[:_SAMPLE_ROWS]), default=0)
        size = min(_SAMPLE_ROWS, 3 + _SAMPLE_CELLS // (widest + 1))
        return rows[:: len(rows) // size + 1] + rows[:size]

    @cached_property
    def width(self) -> int:
        return max(len(self.headings), *map(len, self.sample), 0)

    @cached_property
    def kinds(self) -> list[Counter[Content]]:
        """For each column, how many of the sample's filled cells are of each kind."""
        counts = [Counter[Content]() for _ in range(self.width)]
        for row in self.sample:
            for column, cell in enumerate(row):
                if (kind := kind_of(cell)) is not Content.BLANK:
                    counts[column][kind] += 1
        return counts

    def row_number(self, position: int) -> int:
        return self.indices.start + position + 1

    def heading(self, column: int) -> str:
        return self.headings[column] if column < len(self.headings) else ""

    def name(self, column: int) -> str:
        return quoted(self.heading(column)) if self.heading(column) else f"column {letter(column)}"

    def as_option(self, column: int) -> str:
        is_unique = self.heading(column) and self.headings.count(self.heading(column)) == 1
        return self.name(column) if is_unique else letter(column)

    def names(self, columns: Sequence[int]) -> str:
        more = f" and {len(columns) - _LISTED} more" if len(columns) > _LISTED else ""
        return ", ".join(map(self.name, columns[:_LISTED])) + more

    def is_joined(self, one: int, other: int) -> bool:
        """Whether no empty column parts two columns, as it does a log from a block beside it."""
        between = range(min(one, other), min(max(one, other), self.width))
        return all(self.kinds[each] or self.heading(each) for each in between)

    def holds(self, column: int, kind: Content) -> bool:
        """Whether most of a column's filled cells are of that kind."""
        return column < self.width and 2 * self.kinds[column][kind] > self.kinds[column].total()

    def named_in(self, column: int, others: Sequence[int]) -> list[int]:
        """The others that a column's heading mentions, as "Cu flag" does "Cu"."""
        own = f" {key(self.heading(column))} "
        groups = {at: self.heading(at).split(GROUP_MARK)[0] for at in others if at != column}
        return [at for at, name in groups.items() if name and f" {key(without_unit(name))} " in own]

    def cells(self, column: int) -> list[Cell]:
        if column not in self._columns:
            try:
                self._columns[column] = list(map(itemgetter(column), self.rows))
            except IndexError:
                self._columns[column] = [cell_at(row, column) for row in self.rows]
        return self._columns[column]

    def words(self, column: int) -> set[str]:
        """A column's distinct texts, other than those that start as a number or a date does."""
        cells = self.cells(column)
        if self.sheet.separator and cells:  # all are text, which sorts by its first character
            texts = cast("list[str]", cells)
            if min(texts)[:1].isdecimal() and max(texts)[:1] <= "9":
                return set()
        return {cell for cell in set(cells) if type(cell) is str and _WORD.match(cell)}

    def column(self, option: str, name: str) -> int:
        """The column that an option names, by its heading or its letter."""
        found = columns_named(name, self.headings)
        if len(found) > 1 and len({self.heading(column) for column in found}) > 1:
            found = [column for column in found if self.kinds[column][Content.NUMBER]] or found
        if len(found) > 1:
            raise UnreadableError(
                f"{option} {quoted(name)} fits {len(found)} columns: {self.names(found)}. "
                f"Give the column's letter: {' or '.join(map(letter, found))}."
            )
        # Headed columns take capitals only, since "K" and "Al" are likelier to be analytes.
        typed = re.sub("^column ", "", name if self.headings else name.upper(), flags=re.IGNORECASE)
        found = found or [column for column in range(self.width) if letter(column) == typed]
        if not found:
            filled = [each for each in range(self.width) if self.heading(each) or self.kinds[each]]
            raise UnreadableError(
                f"{option} is {quoted(name)}, but no column has that name. "
                f"The columns are {self.names(filled)}."
            )
        return found[0]


def cell_at(row: Row, column: int | None) -> Cell:
    return row[column] if column is not None and column < len(row) else ""
