"""The bridge and its engine, without LibreOffice."""

import struct
import sys

from hypothesis import given
from hypothesis import strategies as st

from pivot_predict.hosts.libreoffice import bridge, engine

ROWS = 2**20
BLANK = ("",)


def column(used, rows=ROWS):
    return ((1.0,),) * used + (BLANK,) * (rows - used)


def error_code(result):
    [[value]] = result
    return struct.unpack("<Q", struct.pack("<d", value))[0] & 0xFFFF


def test_whole_columns_lose_their_blank_rows_but_keep_some_to_spare():
    readings, level, lots = bridge.shortened([column(50), 0.95, column(3000)])
    assert level == 0.95
    assert 3000 + bridge.SPARE_ROWS <= len(readings) == len(lots) < 20_000
    assert (readings, lots) == (column(50, len(lots)), column(3000, len(lots)))


def test_long_ranges_of_unequal_length_stay_unequal():
    first, second = bridge.shortened([column(50), column(50, ROWS - 1)])
    assert len(first) == len(second) + 1


@given(st.integers(0, 5000), st.integers(1, 5000))
def test_no_used_row_is_counted_as_blank(gap, after):
    rows = (BLANK,) * gap + column(1, after)
    assert gap < bridge.used_rows(rows) <= len(rows)


def test_function_from_another_version_is_an_unknown_name():
    assert error_code(engine.answer("PIVOT_GONE", [])) == 525


def test_error_that_calc_lacks_is_still_an_error():
    assert error_code(engine.answer("PIVOT_PREDICT", ["#SPILL!", 1.0, 1.0, 0.5])) == 519


def test_engine_that_cannot_start_is_not_tried_for_every_cell_but_is_later(tmp_path, monkeypatch):
    starts = tmp_path / "starts"
    broken = bridge.Engine([sys.executable, "-c", f"open({str(starts)!r}, 'a').write('.')"])
    assert {error_code(broken.call("PIVOT_VERSION", ())) for _ in range(100)} == {525}
    assert "doctor" in broken.call("PIVOT_WHY", ())[0][0]
    tries = len(starts.read_text())
    assert tries <= 2
    monkeypatch.setattr(bridge, "RETRY_SECONDS", 0)
    broken.call("PIVOT_VERSION", ())
    assert len(starts.read_text()) > tries
