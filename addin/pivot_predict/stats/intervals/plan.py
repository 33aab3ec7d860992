"""How many readings are to come, and how many of them the limits must hold."""

import math
import sys
from typing import Literal

from pivot_predict.stats.errors import DomainError, UnreadableError
from pivot_predict.stats.numerals import quoted

MOST_AHEAD = 1_000_000

Cover = int | Literal["all", "mean"]


def check_count(name: str, value: float) -> int:
    """A whole number of readings, up to the rounding that a cell's formula leaves."""
    count = round(value)
    if not (1 <= count <= MOST_AHEAD and math.isclose(value, count, rel_tol=1e-13)):
        raise DomainError(
            f"{name} is {value:.15g}, but counts future readings. "
            f"Enter a whole number from 1 to {MOST_AHEAD:,}."
        )
    return count


def check_cover(name: str, value: float | str) -> Cover:
    if not isinstance(value, str):
        return check_count(name, value)
    match value.strip().lower():
        case "all":
            return "all"
        case "mean":
            return "mean"
    raise UnreadableError(
        f'{name} is {quoted(value)}, but must be "all", "mean" or a number of readings.'
    )


def with_rounding(tail: float) -> float:
    """A hair more, so that a level met exactly counts, however 19/20 and 0.95 happen to round."""
    return tail * (1 + 1e-13) + sys.float_info.epsilon / 2


def how_many(cover: int | Literal["all"], m: int) -> int:
    """k, for "at least k of m"."""
    if cover == "all":
        return m
    if cover > m:
        raise DomainError(
            f"cover is {cover:,}, but cannot exceed m, the number of future readings, which is "
            f"{m:,}. For at least k of m, give m first and then k."
        )
    return cover
