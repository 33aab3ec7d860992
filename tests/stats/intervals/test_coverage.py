"""Seeded experiments: limits from simulated readings hold the later ones as often as they say."""

import numpy as np
import pytest
from scipy import stats

from pivot_predict import future_interval, rank_interval, trend_interval

BASELINES = 2000
REPEATS = 20  # sets of later readings for each baseline


def assert_coverage(held, level):
    """`held` is the share of later sets that each baseline's limits held."""
    error = stats.sem(held)
    assert error < 0.01
    assert np.mean(held) == pytest.approx(level, abs=3.5 * error)


def inside(values, limits):
    return (limits[0] <= values) & (values <= limits[1])


def earlier_estimate(rng):
    return f"normal({np.sqrt(rng.chisquare(2.5) / 2.5)}, df=2.5)"


@pytest.mark.parametrize(
    ("n", "m", "cover", "noise", "side"),
    [
        (4, 10, "all", None, "both"),
        (3, 2, 1, None, "both"),
        (5, 8, 1, None, "upper"),
        (1, 5, 4, 1.0, "both"),
        (1, 6, "all", earlier_estimate, "lower"),
        (3, 20, 15, earlier_estimate, "both"),
        (3, 3, "all", [3.0, 0.5, 1.0], "both"),
        (3, 4, "mean", None, "upper"),
        (4, 5, 4, "cv(?)", "both"),
        (4, 5, "mean", "cv(?)", "both"),
    ],
)
def test_future_limits(n, m, cover, noise, side):
    rng, held = np.random.default_rng(1), []
    proportional = noise == "cv(?)"
    for _ in range(BASELINES):
        past = rng.normal(5, noise if isinstance(noise, list) else 1, n)
        later = rng.normal(5, 1, (REPEATS, m))
        if cover == "mean":
            later = later.mean(axis=1, keepdims=True)
        past, later = (np.exp(past), np.exp(later)) if proportional else (past, later)
        limits = future_interval(
            past, m, cover, 0.9, noise(rng) if callable(noise) else noise, side
        )
        needed = cover if isinstance(cover, int) else later.shape[1]
        held.append(np.mean(inside(later, limits).sum(axis=1) >= needed))
    assert_coverage(held, 0.9)


@pytest.mark.parametrize(("m", "k", "side"), [(1, 1, "both"), (3, 3, "upper"), (6, 3, "both")])
def test_rank_limits_on_skewed_noise(m, k, side):
    rng, held = np.random.default_rng(2), []
    for _ in range(BASELINES):
        *limits, achieved = rank_interval(rng.lognormal(0, 2, 25), m, k, 0.8, side)
        held.append(np.mean(inside(rng.lognormal(0, 2, (REPEATS, m)), limits).sum(axis=1) >= k))
    assert_coverage(held, achieved)


@pytest.mark.parametrize("noise", [None, earlier_estimate, [4.0, 0.3, 2.0, 0.5, 1.0]])
def test_trend_limits_well_past_the_last_time(noise):
    rng, held = np.random.default_rng(3), []
    times = 45_000 + np.array([0, 3, 4, 9, 10])
    for _ in range(BASELINES):
        past = rng.normal(0.7 * times, noise if isinstance(noise, list) else 1)
        limits = trend_interval(past, times, 45_025, 0.9, noise(rng) if callable(noise) else noise)
        held.append(np.mean(inside(rng.normal(0.7 * 45_025, 1, REPEATS), limits)))
    assert_coverage(held, 0.9)
