"""The three interval functions as cells see them."""

import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pivot_predict import future_interval, trend_interval, udfs
from pivot_predict.udfs import (
    PIVOT_FUTURE_INTERVAL,
    PIVOT_NEXT_INTERVAL,
    PIVOT_RANK_INTERVAL,
    PIVOT_TREND_INTERVAL,
    PIVOT_WHY,
)

SIX = [26.6, 38.5, 34.4, 34, 31, 23.6]
DAYS = [45292, 45323, 45351, 45387, 45412, 45450]


@given(
    cover=st.sampled_from([None, "all", 1, "mean"]),
    level=st.floats(0.5, 0.999999),
    sigma=st.sampled_from([None, 3, "normal(3, df=2.5)", "cv(?)", "10%", [1, 2, 3, 4, 5, 6]]),
    side=st.sampled_from(["both", "upper", "lower"]),
)
def test_one_future_reading_is_the_next_reading(cover, level, sigma, side):
    expected = PIVOT_NEXT_INTERVAL(SIX, level, sigma, None, side)
    assert not isinstance(expected, str)
    assert PIVOT_FUTURE_INTERVAL(SIX, 1, cover, level, sigma, side) == expected


@pytest.mark.parametrize(
    ("m", "cover", "meant"),
    [("3", " 2 ", 2), (0.3 / 0.1, " ALL", "all"), (3, "Mean", "mean"), (3, 3, "all")],
)
def test_counts_and_words_are_read_as_people_type_them(m, cover, meant):
    assert PIVOT_FUTURE_INTERVAL(SIX, m, cover) == [list(future_interval(SIX, 3, meant))]


def test_rank_limits_skip_a_heading_and_blanks():
    readings = ["Lead", None, *range(1, 40), None]
    assert PIVOT_RANK_INTERVAL(readings) == [[1, 39, 0.95]]
    assert PIVOT_RANK_INTERVAL(readings, None, None, None, "lower") == [[2, 0.95]]


def test_a_range_of_times_gives_a_row_for_each():
    first, last = (list(trend_interval(SIX, DAYS, time)) for time in (45500, 45600))
    rows = PIVOT_TREND_INTERVAL(SIX, DAYS, [45500, None, "soon", 45600])
    assert rows == [first, ["", ""], ["#VALUE!"] * 2, last]
    uppers = PIVOT_TREND_INTERVAL(SIX, DAYS, [[45500, 45600]], 0.975, None, "upper")
    assert uppers == [pytest.approx([first[1], last[1]])]


def test_dates_are_serial_numbers_and_stay_beside_their_readings():
    dates = [datetime.datetime(1899, 12, 30) + datetime.timedelta(days) for days in DAYS]
    readings, times = ["Ohm", None, *SIX], ["Date", "holiday", *dates]
    assert PIVOT_TREND_INTERVAL(readings, times, 45500) == PIVOT_TREND_INTERVAL(SIX, DAYS, 45500)


@pytest.mark.parametrize(
    ("name", "cells", "error", "reason"),
    [
        ("FUTURE", (SIX, 2.5), "#NUM!", "m is 2.5"),
        ("FUTURE", (SIX, 0), "#NUM!", "whole number from 1"),
        ("FUTURE", (SIX, 1e300), "#NUM!", "1,000,000"),
        ("FUTURE", (SIX, None), "#VALUE!", "m is blank"),
        ("FUTURE", (SIX, "#REF!"), "#REF!", "m holds the error"),
        ("FUTURE", (SIX, 2, 3), "#NUM!", "cannot exceed m"),
        ("FUTURE", (SIX, 2, 0.95), "#NUM!", "cover is 0.95"),
        ("FUTURE", (SIX, 2, "some"), "#VALUE!", '"all", "mean" or a number'),
        ("FUTURE", (SIX, 2, True), "#VALUE!", "cover is TRUE"),
        ("FUTURE", (SIX, 2, None, None, "uniform(9)"), "#VALUE!", "normal or cv"),
        ("FUTURE", (SIX, 2, None, None, [1, 2]), "#N/A", "same size"),
        ("FUTURE", ([1, 0, 2], 2, None, None, "5%"), "#NUM!", "above 0"),
        ("FUTURE", ([5, 5, 5], 2), "#DIV/0!", "no scatter"),
        ("RANK", (SIX,), "#DIV/0!", "at least 39 readings; the 6 given can reach only 71.4"),
        ("RANK", (SIX, 4, None, 0.9, "upper"), "#DIV/0!", "at least 36 readings"),
        ("RANK", ([None, None],), "#DIV/0!", "at least 39 readings"),
        ("RANK", (SIX, 1.5), "#NUM!", "m is 1.5"),
        ("RANK", (SIX, None, 2), "#NUM!", "cannot exceed m"),
        ("RANK", (SIX, 3, "mean"), "#VALUE!", "no limits for a mean"),
        ("TREND", (SIX, [3] * 6, 4), "#DIV/0!", "same time"),
        ("TREND", (SIX, [3] * 6, 4, None, 1), "#DIV/0!", "same time"),
        ("TREND", (SIX, DAYS[:5], 4), "#N/A", "same size"),
        ("TREND", (SIX, 1, 4), "#N/A", "same size"),
        ("TREND", (SIX, [1, 2, None, 4, 5, 6], 7), "#VALUE!", "Cell 3 of times is blank"),
        ("TREND", (SIX, DAYS, 4, None, "t(1, 4)"), "#VALUE!", "normal or cv"),
        ("TREND", (SIX, DAYS, 1e9, None, "cv(?)"), "#NUM!", "too large"),
    ],
)
def test_bad_input_gives_the_right_error_and_a_reason(name, cells, error, reason):
    name = f"PIVOT_{name}_INTERVAL"
    assert getattr(udfs, name)(*cells) == error
    assert reason in PIVOT_WHY(name, *cells)


def test_times_whose_span_overflows_are_outside_the_domain():
    assert udfs.PIVOT_TREND_INTERVAL([10, 11, 13], [-1e308, 3, 1.7e308], 4) == "#NUM!"
