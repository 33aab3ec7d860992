"""The slips that an analyst makes on a first job, and what the command says to them."""

import numpy as np
import openpyxl
import pytest
from scipy import optimize, stats

from tests.cli.samples import table

MASSES = table(**{"Mass (g)": [f"100.000{digit}" for digit in "221232120"]})
DAYS = np.arange(8) * 30
AGEING = np.array([10.01, 10.04, 10.02, 10.07, 10.08, 10.12, 10.11, 10.15])
START = np.datetime64("2024-01-01")
DAY = np.timedelta64(1, "D")
RESISTOR = table(Date=[str(START + day * DAY) for day in DAYS], Value=AGEING.tolist())


def upper_limit(day):
    line = stats.linregress(DAYS, AGEING)
    sd = np.sqrt(np.sum((AGEING - line.intercept - line.slope * DAYS) ** 2) / 6)
    widening = 1 + 1 / 8 + (day - DAYS.mean()) ** 2 / np.sum((DAYS - DAYS.mean()) ** 2)
    return line.intercept + line.slope * day + stats.t.ppf(0.975, 6) * sd * np.sqrt(widening)


def test_a_reading_keeps_its_trailing_zeros(run):
    assert "Latest reading: 100.0000 " in run("check", "log.csv", content=MASSES).stdout


@pytest.mark.parametrize(
    ("step", "said"), [("0.1", "differ by only 0.0003"), ("0.1 mg", "in the readings' unit")]
)
def test_a_resolution_in_the_wrong_unit_is_named(run, step, said):
    assert said in run("check", "log.csv", "--resolution", step, content=MASSES).stderr
    assert "resolution" not in run("check", "log.csv", "--resolution", "0.0001").stderr


@pytest.mark.filterwarnings("ignore:Print area cannot be set")
def test_a_logbook_shows_the_unit_once(run):
    run("check", "log.csv", "--out", "log.xlsx", content=MASSES)
    assert openpyxl.load_workbook("log.xlsx", data_only=True)["Log"]["A1"].value == "Mass (g)"


def test_a_trend_dates_its_next_limits_and_the_crossing_of_a_tolerance(run):
    day = int(optimize.brentq(lambda day: upper_limit(day) - 10.5, 240, 5000))
    tolerances = ["--lower-tolerance", 9, "--upper-tolerance", 10.5]
    said = run("check", "log.csv", "--model", "trend", *tolerances, content=RESISTOR).stdout
    assert f"These limits are for {START + 240 * DAY}" in said
    assert f"upper warning limit reaches the tolerance 10.5: {START + day * DAY}." in said
    assert "lower warning limit reaches the tolerance 9: not in sight." in said


def test_new_alone_lists_the_templates(run):
    assert "duplicate_check" in run("new").output
