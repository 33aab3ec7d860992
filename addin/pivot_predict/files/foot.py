"""Where a table's entries end, and its statistics, signatures and notes begin."""

import re
from collections.abc import Iterator
from functools import cached_property

from pivot_predict.files.contents import Kind, pattern_of
from pivot_predict.files.rows import A_SUMMARY, COMMENT, LONGEST_MARGIN, Rows
from pivot_predict.files.sheet import Row, text_of
from pivot_predict.files.summaries import (
    DOUBTFUL_SUMMARY,
    SUMMARY,
    decimals,
    is_mean_or_sd,
    is_total,
)
from pivot_predict.files.table import cell_at
from pivot_predict.stats.numerals import number_in
from pivot_predict.worksheet.cells import Cell


class Foot(Rows):
    def find(self) -> dict[int, str]:
        return dict(self._remarks()) | dict(self._block_of_statistics())

    def _block_of_statistics(self) -> Iterator[tuple[int, str]]:
        """From a mean or a total to the table's end, unless an ordinary entry follows it."""
        rows, start = self.table.rows, None
        for position in range(len(rows) - 1, max(2, len(rows) - LONGEST_MARGIN), -1):
            column, label = self.label(rows[position])
            is_usual = label and self.is_usual(column, label, position)
            if is_usual or self.is_dated(rows[position]):
                break
            # One such word alone may be a sample's name, so it takes another below it.
            below = self.label(rows[min(position + 1, len(rows) - 1)])[1]
            has_another = SUMMARY.match(below) or DOUBTFUL_SUMMARY.match(below)
            is_named = SUMMARY.match(label) and has_another and column != self.columns.get("by")
            if is_named or self._is_statistic(position):
                start = position
        for position in range(start or len(rows), len(rows)):
            row = rows[position]
            if self.label(row)[1] or self._is_statistic(position):
                yield position, A_SUMMARY

    def _remarks(self) -> Iterator[tuple[int, str]]:
        """What follows the last entry."""
        rows = self.table.rows
        end = len(rows)
        while end and not self._is_entry(end - 1):
            end -= 1
        after_gap = False
        for position in range(end, len(rows)):
            row = rows[position]
            label = self.label(row)[1]
            if not any(map(text_of, row)):
                after_gap = True
            elif SUMMARY.match(label) or DOUBTFUL_SUMMARY.match(label):
                if after_gap or len(rows) - end > 1 or not self.in_use(row, "operator", "by"):
                    yield position, A_SUMMARY
            elif after_gap or self._is_remark(row):
                yield position, "below the table"

    def _is_entry(self, position: int) -> bool:
        row = self.table.rows[position]
        if not any(map(text_of, row)):
            return False
        column, label = self.label(row)
        reading, date = self.kind(row, "reading"), self.kind(row, "date")
        if date is Kind.DATE:
            return True
        if not label:
            return not self._is_statistic(position)
        if reading is Kind.BLANK:
            return self.in_use(row, "lot") and not SUMMARY.match(label)
        above = self.table.rows[max(0, position - 50) : position]
        like_above = sum(pattern_of(cell_at(each, column)) == pattern_of(label) for each in above)
        if SUMMARY.match(label) and not self.in_use(row, "by"):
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
        column, label = self.label(row)
        keyed = label.endswith(":") and column != self.columns["reading"]
        alone = sum(map(bool, map(text_of, row))) == 1
        in_place = column == self.columns["reading"] > 0  # as in ",sample was lost"
        prose = alone and self.table.width > 1 and len(label.split()) > 2 and not in_place
        reading = self.kind(row, "reading")
        unread = reading is Kind.BLANK and not self.in_use(row, "lot")
        comment = label.startswith("# ") or (reading is not Kind.NUMBER and COMMENT.match(label))
        return bool(prose or unread or keyed or comment)

    def _is_statistic(self, position: int) -> bool:
        """Whether a number stands under a lone "Mean", or is the readings' sum, mean or SD."""
        rows, cells = self.table.rows, self.table.cells(self.columns["reading"])
        if position < 3 or (value := _number(cells[position])) is None:
            return False
        above = "".join(map(text_of, rows[position - 1]))
        if SUMMARY.match(above) and not self.label(rows[position])[1]:
            return True
        # A slipped decimal point may equal the sum of ten readings, so a total must stand apart.
        is_named = any(SUMMARY.match(text_of(cell)) for cell in rows[position])
        apart = is_named or not above or self._lacks_a_label(position)
        extra = 1 if apart else 2
        first = (decimals(each) for each in map(_number, cells[:3]) if each is not None)
        if not apart and decimals(value) < max(first, default=0) + extra:
            return False  # which spares a long log the arithmetic
        # Other statistics may stand between this one and the readings.
        for end in range(position, max(2, position - 4), -1):
            readings = [each for each in self._numbers[:end] if each is not None]
            if len(readings) > 2 and (
                (apart and is_total(value, readings)) or is_mean_or_sd(value, readings, extra)
            ):
                return True
        return False

    def _lacks_a_label(self, position: int) -> bool:
        """Whether a row has none of the dates, names or run numbers that the first rows have."""
        rows = self.table.rows
        columns = [
            column
            for column in range(self.table.width)
            if (column < self.columns["reading"] or column == self.columns.get("date"))
            and all(text_of(cell_at(row, column)) for row in rows[:3])
        ]
        return bool(columns) and not text_of(cell_at(rows[position], columns[0]))

    @cached_property
    def _numbers(self) -> list[float | None]:
        return list(map(_number, self.table.cells(self.columns["reading"])))


def _number(cell: Cell) -> float | None:
    return number_in(text_of(cell))
