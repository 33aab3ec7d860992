import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pivot_predict.files import limits
from pivot_predict.stats.errors import PivotError
from tests.files import read, readings

GERMAN = "Datum;Prüfer;Wert (µg/L)\n01.02.2024;Müller;10,2\n02.02.2024;José;9,85\n"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_usual_encoding_and_line_end_gives_the_same_entries(encoding, line_end):
    entries = read(GERMAN.replace("\n", line_end).encode(encoding))
    assert entries.entries["reading"] == [10.2, 9.85]
    assert entries.entries["operator"] == ["Müller", "José"]
    assert entries.unit == "µg/L"


@pytest.mark.parametrize(
    ("encoding", "heading"), [("cp1250", "Stężenie"), ("cp1251", "Значение"), ("cp932", "測定値")]
)
def test_other_code_pages_keep_their_headings(encoding, heading):
    assert read(f"{heading}\n10.2\n10.3\n".encode(encoding), encoding=encoding).name == heading


@pytest.mark.parametrize(
    ("encoding", "heading"),
    [("cp1252", "Größe"), ("cp1252", "Hélène"), ("cp1252", "Müller"), ("cp1251", "Значение")],
)
def test_one_word_is_enough_to_tell_the_code_page(encoding, heading):
    content = f"date,operator,{heading}\n2024-01-01,A,10.2\n2024-01-02,AB,10.3\n"
    assert read(content.encode(encoding)).name == heading


def test_one_accent_far_down_a_file_is_decoded():
    content = "operator,value\n" + "Ann,10.25\n" * 25_000 + "Zoë,10.5\n"
    assert read(content).entries["operator"][-1] == "Zoë"


@given(
    values=st.lists(st.integers(-99_999, 99_999), min_size=1, max_size=12),
    separator=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.sampled_from(["", "Balance check\n\n", "Serial: 4471\nExported 2024-03-01\n\n"]),
    order=st.permutations([0, 1, 2]),
)
def test_readings_survive_any_dialect(values, separator, mark, quoting, above, order):
    rows = [["Date", "Sample", "Mass"]]
    for day, value in enumerate(values, 1):
        rows.append([f"2024-01-{day:02}", f"S{day}", f"{value / 100:.2f}".replace(".", mark)])
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerows([row[column] for column in order] for row in rows)
    assert readings((above + text.getvalue()).encode()) == [value / 100 for value in values]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("value\n10,2\n10,25\n9,8\n", [10.2, 10.25, 9.8]),
        ("Value, mg/L\n10,2\n10,25\n9,8\n", [10.2, 10.25, 9.8]),
        ("10,2\n10,25\n9,8\n", [10.2, 10.25, 9.8]),
        ("value\n10,2\nn/a\n<0,5\n", [10.2, "n/a", "<0.5"]),
        ("net mass\n10.2\n10.3\n", [10.2, 10.3]),
        ("value\n1 200,5\n1 201,5\n", [1200.5, 1201.5]),
        ("value\n998.5\n1,001.5\n", [998.5, 1001.5]),
        ("run,count\n1,12\n2,15\n3,11\n", [12, 15, 11]),
        ("run, count\n1,12\n2,15\n3,11\n", [12, 15, 11]),
        ("1,12\n2,15\n3,11\n", [12, 15, 11]),
        ("01.02.2024;10,2\n02.02.2024;10,3\n", [10.2, 10.3]),
        ("run   mass\n  1   10.2\n  2    9.8\n  3   10.1\n", [10.2, 9.8, 10.1]),
        ("1 100.2\n2 100.8\n3 100.1\n", [100.2, 100.8, 100.1]),
        ("date time mass\n2024-01-02 10:00 10.2\n2024-01-03 10:00 9.8\n", [10.2, 9.8]),
        ("sep=;\nsample;value\na,b;1,5\nc,d;2,5\n", [1.5, 2.5]),
        ("| run | value |\n|---|---|\n| 1 | 10.2 |\n| 2 | 9.8 |\n", [10.2, 9.8]),
        ('value,comment\n10.2,"two\nlines"\n9.8,5" wafer\n', [10.2, 9.8]),
        ("date,value\n2024-01-02,10.2,recalibrated\n2024-01-03,9.8\n", [10.2, 9.8]),
    ],
)
def test_the_separator_is_told_from_the_decimal_comma(content, expected):
    assert readings(content) == expected


def test_the_separator_can_be_named():
    assert readings("10,2\n10,3\n", "B", separator="comma") == [2, 3]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("date,value\n2024-01-02,10.1\n2024-01-03,10,2\n", "Row 3 has 3 cells under 2 headings"),
        ("date,value\n2024-01-02,10,1\n2024-01-03,10,2\n", "Row 2 has 3 cells"),
        ("date,value,by\n2024-01-02,998.5,AB\n2024-01-03,1,001.5,AB\n", "Row 3 has 4 cells"),
        ('by,value\nAB,10.1\n",10.2\n",10.3\nAB,10.4\n', "Row 3 opens a quotation mark"),
        ('value\n10.1\n"10.2\n10.3\n', "Row 3 opens a quotation mark"),
        ('value,note\n10.1,a\n10.2,"b\n10.3,c\n', "Row 3 opens a quotation mark"),
        ("wafer mass\n12 100.2\n12 100.8\n", '"12 100.2" might be one number or two'),
        ("<html><table><tr><td>1</td></tr></table>", "a document and not a table"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither text nor a workbook"),
        ("date,value\n", "no numeric reading"),
        ("\n \n\n", "empty"),
    ],
)
def test_a_file_that_would_be_misread_is_refused_with_its_cause(content, cause):
    with pytest.raises(PivotError, match=cause):
        read(content)


def test_a_wrong_encoding_is_refused():
    with pytest.raises(PivotError, match="cannot be read as utf-8"):
        read(GERMAN.encode("cp1252"), encoding="utf-8")


def test_too_many_rows_or_cells_are_refused():
    with pytest.raises(PivotError, match="1,048,577 rows, but the limit is 1,048,576"):
        read(b"1\n" * (limits.ROWS + 1))
    with pytest.raises(PivotError, match="cells, but the limit is 15,000,000"):
        read(b"a;b\n" + b";" * limits.CELLS)
