"""Under noise of any shape, each row gets what `predict` gives for that row's baseline."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import ndtr

from pivot_predict import judge, predict, udfs
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.log import notes
from pivot_predict.stats.log.shaped import lattice
from pivot_predict.stats.noise.convert import as_noise

COLUMNS = ("action_lower", "lower", "expected", "upper", "action_upper")
LEVELS = [0.00135, 0.025, 0.5, 0.975, 0.99865]
TWO_MODES = udfs.PIVOT_NOISE_TABLE([-3, -2, -1, 1, 1.5, 3], [0, 1, 0.05, 0.05, 2, 0])
GAP = udfs.PIVOT_NOISE_TABLE([-3, -2, -1, 1, 1.5, 3], [0, 1, 0, 0, 2, 0])
SMOOTH = [
    "t(1, 4)",
    "cauchy(1)",
    "logistic(1)",
    "normal(1) + resolution(1)",
    "t(1, 4) + uniform(2)",
]
KINKED = ["laplace(1)", "uniform(1)", "triangular(1)", "exponential(1)", TWO_MODES, GAP]
OTHERS = ["arcsine(1)", "uniform(1) + uniform(0.3)", stats.gamma(2.5), stats.beta(0.7, 2)]


def errors(noise, count, seed=0):
    density, generator = as_noise(noise, "sigma").density, np.random.default_rng(seed)
    return sum(part.ppf(generator.random(count)) for part in getattr(density, "parts", [density]))


def baseline(log, row):
    """The rows in this row's baseline, as the column n shows them."""
    joined = np.flatnonzero(np.diff(log.n[: row + 1]) == 1)
    return joined[len(joined) - int(log.n[row]) :]


def limits(log, rows=slice(None)):
    return np.array([getattr(log, name)[rows] for name in COLUMNS])


def assert_predicted(log, readings, noise, rows, target=None, target_sigma=None):
    for row in rows:
        members = baseline(log, row)
        aim = target[row] if np.ndim(target) else target
        if not len(members):
            assert aim is not None or log.verdict[row] == "LEARNING"
            continue
        noises = ([noise[m] for m in members], noise[row]) if isinstance(noise, list) else [noise]
        prior = {} if aim is None else {"target": aim, "target_sigma": target_sigma}
        coming = predict(readings[members], *noises, **prior)
        expected = coming.ppf(LEVELS)
        width = expected[[4, 3, 3, 3, 4]] - expected[[0, 1, 1, 1, 0]]
        assert (limits(log, row) - expected) / width == pytest.approx(np.zeros(5), abs=1e-8)
        if np.isfinite(z := log.z[row]):
            assert z == pytest.approx(coming._distribution.score(readings[row]), rel=1e-8, abs=1e-8)


@pytest.mark.parametrize("noise", SMOOTH + KINKED + OTHERS)
def test_short_logs_match_the_prediction(noise):
    readings = 10 + errors(noise, 60)
    assert_predicted(judge(readings, noise, rules="none"), readings, noise, [0, 1, 2, 6, 14, 59])


@pytest.mark.parametrize("noise", ["t(1, 4)", "laplace(1)"])
def test_long_logs_with_typos_and_a_step_match_the_prediction(noise):
    readings = 1e4 + errors(noise, 10_000)
    readings[[3, 50, 700, 9000]] += [300, -40, 1e4, 25]
    readings[6000:] += 1.5
    log = judge(readings, noise, rules="none")
    assert_predicted(log, readings, noise, [50, 700, 9000, 9999])


@pytest.mark.parametrize("noise", ["laplace(1)", "t(1, 4)", "exponential(1) + normal(0.5)"])
def test_rows_after_close_calls_in_a_slow_drift_match_the_prediction(noise):
    """The limits move, so readings near them are often misjudged by the guess of who joins."""
    readings = errors(noise, 1500) + np.linspace(0, 3, 1500)
    log = judge(readings, noise, rules="none", action=0.99)
    near = np.flatnonzero(np.abs(np.abs(log.z[:-2]) - stats.norm.isf(0.005)) < 0.1)
    assert len(near) > 3
    for row in near[-4:] + 2:
        expected = predict(readings[baseline(log, row)], noise).interval(0.99)
        found = log.action_lower[row], log.action_upper[row]
        assert found == pytest.approx(expected, abs=1e-8 * np.ptp(expected))


def test_a_distant_mode_takes_over_when_readings_go_there():
    readings = np.append([0.0, 0.3, -0.4], 150 + errors("cauchy(1)", 40))
    log = judge(readings, "cauchy(1)", rules="none")
    assert log.n[-1] == 42
    assert log.expected[-1] == pytest.approx(150, abs=1)
    assert_predicted(log, readings, "cauchy(1)", [3, 4, 5, 7, 8, 42])


def test_a_late_distant_mode_takes_over_too():
    readings = errors("cauchy(1)", 1500) + np.repeat([0, 100], [600, 900])
    log = judge(readings, "cauchy(1)", rules="none")
    assert log.expected[[1100, 1300]] == pytest.approx([0, 100], abs=0.5)
    assert_predicted(log, readings, "cauchy(1)", [1100, 1300, 1499])


@pytest.mark.parametrize("noise", ["laplace(0.1)", "t(0.1, 3)", "normal(0.1) + resolution(0.1)"])
def test_rounded_readings_match_the_prediction(noise):
    readings = (7 + errors(noise, 800)).round(1)
    assert_predicted(judge(readings, noise, rules="none"), readings, noise, [1, 5, 99, 799])


def test_each_row_may_have_its_own_noise():
    generator = np.random.default_rng(1)
    shapes = generator.choice(["t({}, 4)", "laplace({})", "normal({})", "uniform({})"], 300)
    noise = [shape.format(round(generator.uniform(0.5, 3), 3)) for shape in shapes]
    readings = np.array([errors(each, 1, seed)[0] for seed, each in enumerate(noise)])
    assert_predicted(judge(readings, noise, rules="none"), readings, noise, [1, 2, 3, 40, 298, 299])


@pytest.mark.parametrize(
    ("noise", "prior"),
    [
        ("t(1, 4)", 0.5),
        (1.0, "uniform(0.4)"),
        ("laplace(1)", "exponential(2)"),
        ("cv(1%)", "normal(0.5, df=4)"),
    ],
)
def test_a_prior_may_have_any_shape_and_move_within_a_lot(noise, prior):
    readings, target = 100 + errors(1.0, 50), np.repeat([99.8, 100.1], 25)
    log = judge(readings, noise, target=target, target_sigma=prior, rules="none")
    assert_predicted(log, readings, noise, [1, 24, 25, 49], target, prior)


def test_a_prior_alone_gives_the_first_row_its_limits():
    log = judge([5.0], "cauchy(1)", target=4, target_sigma="cauchy(2)")
    assert limits(log, 0) == pytest.approx(stats.cauchy(4, 3).ppf(LEVELS), rel=1e-8)
    assert ndtr(log.z[0]) == pytest.approx(stats.cauchy(4, 3).cdf(5))


def test_a_known_target_fixes_the_limits_from_the_row_that_gives_it():
    log = judge([9.9, 10.3, 10.2, 13], "t(0.1, 4)", target=[None, None, 10, None])
    assert log.verdict[[0, 3]].tolist() == ["LEARNING", "ACTION"]
    assert limits(log, 3) == pytest.approx(stats.t(4, 10, 0.1).ppf(LEVELS))
    assert ndtr(log.z[2]) == pytest.approx(stats.t.cdf(2, 4))


def test_lots_restarts_freeze_and_exclusions_choose_the_baseline():
    noise, readings = "logistic(1)", errors("logistic(1)", 90) + np.repeat([0, 50, 1e6], 30)
    readings[32] += 40
    log = judge(
        readings, noise, lot=np.repeat(list("abc"), 30), freeze=20, exclude=np.arange(90) % 7 == 6
    )
    assert log.n[[29, 30, 32, 33, 60, 89]].tolist() == [20, 0, 2, 0, 0, 20]
    assert_predicted(log, readings, noise, [6, 28, 29, 30, 31, 32, 33, 34, 59, 61, 89])


def test_a_noise_stated_far_too_small_keeps_restarting():
    noise, readings = "normal(1) + resolution(1)", errors(8.0, 60)
    log = judge(readings, noise, rules="none")
    assert (log.n == 0).sum() > 15
    assert_predicted(log, readings, noise, range(24))


def test_readings_that_join_while_limits_are_withheld_count_afterwards():
    readings = errors("t(1, 4)", 20)
    readings[4] = 60
    cells = [*readings[:3], "<-5", "<-5", *readings[3:], None]
    rows = udfs.PIVOT_LOG(cells, "t(1, 4)", [["rules", "none"]])
    assert rows[6][7] == "LEARNING"
    assert rows[-1][0] == 20
    assert rows[-1][2:4] == pytest.approx(predict(readings, "t(1, 4)").interval(), abs=1e-8)


@pytest.mark.parametrize("noise", ["normal(1) + resolution(1)", "exponential(1) + normal(0.3)"])
def test_a_typo_is_scored_where_it_would_drag_the_true_value(noise):
    readings = np.append(errors(noise, 6), [-700, 900, 0.4])
    assert_predicted(judge(readings, noise, rules="none"), readings, noise, [6, 7, 8])


def test_a_typo_on_the_open_side_joins_and_drags_the_limits():
    noise = "normal(1) + resolution(1)"
    readings = errors(noise, 560)
    readings[550] = -1e4
    log = judge(readings, noise, side="upper", rules="none")
    assert log.expected[551] == pytest.approx(predict(readings[baseline(log, 551)], noise).median())
    assert log.expected[551] < -15


def test_one_side_has_its_own_levels():
    readings = errors("exponential(1)", 30)
    log = judge(readings, "exponential(1)", side="upper", action=1 - 1e-7, rules="none")
    coming = predict(readings[:29], "exponential(1)")
    assert np.isnan(log.lower).all()
    assert [log.upper[29], log.action_upper[29]] == pytest.approx(
        coming.isf([0.05, 1e-7]), rel=1e-8
    )


def test_resolution_is_a_floor_under_normal_noise_with_a_shaped_prior():
    readings, prior = np.array([10.0, 10, 11, 10]), {"target": 10, "target_sigma": "uniform(1)"}
    log = judge(readings, 0.01, resolution=1, **prior)
    assert_predicted(log, readings, 6**-0.5, [3], **prior)
    with pytest.raises(UnreadableError, match="resolution does not go with cv"):
        judge(readings, "cv(1%)", resolution=1, target=10, target_sigma="normal(1, df=3)")


@pytest.mark.parametrize(
    ("noise", "readings", "target"),
    [
        ("uniform(1)", [0, 0.5, -0.5, 0.2, 0.1, 1.6, 0.3], None),
        ("uniform(0.1)", [10.1, 10.15, 10.2, 10.15, 10.2, 10.3, 10.2], None),
        ("exponential(1)", [1, 2, 3, 1, 2, -0.1, 1], 0),
        (GAP, [-2.8, 2.8, 1.5, -2, 2, 0, 1.5], None),
        (GAP, [-2.8, 2.6, 1.5, -2, 2, 0, 1.5], 0),
    ],
)
def test_an_impossible_reading_is_action_without_a_score(noise, readings, target):
    log = judge(readings, noise, target=target, rules="none", action=0.99999)
    assert log.verdict[5] == "ACTION"
    assert np.isnan(log.z[5])
    assert log.n[6] == 5
    assert np.isfinite(log.z[6])


def test_only_rows_whose_likelihood_has_no_integral_lose_their_limits():
    readings = np.array([0.1, 0.5, 0.5, 0.2, 0.3, 0.7, 0.4, np.nan])
    log = judge(readings, "arcsine(1)")
    assert log.verdict[3:6].tolist() == ["LEARNING"] * 3
    assert log.note[3:6].tolist() == [notes.NO_INTEGRAL] * 3
    assert np.isnan(log.upper[3:6]).all()
    for row in 1, 2, 6, 7:
        expected = predict(readings[:row], "arcsine(1)").interval(0.95)
        assert (log.lower[row], log.upper[row]) == pytest.approx(expected)


def test_what_the_lattice_cannot_resolve_is_integrated_row_by_row(monkeypatch):
    monkeypatch.setattr(lattice, "MAX_ROUNDS", 0)
    readings = errors("t(1, 4)", 10)
    assert_predicted(judge(readings, "t(1, 4)"), readings, "t(1, 4)", range(10))


@settings(max_examples=25)
@given(
    noise=st.sampled_from(SMOOTH + KINKED),
    changes=st.dictionaries(st.integers(0, 79), st.floats(-30, 30), max_size=6),
    step=st.sampled_from([0, 1, 4]),
    rules=st.sampled_from(["none", "cusum", "westgard"]),
    cut=st.integers(1, 79),
)
def test_appending_rows_never_changes_an_earlier_one(noise, changes, step, rules, cut):
    readings = errors(noise, 80, cut) + np.repeat([0, step], 40)
    readings[list(changes)] += list(changes.values())
    whole, part = (judge(each, noise, rules=rules) for each in (readings, readings[:cut]))
    assert part.verdict.tolist() == whole.verdict[:cut].tolist()
    assert part.z == pytest.approx(whole.z[:cut], rel=5e-9, abs=5e-9, nan_ok=True)
    found = limits(part)
    width = found[[4, 3, 3, 3, 4]] - found[[0, 1, 1, 1, 0]]
    change = np.abs(found - limits(whole, slice(cut))) / width
    assert not (change > 5e-9).any()
    assert np.array_equal(np.isnan(change[0]), part.n == 0)


def test_the_worksheet_functions_agree():
    readings, noise = [10.1, 9.9, 10.0, 10.3, 10.1, None], "normal(0.1) + resolution(0.1)"
    *_, last = udfs.PIVOT_LOG(readings, noise)
    [interval] = udfs.PIVOT_NEXT_INTERVAL(readings, None, noise)
    assert last[7] == "NEXT"
    assert last[2:4] == pytest.approx(interval, abs=1e-9)
    summary = [value for _, value in udfs.PIVOT_SUMMARY(readings, noise)]
    assert pytest.approx(interval[1], abs=1e-9) in summary
