"""A column's numbers. The column settles what one cell cannot: 11,557 beside 13,43 is 11.557."""

import math
import re
import statistics
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import number_in, numeral, quoted
from pivot_predict.worksheet.cells import Cell

MARKS = {"point": ".", "comma": ","}

_QUANTITY = re.compile(
    r"'?(?P<bound>[<>]=?|[≤≥]|)\s*(?P<numeral>[-+]?[\d.,][\d.,'’ ]*?(?:[eE][-+]?\d+)?)"
    r"\s*(?P<unit>(?:[^\W\d_]|[%‰°])[^\s,;|]{0,15}|)"
)
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_LAST_MARK = re.compile(r"([.,])\d*(?:[eE].*)?$")
_SPACED_THOUSAND = re.compile(r"[-+]?[1-9]\d{0,2} \d{3}")
_DASHES = str.maketrans("−–\u2010\u2011", "----")
_NEAR = 30  # about half way, by ratio, from 1.234 to 1234


class Quantity(NamedTuple):
    bound: str
    numeral: str
    unit: str


def quantity_in(text: str) -> Quantity | None:
    """The parts of "10.2", "<0,002" or "1 200 mg/L"."""
    if not text.isascii():  # full-width digits and typographic spaces, but 10² is not 102
        text = re.sub(r"[\s\uff01-\uff5e]", lambda m: unicodedata.normalize("NFKC", m[0]), text)
        text = text.translate(_DASHES)
    if text.startswith('="'):  # how an export keeps Excel from dropping zeros
        text = text[1:].strip('"')
    if (text := text.strip()).endswith("-"):  # as business software writes a minus
        text = "-" + text[:-1]
    if len(text) > 64 or not (match := _QUANTITY.fullmatch(text)):
        return None
    bound, digits, unit = match.groups()
    if _SPACED_THOUSAND.fullmatch(digits):
        digits = digits.replace(" ", "")
    readable = _EITHER_WAY.fullmatch(digits) or number_in(digits) is not None
    return Quantity(bound, digits, unit) if readable else None


def _decimal_marks(numerals: Iterable[str]) -> set[str]:
    """The decimal marks shown by those numerals that can be read only one way."""
    marks = set()
    for text in numerals:
        if (last := _LAST_MARK.search(text)) and not _EITHER_WAY.fullmatch(text):
            grouping = text.count(last[1]) > 1
            marks.add(",."[last[1] == ","] if grouping else last[1])
    return marks


@dataclass(frozen=True)
class Spelling:
    """What the rest of a file says about its numbers."""

    decimal: str | None  # the user's word for it: "point" or "comma"
    separator: str
    cells: Sequence[Cell]  # a sample from all columns

    @cached_property
    def marks(self) -> set[str]:
        quantities = (quantity_in(cell) for cell in self.cells if isinstance(cell, str))
        return _decimal_marks(quantity.numeral for quantity in quantities if quantity)


class Numbers(NamedTuple):
    cells: list[Cell]  # floats, None for blanks, and other text as it stands
    unit: str = ""  # if every number carried the same one
    remark: str = ""  # how numerals that could be read two ways were read


def read_numbers(cells: list[Cell], spelling: Spelling, where: Callable[[int], str]) -> Numbers:
    """`where` names a position's cell, for a message."""
    if (floats := _all_plain(cells, spelling)) is not None:
        return Numbers(floats)
    texts = dict.fromkeys(cell for cell in cells if isinstance(cell, str))
    quantities = {text: quantity for text in texts if (quantity := quantity_in(text))}
    saved = [cell for cell in cells if type(cell) is float]
    units = {quantity.unit for quantity in quantities.values() if not quantity.bound}
    unit = units.pop() if len(units) == 1 and not saved else ""
    quantities = {text: each for text, each in quantities.items() if each.unit in ("", unit)}
    column = _Column([each.numeral for each in quantities.values()], saved, spelling)

    read: dict[str, Cell] = {text: text.strip() or None for text in texts}
    remark = ""
    for text, (bound, digits, _) in quantities.items():
        value = column.value(digits)
        if value is None:
            raise UnreadableError(_two_meanings(where(cells.index(text)), digits))
        if not remark and _EITHER_WAY.fullmatch(digits) and digits != f"{value:.3f}":
            remark = f"{quoted(digits)} is read as {numeral(value)}"
        read[text] = bound + numeral(value) if bound else value
    return Numbers([read[cell] if isinstance(cell, str) else cell for cell in cells], unit, remark)


def _all_plain(cells: list[Cell], spelling: Spelling) -> list[Cell] | None:
    """At speed, the usual column: nothing but numbers, with a decimal mark that is beyond doubt."""
    types = set(map(type, cells))
    if types != {str}:
        return cells if types == {float} else None
    text = "\n".join(cells)  # type: ignore[arg-type]
    mark = "," if "," in text else "."
    sure = {MARKS[spelling.decimal]} if spelling.decimal else _decimal_marks(map(str, cells[:100]))
    if mark == "." and spelling.separator == "," and not spelling.decimal:
        sure = sure or spelling.marks or {"."}
    if (mark in text and sure != {mark}) or re.search(rf"[^-+0-9eE \n{mark}]", text):
        return None
    with suppress(ValueError):
        floats = list(map(float, text.replace(",", ".").split("\n")))
        if len(floats) == len(cells) and math.isfinite(sum(floats)):
            return list(floats)
    return None


def _two_meanings(cell: str, digits: str) -> str:
    whole, decimal = re.sub("[.,]", "", digits), digits.replace(",", ".")
    as_decimal, as_whole = ("comma", "point") if "," in digits else ("point", "comma")
    return (
        f"{cell} holds {quoted(digits)}, which might mean {decimal} or {whole}. "
        f"Add --decimal {as_decimal} for {decimal}, or --decimal {as_whole} for {whole}."
    )


@dataclass(frozen=True)
class _Column:
    numerals: list[str]
    saved: list[float]  # cells that a workbook holds as numbers
    spelling: Spelling

    def value(self, digits: str) -> float | None:
        if not (match := _EITHER_WAY.fullmatch(digits)):
            return number_in(digits)
        decimal = float(digits.replace(",", "."))
        is_decimal = self._is_decimal(match[1], abs(decimal))
        if is_decimal is None:
            return None
        return decimal if is_decimal else float(digits.replace(match[1], ""))

    def _is_decimal(self, mark: str, size: float) -> bool | None:
        """Whether the mark in 1,234 or 1.234 is a decimal one. None if the file does not say."""
        if self.spelling.decimal:
            return mark == MARKS[self.spelling.decimal]
        if mark in self.marks:
            return True
        if mark in self.group_marks:
            return False
        if self.typical:
            near_as_decimal = 1 / _NEAR < size / self.typical < _NEAR
            near_as_whole = 1 / _NEAR < size * 1000 / self.typical < _NEAR
            if self.marks or self.saved:
                return False if near_as_whole else True if 0.5 < size / self.typical < 2 else None
            if near_as_decimal:
                return True
            # Among whole numbers, 97070 is 97.070 mistyped, and a lone 999 may stand for "none".
            if near_as_whole and self.typical < 1000 and not self.spelling.marks:
                return False if mark == "," else True if self.spelling.separator == "," else None
        if len(self.spelling.marks) == 1:
            return mark in self.spelling.marks
        # Spreadsheets separate with semicolons where the comma is the decimal mark.
        return True if mark == "." or self.spelling.separator == ";" else None

    @cached_property
    def marks(self) -> set[str]:
        return _decimal_marks(self.numerals)

    @cached_property
    def group_marks(self) -> set[str]:
        sure = "".join(text for text in self.numerals if not _EITHER_WAY.fullmatch(text))
        return {mark for mark in MARKS.values() if mark in sure} - self.marks

    @cached_property
    def typical(self) -> float | None:
        """The median size of the numbers that are beyond doubt."""
        sure = (number_in(text) for text in self.numerals if not _EITHER_WAY.fullmatch(text))
        sizes = [abs(value) for value in (*sure, *self.saved) if value]
        return statistics.median(sizes) if sizes else None
