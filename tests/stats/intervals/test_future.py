import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pivot_predict import future_interval
from pivot_predict.stats.errors import DomainError, TooFewError, UnreadableError
from tests.stats.intervals.references import binomial_method

SIX = [26.6, 38.5, 34.4, 34, 31, 23.6]


def test_one_of_two_from_six_readings_has_the_factor_1_7155():
    lower, upper = future_interval(SIX, 2, 1)
    assert (upper - lower) / 2 / np.std(SIX, ddof=1) == pytest.approx(1.7155, abs=5e-5)


def test_a_pooled_sd_adds_its_degrees_of_freedom():
    _, upper = future_interval(SIX, 20, 18, 0.99, "normal(4, df=2.5)")
    pooled = math.sqrt((2.5 * 16 + 5 * np.var(SIX, ddof=1)) / 7.5)
    chance = binomial_method(6, 7.5, 20, 18, True)
    assert chance((upper - np.mean(SIX)) / pooled) == pytest.approx(0.01, rel=1e-9)


def test_one_sd_per_reading_weights_the_mean_and_the_last_goes_on():
    _, upper = future_interval([10, 11, 13], 4, noise=[1, 0.5, 2], side="upper")
    mean, effective_n = (10 + 44 + 13 / 4) / 5.25, 4 * 5.25
    chance = binomial_method(effective_n, math.inf, 4, 4, False)
    assert chance((upper - mean) / 2) == pytest.approx(0.05, rel=1e-9)


@pytest.mark.parametrize("cover", ["all", 2, "mean"])
def test_cv_noise_is_normal_noise_on_the_logarithm(cover):
    on_logs = future_interval(np.log(SIX), 4, cover, noise=math.sqrt(math.log(1.04)))
    assert future_interval(SIX, 4, cover, noise="cv(20%)") == pytest.approx(np.exp(on_logs))


def test_a_cv_floor_allows_readings_and_limits_below_zero():
    c, readings = math.sqrt(math.log(1.01)), np.array([-0.02, 0.01, 0.03])
    on_scale = future_interval(np.arcsinh(readings * c / 0.05), 3, noise=c)
    limits = future_interval(readings, 3, noise="cv(10%, floor=0.05)")
    assert limits == pytest.approx(np.sinh(on_scale) * 0.05 / c)


@pytest.mark.parametrize("cover", ["all", "mean"])
def test_an_open_side_is_infinite(cover):
    assert future_interval(SIX, 3, cover, noise="cv(?)", side="upper")[0] == -math.inf
    assert future_interval(SIX, 3, cover, side="lower")[1] == math.inf


@given(st.sampled_from([0, 1e7, -45_000]), st.floats(1e-2, 1e100), st.integers(1, 5))
def test_limits_follow_a_change_of_origin_unit_and_sign(origin, unit, k):
    _, upper = future_interval(SIX, 5, k, side="upper")
    lower, _ = future_interval(origin - unit * np.array(SIX), 5, k, side="lower")
    assert (origin - lower) / unit == pytest.approx(upper, rel=1e-7)


def test_blanks_among_the_readings_are_skipped():
    assert future_interval([None, *SIX, math.nan], 3) == future_interval(SIX, 3)


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"m": 2.5}, DomainError, "m is 2.5.*whole number from 1 to 1,000,000"),
        ({"m": "3"}, UnreadableError, "m is"),
        ({"m": True}, UnreadableError, "m is"),
        ({"m": math.inf}, DomainError, "m is inf"),
        ({"cover": 4}, DomainError, "cover is 4, but cannot exceed m"),
        ({"cover": "most"}, UnreadableError, 'cover is "most"'),
        ({"level": 95}, DomainError, "enter 95%"),
        ({"side": "two"}, UnreadableError, 'side is "two"'),
        ({"noise": stats.laplace()}, UnreadableError, "normal or cv"),
        ({"readings": [1]}, TooFewError, "at least 2"),
        ({"readings": [], "noise": 1}, TooFewError, "no number"),
        ({"readings": [1e-100, 1e100], "noise": "cv(?)"}, DomainError, "too large"),
    ],
)
def test_bad_input_is_named(changes, error, words):
    with pytest.raises(error, match=words):
        future_interval(**{"readings": SIX, "m": 3} | changes)
