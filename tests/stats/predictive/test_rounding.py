"""Floating-point rounding never decides whether readings have a predictive distribution."""

import pytest

from pivot_predict.udfs import PIVOT_ERROR, PIVOT_MEAN_INTERVAL, PIVOT_NEXT

starts = pytest.mark.parametrize("start", [0.1, 0.7, 10.1, 10.2, 250.4, 1e7 + 0.1])


@pytest.mark.parametrize(
    ("others", "noise", "error"),
    [
        ([], "laplace(?)", "#DIV/0!"),
        ([1], "cauchy(?)", "#DIV/0!"),
        ([1], "arcsine(?)", "#NUM!"),
        ([1], "arcsine(1)", "#NUM!"),
    ],
)
def test_readings_a_rounding_apart_tie(others, noise, error):
    readings = [0.3, 0.1 + 0.2, *others]
    assert PIVOT_NEXT(readings, 0.9, noise) == PIVOT_MEAN_INTERVAL(readings, 0.9, noise) == error


@starts
def test_the_poles_of_unlike_arcsines_meet(start):
    later = round(start + 0.2, 1)
    assert PIVOT_NEXT([start, later], 0.9, ["arcsine(0.5)", "arcsine(0.7)"]) == "#NUM!"
    assert PIVOT_ERROR(later, "arcsine(0.5)", 0.9, start, "arcsine(0.7)") == "#NUM!"


@starts
def test_the_humps_of_a_table_that_only_touch_leave_no_room(start):
    humps = "table(-1:1; -0.95:1; -0.9:0; 0.9:0; 0.95:1; 1:1)"
    assert PIVOT_NEXT([start, round(start + 0.1, 1)], 0.9, humps) == "#NUM!"
    assert PIVOT_NEXT([start, start + 0.099], 0.9, humps) > start
