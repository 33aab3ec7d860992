import datetime
import inspect
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pivot_predict import udfs
from pivot_predict.worksheet.catalogue import FUNCTIONS
from tests.cases import difference

FIVE = [10.1, 9.9, 10.05, 10.2, 9.8]
FIVE_LIMITS = [[9.52432046458739, 10.49567953541261]]  # mean ± t(4) · s · √1.2
approx = pytest.approx


@pytest.mark.parametrize(
    "first",
    ["Mass", "Na (mg/L)", "Nitrate", "pH 7 buffer", " ", None, "O2", "Ca 317.9", "Ca40", "C14",
     "c1", "[%]", "(mg/L)", "Error", "Void volume", "Overall", "Unknown 1", " " * 32_000 + "x"],
    ids=lambda first: str(first)[-20:],
)  # fmt: skip
def test_a_heading_is_skipped(first):
    assert difference(udfs.PIVOT_NEXT_INTERVAL([first, *FIVE]), FIVE_LIMITS, 1e-12) is None


@pytest.mark.parametrize(
    "first",
    ["n/a", "NA", "n.d.", "missing", "< LOD", "10.2 g", "-", "1,234", "not detected", True,
     "–10.1", "\ufeff10.1", "'10.1", "$10", "[10.1]", "*10.1", "ca. 10.1", "approx 10", "O.5",
     "l0.1", "=<0.2", "\uff1c0.2", "less than 0.2", "below LOD", "BLQ", "(n/a)", "-inf",
     "not tested", "pending", "n.m."],
)  # fmt: skip
def test_an_unusable_first_reading_is_not_taken_for_a_heading(first):
    assert udfs.PIVOT_NEXT_INTERVAL([first, *FIVE]) == "#VALUE!"


@pytest.mark.parametrize(
    ("cell", "error"),
    [(-2146826243, "#SPILL!"), ("#NAME?", "#NAME?"), (math.nan, "#NUM!"), (math.inf, "#NUM!")],
)
def test_an_error_comes_out_as_that_error(cell, error):
    assert udfs.PIVOT_NEXT([1.0, "text", cell, 2.0], 0.5) == error
    assert udfs.PIVOT_NEXT([1.0, cell, 2.0], 0.5) == error
    assert udfs.PIVOT_PREDICT([cell, 1.0], 1, 1, 0.5) == [[error], [1]]
    assert udfs.PIVOT_PREDICT("text", cell, 1, 0.5) == error


def test_dates_are_serial_numbers():
    assert udfs.PIVOT_PREDICT(datetime.datetime(2024, 1, 1, 12), 1, 1, 0.5) == 45292.5


def test_parallel_ranges_are_aligned_before_blanks_are_dropped():
    median = udfs.PIVOT_NEXT(["x", 10, None, 20], 0.5, ["sd", 1, 99, 2])
    assert median == approx((10 + 20 / 4) / 1.25)
    assert udfs.PIVOT_NEXT([10, 20], 0.5, [1, None]) == "#VALUE!"


def test_unused_rows_stay_blank_and_as_wide_as_the_others():
    assert udfs.PIVOT_INTERVAL([None, None], [None, 0]) == [["", ""], ["", ""]]
    assert udfs.PIVOT_PREDICT([None, 1], -1, None, 0.5) == [[""], ["#NUM!"]]


def test_a_blank_among_several_q_is_an_unused_row_but_a_missing_q_is_an_error():
    assert udfs.PIVOT_NEXT([1, 3], [0.5, None]) == [[2], [""]]
    assert udfs.PIVOT_NEXT([1, 3], None) == "#VALUE!"
    assert udfs.PIVOT_PREDICT([1, 3], 1, 1, [0.5, None]) == [[1], ["#VALUE!"]]


@pytest.mark.parametrize("sigma", [None, "cv(?)"])
@pytest.mark.parametrize("value", [0.3, 1.0, 1.1, 1e6])
def test_a_last_binary_digit_is_not_scatter(value, sigma):
    readings = [value, math.nextafter(value, 0), value, math.nextafter(value, math.inf)]
    assert udfs.PIVOT_NEXT_INTERVAL(readings, None, sigma) == "#DIV/0!"


def test_a_numeric_prior_is_converted_at_the_target_for_each_readings_own_cv():
    readings, cvs = [10.1, 9.9, 10.6], [0.05, 0.03, 0.02]
    variances = np.append(np.log1p(np.square(cvs)), (0.2 / 10) ** 2)
    mean = np.average(np.log([*readings, 10]), weights=1 / variances)
    upper = math.exp(mean + 1.959963984540054 * math.sqrt(1 / sum(1 / variances) + variances[2]))
    assert udfs.PIVOT_NEXT(readings, 0.975, ["5%", "3%", "2%"], None, 10, 0.2) == approx(upper)


def test_a_prior_that_vanishes_on_the_log_scale_is_outside_the_domain():
    assert udfs.PIVOT_NEXT([1e300], 0.975, "5%", None, 1e300, 1e-150) == "#NUM!"


def test_too_few_readings_is_one_error_however_many_q():
    assert udfs.PIVOT_NEXT([1], [0.1, 0.9]) == "#DIV/0!"


def test_a_column_by_a_long_row_is_refused():
    assert udfs.PIVOT_PREDICT([1.0] * 3000, 1, 1, [[0.5] * 3000]) == "#NUM!"


def test_rounding_alone_gives_limits_but_no_verdict():
    assert udfs.PIVOT_PREDICT(10, "resolution(0.1)", None, 0.5) == approx(10)
    assert udfs.PIVOT_CHECK(10, "resolution(0.1)", None, 10.1) == "#VALUE!"
    assert udfs.PIVOT_NEXT_CHECK([10, 10], 10.1, "resolution(0.1)") == "#VALUE!"


def test_a_reading_that_the_noise_cannot_produce_is_action_and_has_no_z():
    gap = udfs.PIVOT_NOISE_TABLE([-3, -2, -1, 1, 2, 3], [0, 1, 0, 0, 1, 0])
    for noise, x2 in (("uniform(1)", 1.5), (gap, 0)):
        assert udfs.PIVOT_CHECK(0, 0, noise, x2) == "ACTION"
        assert udfs.PIVOT_Z(0, 0, noise, x2) == "#NUM!"


NOISES = st.sampled_from(
    [0.3, 2, 0, -1, None, "0,4", "normal(0.3, df=5)", "normal(0.5, df=5)", "uniform(0.5)",
     "uniform(0.25)", "t(0.5, 4)", "cv(2.5%)", "cv(5%, floor=0.1)", "laplace(?)", "oops", "#REF!"]
)  # fmt: skip
READINGS = st.sampled_from([10.0, 10.4, "9,5", -1, None, "x", True, "#N/A"])


@pytest.mark.parametrize("name", ["PIVOT_DIST", "PIVOT_Z", "PIVOT_CHECK"])
@given(rows=st.lists(st.tuples(READINGS, NOISES, NOISES, READINGS), min_size=2, max_size=6))
def test_a_range_gives_what_its_rows_give_alone(name, rows):
    function = getattr(udfs, name)
    together = function(*map(list, zip(*rows, strict=True)))
    assert difference(together, [[function(*row)] for row in rows], 1e-8) is None


@given(
    rows=st.lists(
        st.tuples(READINGS, NOISES, st.just(0.9), READINGS, NOISES), min_size=2, max_size=4
    )
)
def test_so_does_a_range_of_errors_under_priors(rows):
    together = udfs.PIVOT_ERROR(*map(list, zip(*rows, strict=True)))
    assert difference(together, [[udfs.PIVOT_ERROR(*row)] for row in rows], 1e-9) is None


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (("PIVOT_NEXT_INTERVAL", FIVE, 95), "enter 95%"),
        (("next_interval", FIVE, 0.05), "enter 95%"),
        (("PIVOT_NEXT_INTERVAL", FIVE, 0.3), "If it is an SD"),
        (("PIVOT_NEXT", [None, "Mass", 1, 2, None], 0.5), "start the range below it"),
        (("PIVOT_NEXT", [1, "n/a", 2], 0.5), "clear the cell"),
        (("PIVOT_NOISE", "t", 0.3), "df is blank"),
        (("PIVOT_PREDICT", 1, True, 1, 0.5), "sigma1 is TRUE"),
        (("PIVOT_NEXT", [1, "1,234"], 0.5), "might mean 1234 or 1.234"),
        (("PIVOT_PREDICT", [1, -1], "5%", None, 0.5), "cell 2 of the range: x1 is -1"),
        (("PIVOT_CHECK", 1, 1, 1, 1, [0.9, 0.999], 0.99), "must be below action"),
        (("PIVOT_PREDICT", [1, 2, 3], [1, 2], 1, 0.5), "x1 is 3 × 1"),
        (("PIVOT_PREDCT", 1), "Did you mean PIVOT_PREDICT?"),
        (("PIVOT_VERSION", 1), "takes 0"),
    ],
)
def test_why_names_the_cause(cells, words):
    assert words in udfs.PIVOT_WHY(*cells)


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_a_declaration_suits_xlwings_vba_and_the_wizard(function):
    udf = getattr(udfs, function.name)
    names = [argument.name for argument in function.arguments]
    parameters = inspect.signature(udf).parameters
    assert list(parameters) == names
    assert all(each.annotation is inspect.Parameter.empty for each in parameters.values())
    assert not {"type", "date", "scale", "caller"} & set(names)
    assert all(0 < len(each.help) <= 255 for each in (function, *function.arguments))
    assert len(names) < len(FUNCTIONS["PIVOT_WHY"].arguments) or function.name == "PIVOT_WHY"
    assert function.why(*function.example) == "OK"


def test_arguments_can_be_named_or_arrays_in_python():
    upper = udfs.PIVOT_NEXT_INTERVAL(np.array(FIVE), side="upper", level=0.975)
    assert upper == approx(FIVE_LIMITS[0][1])
