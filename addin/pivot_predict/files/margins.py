"""Rows inside a table that are not entries: units, totals, repeated headings and trailers.

Text in a reading's place is an entry unless its row shows that it is something else, and each row
that is left out is reported.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from pivot_predict.files.contents import Kind, is_unit, kind_of, pattern_of
from pivot_predict.files.numbers import quantity_in
from pivot_predict.files.sheet import Row, text_of
from pivot_predict.files.summaries import (
    DOUBTFUL_SUMMARY,
    STARTS_AS_SUMMARY,
    SUMMARY,
    decimals,
    is_mean_or_sd,
    is_total,
)
from pivot_predict.files.table import Table, cell_at
from pivot_predict.stats.numerals import number_in
from pivot_predict.worksheet.cells import Cell

UNITS, HEADING_AGAIN, _SUMMARY = "units", "the heading again", "a summary"
_LONGEST_FOOT = 20
_COMMENT = re.compile(r"\s*(?:#+ |//|\\[A-Z]|```|={3}|[-*]{2,} ?[^\W\d]|end\b|:?-{3,}:?\s*$)", re.I)
_ROW_COUNT = re.compile(r"\(\d+ rows?\b")  # ends the answer to a database query
_ANY_TEXT = re.compile(r"\s*\S")


@dataclass(frozen=True)
class Margins:
    table: Table
    columns: Mapping[str, int]

    def find(self) -> dict[int, str]:
        """The positions to leave out, and what each is."""
        found = dict.fromkeys(self.table.between_pages, "between two pages")
        for rows in (
            self._foot,
            self._block_of_statistics,
            self._summaries,
            self._head,
            self._words,
        ):
            found.update(rows())
        return dict(sorted(found.items()))

    def _is_dated(self, row: Row) -> bool:
        return self._kind(row, "date") is Kind.DATE

    def _kind(self, row: Row, role: str) -> Kind:
        return kind_of(cell_at(row, self.columns.get(role)))

    def _label(self, row: Row) -> tuple[int, str]:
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

    def _is_beside(self, row: Row, column: int) -> bool:
        """Whether a cell is right of the table, or left of it with a number of its own."""
        reading = self.columns["reading"]
        if column >= reading:
            return column > reading and not self.table.heading(column)
        has_number = kind_of(cell_at(row, column + 1)) is Kind.NUMBER
        return has_number and not all(self.table.kinds[column + 2 : reading])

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
            if self._is_dated(row) or Kind.NUMBER in map(kind_of, row):
                continue
            filled = [cell for cell in map(text_of, row) if cell]
            is_rule = (len(filled) > 1 or not position) and all(map(_COMMENT.match, filled))
            if text.casefold() == heading:
                yield position, HEADING_AGAIN
                under_heading = position + 1
            elif self._is_first_under(under_heading, position) and self._is_units(text, filled):
                yield position, UNITS
            elif (
                is_rule
                or _ROW_COUNT.match(text)
                or (kind_of(filled[0]) is Kind.TEXT and _COMMENT.match(filled[0]))
            ):
                yield position, "a comment"

    def _head(self) -> Iterator[tuple[int, str]]:
        """What stands between the heading and the first entry: targets, limits, more heading."""
        rows, reading = self.table.rows, self.columns["reading"]
        for position, row in enumerate(rows[: min(_LONGEST_FOOT, len(rows) - 1)]):
            (column, label), text = self._label(row), text_of(cell_at(row, reading))
            if self._is_dated(row):
                return
            if DOUBTFUL_SUMMARY.match(label) and column != reading:
                if self._in_use(row, "operator", "by") or self._is_usual(column, label, position):
                    return
                yield position, _SUMMARY
            elif self._kind(row, "reading") is Kind.TEXT or self._has_a_unit_of_its_own(text):
                date = text_of(cell_at(row, self.columns.get("date")))
                if "date" in self.columns and not re.search(r"\d", date):
                    yield position, "part of the heading"
            elif text and not SUMMARY.match(label):
                return

    def _has_a_unit_of_its_own(self, text: str) -> bool:
        """As a wavelength has, above plain readings."""
        last = quantity_in(text_of(self.table.cells(self.columns["reading"])[-1]))
        return bool((quantity := quantity_in(text)) and quantity.unit and last and not last.unit)

    def _is_usual(self, column: int, label: str, position: int) -> bool:
        """Whether the rows about this one have a label like it."""
        near = self.table.rows[max(0, position - 50) : position + 50]
        alike = sum(pattern_of(cell_at(row, column)) == pattern_of(label) for row in near)
        return alike > (3 if DOUBTFUL_SUMMARY.match(label) else 2)  # +1SD, +2SD, +3SD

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
                    column, STARTS_AS_SUMMARY if column == date else SUMMARY
                )
                if not self._is_dated(rows[position]) and self._label(rows[position])[0] == column
            ]
            labels = Counter(text_of(rows[position][column]) for position in positions)
            # A frequent "Total" names a kind of sample, as beside "Dissolved".
            most = 1 if column == self.columns.get("by") else max(1, len(rows) // 4)
            for position in positions:
                if labels[text_of(rows[position][column])] <= most:
                    more = takewhile(self._continues_summary, range(position + 1, len(rows)))
                    yield from ((each, _SUMMARY) for each in (position, *more))

    def _continues_summary(self, position: int) -> bool:
        row = self.table.rows[position]
        return not self._is_dated(row) and bool(DOUBTFUL_SUMMARY.match(self._label(row)[1]))

    def _block_of_statistics(self) -> Iterator[tuple[int, str]]:
        """From a mean or a total to the table's end, unless an ordinary entry follows it."""
        rows, start = self.table.rows, None
        for position in range(len(rows) - 1, max(2, len(rows) - _LONGEST_FOOT), -1):
            column, label = self._label(rows[position])
            if self._is_dated(rows[position]) or (
                label and self._is_usual(column, label, position)
            ):
                break
            is_named = SUMMARY.match(label) and not self._in_use(rows[position], "by")
            if is_named or self._is_statistic(position):
                start = position
        for position in range(start or len(rows), len(rows)):
            row = rows[position]
            if self._label(row)[1] or self._is_statistic(position):
                yield position, _SUMMARY

    def _foot(self) -> Iterator[tuple[int, str]]:
        """What follows the last entry."""
        rows = self.table.rows
        end = len(rows)
        while end and not self._is_entry(end - 1):
            end -= 1
        after_gap = False
        for position in range(end, len(rows)):
            row = rows[position]
            label = self._label(row)[1]
            if not any(map(text_of, row)):
                after_gap = True
            elif SUMMARY.match(label) or DOUBTFUL_SUMMARY.match(label):
                if after_gap or len(rows) - end > 1 or not self._in_use(row, "operator", "by"):
                    yield position, _SUMMARY
            elif after_gap or self._is_remark(row):
                yield position, "below the table"

    def _in_use(self, row: Row, *roles: str) -> bool:
        return self._label(row)[0] in map(self.columns.get, roles)

    def _is_entry(self, position: int) -> bool:
        row = self.table.rows[position]
        if not any(map(text_of, row)):
            return False
        column, label = self._label(row)
        reading, date = self._kind(row, "reading"), self._kind(row, "date")
        if date is Kind.DATE:
            return True
        if not label:
            return not self._is_statistic(position)
        if reading is Kind.BLANK:
            return self._in_use(row, "lot") and not SUMMARY.match(label)
        above = self.table.rows[max(0, position - 50) : position]
        like_above = sum(pattern_of(cell_at(each, column)) == pattern_of(label) for each in above)
        if SUMMARY.match(label) and not self._in_use(row, "by"):
            return 4 * like_above > len(above)
        if SUMMARY.match(label) or DOUBTFUL_SUMMARY.match(label):
            return bool(like_above) and date is Kind.BLANK and not re.search(r"\d", label)
        if like_above:
            return True
        if self._is_remark(row) or (date is Kind.TEXT and not re.search(r"\d", label)):
            return False
        alone = sum(map(bool, map(text_of, row))) == 1
        if reading is Kind.TEXT and alone:
            return len(label.split()) < 3 or (column > 0 and any(map(any, above[-1:])))
        return reading in (Kind.NUMBER, Kind.GAP)

    def _is_remark(self, row: Row) -> bool:
        """Whether a row at the foot is plainly no entry, even with no empty row above it."""
        column, label = self._label(row)
        keyed = label.endswith(":") and column != self.columns["reading"]
        alone = sum(map(bool, map(text_of, row))) == 1
        in_place = column == self.columns["reading"] > 0  # as in ",sample was lost"
        prose = alone and self.table.width > 1 and len(label.split()) > 2 and not in_place
        reading = self._kind(row, "reading")
        unread = reading is Kind.BLANK and not self._in_use(row, "lot")
        comment = label.startswith("# ") or (reading is not Kind.NUMBER and _COMMENT.match(label))
        return bool(prose or unread or keyed or comment)

    def _is_statistic(self, position: int) -> bool:
        """Whether a number stands under a lone "Mean", or is the readings' sum, mean or SD."""
        rows, cells = self.table.rows, self.table.cells(self.columns["reading"])
        if position < 3 or (value := _number(cells[position])) is None:
            return False
        above = "".join(map(text_of, rows[position - 1]))
        if SUMMARY.match(above) and not self._label(rows[position])[1]:
            return True
        is_bare = not _has_words(rows[position]) and _has_words(rows[0])
        extra = 1 if is_bare or not above else 2
        first = (decimals(each) for each in map(_number, cells[:3]) if each is not None)
        if not is_bare and decimals(value) < max(first, default=0) + extra:
            return False  # which spares a long log the arithmetic
        # Other statistics may stand between this one and the readings.
        for end in range(position, max(2, position - 4), -1):
            readings = [each for each in self._numbers[:end] if each is not None]
            if len(readings) > 2 and (
                (is_bare and is_total(value, readings)) or is_mean_or_sd(value, readings, extra)
            ):
                return True
        return False

    @cached_property
    def _numbers(self) -> list[float | None]:
        return list(map(_number, self.table.cells(self.columns["reading"])))


def _has_words(row: Row) -> bool:
    return not {Kind.TEXT, Kind.DATE}.isdisjoint(map(kind_of, row))


def _number(cell: Cell) -> float | None:
    return number_in(text_of(cell))
