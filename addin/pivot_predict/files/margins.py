"""Rows inside a table that are not entries: units, totals, repeated headings and trailers.

A dated row is always an entry. Any other is one unless its words show that it is something else.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from pivot_predict.files.contents import Kind, is_unit, kind_of, pattern_of
from pivot_predict.files.numbers import quantity_in
from pivot_predict.files.sheet import text_of
from pivot_predict.files.table import Table, cell_at
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import number_in

UNITS, HEADING_AGAIN, SUMMARY = "units", "the heading again", "a summary"
_COMMENT, _HEADING, _TRAILER = "a comment", "part of the heading", "below the table"
_EDGE, _NEAR = 20, 50  # rows

_STATISTIC = (
    r"(?:grand |sub-?|overall |\w+ly )?(?:totals?|totale|sum|summe|gesamt|Σ|mean|average|avg|Ø"
    r"|median|mittelwert|moyenne|media|promedio|st(?:an)?d(?:ard)?\.? ?dev(?:iation)?|stabw"
    r"|standardabweichung|%? ?rsd|coefficient of variation)"
)
_CRITERION = (
    r"target|nominal|expected|certified|assigned|(?:reference|true|accepted) value|sollwert"
    r"|(?:\w+ ){0,2}limits?|[ul][acsw]l|tolerance|uncertainty|lo[dq]|mdl|%? ?recovery|bias"
    r"|(?:mean ?)?[-+±−] ?\d ?(?:s\.?d?|σ|sigma)"
)
_SHORT = r"s\.?d|σ|x̄|x-?bar|%? ?cv|n|count|m(?:in|ax)(?:imum)?|range|variance"
_END = r"(?: value| of .*)?[ .%:=]*(?:\(.*\):?)?\s*$"
_SURE = re.compile(rf"\s*{_STATISTIC}(?:{_END}| ?[:=])", re.I)
_LIMIT = re.compile(rf"\s*(?:{_CRITERION}){_END}", re.I)
_POSSIBLE = re.compile(rf"\s*(?:{_STATISTIC}|{_CRITERION}|{_SHORT}){_END}", re.I)  # or initials
_FOR_A_DATE = re.compile(rf"\s*(?:(?:.* )?{_STATISTIC}|{_CRITERION}|{_SHORT})\b", re.I)
_REMARK = re.compile(
    r"\s*(?:#+ |//|\\[A-Z]|```|={3}|[-*]{2,} ?[^\W\d]|end\b|:?-{3,}:?\s*$|\(\d+ rows?\b)", re.I
)


def find_margins(table: Table, columns: Mapping[str, int]) -> dict[int, str]:
    """The positions to leave out, and what each is."""
    size, reading = len(table.rows), columns["reading"]
    suspects = {*range(min(_EDGE, size)), *range(max(size - _EDGE, 0), size)}
    for column in {0, 1, max(reading - 1, 0), reading, columns.get("date", 0)}:
        words = table.words(column)
        if words := words if column == reading else set(filter(_FOR_A_DATE.match, words)):
            suspects.update(at for at, cell in enumerate(table.cells(column)) if cell in words)
    found = dict.fromkeys(table.between_pages, "between two pages")
    above: str | None = _HEADING  # what the last filled row was; None for an entry
    for position in sorted(suspects - found.keys()):
        above = above if position - 1 in suspects or not position else None
        if any(map(text_of, table.rows[position])):
            why = _Row(table, columns, position).margin(above)
            if why:
                found[position] = why
            if why != _COMMENT:
                is_target = why == SUMMARY and above in (_HEADING, UNITS)
                above = _HEADING if is_target or why == HEADING_AGAIN else why
    return dict(sorted(found.items()))


@dataclass
class _Row:
    table: Table
    columns: Mapping[str, int]
    position: int

    def __post_init__(self) -> None:
        self.cells = self.table.rows[self.position]
        self.reading = text_of(cell_at(self.cells, self.columns["reading"]))
        self.date = text_of(cell_at(self.cells, self.columns.get("date")))
        self.column, self.label = self._label()

    def margin(self, above: str | None) -> str | None:
        if kind_of(self.date) is Kind.DATE:
            return None
        filled = list(filter(None, map(text_of, self.cells)))
        if Kind.NUMBER not in map(kind_of, filled):
            if self.reading and self.reading.casefold() == self._heading.casefold():
                return HEADING_AGAIN
            if above == _HEADING and self._is_units(filled):
                return UNITS
            is_lone_gap = len(filled) == 1 and filled[0] == self.reading and filled[0][0] == "-"
            if _REMARK.match(filled[0]) and not (is_lone_gap and self.position):
                return _COMMENT
        if self._is_summary(above):
            return SUMMARY
        if above in (_HEADING, UNITS) and self._continues_heading():
            return _HEADING
        return _TRAILER if self._is_trailer(above, len(filled)) else None

    @property
    def _heading(self) -> str:
        return self.table.heading(self.columns["reading"])

    @property
    def _after_gap(self) -> bool:
        return self.position > 0 and not any(map(text_of, self.table.rows[self.position - 1]))

    @property
    def _is_late(self) -> bool:
        return self.position >= len(self.table.rows) - _EDGE

    def _label(self) -> tuple[int, str]:
        """The first text and its column, other than comments and text beside the table."""
        remarks = [self.columns.get(role) for role in ("comment", "exclusion", "action_taken")]
        reading = self.columns["reading"]
        for column, cell in enumerate(map(text_of, self.cells)):
            is_own = self.table.is_joined(column, reading) or (
                column < reading and kind_of(cell_at(self.cells, column + 1)) is not Kind.NUMBER
            )
            # "+2SD" and "LOD" would pass for readings in the readings' own column.
            is_text = kind_of(cell) is Kind.TEXT or (column != reading and _POSSIBLE.match(cell))
            if is_own and is_text and (column not in remarks or cell.lower() == "total"):
                return column, cell
        return -1, ""

    def _is_usual(self) -> bool:
        """Whether the rows near it have such a label, as with "Total" beside "Dissolved"."""
        near = self.table.rows[max(0, self.position - _NEAR) : self.position + _NEAR]
        alike = sum(pattern_of(cell_at(row, self.column)) == pattern_of(self.label) for row in near)
        if self.column == self.columns.get("by") or not _POSSIBLE.match(self.label):
            return alike > 1
        return alike > (3 if re.search(r"\d", self.label) else max(1, len(near) // 4))  # +1SD, +2SD

    def _is_units(self, filled: list[str]) -> bool:
        """A dash means "no unit", unless nothing else shows that it is not a missing reading."""
        if set(filled) <= {"-", "–", "—"}:
            return len(filled) > 1 or "date" in self.columns
        beside_units = any(len(cell) > 2 and is_unit(cell) for cell in filled)
        is_word = self.reading == "-" or kind_of(self.reading) is Kind.TEXT
        return is_unit(self.reading) or (beside_units and is_word)

    def _continues_heading(self) -> bool:
        """Undated words above a dated log, or a wavelength above plain numbers."""
        own, last = quantity_in(self.reading), self.table.cells(self.columns["reading"])[-1]
        has_own_unit = own and own.unit and number_in(text_of(last)) is not None
        is_undated = "date" in self.columns and not re.search(r"\d", self.date)
        return is_undated and bool(has_own_unit or kind_of(self.reading) is Kind.TEXT)

    def _is_summary(self, above: str | None) -> bool:
        rows, label = self.table.rows, self.label
        if not label:
            is_named = _SURE.match("".join(map(text_of, rows[self.position - 1])))
            if not (above == SUMMARY and is_named):
                self._refuse_unlabelled_statistic()
            return bool(above == SUMMARY and is_named)
        in_place_of_date = self.column == self.columns.get("date") and _FOR_A_DATE.match(label)
        if in_place_of_date or _SURE.match(label):
            return bool(in_place_of_date) or not self._is_usual()
        if not _POSSIBLE.match(label) or self.column >= self.columns["reading"] or self._is_usual():
            return False
        # "SD" may be somebody's initials, and "N" an analyte, unless such rows come together.
        is_key = self.column in map(self.columns.get, ("operator", "by"))
        if above in (_HEADING, UNITS):
            is_first = not any(map(text_of, self.cells[: self.column]))
            return is_first and not is_key and bool(_LIMIT.match(label) or self.position)
        below = [
            text_of(cell_at(row, self.column))
            for row in rows[self.position + 1 : self.position + 2]
        ]
        is_listed = self._after_gap or _LIMIT.match(label) or any(map(_POSSIBLE.match, below))
        return bool(above or (is_listed and (self._after_gap or not is_key) and self._is_late))

    def _refuse_unlabelled_statistic(self) -> None:
        """A last number that stands apart from the entries, and is their sum or their mean."""
        rows, value = self.table.rows, number_in(self.reading)
        lacks_key = not self.cells[0] and all(text_of(cell_at(row, 0)) for row in rows[:3])
        if value is None or not (self._after_gap or lacks_key) or len(rows) - self.position > 4:
            return
        texts = list(map(text_of, self.table.cells(self.columns["reading"])[: self.position]))
        if len(earlier := [each for each in map(number_in, texts) if each is not None]) < 3:
            return
        places, *usual = (len(re.sub("^[^.,]*.?", "", text)) for text in (self.reading, *texts))
        is_mean = places > max(usual) and abs(value - sum(earlier) / len(earlier)) < 10.0**-places
        if is_mean or (value > max(earlier) and math.isclose(value, sum(earlier), rel_tol=1e-6)):
            word = "Mean" if is_mean else "Total"
            raise UnreadableError(
                f"Row {self.table.row_number(self.position)} holds {self.reading} apart from the "
                f"rest: is it a reading, or their {word.lower()}? Fill in its row as the others "
                f'are, label it "{word}" or delete it.'
            )

    def _is_trailer(self, above: str | None, filled: int) -> bool:
        """Words that are plainly no entry: a signature, a count of records, a note on a lamp."""
        if not self.label or self.column == self.columns.get("lot"):
            return False
        reading = self.columns["reading"]
        if not self.reading:
            return filled == 1 and self.column in (0, self.columns.get("date"))
        later = self.table.rows[self.position + 1 : self.position + _EDGE]
        is_apart = self._after_gap or above in (SUMMARY, _TRAILER)
        if not self._is_late or self._is_usual():
            return False
        if self.column == reading:
            is_prose = len(self.label.split()) > 2 and filled == 1 and self.table.width > 1
            is_last = all(kind_of(cell_at(row, reading)) is not Kind.NUMBER for row in later)
            return is_last and (is_apart or (is_prose and reading == 0))
        for_a_date = self.column == self.columns.get("date") and not re.search(r"\d", self.label)
        is_text = kind_of(self.reading) is Kind.TEXT
        ends_statistics = above == SUMMARY and not later and self.column < reading
        return self.label.endswith(":") or ends_statistics or (is_apart and (for_a_date or is_text))
