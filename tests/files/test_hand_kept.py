"""Tables as people and laboratory systems keep them: what is a reading, and what only looks so."""

import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pivot_predict.stats.errors import PivotError
from tests.files import notices, read, readings

VALUES = [10.02, 9.95, 10.08, 9.91, 10.04, 9.98]
MEAN, SD = statistics.mean(VALUES), statistics.stdev(VALUES)


def rows(form, values=VALUES, first=1):
    return "".join(
        form.format(value=value, day=f"2024-03-{run + 10}", run=run) + "\n"
        for run, value in enumerate(values, first)
    )


DATED, NAMED = rows("{day},{value}"), rows("QC{run},{value}")


@pytest.mark.parametrize(
    "content",
    [
        f"Date,Cu\nTarget,10\nSD,0.1\n{DATED}",
        f"Sample,Cu\nUnits,mg/L\nLOD,0.01\nCertified value,10\n{NAMED}",
        f"Date,Cu\n,324.754 nm\n{DATED}",
        f"Date of,Cu\nanalysis,found\n{DATED}",
        f"Sample,Cu\n{NAMED}Mean,10\nSD,0.1\nCertified value,10\nRecovery %,100.2\nHorRat,0.4\n",
        f"Run,Cu\n{rows('{run},{value}')}\nMean,10\n+2SD,10.2\n-2SD,9.8\nUpper limit,10.3\n",
        f"Date,By,Cu\n{rows('{day},AB,{value}')}\n,x̄,{MEAN}\n,s,{SD}\n",
        f"Cu\n{rows('{value}')}Total: 59.98\n",
        f"Date,Cu\n{DATED}March average,10.0\n",
        f"Cu,Note\n{rows('{value},')}{sum(VALUES):.2f},Total\n",
        f"Cu,Note\n{rows('{value},')}\n10.0,Mean\n0.06,SD\n",
        f"Cu\n------\n{rows('{value}')}\n(6 rows affected)\n",
        f"Date,Cu\n{rows('{day},{value}', VALUES[:3])}Target:,10\n"
        + rows("{day},{value}", VALUES[3:], 4),
        f"Date,By,Cu\n{rows('{day},AB,{value}', VALUES[:3])}\nPage 2\nBalance,CD\nSerial,4471\n\n"
        f"Date,By,Cu\n{rows('{day},AB,{value}', VALUES[3:], 4)}",
        "Mean,10.0,,Date,Cu\n"
        + rows("Total,60,,{day},{value}", VALUES[:1])
        + rows(",,,{day},{value}", VALUES[1:], 2),
    ],
)
def test_what_is_said_about_the_readings_is_no_reading(content):
    assert readings(content, "Cu") == VALUES


@pytest.mark.parametrize(
    "content",
    [
        f"Date,Cu\n{DATED},{MEAN:.3f}\n,{SD:.3f}\n",
        f"Cu\n{rows('{value}')}\n{sum(VALUES):.2f}\n",
        f"Run,Cu\n{rows('{run},{value}')},{sum(VALUES):.2f}\n",
    ],
)
def test_an_unlabelled_mean_or_total_is_asked_about(content):
    with pytest.raises(PivotError, match=r"Row [89] holds .* is it a reading, or their"):
        read(content)


def test_no_reading_is_dropped_for_its_value_alone():
    assert readings(f"Cu\n{rows('{value}')}{MEAN:.4f}\n") == [*VALUES, 9.9967]


@given(
    values=st.lists(st.integers(990, 1010).map(lambda each: each / 100), min_size=4, max_size=30),
    form=st.sampled_from(["{value}", "{run},{value}", "QC{run},{value}", "Reference,{value}"]),
)
def test_no_reading_is_taken_for_a_statistic(values, form):
    assert readings("Sample," * ("," in form) + "Cu\n" + rows(form, values), "Cu") == values


@pytest.mark.parametrize(
    "content",
    [
        "Who,Cu\nSD,10.1\nAB,10.2\nAB,10.3\nCD,10.4\n",
        "Run,Flag,Cu\n1,LOQ,10.1\n2,,10.2\n3,,10.3\n4,,10.4\n",
        "Cu,Status\n10.1,below warning limit\n10.2,\n10.3,\n10.4,\n",
        "Sample,Cu\nP,10.1\nQ,10.2\nR,10.3\nS,10.4\n",
    ],
)
def test_an_entry_is_kept_though_a_word_in_its_row_might_name_a_statistic(content):
    assert readings(content) == [10.1, 10.2, 10.3, 10.4]


def test_a_slipped_decimal_point_is_not_taken_for_a_total():
    values = [10.1, 9.9] * 5 + [100.0]
    assert readings("Cu\n" + rows("{value}", values)) == values
    assert readings("Run,Cu\n" + rows("{run},{value}", values)) == values


def test_text_in_the_last_readings_place_is_an_entry():
    assert readings(f"Date,Cu\n{DATED},sample was lost\n")[-1] == "sample was lost"


def test_a_heading_over_several_columns_names_each():
    content = "Date,Cu,,Zn,\n,Result,Flag,Result,Flag\n" + rows("{day},30.5,ok,{value},ok")
    assert readings(content, "Zn") == readings(content, "zn result") == VALUES
    with pytest.raises(PivotError, match='any of "Cu > Result", "Zn > Result"'):
        read(content)


@pytest.mark.parametrize("counter", ["Reading", "Measurement", "Rep"])
def test_a_column_that_numbers_the_readings_is_not_them(counter):
    assert readings(f"{counter},Mass\n{rows('{run},{value}')}") == VALUES


def test_a_sign_in_a_column_of_its_own_makes_a_bound():
    assert readings("Qualifier,Result\n,0.7\n<,0.5\n=,0.6\n") == [0.7, "<0.5", 0.6]
    assert readings("Result,Flag\n0.7,\n9,>\n") == [0.7, ">9"]


def test_a_number_guarded_from_excel_is_a_number():
    assert readings('Run,Cu\n1,="10.20"\n2,="9.90"\n') == [10.2, 9.9]


@pytest.mark.parametrize("blank", ["NA", "n/a", "NULL", "None", "nan", "-"])
def test_a_programs_blank_neither_excludes_nor_starts_a_lot(blank):
    columns = read(f"Lot,Cu,Reason excluded\nA,10.1,spill\n{blank},10.2,{blank}\n").entries
    assert (columns["lot"], columns["exclusion"]) == (["A", None], ["spill", None])


@pytest.mark.parametrize(
    "spelling",
    ["{}.03.2024 10.30", "{}MAR2024:10:30:00", "202403{}_103000", "202403{}103000"],
)
def test_instruments_dates_are_read(spelling):
    content = f"Date;Cu\n{spelling.format(16)};10.1\n{spelling.format(15)};10.2\n"
    assert read(content).entries["date"] == [45366.4375, 45367.4375]


def test_dates_that_cannot_be_read_get_a_notice():
    assert '"Date" is not read as dates' in notices("Date,Cu\n18-Mar,10.1\n17-Mar,10.2\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Analyte,2024-03-11,2024-03-12,2024-03-13\nCu,10.1,10.2,9.9\n", "dates run across row 1"),
        (
            "Run  Pb   Cu    Zn\n1    1.5  10.1  3.3\n2         10.2  3.3\n3    1.5  9.9   3.3\n",
            "Row 3 .* which cell is empty",
        ),
    ],
)
def test_a_table_whose_columns_cannot_be_trusted_is_refused(content, cause):
    with pytest.raises(PivotError, match=cause):
        read(content, "Cu")
