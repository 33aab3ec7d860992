"""The summary, through PIVOT_SUMMARY. Each log is made with a known fault, or with none."""

import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter
from scipy.special import ndtr

from pivot_predict import udfs
from pivot_predict.logs.series import Series
from pivot_predict.stats.log.diagnostics.checks import findings

approx = pytest.approx
ROW = np.arange(100)
# What would make an alarm go away without mending anything.
WIDER_LIMITS = r"previous model\b(?! allows| passes)|target_sigma|learned|rules to|overall|larger"


def noise(size=100, seed=0, wander=0.0):
    shocks = np.random.default_rng(seed).normal(size=size + 50)
    return (
        lfilter([np.sqrt(1 - wander**2)], [1, -wander], shocks)[:size] if wander else shocks[:size]
    )


def summary(readings, sigma=None, lot=None, target=None, times=None, **named):
    cells = readings.tolist() if isinstance(readings, np.ndarray) else readings
    pairs = [list(pair) for pair in named.items()] or None
    return dict(udfs.PIVOT_SUMMARY(cells, sigma, pairs, None, lot, target, times))


def doubts(said):
    return re.findall(r"(?:: |, )([\w ]+) check", said["Model fit"])


def advice(said):
    return " ".join(said[f"{name} check"] for name in doubts(said))


def test_it_counts_verdicts_and_gives_the_next_limits_without_a_blank_row():
    said = summary(["Cu", 0.5, 2.5, 9, "<1", "abc", -1, -5], 1, target=0, lower_tolerance=-4)
    counts = {"OK": 2, "WARNING": 1, "ACTION": 1, "FAIL": 1, "INVALID": 1, "Readings": 7}
    assert said.items() >= counts.items()
    assert said["Next upper warning limit"] == approx(1.959964)
    assert said["Observed coverage"] == approx(0.4)


def test_the_released_row_names_are_all_there():
    released = """Readings, OK, WARNING, SHIFT, ACTION, LEARNING, EXCLUDED, INVALID, CENSORED,
        Readings in the baseline, Next expected, Next lower warning limit, Next upper warning limit,
        Next lower action limit, Next upper action limit, Stated coverage, Observed coverage,
        Stated SD, Observed SD, Lag-1 autocorrelation, Model fit, Bounds check, Drift check,
        Runs check, Autocorrelation check, First readings check, Target check, SD check,
        Coverage check"""
    names = re.split(r",\s+", released)
    assert list(summary(noise()))[: len(names)] == names
    assert {"Stated CV", "Observed CV", "CV check"} < summary(100 + noise(), "1%").keys()


def test_its_figures_are_the_textbook_ones():
    readings = 10 + noise(60)
    said, sd = summary(readings, 1.0), readings.std(ddof=1)
    assert said["Observed SD"] == approx(sd)
    von_neumann = np.mean(np.diff(readings) ** 2) / sd**2
    assert said["Lag-1 autocorrelation"] == approx(1 - von_neumann / 2)
    assert (said["Stated SD"], said["Model fit"]) == (1, "OK")


FAULTS = {
    "a slow loss": -25 * ROW / 99,
    "a late loss": -25 * np.clip((ROW - 60) / 39, 0, 1),
    "a loss in two steps": -12.5 * (ROW >= 35) - 12.5 * (ROW >= 70),
    "a step": -25.0 * (ROW >= 60),
    "a small step": 4.0 * (ROW >= 50),
    "a step in the last rows": 8.0 * (ROW >= 94),
    "an excursion": 6.0 * ((ROW >= 65) & (ROW < 85)),
    "a bath tub": 10 * np.cos(ROW / 16),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("given", [{}, {"sigma": 1.0}, {"sigma": 1.0, "target": 100}])
@pytest.mark.parametrize("wander", [0, 0.5])
def test_a_fault_is_found_and_never_answered_with_wider_limits(fault, given, wander):
    said = summary(100 + noise(wander=wander) + FAULTS[fault], **given)
    assert {"Drift", "Runs", "Autocorrelation"} & set(doubts(said))
    assert not re.search(WIDER_LIMITS, advice(said))
    assert ("trend model" in advice(said)) == (fault == "a slow loss")


def test_a_loss_that_the_previous_model_passes_is_found():
    said = summary(100 + noise() + FAULTS["a slow loss"], model="previous")
    assert said["ACTION"] <= 1
    assert float(re.search(r"drifts down by ([\d.]+)\.", said["Drift check"])[1]) == approx(
        25, abs=1
    )
    assert "set tolerances" in said["Drift check"]


@pytest.mark.parametrize("size", [1.5, 2, 3, 5])
@pytest.mark.parametrize("wander", [0, 0.5])
def test_a_step_is_not_taken_for_a_trend(size, wander):
    logs = (noise(60, seed, wander) + size * (ROW[:60] >= 15 + seed % 30) for seed in range(100))
    assert sum("trend model" in advice(summary(readings)) for readings in logs) <= 1


@pytest.mark.parametrize("model", ["level", "trend", "previous"])
def test_a_step_is_placed_and_measured_under_every_model(model):
    said = summary(noise() + 8 * (ROW >= 60), model=model)
    size = re.search(r"at about row 61 of the readings, up by ([\d.]+)\.", said["Runs check"])[1]
    assert float(size) == approx(8, abs=0.5)
    assert "Drift" not in doubts(said)


@pytest.mark.parametrize(
    "fault",
    [
        *(FAULTS[name] for name in ("a slow loss", "a step", "a step in the last rows")),
        FAULTS["an excursion"],
        20.0 * (ROW % 17 == 16),
        20.0 * np.isin(ROW, [30, 31, 32, 33, 70, 71, 72]),
    ],
)
def test_bad_results_stay_out_of_the_observed_sd(fault):
    assert summary(noise() + fault)["Observed SD"] == approx(noise().std(ddof=1), rel=0.05)


def test_a_steady_drift_with_seasons_names_the_trend_model():
    days = np.arange(1000)
    readings = 27.87 + 2.2e-4 * days + 0.012 * np.sin(days / 32) + 0.01 * noise(1000)
    said = summary(readings)
    assert re.search("drifts up by 0.2.* trend model, with tolerances", said["Drift check"])


def test_only_wander_beyond_what_the_limits_allow_for_is_a_finding():
    assert summary(noise(300, wander=0.6))["Autocorrelation check"].startswith("OK. Neighbouring")
    assert "Autocorrelation" in doubts(summary(noise(1000, wander=0.95)))


@pytest.mark.parametrize("model", ["level", "trend", "previous"])
def test_a_typo_that_came_before_any_limits_is_named(model):
    readings = 10 + 0.1 * noise(30)
    readings[1] = 100
    said = summary(readings, model=model)
    assert "row 2 of the readings" in said["First readings check"]
    assert said["Observed SD"] == approx(0.1, rel=0.4)


def test_the_caller_names_the_rows():
    readings = noise(40) + 9 * (ROW[:40] >= 37)
    [finding] = findings(Series("Cu", {"reading": readings.tolist()}).judged)
    assert finding.rows == (37,)
    assert "at about line 137," in finding.message(lambda index: f"line {index + 100}")


@pytest.mark.parametrize(("width", "effect"), [(0.4, "extra scatter"), (3.0, "too wide")])
def test_a_wrong_width_is_noticed(width, effect):
    assert effect in summary(noise(60), width)["SD check"]
    assert effect in summary(100 + noise(60), f"{width}%")["CV check"]
    readings = np.random.default_rng(0).laplace(size=60)
    assert effect in (said := summary(readings, f"laplace({width})"))["SD check"]
    assert not re.search(WIDER_LIMITS, advice(said))


def test_a_resolution_in_the_wrong_unit_is_noticed():
    assert "resolution is 0.1," in summary(100 + 1e-4 * noise(), resolution=0.1)["SD check"]


@pytest.mark.parametrize("sigma", [1.0, None, "laplace(0.7)", "9%"])
def test_a_bias_of_one_sd_against_the_target_is_measured(sigma):
    readings = 11.2 + noise(40)
    said = summary(readings, sigma, target=10.0)["Target check"]
    assert float(re.search(r"about (\S+) above", said)[1]) == approx(readings.mean() - 10, abs=0.15)


def test_only_the_lot_with_a_bias_is_named():
    targets = [0.0, *[None] * 29, 5.0, *[None] * 29]
    said = summary(noise(60) + 3 * (ROW[:60] >= 30), 1.0, target=targets)
    assert re.match("From row 31 to row 60 .* below the target", said["Target check"])


@pytest.mark.parametrize(("bias", "found"), [(1.5, False), (4, True)])
def test_a_bias_counts_once_it_is_beyond_the_uncertainty_of_the_target(bias, found):
    said = summary(bias + noise(), 1.0, target=0.0, target_sigma=1.0)
    assert ("Target" in doubts(said)) == found


def test_outliers_show_in_the_coverage():
    assert doubts(summary(noise(400) + 9 * (np.arange(400) % 7 == 6), 1.0)) == ["Coverage"]


def test_a_log_of_mostly_bounds_does_not_pass_for_one_that_fits():
    said = summary([*(5 + noise(10)).tolist(), *["<0,5"] * 30])
    assert said["Model fit"] == "Doubtful. See: Bounds check."
    assert said["Bounds check"].startswith("30 of this lot's 40 readings")


CLEAN = {
    "learned": lambda x: (x, {}),
    "stated": lambda x: (x, {"sigma": 1.0}),
    "rounded": lambda x: ((0.4 * x + 0.2).round(), {}),
    "lots": lambda x: (x + np.arange(len(x)) // 12, {"lot": [i // 12 for i in range(len(x))]}),
    "lots in turn": lambda x: (x + 9 * (np.arange(len(x)) % 2), {"lot": [1, 2] * (len(x) // 2)}),
    "frozen": lambda x: (x, {"freeze": 10}),
    "target": lambda x: (x, {"target": 0.0}),
    "cauchy": lambda x: (np.tan(np.pi * (ndtr(x) - 0.5)), {"sigma": "cauchy(1)", "target": 0.0}),
    "uniform": lambda x: (2 * ndtr(x) - 1, {"sigma": "uniform(1)", "target": 0.0}),
    "trend": lambda x: (x + np.arange(len(x)), {"model": "trend"}),
    "previous": lambda x: (x, {"sigma": 1.0, "model": "previous"}),
    "wandering": lambda x: (lfilter([0.8], [1, -0.6], x), {}),
}


@pytest.mark.parametrize("kind", CLEAN)
def test_each_check_speaks_on_at_most_one_clean_log_in_a_hundred(kind):
    fired, sizes = Counter(), [8, 12, 20, 30, 50, 100, 200] * 43
    for seed, size in enumerate(sizes):
        readings, arguments = CLEAN[kind](noise(size, seed))
        fired.update(doubts(summary(readings, **arguments)))
    assert max(fired.values(), default=0) <= len(sizes) / 100, fired


@settings(max_examples=200)
@given(
    cells=st.lists(
        st.sampled_from([7, 7, 7.1, 0, -3, 1e140, 1e-140, "<1", "ND", ">9", "x", None])
        | st.floats(5, 9),
        min_size=1,
        max_size=40,
    ),
    sigma=st.sampled_from([None, 0.5, "5%", "cv(?)", "normal(1, df=3)", "uniform(2)", "t(1, 3)"]),
    target=st.sampled_from([None, 7]),
    lot_size=st.sampled_from([1, 3, 15, 99]),
    model=st.sampled_from(["level", "level", "trend", "previous"]),
)
def test_any_log_has_a_summary_without_nan(cells, sigma, target, lot_size, model):
    if model != "level":
        sigma, target = None if str(sigma).startswith(("u", "t")) else sigma, None
    lots = [row // lot_size for row in range(len(cells))]
    said = summary(cells, sigma, lots, target, model=model)
    assert "Model fit" in said
    assert not re.search(r"\b(nan|inf)\b|[{}]", str(list(said.values())))
