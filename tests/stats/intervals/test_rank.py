import itertools
import math
import re
from fractions import Fraction
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pivot_predict import rank_interval
from pivot_predict.stats.errors import TooFewError, UnreadableError


def exact_level(n, gaps, m, k):
    """Danziger and Davis' count: j of the m fall in the gaps inside, and the rest outside."""
    inside = n + 1 - gaps
    if inside < 1:
        return 0
    orderings = (comb(inside + j - 1, j) * comb(gaps + m - j - 1, m - j) for j in range(k, m + 1))
    return Fraction(sum(orderings), comb(n + m, m))


def ranks(n):
    """Readings that equal their own ranks, out of order."""
    return np.random.default_rng(n).permutation(n) + 1.0


def test_the_level_is_the_share_of_all_orderings():
    lower, upper, level = rank_interval(ranks(9), 4, 2, 0.7)
    held = []
    for future in itertools.combinations(range(13), 4):
        past = sorted(set(range(13)) - set(future))
        held.append(sum(past[int(lower) - 1] < x < past[int(upper) - 1] for x in future) >= 2)
    assert level == pytest.approx(np.mean(held), abs=1e-15)


def check_against_fractions(n, m, k, level, side):
    ends, wanted = 1 + (side == "both"), Fraction(str(level))
    if exact_level(n, ends, m, k) < wanted:
        with pytest.raises(TooFewError) as refusal:
            rank_interval(ranks(n), m, k, level, side)
        needed = int(re.search(r"at least ([\d,]+)", str(refusal.value))[1].replace(",", ""))
        assert exact_level(needed - 1, ends, m, k) < wanted <= exact_level(needed, ends, m, k)
        return
    lower, upper, achieved = rank_interval(ranks(n), m, k, level, side)
    rank = int(n + 1 - upper if side == "upper" else lower)
    assert lower == (-math.inf if side == "upper" else rank)
    assert upper == (math.inf if side == "lower" else n + 1 - rank)
    exact = exact_level(n, ends * rank, m, k)
    assert exact_level(n, ends * (rank + 1), m, k) < wanted <= exact
    assert level <= achieved == pytest.approx(float(exact), abs=1e-14)


@given(
    n=st.integers(0, 400),
    m=st.integers(1, 60),
    share=st.floats(0, 1),
    level=st.sampled_from([0.5, 0.75, 0.9, 0.95, 0.99, 0.999999]),
    side=st.sampled_from(["both", "upper", "lower"]),
)
def test_limits_are_the_innermost_that_reach_the_level(n, m, share, level, side):
    check_against_fractions(n, m, 1 + round(share * (m - 1)), level, side)


@pytest.mark.parametrize(
    ("n", "m", "k", "level", "side"),
    [
        (100_000, 10_000, 9990, 0.95, "both"),
        (100_000, 10_000, 10_000, 0.9, "upper"),
        (100_000, 3, 1, 0.999999, "both"),
        (3000, 1000, 500, 0.999999, "lower"),
        (20, 10_000, 10_000, 0.5, "both"),
        # Each of these meets its level exactly.
        (1, 1, 1, 0.5, "upper"),
        (39, 1, 1, 0.95, "both"),
        (9999, 1, 1, 0.9973, "lower"),
        (99_999, 1, 1, 0.99999, "upper"),
        (19_000, 1000, 1000, 0.95, "upper"),
        (501, 301, 151, 0.5, "upper"),
    ],
)
def test_extreme_sizes_and_levels_met_exactly(n, m, k, level, side):
    check_against_fractions(n, m, k, level, side)


def test_a_level_missed_by_a_hair_does_not_count():
    with pytest.raises(TooFewError, match="at least 20 readings"):
        rank_interval(ranks(19), level=0.950000000001, side="upper")


def test_a_mean_is_refused():
    with pytest.raises(UnreadableError, match="no limits for a mean"):
        rank_interval(ranks(50), 3, "mean")
