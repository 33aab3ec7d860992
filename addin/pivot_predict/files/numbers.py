"""A column's numbers. The column settles what one cell cannot: 11,557 beside 13,43 is 11.557."""

import math
import re
import statistics
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from pivot_predict.files.headings import is_unit_name
from pivot_predict.logs.words import BELOW_QUALIFIERS, non_detect
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import number_in, numeral, quoted
from pivot_predict.worksheet.cells import Cell

MARKS = {"point": ".", "comma": ","}

_QUANTITY = re.compile(
    r"'?(?P<bound>(?:[^\d<>≤≥]{0,14}[<>≤≥]=?)?)\s*"
    r"(?P<numeral>(?:[-+] *)?[\d.,][\d.,'’ ]*?(?:[eE][-+]?\d+)?)"
    r"\s*(?P<unit>(?:[^\W\d_]|[%‰°])[^\s,;|]{0,15}|)"
)
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_LAST_MARK = re.compile(r"([.,])\d*(?:[eE].*)?$")
_SPACED_THOUSAND = re.compile(r"[-+]?[1-9]\d{0,2} \d{3}")
_DASHES = str.maketrans("−–\u2010\u2011", "----")
_MOST_DECIMALS = 29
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
    if bound and not (side := non_detect(f"{bound}1")):
        return None
    bound, digits = side.side if bound and side else "", re.sub("^([-+]) +", r"\1", digits)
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


class Numbers(NamedTuple):
    cells: list[Cell]  # floats, None for blanks, and other text as it stands
    units: list[Cell] | None = None  # if every number carried one
    remark: str = ""  # how numerals that could be read two ways were read


class Spelling(NamedTuple):
    """What the rest of a file says about its numbers."""

    decimal: str | None  # the user's word for it: "point" or "comma"
    separator: str
    marks: set[str]  # the decimal marks in all of its columns


def marks_among(cells: Iterable[Cell]) -> set[str]:
    quantities = (quantity_in(cell) for cell in cells if isinstance(cell, str))
    return _decimal_marks(quantity.numeral for quantity in quantities if quantity)


def read_numbers(cells: list[Cell], spelling: Spelling, where: Callable[[int], str]) -> Numbers:
    """`where` names a position's cell, for a message."""
    if (floats := _all_plain(cells, spelling)) is not None:
        return Numbers(floats)
    texts = dict.fromkeys(cell for cell in cells if isinstance(cell, str))
    quantities = {text: quantity for text in texts if (quantity := quantity_in(text))}
    saved = [cell for cell in cells if type(cell) is float]
    units = {quantity.unit for quantity in quantities.values() if not quantity.bound}
    all_have_units = "" not in units and (len(units) == 1 or all(map(is_unit_name, units)))
    if not (has_units := bool(units) and all_have_units and not saved):
        quantities = {text: new for text, old in quantities.items() if (new := _unitless(old))}
    column = _Column([each.numeral for each in quantities.values()], saved, spelling)
    read: dict[Cell, Cell] = {text: text.strip() or None for text in texts}
    remark = ""
    for text, (bound, digits, _) in quantities.items():
        if (value := column.value(digits)) is None:
            raise UnreadableError(_two_meanings(where(cells.index(text)), digits))
        if not remark and _EITHER_WAY.fullmatch(digits) and digits != f"{value:.3f}":
            remark = f"{quoted(digits)} is read as {numeral(value)}"
        read[text] = bound + numeral(value) if bound else value
    unit_of: dict[Cell, Cell] = {text: each.unit for text, each in quantities.items()}
    each_unit = list(map(unit_of.get, cells)) if has_units else None
    return Numbers(list(map(read.get, cells, cells)), each_unit, remark)


def decimals_in(text: Cell, value: Cell) -> int | None:
    """As written: 2 for "7.00". A workbook's number has none, since its format is not seen."""
    if not (isinstance(text, str) and type(value) is float and (quantity := quantity_in(text))):
        return None
    fraction = re.search(r"[.,](\d*)(?:[eE](.+))?$", quantity.numeral)
    is_grouped = _EITHER_WAY.fullmatch(quantity.numeral) and abs(value) >= 1000
    if not fraction or is_grouped or quantity.numeral.count(fraction[0][0]) > 1:
        return 0
    return min(max(len(fraction[1]) - int(fraction[2] or 0), 0), _MOST_DECIMALS)


def _unitless(quantity: Quantity) -> Quantity | None:
    """Among plain numbers, "0.5 U" is a non-detect, and "0.5 J" an estimate (US EPA's codes)."""
    code = quantity.unit.lower()
    if code in BELOW_QUALIFIERS or code == "nd":
        return quantity._replace(bound="<")
    return quantity if quantity.unit in ("", "J") or quantity.bound else None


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


class _Column:
    def __init__(self, numerals: list[str], saved: list[float], spelling: Spelling) -> None:
        """`saved` are the cells that a workbook holds as numbers."""
        sure = [text for text in numerals if not _EITHER_WAY.fullmatch(text)]
        self.saved, self.spelling, self.marks = saved, spelling, _decimal_marks(sure)
        self.group_marks = set("".join(sure)) - self.marks
        sizes = [abs(value) for value in (*map(number_in, sure), *saved) if value]
        self.typical = statistics.median(sizes) if sizes else None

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
