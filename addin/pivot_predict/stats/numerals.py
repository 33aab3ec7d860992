"""Numbers as people type them, in any locale, where only one value can be meant."""

import math
import re
from typing import SupportsFloat

_EXPONENT = r"(?:[eE][+-]?\d+)?"
_LEAD = r"[+-]?[1-9]\d{0,2}"

# A thousands separator in English, a decimal comma elsewhere.
AMBIGUOUS = re.compile(rf"{_LEAD},\d{{3}}", re.ASCII)
_UNGROUPED = re.compile(rf"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+){_EXPONENT}", re.ASCII)
# One group with no decimals ("1 200") could be two numbers, unless its separator is typographic.
_GROUPED = re.compile(
    rf"{_LEAD}(?P<separator>[.,'’ \xa0\u202f\u2009])\d{{3}}(?:(?P=separator)\d{{3}})*"
    r"(?:(?!(?P=separator))[.,]\d+)?",
    re.ASCII,
)
_TWO_NUMBERS = re.compile(rf"{_LEAD} \d{{3}}", re.ASCII)


def number_in(text: str) -> float | None:
    """The value of " 10.2", "10,2" or "1,000.2"; None for "1,234", "1 2", "5%" and other text."""
    text = text.strip().replace("−", "-")
    if AMBIGUOUS.fullmatch(text) or _TWO_NUMBERS.fullmatch(text):
        return None
    if not _UNGROUPED.fullmatch(text):
        if not (grouped := _GROUPED.fullmatch(text)):
            return None
        text = text.replace(grouped["separator"], "")
    value = float(text.replace(",", "."))
    return value if math.isfinite(value) else None


def as_float(value: SupportsFloat) -> float:
    """Infinite for a whole number that is too large for a float."""
    try:
        return float(value)
    except OverflowError:
        return math.inf


def numeral(value: float) -> str:
    """The shortest text that reads back as exactly this value."""
    return repr(float(value)).removesuffix(".0")


def quoted(text: object) -> str:
    """A user's text for a message, cut to a length that a cell can show."""
    shown = str(text)
    return f'"{shown if len(shown) <= 60 else shown[:57] + "..."}"'
