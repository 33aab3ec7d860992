"""What a piece of text among readings is: a number or a heading."""

import re

from pivot_predict.cells.words import non_detect
from pivot_predict.stats.numerals import number_in

__all__ = ["is_heading", "number_in"]

_LIKE_A_READING = re.compile(
    r"""\# | [-–—?*./]+$
    | \W*? (?:  # past brackets, signs, quotes and invisible marks
        [\d<>≤≥\uff1c\uff1e]
        | [ol]\d*[.,]\d+$  # a letter typed for 0 or 1
        | (?: (?-i:ca|c\.)\.? | approx\w*\.? | about | (?:less|more|greater)\ than | below | above
            | under | over ) \ ? (?: [-−.,]?\d | (?:lo[dq]|[mr]?dl|range|limit|detection)\b )
        | (?!(?-i:Na|Nd)\b)  # sodium and neodymium
          (?: n[./]?\ ?[ad] | nan | null | none | nil | missing | inf | bdl | bql | blq | lod | loq
            | not\ (?:detected|available|applicable|measured|determined|tested|analy[sz]ed|done|run)
            | no\ (?:data|reading|result|sample|value)
          )\b
        | (?: n[./][mrt]\.? | infinity | undetected | undetermined | pending | tbd | lost | void
            | invalid | failed | skipped | omitted | unknown | overload | overflow
          )\W*$
    )""",
    re.IGNORECASE | re.VERBOSE,
)


def is_heading(text: str) -> bool:
    """Whether text in the first cell is a heading, rather than a reading that cannot be used."""
    if (text := text.strip()) != "Nd" and non_detect(text):  # neodymium
        return False
    return bool(text) and not _LIKE_A_READING.match(text)
