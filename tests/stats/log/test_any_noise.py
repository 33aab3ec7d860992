"""Logs under known noise of any shape, through PIVOT_LOG."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtr

from pivot_predict import judge, predict, udfs
from pivot_predict.stats.errors import UnreadableError
from tests.stats.log.test_posterior import GAP, LEVELS, TWO_MODES, assert_limits, errors

ALARMS = ["ACTION", "SHIFT"]
ZIGZAG = np.array([0.3, -0.5, 0.6, -0.2, 0.1, -0.7, 0.4, -0.1, 0.5, -0.3, 0.2, -0.4])  # no wander


def limits(log, row):
    names = "action_lower", "lower", "expected", "upper", "action_upper"
    return np.array([getattr(log, name)[row] for name in names])


@pytest.mark.parametrize(
    "noise", ["t(1, 4)", "uniform(1)", "exponential(1)", "normal(1) + uniform(1)", TWO_MODES]
)
def test_without_wander_the_next_limits_are_those_of_pivot_next(noise):
    cells = [*(10 + ZIGZAG).tolist(), None]
    *_, last = udfs.PIVOT_LOG(cells, noise)
    [interval] = udfs.PIVOT_NEXT_INTERVAL(cells, None, noise)
    assert (last[0], last[7]) == (12, "NEXT")
    assert last[2:4] == pytest.approx(interval, abs=1e-6 * np.ptp(interval))


@pytest.mark.parametrize("target", [None, 10.3])
def test_limits_for_a_coarse_display_are_those_of_pivot_next(target):
    noise, readings = "normal(0.2) + resolution(1)", [10, 10, 11, 10, 10, 10, 11, 10]
    log = judge(readings, noise, target=target)
    for row in range(1, len(readings)):
        coming = predict(readings[:row], noise, target=target)
        expected = [*coming.interval(0.95), *coming.interval(0.9973)]
        assert limits(log, row)[[1, 3, 0, 4]] == pytest.approx(expected, abs=2e-6)


def test_a_coarse_display_that_flickers_keeps_the_levels():
    lots, size, generator = 150, 6, np.random.default_rng(0)
    true = generator.uniform(10, 11, lots).repeat(size)
    readings = (true + 0.2 * generator.normal(size=lots * size)).round()
    log = judge(readings, "normal(0.2) + resolution(1)", lot=np.arange(lots).repeat(size))
    outside = (readings < log.lower) | (readings > log.upper)
    assert np.array_equal(outside, np.isin(log.verdict, ["WARNING", "ACTION"]))
    assert outside[log.n > 0].mean() <= 0.05


@pytest.mark.parametrize(("step", "tolerance"), [(0.0001, 1e-5), (0.05, 0.05)])
def test_an_estimated_sd_is_pooled_though_a_small_part_is_added(step, tolerance):
    noise, readings = f"normal(0.05, df=4) + resolution({step})", 0.4 * ZIGZAG
    expected = predict(readings[:-1], noise).ppf([0.025, 0.975])
    assert limits(judge(readings, noise), -1)[[1, 3]] == pytest.approx(expected, rel=tolerance)


def test_wander_widens_the_limits_as_it_does_under_normal_noise():
    readings = np.sin(np.arange(80) / 4) + 0.3 * errors(1.0, 80)
    shaped, normal = judge(readings, stats.norm(0, 1)), judge(readings, 1.0)
    assert shaped.verdict.tolist() == normal.verdict.tolist()
    assert_limits(limits(shaped, -1), limits(normal, -1))
    assert np.ptp(limits(shaped, -1)[1:4]) > 1.03 * np.ptp(predict(readings[:-1], 1.0).interval())


@pytest.mark.parametrize("before", [None, 0.5])
def test_a_shaped_noise_may_start_on_any_row_and_leaves_earlier_rows_alone(before):
    noises = [before, *[None] * 7, "laplace(0.4)", *[None] * 3]
    log, plain = judge(ZIGZAG, noises), judge(ZIGZAG[:8], before)
    np.testing.assert_array_equal(log.upper[:8], plain.upper)
    each = [before or "laplace(0.4)"] * 8 + ["laplace(0.4)"] * 3
    assert_limits(limits(log, 11), predict(ZIGZAG[:11], each, "laplace(0.4)").ppf(LEVELS))


@pytest.mark.parametrize(
    ("noise", "prior"),
    [("t(1, 4)", 0.5), (1.0, "uniform(0.4)"), ("cv(1%)", "normal(0.5, df=4)")],
)
def test_a_prior_may_have_any_shape_and_move_within_a_lot(noise, prior):
    readings, target = 100 + ZIGZAG, np.repeat([99.8, 100.1], 6)
    log = judge(readings, noise, target=target, target_sigma=prior)
    for row in 1, 6, 11:
        expected = predict(readings[:row], noise, target=target[row], target_sigma=prior)
        assert_limits(limits(log, row), expected.ppf(LEVELS))


@pytest.mark.parametrize("noise", [stats.t(4, scale=0.1), stats.gamma(2, scale=0.1)])
def test_an_exact_target_fixes_the_limits_from_the_row_that_gives_it(noise):
    readings = np.array([10.1, 10.3, 10.2, 10.05, 13])
    log = judge(readings, noise, target=[None, None, 10, None, None])
    assert log.verdict[[0, 4]].tolist() == ["LEARNING", "ACTION"]
    assert limits(log, 4) == pytest.approx(10 + noise.ppf(LEVELS))
    assert ndtr(-log.z[2:]) == pytest.approx(noise.sf(readings[2:] - 10), rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("noise", "readings", "target"),
    [
        ("uniform(1)", [0, 0.5, -0.5, 0.2, 0.1, 1.6, 0.3], None),
        ("exponential(1)", [1, 2, 3, 1, 2, -0.1, 1], 0),
        (GAP, [-2.8, 2.8, 1.5, -2, 2, 0, 1.5], None),
        (GAP, [-2.8, 2.6, 1.5, -2, 2, 0, 1.5], 0),
    ],
)
def test_an_impossible_reading_is_action_without_a_score(noise, readings, target):
    log = judge(readings, noise, target=target, rules="none", action=0.99999)
    assert (log.verdict[5], log.n[6]) == ("ACTION", 5)
    assert np.isnan(log.z[5])
    assert np.isfinite(log.z[6])


@pytest.mark.parametrize("noise", ["uniform(1)", "t(1, 4)", "normal(1) + uniform(1)"])
@pytest.mark.parametrize("prior", [None, "uniform(0.2)", 0.1])
@pytest.mark.parametrize("bias", [15, -1e13])
def test_a_gross_bias_from_the_target_stays_an_alarm(noise, prior, bias):
    log = judge(bias + errors(noise, 30), noise, target=0, target_sigma=prior)
    assert np.isin(log.verdict, ALARMS).all()


def test_only_rows_whose_likelihood_has_no_integral_lose_their_limits():
    readings = np.array([0.1, 0.5, 0.5, 0.2, 0.3, 0.7, 0.4])
    log = judge(readings, "arcsine(1)")
    assert np.flatnonzero(log.verdict == "LEARNING").tolist() == [0, 3, 4, 5]
    assert_limits(limits(log, 6), predict(readings[:6], "arcsine(1)").ppf(LEVELS))


def test_resolution_is_a_floor_under_any_symmetric_noise():
    readings, prior = np.array([10.0, 10, 11, 10]), {"target": 10, "target_sigma": "uniform(1)"}
    log = judge(readings, 0.01, resolution=1, **prior)
    assert_limits(limits(log, 3), predict(readings[:3], 6**-0.5, **prior).ppf(LEVELS))
    with pytest.raises(UnreadableError, match="lopsided"):
        judge(readings, "exponential(0.01)", resolution=1)


def test_a_resolution_below_a_cv_changes_nothing():
    given = {"target": 100, "target_sigma": "normal(1, df=3)"}
    floored, plain = (judge(100 + ZIGZAG, "cv(1%)", resolution=r, **given) for r in (0.1, None))
    np.testing.assert_array_equal(floored.upper, plain.upper)


@pytest.mark.parametrize("noise", ["exponential(1)", "uniform(1)"])
@pytest.mark.parametrize("first", [None, 0.001, 0.9999])
def test_no_stable_log_stays_in_alarm(noise, first):
    """Not even one that began with two readings far out in one tail."""
    shares = []
    for seed in range(8):
        readings = errors(noise, 150, seed)
        if first:
            readings[:2] = predict([0], noise, target=0).ppf([first, first]) + np.array([0, 1e-5])
        shares.append(np.isin(judge(readings, noise).verdict[50:], ALARMS).mean())
    assert max(shares) <= 0.1
    assert np.mean(shares) <= 0.02


@pytest.mark.parametrize(
    ("noise", "typo"),
    [
        *(("exponential(1)", typo) for typo in (-100, -6, -2, 100)),
        *(("uniform(1)", typo) for typo in (-100, 1.6, 2.5)),
        *(("t(1, 4)", typo) for typo in (30, 1e6)),
        ("normal(1) + uniform(1)", 100),
    ],
)
@pytest.mark.parametrize("row", [0, 1, 40])
def test_a_typo_does_not_move_the_limits_for_good(noise, typo, row):
    moves = []
    for seed in range(5):
        readings = errors(noise, 80, seed)
        clean = judge(readings, noise)
        readings[row] = typo
        moves.append(abs(judge(readings, noise).expected[-1] - clean.expected[-1]))
    assert max(moves) < 0.3


@pytest.mark.parametrize("noise", ["t(1, 3)", "exponential(1)"])
def test_scores_are_standard_normal_from_the_second_reading(noise):
    lots, size = 200, 4
    log = judge(errors(noise, lots * size, 3), noise, lot=np.repeat(np.arange(lots), size))
    z = log.z[np.arange(lots * size) % size > 0]
    assert stats.kstest(z, "norm").pvalue > 0.01
