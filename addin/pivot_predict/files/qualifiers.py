"""The columns that complete a reading: its minus sign, and the mark of a non-detect."""

import re
from collections.abc import Collection
from itertools import filterfalse

from pivot_predict.files.columns import measured_columns
from pivot_predict.files.contents import Kind
from pivot_predict.files.headings import GROUP_MARK, key, role_of
from pivot_predict.files.request import NONE
from pivot_predict.files.sheet import text_of
from pivot_predict.files.table import Table
from pivot_predict.logs import words
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import numeral
from pivot_predict.worksheet.cells import Cell

Marks = dict[Cell, str]  # what a column's cells say: "<", ">" or "-"

_PLUS, _MINUS = ("", "+", "pos", "positive"), ("-", "−", "–", "neg", "negative")
_LAB_CODES = {"u", "uj", "j", "b", "d", "e"}  # the US EPA's usual qualifiers
_DIGIT = re.compile(r"\d")
_ANSWERS = dict.fromkeys(("y", "yes", "t", "true", "1"), True)
_ANSWERS |= dict.fromkeys(("n", "no", "f", "false", "0"), False)
_IF_TRUE = re.compile(
    r"(?:.* )?(?:censored|cen|(?:non ?|not |un)detect\w*|nd|bdl|lt|below|less than)\b"
)
_IF_FALSE = re.compile(r"(?:.* )?detect(?:ed|ion)?(?: flag| y n)?$")


def find_qualifiers(
    table: Table, reading: int, taken: Collection[int], named: str | None
) -> dict[int, Marks]:
    if named is not None:
        chosen = [] if named.casefold() == NONE else [table.column("--qualifier", named)]
        return {column: _marks(table, column, is_named=True) for column in chosen}
    free = [column for column in range(table.width) if column not in taken]
    found = {column: marks for column in free if (marks := _marks(table, column, is_named=False))}
    return {
        column: marks
        for column, marks in found.items()
        if (
            _is_sign(table, column, reading)
            if "-" in marks.values()
            else _belongs(table, column, reading)
        )
    }


def qualified(readings: list[Cell], cells: list[Cell], marks: Marks) -> list[Cell]:
    def joined(mark: str, reading: Cell) -> Cell:
        if mark == "-":
            return -abs(reading) if type(reading) is float else reading
        if mark == "<" and (not reading or text_of(reading).lower() in words.MISSING):
            return "ND"  # a 0 in its place is no detection limit
        return mark + numeral(reading) if type(reading) is float else reading

    pairs = zip(cells, readings, strict=True)
    return [joined(marks[cell], reading) if cell in marks else reading for cell, reading in pairs]


def _marks(table: Table, column: int, *, is_named: bool) -> Marks:
    heading, kinds = table.heading(column).rpartition(GROUP_MARK)[2], table.kinds[column]
    if kinds[Kind.DATE]:
        return {}
    if (truth := bool(_IF_TRUE.match(key(heading)))) or _IF_FALSE.match(key(heading)):
        answers = {cell: text_of(cell).lower() for cell in set(table.cells(column)) - {""}}
        if set(answers.values()) <= _ANSWERS.keys():
            return {cell: "<" for cell, text in answers.items() if _ANSWERS[text] == truth}
    if kinds[Kind.NUMBER] > kinds.total() / 2:
        return {}
    found = table.words(column)
    texts: dict[Cell, str] = {
        cell: cell.strip().lower() for cell in filterfalse(_DIGIT.search, found)
    }
    if {*texts.values()} <= {*_PLUS, *_MINUS} and len(texts) == len(found):
        return {cell: "-" for cell, text in texts.items() if text in _MINUS}
    # In a column of names, U is uranium and Nd is neodymium.
    role = role_of(heading)
    is_sparse = role is None and ("" in table.cells(column) or "=" in texts.values())
    in_words = is_named or role in ("qualifier", "comment") or is_sparse
    if role is None and not in_words and "u" in texts.values() and {*texts.values()} <= _LAB_CODES:
        raise _doubt(table, column, "non-detects with its U")
    return {cell: mark for cell, text in texts.items() if (mark := _mark(text, in_words))}


def _mark(text: str, in_words: bool) -> str | None:
    for side, signs in (("<", words.BELOW_SIGNS), (">", words.ABOVE_SIGNS)):
        if text in signs and not (text.isalpha() and not in_words):
            return side
    if (bound := words.non_detect(text)) and bound.limit is None and (in_words or text[0] in "<>"):
        return bound.side
    codes = re.findall("[a-z]+", text)
    is_code = all(len(code) <= 2 for code in codes) and "/" not in text
    return (
        "<" if in_words and is_code and not set(codes).isdisjoint(words.BELOW_QUALIFIERS) else None
    )


def _is_sign(table: Table, column: int, reading: int) -> bool:
    """A dash may also stand for nothing, or flag a low result."""
    heading, signs = key(table.heading(column)), set(map(text_of, table.cells(column)))
    if re.search(r"\b(?:sign|polarity|vorzeichen|signe|signo)\b", heading):
        return _belongs(table, column, reading)
    if column != reading - 1 or (heading and len(signs) == 1) or role_of(heading) == "comment":
        return False
    if not heading or ("+" in signs and "" not in signs):
        return True
    raise _doubt(table, column, f"the minus signs of {table.name(reading)}, or only dashes")


def _belongs(table: Table, column: int, reading: int) -> bool:
    """Whether a column of marks is about the readings, and not about other numbers."""
    measured = sorted({reading, *measured_columns(table)} - {column})
    numeric = [each for each in range(table.width) if table.kinds[each][Kind.NUMBER]]
    own = f" {key(table.heading(column))} "
    names = {each: key(table.heading(each).partition(GROUP_MARK)[0]) for each in numeric}
    if named := [
        each for each in numeric if each != column and names[each] and f" {names[each]} " in own
    ]:
        return reading in named
    left = [each for each in measured if each < column][-1:]
    right = [each for each in measured if each > column][:1]
    twins = [each for each in range(table.width) if table.heading(each) == table.heading(column)]
    if left and right and len(twins) > 1:  # the first of them shows which side they stand on
        return [reading] == (right if twins[0] < measured[0] else left)
    if role_of(table.heading(reading)) == "reading":
        is_prefix = right == [column + 1] and not table.heading(column)
        return reading in left + right or (len(twins) == 1 and not is_prefix)
    if left and right and reading in left + right:
        raise _doubt(
            table, column, f"the non-detects of {table.names(left)} or {table.names(right)}"
        )
    is_general = len(twins) == 1 and role_of(table.heading(column)) in ("qualifier", "comment")
    if is_general and not (left and right) and reading not in left + right:
        raise _doubt(table, column, f"the non-detects of any of {table.names(measured)}")
    return reading in left + right


def _doubt(table: Table, column: int, what: str) -> UnreadableError:
    return UnreadableError(
        f"{table.name(column)} might mark {what}. If it belongs to the readings, add "
        f"--qualifier {table.as_option(column)}; if not, --qualifier none."
    )
