import re
from collections import Counter

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.special import ndtr

from pivot_predict.stats.log.summary.table import findings
from pivot_predict.worksheet.log import judged_cells, summary_rows
from tests.stats.log.random_logs import random_case

approx = pytest.approx


def noise(size, seed=0):
    return np.random.default_rng(seed).normal(size=size)


def summarise_cells(*cells, **named):
    return summary_rows(judged_cells(*cells, **named))


def summary(readings, **arguments):
    return dict(summarise_cells(np.asarray(readings).tolist(), **arguments))


def failed(said):
    checks = {name: text for name, text in said.items() if name.endswith("check")}
    return [name for name, text in checks.items() if not text.startswith(("OK", "Not checked"))]


def test_it_counts_verdicts_and_gives_the_next_limits_without_a_blank_row():
    said = dict(summarise_cells(["Cu", 0.5, 2.5, 9, "<1", "n/a", -1], 1, target=0))
    counts = {"Readings": 6, "OK": 2, "WARNING": 1, "ACTION": 1, "CENSORED": 1, "INVALID": 1}
    assert said.items() >= counts.items()
    assert said["Next upper warning limit"] == approx(1.959964)
    assert said["Observed coverage"] == 0.5


def test_its_figures_are_the_textbook_ones():
    readings = 10 + noise(60)
    said, centred = summary(readings, sigma=1.0), readings - readings.mean()
    assert said["Observed SD"] == approx(readings.std(ddof=1))
    assert said["Lag-1 autocorrelation"] == approx(centred[1:] @ centred[:-1] / (centred @ centred))
    assert (said["Stated SD"], said["Model fit"]) == (1, "OK")


def test_a_drift_with_seasons_names_the_trend_model():
    days = np.arange(1000)
    readings = 27.87 + 2.2e-4 * days + 0.012 * np.sin(days / 32) + 0.01 * noise(1000)
    said = summary(readings)
    assert "drift up" in said["Drift check"]
    assert "trend model" in said["Drift check"]
    assert "Runs check" not in failed(said)


def test_a_straight_drift_fits_the_trend_model():
    said = summary(0.05 * np.arange(200) + noise(200), settings={"model": "trend"})
    assert said["Model fit"] == "OK"


def test_readings_that_wander_name_the_previous_model():
    readings = (2.0018 + 1.3e-4 * lfilter([1], [1, -0.94], noise(50, seed=1))).round(4)
    said = summary(readings)
    assert "previous model" in said["Autocorrelation check"]
    assert not {"Drift check", "Runs check"} & set(failed(said))
    assert summary(readings, settings={"model": "previous"})["Model fit"] == "OK"


@pytest.mark.parametrize(("per_run", "dated"), [(8, False), (8, True), (2, True)])
def test_runs_that_differ_give_the_overall_sd_to_state(per_run, dated):
    run = np.arange(144) // per_run
    readings = (53 + 2.7 * noise(144, seed=1)[run] + 0.4 * noise(144)).round(1)
    times = (45_000 + run + np.arange(144) % per_run / 30).tolist() if dated else None
    said = summary(readings, times=times)["Runs check"]
    assert f"state the overall SD, {readings.std(ddof=1):.3g}," in said
    assert float(re.search(r"is (\S+) within", said)[1]) == approx(0.4, rel=0.2)


def test_a_single_step_is_placed():
    said = summary(noise(100) + 8 * (np.arange(100) >= 60))
    assert "changes at about row 61" in said["Runs check"]
    assert said["Drift check"] == "OK"


@pytest.mark.parametrize("model", ["level", "trend", "previous"])
def test_a_typo_that_came_before_any_limits_is_named(model):
    readings = 10 + 0.1 * noise(30)
    readings[1] = 100
    said = summary(readings, settings={"model": model})
    assert re.search("[Rr]ow [23] of", said["First readings check"])
    assert said["Observed SD"] == approx(0.1, rel=0.4)


@pytest.mark.parametrize(("sd", "effect"), [(0.5, "too narrow"), (2.0, "too wide")])
def test_a_wrong_sd_or_cv_is_noticed(sd, effect):
    assert effect in summary(noise(60), sigma=sd)["SD check"]
    assert effect in summary(100 + noise(60), sigma=f"{sd}%")["CV check"]


@pytest.mark.parametrize("sigma", [1.0, None, "laplace(0.7)"])
def test_a_bias_of_one_sd_against_the_target_is_measured(sigma):
    readings = 11 + noise(30)
    said = summary(readings, sigma=sigma, target=10.0)["Target check"]
    assert float(re.search(r"about (\S+) above", said)[1]) == approx(readings.mean() - 10, abs=0.1)


def test_only_the_lot_with_a_bias_is_named():
    targets = [0.0, *[None] * 29, 5.0, *[None] * 29]
    said = summary(noise(60) + 3 * (np.arange(60) >= 30), sigma=1.0, target=targets)
    assert re.match("From row 31 to row 60 .* below the target", said["Target check"])


def test_a_bias_against_an_uncertain_target_shows_in_the_coverage():
    log = judged_cells((9 + noise(80)).tolist(), 1.0, {"target_sigma": 0.5}, target=0.0)
    [finding] = findings(log)
    assert "bias against the target" in finding


@pytest.mark.parametrize(("scale", "effect"), [(0.3, "too narrow"), (4, "too wide")])
def test_a_wrong_width_of_other_noise_is_noticed(scale, effect):
    readings = np.random.default_rng(0).laplace(size=60)
    assert effect in summary(readings, sigma=f"laplace({scale})")["SD check"]
    assert summary(readings, sigma="laplace(1)")["Model fit"] == "OK"


def test_misses_after_a_step_count_under_other_noise_too():
    readings = np.random.default_rng(0).laplace(size=80) + 8 * (np.arange(80) >= 25)
    assert "Coverage check" in failed(summary(readings, sigma="laplace(1)"))


def test_a_log_of_mostly_bounds_does_not_pass_for_one_that_fits():
    said = dict(summarise_cells([*(5 + noise(10)).tolist(), *["<0,5"] * 30]))
    assert said["Model fit"] == "Doubtful. See: Bounds check."
    assert said["Bounds check"].startswith("30 of this lot's 40 readings")


def test_following_the_advice_on_runs_satisfies_the_summary():
    readings = 2.7 * noise(18, seed=1).repeat(8) + 0.4 * noise(144)
    said = summary(readings, sigma=readings.std(ddof=1), settings={"rules": "none"})
    assert said["Model fit"] == "OK"


def test_a_large_step_is_never_taken_for_an_sd_to_state():
    readings = noise(30, seed=1)  # two copies of these also hold a small change, by chance
    said = summary(np.append(readings, readings + 10).round(1))
    assert "changes at about row 31" in said["Runs check"]


CLEAN = {
    "learned": lambda x: (x, {}),
    "stated": lambda x: (x, {"sigma": 1.0}),
    "rounded": lambda x: ((0.4 * x + 0.2).round(), {}),
    "lots": lambda x: (x + np.arange(len(x)) // 12, {"lot": [i // 12 for i in range(len(x))]}),
    "frozen": lambda x: (x, {"settings": {"freeze": 10}}),
    "target": lambda x: (x, {"target": 0.0}),
    "cauchy": lambda x: (np.tan(np.pi * (ndtr(x) - 0.5)), {"sigma": "cauchy(1)", "target": 0.0}),
    "uniform": lambda x: (2 * ndtr(x) - 1, {"sigma": "uniform(1)", "target": 0.0}),
    "days": lambda x: (x, {"times": [i // 4 for i in range(len(x))]}),
    "trend": lambda x: (x + np.arange(len(x)), {"settings": {"model": "trend"}}),
    "previous": lambda x: (x, {"sigma": 1.0, "settings": {"model": "previous"}}),
}


@pytest.mark.parametrize("kind", CLEAN)
def test_each_check_fires_on_at_most_one_clean_log_in_a_hundred(kind):
    fired, sizes = Counter(), [8, 12, 20, 30, 50, 100, 300, 1000] * 100
    for seed, size in enumerate(sizes):
        readings, arguments = CLEAN[kind](noise(size, seed))
        fired.update(failed(summary(readings, **arguments)))
    assert max(fired.values(), default=0) <= len(sizes) / 100, fired


def test_any_log_has_a_summary_without_nan():
    for seed in range(400):
        case = random_case(seed)
        readings, sigma, _, *columns = case.arguments()
        values = [value for _, value in summarise_cells(readings, sigma, case.settings, *columns)]
        assert all(np.isfinite(value) for value in values if not isinstance(value, str))
        assert not re.search(r"\b(nan|inf)\b", str(values))
