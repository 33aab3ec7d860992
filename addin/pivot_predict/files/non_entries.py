"""Rows inside a table that are not entries: units, totals, repeated headings and footers.

A dated row is always an entry. Any other is one unless its words show that it is something else.
"""

import math
import re
from collections.abc import Mapping

from pivot_predict.files.contents import Content, is_unit, kind_of, pattern_of
from pivot_predict.files.sheet import text_of
from pivot_predict.files.table import DataTable, cell_at
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import number_in

UNITS, HEADING_AGAIN = "units", "the heading again"
_SUMMARY, _COMMENT, _FOOTER = "a summary", "a comment", "below the table"
_END_ROWS, _NEAR_ROWS = 20, 50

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
_SHORT = r"s\.?d|σ|x̄|x-?bar|%? ?cv|n|count|m(?:in|ax)(?:imum)?|range|variance"  # or initials
_END = r"(?: value| of .*)?[ .%:=]*(?:\(.*\):?)?\s*$"
_IS_STATISTIC = re.compile(rf"\s*{_STATISTIC}(?:{_END}| ?[:=])", re.I).match
_IS_CRITERION = re.compile(rf"\s*(?:{_CRITERION}){_END}", re.I).match
_IS_SUMMARY = re.compile(rf"\s*(?:{_STATISTIC}|{_CRITERION}|{_SHORT}){_END}", re.I).match
_STARTS_SUMMARY = re.compile(rf"\s*(?:(?:.* )?{_STATISTIC}|{_CRITERION}|{_SHORT})\b", re.I).match
_IS_REMARK = re.compile(
    r"#+ |//|\\[A-Z]|```|={3}|[-*]{2,} ?[^\W\d]|end\b|:?-{3,}:?$|\(\d+ rows?\b", re.I
).match


def find_non_entries(table: DataTable, columns: Mapping[str, int]) -> dict[int, str]:
    """The positions to leave out, and what each is."""
    size, reading = len(table.rows), columns["reading"]
    suspects = {*range(min(_END_ROWS, size)), *range(max(size - _END_ROWS, 0), size)}
    for column in {0, 1, max(reading - 1, 0), reading, columns.get("date", 0)}:
        words = table.words(column)
        if words := words if column == reading else set(filter(_STARTS_SUMMARY, words)):
            suspects.update(at for at, cell in enumerate(table.cells(column)) if cell in words)
    found = dict.fromkeys(table.between_pages, "between two pages")
    for position in sorted(suspects - found.keys()):
        if why := _non_entry(table, columns, position, found.get(position - 1)):
            found[position] = why
    return dict(sorted(found.items()))


def _non_entry(
    table: DataTable, columns: Mapping[str, int], at: int, above: str | None
) -> str | None:
    """What a row is, unless an entry. `above` is the same for the row above it."""
    row, column = table.rows[at], columns["reading"]
    reading, date = (text_of(cell_at(row, each)) for each in (column, columns.get("date")))
    if kind_of(date) is Content.DATE or not (filled := list(filter(None, map(text_of, row)))):
        return None
    after_gap = at > 0 and not any(map(text_of, table.rows[at - 1]))
    lacks_its_date = "date" in columns and not date[:1].isdigit()
    if Content.NUMBER not in map(kind_of, filled) or (lacks_its_date and reading.endswith("nm")):
        if reading and reading.casefold() == table.heading(column).casefold():
            return HEADING_AGAIN
        is_first = not at or above in (HEADING_AGAIN, UNITS, _COMMENT) or (at == 1 and after_gap)
        if is_first and _is_units(reading, filled, lacks_its_date):
            return UNITS
        if _IS_REMARK(filled[0]) and not (at and filled == [reading] and reading[0] == "-"):
            return _COMMENT
    is_apart = after_gap or above in (_SUMMARY, _FOOTER)
    place, label = _label(table, columns, at, is_apart)
    if not label:
        if above == _SUMMARY and _IS_STATISTIC("".join(map(text_of, table.rows[at - 1]))):
            return _SUMMARY  # "Mean", with its value in the row below
        _refuse_unlabelled_statistic(table, column, at, after_gap)
        return None
    if place == columns.get("date") and _STARTS_SUMMARY(label):
        return _SUMMARY
    if filled == [label] and place in {0, columns.get("date")} - {column, columns.get("lot")}:
        return _COMMENT
    if _is_usual(table, at, place, is_key=place == columns.get("by")):
        return None
    return _summary_or_footer(table, columns, at, place, is_apart)


def _summary_or_footer(
    table: DataTable, columns: Mapping[str, int], at: int, place: int, is_apart: bool
) -> str | None:
    """For a row with an unusual label in column `place`."""
    row, column = table.rows[at], columns["reading"]
    label, reading = text_of(row[place]), text_of(cell_at(row, column))
    # "SD" may be somebody's initials, and "N" an analyte, unless such rows come together.
    is_listed = is_apart or any(
        _IS_SUMMARY(text_of(x)) for x in table.cells(place)[at + 1 : at + 2]
    )
    is_first = not any(map(text_of, row[:place]))
    is_named = _IS_SUMMARY(label) if is_listed else is_first and _IS_CRITERION(label)
    if _IS_STATISTIC(label) or (is_named and (place < column or (is_apart and place > column))):
        return _SUMMARY
    if len(table.rows) - at > _END_ROWS or not reading:
        return None
    if place == column:
        is_prose = column == 0 and table.width > 1 and label.count(" ") > 1 and not any(row[1:])
        is_last = Content.NUMBER not in map(kind_of, table.cells(column)[at:])
        return _FOOTER if is_last and (is_apart or is_prose) else None
    is_words = kind_of(reading) is Content.TEXT or (
        place == columns.get("date") and not re.search(r"\d", label)
    )
    ends_summary = at == len(table.rows) - 1 and _IS_SUMMARY(text_of(table.cells(place)[at - 1]))
    return _FOOTER if label.endswith(":") or (is_apart and (is_words or ends_summary)) else None


def _is_units(reading: str, filled: list[str], lacks_its_date: bool) -> bool:
    """Under the heading: a unit, or any words that stand beside units or where no date does."""
    if lacks_its_date:
        return (
            kind_of(reading) in (Content.TEXT, Content.NUMBER) or reading == "-" or is_unit(reading)
        )
    is_words = kind_of(reading) is Content.TEXT or reading == "-"
    beside_units = filled[:2] == ["-", "-"] or any(len(x) > 2 and is_unit(x) for x in filled)
    return is_unit(reading) or (is_words and beside_units)


def _label(
    table: DataTable, columns: Mapping[str, int], at: int, is_apart: bool
) -> tuple[int, str]:
    """A row's first text and its column, other than comments and text beside the table."""
    remarks = [columns.get(role) for role in ("comment", "exclusion", "action_taken")]
    row, reading = table.rows[at], columns["reading"]
    for column, cell in enumerate(map(text_of, row)):
        is_own = table.is_joined(column, reading) or (
            column < reading and kind_of(cell_at(row, column + 1)) is not Content.NUMBER
        )
        # "+2SD" and "LOD" would pass for readings in the readings' own column.
        is_text = kind_of(cell) is Content.TEXT or (column != reading and _IS_SUMMARY(cell))
        is_remark = column in remarks and not (is_apart or cell.lower() == "total")
        if is_own and is_text and not is_remark:
            return column, cell
    return -1, ""


def _is_usual(table: DataTable, at: int, column: int, *, is_key: bool) -> bool:
    """Whether the rows near it have such a label, as with "Total" beside "Dissolved"."""
    cells = table.cells(column)
    label, near = text_of(cells[at]), cells[max(0, at - _NEAR_ROWS) : at + _NEAR_ROWS]
    alike = list(map(pattern_of, near)).count(pattern_of(label))
    if is_key or not _IS_SUMMARY(label):
        return alike > 1
    return alike > (3 if re.search(r"\d", label) else max(1, len(near) // 4))  # +1SD, +2SD, +3SD


def _refuse_unlabelled_statistic(table: DataTable, column: int, at: int, after_gap: bool) -> None:
    """A last number that stands apart from the entries, and is their sum or their mean."""
    lacks_key = not table.rows[at][0] and all(map(text_of, table.cells(0)[:3]))
    if not (after_gap or lacks_key) or len(table.rows) - at > 4:
        return
    *texts, last = map(text_of, table.cells(column)[: at + 1])
    earlier = [each for each in map(number_in, texts) if each is not None]
    if (value := number_in(last)) is None or len(earlier) < 3:
        return
    places, *usual = (len(re.sub("^[^.,]*.?", "", text)) for text in (last, *texts))
    is_mean = places > max(usual) and abs(value - sum(earlier) / len(earlier)) < 10.0**-places
    if is_mean or (value > max(earlier) and math.isclose(value, sum(earlier), rel_tol=1e-6)):
        word = "Mean" if is_mean else "Total"
        raise UnreadableError(
            f"Row {table.row_number(at)} holds {last} apart from the rest: is it a reading, or "
            f'their {word.lower()}? Fill in its row like the others, or label it "{word}".'
        )
