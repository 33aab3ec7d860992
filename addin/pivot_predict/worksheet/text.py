"""What a piece of text among readings is: a number, a bound or a heading."""

import re
from typing import Literal

from pivot_predict.stats.numerals import number_in

__all__ = ["bound_in", "is_heading", "number_in"]

_BOUND = re.compile(r"\s*(?:(<=?|≤)|>=?|≥)(.*)", re.DOTALL)
_LIKE_A_READING = re.compile(
    r"""\s*(?:
        [<>≤≥\#] | [-+−~≈(]?\s*[.,]?\d | [-–—?*./]+\s*$
        | (?!(?-i:Na|Nd)\b)  # sodium and neodymium
          (?: n[./]?\ ?[ad] | nan | null | none | nil | missing | inf | bdl | bql | lod | loq
            | not\ (?:detected|available|measured|determined) | no\ (?:data|reading|result|sample)
          )\b
    )""",
    re.IGNORECASE | re.VERBOSE,
)


def bound_in(text: str) -> tuple[Literal["<", ">"], float] | None:
    """The direction and value of a censored reading such as "<0,002"."""
    if (match := _BOUND.fullmatch(text)) and (value := number_in(match[2])) is not None:
        return "<" if match[1] else ">", value
    return None


def is_heading(text: str) -> bool:
    """Whether text in the first cell is a heading, rather than a reading that cannot be used."""
    return bool(text.strip()) and not _LIKE_A_READING.match(text)
