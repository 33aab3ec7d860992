"""What holds for every template, and for the copies in workbook_templates/."""

import io
import re
import zipfile
from functools import cache

import pytest

from pivot_predict.stats.errors import PivotError
from pivot_predict.workbooks.logbook.build import build_logbook
from pivot_predict.workbooks.templates import TEMPLATES, build
from tests.rigs.ooxml import validate
from tests.workbooks.logbooks import log_of
from workbook_templates import rebuild

each_template = pytest.mark.parametrize("template", TEMPLATES)


@cache
def files(template):
    return dict(rebuild.built(template))


def parts(xlsx):
    with zipfile.ZipFile(io.BytesIO(xlsx)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@each_template
def test_the_shipped_files_are_not_stale(template):
    built = files(template).items()
    stale = [name for name, data in built if not rebuild.is_current(rebuild.FOLDER / name, data)]
    assert stale == [], "run: python -m workbook_templates.rebuild"


def test_no_other_file_is_shipped():
    shipped = {path.name for path in rebuild.FOLDER.glob("*.xls?")}
    assert shipped == {name for template in TEMPLATES for name in files(template)}


def test_staleness_sees_a_change_but_not_packing_or_a_last_digit(tmp_path):
    def logbook(last):
        return build_logbook(log_of([1.0, 2.0, last]), edition="formulas", rows=5)

    path = tmp_path / "log.xlsx"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_STORED) as archive:
        for name, data in parts(logbook(3.1)).items():
            archive.writestr(name, data)
    assert rebuild.is_current(path, logbook(3.1 + 1e-14))
    assert not rebuild.is_current(path, logbook(3.2))


@pytest.mark.parametrize("template", ["measurement_log", "drift_log"])
def test_a_logbook_is_built_reproducibly_and_names_no_time_or_path(template):
    assert dict(rebuild.built(template)) == files(template)
    xml = b"".join(parts(files(template)[f"{template}.xlsx"]).values())
    assert not re.search(rb"dcterms:created|file:|externalLink|vbaProject|PIVOT_", xml)


def test_the_shipped_macro_files_are_valid_ooxml():
    assert validate(*sorted(rebuild.FOLDER.glob("*.xlsm"))) == []


@pytest.mark.parametrize(
    ("name", "edition", "said"),
    [("log", "formulas", "Choose from measurement_log"), ("validation", "formulas", "addin")],
)
def test_an_unknown_template_or_edition_is_refused(name, edition, said):
    with pytest.raises(PivotError, match=said):
        build(name, edition=edition)
