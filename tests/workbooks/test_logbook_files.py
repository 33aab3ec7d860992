"""Building a logbook and reading it back, with no spreadsheet program."""

import io
import zipfile
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pivot_predict.stats.errors import PivotError
from pivot_predict.workbooks.logbook.build import MAX_ROWS, build_logbook, needs_addin
from pivot_predict.workbooks.logbook.content import Logbook
from pivot_predict.workbooks.logbook.read import FIRST_ROW, read_logbook
from pivot_predict.workbooks.logbook.settings import cells_of, logbook_of
from tests.rigs.ooxml import validate
from tests.workbooks.logbooks import FULL, TREND, cached_sheets

FORMAT_1 = Path(__file__).with_name("format_1_logbook.xlsx")  # FULL; never build it again


def sheets_of(content, edition="formulas", rows=30):
    return cached_sheets(build_logbook(content, edition=edition, rows=rows))


@pytest.mark.parametrize(
    "content",
    [
        Logbook(),
        FULL,
        Logbook(reading=[1.0, None, None], lot=[None, None, "next"], noise="cv(?)"),
        Logbook(reading=[1.0], noise="normal(0.1, df=9)", settings={"carry_sd": False}),
        Logbook(reading=[1.0], noise=0.25, settings=TREND, upper_tolerance=2.0),
        Logbook(reading=[1.0, 2.0], sigma=[0.1, "normal(0.2)"]),
        Logbook(reading=[1.0], noise="cv(150%)", settings={"model": "previous"}),
    ],
)
def test_a_logbook_moves_into_a_larger_one_with_nothing_lost(content):
    edition = "addin" if needs_addin(content) else "formulas"
    once = read_logbook(sheets_of(content, edition))
    assert once == content
    assert read_logbook(sheets_of(once, edition, rows=60)) == content


TYPED = st.integers(1, 999_999).map(lambda digits: digits / 1e6)


@given(cv=TYPED, floor=st.none() | TYPED, df=st.none() | st.integers(1, 500).map(float))
def test_a_cv_comes_back_from_its_noise_text_as_it_was_typed(cv, floor, df):
    typed = {"cv": cv, "floor": floor, "df": df}
    assert cells_of(logbook_of(typed, drifts=False)).items() >= typed.items()


def test_a_saved_logbook_of_format_1_still_opens():
    assert read_logbook(cached_sheets(FORMAT_1.read_bytes())) == FULL


def test_a_newer_format_is_refused():
    sheets = sheets_of(Logbook())
    next(row for row in sheets["About"] if row[:1] == ["Format version"])[1] = 2.0
    with pytest.raises(PivotError, match=r"format version 2.*Upgrade"):
        read_logbook(sheets)


def test_another_workbook_is_no_logbook():
    assert read_logbook({"About": [["Reading", "Verdict"], [1.0, "OK"]]}) is None


def test_readings_past_the_capacity_and_columns_without_a_heading_are_read_too():
    sheets = sheets_of(Logbook(reading=[1.0, 2.0]), rows=2)
    column = sheets["Log"][FIRST_ROW - 1].index(1.0, 1)
    sheets["Log"][FIRST_ROW - 2].append(None)
    sheets["Log"].append([None] * column + [3.0] + [None] * 11 + ["jotted"])
    content = read_logbook(sheets)
    assert (content.reading, content.other) == ([1, 2, 3], {"Column R": [None, None, "jotted"]})


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ({"SD": 0.1, "CV": 0.03}, "stated twice"),
        ({"Degrees of freedom": 9.0}, "needs an SD or a CV"),
        ({"CV": 3.0}, "CV is 3"),
        ({"Carry the SD over": "maybe"}, "must be yes or no"),
    ],
)
def test_settings_that_the_workbook_refuses_are_refused_on_reading(cells, said):
    sheets = sheets_of(Logbook(), rows=1)
    for row in sheets["Settings"]:
        if row and row[0] in cells:
            row[1] = cells[row[0]]
    with pytest.raises(PivotError, match=said):
        read_logbook(sheets)


@pytest.mark.filterwarnings("ignore:Print area")  # openpyxl keeps only a fixed one
def test_text_stays_text_in_a_valid_file(tmp_path):
    texts = [
        "=1+1",
        "{=A1}",
        "+1",
        "@SUM(A1)",
        "http://example.org",
        "<r>&</r>",
        "<r>",
        "007",
        "#N/A",
    ]
    content = Logbook(
        title='=HYPERLINK("x") & {last}',
        reading=texts,
        operator=texts,
        other={"=A1": texts, "note": texts, "[#x]\n'y'": texts},
    )
    path = tmp_path / "text.xlsx"
    path.write_bytes(build_logbook(content, edition="formulas", rows=12))
    log = openpyxl.load_workbook(path, read_only=True)["Log"]
    for column in (3, 6, 18):
        cells = [row[0] for row in log.iter_rows(FIRST_ROW, FIRST_ROW + 8, column, column)]
        assert [(cell.data_type, cell.value) for cell in cells] == [("s", text) for text in texts]
    assert read_logbook(cached_sheets(path.read_bytes())).title == content.title
    assert validate(path) == []


def test_headings_from_a_file_are_made_fit_for_a_table():
    content = Logbook(reading=[1.0], other={"a\x01b": [1.0], "x" * 300: [1.0], "x" * 301: [1.0]})
    xlsx = zipfile.ZipFile(io.BytesIO(build_logbook(content, edition="formulas", rows=2)))
    columns = ElementTree.fromstring(xlsx.read("xl/tables/table1.xml")).find("{*}tableColumns")
    names = [column.get("name") for column in columns]
    assert names[-3] == "a b"
    assert len(set(names)) == len(names)
    assert max(map(len, names)) <= 255


@pytest.mark.parametrize(("used", "rows"), [(0, 1000), (600, 1000), (700, 2000)])
def test_a_logbook_has_room_to_spare(used, rows):
    xlsx = build_logbook(Logbook(reading=[1.0] * used), edition="addin")
    table = zipfile.ZipFile(io.BytesIO(xlsx)).read("xl/tables/table1.xml").decode()
    assert f'ref="A10:Q{10 + rows}"' in table


@pytest.mark.parametrize(
    ("content", "rows", "said"),
    [
        (Logbook(), 0, "from 1 to 20,000"),
        (Logbook(), MAX_ROWS + 1, "from 1 to 20,000"),
        (Logbook(reading=[1.0] * (MAX_ROWS + 1)), None, "from 1 to 20,000"),
        (FULL, 3, "entries to hold"),
        (replace(FULL, noise="t(0.1, 4)"), None, "needs the addin edition"),
        (Logbook(reading=["x" * 40_000]), 5, "a cell holds at most"),
    ],
)
def test_what_cannot_be_built_is_refused(content, rows, said):
    with pytest.raises(PivotError, match=said):
        build_logbook(content, edition="formulas", rows=rows)
