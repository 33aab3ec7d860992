"""The files of `duplicate_check` and `quick_check`, before anything is typed."""

import io

import pytest
from python_calamine import CalamineWorkbook

from pivot_predict.workbooks.templates import build
from tests.workbooks.checks import EDITIONS, Pairs, Quick, opened

FILES = [(form, edition) for form in (Pairs, Quick) for edition in EDITIONS]
each_file = pytest.mark.parametrize(("form", "edition"), FILES)


def cached(xlsx, sheet):
    book = CalamineWorkbook.from_filelike(io.BytesIO(xlsx))
    return book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(skip_empty_area=False)


def near(cells):
    return [pytest.approx(cell, rel=1e-9) if isinstance(cell, float) else cell for cell in cells]


@each_file
def test_a_build_is_reproducible(form, edition):
    assert build(form.TEMPLATE, edition=edition) == build(form.TEMPLATE, edition=edition)


@pytest.mark.office
@each_file
def test_previews_show_what_the_formulas_give(office, tmp_path, form, edition):
    xlsx = build(form.TEMPLATE, edition=edition)
    with opened(office, tmp_path, form, edition) as sheet:
        assert sheet.errors() == []
        first, *others = sheet.book.sheets()
        for stored, live in zip(cached(xlsx, first), sheet.book.read(f"{first}!"), strict=True):
            assert stored == near(live[: len(stored)])
        for name in {"Curve", "Marks", "Dots"}.intersection(others):
            columns = zip(*cached(xlsx, name), strict=True)
            computed = zip(*sheet.book.read(f"{name}!"), strict=True)
            for stored, live in zip(columns, computed, strict=True):
                if stored[0].endswith(("_x", "_y")):
                    drawn = ["" if cell == "#N/A" else cell for cell in live]
                    assert list(stored) == near(drawn), stored[0]


@pytest.mark.office
@pytest.mark.parametrize("form", [Pairs, Quick])
def test_without_the_addin_only_its_edition_stops(office_without_extension, tmp_path, form):
    for edition in EDITIONS:
        with opened(office_without_extension, tmp_path, form, edition) as sheet:
            verdict = sheet.book.value("K7" if form is Pairs else "J5")
            assert verdict == ("OK" if edition == "formulas" else "")
            assert ("needs the pivot-predict add-in" in sheet.notice) == (edition == "addin")
            assert sheet.errors() == []
