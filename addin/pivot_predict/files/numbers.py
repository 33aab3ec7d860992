"""A column's numbers. The column settles what one cell cannot: 11,557 beside 13,43 is 11.557."""

import math
import re
import statistics
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from pivot_predict.cells.values import Cell
from pivot_predict.cells.words import BELOW_QUALIFIERS, non_detect
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import number_in, numeral, quoted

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
    if not (has_units := bool(units) and "" not in units and units != {"U", "J"} and not saved):
        quantities = {text: new for text, old in quantities.items() if (new := _unitless(old))}
    is_decimal = _decimal_rule([each.numeral for each in quantities.values()], saved, spelling)
    read: dict[Cell, Cell] = {text: text.strip() or None for text in texts}
    remark = ""
    for text, (bound, digits, _) in quantities.items():
        value = number_in(digits) or 0.0
        if match := _EITHER_WAY.fullmatch(digits):
            value = float(digits.replace(",", "."))
            if (settled := is_decimal(match[1], abs(value))) is None:
                raise UnreadableError(_two_meanings(where(cells.index(text)), digits))
            value = value if settled else float(digits.replace(match[1], ""))
            if not remark and digits != f"{value:.3f}":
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


def _decimal_rule(
    numerals: list[str], saved: list[float], spelling: Spelling
) -> Callable[[str, float], bool | None]:
    """Whether the mark in 1,234 or 1.234 is a decimal one; None if the file does not say.

    `saved` are the cells that a workbook holds as numbers.
    """
    sure = [text for text in numerals if not _EITHER_WAY.fullmatch(text)]
    marks, characters = _decimal_marks(sure), set("".join(sure))
    sizes = [abs(value) for value in (*map(number_in, sure), *saved) if value]
    typical = statistics.median(sizes) if sizes else None

    def is_decimal(mark: str, size: float) -> bool | None:
        if spelling.decimal:
            return mark == MARKS[spelling.decimal]
        if mark in characters:
            return mark in marks
        if typical and 0.5 < size / typical < 2:
            return True
        fits_as_whole = typical and 1 / _NEAR < 1000 * size / typical < _NEAR
        if typical and (marks or saved):
            return False if fits_as_whole else None
        # Among whole numbers, 97070 is 97.070 mistyped, and a lone 999 may stand for "none".
        if typical and fits_as_whole and typical < 1000 and not spelling.marks:
            return False if mark == "," else True if spelling.separator == "," else None
        if len(spelling.marks) == 1:
            return mark in spelling.marks
        # Spreadsheets separate with semicolons where the comma is the decimal mark.
        return True if mark == "." or spelling.separator == ";" else None

    return is_decimal
