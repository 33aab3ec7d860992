"""Type, and save at once: LibreOffice then calculates what is out of view while it writes."""

import zipfile

import pytest

from pivot_predict.logs.series import Series
from tests.rigs.office import require_office, start_office
from tests.workbooks.logbooks import TREND, Desk

pytestmark = pytest.mark.office
# glibc then spoils freed memory, so that a crash which would depend on luck is certain.
UNFORGIVING = {"MALLOC_PERTURB_": "165", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}


def test_saving_the_first_readings_does_not_crash_libreoffice(tmp_path):
    require_office()
    with start_office(extension=False, environment=UNFORGIVING) as office:
        for name, settings in (("level", {}), ("trend", TREND)):
            with Desk(
                office, tmp_path / f"{name}.xlsx", Series(settings=settings), rows=20
            ) as desk:
                desk.paste("Reading", [1.1, 1.2, 1.35, 1.25])
                assert zipfile.is_zipfile(desk.book.save(tmp_path / f"saved_{name}.xlsx"))
