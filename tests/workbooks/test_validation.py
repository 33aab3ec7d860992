"""The validation workbook shows PASS in a working installation, and at no other time."""

import io
import re
from statistics import NormalDist, mean

import openpyxl
import pytest

from pivot_predict import udfs
from pivot_predict.version import __version__
from pivot_predict.workbooks.templates import build
from pivot_predict.workbooks.validation.build import CHECKS, FIRST, LAST, NOT_RUN
from pivot_predict.workbooks.validation.paths import LONGEST_NOTE, PATHS, TRIANGLE
from pivot_predict.workbooks.validation.references import DATA, REFERENCES
from pivot_predict.worksheet.catalogue import FUNCTIONS
from tests import cases
from tests.workbooks import validation_values

VERDICT = "the_verdict"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    file = tmp_path_factory.mktemp("validation") / "validation.xlsx"
    file.write_bytes(build("validation", edition="addin"))
    return file


@pytest.fixture
def book(office, path):
    with office.open(path) as opened:
        assert opened.value(VERDICT) == "PASS"
        opened.unprotect()
        yield opened


def test_every_function_has_a_row():
    called = {name for each in REFERENCES for name in re.findall(r"(PIVOT_\w+)\(", each.call)}
    assert called == set(FUNCTIONS)


def test_reference_values_follow_from_their_formulas():
    stated = [each.value for each in REFERENCES if not isinstance(each.value, str)]
    assert stated == pytest.approx(validation_values.numbers(), rel=1e-11)


def test_values_of_the_risky_paths_follow_from_their_formulas():
    column, in_cells, _, nested = (each.value for each in PATHS)
    upper = NormalDist(mean([9.8, 9.96, 10.44, 10.26, 10.31]), 0.1 * 1.2**0.5).inv_cdf(0.975)
    assert (column, in_cells, nested) == pytest.approx(
        (upper, 0.16 / 0.02**0.5, 2 - 0.2**0.5), rel=1e-10
    )


def test_its_long_texts_are_long():
    assert len(udfs.PIVOT_NOISE_TABLE(list(TRIANGLE), list(TRIANGLE.values()))) > 255
    logs = (udfs.PIVOT_LOG(*case["args"]) for case in cases.load("log"))
    assert max(len(row[-1]) for log in logs for row in log) <= len(LONGEST_NOTE) <= 255


def test_preview_shows_not_run_and_never_pass(path):
    sheet = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), data_only=True)["Validation"]
    assert sheet["A3"].value == NOT_RUN
    assert {cell.value for row in sheet[f"E{FIRST}:F{LAST}"] for cell in row} == {NOT_RUN}


@pytest.mark.office
def test_it_passes_with_the_version_and_no_error_cell(book):
    assert book.value("C5") == __version__
    assert book.value("C3").startswith(f"{len(CHECKS)} of {len(CHECKS)} ")
    assert book.errors("Validation!") == []


@pytest.mark.office
def test_any_changed_reference_or_range_fails(book):
    changes = {
        f"D{row}": 7 if isinstance(each.value, str) else each.value * (1 + 1e-6)
        for row, each in enumerate(CHECKS, FIRST)
    }
    changes |= {name: [[77]] * len(values) for name, values in DATA.items()}
    for address, changed in changes.items():
        original = book.read(address)
        book.write(address, changed)
        assert book.value(VERDICT) == "FAIL", address
        book.write(address, original)
    assert book.value(VERDICT) == "PASS"


@pytest.mark.office
@pytest.mark.parametrize(
    ("address", "value"),
    [
        (f"E{FIRST}", REFERENCES[0].value),
        (f"F{FIRST}", "PASS"),
        (f"D{FIRST}", None),
        (f"D{FIRST}:E{FIRST}", None),
    ],
)
def test_check_typed_over_or_cleared_fails(book, address, value):
    book.clear(address)
    book.write(address, value)
    assert book.value(VERDICT) == "FAIL"


@pytest.mark.office
@pytest.mark.parametrize(("row", "count"), [(FIRST, 1), (20, 1), (LAST, 1), (FIRST, 100)])
def test_deleted_rows_fail(book, row, count):
    book.delete_rows("Validation", row, count)
    assert book.value(VERDICT) == "FAIL"


@pytest.mark.office
def test_workbook_of_another_version_fails_and_says_so(office, tmp_path, monkeypatch):
    monkeypatch.setattr("pivot_predict.workbooks.validation.build.__version__", "0.0.1")
    (old := tmp_path / "old.xlsx").write_bytes(build("validation", edition="addin"))
    with office.open(old) as book:
        assert book.value(VERDICT) == "FAIL"
        assert "for version 0.0.1" in book.value("C3")


@pytest.mark.office
def test_without_the_add_in_it_is_not_run(office_without_extension, path):
    with office_without_extension.open(path) as without:
        assert without.value(VERDICT) == NOT_RUN
        assert "doctor" in without.value("C3")


@pytest.mark.office
@pytest.mark.parametrize("name", ["passed.xlsx", "passed.ods"])
def test_saved_pass_does_not_travel_to_an_office_without_it(
    book, office_without_extension, tmp_path, name
):
    with office_without_extension.open(book.save(tmp_path / name)) as without:
        assert without.value(VERDICT) == NOT_RUN
