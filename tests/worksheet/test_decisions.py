"""Risk, guard bands, budgets, the recalibration date and counts, in a sheet and in Python."""

import datetime
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

import pivot_predict as pp
from pivot_predict import udfs
from tests.cases import difference

# Noise text, and an independent way to read a true value x with that noise.
NOISES = {
    "normal(0.2)": lambda r, x: r.normal(x, 0.2),
    "uniform(0.5)": lambda r, x: x + r.uniform(-0.5, 0.5, x.shape),
    "exponential(0.2)": lambda r, x: x + r.exponential(0.2, x.shape),
    "t(0.1, 3)": lambda r, x: x + 0.1 * r.standard_t(3, x.shape),
    "cv(2%)": lambda r, x: x * r.lognormal(0, math.sqrt(math.log1p(0.02**2)), x.shape),
}
DAYS = 45_000.0 + 90 * np.arange(8)
DRIFTING = [100.029, 100.363, 100.775, 101.006, 101.424, 101.752, 102.22, 102.524]


def assert_rate(events, rate):
    assert abs(np.mean(events) - rate) < 4 * math.sqrt(rate * (1 - rate) / len(events))


@pytest.mark.parametrize("noise", NOISES)
def test_items_read_at_an_acceptance_limit_are_read_again_outside_at_the_stated_risk(noise):
    random = np.random.default_rng(1)
    true = (
        np.exp(random.uniform(2, 2.6, 3_000_000))
        if "cv" in noise
        else random.uniform(6, 14, 3_000_000)
    )
    first, second = NOISES[noise](random, true), NOISES[noise](random, true)
    for limit in pp.guard(9, 11, noise, risk=0.1):
        assert_rate(abs(second[abs(first - limit) < 0.01] - 10) > 1, 0.1)
        assert udfs.PIVOT_RISK(limit, 9, 11, noise) == pytest.approx(0.1, rel=1e-9)


def test_the_risk_from_a_learned_sd_is_on_average_the_rate_of_failures():
    readings = np.random.default_rng(2).normal(10, 0.3, (4000, 4))
    risks, failed = [], []
    for *past, coming in readings:
        mean, sd = np.mean(past), np.std(past, ddof=1)
        risks.append(pp.risk(past, mean - 3 * sd, mean + 2 * sd))
        failed.append(not -3 < (coming - mean) / sd < 2)
    assert_rate(failed, np.mean(risks))


@settings(max_examples=40)
@given(st.floats(1.9601, 1e4), st.floats(-1e6, 1e6))
def test_guard_band_solves_for_both_normal_tails(half_width, centre):
    reach = optimize.brentq(
        lambda x: stats.norm.sf(half_width - x) + stats.norm.sf(half_width + x) - 0.05,
        0,
        half_width,
    )
    limits = pp.guard(centre - half_width, centre + half_width, 0.6, 0.8)
    assert limits == pytest.approx((centre - reach, centre + reach), abs=1e-7)


def test_guard_band_follows_skewed_noise_and_finds_a_narrow_room():
    # E2 is exponential: the risk is exp(−(3.01 − x)) + P(x + E2 < 0), at best exp(−3.01) = 4.93%.
    lower, upper = pp.guard(0, 3.01, 0, "exponential(1)")
    assert upper == pytest.approx(3.01 + math.log(0.05))
    assert lower == pytest.approx(math.log(0.95 / (1 - math.exp(-3.01))))


def test_guard_band_holds_throughout_for_noise_with_two_modes():
    noise = "table(-3:1; -2:1; -1.9:0; 1.9:0; 2:1; 3:1)"
    limits = pp.guard(-4, 4, 0, noise, 0.3)
    risks = [pp.risk([x], -4, 4, 1e-9, noise) for x in np.linspace(*limits, 9)]
    assert (risks[0], max(risks), risks[-1]) == pytest.approx((0.3, 0.3, 0.3))


def test_under_cv_a_lower_tolerance_of_zero_is_no_limit():
    upper = 10 * math.exp(-stats.norm.isf(0.05) * math.sqrt(2 * math.log1p(0.05**2)))
    assert udfs.PIVOT_GUARD(0, 10, "cv(5%)") == [[0, pytest.approx(upper)]]
    assert pp.guard(None, 10, "cv(5%)") == (-math.inf, pytest.approx(upper))
    assert udfs.PIVOT_RISK(upper, 0, 10, "cv(5%)") == pytest.approx(0.05)


def test_a_budget_has_the_quantiles_of_its_simulated_sum():
    random, n = np.random.default_rng(3), 200_000
    families = ["normal", "rectangular", "exponential", "resolution", "normal"]
    total = (
        -3 * 0.14 * random.standard_t(4, n)
        + random.uniform(-0.5, 0.5, n)
        - 2 * random.exponential(0.3, n)
        + 10 * random.uniform(-0.05, 0.05, n)
    )
    text = pp.budget(
        families, [0.14, 0.5, 0.3, 0.1, 9], [-3, None, -2, 10, 0], [4, *[math.inf] * 4]
    )
    assert text == "normal(0.42, df=4) + uniform(0.5) - exponential(0.6) + resolution(1)"
    for q in (0.025, 0.975):
        assert_rate(total < udfs.PIVOT_ERROR(0, text, q), q)


def test_a_budget_is_read_as_people_lay_it_out():
    families, widths = ["Distribution", "Normal", None, "U-shaped"], ["Width", "0,3", None, 0.2]
    text = udfs.PIVOT_BUDGET(families, widths, ["c", 2, 1, None], ["df", "∞", None, None])
    assert text == "normal(0.6) + arcsine(0.2)"
    assert udfs.PIVOT_BUDGET("normal", [0.1] * 25) == "normal(0.5)"
    assert udfs.PIVOT_BUDGET("cv", [0.03, "4%"], [1, -1]) == "cv(3%) + cv(4%)"
    squared = udfs.PIVOT_ERROR(1, udfs.PIVOT_BUDGET("cv", 0.1, 2), 0.9)
    assert 1 - squared == pytest.approx((1 - udfs.PIVOT_ERROR(1, "cv(10%)", 0.9)) ** 2)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("sigma", [None, 0.05, "cv(?)", np.linspace(0.02, 0.09, 8).tolist()])
@pytest.mark.parametrize("distance", [1.5, 5])  # crossed already, and ahead
def test_at_the_time_given_the_limit_on_that_side_is_the_tolerance(sign, sigma, distance):
    readings, tolerance = [100 + sign * (x - 100) for x in DRIFTING], 100 + sign * distance
    time = udfs.PIVOT_TREND_REACH(readings, DAYS, tolerance, 0.99, sigma)
    [limits] = udfs.PIVOT_TREND_INTERVAL(readings, DAYS, time, 0.99, sigma)
    assert limits[sign > 0] == pytest.approx(tolerance, abs=1e-9)
    assert (time > DAYS[-1]) == (distance == 5)


def test_a_reading_on_the_recalibration_date_is_out_of_tolerance_one_time_in_40():
    random, failed = np.random.default_rng(4), []
    for errors in random.normal(0, 0.1, (4000, 9)):
        time = pp.trend_reach(np.arange(8) + errors[:8], np.arange(8), 20)
        failed.append(time + errors[8] > 20)
    assert_rate(failed, 0.025)


def test_python_gives_the_recalibration_date_as_a_date_or_none():
    dates = [datetime.date(1899, 12, 30) + datetime.timedelta(day) for day in DAYS]
    assert pp.trend_reach(DRIFTING, dates, 105).date() == datetime.date(2026, 6, 23)  # day 46,196
    assert pp.trend_reach(DRIFTING, dates, 90) is None


@settings(max_examples=40)
@given(st.integers(0, 200), st.floats(0.1, 9), st.sampled_from(["both", "upper", "lower"]))
def test_count_limits_hold_the_counts_that_the_binomial_test_passes(total, exposure, side):
    k, tail, share = np.arange(2000), 0.0123 / (1 + (side == "both")), exposure / (3 + exposure)
    lower = k[stats.binom.cdf(k, total + k, share) > tail][0] if side != "upper" else -math.inf
    upper = k[stats.binom.sf(k - 1, total + k, share) > tail][-1] if side != "lower" else math.inf
    assert pp.count_interval([total, None, 0], 0.9877, side, [1, 5, 2], exposure) == (lower, upper)


@pytest.mark.parametrize("rate", [0.3, 6, 5000])
def test_count_limits_hold_at_least_their_level_and_near_it_for_large_counts(rate):
    counts = np.random.default_rng(5).poisson(rate, (2000, 5))
    limits = np.array([pp.count_interval(row[:4]) for row in counts])
    outside = (counts[:, 4] < limits[:, 0]) | (counts[:, 4] > limits[:, 1])
    assert outside.mean() < 0.05 or rate > 1000
    if rate > 1000:
        assert_rate(outside, 0.05)


def test_the_largest_counts_agree_with_the_normal_limits():
    reach = stats.norm.isf(0.025) * math.sqrt(2e11 * 1.25)
    assert pp.count_interval([2e11] * 4) == pytest.approx(
        (2e11 - reach, 2e11 + reach), abs=3, rel=0
    )


def test_a_check_may_be_one_sided_and_against_a_target():
    x = [10 + 0.5 * z for z in (-9, 1.6, 1.7, 2.7, 2.8)]  # one-sided: 1.645 and 2.782
    verdicts = udfs.PIVOT_NEXT_CHECK([3, 4], x, 0.5, target=10, side="upper")
    assert verdicts == [["OK"], ["OK"], ["WARNING"], ["WARNING"], ["ACTION"]]


# US EPA Unified Guidance (2009), examples 18-3 (TCE) and 18-4 (xylene).
TCE = [8, 9, 10, 7, 6.5, 6, 12, 10.5, 9]
XYLENE = [7.5, 6.4, 6, 9.2, 6.1, 8, 5.9, 5.4, 6.7]


@pytest.mark.parametrize("word", ["<5", "ND", "< LOQ", "non-detect"])
def test_rank_limits_with_non_detects_match_the_epa_examples(word):
    tce, xylene = [word] * 9 + TCE, [word] * 15 + XYLENE
    found = udfs.PIVOT_RANK_INTERVAL(["TCE", *tce], 4, None, 0.8, "upper")
    assert difference(found, [[12, 0.8181818]], 5e-8) is None
    assert pp.rank_interval(xylene, 3, 2, 0.99, "upper")[1:] == pytest.approx((9.2, 0.991453))


def test_rank_limits_take_the_cautious_end_of_each_non_detect():
    def upper(readings):
        return pp.rank_interval(readings, level=0.75, side="upper").upper

    assert [upper(["<5"] * 3), upper([1, "<20", 12]), upper(["ND", 7, "ND"])] == [5, 20, 7]
    assert pp.rank_interval([">9", 8, 7], level=0.75, side="lower").lower == 7


@pytest.mark.parametrize(
    ("call", "error", "reason"),
    [
        (("RISK", 10, None, None, 1), "#VALUE!", "both blank"),
        (("GUARD", 9, 11, 0.1, None, 0.95), "#NUM!", "at most 0.5"),
        (("GUARD", 9, 11, 0.4), "#NUM!", "no room"),
        (("GUARD", 9, 11, "cv(?)"), "#DIV/0!", "cannot be learned"),
        (("BUDGET", ["normal", None], [1, 2]), "#VALUE!", "Cell 2 of families is blank"),
        (("BUDGET", ["normal", "t"], [1, None]), "#VALUE!", "Cell 2 of widths is blank"),
        (("BUDGET", ["normal", "nromal"], [1, 2], [1, 0]), "#VALUE!", "Did you mean normal"),
        (("BUDGET", "normal", [1, -2]), "#NUM!", "line 2"),
        (("BUDGET", ["normal"] * 3, [1, 2]), "#N/A", "2 lines"),
        (("ERROR", 0, "normal(2) - normal(1)", 0.9), "#VALUE!", "do not cancel"),
        (("COUNT_INTERVAL", [3, -1]), "#NUM!", "whole numbers"),
        (("COUNT_INTERVAL", [3, 1], None, None, [1, 0]), "#NUM!", "above 0"),
        (("COUNT_INTERVAL", [3, 1], None, None, 1, 1e30), "#NUM!", "may exceed"),
        (("RANK_INTERVAL", ["<5", 6, 7], 1, None, 0.5), "#NUM!", "lower limit falls on a non"),
        (("RANK_INTERVAL", ["ND"] * 3, 1, None, 0.5, "upper"), "#NUM!", "as in <5"),
    ],
)
def test_a_refusal_names_its_cause(call, error, reason):
    assert getattr(udfs, f"PIVOT_{call[0]}")(*call[1:]) == error
    assert reason in udfs.PIVOT_WHY(*call)


COARSE = "normal(0.2) + resolution(1)"


def test_a_coarse_display_has_the_risk_of_the_value_shown():
    random = np.random.default_rng(3)
    first, second = np.round(random.uniform(6, 12, 600_000) + random.normal(0, 0.2, (2, 600_000)))
    after_nine = second[first == 9]
    for lower, upper in (None, 9.99), (None, 9), (8.01, None), (8.5, 9.5), (8, 8.9):
        outside = (after_nine < (lower or 0)) | (after_nine > (upper or 99))
        assert_rate(outside, udfs.PIVOT_RISK(9, lower, upper, COARSE))
    assert pp.risk([0.2], None, 0.3, "normal(0.02) + resolution(0.1)") < 1e-3  # 0.3 is inside


@pytest.mark.parametrize(
    ("lower", "upper", "noise", "risk", "expected"),
    [
        (None, 9.99, COARSE, 0.05, (-math.inf, 8.99)),  # one step up has a chance of 11.3%
        (None, 9.99, COARSE, 0.12, (-math.inf, 9.99)),
        (5.5, None, COARSE, 0.05, (6.5, math.inf)),
        (9, 11, COARSE, 0.05, (10, 10)),
        (0, 1000, COARSE, 0.05, (1, 999)),
        (9.7, 10.3, "normal(0.02) + resolution(0.1)", 0.05, (9.8, 10.2)),
    ],
)
def test_a_guard_band_on_one_coarse_display_is_whole_steps(lower, upper, noise, risk, expected):
    assert pp.guard(lower, upper, noise, risk=risk) == expected


def test_a_guard_band_for_another_coarse_display_keeps_its_risk():
    _, limit = pp.guard(None, 9.99, 0.1, COARSE)
    assert limit == pytest.approx(9.5 - stats.norm.isf(0.05) * math.hypot(0.1, 0.2))
    assert pp.risk([limit], None, 9.99, 0.1, COARSE) == pytest.approx(0.05, rel=1e-3)
    assert udfs.PIVOT_GUARD(8.5, 9.5, COARSE) == "#NUM!"


def test_a_fine_display_changes_no_risk_or_guard_band():
    fine, smooth = "normal(0.2) + resolution(0.01)", "normal(0.2) + uniform(0.005)"
    assert pp.risk([9.5], 9, 9.999, fine) == pytest.approx(pp.risk([9.5], 9, 9.999, smooth))
    assert pp.guard(9, 11, fine) == pytest.approx(pp.guard(9, 11, smooth))
