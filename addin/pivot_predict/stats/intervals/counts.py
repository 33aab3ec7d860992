"""Exact limits for the next Poisson count, with no prior (Faulkenberry, JASA 68, 1973).

Given the grand total of the earlier counts and the next, the next is binomial, whatever the rate:
each event falls in it with a probability equal to its share of the exposure.
"""

import math
from bisect import bisect_left
from collections.abc import Callable

import numpy as np
from scipy import special

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.distribution import Side, tail_area
from pivot_predict.stats.errors import DomainError, TooFewError
from pivot_predict.stats.intervals.plan import with_rounding

MAX_COUNT = 10**12


def _first(holds: Callable[[int], bool]) -> int:
    """The least count for which this holds, as it then does for all above."""
    end = 1
    while not holds(end):
        if (end := 2 * end) > 2 * MAX_COUNT:
            raise DomainError(
                f"The next count may exceed {MAX_COUNT:.0e}. Check the exposures and their units."
            )
    return bisect_left(range(end), True, key=holds)


def _total(counts: Floats) -> float:
    if not len(counts):
        raise TooFewError("counts holds no number. Enter at least one count.")
    whole = np.rint(counts)
    if (bad := (counts < 0) | ~np.isclose(counts, whole, rtol=1e-13, atol=0)).any():
        raise DomainError(
            f"counts holds {counts[bad][0]:.15g}, but counts are whole numbers, 0 or above. "
            "Enter what was counted, and put volumes or dilutions in exposures."
        )
    if (total := float(whole.sum())) > MAX_COUNT:
        raise DomainError(f"counts adds up to {total:g}, and the limit is {MAX_COUNT:.0e}.")
    return total


def count_limits(
    counts: Floats, exposures: Floats | float, exposure_next: float | None, level: float, side: Side
) -> tuple[Floats, Floats]:
    """The lowest and highest count that pass. The next exposure is by default the last one."""
    total, tail = _total(counts), with_rounding(tail_area(level, side))
    past = np.broadcast_to(exposures, counts.shape)
    coming = float(past[-1]) if exposure_next is None else exposure_next
    for name, least in (("exposures holds", past.min()), ("exposure_next is", coming)):
        if not least > 0:
            raise DomainError(f"{name} {least:g}, but an exposure must be above 0.")
    share = 1 / (1 + (past / coming).sum())

    # Among total + k events, P(next ≥ k) and P(next ≤ k) are incomplete beta functions.
    def is_high_enough(k: int) -> bool:
        return not total or bool(special.betaincc(k + 1, total, share) > tail)

    def next_is_too_high(k: int) -> bool:
        return bool(special.betainc(k + 1, total + 1, share) <= tail)

    lower = -math.inf if side == "upper" else _first(is_high_enough)
    upper = math.inf if side == "lower" else _first(next_is_too_high)
    return np.asarray(lower, float), np.asarray(upper, float)
