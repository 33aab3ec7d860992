"""The file that --limits reads."""

import io

import pytest
import xlsxwriter

from pivot_predict import PivotError
from pivot_predict.files.limits_table import read_limits
from pivot_predict.files.request import Request
from pivot_predict.logs.limits import Limits

MARCH_1, MARCH_13 = 45_717.0, 45_729.0  # 2025


@pytest.fixture
def read(tmp_path):
    def read(content, **request):
        (path := tmp_path / "limits").write_bytes(
            content.encode() if type(content) is str else content
        )
        return read_limits(path, Request(**request))

    return read


def workbook(*rows):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        book.add_worksheet("Cover").write(0, 0, "Our limits")
        sheet = book.add_worksheet("Limits")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "Analyte,Level,Lot,From,Target,SD or CV,Tolerance ±,Approved by\n"
        "Na,low,007,2025-03-01,120.5,1.5,4%,QM\nK,,,2025-03-13,4.125,2.5%,,\n",
        "Test;Material;Lot no.;Valid from;Assigned mean;SD;CV (%);TEa %;Approver\r\n"
        "Na;low;007;01.03.2025;120,5;1,5;;4;QM\r\nK;-;n/a;13.03.2025;4,125;;2,5;;\r\n;;;\r\n",
        "analyte\tlevel\tlot\tfrom\ttarget\tsd\ttolerance\tapprover\n"
        " Na\tlow \t007\t3/1/2025\t120.5\t1.5\t± 4 %\tQM\nK\t\t\t3/13/2025\t4.125\t2.5 %\n",
        workbook(
            ("Analyte", "Level", "Lot", "From", "Mean", "SD", "CV", "Tolerance %", "Approver"),
            ("Na", "low", "007", MARCH_1, 120.5, 1.5, None, 4, "QM"),
            ("K", None, None, MARCH_13, 4.125, None, 2.5),
        ),
    ],
    ids=["ours", "German", "American", "workbook"],
)
def test_a_table_is_read_however_it_was_saved(read, content):
    sodium = Limits("Na", "low", "007", MARCH_1, 120.5, 1.5, "4%", approver="QM", row_number=2)
    assert read(content) == (
        [sodium, Limits("K", None, None, MARCH_13, 4.125, "2.5%", row_number=3)],
        [],
    )


def test_a_title_is_passed_over_and_an_unknown_column_is_named(read):
    [row], [notice] = read("Limits for 2025\n\nAnalyte,Target,Spread\nNa,120,2\n")
    assert (row.target, row.row_number) == (120, 4)
    assert '"Spread"' in notice


def test_the_order_of_dates_can_be_given(read):
    [row], _ = read("Analyte,From,SD\nNa,01/03/2025,1\n", date_order="dmy")
    assert row.since == MARCH_1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Name,Value\nNa,1\n", "No row has the heading"),
        ("Analyte,SD\n", "no row below"),
        ("Analyte,Mean,Target\nNa,1,2\n", '"Mean" and "Target" mean the same'),
        ("Analyte,SD,CV\nNa,1,2\n", "Row 2 has both"),
        ("Analyte,Level,SD\nNa,low,1\n,high,2\n", "Row 3 names no analyte"),
        ("Analyte,From,SD\nNa,01/01/2025,1\nK,01/03/2025,1\n", "Row 3 .* day or the month"),
        ("Analyte,From,SD\nNa,soon,1\n", "must be a date"),
        ("Analyte,Target,SD\nNa,high,1\n", 'row 2: Target is the text "high"'),
        ("Analyte,Target,SD\nNa,120,5,1\nK,4,1\nCl,9,1\n", "Row 2 has more cells"),
        (workbook(("Analyte", "CV"), ("Na", 0.03)), "may show as 3%"),
    ],
    ids=lambda each: each[:30] if isinstance(each, str) else "workbook",
)
def test_what_is_unclear_is_refused_with_its_cause(read, content, message):
    with pytest.raises(PivotError, match=message):
        read(content)
