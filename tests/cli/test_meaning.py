"""Where a file can be read in two ways that give different verdicts, the command asks."""

import numpy as np
import pytest

from tests.cli.samples import STEADY, column, days, table

LOW = [0.31, 0.27, 0.34, 0.29, 0.33, 0.26, 0.30]
PAIRED = [day for day in days(8) for _ in "ab"]
TWO_THINGS = [round(each * size, 2) for each in STEADY for size in (1, 3)]
MIXED = [1.01, 2, 1.02, 3, 5.01, 4, 5.03, 1, 1.04, 5.02, 2, 3, 4, 5, 6, 7]
ALIKE = STEADY + STEADY[::-1]


@pytest.fixture
def refusal(run):
    def refusal(content, *options):
        result = run("check", "log.csv", *options, content=content)
        assert result.exit_code == 2, result.stdout
        return result.stderr

    return refusal


@pytest.mark.parametrize(
    ("heading", "labels", "values"),
    [
        ("Was", ["Cu", "Zn"] * 8, TWO_THINGS),
        ("Std", [1, 2] * 8, TWO_THINGS),
        ("Nominal", [10.0, 30.0] * 8, TWO_THINGS),
        ("Sample ID", ["CRM-1", "CRM-2"] * 8, [*TWO_THINGS[:-2], 95, 30]),
        ("Instrument", ["A", "B"] * 8, TWO_THINGS),
        ("Analyte", ["Cu", "Zn"] * 8, ALIKE),
        ("Analyte", ["Cu"] * 15 + ["Zn"], ALIKE),
        ("QC Level", [1, 2] * 8, ALIKE),
        ("Kind", ["QC"] * 15 + ["Method blank"], [*ALIKE[:-1], 0.01]),
        ("Well", ["W1", "W2"] * 8, [cell for each in STEADY for cell in (each, "ND")]),
        ("ID", list("QaQbWcWdQWefghij"), MIXED),
        ("Spiked", ["no", "yes"] * 8, TWO_THINGS),
        ("Weight (g)", [10.01, 30.02] * 8, TWO_THINGS),
        ("Comment", ["low CRM", "high CRM"] * 8, TWO_THINGS),
        ("Code", ["QC", "LCS"] * 7 + ["QC", "other"], TWO_THINGS),
    ],
)
def test_different_things_are_not_pooled_unasked(refusal, logs, heading, labels, values):
    content = table(Date=PAIRED, **{heading: labels}, Result=values)
    assert f'Add --by "{heading}" for one log each' in refusal(content)
    assert len(logs("--by", heading)) == len(set(labels))
    assert len(logs("--by", "none")) == 1


def test_levels_with_lots_of_their_own_are_not_pooled(refusal):
    content = table(Date=PAIRED, Level=["low", "high"] * 8, Lot=["A", "B"] * 8, Result=TWO_THINGS)
    assert 'Add --by "Level" for one log each' in refusal(content)


def test_a_material_that_follows_another_with_its_lot_is_one_log(run):
    levels, lots = ["CRM 1"] * 8 + ["CRM 2"] * 8, ["A"] * 8 + ["B"] * 8
    content = table(Date=days(16), Level=levels, Lot=lots, Result=ALIKE)
    assert run("check", "log.csv", content=content).exit_code == 0


def test_blocks_with_the_label_typed_once_are_not_pooled(refusal):
    labels = ["Cu", *[""] * 7, "Zn", *[""] * 7]
    content = table(Metal=labels, Date=days(8) * 2, Result=TWO_THINGS[::2] + TWO_THINGS[1::2])
    assert '"Metal" has "Cu" and "Zn"' in refusal(content)


def test_numbered_samples_of_two_kinds_are_not_pooled(refusal):
    names = [f"{kind}-{run:03}" for run in range(8) for kind in ("QC", "CRM")]
    assert '"QC" and "CRM"' in refusal(table(Sample=names, Result=TWO_THINGS))


def test_sections_under_a_repeated_heading_are_not_pooled(refusal):
    copper, zinc = (table(Date=days(8), Value=TWO_THINGS[at::2]) for at in (0, 1))
    assert '"row 3" and "row 14"' in refusal(f"Cu\n{copper}\nZn\n{zinc}")
    alike = table(Date=days(8), Value=STEADY[::-1])
    assert '"row 3" and "row 14"' in refusal(f"Cu\n{copper}\nZn\n{alike}")
    assert '"row 2" and "row 10"' in refusal(copper + zinc.partition("\n")[2])
    assert "row 1 (Cu); row 11 (Pb)" in refusal(table(Cu=STEADY) + "\n" + table(Pb=LOW))


def test_late_entries_in_a_drifting_log_are_no_second_table(logs):
    order = [*range(12), 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 12, 13, 27]
    content = table(Date=[days(28)[at] for at in order], Value=[10 + at**3 / 100 for at in order])
    assert column(logs(content=content)[0], "reading") == [10 + at**3 / 100 for at in range(28)]


def test_a_column_worked_out_from_the_readings_is_no_label(logs):
    values = np.random.default_rng(2).normal(100, 1, 400).round(2)
    content = table(Result=values, Reported=values.round().astype(int), Half=(values / 2).round())
    assert len(logs(content=content)) == 1


@pytest.mark.parametrize(
    ("heading", "labels"),
    [
        ("Status", ["Approved"] * 12 + ["Held"] * 4),
        ("Check", ["Pass"] * 12 + ["Fail"] * 4),
        ("Analyst", ["AB"] * 12 + ["CD"] * 4),
        ("Job", [f"J{row // 4}" for row in range(16)]),
        ("Worklist", ["A"] * 12 + ["B"] * 4),
        ("Vial", [1, 2] * 8),
    ],
)
def test_a_label_that_follows_a_fault_does_not_hide_it(logs, heading, labels):
    values = [*ALIKE[:12], 12.1, 12.0, 12.2, 12.1]
    [log] = logs(content=table(Date=days(16), **{heading: labels}, Result=values))
    assert column(log, "verdict")[12] == "ACTION"


def test_labels_that_make_no_difference_are_seldom_asked_about(run):
    generator, asked = np.random.default_rng(1), 0
    for size, kinds in [(8, 2), (12, 6), (20, 3), (60, 20)] * 25:
        labels = [f"P{row % kinds}" for row in range(size)]
        content = table(Position=labels, Result=generator.normal(10, 0.1, size).round(2))
        asked += run("check", "log.csv", "--json", content=content).exit_code == 2
    assert asked <= 1


def test_a_label_may_be_respelt(logs):
    labels = ["Fé", " fé.", "Fe\u0301", "\uff26é"]
    assert len(logs("--by", "Metal", content=table(Metal=labels, Result=LOW[:4]))) == 1


def test_columns_and_labels_combine(logs):
    content = table(CRM=["A", "B"] * 8, Cu=TWO_THINGS, Zn=TWO_THINGS[::-1])
    found = logs("--column", "Cu", "--column", "Zn", "--by", "CRM", content=content)
    assert [log["name"] for log in found] == ["Cu, A", "Cu, B", "Zn, A", "Zn, B"]
    assert column(found[3], "reading") == STEADY[::-1]


@pytest.mark.parametrize(
    "content",
    [
        table(Result=[*LOW, 300], MDL=[0.1] * 8, UOM=["mg/L"] * 7 + ["ug/L"]),
        table(Unit=["mg/L"] * 7 + ["ug/L"], Lead=[*LOW, 300]),
        table(Lead=[f"{each} mg/L" for each in LOW] + ["300 ug/L"]),
    ],
)
def test_different_units_are_refused_with_their_rows(refusal, content):
    assert '"ug/L" in row 9' in refusal(content, "--by", "none")


def test_a_unit_may_be_respelt(logs):
    [log] = logs(content=table(Result=LOW[:4], Unit=["ug/L", "µg/l", "μg / L", ""]))
    assert column(log, "reading") == LOW[:4]


def test_readings_are_judged_by_time_with_ties_in_file_order(run, logs):
    dates = ["2024-03-03", "", "2024-03-01", "2024-03-02", "2024-03-01"]
    assert column(logs(content=table(Date=dates, Cu=STEADY[:5]))[0], "row") == [4, 6, 5, 2, 3]
    assert 'in order of "Date"' in run("check", "log.csv").stderr
    assert column(logs("--order", "file")[0], "row") == [2, 3, 4, 5, 6]


def test_a_clock_in_its_own_column_orders_a_day(logs):
    content = table(Date=[45366] * 3, Time=["1:05 PM", "9:30 AM", "11:00 AM"], Cu=STEADY[:3])
    assert column(logs(content=content)[0], "row") == [3, 4, 2]


@pytest.mark.parametrize(
    ("dates", "said"),
    [
        ([*days(7), "2023-03-08"], 'Row 9 of "Date" holds "2023-03-08"'),
        ([*days(3), "2042-03-04", *days(8)[4:]], 'Row 5 of "Date" holds "2042-03-04"'),
        (["2024-03-32", *days(7)[::-1]], 'Row 2 of "Date" holds "2024-03-32"'),
        (["01/02/2024", "05/01/2024"] * 4, "--dates dmy (day first) or --dates mdy"),
    ],
)
def test_a_doubtful_date_does_not_choose_the_latest_reading(refusal, logs, dates, said):
    assert said in refusal(table(Date=dates, Cu=STEADY))
    assert column(logs("--order", "file")[0], "reading") == STEADY


def test_two_columns_of_dates_that_disagree_are_asked_about(refusal, logs):
    content = table(Sample_date=days(8)[::-1], Analysis_date=days(8), Cu=STEADY)
    assert '--date "Sample_date" or --date "Analysis_date"' in refusal(content)
    assert column(logs("--date", "Analysis_date")[0], "reading") == STEADY


def test_serial_dates_print_as_dates(run):
    content = table(Date=range(45358, 45367), Cu=[*STEADY, 19.9])
    assert "2024-03-15" in run("check", "log.csv", content=content).stdout


@pytest.mark.parametrize(
    ("others", "said"),
    [
        ({"Reading": [101, 102, 103, 104] * 2}, 'any of "Reading", "Mass"'),
        ({"Value": [1, 1, 2, 2, 3, 3, 4, 4]}, 'any of "Value", "Mass"'),
        ({"Result": [1, 1, 1, 1, 0, 1, 1, 1]}, 'any of "Result", "Mass"'),
        ({"What": ["T", "RH", "p", *[""] * 5], "Value": [21.5, 45, 101.3, *[""] * 5]}, '"Mass"'),
    ],
)
def test_a_familiar_heading_does_not_settle_a_doubtful_column(refusal, others, said):
    assert said in refusal(table(**others, Mass=STEADY))


def test_of_two_logs_side_by_side_each_has_its_own_dates(logs):
    rows = zip(days(8)[::-1], LOW, days(8), STEADY, strict=False)
    content = "Date,Pb,,Date,Cu\n" + "".join("{},{},,{},{}\n".format(*row) for row in rows)
    assert column(logs("--column", "Cu", content=content)[0], "reading") == STEADY[:7]


def test_stacked_tables_are_chosen_by_their_columns(refusal, logs):
    content = table(Run=range(1, 9), Cu=STEADY) + "\n" + table(Run=range(1, 8), Pb=LOW)
    assert "row 1 (Run, Cu); row 11 (Run, Pb)" in refusal(content)
    copper, lead = logs("--column", "Cu", "--column", "Pb")
    assert (column(copper, "reading"), column(lead, "reading")) == (STEADY, LOW)


@pytest.mark.parametrize(
    "form",
    [
        "{sign}   {value} g",
        "N {sign} {value} g",
        "N {minus}  {value} g",
        "{minus}  {value}",
        "{day} 09:30 {minus} {value} g",
        "{day} {minus} {comma} g",
        "{day},{sign},{value},g",
        "{day};{minus};{value}",
        "{day}\t{sign}  {value} g",
    ],
)
def test_a_minus_sign_apart_from_its_number_counts(logs, form):
    lines = (
        form.format(
            day=day,
            comma=f"{value:.2f}".replace(".", ","),
            value=f"{value:.2f}",
            sign=sign,
            minus=sign.strip("+") or " ",
        )
        for day, value, sign in zip(days(8), STEADY, "+++++++-", strict=True)
    )
    assert column(logs(content="\n".join(lines))[0], "reading") == [*STEADY[:7], -10.01]


def test_a_dash_that_might_be_a_sign_is_asked_about(refusal, logs):
    assert "minus signs" in refusal(table(Pol=[""] * 7 + ["-"], Mass=STEADY))
    assert column(logs("--qualifier", "Pol")[0], "reading")[-1] == -10.01
    assert column(logs("--qualifier", "none")[0], "reading")[-1] == 10.01
    assert column(logs(content=table(Flag=["-"] * 8, Mass=STEADY))[0], "reading") == STEADY


@pytest.mark.parametrize(
    ("heading", "usual", "mark"),
    [
        ("Operator", "=", "<"),
        ("x", "", "<="),
        ("Comment", "", "< LOQ"),
        ("Lab_Qualifiers", "J", "UJ"),
        ("Q", "", "U"),
        ("Val", "", "U,B"),
        ("Flag", "-", "ND"),
        ("detect_flag", "Y", "N"),
        ("Censored", "FALSE", "TRUE"),
        ("NonDetect", 0, 1),
        ("Data Qualifier", "NONE", "JU"),
        ("Status", "OK", "Not detected"),
        ("Comment", "", "<0.5"),
        ("Detect", "D", "ND"),
        ("<LOD", "", "yes"),
        ("Censoring", "none", "left"),
        ("D_Result", 1, 0),
        ("ResultDetectionConditionText", "", "Not Detected"),
    ],
)
@pytest.mark.parametrize("place", [0, 1, 3])
def test_a_mark_in_another_column_makes_a_non_detect(logs, heading, usual, mark, place):
    columns = [("Result", [*LOW, 5.0]), ("MDL", [0.1] * 8), ("Units", ["ug/L"] * 8)]
    columns.insert(place, (heading, [usual] * 7 + [f'"{mark}"']))
    [log] = logs(content=table(Date=days(8), **dict(columns)))
    assert column(log, "reading") == [*LOW, "<5"]


@pytest.mark.parametrize(
    "headings", ["Cu,Cu flag,Zn,Zn flag", "Cu,Q,Zn,Q", "Q,Cu,Q,Zn", "Cu_rem,Cu,Zn_rem,Zn"]
)
def test_in_a_wide_table_a_mark_belongs_to_its_own_column(logs, headings):
    rows = ["0.3,,0.4,", "0.5,<,0.6,"] if headings[2] == "," and headings[0] == "C" else []
    content = "\n".join([headings, *(rows or [",0.3,,0.4", "<,0.5,,0.6"])])
    found = logs("--column", "Cu", "--column", "Zn", content=content)
    assert [column(log, "reading")[-1] for log in found] == ["<0.5", 0.6]


def test_a_mark_between_two_columns_is_asked_about(refusal):
    content = "Cu,Q,Zn\n0.3,,0.4\n0.5,<,0.6\n"
    assert '--qualifier "Q"' in refusal(content, "--column", "Cu")
    assert "for one --column" in refusal(content, "--column=Cu", "--column=Zn", "--qualifier=Q")
    assert '--qualifier "Flag"' in refusal("Cu,Zn,Flag\n0.3,0.4,\n0.5,0.6,<\n", "--column", "Cu")


def test_a_u_under_an_unknown_heading_is_asked_about(refusal):
    assert '--qualifier "Code"' in refusal(table(Result=LOW, Code=list("DDDDDDU")))


def test_uranium_and_neodymium_are_no_non_detects(logs):
    content = table(Element=["U", "Nd"] * 2, Result=LOW[:4], Unit=["U"] * 4)
    found = logs("--by", "Element", content=content)
    assert [column(log, "reading") for log in found] == [LOW[0:4:2], LOW[1:4:2]]


@pytest.mark.parametrize(
    "heading",
    [
        "U",
        "U (g)",
        "U/g",
        "Uk2",
        "Incertitude",
        "U95",
        "Expanded uncertainty",
        "Uncertainty",
        "U_exp",
        "± (g)",
        "95% CI",
        "2SD",
    ],
)
def test_an_expanded_uncertainty_needs_its_coverage_factor(refusal, logs, heading):
    options = ["--column", "Mass", "--noise", heading, "--target", 10]
    assert "coverage factor" in refusal(table(Mass=[10.1], **{heading: [0.2]}), *options)
    assert column(logs(*options, "--coverage-factor", 2)[0], "z") == pytest.approx([1])
    content = table(Mass=[10.1, 10.1], **{heading: [0.2, 0.3]}, k=[2, 3])
    assert column(logs(*options, content=content)[0], "z") == pytest.approx([1, 1])


@pytest.mark.parametrize(("heading", "z"), [("U (k=2)", 1), ("u", 0.5), ("SD", 0.5), ("u_c", 0.5)])
def test_a_heading_may_settle_the_coverage_factor(logs, heading, z):
    content = table(Value=[10.1], **{heading: [0.2]})
    [log] = logs("--noise", heading, "--target", 10, content=content)
    assert column(log, "z") == pytest.approx([z])


@pytest.mark.parametrize(
    "content",
    [
        "Date,Cu,Comment\n2024-03-01,10.02\n2024-03-02,10.01\n2024-03-03,10,95\n",
        "Date,Cu,Comment\n2024-03-01,10.02,\n2024-03-02,10.01,\n2024-03-03,10,95,\n",
        "Date,Cu,Comment\n2024-03-01,10.02,\n2024-03-02,10.01,\n2024-03-03,10,95\n",
        "Date,Cu,\n2024-03-01,10.02,\n2024-03-02,10.01,\n2024-03-03,10,95\n",
        "Cu\n\n2024-03-01,10.02\n2024-03-03,10,95\n2024-03-04,10.01\n2024-03-05,10.01\n",
        "By,T,Cu,Note\nAB,21.5,10.02,ok\nAB,21.6,10.01,ok\nLee, A,21.5,10.03,ok\n",
    ],
)
def test_a_row_with_a_cell_too_many_is_refused(refusal, content):
    assert "Row 4 has" in refusal(content, *["--column", "Cu"] * content.startswith("By"))


BAD = [*STEADY[:7], 19.9]


@pytest.mark.parametrize(
    ("heading", "labels"),
    [
        ("Data type", ["QC", "Spike"]),
        ("Run", ["QC", "Blank"]),
        ("Flag", ["QC", "Blank"]),
        ("Dilution", [1, 10]),
        ("Buffer", ["4.01", "7.00"]),
        ("Position", ["In", "Out"]),
        ("CAS", ["7440-02-0", "7440-09-7"]),
    ],
)
def test_labels_that_take_turns_are_not_pooled_whatever_their_heading(refusal, heading, labels):
    content = table(Date=PAIRED[:6], **{heading: labels * 3}, Result=TWO_THINGS[:6])
    assert f'--by "{heading}"' in refusal(content)
    blocks = {heading: sorted(labels * 8), "Result": TWO_THINGS[::2] + TWO_THINGS[1::2]}
    assert f'--by "{heading}"' in refusal(table(Date=days(8) * 2, **blocks))


def test_a_kind_of_sample_counts_anywhere_in_its_name(refusal):
    names = [f"2503{run:02}_{kind}" for run in range(8) for kind in ("LCS", "CCV")]
    assert '"LCS" and "CCV"' in refusal(table(Sample=names, Result=TWO_THINGS))


@pytest.mark.parametrize(
    "others",
    [
        {"Who": ["AB", ""] * 3 + ["", "ND"]},
        {"Sign": ["AB"] * 7 + ["ND"]},
        {"Comment": [""] * 7 + ["below"]},
        {"Hg": ["< LOQ"] * 8},
        {"Status": ["", "-"] * 4},
        {"Control": ["In"] * 7 + ["Out"]},
        {"Test name": [f"Sample_{row}" for row in range(8)]},
        {"Unit": ["°C", "deg C"] * 4},
        {"Unit": ["mg/L", "mg L-1"] * 4},
        {"": [""] * 8, "Parameter": ["T", "RH", *[""] * 6], "Value": [21.5, 45, *[""] * 6]},
    ],
)
def test_an_ordinary_column_neither_stops_a_log_nor_changes_a_reading(logs, others):
    [log] = logs("--column", "Cu", content=table(Date=days(8), Cu=BAD, **others))
    assert column(log, "reading") == BAD


@pytest.mark.parametrize(
    "spelling",
    [
        *("08:10 {}/03/2024", "08:10 03/{}/2024", "2024-03-{} 0810", "2024_03_{}"),
        *("2024-03-{}_08-10-00", "{}.03.2024 08:10 Uhr", "{}/03/2024 - 08:10"),
    ],
)
def test_a_newest_first_file_is_sorted_however_its_clock_is_written(logs, spelling):
    dates = [spelling.format(day) for day in range(17, 9, -1)]
    assert column(logs(content=table(Date=dates, Cu=BAD[::-1]))[0], "reading") == BAD


@pytest.mark.parametrize("heading", ["Sampled", "Date validated"])
def test_serial_dates_count_under_other_headings(logs, heading):
    content = table(**{heading: range(45368, 45360, -1)}, Result=BAD[::-1])
    assert column(logs(content=content)[0], "reading") == BAD


@pytest.mark.parametrize(
    ("heading", "clocks"),
    [("Acq Time", ["15:40", "08:10"]), ("Heure", ["15h40", "08h10"]), ("Time", ["1540", "0810"])],
)
def test_other_clocks_order_a_day(logs, heading, clocks):
    content = table(Date=days(1) * 2, **{heading: clocks}, Result=BAD[:2])
    assert column(logs(content=content)[0], "row") == [3, 2]


def test_a_run_named_for_its_day_is_not_the_date(logs):
    times = ["2024-03-01 15:40", "2024-03-01 08:10"]
    content = table(Run_ID=days(1) * 2, Test_date=times, Result=BAD[:2])
    assert column(logs(content=content)[0], "row") == [3, 2]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Date", ["28-Feb", *(f"{day}-Mar" for day in range(1, 8))]),
        ("Date", ["28022024", *(f"0{day}032024" for day in range(1, 8))]),
        ("Time", [f"{hour}:00" for hour in range(8, 16)]),
        ("Year", list(range(2016, 2024))),
    ],
)
def test_times_that_cannot_be_sorted_must_not_run_backwards(refusal, logs, heading, cells):
    assert column(logs(content=table(**{heading: cells}, Result=BAD))[0], "reading") == BAD
    assert f'out of order by "{heading}"' in refusal(table(**{heading: cells[::-1]}, Result=BAD))
    assert column(logs("--order", "file")[0], "reading") == BAD


def test_last_years_date_in_january_does_not_bury_the_latest_readings(refusal):
    dates = [*(f"2024-12-{day}" for day in range(26, 32)), "2024-01-01", "2024-01-02"]
    assert 'Row 8 of "Date" holds "2024-01-01", nearly a year' in refusal(table(Date=dates, Cu=BAD))


def test_a_sign_after_its_number_counts_or_is_asked_about(refusal, logs):
    signs = ["+"] * 7 + ["-"]
    assert "minus signs" in refusal(table(Mass=STEADY, Direction=signs))
    assert column(logs(content=table(Mass=STEADY, **{"+/-": signs}))[0], "reading")[-1] == -10.01


def test_a_reading_that_counts_in_tens_is_asked_about(refusal):
    assert 'any of "Reading", "Mass"' in refusal(table(Reading=range(10, 90, 10), Mass=STEADY))


def test_a_short_undated_log_does_not_give_way_to_a_dated_table(refusal):
    content = table(No=range(1, 5), Cu=BAD[4:]) + "\n" + table(Date=days(8), Temp=STEADY)
    assert "row 1 (No, Cu); row 7 (Date, Temp)" in refusal(content)


@pytest.mark.parametrize("heading", ["Unit of measurement", "Maßeinheit", "Reporting units", ""])
def test_different_units_are_refused_under_other_headings(refusal, heading):
    content = table(Date=days(8), **{heading: ["mg/L"] * 7 + ["ug/L"]}, Result=STEADY)
    assert '"ug/L" in row 9' in refusal(content)
