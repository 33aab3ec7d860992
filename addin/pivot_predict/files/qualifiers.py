"""The columns that complete a reading: its minus sign, and the mark of a non-detect."""

import re
from collections.abc import Collection

from pivot_predict.cells import words
from pivot_predict.cells.values import Cell
from pivot_predict.files.columns import measured_columns, numeric_columns
from pivot_predict.files.contents import Content
from pivot_predict.files.headings import GROUP_MARK, key, role_of
from pivot_predict.files.request import NONE
from pivot_predict.files.sheet import text_of
from pivot_predict.files.table import DataTable, cell_at
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import numeral

Marks = dict[Cell, str]  # what a column's cells say: "<", ">" or "-"

_MINUS, _PLUS = {"-", "−", "–", "neg", "negative"}, {"", "+", "pos", "positive"}
_SIGN_HEADING = re.compile(
    r"\b(?:sign[eo]?|sgn|segno|polarity|vorzeichen|vz)\b|^(?:\+/?-|±)$", re.I
)
_IF_TRUE = re.compile(r"\b(?:cen(?:sor\w*)?|(?:non ?|not |un)detect\w*|nd|bdl|lt|less than)\b")
_IF_FALSE = re.compile(r"\bdetect(?:ed|ion)?(?: flag| y n)?$|^d ")  # D_Lead, in the US EPA's ProUCL
_CODES = re.compile(r"(?:[A-Z]{1,2}\b[^\w/]*)+|u")  # as in "U, B"
_DETECTED = {"", "=", "-", "j", "detect", "detected"}  # J is the US EPA's code for an estimate
_CODES_OR_NAMES = {"b", "d", "e", "v"}
_MAY_HOLD_MARKS = ("qualifier", "comment", "outcome")
_DIGIT = re.compile(r"\d")
_MOST_MARKS = 5000


def find_qualifiers(
    table: DataTable, reading: int, taken: Collection[int], named: str | None
) -> dict[int, Marks]:
    if named is not None:
        chosen = [] if named.casefold() == NONE else [table.column("--qualifier", named)]
        return {each: _signs(table, each) or _bounds(table, each, "qualifier") for each in chosen}
    found = {}
    for column, kinds in enumerate(table.kinds):
        if column in taken or kinds[Content.DATE]:
            continue
        role = role_of(table.heading(column).rpartition(GROUP_MARK)[2])
        signs = _signs(table, column)
        marks = signs or _bounds(table, column, role)
        if marks and (_is_sign if signs else _belongs)(table, column, reading):
            found[column] = marks
    return found


def qualified(readings: list[Cell], cells: list[Cell], marks: Marks) -> list[Cell]:
    def joined(mark: str, reading: Cell) -> Cell:
        if mark == "-":
            return -abs(reading) if type(reading) is float else reading
        if mark == "<" and (not reading or text_of(reading).lower() in words.MISSING):
            return "ND"  # a 0 in its place is no detection limit
        return mark + numeral(reading) if type(reading) is float else reading

    pairs = zip(cells, readings, strict=True)
    return [joined(marks[cell], reading) if cell in marks else reading for cell, reading in pairs]


def _texts(table: DataTable, column: int) -> dict[Cell, str]:
    """A column's distinct cells in lower case, or, if very many, those without digits."""
    cells = set(table.cells(column))
    if len(cells) > _MOST_MARKS:
        cells = {cell for cell in cells if type(cell) is str and not _DIGIT.search(cell)}
    return {cell: text_of(cell).lower() for cell in cells}


def _signs(table: DataTable, column: int) -> Marks:
    if not {text_of(cell_at(row, column)).lower() for row in table.sample} <= _PLUS | _MINUS:
        return {}
    texts = _texts(table, column)
    return {cell: "-" for cell, text in texts.items() if text in _MINUS}


def _is_sign(table: DataTable, column: int, reading: int) -> bool:
    """A dash may also stand for nothing, or flag a low result."""
    heading, signs = table.heading(column), set(_texts(table, column).values())
    if _SIGN_HEADING.search(heading.replace("_", " ")):
        return _belongs(table, column, reading)
    if not heading and column == reading - 1:
        return True
    is_prefix = role_of(heading) == "qualifier" and column == reading - 1
    if len(signs) == 1 or any(map(str.isalpha, signs)) or (role_of(heading) and not is_prefix):
        return False
    raise _question(table, column, f"the minus signs of {table.name(reading)}, or only dashes")


def _bounds(table: DataTable, column: int, role: str | None) -> Marks:
    heading = table.heading(column).rpartition(GROUP_MARK)[2]
    if_true = bool(_IF_TRUE.search(key(heading)) or words.non_detect(heading))
    is_answer = if_true or _IF_FALSE.search(key(heading))
    if table.holds(column, Content.NUMBER) and not is_answer and role != "comment":
        return {}
    texts = _texts(table, column)
    marks = {cell: mark for cell in texts if (mark := _mark(text_of(cell), role))}
    others = {text for cell, text in texts.items() if cell not in marks}
    if is_answer and not marks and not re.search(r"[2-9.]|\d\d", " ".join(others)):
        answers = {cell: text for cell, text in texts.items() if text not in words.MISSING}
        chosen = (cell for cell, text in answers.items() if words.excludes(text) == if_true)
        return {cell: ">" if texts[cell] == "right" else "<" for cell in chosen}
    signs = {cell: mark for cell, mark in marks.items() if not texts[cell].strip("<>≤≥=")}
    if role in _MAY_HOLD_MARKS or signs == marks:
        return marks
    # In a column of names U is uranium, and another analyte's readings may all be non-detects.
    if role or not others or not others <= {*_DETECTED, *_CODES_OR_NAMES}:
        return signs
    if others <= _CODES_OR_NAMES:
        raise _question(table, column, "non-detects")
    return marks


def _mark(text: str, role: str | None) -> str | None:
    for side, signs in (("<", words.BELOW_SIGNS), (">", words.ABOVE_SIGNS)):
        if text.lower() in signs and not (text.isalpha() and role == "comment"):
            return side
    bound = words.non_detect(re.split("[,;] ", text)[0])
    if bound and (bound.limit is None or role in _MAY_HOLD_MARKS):
        return bound.side
    codes = re.findall("[a-z]+", text.lower()) if _CODES.fullmatch(text[:20]) else []
    return None if set(codes).isdisjoint(words.BELOW_QUALIFIERS) else "<"


def _belongs(table: DataTable, column: int, reading: int) -> bool:
    """Whether a column of marks is about the readings, and not about other numbers."""
    if named := table.named_in(column, numeric_columns(table)):
        return reading in named
    measured = sorted({reading, *measured_columns(table)} - {column})
    left = [each for each in measured if each < column][-1:]
    right = [each for each in measured if each > column][:1]
    twins = [each for each in range(table.width) if table.heading(each) == table.heading(column)]
    if left and right and len(twins) > 1:  # the first of them shows which side they stand on
        return [reading] == (right if twins[0] < measured[0] else left)
    if len(measured) == 1 or (len(twins) == 1 and role_of(table.heading(reading)) == "reading"):
        return bool(table.heading(column)) or reading in left + right
    is_general = len(twins) == 1 and role_of(table.heading(column)) in _MAY_HOLD_MARKS
    if (reading in left + right) if left and right else is_general and reading not in left + right:
        raise _question(table, column, f"the non-detects of any of {table.names(measured)}")
    return reading in left + right


def _question(table: DataTable, column: int, what: str) -> UnreadableError:
    return UnreadableError(
        f"{table.name(column)} might mark {what}. If it belongs to the readings, add "
        f"--qualifier {table.as_option(column)}; if not, --qualifier none."
    )
