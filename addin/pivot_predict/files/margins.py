"""Rows inside a table that are not entries: units, totals, repeated headings and trailers.

Text in a reading's place is an entry unless its row shows that it is something else, and each row
that is left out is reported.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from pivot_predict.files.contents import Kind, is_unit, kind_of
from pivot_predict.files.foot import Foot
from pivot_predict.files.numbers import quantity_in
from pivot_predict.files.rows import A_SUMMARY, COMMENT, LONGEST_MARGIN, Rows
from pivot_predict.files.sheet import text_of
from pivot_predict.files.summaries import (
    CRITERION,
    DOUBTFUL_SUMMARY,
    SUMMARY,
    SUMMARY_IN_ONE_CELL,
    UNDATED_SUMMARY,
)
from pivot_predict.files.table import cell_at

UNITS, HEADING_AGAIN = "units", "the heading again"
_ROW_COUNT = re.compile(r"\(\d+ rows?\b")  # ends the answer to a database query
_ANY_TEXT = re.compile(r"\s*\S")


class Margins(Rows):
    def find(self) -> dict[int, str]:
        """The positions to leave out, and what each is."""
        found = dict.fromkeys(self.table.between_pages, "between two pages")
        found |= Foot(self.table, self.columns).find()
        for rows in (self._summaries, self._head, self._words):
            found.update(rows())
        return dict(sorted(found.items()))

    def _matching(self, column: int, pattern: re.Pattern[str]) -> list[int]:
        cells = self.table.cells(column)
        hits = set(filter(pattern.match, self.table.words(column)))
        return [position for position, cell in enumerate(cells) if cell in hits] if hits else []

    def _words(self) -> Iterator[tuple[int, str]]:
        """Units under a heading, comments, and the heading again on a later page."""
        rows, reading = self.table.rows, self.columns["reading"]
        heading = self.table.heading(reading).casefold()
        under_heading = 0
        for position in self._matching(reading, _ANY_TEXT):
            row, text = rows[position], text_of(rows[position][reading])
            if self.is_dated(row) or Kind.NUMBER in map(kind_of, row):
                continue
            filled = [cell for cell in map(text_of, row) if cell]
            is_rule = (len(filled) > 1 or not position) and all(map(COMMENT.match, filled))
            if text.casefold() == heading:
                yield position, HEADING_AGAIN
                under_heading = position + 1
            elif self._is_first_under(under_heading, position) and self._is_units(text, filled):
                yield position, UNITS
            elif SUMMARY_IN_ONE_CELL.match(text):
                yield position, A_SUMMARY
            elif (
                is_rule
                or _ROW_COUNT.match(text)
                or (kind_of(filled[0]) is Kind.TEXT and COMMENT.match(filled[0]))
            ):
                yield position, "a comment"

    def _head(self) -> Iterator[tuple[int, str]]:
        """What stands between the heading and the first entry: targets, limits, more heading."""
        rows, reading = self.table.rows, self.columns["reading"]
        pattern = CRITERION  # "SD" may be somebody's initials, unless it follows "Target"
        for position, row in enumerate(rows[: min(LONGEST_MARGIN, len(rows) - 1)]):
            (column, label), text = self.label(row), text_of(cell_at(row, reading))
            if self.is_dated(row):
                return
            if pattern.match(label) and column < reading and not any(map(text_of, row[:column])):
                if self.in_use(row, "by") or self.is_usual(column, label, position):
                    return
                pattern = DOUBTFUL_SUMMARY
                yield position, A_SUMMARY
            elif self.kind(row, "reading") is Kind.TEXT or self._has_a_unit_of_its_own(text):
                date = text_of(cell_at(row, self.columns.get("date")))
                if "date" in self.columns and not re.search(r"\d", date):
                    yield position, "part of the heading"
            elif text and not SUMMARY.match(label):
                return

    def _has_a_unit_of_its_own(self, text: str) -> bool:
        """As a wavelength has, above plain readings."""
        last = quantity_in(text_of(self.table.cells(self.columns["reading"])[-1]))
        return bool(
            (quantity := quantity_in(text))
            and quantity.unit
            and last
            and not (last.unit or last.bound)
        )

    def _is_first_under(self, heading: int, position: int) -> bool:
        between = self.table.rows[heading:position] if position - heading < 3 else [[0.0]]
        return not any(Kind.NUMBER in map(kind_of, row) for row in between)

    def _is_units(self, text: str, filled: list[str]) -> bool:
        """A dash means "no unit", unless nothing else shows that it is not a missing reading."""
        if set(filled) <= {"-", "–", "—"}:
            return len(filled) > 1 or "date" in self.columns
        beside_units = any(len(cell) > 2 and is_unit(cell) for cell in filled)
        return is_unit(text) or (beside_units and (text == "-" or kind_of(text) is Kind.TEXT))

    def _summaries(self) -> Iterator[tuple[int, str]]:
        """Totals and means, also between the months of a log."""
        rows, reading, date = self.table.rows, self.columns["reading"], self.columns.get("date")
        for column in {0, 1, reading - 1, date} - {-1, None, reading}:
            assert column is not None
            positions = [
                position
                for position in self._matching(
                    column, UNDATED_SUMMARY if column == date else SUMMARY
                )
                if not self.is_dated(rows[position]) and self.label(rows[position])[0] == column
            ]
            labels = Counter(text_of(rows[position][column]) for position in positions)
            # A frequent "Total" names a kind of sample, as beside "Dissolved".
            most = 1 if column == self.columns.get("by") else max(1, len(rows) // 4)
            for position in positions:
                if labels[text_of(rows[position][column])] <= most:
                    more = takewhile(self._continues_summary, range(position + 1, len(rows)))
                    yield from ((each, A_SUMMARY) for each in (position, *more))

    def _continues_summary(self, position: int) -> bool:
        row = self.table.rows[position]
        return not self.is_dated(row) and bool(DOUBTFUL_SUMMARY.match(self.label(row)[1]))
