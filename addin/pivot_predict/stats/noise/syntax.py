"""The grammar of noise text: parts joined by +, each a name and values. Nothing is evaluated."""

import re
from dataclasses import dataclass

from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import AMBIGUOUS, quoted

MAX_LENGTH = 32_767  # what a cell holds
MAX_PARTS = 16

_JOIN = re.compile(r"(?<=[)%\d.])(?:\+|(?=-[a-z]+\())")  # not the sign of 1e+3
_CALL = re.compile(r"([a-z][a-z_-]*)\(([^()]*)\)")
_SPLIT_NUMBER = re.compile(r"[\d.]\s+[\d.]")
_ENDS_WHOLE = re.compile(r"(?:[a-z±]+=)?[+-]?\d+")
_PLUS_MINUS = re.compile(r"^(?:±|\+/?-)")  # read as the width's name, which says it is a half
_STARTS_DIGITS = re.compile(r"\d+(?:e[+-]?\d+)?%?")


@dataclass(frozen=True)
class Part:
    """One term of a sum, in lower case and without spaces. A bare value has no name."""

    text: str
    name: str
    inside: str
    negated: bool = False


def split_parts(text: str) -> list[Part]:
    if len(text) > MAX_LENGTH:
        raise UnreadableError(f"it has {len(text):,} characters, and the limit is {MAX_LENGTH:,}.")
    if gap := _SPLIT_NUMBER.search(text):
        raise UnreadableError(
            f"there is a space inside a number, at {quoted(gap[0])}. "
            "Remove it, or put a semicolon between two values."
        )
    terms = _JOIN.split("".join(text.lower().replace("−", "-").split()))
    if len(terms) > MAX_PARTS:
        raise UnreadableError(f"it has {len(terms):,} parts, and the limit is {MAX_PARTS}.")
    return [_part(term) for term in terms]


def _part(term: str) -> Part:
    if call := _CALL.fullmatch(term.removeprefix("-")):
        return Part(term, call[1], _PLUS_MINUS.sub("±=", call[2]), term.startswith("-"))
    if not term:
        raise UnreadableError("a part is missing. Write a sum as normal(0.3) + resolution(0.1).")
    if term.count("(") != term.count(")"):
        closed = f" Did you mean {term})?" if _CALL.fullmatch(f"{term})") and len(term) < 60 else ""
        raise UnreadableError(f"the brackets in {quoted(term)} do not pair up.{closed}")
    if "(" in term:
        raise UnreadableError(
            f"{quoted(term)} is not one name with values in brackets. "
            "Join parts with +, as in normal(0.3) + resolution(0.1)."
        )
    return Part(term, "", term)


def split_values(part: Part, positions: int, located: bool) -> list[str]:
    """The values in the brackets, with decimal points.

    A comma between digits is a decimal comma only where nothing else can be meant. The family
    takes `positions` unnamed values, and is `located` if others write it with a location first.
    """
    has_point = "." in part.inside
    if ";" in part.inside:
        if has_point and (grouped := AMBIGUOUS.search(part.inside)):
            raise _ambiguous(part, *grouped[0].split(","))
        return part.inside.replace(",", ".").split(";")
    pieces = part.inside.split(",")
    values = pieces[:1]
    for place, piece in enumerate(pieces[1:], 2):
        last = values[-1]
        if not (_ENDS_WHOLE.fullmatch(last) and _STARTS_DIGITS.fullmatch(piece)):
            values.append(piece)
            continue
        percent, leading_zero = piece.endswith("%"), piece[0] == "0" and piece[1:2].isdigit()
        if len(pieces) == positions and last != "0" and not leading_zero:
            values.append(piece)  # t(1,4)
            continue
        if has_point and len(values) > 1 and "=" not in last:
            values.append(piece)  # t(0.3,4,5) has a value too many, not 4.5 degrees of freedom
            continue
        if AMBIGUOUS.fullmatch(f"{last.rpartition('=')[2]},{piece}"):
            raise _ambiguous(part, last, piece)
        if located and len(values) == 1 and not (percent or leading_zero or "=" in last):
            raise _two_meanings(part, last, piece, pieces[place:] or ["4"] * (positions - 1))
        values[-1] = f"{last}.{piece}"
    return values


def _ambiguous(part: Part, first: str, second: str) -> UnreadableError:
    return UnreadableError(
        f"in {quoted(part.text)} write {first}.{second} or {first}{second}, whichever is meant."
    )


def _two_meanings(part: Part, first: str, second: str, others: list[str]) -> UnreadableError:
    rest = "".join(f"; {other[:20]}" for other in others[:2])
    return UnreadableError(
        f"the comma in {quoted(part.text)} might be a decimal comma or separate two values. "
        f"For a width of {first}.{second} write {part.name}({first}.{second}{rest}); "
        f"for a width of {second} about zero write {part.name}({second}{rest})."
    )
