"""An uncertainty budget's lines as noise text: the sum of cᵢ · Eᵢ (JCGM 100, 5.1.3)."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from pivot_predict.stats.errors import DomainError, PivotError, TooFewError
from pivot_predict.stats.noise.kinds import ShapedNoise
from pivot_predict.stats.noise.scale import log_sd
from pivot_predict.stats.noise.spelling import spell_noise
from pivot_predict.stats.noise.syntax import MAX_PARTS
from pivot_predict.stats.noise.text import family_name, parse_noise


class BudgetLine(NamedTuple):
    number: int  # its place in the user's table
    family: str
    width: float
    sensitivity: float
    df: float | None


def _rounded(value: float) -> float:
    """To a cell's 15 digits, so that 3 × 0.14 is written 0.42."""
    return float(f"{value:.15g}")


def _contribution(line: BudgetLine) -> tuple[str, float]:
    """The line's family, and its width in the result's unit."""
    family = family_name("".join(line.family.lower().split()))
    if line.width < 0:
        raise DomainError(f"width is {line.width:g}, but must not be negative.")
    if family == "cv" and 0 < line.width < 1:  # the sensitivity is an exponent
        log_variance = (line.sensitivity * log_sd(line.width)) ** 2
        return family, _rounded(math.sqrt(math.expm1(min(log_variance, 1))))
    return family, _rounded(abs(line.sensitivity) * line.width)


def _spelled(line: BudgetLine, family: str, width: float) -> str:
    text = spell_noise(family, width, None if line.df == math.inf else line.df)
    noise = parse_noise(text)
    skewed = isinstance(noise, ShapedNoise) and not noise.density.symmetric
    return f"-{text}" if skewed and line.sensitivity < 0 else text


def budget_text(lines: Iterable[BudgetLine]) -> str:
    """A line with a width or sensitivity of 0 drops out. A long budget's normal lines merge."""
    parts: list[tuple[str, float | None]] = []  # each with its SD, if normal and known
    for line in lines:
        try:
            family, width = _contribution(line)
            if width:
                known = family == "normal" and line.df in (None, math.inf)
                parts.append((_spelled(line, family, width), width if known else None))
        except PivotError as error:
            raise type(error)(f"In line {line.number} of the budget: {error}") from None
    if not parts:
        raise TooFewError("No line of the budget has a width and a sensitivity other than 0.")
    texts = [text for text, _ in parts]
    if len(parts) > MAX_PARTS and (sds := [sd for _, sd in parts if sd]):
        merged = spell_noise("normal", _rounded(math.hypot(*sds)))
        texts = [merged, *(text for text, sd in parts if not sd)]
    text = " + ".join(texts).replace("+ -", "- ")
    parse_noise(text, "the budget")
    return text
