import datetime

import numpy as np
import pytest

from pivot_predict.udfs import PIVOT_BASIS, PIVOT_LOG, PIVOT_NEXT_INTERVAL, PIVOT_SUMMARY, PIVOT_WHY

approx = pytest.approx
READINGS = [10.1, 9.9, 10.05, 10.2, 9.8, 10.0, None]
BLANKS = [None] * 6


def verdicts(*arguments, **named):
    return [row[7] for row in PIVOT_LOG(*arguments, **named)]


def test_headings_leave_their_row_empty_and_change_nothing():
    columns = {"sigma": [0.2, *BLANKS], "exclude": [*BLANKS, 1], "lot": ["A", *BLANKS]}
    columns |= {"target": [10, *BLANKS], "times": list(range(7))}
    headed = {name: [name.title(), *cells] for name, cells in columns.items()}
    assert PIVOT_LOG(["Copper", *READINGS], **headed) == [
        [""] * 9,
        *PIVOT_LOG(READINGS, **columns),
    ]


def test_numbers_typed_as_text_count_and_other_text_does_not():
    assert PIVOT_LOG([" 10.1", "9,9", "10.05", 10.2, 9.8, 10, ""]) == PIVOT_LOG(READINGS)
    assert verdicts(["n/a", "1,234", True, "#N/A"]) == ["INVALID"] * 4


def test_the_summary_takes_the_logs_arguments_for_one_series():
    summary = dict(PIVOT_SUMMARY(READINGS, series=["Cu"] * 7, tolerances=[[9.85, None]]))
    assert summary["FAIL"] == 1
    assert PIVOT_SUMMARY(READINGS, series=["Cu", "Zn"] * 3 + [None]) == "#VALUE!"


def test_a_row_of_cells_is_read_like_a_column():
    assert PIVOT_LOG([READINGS]) == PIVOT_LOG(READINGS)


def test_a_whole_column_is_blank_below_the_next_row():
    rows = PIVOT_LOG([*READINGS, *[None] * 50_000])
    assert rows[:7] == PIVOT_LOG(READINGS)
    assert rows[7:] == [[""] * 9] * 50_000


def test_an_empty_log_with_a_target_and_sd_already_has_limits():
    [first, second] = PIVOT_LOG([None, None], 1, target=0)
    assert first[:4] == approx([0, 0, -1.959964, 1.959964])
    assert (first[7], second[7]) == ("NEXT", "")


def test_settings_are_read_as_people_type_them():
    typed = [[" Warning ", "90%"], [None, None], ["Carry SD", "true"], ["freeze", None]]
    typed += [["SIDE", "Upper "]]
    plain = [["warning", 0.9], ["carry_sd", True], ["side", "upper"]]
    assert PIVOT_LOG(READINGS, None, typed) == PIVOT_LOG(READINGS, None, plain)


def test_a_lot_is_the_same_as_a_number_and_as_text():
    rows = PIVOT_LOG(READINGS, lot=[7, "7", 7.0, " 7 ", 8, None, 9])
    assert [row[0] for row in rows] == [0, 1, 2, 3, 0, 1, 0]


def test_dates_are_serial_numbers():
    dates = [datetime.datetime(2023, 3, day) for day in (1, 2, 5, 9, 10, 20)]
    serials = [44986, 44987, 44990, 44994, 44995, 45005, 45015]
    trend = [["model", "trend"]]
    by_date = PIVOT_LOG(READINGS, None, trend, times=[*dates, None])
    assert by_date == PIVOT_LOG(READINGS, None, trend, times=serials)


def test_unreadable_times_matter_only_to_a_trend():
    assert PIVOT_LOG(READINGS, times=["Monday"] * 7) == PIVOT_LOG(READINGS)


@pytest.mark.parametrize(
    ("sigma", "target", "target_sigma"),
    [
        ("cv(2%, df=9)", None, None),
        ("cv(2%, floor=0.3)", 10, 0.1),
        ("cv(2%)", 10, "cv(1%)"),
        (["2%", "3%"] * 3 + ["3%"], None, None),
    ],
)
def test_the_next_limits_are_those_of_the_same_readings_alone(sigma, target, target_sigma):
    last = PIVOT_LOG(READINGS, sigma, [["target_sigma", target_sigma]], target=target)[-1]
    [limits] = PIVOT_NEXT_INTERVAL(READINGS, None, sigma, None, None, target, target_sigma)
    assert last[2:4] == approx(limits, rel=1e-12)


TREND, PREVIOUS = ["model", "trend"], ["model", "previous"]


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"readings": [[1, 2], [3, 4]]}, "#VALUE!", "one column"),
        ({"settings": [["frieze", 3]]}, "#VALUE!", "Did you mean freeze?"),
        ({"settings": ["freeze", 3, 4]}, "#VALUE!", "two columns"),
        ({"settings": [[None, 3]]}, "#VALUE!", "no name"),
        ({"settings": [["freeze", 3], ["Freeze", 4]]}, "#VALUE!", "two values"),
        ({"settings": [["rules", "nelson"]]}, "#VALUE!", "cusum, westgard or none"),
        ({"settings": [["freeze", "#REF!"]]}, "#REF!", "freeze holds the error"),
        ({"settings": [["warning", 95]]}, "#NUM!", "95%"),
        ({"settings": [["warning", 0.999]]}, "#NUM!", "below action"),
        ({"settings": [["resolution", -1]]}, "#NUM!", "above 0"),
        ({"settings": [["freeze", 1]]}, "#NUM!", "at least 2"),
        ({"settings": [TREND, ["freeze", 2]]}, "#NUM!", "at least 3"),
        ({"settings": [["freeze", 0]], "sigma": 1}, "#NUM!", "whole number"),
        ({"settings": [PREVIOUS, ["freeze", 20]]}, "#VALUE!", "previous model"),
        ({"settings": [PREVIOUS, ["rules", "cusum"]]}, "#VALUE!", "previous model"),
        ({"settings": [PREVIOUS], "target": 10}, "#VALUE!", "target does not go"),
        ({"settings": [TREND], "target": 10}, "#VALUE!", "target does not go"),
        ({"settings": [TREND], "sigma": "t(0.1, 4)"}, "#VALUE!", "normal or cv"),
        ({"settings": [PREVIOUS], "sigma": "uniform(1)"}, "#VALUE!", "normal or cv"),
        ({"settings": [["carry_sd", True]], "sigma": "laplace(1)"}, "#VALUE!", "normal or cv"),
        ({"settings": [TREND], "times": ["Monday"] * 7}, "#VALUE!", "Cell 1 of times"),
        ({"settings": [["target_sigma", 1]], "sigma": 1}, "#VALUE!", "without a target"),
        ({"settings": [["target_sigma", 1]], "target": 10}, "#VALUE!", "known sigma"),
        ({"settings": [["target_sigma", 0]], "target": 10, "sigma": 1}, "#NUM!", "above 0"),
        ({"settings": [["target_sigma", "1%"]], "target": 10, "sigma": 1}, "#VALUE!", "cv noise"),
        ({"lot": ["A", "#REF!", *BLANKS[1:]]}, "#REF!", "Cell 2 of lot"),
        ({"sigma": 0}, "#NUM!", "above 0"),
        ({"sigma": "t(?, 4)"}, "#VALUE!", "has a ?"),
        ({"sigma": "resolution(0.1)"}, "#VALUE!", "resolution() alone"),
        ({"settings": [["lower_tolerance", 2], ["upper_tolerance", 1]]}, "#NUM!", "must be below"),
        ({"sigma": [0.1, -1, *BLANKS[1:]]}, "#NUM!", "Cell 2 of sigma"),
        ({"sigma": [0.1, "#N/A", *BLANKS[1:]]}, "#N/A", "Cell 2 of sigma"),
        ({"sigma": "1%", "target": 0}, "#NUM!", "target is 0"),
        ({"target": "ten"}, "#VALUE!", "must be a number"),
        ({"exclude": ["#DIV/0!", *BLANKS]}, "#DIV/0!", "exclude holds the error"),
        ({"lot": ["A", "B"]}, "#N/A", "lot has 2 rows and readings has 7"),
    ],
)
def test_bad_input_gives_its_error_and_a_reason(arguments, error, words):
    names = "readings", "sigma", "settings", "exclude", "lot", "target", "times"
    cells = [{"readings": READINGS, **arguments}.get(name) for name in names]
    assert PIVOT_LOG(*cells) == PIVOT_SUMMARY(*cells) == error
    assert words in PIVOT_WHY("PIVOT_LOG", *cells)


def test_basis_gives_the_textbook_figures_without_the_typo():
    readings = [10.1, 9.9, 10.05, 9.95, 10.0, 10.08, 9.93, 10.02]
    found = dict(PIVOT_BASIS([*readings, 99.0]))
    sd = np.std(readings, ddof=1)
    wanted = {"Readings used": 8, "Readings left out": 1, "Mean": np.mean(readings), "SD": sd}
    wanted |= {"SD of prediction": sd * (1 + 1 / 8) ** 0.5, "Warning factor": 2.364624}  # t(7)
    assert {name: found[name] for name in wanted} == pytest.approx(wanted)
