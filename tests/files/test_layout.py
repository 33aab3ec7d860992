import pytest

from pivot_predict.stats.errors import PivotError
from tests.files import logs_and_notices, notices, read, readings

DATED = "2024-01-02,10.1\n2024-01-03,10.3\n2024-01-04,9.9\n"
NAMED = "S1,10.1\nS2,10.3\nS3,9.9\n"
ALONE = "10.1\n10.3\n9.9\n"
THREE = [10.1, 10.3, 9.9]
SETTINGS = "".join(f"Setting {name},{number}\n" for number, name in enumerate("abcdefghijkl"))


@pytest.mark.parametrize(
    "content",
    [
        ALONE,
        DATED,
        NAMED,
        "Copper control\n\nCu\n" + ALONE,
        "Copper control\nDate,Cu\n" + DATED,
        "Copper control\n" + DATED,
        "Exported,2024-02-01\nOperator,Jane\nSpecimen,Cu\n" + NAMED,
        "Serial,4471\nSpecimen,Cu\n" + NAMED,
        SETTINGS + "\nDate,Cu\n" + DATED,
        "Material,Value,U\nCRM 1,10,0.2\n\nDate,Value\n" + DATED,
        "Date,Cu\n,mg/L\n" + DATED,
        "Date,Cu\nyyyy-mm-dd,[ppm]\n" + DATED,
        "Sample,Cu\n-,%\n" + NAMED,
        "Mass\ng\n" + ALONE,
        "Date,Cu\n-,-\n" + DATED,
        "Sample,Cu\n-,-\n" + NAMED,
        "Instrument,ICP\nSerial,4471\n\n" + DATED,
        "Run,Cu\n1,10.1\n\nApril\n2,10.3\n3,9.9\n",
        "Date,Cu\n,-\n" + DATED,
        "When,Metals\nDate,Cu\n" + DATED,
        "Date,63Cu\n" + DATED,
        "Date,NA\n" + DATED,
        "Sample,260\n" + NAMED,
        "# balance 7\n# calibrated in May\nmass\n10.1\n# door open\n10.3\n9.9\n",
        "Date,Cu\n\n2024-01-02,10.1\n,\n   \n2024-01-03,10.3\n\n\n2024-01-04,9.9\n,\n,\n",
        "Date,Cu\n2024-01-02,10.1\nNew lamp fitted\n2024-01-03,10.3\n2024-01-04,9.9\n",
        "Date,Cu\n2024-01-02,10.1\n\nDate,Cu\n,mg/L\n2024-01-03,10.3\n2024-01-04,9.9\n",
        "Date,Cu\n" + DATED + "Total,30.3\n",
        "Date,Cu\n" + DATED + "\nMean,10.1\nSD,0.2\nCV %,1.98\nn,3\n",
        "Date,Cu\n" + DATED + "\nRecords,3\nSigned,Jane\n",
        "Date,Cu\n2024-01-02,10.1\n2024-01-03,10.3\nMean January,10.2\n2024-02-04,9.9\n",
        "Sample,Cu\n" + NAMED + "Average,10.1\nStd dev,0.2\nMax,10.3\n",
        "Sample,Cu\nS1,10.1\nS2,10.3\nMean,10.2\nSD,0.14\nMax,10.3\nS3,9.9\n",
        "Sample,Cu\n" + NAMED + "Rows exported:,3\n",
        "Cu,Sample\n10.1,S1\n10.3,S2\n9.9,S3\n30.3,TOTAL\n",
        "Cu,Sample\n10.1,S1\n10.3,S2\n9.9,S3\nPrinted by the balance\n",
        "Cu\n" + ALONE + "End of report\n",
        "Cu\n" + ALONE + "\nMean\n10.1\n",
        "```\nCu\n" + ALONE + "```\n",
        "Cu,,,\n10.1,,Mean,10.1\n10.3,,SD,0.2\n9.9,,,\n",
        "Date,Cu\n" + DATED + "\nLimit,Low,High\nAction,9,11\n",
    ],
)
def test_the_readings_are_found_whatever_surrounds_them(content):
    assert readings(content) == THREE
    assert readings(content.replace(",", ";").replace(".", ",")) == THREE


@pytest.mark.parametrize("entry", ["n/a", "#DIV/0!", "<0.5", "broken", "10.2?", "NaN", "inf", "-"])
@pytest.mark.parametrize("place", [0, 1, 3])
@pytest.mark.parametrize("row", ["{1}", "S{0},{1}", "2024-01-0{0},{1}"])
def test_text_in_a_readings_place_is_kept(entry, place, row):
    cells = [*THREE[:place], entry, *THREE[place:]]
    heading = {"{1}": "Value", "S{0},{1}": "Sample,Cu"}.get(row, "Date,Cu")
    lines = [heading, *(row.format(number, cell) for number, cell in enumerate(cells, 1))]
    assert readings("\n".join(lines)) == cells


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("n/a\n" + ALONE, ["n/a", *THREE]),
        ("10.5\nspilt\n" + ALONE, [10.5, "spilt", *THREE]),
        ("Cu\n10.5\n\nspilt\n" + ALONE, [10.5, "spilt", *THREE]),
        ("Operator,Cu\nAnn,10.1\nBo,10.3\nMax,9.9\n", THREE),
        ("Operator,Cu\nAnn,10.1\nSD,10.3\nBo,9.9\n", THREE),
        (
            "Operator,Cu\nAnn,10.1\nBo,10.3\nAnn,spilt in the lab\n",
            [10.1, 10.3, "spilt in the lab"],
        ),
        ("Operator,Cu\nAnn,10.1\nBo,spilt\nCy,10.3\n", [10.1, "spilt", 10.3]),
        ("Fraction,Cu\nTotal,10.1\nDissolved,10.3\nTotal,9.9\n", THREE),
        ("Date,Sample,Cu\n2024-01-02,a,10.1\n2024-01-03,b,10.3\n2024-01-04,Total,9.9\n", THREE),
        ("Date,Cu\n" + DATED + ",10.4\n", [*THREE, 10.4]),
        ("Date,Cu\n" + DATED + "today,10.4\n", [*THREE, 10.4]),
        ("Date,Cu,Comment\n" + DATED + "\n,10.4,repeat as above\n", [*THREE, 10.4]),
        ("Cu\nabout 10.2\n" + ALONE, ["about 10.2", *THREE]),
        ("Buffer check\n\npH 7.00\n" + ALONE, THREE),
        ("Run,Cu\nRun 1:,10.1\nRun 2:,10.3\nRun 3:,9.9\n", THREE),
        ("Position,Cu\nstart,10.1\nmiddle,10.3\nend,9.9\n", THREE),
        ("Cu,Comment\n10.1,\n10.3,mean of two\n9.9,average\n", THREE),
        ("Date,Cu\n" + DATED + "\nMrach 5,19.9\n", [*THREE, 19.9]),
        ("Count\n1\n2\n4\n7\n", [1, 2, 4, 7]),
    ],
)
def test_an_entry_is_not_taken_for_a_heading_or_a_total(content, expected):
    assert readings(content) == expected


def test_analytes_may_be_called_n_or_total():
    run = "".join(f"{name},10.{at}\n" for at, name in enumerate(["C", "H", "S", "O", "N", "Total"]))
    logs, _ = logs_and_notices("analyte,value\n" + run * 2, by=["analyte"])
    assert [log.count for log in logs.values()] == [2] * 6


def test_dates_in_an_unknown_spelling_lose_no_reading():
    content = "week,Cu\nweek 1,10.1\n\nweek 2,10.3\nweek 3,9.9\n"
    assert readings(content, named={"date": "week"}) == THREE


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    entries = read("Title\n\nDate,Cu\n,mg/L\n2024-01-02,10.1\n\n2024-01-03,10.3\n")
    assert (list(entries.row_numbers), entries.unit) == ([5, 7], "mg/L")


def test_whatever_is_left_out_is_reported():
    said = notices("U,k\n0.2,2\n\nDate,Cu\n,mg/L\n" + DATED + "2024-01-05,\nTotal,30.3\n")
    assert 'Readings: "Cu" (heading in row 4); date: "Date".' in said
    assert "at row 2 are outside the table" in said
    assert 'row 5, "mg/L" (units); row 10, "30.3" (a summary)' in said
    assert "No reading in row 9." in said


def test_a_table_is_found_and_ended_far_down_a_file():
    first = "Date,Zn\n" + "2024-01-01,5.5\n" * 2000
    content = first + "\nDate,Cu\n" + DATED
    assert readings(content, "Cu") == THREE
    with pytest.raises(PivotError, match=r"row 1 \(Date, Zn\); row 2003 \(Date, Cu\)"):
        read(content)
    assert readings(content, heading_row=2003) == THREE
    assert readings(first + "Date,Zn\n" + DATED + "Total,7\n", by=["none"]) == [5.5] * 2000 + THREE


def test_the_heading_row_can_be_named():
    assert readings("2023,2024\n1.5,10.1\n1.6,10.3\n", "2024", heading_row=1) == [10.1, 10.3]
    assert readings("spilt\n" + ALONE, heading_row=0) == ["spilt", *THREE]
    with pytest.raises(PivotError, match="--heading-row is 9, but there are 3 rows"):
        read(ALONE, heading_row=9)


def test_a_number_is_a_heading_if_the_user_names_it():
    assert readings("2023,2024\n1.5,10.1\n1.6,10.3\n", "2024") == [10.1, 10.3]
