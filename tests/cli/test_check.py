import csv
import json
import statistics
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from tests.cli.samples import EXAMPLE, STEADY, column, days, table

COLUMNS = [
    "n",
    "expected",
    "lower",
    "upper",
    "action_lower",
    "action_upper",
    "z",
    "verdict",
    "note",
]


def limits(log):
    return log["next"]["lower"], log["next"]["upper"]


def textbook(readings):
    spread = statistics.stdev(readings) * (1 + 1 / len(readings)) ** 0.5
    return pytest.approx(stats.t.interval(0.95, len(readings) - 1, np.mean(readings), spread))


def test_json_has_a_row_for_each_reading_and_the_next_limits(logs):
    [log] = logs(content="Balance 7\n\n" + table(mass=[*STEADY[:4], "", "#N/A", *STEADY[4:]]))
    assert log["name"] == "mass"
    assert list(log["rows"][0]) == ["row", "reading", *COLUMNS]
    assert column(log, "row") == [4, 5, 6, 7, 9, 10, 11, 12, 13]
    assert column(log, "reading") == [*STEADY[:4], "#N/A", *STEADY[4:]]
    assert column(log, "verdict")[:5] == ["LEARNING", "LEARNING", "OK", "OK", "INVALID"]
    assert (log["rows"][0]["lower"], log["rows"][-1]["note"]) == (None, None)
    assert (list(log["next"]), log["next"]["verdict"], log["next"]["n"]) == (COLUMNS, "NEXT", 8)
    assert limits(log) == textbook(STEADY)


def test_a_long_log_is_exported_whole(logs, monkeypatch):
    monkeypatch.setattr("pivot_predict.cli.exports._PIECE", 3)
    [log] = logs("--out", "table.csv", content=table(mass=STEADY))
    assert column(log, "reading") == column(logs(file="table.csv")[0], "reading") == STEADY


def test_the_example_shows_its_next_limits(run):
    result = run("check", EXAMPLE)
    # 97.06984 ± 2.0639 × 0.026798 × √(1 + 1/25)
    assert "warning limits  97.0134 to 97.1262" in result.stdout
    assert result.exit_code == 0


def test_flagged_rows_are_shown_with_their_notes(run):
    content = table(date=days(10), mass=[*STEADY, 19.9, "<0.5"])
    shown = [line.split() for line in run("check", "log.csv", content=content).stdout.splitlines()]
    flagged = [line[:4] for line in shown if line and line[0].isdigit()]
    assert flagged == [
        ["10", "2024-03-09", "19.90", "ACTION"],
        ["11", "2024-03-10", "<0.5", "ACTION"],
    ]
    assert ["(1)", "Above", "the", "action"] in [line[:4] for line in shown]


def test_a_flagged_reading_does_not_seem_to_lie_on_its_limit(run):
    # The limit is 10 + 1.959964 × 1.0202 = 11.99956.
    result = run("check", "log.csv", "--target", 10, "--noise", 1.0202, content="mass\n12\n")
    assert "8.0004 to 11.9996" in result.stdout


def test_a_setting_may_be_spelt_as_in_a_worksheet(logs):
    options = ["--target", 10, "--noise", 0.3, "--target_sigma", 0.4, "--carry_sd"]
    assert column(logs(*options, content="mass\n11\n")[0], "z") == pytest.approx([2])


def test_a_column_of_cvs_is_not_taken_for_sds(run, logs):
    [log] = logs("--noise", "RSD", "--target", 200, content="mass,RSD\n210,5\n")
    assert column(log, "z") == pytest.approx([np.log(1.05) / np.sqrt(np.log(1.0025))])
    refused = run("check", "log.csv", "--noise", "CV", content="mass,CV\n210,0.05\n")
    assert (refused.exit_code, "a CV of 0.05% or of 5%" in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    ("columns", "options", "said"),
    [
        ({"t": [10, "row 1", 10]}, ["--target", "t"], 'Target in row 5 is the text "row 1"'),
        ({"u": [0.1, 0.1, -1]}, ["--noise", "u"], "noise in row 6"),
        ({"u": [0.1, "norm", 0.1]}, ["--noise", "u"], "noise in row 5"),
        ({"date": [*days(2), "soon"]}, ["--model", "trend"], "Date in row 6"),
        ({"value": [10.0, 11.5, *STEADY * 3]}, [], "row 5 is far"),
        ({"value": STEADY * 4 + [each + 1 for each in STEADY * 4]}, [], "at about row 36,"),
    ],
)
def test_the_logs_messages_give_the_files_row_numbers(run, columns, options, said):
    content = "Balance 7\n\n" + table(**{"value": STEADY[:3]} | columns)
    assert said in run("check", "log.csv", *options, content=content).stderr


def test_a_long_list_of_flagged_rows_is_cut_and_says_so(run):
    content = table(mass=STEADY + ["#N/A"] * 30)
    assert "20 of 30 flagged rows" in run("check", "log.csv", content=content).stdout
    assert "flagged rows" not in run("check", "log.csv", "--all").stdout


@pytest.mark.parametrize(
    ("last", "excluded", "status", "with_all"),
    [
        ([10.0], [], 0, 0),
        ([10.16], [], 0, 0),
        ([19.9], [], 1, 1),
        (["spilt"], [], 1, 1),
        ([19.9, 10.0], [], 0, 1),
        ([19.9], ["typo"], 0, 0),
        ([19.9, 10.0], ["wrong weight"], 1, 1),
        ([19.9, ""], [], 1, 1),
    ],
)
def test_the_exit_status_follows_the_latest_reading(run, last, excluded, status, with_all):
    mass = STEADY + last
    reasons = [""] * (len(mass) - len(excluded)) + excluded
    content = table(date=days(len(mass)), mass=mass, exclude=reasons)
    assert run("check", "log.csv", content=content).exit_code == status
    assert run("check", "log.csv", "--all").exit_code == with_all


def test_a_shift_sets_the_exit_status_unless_the_run_rule_is_off(run):
    options = ["check", "log.csv", "--target", "10", "--noise", "0,1"]
    # The CUSUM gains 1.8 − 0.5 a row, and passes 5 on the fourth.
    result = run(*options, content=table(mass=[10.18] * 4))
    assert (result.exit_code, "row 5, SHIFT" in result.stdout) == (1, True)
    assert run(*options, "--rules", "none").exit_code == 0


def test_a_reading_outside_a_tolerance_fails_under_any_model(run, logs):
    content = table(mass=[10.0, 10.2, 10.2], most=[10.3, "", 10.1])
    [log] = logs("--column", "mass", "--upper-tolerance", "most", content=content)
    assert column(log, "verdict") == ["LEARNING", "LEARNING", "FAIL"]
    for model in ("level", "previous"):
        options = ["--column", "mass", "--model", model, "--lower-tolerance", 10.25]
        assert run("check", "log.csv", *options).exit_code == 1


@pytest.mark.parametrize(("tie", "is_gross"), [("7", False), ("7.00", True), ("7,00", True)])
def test_the_decimals_as_written_give_the_resolution(logs, tie, is_gross):
    [log] = logs(content="pH\n" + f"{tie}\n" * 6 + tie.replace("7", "8"))
    assert (column(log, "verdict")[-1] == "ACTION") == is_gross


def test_a_run_can_be_named(run):
    # R-4s compares readings only within a run.
    options = ["check", "log.csv", "--target", 10, "--noise", 1, "--rules", "R-4s", "--all"]
    content = table(date=days(1) * 2, tray=["a", "b"], mass=[12.2, 7.8])
    assert run(*options, content=content).exit_code == 1
    assert run(*options, "--run", "tray").exit_code == 0


def test_text_in_the_first_row_is_judged_and_not_taken_for_a_heading(logs):
    [log] = logs(content=table(date=days(3), mass=["spilt", 10.1, 10.2]))
    assert column(log, "verdict") == ["INVALID", "LEARNING", "LEARNING"]


def test_settings_are_flags(logs):
    options = ["--warning", "90%", "--action", "0.99", "--side", "Upper", "--freeze", "4"]
    [log] = logs(*options, "--noise", "0.1", content=table(mass=STEADY))
    upper = stats.norm.ppf([0.9, 0.99], np.mean(STEADY[:4]), 0.1 * 1.25**0.5)
    assert [log["next"]["upper"], log["next"]["action_upper"]] == pytest.approx(upper)
    assert log["next"]["lower"] is None


def test_noise_and_target_may_be_columns(logs):
    content = table(mass=[10.1, 20.1], u=[0.1, 0.2], certified=[10, 20])
    [log] = logs("--noise", "U", "--target", "certified", content=content)
    assert column(log, "z") == pytest.approx([1, 0.5])


def test_a_new_lot_restarts_the_limits_unless_lots_are_declined(logs):
    content = table(lot=["A", *[""] * 7, "B"], mass=[*STEADY, 12.0])
    assert column(logs(content=content)[0], "verdict")[-1] == "LEARNING"
    assert column(logs("--lot", "none")[0], "verdict")[-1] == "ACTION"


def test_by_keeps_one_log_for_each_label(logs):
    zinc = [round(3 * each, 2) for each in STEADY]
    values = [each for pair in zip(STEADY, zinc, strict=True) for each in pair]
    content = table(analyte=["Cu", "Zn"] * 7 + [" cu", "Zn", "Cd"], value=[*values, "<0.5"])
    copper, zinc_log, cadmium = logs("--by", "Analyte", content=content)
    assert [log["name"] for log in (copper, zinc_log, cadmium)] == ["Cu", "Zn", "Cd"]
    assert (limits(copper), limits(zinc_log)) == (textbook(STEADY), textbook(zinc))
    assert column(zinc_log, "row") == list(range(3, 18, 2))
    assert column(cadmium, "verdict") == ["CENSORED"]


def test_a_file_dated_newest_first_is_judged_from_its_end(run, logs):
    lots = ["B", "", "", "A", "", "", "", ""]
    [log] = logs(content=table(date=days(8)[::-1], lot=lots, mass=STEADY))
    assert column(log, "row") == list(range(9, 1, -1))
    assert limits(log) == textbook(STEADY[:3])
    assert "in order of" in run("check", "log.csv").stderr


def test_each_log_of_a_sorted_file_may_be_newest_first(logs):
    content = table(analyte=["Cu"] * 4 + ["Zn"] * 4, date=days(4)[::-1] * 2, value=STEADY)
    rows = [column(log, "row") for log in logs("--by", "analyte", content=content)]
    assert rows == [[5, 4, 3, 2], [9, 8, 7, 6]]


def test_a_trend_follows_the_dates_and_refuses_ambiguous_ones(run, logs):
    dates = ["01/02/2024", "01/03/2024", "01/05/2024", "01/06/2024"]
    content = table(date=dates, mass=[10.0, 10.11, 10.29, 10.4])
    assert run("check", "log.csv", content=content).exit_code == 0
    refused = run("check", "log.csv", "--model", "trend")
    assert (refused.exit_code, 'Row 2 of "date" holds "01/02/2024"' in refused.stderr) == (2, True)
    for order, times in (("mdy", [0, 1, 3, 4]), ("dmy", [0, 29, 90, 121])):
        [log] = logs("--model", "trend", "--dates", order)
        line = np.polyfit(times[:3], [10.0, 10.11, 10.29], 1)
        assert log["rows"][3]["expected"] == pytest.approx(np.polyval(line, times[3]))


def test_a_model_that_does_not_fit_gets_a_notice(run):
    drifting = 10 + np.arange(60) / 20 + np.random.default_rng(1).normal(0, 0.1, 60)
    result = run("check", "log.csv", "--json", content=table(mass=drifting.round(3)))
    assert "trend model" in result.stderr
    assert len(json.loads(result.stdout)["logs"][0]["rows"]) == 60
    assert "Model fit" not in run("check", EXAMPLE).stderr


def test_the_table_keeps_text_as_text(run):
    content = table(analyte=["@Cu"] * 3, operator=["=1+1", "Zoë", "-"], value=[-1.5, "+cmd", 2])
    run("check", "log.csv", "--by", "analyte", "--out", "table.CSV", content=content)
    rows = list(csv.reader(Path("table.CSV").read_text("utf-8-sig").splitlines()))
    assert rows[0] == ["log", "row", "operator", "reading", *COLUMNS]
    assert [row[:4] for row in rows[1:3]] == [
        ["'@Cu", "2", "'=1+1", "-1.5"],
        ["'@Cu", "3", "Zoë", "'+cmd"],
    ]
    assert [row[-2] for row in rows[1:]] == ["LEARNING", "INVALID", "LEARNING", "NEXT"]


def test_the_table_reads_back_as_the_same_log(logs):
    content = table(date=days(8), lot=list("AAAABBBB"), mass=STEADY)
    [log] = logs("--out", "table.csv", content=content)
    [again] = logs(file="table.csv")
    assert (again["rows"], again["next"]) == (log["rows"], log["next"])


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (None, [], "log.csv: It cannot be opened"),
        ("", [], "It is empty"),
        ("date,value\n2024-03-01,n/a\n", [], "no numeric reading"),
        ("Cu,Zn\n1.5,2.5\n", [], 'any of "Cu", "Zn"'),
        ("Cu\n1.5\n", ["--sheet", "May"], "no sheets"),
        ("Cu\n1.5\n", ["--by", "analyte"], "no column has that name"),
        ("Cu\n1.5\n", ["--column", "Cu", "--by", "Cu"], "different columns"),
        ("Cu\n1.5\n", ["--noise", "cv(3)"], "cv(3%)"),
        ("Cu\n1.5\n", ["--noise", "-1"], "must be above 0"),
        ("Cu\n1.5\n", ["--noise", "u"], '--noise is "u"'),
        ("Cu\n1.5\n", ["--target", "1,234"], "might mean"),
        ("Cu\n1.5\n", ["--warning", "95"], "enter 95%"),
        ("Cu\n1.5\n", ["--model", "linear"], "level, trend or previous"),
        ("Cu\n1.5\n", ["--freeze", "many"], "must be a number"),
        ("Cu\n1.5\n", ["--separator", "both"], "one character"),
        ("Cu\n1.5\n", ["--encoding", "klingon"], "--encoding"),
        ("Title\n\nCu,t\n1.5,1\n1.6,soon\n", ["--target", "t"], "Target in row 5"),
        ("Cu\n1.5\n", ["--out", "log.pdf"], "must end in .xlsx, .xlsm, .csv or .html"),
        ("Cu\n1.5\n", ["--out", "missing/log.csv"], "no folder missing"),
        ("Cu\n1.5\n", ["--out", "log.csv", "--force"], "the file being read"),
        ("Cu\n" + "1.5\n" * 20_001, [], "20,001 rows for its logbook, but the limit is 20,000"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_exits_2_with_its_cause_and_writes_nothing(run, content, options, cause):
    result = run("check", "log.csv", "--out", "out.xlsx", *options, content=content)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert {path.name: path.read_text() for path in Path().iterdir()} == (
        {} if content is None else {"log.csv": content}
    )
