"""What a cell holds, as far as that shows where a table lies."""

import re
from enum import Enum, auto
from functools import lru_cache

from pivot_predict.cells.text import is_heading
from pivot_predict.cells.values import Cell
from pivot_predict.cells.words import non_detect
from pivot_predict.files.dates import is_date
from pivot_predict.files.headings import is_unit_name
from pivot_predict.files.numbers import quantity_in
from pivot_predict.files.unsaved import UNSAVED


class Content(Enum):
    BLANK = auto()
    NUMBER = auto()  # also a bound, or a number with its unit
    DATE = auto()
    PLACEHOLDER = auto()  # stands in a reading's place: an error, "n/a", "10.2?"
    TEXT = auto()


_FAILURE = re.compile(r"(?:fail(?:ed)?|err(?:or)?|invalid|lost|over(?:flow|load)?|ol)\b", re.I)
_NAME_FROM_A_SIGN = re.compile(r"\d+\s*[^\W\d]|#(?:\s|$)")  # "63Cu", "2024 result", "# of runs"


@lru_cache(maxsize=4096, typed=True)
def kind_of(cell: Cell) -> Content:
    if not isinstance(cell, str):
        return (
            Content.BLANK
            if cell is None
            else Content.PLACEHOLDER
            if isinstance(cell, bool)
            else Content.NUMBER
        )
    if not (text := cell.strip()):
        return Content.BLANK
    if text == UNSAVED:
        return Content.NUMBER
    if is_date(text):
        return Content.DATE
    if (quantity := quantity_in(text)) and (
        not quantity.unit or not quantity.numeral.isdigit() or is_unit(quantity.unit)
    ):
        return Content.NUMBER
    if text != "Nd" and non_detect(text):  # neodymium
        return Content.PLACEHOLDER
    if _NAME_FROM_A_SIGN.match(text) or (is_heading(text) and not _FAILURE.match(text)):
        return Content.TEXT
    return Content.PLACEHOLDER


def is_unit(text: str) -> bool:
    return is_unit_name(text) and kind_of(text) is not Content.PLACEHOLDER


def pattern_of(cell: Cell) -> str:
    """What "S1" and "S12" have in common."""
    return re.sub(r"\d+", "0", str(cell).strip().casefold())
