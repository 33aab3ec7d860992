import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from pivot_predict import PivotError, predict, udfs

SIX = [26.6, 38.5, 34.4, 34, 31, 23.6]
C = math.sqrt(math.log(1 + 0.05**2))
approx = pytest.approx


def test_prediction_is_scipys_t_under_every_method():
    ours = predict([*SIX, None, math.nan])
    theirs = stats.t(5, np.mean(SIX), np.std(SIX, ddof=1) * math.sqrt(7 / 6))
    x, q = np.array([[10, 30], [40, 300]]), [0, 0.01, 0.5, 0.9, 1]
    for method, values in {"pdf": x, "cdf": x, "sf": x, "ppf": q, "isf": q}.items():
        assert getattr(ours, method)(values) == approx(getattr(theirs, method)(values), rel=1e-12)
    assert ours.interval(0.95) == approx((16.132, 46.568), abs=5e-4)
    assert isinstance(ours.ppf(0.5), float)


def test_cv_noise_is_lognormal():
    ours, theirs = predict([100], "cv(5%)"), stats.lognorm(C * math.sqrt(2), scale=100)
    x = [-1, 0, 90, 130]
    assert ours.pdf(x) == approx(theirs.pdf(x), rel=1e-12)
    assert ours.cdf(x) == approx(theirs.cdf(x), rel=1e-12)


def test_a_numeric_prior_under_cv_is_converted_at_the_target():
    weight = (C / (2 / 100)) ** 2
    centre = (math.log(104) + weight * math.log(100)) / (1 + weight)
    expected = stats.lognorm(C * math.sqrt(1 + 1 / (1 + weight)), scale=math.exp(centre)).ppf(0.9)
    assert predict([104], "5%", target=100, target_sigma=2).ppf(0.9) == approx(expected, rel=1e-13)


def test_a_scipy_distribution_serves_as_noise():
    # The difference of two exponentials is a Laplace.
    assert predict([3], stats.expon(scale=2)).ppf(0.9) == approx(stats.laplace(3, 2).ppf(0.9))


def test_a_pooled_mean_and_another_instrument_are_independent():
    sd = math.sqrt((4 * 2**2 + 5 * np.var(SIX, ddof=1)) / 9)
    mean = stats.t(9, np.mean(SIX), sd / math.sqrt(6))
    expected, _ = integrate.quad(
        lambda t: mean.pdf(t) * stats.norm.cdf(35, t, 1.5), -300, 300, points=[25, 35]
    )
    assert predict(SIX, "normal(2, df=4)", 1.5).cdf(35) == approx(expected, rel=1e-8)


@pytest.mark.parametrize("noise", [0.3, "laplace(0.3)"])
def test_a_known_target_needs_no_readings(noise):
    expected = (stats.norm if noise == 0.3 else stats.laplace)(10, 0.3).ppf(0.99)
    assert predict([], noise, target=10).ppf(0.99) == approx(expected, rel=1e-13)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: predict(SIX, -1), "noise is -1, but must be above 0"),
        (lambda: predict(SIX).ppf(95), "q is 95, but must lie between 0 and 1"),
        (lambda: predict(["a", 1]), "readings is"),
        (lambda: predict([1, math.inf]), "finite"),
        (lambda: predict([1]), "at least 2"),
        (lambda: predict([0.3, 0.1 + 0.2]), "no scatter"),
        (lambda: predict(SIX, [1, 2]), "2 items"),
        (lambda: predict(SIX, stats.poisson(3)), "continuous"),
        (lambda: predict(SIX, None, 0.3), "learned"),
        (lambda: predict(SIX, "5%", 0.3), "cv noise combines only"),
        (lambda: predict(SIX, 1, target_sigma=1), "without a target"),
        (lambda: predict(SIX, target=30, target_sigma=1), "known sigma"),
        (lambda: predict([1, 2], [1, "normal(1, df=3)"]), "one noise per reading"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_cause(call, words):
    with pytest.raises(PivotError, match=words) as raised:
        call()
    assert isinstance(raised.value, ValueError)


@given(st.lists(st.integers(-1000, 1000), min_size=2, unique=True), st.integers(-600, 600))
def test_limits_scale_with_the_readings_even_where_squares_overflow(readings, power):
    scaled = predict(np.ldexp(np.array(readings, float), power)).interval()
    assert np.ldexp(scaled, -power) == approx(predict(readings).interval(), rel=1e-12, abs=1e-10)


@pytest.mark.parametrize(("n", "sigma"), [(1, 0.3), (2, None), (3, None)])
def test_limits_hold_the_stated_share_from_the_first_readings(n, sigma):
    logs = np.random.default_rng(n).normal(10, 0.3, (4000, n + 1)).tolist()
    limits = [udfs.PIVOT_NEXT_INTERVAL(log[:-1], 0.9, sigma)[0] for log in logs]
    held = np.mean([low < log[-1] < high for log, (low, high) in zip(logs, limits, strict=True)])
    assert held == approx(0.9, abs=3.5 * math.sqrt(0.09 / 4000))


def test_a_masked_reading_is_a_blank():
    readings = np.ma.array([1, 2, 3, 100], mask=[0, 0, 0, 1])
    assert predict(readings).median() == pytest.approx(2)


def test_noise_may_be_an_array_without_a_dimension():
    assert predict([0], np.array(1.0)).cdf(2**0.5) == pytest.approx(0.8413447460685429)  # Φ(1)


@pytest.mark.parametrize(
    "arguments",
    [
        {"readings": np.array([1 + 2j, 3])},
        {"readings": np.array([True, False, True])},
        {"readings": np.array(["2024-01-01", "2024-01-05"], "datetime64[D]")},
        {"noise": {1: 0.1, 2: 0.2}},
        {"noise": 10**400},
        {"target": 10**400},
    ],
    ids=lambda arguments: str(arguments)[:40],
)
def test_what_numpy_would_misread_is_refused_by_name(arguments):
    with pytest.raises(ValueError, match=f"^{next(iter(arguments))} is"):
        predict(**{"readings": [1, 2], **arguments})
