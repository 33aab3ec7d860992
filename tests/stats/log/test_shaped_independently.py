"""The log under non-normal noise, against calculations that share none of its code."""

import numpy as np
import pytest
from numpy.polynomial.legendre import leggauss
from scipy import integrate, stats
from scipy.special import ndtr

from pivot_predict import judge, udfs
from tests.stats.log.test_shaped import LEVELS, baseline, errors, limits


def test_t_noise_matches_quadpack():
    noise = stats.t(4, scale=0.1)
    readings = np.array([10.1, 9.9, 10.6, 10.0, 10.05, 9.7])
    log = judge(readings, "t(0.1, 4)")

    def integral(area):
        def weight(theta):
            return noise.pdf(readings[:5] - theta).prod() * area(theta)

        return integrate.quad_vec(weight, 0, 20, points=readings, epsabs=0, epsrel=1e-11)[0]

    x = np.append(limits(log, 5), [readings[5], np.inf])
    *areas, total = integral(lambda theta: noise.cdf(x - theta))
    assert np.array(areas) / total == pytest.approx([*LEVELS, ndtr(log.z[5])], rel=1e-8)


def test_uniform_noise_gives_the_trapezoid_at_every_row():
    """θ is uniform over the room that the extremes leave, and the error is uniform too."""
    readings = errors("uniform(1)", 3000)
    log = judge(readings, "uniform(1)", rules="none")
    joined = np.where(log.verdict == "ACTION", np.nan, readings)
    low, high = np.fmax.accumulate(joined)[:-1] - 1, np.fmin.accumulate(joined)[:-1] + 1
    top = (high - low) / (high - low + 2)
    coming = stats.trapezoid(top, 1 - top, low - 1, high - low + 2)
    assert limits(log, slice(1, None)) == pytest.approx(
        coming.ppf(np.array(LEVELS)[:, None]), abs=1e-8
    )
    scored = np.isfinite(log.z[1:])
    assert ndtr(log.z[1:][scored]) == pytest.approx(coming.cdf(readings[1:])[scored], rel=1e-8)


def jagged():
    knots = np.linspace(-4, 4, 21)
    return knots, np.exp(-(knots**2) / 2) * np.random.default_rng(2).uniform(0.7, 1.3, 21)


def smooth():
    knots = np.linspace(-4, 4, 101)
    return knots, np.exp(-(knots**2) / 2)


def spiked():
    """Level but for a spike, which is narrow enough to fall between the points of a series."""
    return np.array([-4, 0.999, 1, 1.001, 4]), np.array([1, 1, 1.5, 1, 1])


@pytest.mark.parametrize(
    ("table", "row"),
    [(jagged, 3), (jagged, 150), (jagged, 1999), (smooth, 1), (smooth, 2), (spiked, 400)],
)
def test_a_table_matches_gauss_rules_between_all_its_kinks(table, row):
    knots, heights = table()
    heights = heights / np.trapezoid(heights, knots)
    noise = udfs.PIVOT_NOISE_TABLE(knots.tolist(), heights.tolist())
    readings = errors(noise, 2000)[: row + 40]
    log = judge(readings, noise, rules="none")
    members, x = readings[baseline(log, row)], np.append(limits(log, row), readings[row])

    def area(error):
        ends = np.clip(error[:, None], knots[:-1], knots[1:])
        return ((ends - knots[:-1]) * (heights[:-1] + np.interp(ends, knots, heights)) / 2).sum(1)

    low, high = np.array([-8, 8]) / np.sqrt(row) + members.mean()
    low, high = max(low, members.max() - 4), min(high, members.min() + 4)
    edges = np.unique(np.clip(np.append(members, x)[:, None] - knots, low, high))
    points, rule = leggauss(4)
    theta = (edges[:-1, None] + np.diff(edges)[:, None] * (points + 1) / 2).ravel()
    logs = sum(np.log(np.interp(member - theta, knots, heights)) for member in members)
    weights = np.exp(logs - logs.max()) * np.outer(np.diff(edges), rule).ravel()
    areas = [weights @ area(each - theta) / weights.sum() for each in x]
    assert stats.norm.ppf(areas) == pytest.approx([*stats.norm.ppf(LEVELS), log.z[row]], abs=1e-8)


@pytest.mark.parametrize("noise", ["t(1, 3)", "exponential(1)"])
def test_scores_are_standard_normal_from_the_second_reading(noise):
    """The action level is set so high that every reading joins, as exact coverage needs."""
    lots, size = 150, 8
    readings = errors(noise, lots * size, seed=3)
    lot = np.repeat(np.arange(lots), size)
    log = judge(readings, noise, lot=lot, rules="none", action=1 - 1e-6)
    z = log.z[log.n > 0]
    assert len(z) == lots * (size - 1)
    assert stats.kstest(z, "norm").pvalue > 0.01
    outside = ((readings < log.lower) | (readings > log.upper)).sum()
    assert stats.binomtest(outside, len(z), 0.05).pvalue > 0.01
