"""Limits and verdicts keep their level on readings that a display really rounds."""

import numpy as np
import pytest

from pivot_predict import predict
from pivot_predict.udfs import PIVOT_CHECK, PIVOT_INTERVAL, PIVOT_NEXT_CHECK, PIVOT_NEXT_INTERVAL

PAIRS = 40_000


def shown(values, step):
    return np.round(values / step) * step


def at_most(rate, count):
    return rate + 3 * np.sqrt(rate / count)


@pytest.mark.parametrize("sd", [0.002, 0.01, 0.02, 0.05, 0.08, 0.3])
@pytest.mark.parametrize("tare", [0, 0.037])
def test_good_pairs_are_flagged_no_more_often_than_stated(sd, tare):
    generator = np.random.default_rng(0)
    theta, noise = generator.uniform(-5, 20, PAIRS), f"normal({sd}) + resolution(0.1)"
    x1, x2 = shown(theta + generator.normal(0, sd, (2, PAIRS)), 0.1) - tare
    verdicts = np.ravel(PIVOT_CHECK(x1.tolist(), noise, None, x2.tolist()))
    assert (verdicts != "OK").mean() <= at_most(0.05, PAIRS)
    assert (verdicts == "ACTION").mean() <= at_most(0.0027, PAIRS)
    lower, upper = np.transpose(PIVOT_INTERVAL(x1.tolist(), noise))
    assert ((x2 < lower) | (x2 > upper)).tolist() == (verdicts != "OK").tolist()


def test_the_limits_go_no_further_than_they_must():
    # A pair differs by a step or more with probability E|E2 − E1| = 1.128 · SD / step.
    noise = "normal(0.2) + resolution(1)"
    assert PIVOT_INTERVAL(7, noise) == [pytest.approx([6, 8], abs=1e-13)]
    assert PIVOT_CHECK(7, noise, None, [6, 8, 9]) == [["OK"], ["OK"], ["ACTION"]]
    assert PIVOT_CHECK(7, "normal(0.04) + resolution(1)", None, 8) == "WARNING"  # 4.5%
    assert PIVOT_CHECK(7, "normal(0.002) + resolution(1)", None, 8) == "ACTION"  # 0.23%
    assert predict([7], noise).interval() == pytest.approx((6, 8), abs=1e-13)
    assert PIVOT_INTERVAL(7, noise, None, 0.95, "upper") == pytest.approx(8, abs=1e-13)


def test_a_reference_value_between_two_steps_allows_both():
    assert PIVOT_CHECK(7.49, 0, "normal(0.02) + resolution(1)", [7, 8]) == [["OK"], ["OK"]]
    assert PIVOT_INTERVAL(7.49, 0, "resolution(1)")[0][0] == pytest.approx(7, abs=1e-13)


def test_each_row_of_a_column_has_its_own_display():
    noises = [f"normal({0.2 * step:g}) + resolution({step})" for step in (1, 0.5, 0.1)]
    assert PIVOT_INTERVAL(7, noises) == [pytest.approx([7 - h, 7 + h]) for h in (1, 0.5, 0.1)]


@pytest.mark.parametrize("sd", [0.1, 0.2])
def test_a_reading_after_several_is_flagged_no_more_often_than_stated(sd):
    generator, noise = np.random.default_rng(1), f"normal({sd}) + resolution(1)"
    theta = generator.uniform(0, 1, (PAIRS, 1))
    runs = np.round(theta + generator.normal(0, sd, (PAIRS, 4)))
    runs[:, :3].sort()
    outside = 0
    for run, count in zip(*np.unique(runs, axis=0, return_counts=True), strict=True):
        [[lower, upper]] = PIVOT_NEXT_INTERVAL(run[:3].tolist(), 0.95, noise)
        verdict = PIVOT_NEXT_CHECK(run[:3].tolist(), run[3].item(), noise)
        assert (verdict == "OK") == (lower <= run[3] <= upper)
        outside += count * (verdict != "OK")
    assert outside / PAIRS <= at_most(0.05, PAIRS)


@pytest.mark.parametrize("scatter", ["normal({})", "uniform({})", "cauchy({})", "exponential({})"])
@pytest.mark.parametrize("width", [0.03, 0.2, 0.7, 3])
def test_the_area_summed_over_shown_values_gives_the_limits_of_the_exact_one(scatter, width):
    noise = scatter.format(width) + " + resolution(1)"
    for level in 0.8, 0.95, 0.9973:
        exact = PIVOT_INTERVAL(7, noise, None, level)[0]
        assert PIVOT_NEXT_INTERVAL([7], level, noise) == [pytest.approx(exact, rel=1e-9)]
