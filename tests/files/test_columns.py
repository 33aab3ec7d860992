import pytest

from pivot_predict.stats.errors import PivotError
from tests.files import notices, read, readings

LOG = """
    No.,ANALYSIS DATE,Time,Analyst,Lot #,Expiry date,Result (mg/L),Excluded?,Reviewed by,Temp
    1,2024-01-02,08:00,Ann,L1,2025-01-01,10.1,no,Bo,21.5
    2,,14:30, Bo ,L1,2025-01-01,10.3,bubble,Ann,21.7
    3,2024-01-03,08:00,Ann,L2,2025-06-01,9.9,N,,21.4
    """


def test_the_usual_columns_are_recognised_and_named():
    entries = read(LOG)
    assert entries.entries == {
        "date": pytest.approx([45293 + 8 / 24, 45293 + 14.5 / 24, 45294 + 8 / 24], abs=1e-9),
        "operator": ["Ann", "Bo", "Ann"],
        "lot": ["L1", "L1", "L2"],
        "exclusion": [None, "bubble", None],
        "reviewer": ["Bo", "Ann", None],
        "reading": [10.1, 10.3, 9.9],
    }
    for said in ('date: "ANALYSIS DATE"', 'operator: "Analyst"', 'lot: "Lot #"', '"Excluded?"'):
        assert said in notices(LOG)


def test_options_override_or_decline_a_recognised_column():
    columns = read(LOG, "temp", {"lot": "analyst", "date": "None", "exclusion": "none"}).entries
    assert columns["reading"] == [21.5, 21.7, 21.4]
    assert columns["lot"] == ["Ann", "Bo", "Ann"]
    assert not {"date", "time", "exclusion"} & columns.keys()


@pytest.mark.parametrize("name", ["net_mass (µg)", "NET MASS (μg) ", "net mass", "NetMass", "B"])
def test_a_column_answers_to_any_spelling_of_its_name(name):
    assert readings("tare,net_mass (µg)\n1.5,10.1\n1.6,10.3\n", name) == [10.1, 10.3]


def test_letter_case_decides_between_cobalt_and_carbon_monoxide():
    assert readings("Co,CO\n1.5,10.1\n", "CO") == [10.1]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("run,Cu,Zn\n1,1.5,10.1\n", None, 'any of "Cu", "Zn". Choose with --column'),
        ("Data,Temp\n10.3,21.5\n10.1,21.6\n", None, 'any of "Data", "Temp"'),
        ("Test,Temp\n10.3,21.5\n10.1,21.6\n", None, 'any of "Test", "Temp"'),
        ("1.5\t10.1\n1.6\t10.3\n", None, "any of column A, column B"),
        ("Cu,Zn\n1.5,10.1\n", "Pb", '--column is "Pb", but no column has that name.*"Cu", "Zn"'),
        ("Cu,Cu\n1.5,10.1\n", "Cu", "Give the column's letter: A or B"),
        ("Cu (ppm),Cu (%)\n1.5,10.1\n", "Cu", "fits 2 columns"),
        ("Cu (ppm),Zn\n1.5,10.1\n", "Cu (ppb)", "no column has that name"),
        ("date,remark\n2024-01-02,fine\n", None, "No column holds numeric readings"),
    ],
)
def test_a_column_that_is_not_obvious_is_never_guessed(content, name, cause):
    with pytest.raises(PivotError, match=cause):
        read(content, name)


def test_an_empty_value_column_is_not_replaced_by_another():
    assert readings("temperature,value\n21.5,\n21.7,n/a\n") == ["n/a"]


@pytest.mark.parametrize("heading", ["Batch", "Run ID", "Sequence", "Analytical batch", "batch_no"])
def test_a_batch_is_a_run_and_never_a_lot(heading):
    content = f"{heading},Cu\n" + "".join(f"B{row // 6},{row // 6}0.{row}\n" for row in range(12))
    assert read(content).entries.keys() == {"run", "reading"}


def test_one_exclusion_in_a_long_log_is_found():
    lines = ["Cu,exclude", *["10.5,"] * 1000]
    lines[778] = "99,typo"
    assert read("\n".join(lines)).entries["exclusion"].index("typo") == 777


@pytest.mark.parametrize(
    "content",
    [
        "Year,Month,Day,Cu\n2024,3,15,10.1\n",
        "Expiry,Calibration date,Date,Cu\n2030-01-01,2024-01-01,2024-03-15,10.1\n",
        "Date of birth,Collected,Cu\n1970-01-01,2024-03-15,10.1\n",
        "Date,Cu\n45366,10.1\n",
    ],
)
def test_the_date_of_the_reading_is_told_from_other_dates(content):
    assert read(content).entries["date"] == [45366]


def test_elapsed_time_is_the_time_of_a_trend_only():
    content = "day,Cu\n0,10.1\n7,10.3\n28,10.9\n"
    assert read(content, trend=True).entries["date"] == [0, 7, 28]
    assert "date" not in read(content).entries


def test_a_column_of_percentages_is_noise_in_proportion():
    entries = read("Cu,u\n10.1,2%\n10.3,2.5 %\n", named={"sigma": "u"})
    assert entries.entries["sigma"] == ["2%", "2.5%"]
