"""Rows inside a table that are not entries: units, totals, repeated headings and trailers.

Text in a reading's place is an entry unless its row shows that it is something else, and each row
that is left out is reported.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile

from pivot_predict.files.contents import Kind, is_unit, kind_of, pattern_of
from pivot_predict.files.sheet import Row, text_of
from pivot_predict.files.table import Table, cell_at
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import number_in, quoted
from pivot_predict.worksheet.cells import Cell

UNITS = "units"
_STATISTIC = (
    r"(?:grand |sub-?|overall )?(?:totals?|totale|sum|summe|gesamt|mean|average|avg|median"
    r"|mittelwert|moyenne|media|promedio|st(?:an)?d(?:ard)?\.? ?dev(?:iation)?|stabw|%? ?rsd)"
)
_END = r"(?: value| of .*)?[ .%:=]*(?:\(.*\):?)?\s*$"
_SUMMARY = re.compile(rf"\s*{_STATISTIC}\b", re.IGNORECASE)
_ONLY_SUMMARY = re.compile(rf"\s*{_STATISTIC}{_END}", re.IGNORECASE)
# These might be an operator or a sample, so they count only at the foot or under another summary.
_SHORT_SUMMARY = re.compile(
    rf"(?:s\.?d|%? ?cv|n|count|m(?:in|ax)(?:imum)?|range|[ul][cw]l){_END}", re.IGNORECASE
)
_COMMENT = re.compile(r"\s*(?:#+ |//|\\[A-Z]|```|={3}|[-*]{2,} ?[^\W\d]|end\b|:?-{3,}:?\s*$)", re.I)
_ANY_TEXT = re.compile(r"\s*\S")


@dataclass(frozen=True)
class Margins:
    table: Table
    columns: Mapping[str, int]

    def find(self) -> dict[int, str]:
        """The positions to leave out, and what each is."""
        found = dict(self._foot()) | dict(self._summaries()) | dict(self._words())
        self._refuse_split_cells(found)
        return dict(sorted(found.items()))

    def _kind(self, row: Row, role: str) -> Kind:
        return kind_of(cell_at(row, self.columns.get(role)))

    def _label(self, row: Row) -> tuple[int, str]:
        """A row's first text and its column, other than comments and text beside the table."""
        comments = [self.columns.get(role) for role in ("comment", "exclusion", "action_taken")]
        for column, cell in enumerate(row):
            within = column <= self.columns["reading"] or self.table.heading(column)
            if within and column not in comments and kind_of(cell) is Kind.TEXT:
                return column, text_of(cell)
        return -1, ""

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
            if self._kind(row, "date") is Kind.DATE or Kind.NUMBER in map(kind_of, row):
                continue
            filled = [cell for cell in map(text_of, row) if cell]
            is_rule = len(filled) > 1 and all(map(_COMMENT.match, filled))
            if text.casefold() == heading:
                yield position, "the heading again"
                under_heading = position + 1
            elif self._is_first_under(under_heading, position) and self._is_units(text, filled):
                yield position, UNITS
            elif is_rule or (kind_of(filled[0]) is Kind.TEXT and _COMMENT.match(filled[0])):
                yield position, "a comment"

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
                    column, _SUMMARY if column == date else _ONLY_SUMMARY
                )
                if self._kind(rows[position], "date") is not Kind.DATE
                and self._label(rows[position])[0] == column
            ]
            labels = Counter(text_of(rows[position][column]) for position in positions)
            # A frequent "Total" names a kind of sample, as beside "Dissolved".
            most = 1 if column == self.columns.get("by") else max(1, len(rows) // 4)
            for position in positions:
                if labels[text_of(rows[position][column])] <= most:
                    more = takewhile(self._continues_summary, range(position + 1, len(rows)))
                    yield from ((each, "a summary") for each in (position, *more))

    def _continues_summary(self, position: int) -> bool:
        row = self.table.rows[position]
        undated = self._kind(row, "date") is not Kind.DATE
        return undated and bool(_SHORT_SUMMARY.match(self._label(row)[1]))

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
            elif _ONLY_SUMMARY.match(label) or _SHORT_SUMMARY.match(label):
                if after_gap or len(rows) - end > 1 or not self._in_use(row, "operator", "by"):
                    yield position, "a summary"
            elif self._is_unlabelled_total(position):
                yield position, "a summary"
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
            return not self._is_unlabelled_total(position)
        if reading is Kind.BLANK:
            return self._in_use(row, "lot") and not _ONLY_SUMMARY.match(label)
        above = self.table.rows[max(0, position - 50) : position]
        like_above = sum(pattern_of(cell_at(each, column)) == pattern_of(label) for each in above)
        if _ONLY_SUMMARY.match(label) and not self._in_use(row, "by"):
            return 4 * like_above > len(above)
        if _ONLY_SUMMARY.match(label) or _SHORT_SUMMARY.match(label):
            return bool(like_above) and date is Kind.BLANK
        if like_above:
            return True
        if self._is_remark(row) or (date is Kind.TEXT and not re.search(r"\d", label)):
            return False
        alone = sum(map(bool, map(text_of, row))) == 1
        if reading is Kind.TEXT and alone:
            return len(label.split()) < 3
        return reading in (Kind.NUMBER, Kind.GAP)

    def _is_remark(self, row: Row) -> bool:
        """Whether a row at the foot is plainly no entry, even with no empty row above it."""
        column, label = self._label(row)
        keyed = label.endswith(":") and column != self.columns["reading"]
        alone = sum(map(bool, map(text_of, row))) == 1
        prose = alone and self.table.width > 1 and len(label.split()) > 2
        reading = self._kind(row, "reading")
        unread = reading is Kind.BLANK and not self._in_use(row, "lot")
        comment = label.startswith("# ") or (reading is not Kind.NUMBER and _COMMENT.match(label))
        return bool(prose or unread or keyed or comment)

    def _is_unlabelled_total(self, position: int) -> bool:
        """A number under a lone "Mean", or the readings' sum in a row without their labels."""
        rows, reading = self.table.rows, self.columns["reading"]
        kinds = set(map(kind_of, rows[position]))
        if position < 3 or kinds - {Kind.BLANK} != {Kind.NUMBER}:
            return False
        if _ONLY_SUMMARY.match("".join(map(text_of, rows[position - 1]))):
            return True
        if not set(map(kind_of, rows[0])) & {Kind.TEXT, Kind.DATE}:
            return False
        *values, last = (_number(cell_at(row, reading)) for row in rows[: position + 1])
        return last > max(values) and math.isclose(last, sum(values), rel_tol=1e-6)

    def _refuse_split_cells(self, left_out: Mapping[int, str]) -> None:
        """An unquoted separator in one cell moves the cells after it into the wrong columns."""
        table, width = self.table, len(self.table.headings)
        if not (table.sheet.separator and width) or max(map(len, table.rows), default=0) <= width:
            return
        for position, row in enumerate(table.rows):
            if (position not in left_out and Kind.NUMBER in map(kind_of, row[width:])) or (
                any(map(text_of, row[width:])) and _is_split_number(row, self.columns["reading"])
            ):
                raise UnreadableError(
                    f"Row {table.row_number(position)} has {len(row)} cells under {width} "
                    f"headings: {quoted(table.sheet.separator.join(map(str, row)))}. Put quotation "
                    "marks round a cell that holds the separator, give each column a heading, "
                    "or name the --separator."
                )


def _is_split_number(row: Row, reading: int) -> bool:
    texts = [text_of(cell) for cell in row[: reading + 2]]
    return bool(re.search(r"(?:^|\t)[-+<>]?\d+\t\d+(?:\.\d+)?(?:\t|$)", "\t".join(texts)))


def _number(cell: Cell) -> float:
    return number_in(text_of(cell)) or 0.0
