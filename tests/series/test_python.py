import datetime
import doctest
import inspect

import numpy as np
import pytest
from scipy import stats

from pivot_predict import PivotError, judge

approx = pytest.approx
SIX = [26.6, 38.5, 34.4, 34, 31, 23.6]


def test_the_docstring_example_runs():
    assert doctest.testmod(inspect.getmodule(judge)) == (0, 1)


@pytest.mark.parametrize("blank", [None, np.nan])
def test_a_last_blank_gives_the_prediction_interval_of_the_six_reading_example(blank):
    log = judge([*SIX[:3], blank, *SIX[3:], blank])
    assert log.verdict[[3, -1]].tolist() == ["", "NEXT"]
    assert (log.lower[-1], log.upper[-1]) == approx((16.132, 46.568), abs=5e-4)


def test_a_noise_for_each_row_may_mix_numbers_text_and_blanks():
    log = judge(np.array([10, 11, 12, np.nan]), [1, None, "normal(2)", 0.5])
    # Weights 1, 1 and 1/4.
    assert log.expected[-1] == approx(24 / 2.25)
    assert log.upper[-1] - log.expected[-1] == approx(1.959964 * np.sqrt(0.25 + 1 / 2.25))


@pytest.mark.parametrize("convert", [list, lambda dates: np.array(dates, "datetime64[D]")])
def test_times_may_be_dates(convert):
    days = np.array([0, 3, 4, 10, 12, 30])
    dates = [datetime.date(2024, 1, 1) + datetime.timedelta(int(day)) for day in days]
    log = judge([*SIX[:5], None], model="trend", times=convert(dates))
    line = stats.linregress(days[:5], SIX[:5])
    assert log.expected[-1] == approx(line.intercept + 30 * line.slope)


def test_lots_and_exclusions_may_be_arrays():
    lot, exclude = np.array([1, np.nan, 1, 2, 2, np.nan]), np.arange(6) == 1
    assert judge(SIX, 5, lot=lot, exclude=exclude).n.tolist() == [0, 1, 1, 0, 1, 2]


def test_a_missing_value_of_any_type_is_a_blank():
    missing = [None, np.float32("nan"), np.datetime64("NaT", "D"), np.nan, None, None]
    assert judge(SIX, 5, lot=["A", *missing[1:]], exclude=missing).n.tolist() == [0, 1, 2, 3, 4, 5]


def test_an_excluded_reading_needs_no_noise():
    log = judge(SIX, [None, 5, None, None, None, None], exclude=np.arange(6) == 0)
    assert log.upper[2] == approx(SIX[1] + 1.959964 * 5 * np.sqrt(2))


@pytest.mark.parametrize(
    ("noise", "shape"), [("t({}, 4)", stats.t(4)), ("cauchy({})", stats.cauchy)]
)
def test_resolution_is_a_floor_under_any_symmetric_noise(noise, shape):
    readings, least = [7.4, 7.4, 7.4, 7.5, None], 0.1 / np.sqrt(6) / shape.ppf(stats.norm.cdf(1))
    for stated, used in (0.001, least), (0.2, 0.2):
        log = judge(readings, noise.format(stated), resolution=0.1)
        assert log.upper[1:] == approx(judge(readings, noise.format(used)).upper[1:])


def test_a_lopsided_noise_below_the_floor_is_refused():
    with pytest.raises(PivotError, match=r"add \+ resolution\(0.1\)"):
        judge([7.4, 7.4], "exponential(0.001)", resolution=0.1)


def test_an_infinite_reading_is_invalid():
    assert judge([1, np.inf, 1e200, 1.1], 1).verdict.tolist()[1:] == ["INVALID", "INVALID", "OK"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"readings": []}, "readings is empty"),
        ({"readings": [1, "lost"]}, r"readings\[1\] is .* must be a number"),
        ({"readings": [[1, 2], [3, 4]]}, r"shape \(2, 2\)"),
        ({"noise": -1}, "noise is -1"),
        ({"noise": [1, 1]}, "noise has 2 rows and readings has 6"),
        ({"noise": [0.1] * 5 + [0.0]}, r"noise\[5\] is 0"),
        ({"frieze": 20}, "Did you mean freeze"),
        ({"noise": stats.t(4), "model": "trend"}, "needs normal or cv noise"),
        ({"warning": 95}, "warning is 95"),
        ({"warning": "high"}, "warning is .* must be a number"),
        ({"side": "left"}, 'side is "left", but must be both, upper or lower'),
        ({"freeze": 2.5}, "freeze is 2.5"),
        ({"carry_sd": "no"}, "carry_sd is"),
        ({"lot": "A"}, "lot is .* each row"),
        ({"lot": [[1]] * 6}, "lot is .* flat"),
        ({"target": np.inf}, "target is inf"),
        ({"target": "ten"}, "target is"),
        ({"times": [1, 2]}, "times has 2 rows"),
    ],
)
def test_bad_input_names_the_argument(arguments, words):
    with pytest.raises(PivotError, match=words):
        judge(**{"readings": SIX, **arguments})
