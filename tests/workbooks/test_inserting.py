"""A row inserted above the entries, or a column among them, changes no result; nor does Undo."""

from itertools import product

import pytest

from pivot_predict.workbooks.logbook.build import build_logbook
from pivot_predict.workbooks.templates import build
from tests.stats.log.untidy import untidy_log
from tests.workbooks.logbooks import FULL, Desk, near

pytestmark = pytest.mark.office
BUILDERS = {
    "measurement_log": lambda edition: build_logbook(FULL, edition=edition, rows=30),
    "drift_log": lambda edition: build_logbook(
        untidy_log(5, 40, drifts=True).series(), edition=edition, rows=70
    ),
    "duplicate_check": lambda edition: build("duplicate_check", edition=edition),
    "quick_check": lambda edition: build("quick_check", edition=edition),
}


def contents(book):
    """What the first sheet and its chart show, wherever it stands."""
    first, *others = book.sheets()
    shown = [first, *(name for name in others if name == "Plot")]
    return [cell for name in shown for row in book.read(f"{name}!") for cell in row if cell != ""]


@pytest.fixture(params=list(product(BUILDERS, ["formulas", "addin"])), ids="-".join)
def path(request, tmp_path):
    """Each template in each edition, as built."""
    template, edition = request.param
    (tmp_path / "book.xlsx").write_bytes(BUILDERS[template](edition))
    return tmp_path / "book.xlsx"


def test_every_result_stays_as_it_was(office, path):
    with office.open(path) as book:
        sheet, before = book.sheets()[0], contents(book)
        for row in (2, 1):
            book.insert_rows(sheet, row)
            assert contents(book) == before
        book.insert_column(sheet, 2)
        assert contents(book) == before
        book.delete_rows(sheet, 1)
        assert contents(book) == before
        book.recalculate()
        assert contents(book) == before


def test_it_still_calculates_after_an_undo_and_a_save(office, path, tmp_path):
    with office.open(path) as book:
        before = contents(book)
        book.insert_rows(book.sheets()[0], 13)
        book.undo()
        saved = book.save(tmp_path / "saved.xlsx")
    with office.open(saved) as book:
        book.recalculate()
        assert contents(book) == near(before)


def test_an_undo_and_a_save_while_a_setting_is_refused_lose_no_verdict(office, tmp_path):
    with Desk(office, tmp_path / "book.xlsx", FULL, "addin", rows=30) as desk:
        desk.set(warning=95)
        desk.book.insert_rows("Log", 13)
        desk.book.undo()
        saved = desk.book.save(tmp_path / "saved.xlsx")
        desk.book.close()
        desk.book = office.open(saved)
        desk.set(warning=FULL.settings["warning"])
        assert desk.disagreement_with(FULL) is None
