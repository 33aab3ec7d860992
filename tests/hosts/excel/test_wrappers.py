"""The add-in's VBA, executed: what it sends to Python, and what it gives the cells."""

from datetime import datetime, timedelta

import pytest

from pivot_predict import udfs
from pivot_predict.worksheet.catalogue import FUNCTIONS
from tests.rigs.vba import Cells, ComError, Error, with_errors

# 10 + 1.959964 * hypot(0.3, 0.4), from a table of the normal distribution.
EXAMPLE, UPPER = (10, 0.3, 0.4, 0.975), pytest.approx(10.979982, abs=1e-6)
SERVER_GONE = ComError(462, "The remote server machine does not exist or is unavailable")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_example_gives_what_python_gives_from_constants_and_from_cells(excel, name):
    example = FUNCTIONS[name].example
    expected = with_errors(getattr(udfs, name)(*example))
    assert excel.call(name, *example) == expected
    references = [excel.place(value, 1 + 10 * index) for index, value in enumerate(example)]
    assert excel.call(name, *references) == expected


def test_argument_may_be_left_out_between_two_commas(excel):
    assert excel.call("PIVOT_PREDICT", 10, 0.3, None, 0.975) == pytest.approx(10.831542, abs=1e-6)


def test_errors_are_real_alone_in_a_row_and_in_a_table(excel):
    assert excel.call("PIVOT_PREDICT", 10, -0.3, 0.4, 0.975) == Error("#NUM!")
    assert excel.call("PIVOT_NEXT", 10, 0.975) == Error("#DIV/0!")
    assert excel.call("PIVOT_PREDICT", [[10, "x"]], *EXAMPLE[1:]) == [[UPPER, Error("#VALUE!")]]
    passed_on = [Error("#N/A"), Error("#REF!"), Error("#SPILL!")]
    got = excel.call("PIVOT_PREDICT", [10, None, *passed_on], *EXAMPLE[1:])
    assert got == [[cell] for cell in (UPPER, "", *passed_on)]


def test_date_goes_as_its_serial_number(excel, server):
    excel.app.sheet(1).set_value("A1", "2024-01-01")
    excel.call("PIVOT_PREDICT", Cells("A1"), *EXAMPLE[1:])
    assert server.calls[-1][0] == 45292


@pytest.mark.parametrize(
    ("reference", "sent"),
    [
        ("A:A", [[1], [2], [None], [4], [None]]),
        ("A2:A1048576", [[2], [None], [4], [None]]),
        ("1:1", [[1, None, 3, None]]),
        ("A:C", [[1, None, 3], [2, None, None], [None] * 3, [4, None, None], [None] * 3]),
        ("B:B", [[None], [None]]),
        ("A1:A7", [[1], [2], [None], [4], [None], [None], [None]]),
    ],
)
def test_only_an_open_ended_range_is_cut_and_it_keeps_one_blank(excel, server, reference, sent):
    excel.fill(Cells("A1:A4"), [1, 2, None, 4])
    excel.fill(Cells("C1"), 3)
    excel.call("PIVOT_NEXT", Cells(reference), 0.5)
    assert server.calls[-1][0] == sent


def test_hidden_rows_at_the_end_of_a_column_still_count(excel):
    excel.fill(Cells("A1:A4"), [1, 2, 3, 10])
    excel.app.sheet(1).sheet.vba_get("Range", ["3:4"]).vba_set("Hidden", True)
    assert excel.call("PIVOT_NEXT", Cells("A:A"), 0.5) == pytest.approx(4)


def test_parallel_columns_are_cut_alike_across_sheets(excel, server):
    excel.fill(Cells("A1:A2"), [10, 20])
    excel.fill(Cells("B1:B3", 2), [0.3] * 3)
    got = excel.call("PIVOT_PREDICT", Cells("A:A"), Cells("B:B", 2), 0.4, 0.975)
    assert server.calls[-1][:2] == [[[10], [20], [None], [None]], [[0.3]] * 3 + [[None]]]
    assert got == [[UPPER], [pytest.approx(20.979982, abs=1e-6)], [""], [""]]


def test_columns_that_start_on_different_rows_are_still_unequal(excel):
    excel.fill(Cells("A1:B3"), [[10, 0.3]] * 3)
    got = excel.call("PIVOT_PREDICT", Cells("A:A"), Cells("B2:B1048576"), 0.4, 0.975)
    assert got == Error("#N/A")


def test_log_of_a_whole_column_ends_on_its_next_row(excel):
    excel.fill(Cells("A1:A4"), ["reading", 10.1, 9.9, 10.2])
    verdicts = [row[7] for row in excel.call("PIVOT_LOG", Cells("A:A"), 0.3)]
    assert verdicts == ["", "LEARNING", "OK", "OK", "NEXT"]


def test_result_fills_an_array_formula_that_is_longer_than_the_readings(excel):
    excel.fill(Cells("A1"), 10)
    excel.caller = Cells("C1:C6")
    assert excel.call("PIVOT_PREDICT", Cells("A:A"), *EXAMPLE[1:]) == [[UPPER]] + [[""]] * 5


def test_range_in_pieces_is_refused_rather_than_partly_read(excel):
    excel.fill(Cells("A1:A5"), [1, 2, 3, 4, 5])
    pieces = Cells("A1:A3,A5")
    assert excel.call("PIVOT_NEXT", pieces, 0.5) == Error("#VALUE!")
    assert "A1:A3,A5 is in several pieces" in excel.call("PIVOT_WHY", "PIVOT_NEXT", pieces, 0.5)


def test_long_text_is_cut_in_an_array_and_whole_alone(excel, server, monkeypatch):
    excel.call("PIVOT_VERSION")
    monkeypatch.setattr(server, "call", lambda *_: [[1, "x" * 300], [2, "y" * 255]])
    assert excel.call("PIVOT_LOG", 1) == [[1, "x" * 252 + "..."], [2, "y" * 255]]
    monkeypatch.setattr(server, "call", lambda *_: "x" * 300)
    assert excel.call("PIVOT_NOISE_TABLE", 1) == "x" * 300


def fail_once(monkeypatch, server, method, error):
    def fail(*_):
        monkeypatch.undo()
        raise error

    monkeypatch.setattr(server, method, fail)


def test_one_server_is_kept_and_started_again_when_it_dies(excel, server, monkeypatch):
    assert [excel.call("PIVOT_PREDICT", *EXAMPLE) for _ in range(3)] == [UPPER] * 3
    assert server.starts == 1
    fail_once(monkeypatch, server, "call", SERVER_GONE)
    assert excel.call("PIVOT_PREDICT", *EXAMPLE) == UPPER
    assert server.starts == 2


def test_exception_in_python_is_an_error_cell_and_no_restart(excel, server, monkeypatch):
    excel.call("PIVOT_VERSION")
    exception = ComError(0x80004005 - 2**32, 'MemoryError\n  File "udfs.py", line 1')
    fail_once(monkeypatch, server, "call", exception)
    assert excel.call("PIVOT_PREDICT", *EXAMPLE) == Error("#VALUE!")
    fail_once(monkeypatch, server, "call", exception)
    assert excel.call("PIVOT_WHY", "PIVOT_PREDICT", *EXAMPLE) == "MemoryError"
    assert server.starts == 1


def test_failed_start_is_explained_and_not_repeated_for_every_cell(excel, server, monkeypatch):
    now = datetime(2026, 1, 1, 12)
    excel.app.freeze_clock(now)
    monkeypatch.setattr(server, "load", lambda _: False)
    assert excel.call("PIVOT_PREDICT", *EXAMPLE) == Error("#NAME?")
    monkeypatch.undo()
    why = excel.call("PIVOT_WHY", "PIVOT_PREDICT", *EXAMPLE)
    assert "Cannot load" in why
    assert why.endswith("pivot-predict doctor excel")
    assert server.starts == 0
    excel.app.freeze_clock(now + timedelta(seconds=31))
    assert excel.call("PIVOT_PREDICT", *EXAMPLE) == UPPER


def test_python_of_another_version_gives_no_results(excel, monkeypatch):
    monkeypatch.setattr(udfs, "PIVOT_VERSION", lambda: "99.0")
    assert excel.call("PIVOT_PREDICT", *EXAMPLE) == Error("#NAME?")
    assert "but Python has 99.0" in excel.call("PIVOT_WHY", "PIVOT_PREDICT", *EXAMPLE)
