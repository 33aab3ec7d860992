"""Each template as an analyst uses it, in Calc and in real Excel: py run.py test -m excel.

Cells are found by their headings. The charts are left in pytest's temporary folder, to look at.
"""

import io
import zipfile

import openpyxl
import pytest
from matplotlib.image import imread

from pivot_predict import udfs
from pivot_predict.hosts.excel.forwarders import with_forwarders
from pivot_predict.workbooks.templates import TEMPLATES, build
from tests.rigs.excel import Excel, start_excel

READINGS = [10.02, 9.95, 10.08, 9.91, 10.04, 9.98, 10.01, 9.97, 12.71, 10.03]
DAYS = [46000 + 7 * week for week in range(len(READINGS))]
HOSTS = [
    pytest.param("calc", marks=pytest.mark.office),
    pytest.param("excel", marks=[pytest.mark.excel, pytest.mark.xdist_group("excel")]),
]


@pytest.fixture(scope="module", params=HOSTS)
def host(request):
    if request.param == "calc":
        yield request.getfixturevalue("office")
    else:
        with start_excel() as excel:
            yield excel


class Page:
    """A workbook's first sheet."""

    def __init__(self, book, xlsx):
        self.book, self.sheets = book, openpyxl.load_workbook(io.BytesIO(xlsx))
        self.layout = self.sheets.worksheets[0]

    def at(self, label, down=0, right=0, rows=1):
        cells = (cell for row in self.layout.iter_rows(max_row=60) for cell in row)
        *_, found = (cell for cell in cells if cell.value == label)  # headings come after a panel
        first, last = found.offset(down, right), found.offset(down + rows - 1, right)
        return f"{self.layout.title}!{first.coordinate}:{last.coordinate}"

    def type_under(self, heading, values):
        self.book.write(self.at(heading, down=1), [[value] for value in values])

    def under(self, heading, rows):
        return [value for [value] in self.book.read(self.at(heading, down=1, rows=rows))]

    def beside(self, label, right=1):
        return self.book.value(self.at(label, right=right))


def use_log(page, settings=None):
    page.type_under("Date", DAYS)
    page.type_under("Reading", READINGS)
    expected = udfs.PIVOT_LOG(READINGS, None, settings, None, None, None, DAYS)[: len(READINGS)]
    assert "ACTION" in [row[7] for row in expected]
    assert page.under("Verdict", len(READINGS)) == [row[7] for row in expected]
    assert page.under("z", len(READINGS))[4:] == pytest.approx([row[6] for row in expected[4:]])


def use_bench_log(page):
    page.layout = page.sheets["Entries"]
    page.type_under("Analyte", ["Na"])
    use_log(page)


def use_duplicate_check(page):
    for heading, values in {
        "First result": [10, 10],
        "U₁": [0.6, 0.6],
        "Second result": [10.5, 12],
        "U₂": [0.8, 0.8],
    }.items():
        page.type_under(heading, values)
    assert page.under("Score", 2) == pytest.approx([0.5, 2])  # En = difference / √(0.6² + 0.8²)
    assert page.under("Verdict", 2) == ["OK", "ACTION"]


def use_quick_check(page):
    page.type_under("Readings so far", READINGS[:6])
    page.book.write(page.at("Next reading", right=1), 10.2)
    limits = [page.beside("Warning limits", right) for right in (2, 3)]
    assert limits == pytest.approx(udfs.PIVOT_NEXT_INTERVAL(READINGS[:6])[0])
    assert page.beside("Verdict") == udfs.PIVOT_NEXT_CHECK(READINGS[:6], 10.2) == "WARNING"


def use_validation(page):
    assert page.book.value("the_verdict") == "PASS"


USES = {
    "measurement_log": use_log,
    "drift_log": lambda page: use_log(page, [["model", "trend"]]),
    "bench_log": use_bench_log,
    "duplicate_check": use_duplicate_check,
    "quick_check": use_quick_check,
    "validation": use_validation,
}


@pytest.mark.parametrize(
    ("name", "edition"),
    [(name, edition) for name, each in TEMPLATES.items() for edition in each.editions],
)
def test_typed_readings_give_the_engines_results_and_charts_draw(host, tmp_path, name, edition):
    xlsx = build(name, edition=edition)
    forwards = edition == "addin" and isinstance(host, Excel)
    path = tmp_path / f"{name}.{'xlsm' if forwards else 'xlsx'}"
    path.write_bytes(with_forwarders(xlsx) if forwards else xlsx)
    with host.open(path) as book:
        USES[name](Page(book, xlsx))
        pictures = book.export_charts(tmp_path)
    parts = zipfile.ZipFile(path).namelist()
    assert len(pictures) == sum(part.startswith("xl/charts/chart") for part in parts)
    assert all(imread(picture)[..., :3].std() > 0.01 for picture in pictures)  # not one flat colour
