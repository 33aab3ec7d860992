import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from pivot_predict.stats.engine.scale import learned_location, learned_predictive
from pivot_predict.stats.errors import DomainError, TooFewError
from tests.stats.densities.shapes import assert_inverts, draw, every_family, member, scales
from tests.stats.engine import nested

Q = np.array([1e-9, 0.00135, 0.3, 0.975])
READINGS = np.array([-0.9, -0.1, 0.1, 1.6])
counts = pytest.mark.parametrize("count", [2, 3, 12, 2000])


@counts
def test_a_normal_shape_gives_students_t(count):
    readings, shape = np.random.default_rng(0).normal(size=count), member("normal")
    mean, t = readings.mean(), stats.t(count - 1).ppf(Q) * readings.std(ddof=1)
    assert learned_location(readings, shape).ppf(Q) == pytest.approx(
        mean + t / count**0.5, rel=1e-9
    )
    assert learned_predictive(readings, shape, 5.0).ppf(Q) == pytest.approx(5 + t, rel=1e-9)
    expected = mean + t * np.sqrt(1 + 1 / count)
    assert learned_predictive(readings, shape).ppf(Q) == pytest.approx(expected, rel=1e-9)


@counts
def test_a_uniform_shape_gives_the_closed_form(count):
    readings = np.random.default_rng(0).uniform(size=count)
    result, size = learned_predictive(readings, member("uniform")), np.ptp(readings)
    beyond = size * np.array([0, 0.3, 9, 300]) / count
    expected = (size / (size + beyond)) ** (count - 1) / (count + 1)
    assert result.sf(readings.max() + beyond) == pytest.approx(expected, rel=1e-8, abs=0)
    assert result.pdf(readings.mean()) == pytest.approx((count - 1) / (count + 1) / size, rel=1e-8)


@counts
def test_an_exponential_shape_gives_the_closed_form(count):
    readings = np.random.default_rng(0).exponential(size=count)
    result, least = learned_predictive(readings, member("exponential")), readings.min()
    away = np.array([1e-3, 0.1, 20])
    tail = (1 + away / (readings - least).sum()) ** (1 - count) / (count + 1)
    assert result.sf(least + away) == pytest.approx(count * tail, rel=1e-8, abs=0)
    assert result.cdf(least - away / count) == pytest.approx(tail, rel=1e-8, abs=0)


@pytest.mark.parametrize("name", ["laplace", "logistic", "cauchy", "t", "triangular", "arcsine"])
def test_other_shapes_match_nested_quadrature(name):
    x = float(learned_predictive(READINGS, member(name)).ppf(np.array(0.025)))
    assert nested.below(name, READINGS, x) == pytest.approx(0.025, rel=1e-8)


@pytest.mark.parametrize("name", ["laplace", "triangular"])
def test_theta_and_a_known_target_match_nested_quadrature(name):
    theta = float(learned_location(READINGS, member(name)).ppf(np.array(0.7)))
    x = float(learned_predictive(READINGS, member(name), 0.5).ppf(np.array(0.025)))
    assert nested.below(name, READINGS, theta, of="theta") == pytest.approx(0.7, rel=1e-8)
    assert nested.below(name, READINGS, x, target=0.5) == pytest.approx(0.025, rel=1e-8)


def test_as_many_ties_as_t_allows_match_nested_quadrature():
    readings = np.array([0, 0, 0, 0, 1.0])
    x = float(learned_predictive(readings, member("t")).ppf(np.array(0.975)))
    assert nested.below("t", readings, x) == pytest.approx(0.975, rel=1e-8)


@every_family
@settings(max_examples=3)
@given(st.integers(2, 12), st.floats(-50, 50), scales)
def test_predictions_invert_and_follow_a_shift_and_a_change_of_unit(name, count, shift, unit):
    shape, q, unit = member(name), np.array([0.01]), unit**20
    readings = draw(shape, np.random.default_rng(count), count)
    result = learned_predictive(readings, shape)
    assert_inverts(result, q, 1, tolerance=1e-8)
    moved = learned_predictive((readings + shift) * unit, shape).ppf(q)
    assert moved / unit - shift == pytest.approx(result.ppf(q), rel=1e-8)


@every_family
def test_simulated_next_readings_are_covered_as_stated(name):
    runs = draw(member(name, 3), np.random.default_rng(4), (40, 9))
    areas = [float(learned_predictive(run[:8], member(name)).cdf(run[8])) for run in runs]
    assert stats.kstest(areas, "uniform").pvalue > 0.005


@pytest.mark.parametrize(
    ("name", "readings"),
    [("laplace", [1]), ("uniform", [2, 2]), ("t", [0, 0, 0, 0, 0, 1]), ("cauchy", [0, 0, 1])],
)
def test_too_few_readings_or_too_many_ties_leave_no_scale(name, readings):
    with pytest.raises(TooFewError, match="Add readings"):
        learned_predictive(np.array(readings, float), member(name))


def test_tied_extremes_under_an_arcsine_are_refused():
    with pytest.raises(DomainError, match="no finite integral"):
        learned_location(np.array([0, 1, 1.0]), member("arcsine"))


@pytest.mark.parametrize("name", ["laplace", "logistic", "cauchy", "t", "triangular", "arcsine"])
def test_many_readings_are_condensed_without_changing_the_result(name, monkeypatch):
    readings = draw(member(name), np.random.default_rng(0), 250)
    readings[:60] = 1.5 * readings.max() + readings[:60] / 10  # a second cluster
    x = np.array([np.median(readings), readings.max() + np.ptp(readings) / 50])
    condensed = learned_predictive(readings, member(name)).score(x)
    monkeypatch.setattr("pivot_predict.stats.engine.condensed.POINTS", 1000)
    assert condensed == pytest.approx(learned_predictive(readings, member(name)).score(x), abs=1e-8)


def test_a_hundred_thousand_readings_give_nearly_the_noise_itself():
    readings = stats.t(4).ppf((np.arange(100_000) + 0.5) / 100_000)
    found = learned_predictive(readings, member("t")).ppf(np.array(0.975))
    assert found == pytest.approx(stats.t(4).ppf(0.975), rel=1e-4)


@pytest.mark.parametrize("name", ["uniform", "laplace", "cauchy", "triangular", "arcsine"])
def test_a_long_column_of_densities_agrees_with_each_alone(name):
    result, x = learned_predictive(READINGS, member(name)), np.arange(-199.5, 200) / 40
    assert result.pdf(x)[::19] == pytest.approx(result.pdf(x[::19]), rel=1e-8, abs=0)
