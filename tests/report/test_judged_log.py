"""What `judge` returns to a pandas user, and the chart that it shares with the report."""

import subprocess
import sys

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt

from pivot_predict import PivotError, judge, udfs

READINGS = [10.02, 9.95, 10.08, 9.91, 10.04, 9.98, 10.71, 10.01]
DAYS = pd.date_range("2025-03-01", periods=8)


@pytest.fixture(autouse=True)
def _no_window():
    mpl.use("agg")
    yield
    plt.close("all")


def drawn(axes, label):
    [line] = [line for line in axes.lines if line.get_label() == label]
    return line.get_xydata()


def test_the_frame_keeps_the_index_of_a_series():
    frame = judge(pd.Series(READINGS, DAYS), 0.1, target=10).to_frame()
    assert frame.index.equals(DAYS)
    assert frame.loc["2025-03-07", ["reading", "verdict", "rejected"]].tolist() == [
        10.71,
        "ACTION",
        True,
    ]
    assert frame["z"].tolist() == pytest.approx([(x - 10) / 0.1 for x in READINGS])


def test_a_trend_follows_the_dates_of_the_index():
    days = np.array([0, 1, 5, 6, 20, 21])
    readings = pd.Series(
        days + np.array([0, 0.1, -0.1, 0, 0.1, 0]), DAYS[0] + pd.to_timedelta(days, "D")
    )
    line = np.polyfit(days[:4], readings.iloc[:4], 1)
    assert judge(readings, model="trend").expected[4] == pytest.approx(np.polyval(line, 20))


def test_a_run_is_a_day_in_the_labs_own_time_zone():
    times = pd.DatetimeIndex(["2025-03-01 08:00", "2025-03-01 15:00"], tz="Australia/Sydney")
    assert judge(pd.Series([10, 15], times), 1, target=10).rejected.tolist() == [True, True]


def test_a_series_with_its_newest_date_first_is_refused():
    with pytest.raises(PivotError, match="sort_index"):
        judge(pd.Series(READINGS, DAYS[::-1]))


@pytest.mark.parametrize("end", [[], [None]])
def test_the_summary_is_the_sheets(end):
    summary = judge(pd.Series(READINGS + end), 0.1).summary()
    assert (summary["Readings"], summary["ACTION"]) == (8, 1)
    sheet = udfs.PIVOT_SUMMARY(pd.Series(READINGS), 0.1)
    assert [[name, value if value == value else ""] for name, value in summary.items()] == sheet


def test_several_series_have_a_summary_and_a_chart_each():
    table = pd.DataFrame(
        {"analyte": "Na", "level": ["low", "high"] * 4, "value": READINGS, "date": DAYS}
    )
    log = judge(table.value, 0.1, series=table[["analyte", "level"]], times=table.date)
    summaries = pd.DataFrame(log.summary())
    assert summaries.loc["Next expected", ("Na", "high")] == pytest.approx(np.mean(READINGS[1::2]))
    assert log.to_frame()["time"].tolist() == DAYS.tolist()
    assert [axes.get_title("left") for axes in log.plot()] == ["Na, low", "Na, high"]
    assert drawn(log.plot(("Na", "high")), "OK")[:, 1].tolist() == READINGS[3::2]
    with pytest.raises(PivotError, match="name a series"):
        log.plot(ax=plt.gca())


def test_the_chart_shows_each_reading_against_the_limits_that_judged_it():
    axes = judge(pd.Series([10, 13.5, 21, 20], DAYS[:4]), 1, target=[10, None, 20, None]).plot()
    assert drawn(axes, "ACTION").tolist() == [[1, 13.5]]
    limits = drawn(axes, "action limits")[:, 1]
    assert limits[:8].tolist() == pytest.approx([7] * 4 + [17] * 4, abs=1e-4)
    assert axes.get_xticklabels()[0].get_text() == "2025-03-01"


def test_a_typo_is_marked_at_the_edge_with_its_value_and_flattens_nothing():
    axes = judge([*READINGS, 1002.0], 0.1).plot()
    assert axes.get_ylim()[1] < 11
    assert [text.get_text() for text in axes.texts] == ["1002"]


@pytest.mark.parametrize(
    ("readings", "options"),
    [
        ([5.0], {}),
        ([0.0] * 30, {}),
        (READINGS, {"side": "upper"}),
        (READINGS, {"noise": "cv(?)", "lot": ["$\\x{$"] * 4 + ["B"] * 4}),
        (READINGS, {"model": "trend", "times": [1, 2, 4, 8, 9, 10, 20, 21]}),
        ([*READINGS, np.inf, 1e308], {"model": "previous", "upper_tolerance": 10.5}),
    ],
)
def test_awkward_logs_are_drawn_with_their_first_reading_in_view(readings, options):
    axes = judge(readings, **options).plot()
    axes.figure.canvas.draw()
    assert axes.get_ylim()[0] < readings[0] < axes.get_ylim()[1]


def test_judging_loads_neither_matplotlib_nor_jinja_nor_pandas():
    script = "import sys, pivot_predict as p; p.judge([1, 2, 3]).summary(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numpy" in loaded
    assert {"matplotlib", "jinja2", "pandas"}.isdisjoint(loaded)


def test_non_detects_in_a_column_of_text_are_judged_as_in_cells():
    cells = ["1.1", "0.9", "<0.5", "1.0", "ND", "1.2", ">5", None]
    log = judge(pd.Series(cells), 0.3)
    assert log.verdict.tolist() == [row[7] for row in udfs.PIVOT_LOG([[x] for x in cells], 0.3)]
    assert log.verdict[6] == "ACTION"
    frame = log.to_frame()
    assert frame["reading"].mean() == pytest.approx(1.05)
    assert frame["non_detect"].tolist() == ["", "", "<", "", "<", "", ">", ""]
    assert frame["non_detect_limit"].dropna().tolist() == [0.5, 5]
    with pytest.raises(PivotError, match=r'readings\[1\] is "spilt"'):
        judge([1.0, "spilt"])
