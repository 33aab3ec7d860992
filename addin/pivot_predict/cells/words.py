"""The words that labs write for a non-detect, for nothing, and for "do not exclude".

Files, functions and the workbooks' formulas all take them from here. All are in lower case.
"""

from typing import Literal, NamedTuple

from pivot_predict.stats.numerals import number_in

Side = Literal["<", ">"]

BELOW_SIGNS = ("<", "<=", "≤", "\uff1c", "less than", "below")
ABOVE_SIGNS = (">", ">=", "≥", "\uff1e", "greater than", "above")
# What may follow a sign for a number. NWG, NG and BG are German, LD and LQ French and Spanish.
LOWER_LIMITS = (
    *("lod", "loq", "lloq", "lor", "dl", "mdl", "idl", "ql", "pql", "rl", "mrl"),
    *("crdl", "crql", "mda", "ng", "det. limit", "limit of detection", "quantitation limit"),
    *("l.o.d.", "l.o.q."),
    *("nwg", "bg", "ld", "lq", "detection", "detection limit", "reporting limit", "range"),
)
UPPER_LIMITS = ("uloq", "ul", "range")
# Non-detects by themselves. NN is the German "nicht nachweisbar".
BELOW_WORDS = (
    *("nd", "n.d.", "n.d", "n. d.", "n/d", "nn", "n.n.", "bdl", "b.d.l.", "bql", "blq", "bloq"),
    *("bld", "nq", "n.q.", "not quantified"),
    *("blod", "brl", "not detected", "none detected", "undetected"),
    *("non-detect", "non detect", "nondetect", "no detect", "not detected.", "b.d.l"),
    *("nicht nachweisbar", "non détecté", "no detectado"),
)
# In a column beside the number. U is the US EPA's "analysed for, but not detected"; LT, less than.
BELOW_QUALIFIERS = ("u", "uj", "ju", "ub", "lt")
BRACKETS = ("(", ")", "[", "]")  # count as spaces, as in "ND (<0.5)"

MISSING = ("", "-", "–", "—", "na", "n/a", "nan", "null", "none")  # as programs write a blank
NOT_EXCLUDED = (
    *MISSING,
    *("0", "0.0", "n", "no", "f", "false", "nein", "falsch", "non", "faux", "falso"),
)


def _openings(signs: tuple[str, ...], limits: tuple[str, ...]) -> tuple[str, ...]:
    named = (f"{sign}{gap}{limit}" for sign in signs for gap in ("", " ") for limit in limits)
    return (*signs, *named)


# A non-detect is one of these and then its limit. Only after a bare sign must there be a limit.
BELOW_OPENINGS = (
    *_openings(BELOW_SIGNS, LOWER_LIMITS),
    *(word + sign for word in BELOW_WORDS for sign in ("", "<", " <")),
)
ABOVE_OPENINGS = _openings(ABOVE_SIGNS, UPPER_LIMITS)

_SIDES: dict[str, Side] = {
    **dict.fromkeys(BELOW_OPENINGS, "<"),
    **dict.fromkeys(ABOVE_OPENINGS, ">"),
}
_PANDAS_BLANKS = ("nat", "<na>")
_LONGEST = max(map(len, _SIDES))
_BRACKETS_AS_SPACES = str.maketrans(dict.fromkeys(BRACKETS, " "))


class NonDetect(NamedTuple):
    """A reading known only to lie on one side of a limit, which may be unstated."""

    side: Side
    limit: float | None


def non_detect(text: str) -> NonDetect | None:
    """What "<0,002", ">100", "ND<2.5", "n.d." or "< LOQ" says; None for any other text."""
    text = " ".join(text.lower().translate(_BRACKETS_AS_SPACES).split())
    sizes = range(min(len(text), _LONGEST), 0, -1)
    opening = next((text[:size] for size in sizes if text[:size] in _SIDES), None)
    if opening is None or text in (*BELOW_SIGNS, *ABOVE_SIGNS):
        return None
    rest = text.removeprefix(opening)
    limit = number_in(rest)
    return None if rest and limit is None else NonDetect(_SIDES[opening], limit)


def excludes(reason: object) -> bool:
    """Whether a cell in the column of exclusions leaves its reading out."""
    return str(reason).strip().lower() not in (*NOT_EXCLUDED, *_PANDAS_BLANKS)
