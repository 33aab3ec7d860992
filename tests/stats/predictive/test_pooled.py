"""An SD with degrees of freedom is one SD for all readings, whatever else the noise has."""

import numpy as np
import pytest
from scipy import integrate, special, stats

from pivot_predict import udfs
from pivot_predict.stats.densities.families import Cauchy, Uniform
from pivot_predict.stats.engine.pooled import with_normal

ESTIMATE = "normal(0.05, df=4)"
READINGS = [10.0, 10.3, 9.7, 10.2, 9.8]  # far more scatter than the estimate
CALLS = {
    "pair": lambda noise: udfs.PIVOT_INTERVAL(10, noise),
    "pair, the first alone": lambda noise: udfs.PIVOT_INTERVAL(10, noise, ESTIMATE),
    "one reading": lambda noise: udfs.PIVOT_NEXT_INTERVAL([10], 0.95, noise),
    "several": lambda noise: udfs.PIVOT_NEXT_INTERVAL(READINGS, 0.95, noise),
    "the next alone": lambda noise: udfs.PIVOT_NEXT(READINGS, 0.975, ESTIMATE, noise),
    "another next": lambda noise: udfs.PIVOT_NEXT(READINGS, 0.975, noise, "uniform(0.1)"),
    "target": lambda noise: udfs.PIVOT_NEXT(READINGS, 0.975, noise, None, 10.1),
    "mean": lambda noise: udfs.PIVOT_MEAN_INTERVAL(READINGS, 0.95, noise),
    "far tail": lambda noise: udfs.PIVOT_NEXT_DIST(READINGS, -20, True, noise),
    "many": lambda noise: udfs.PIVOT_NEXT(np.linspace(9, 11, 900).tolist(), 0.975, noise),
}


@pytest.mark.parametrize("call", CALLS)
def test_a_negligible_part_changes_nothing(call):
    result = np.array(CALLS[call](f"{ESTIMATE} + resolution(0.0001)"))
    assert result == pytest.approx(np.array(CALLS[call](ESTIMATE)), rel=1e-6, abs=0)


@pytest.mark.parametrize("part", ["normal(1e-5)", "normal(1e-5, df=2)", "laplace(1e-5)"])
@pytest.mark.parametrize("call", ["pair", "several"])
def test_nor_does_a_negligible_part_of_another_kind(call, part):
    result = np.array(CALLS[call](f"{ESTIMATE} + {part}"))
    assert result == pytest.approx(np.array(CALLS[call](ESTIMATE)), rel=1e-8)


@pytest.mark.parametrize("readings", [READINGS, [10.0], [10.0, 10.0]])
def test_a_part_that_is_not_negligible_matches_a_grid_over_sigma_and_theta(readings):
    half, x = 0.1, 10.4
    sigma = 0.05 * np.exp(np.arange(-2.5, 7, 0.04))[:, None]
    theta = 10 + np.hypot(sigma, half) * np.linspace(-9, 9, 4001)

    def density(error):
        lower = -np.abs(error)
        return special.ndtr((lower + half) / sigma) - special.ndtr((lower - half) / sigma)

    def area(error):
        a, b = (error + half) / sigma, (error - half) / sigma
        ramp_a, ramp_b = (z * special.ndtr(z) + stats.norm.pdf(z) for z in (a, b))
        return sigma * (ramp_a - ramp_b) / (2 * half)

    chi2 = 4 * (0.05 / sigma) ** 2
    weight = chi2 * stats.chi2.pdf(chi2, 4) * np.hypot(sigma, half)
    weight = weight * np.prod([density(reading - theta) for reading in readings], axis=0)
    above = (weight * area(theta - x)).sum() / weight.sum()
    found = udfs.PIVOT_NEXT_DIST(readings, x, True, f"{ESTIMATE} + uniform({half})")
    assert 1 - found == pytest.approx(above, rel=1e-8)


def test_in_a_column_only_equal_estimates_are_shared():
    first = [f"normal({sd}, df=4) + uniform(1e-7)" for sd in (0.05, 0.06, 0.05)]
    expected = [
        udfs.PIVOT_PREDICT(0, f"normal({sd}, df=4)", ESTIMATE, 0.975) for sd in (0.05, 0.06)
    ]
    found = np.ravel(udfs.PIVOT_PREDICT(0, first, ESTIMATE, 0.975))
    assert found == pytest.approx([*expected, expected[0]], rel=1e-9)
    assert found[0] == pytest.approx(stats.t.ppf(0.975, 4) * 0.05 * np.sqrt(2), rel=1e-9)


@pytest.mark.parametrize("sigma", [0.02, 0.149, 0.151, 3.0])
def test_a_normal_part_added_in_two_blurs_matches_the_characteristic_function(sigma):
    halves, x = np.array([1, 0.3, 0.11]), 1.2
    noise = with_normal([*map(Uniform, halves.tolist()), Cauchy(0.01)], sigma)
    t = np.arange(0, 9 / sigma, 0.002)
    phi = np.sinc(np.outer(halves, t) / np.pi).prod(axis=0) * np.exp(
        -t / 100 - (sigma * t) ** 2 / 2
    )
    density = integrate.simpson(phi * np.cos(t * x), x=t) / np.pi
    area = 0.5 - integrate.simpson(phi * x * np.sinc(t * x / np.pi), x=t) / np.pi
    assert (noise.pdf(np.array([x]))[0], noise.sf(np.array([x]))[0]) == pytest.approx(
        (density, area), rel=1e-8
    )


@pytest.mark.parametrize("second", np.linspace(10.02, 10.6, 12).tolist())
def test_the_result_does_not_depend_on_where_the_nodes_in_sigma_fall(second):
    pooled = np.sqrt((2 * 0.05**2 + (second - 10) ** 2 / 2) / 3)
    x = [9, 10, 10.3, 11]
    expected = stats.t.cdf(x, 3, (10 + second) / 2, pooled * np.sqrt(1.5))
    found = udfs.PIVOT_NEXT_DIST([10, second], x, True, "normal(0.05, df=2) + uniform(1e-6)")
    assert np.ravel(found) == pytest.approx(expected, rel=1e-6)


def test_a_probability_is_the_same_alone_and_in_a_column():
    noise = "uniform(2) + arcsine(3.952) + cauchy(1.511) + normal(1.07, df=2.43)"
    readings, middle = [11.899323, 9.145586], 10.5224545
    found = udfs.PIVOT_NEXT_DIST(readings, [middle, 0, 20], True, noise)
    assert found[0] == [pytest.approx(0.5, rel=1e-6)]  # by symmetry
