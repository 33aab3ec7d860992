"""Limits with no noise model: order statistics of the readings so far.

If all n + m readings are independent draws from one continuous distribution, every ordering of
them is equally likely, and the level is a count of orderings (Danziger and Davis, Annals of
Mathematical Statistics 35, 1964).
"""

import math
import sys
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.distribution import Side
from pivot_predict.stats.errors import DomainError, TooFewError, UnreadableError
from pivot_predict.stats.intervals.plan import Cover, how_many, with_rounding


class RankInterval(NamedTuple):
    """Two of the readings (an open side is infinite), and the level that they achieve."""

    lower: float
    upper: float
    level: float


def chance_of_failing(n: int, gaps: int, m: int, k: int) -> float:
    """That fewer than k of m fall inside limits that leave out `gaps` of the n + 1 gaps.

    Gaps are exchangeable, so take the lowest. The limits then fail if, among the lowest
    gaps + m − k of all readings, fewer than `gaps` are earlier ones: a hypergeometric tail.
    """
    if gaps > n:
        return 1.0
    drawn = gaps + m - k
    mode = (drawn + 1) * (n + 1) // (n + m + 2)
    span = 50 + 6 * math.isqrt(min(n, m, drawn))  # 12 SD or more
    below = np.arange(mode, max(mode - span, 0, drawn - m), -1)
    above = np.arange(mode, min(mode + span, n, drawn))
    # Ratios of neighbouring terms, outward from the mode, neither overflow nor cancel.
    falling = np.cumprod(below / (float(n) + 1 - below) * (m - drawn + below) / (drawn + 1 - below))
    rising = np.cumprod(
        (float(n) - above) / (above + 1) * (drawn - above) / (m - drawn + 1 + above)
    )
    terms = np.concatenate([falling[::-1], [1.0], rising])
    return float(terms[: max(gaps - mode + len(falling), 0)].sum() / terms.sum())


def rank_limits(readings: Floats, m: int, cover: Cover, level: float, side: Side) -> RankInterval:
    """The innermost order statistics, as a symmetric pair, that reach the level.

    Each reading is a row with the least and the most that it can be: (−∞, 5) for "<5". Each limit
    takes the cautious end, so the level holds whatever the non-detects' values were.
    """
    if cover == "mean":
        raise UnreadableError(
            'cover is "mean", but without a noise model there are no limits for a mean. Use "all" '
            "or a number of readings: over half of m holds their median."
        )
    n, k, ends = len(readings), how_many(cover, m), 2 if side == "both" else 1
    allowed = with_rounding(1 - level)

    def falls_short(n: int, rank: int) -> bool:
        return chance_of_failing(n, ends * rank, m, k) > allowed

    rank = bisect_left(range(1, n // ends + 1), True, key=lambda rank: falls_short(n, rank))
    if not rank:
        needed = bisect_left(range(sys.maxsize), True, key=lambda n: not falls_short(n, 1))
        raise TooFewError(
            f"Without a noise model, a level of {100 * level:.13g}% takes at least {needed:,} "
            f"reading{'s' * (needed != 1)}; the {n:,} given can reach only "
            f"{math.floor(1e6 * (1 - chance_of_failing(n, ends, m, k)) + 1e-6) / 1e4:g}%. "
            "Add readings, lower the level, or use limits that assume normal noise."
        )
    lower = -math.inf if side == "upper" else _order_statistic(readings[:, 0], rank - 1, "lower")
    upper = math.inf if side == "lower" else _order_statistic(readings[:, 1], n - rank, "upper")
    return RankInterval(lower, upper, max(level, 1 - chance_of_failing(n, ends * rank, m, k)))


def _order_statistic(values: Floats, place: int, side: Side) -> float:
    if math.isinf(limit := float(np.partition(values, place)[place])):
        way_out = 'Give side as "upper".' if side == "lower" else "Give the values, as in <5."
        raise DomainError(f"The {side} limit falls on a non-detect, so it is unknown. {way_out}")
    return limit
