import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats

from pivot_predict.stats.densities.families import (
    Arcsine,
    Cauchy,
    Exponential,
    Laplace,
    Normal,
    StudentT,
    Uniform,
)
from pivot_predict.stats.densities.measured import MeasuredDensity
from pivot_predict.stats.engine import posterior
from pivot_predict.stats.engine.location import MAX_SHAPES, location, plus_noise
from pivot_predict.stats.engine.sums import add
from pivot_predict.stats.errors import DomainError
from pivot_predict.stats.pivot import difference
from tests.stats.densities.shapes import assert_inverts, draw, every_family, member, scales
from tests.stats.engine import reference

Q = np.array([1e-9, 0.00135, 0.3, 0.975])


def predictive(offsets, noises, next_noise):
    return plus_noise(location(offsets, noises), next_noise)


def assert_matches_mpmath(readings, noises, q, next_noise=None):
    offsets = np.array(readings, float)
    result = predictive(offsets, noises, next_noise) if next_noise else location(offsets, noises)
    x = result.ppf(np.array(q))
    miss = float(reference.several(readings, noises, x, next_noise) - q) / result.pdf(x)
    assert abs(miss) <= 1e-11 * (abs(x) + 0.1)


@every_family
def test_three_readings_match_mpmath(name):
    assert_matches_mpmath([-0.4, 0, 0.7], [member(name)] * 3, 1e-6, member(name))


@pytest.mark.parametrize(
    ("readings", "noises"),
    [
        ([-5e5, 5e5], [Cauchy(1.0)] * 2),
        ([-0.1, 0, 4000], [StudentT(0.2, 3.0)] * 3),
        ([-0.5, 0.5 - 1e-7, 0.5], [Arcsine(1.0)] * 3),
        ([0, 0.3, -0.2], [Laplace(0.001), Exponential(2.0), Laplace(0.5)]),
    ],
    ids=["two modes", "outlier", "two poles close together", "a noise each"],
)
def test_hard_likelihoods_match_mpmath(readings, noises):
    assert_matches_mpmath(readings, noises, 0.3)


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [
        (Normal(1.0), Cauchy(3e-4)),
        (Laplace(1.0), StudentT(1e-3, 2.0)),
        (Cauchy(1.0), Cauchy(1e-7)),
    ],
)
def test_a_narrow_heavy_tailed_factor_keeps_its_wide_shoulders(wide, narrow):
    assert_matches_mpmath([-1, 0], [wide, narrow], 0.025, Normal(narrow.scale))


@every_family
def test_one_reading_gives_the_pair(name):
    noise = member(name)
    assert predictive(np.zeros(1), noise, noise).ppf(Q) == pytest.approx(
        difference(noise, noise).ppf(Q), rel=1e-10
    )


def test_thousands_of_normal_readings_each_with_its_sd_give_the_weighted_mean():
    generator = np.random.default_rng(0)
    sds = generator.uniform(0.5, 5, 3000)
    readings, weights = generator.normal(0, sds), sds**-2
    expected = readings @ weights / weights.sum() + special.ndtri(Q) / np.sqrt(weights.sum())
    assert location(readings, [Normal(sd) for sd in sds]).ppf(Q) == pytest.approx(
        expected, abs=1e-12
    )


def test_readings_that_disagree_by_hundreds_of_sds_meet_halfway():
    theta = location(np.array([-700.0, 0.0]), Normal(1.0))
    assert theta.ppf(Q) == pytest.approx(-350 + special.ndtri(Q) / np.sqrt(2), rel=1e-12)


def test_many_delays_give_an_exponential_below_the_least():
    readings = np.random.default_rng(0).exponential(2, 5000)
    expected = readings.min() + 2 / 5000 * np.log(Q)
    assert location(readings, Exponential(2.0)).ppf(Q) == pytest.approx(expected, abs=1e-13)


def test_laplace_running_sums_agree_with_the_plain_product():
    class OneByOne(Laplace):
        """The same formulas, without the shortcut."""

    readings = np.random.default_rng(0).laplace(size=400)
    plain = location(readings, OneByOne(1.0)).ppf(Q)
    assert location(readings, Laplace(1.0)).ppf(Q) == pytest.approx(plain, abs=1e-12)


def test_how_far_out_a_laplace_outlier_lies_makes_no_difference():
    others = np.linspace(-1, 2, 30)
    near, far = (location(np.append(others, -wild), Laplace(1.0)) for wild in (100, 1e30))
    assert far.ppf(Q) == pytest.approx(near.ppf(Q), rel=1e-12)


@pytest.mark.parametrize("name", ["normal", "laplace", "logistic", "t", "exponential"])
@pytest.mark.parametrize("width", [1e-12, 1e-15, 1e-30, 1e-100])
@pytest.mark.parametrize(("count", "other"), [(1, Laplace(1.0)), (30, Normal(1.0))])
def test_all_but_exact_readings_fix_theta(name, width, count, other):
    noises = [*[member(name, width)] * count, other]
    result = predictive(np.append([-0.25] * count, 0.25), noises, Normal(1.0))
    assert result.ppf(Q) == pytest.approx(special.ndtri(Q) - 0.25, rel=1e-10)


@every_family
def test_an_interpolated_likelihood_agrees_with_the_plain_product(name, monkeypatch):
    noise = member(name)
    readings = draw(noise, np.random.default_rng(0), 300)
    quick = predictive(readings, noise, Normal(0.01)).ppf(Q)
    monkeypatch.setattr(posterior, "_COSTLY", np.inf)
    assert quick == pytest.approx(predictive(readings, noise, Normal(0.01)).ppf(Q), abs=1e-12)


def test_many_rounded_readings_under_a_table_match_a_fine_grid():
    knots, readings = np.linspace(-3, 3, 61), np.random.default_rng(0).normal(0, 0.7, 400).round(2)
    heights, grid = np.exp(-(knots**2)), np.linspace(-0.4, 0.4, 8001)
    logs = np.log(np.interp(readings[:, None] - grid, knots, heights)).sum(axis=0)
    weights, table = np.exp(logs - logs.max()), MeasuredDensity(tuple(knots), tuple(heights))
    expected = integrate.simpson(weights * table.cdf(1 - grid)) / integrate.simpson(weights)
    assert predictive(readings, table, table).cdf(np.array(1.0)) == pytest.approx(
        expected, rel=1e-10
    )


def test_a_far_tail_after_many_readings_under_a_table_keeps_its_digits():
    knots, readings = np.linspace(-6, 6, 21), np.random.default_rng(0).normal(0, 1, 250).round(2)
    heights, grid = 1 + 500 * np.exp(-(knots**2) / 2), np.linspace(-1.5, 1, 50_001)
    logs = sum(np.log(np.interp(reading - grid, knots, heights)) for reading in readings)
    weights, table = np.exp(logs - logs.max()), MeasuredDensity(tuple(knots), tuple(heights))
    expected = integrate.simpson(weights * table.cdf(-7 - grid)) / integrate.simpson(weights)
    found = predictive(readings, table, table).cdf(np.array(-7.0))
    assert expected < 1e-40
    assert found == pytest.approx(expected, rel=1e-8, abs=0)


def test_a_table_with_a_thousand_readings_keeps_six_digits():
    knots, readings = np.linspace(-4, 4, 41), np.random.default_rng(0).normal(0, 0.7, 1000)
    heights, grid = np.exp(-(knots**2)), np.linspace(-0.25, 0.25, 4001)
    logs = np.log(np.interp(readings[:, None] - grid, knots, heights)).sum(axis=0)
    weights, table = np.exp(logs - logs.max()), MeasuredDensity(tuple(knots), tuple(heights))
    expected = integrate.simpson(weights * table.sf(1.5 - grid)) / integrate.simpson(weights)
    assert predictive(readings, table, table).sf(np.array(1.5)) == pytest.approx(expected, rel=1e-6)


@every_family
@settings(max_examples=10)
@given(st.integers(2, 60), st.floats(-50, 50), scales)
def test_predictions_invert_and_follow_a_shift_and_a_change_of_unit(name, count, shift, unit):
    noise = member(name)
    readings = draw(noise, np.random.default_rng(count), count)
    result, scaled = predictive(readings, noise, noise), noise.scaled(unit)
    assert_inverts(result, Q, 1)
    moved = predictive((readings + shift) * unit, scaled, scaled).ppf(Q)
    assert moved / unit - shift == pytest.approx(result.ppf(Q), rel=1e-9, abs=1e-9)


@every_family
def test_simulated_next_readings_are_covered_as_stated(name):
    noise = member(name)
    runs = draw(noise, np.random.default_rng(4), (200, 4))
    areas = [float(predictive(run[:3], noise, noise).cdf(run[3])) for run in runs]
    assert stats.kstest(areas, "uniform").pvalue > 0.005


@pytest.mark.parametrize("readings", [(10.1, 10.2), (10.2, 10.3), (0.0, 0.21)])
def test_no_room_is_refused_whichever_way_rounding_falls(readings):
    with pytest.raises(DomainError, match="further apart"):
        location(np.array(readings) - readings[0], Uniform(0.05), slack=1e-14)


def test_readings_that_always_put_one_in_a_gap_are_refused():
    with pytest.raises(DomainError, match="further apart"):
        location(np.array([0, 3.0]), MeasuredDensity((0, 1, 2, 8, 9, 10), (0, 1, 0, 0, 1, 0)))


def test_tied_extremes_under_an_arcsine_are_refused():
    with pytest.raises(DomainError, match="no finite integral"):
        location(np.array([-0.3, 0.2, 0.2]), Arcsine(1.0))


def test_a_disagreement_beyond_floating_point_is_refused():
    with pytest.raises(DomainError, match="mistyped"):
        location(np.array([0, 1e6]), add(Normal(0.01), Uniform(0.005)))


def test_too_many_shapes_are_refused():
    noises = [StudentT(1.0, 1.0 + k) for k in range(MAX_SHAPES + 1)]
    with pytest.raises(DomainError, match=f"at most {MAX_SHAPES}"):
        location(np.zeros(len(noises)), noises)


def test_the_plateau_between_two_crowds_of_laplace_readings_is_level():
    """With as many readings on either side, Σ |xᵢ − θ| is constant between them."""
    crowd = np.linspace(0, 30, 1000)
    heights = location(np.append(-100 - crowd, crowd), Laplace(6.2)).pdf(np.array([-99.0, -1.0]))
    assert heights[0] == pytest.approx(heights[1], rel=1e-13, abs=0)
