"""The extension in real LibreOffice: what a person typing formulas meets."""

import os
import re
import signal
import time
import zipfile
from pathlib import Path
from statistics import NormalDist, mean, stdev

import pytest

from pivot_predict.worksheet.catalogue import FUNCTIONS
from tests.rigs import require
from tests.rigs.office import require_office, start_office

pytestmark = pytest.mark.office

PREDICT = "=PIVOT_PREDICT(10, 0.3, 0.4, 0.975)"
PREDICTED = pytest.approx(NormalDist(10, 0.5).inv_cdf(0.975))
READINGS = [26.6, 38.5, 34.4, 34, 31, 23.6]
LIMITS = [pytest.approx([16.132, 46.568], abs=5e-4)]  # mean ± t(5) s √(1 + 1/6), to three decimals


@pytest.fixture
def book(office):
    with office.new() as new:
        new.write("A1", [[reading] for reading in READINGS])
        yield new


def result(book, formula):
    book.type("H1", formula)
    return book.value("H1")


def near(expected):
    return expected if isinstance(expected, str) else pytest.approx(expected, rel=1e-5)


def engines(office):
    """The living engine processes in the session that the rig started this office in."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            ours = os.getsid(int(process.name)) == office.process.pid
            if ours and b"libreoffice.engine" in (process / "cmdline").read_bytes():
                found.append(int(process.name))
        except OSError:  # it ended while we looked
            continue
    return found


def soon(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_wizard_has_every_function_with_its_help(office):
    assert office.functions() == {
        name: {"help": each.help, "arguments": [[a.name, a.help] for a in each.arguments]}
        for name, each in FUNCTIONS.items()
    }


def test_bad_row_is_one_real_error_and_blank_row_is_empty(book):
    book.write("B1", [[10], ["abc"], [None], [10]])
    book.write("C1", [[0.3], [0.3], [0.3], [-1]])
    book.type_array("D1:D4", "=PIVOT_PREDICT(B1:B4, C1:C4, 0.4, 0.975)")
    assert book.read("D1:D4") == [[PREDICTED], ["#VALUE!"], [""], ["#NUM!"]]
    assert book.errors("D1:D4") == ["Sheet1.D2", "Sheet1.D4"]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("=ISNA(PIVOT_NEXT(A1:A6, 0.5, A1:A2))", 1),
        ('=IFERROR(PIVOT_PREDICT(10, -1, 1, 0.5), "caught")', "caught"),
        ('=IF(PIVOT_CHECK(10, 0.3, 0.4, 10)="OK", "fine", "not")', "fine"),
        ("=ROUND(INDEX(PIVOT_NEXT_INTERVAL(A1:A6), 1, 2), 3)", 46.568),
        ('=PIVOT_PREDICT(10, PIVOT_NOISE("normal", 0.3), 0.4, 0.975)', PREDICTED),
        ("=PIVOT_DIST(10, 0.3, 0.4, 10, TRUE)", pytest.approx(0.5)),
        ("=PIVOT_DIST(10, 0.3, 0.4, 10, FALSE)", pytest.approx(NormalDist(10, 0.5).pdf(10))),
    ],
)
def test_results_work_with_other_functions(book, formula, expected):
    assert result(book, formula) == expected


def test_single_verdict_can_be_compared_and_counted(book):
    book.type("C1", "=PIVOT_NEXT_CHECK(A1:A6, 500)")
    assert result(book, '=(C1="ACTION") + COUNTIF(C1:C9, "ACTION")') == 2


def test_verdicts_in_an_array_follow_edits_and_can_be_compared_beside_a_bad_row(book):
    book.write("B1", [[10], [20], ["abc"]])
    book.type_array("C1:C3", "=PIVOT_CHECK(10, 0.3, 0.4, B1:B3)")
    assert book.read("C1:C3") == [["OK"], ["ACTION"], ["#VALUE!"]]
    assert result(book, '=IF(C2="ACTION", MATCH("ACTION", C1:C3, 0))') == 2
    book.write("B3", 30)
    assert result(book, '=COUNTIF(C1:C3, "ACTION")') == 2


def test_verdicts_of_a_log_can_be_compared_as_the_manual_says(book):
    book.write("A7", 500)
    book.type_array("I1:Q7", "=PIVOT_LOG(A1:A7, 10)")
    assert result(book, '=P7&""="ACTION"') == 1
    assert result(book, '=SUMPRODUCT(--EXACT(P1:P7, "ACTION"))') == 1
    assert result(book, '=INDEX(PIVOT_LOG(A1:A7, 10), 7, 8)="ACTION"') == 1
    book.type_array("C1:C7", '=INDEX(PIVOT_LOG(A1:A7, 10), 0, 8)&""')
    assert result(book, '=COUNTIF(C1:C7, "ACTION")') == 1


def test_log_wrapped_as_the_manual_says_can_be_compared_in_an_xlsx_file(office, book, tmp_path):
    """There Calc ignores case, and then takes all the texts of a bare PIVOT_LOG for equal."""
    book.write("A7", 500)
    book.type_array("I1:Q9", '=LET(r, PIVOT_LOG(A1:A9, 10), IF(ISTEXT(r), r&"", r))')
    with office.open(book.save(tmp_path / "a.xlsx")) as again:
        again.recalculate()
        for test in 'P7="ACTION"', "P7<>P6", 'P9=""', 'MATCH("ACTION", P1:P9, 0)=7', "ISNUMBER(O7)":
            assert result(again, f"={test}") == 1, test


def test_reference_to_a_blank_cell_means_the_default_where_zero_cannot_be_meant(book):
    book.type_array("C1:D1", "=PIVOT_NEXT_INTERVAL(A1:A6, Z1, Z2, Z3, Z4)")
    assert book.read("C1:D1") == LIMITS
    assert result(book, '=PIVOT_WHY("next_interval", A1:A6, Z1, Z2, Z3, Z4)') == "OK"
    assert "95%" in result(book, '=PIVOT_WHY("PIVOT_NEXT_INTERVAL", A1:A6, 95, Z2)')


def test_zero_is_kept_where_it_can_be_meant(book):
    assert result(book, "=PIVOT_PREDICT(0, 0, 0.5, 0.975)") == pytest.approx(0.5 * 1.959964)


@pytest.mark.parametrize(
    ("call", "blank", "zero"),
    [
        # mean + t(5) s √(1 + 1/6); and with a true value of 0, t(5) s
        ("NEXT(A1:A6, 0.975, Z1, Z2, {})", 46.5676, 2.570582 * stdev(READINGS)),
        ("CHECK(0.1, 0.3, 0.4, {})", "", "OK"),
        ("CHECK({}, 0.3, 0.4, 0.1)", "", "OK"),
        (
            "RISK(10, {}, 20, 5, 5)",
            NormalDist(10, 50**0.5).cdf(0),
            2 * NormalDist(10, 50**0.5).cdf(0),
        ),
        ("Z(1, 0.3, 0.4, {})", "", -2),
        ("NEXT_CHECK(A1:A6, {})", "", "WARNING"),
    ],
)
def test_target_or_judged_reading_that_may_be_blank_is_an_error_with_a_way_out(
    book, call, blank, zero
):
    name, _, arguments = call.format("Z3").partition("(")
    assert result(book, f"=PIVOT_{name}({arguments}") == "#VALUE!"
    way_out = 'IF(A2=0, A2&"", A2)'
    assert way_out in result(book, f'=PIVOT_WHY("{name}", {arguments}')
    guarded = "=PIVOT_" + call.format(way_out.replace("A2", "Z3"))
    assert result(book, guarded) == near(blank)
    book.write("Z3", 0)
    for formula in (guarded, "=PIVOT_" + call.format('"0"')):
        assert result(book, formula) == near(zero)


def test_blank_starting_point_is_zero_unless_guarded(book):
    assert result(book, "=PIVOT_PREDICT(Z1, 0.3, 0.4, 0.5)") == 0
    assert result(book, '=PIVOT_PREDICT(IF(Z1="", "", Z1), 0.3, 0.4, 0.5)') == ""


def test_error_in_a_range_stops_the_call_unless_guarded(book):
    book.type("A3", "=1/0")
    assert result(book, "=PIVOT_NEXT(A1:A6, 0.5)") == "Err:504"
    guarded = 'IF(ISERROR(A1:A8), "#N/A", IF(A1:A8="", "", A1:A8))'
    book.type_array("C1:K8", f"=PIVOT_LOG({guarded}, 10)")
    verdicts = ["LEARNING", "OK", "INVALID", "OK", "OK", "OK", "NEXT", ""]
    assert book.read("J1:J8") == [[verdict] for verdict in verdicts]


def test_true_and_false_work_as_settings_and_exclusions(book):
    book.write("D1", "carry_sd")
    for address, text in ("E1", "TRUE"), ("B2", "TRUE"), ("B3", "FALSE"):
        book.type(address, text)
    book.type_array("G1:O6", "=PIVOT_LOG(A1:A6, 10, D1:E1, B1:B6)")
    assert book.read("N2:N3") == [["EXCLUDED"], ["OK"]]


def test_whole_column_gives_the_result_of_its_used_rows(book):
    book.write("A200000", 30.0)
    readings = [*READINGS, 30]
    upper = mean(readings) + 2.446912 * stdev(readings) * (8 / 7) ** 0.5  # t(6), from tables
    assert result(book, "=PIVOT_NEXT(A:A, 0.975)") == pytest.approx(upper)


def test_saved_workbook_holds_bare_names_and_ods_calculates_again(office, book, tmp_path):
    book.type("H1", PREDICT)
    sheet = zipfile.ZipFile(book.save(tmp_path / "a.xlsx")).read("xl/worksheets/sheet1.xml")
    assert re.findall(rb"<f[^>]*>([^(]*)", sheet) == [b"PIVOT_PREDICT"]
    with office.open(book.save(tmp_path / "a.ods")) as again:
        again.recalculate()
        assert again.value("H1") == PREDICTED


def test_names_are_the_same_in_german(tmp_path):
    require_office()
    german = {"Setup/L10N": {"ooLocale": "de"}, "Office.Linguistic/General": {"UILocale": "de"}}
    with start_office(settings=german) as office, office.new() as book:
        require(book.sheets() == ["Tabelle1"], "needs LibreOffice's German language pack")
        assert result(book, f"=SUMME({PREDICT[1:]})") == PREDICTED
        assert office.functions()["PIVOT_PREDICT"]["help"] == FUNCTIONS["PIVOT_PREDICT"].help
        saved = zipfile.ZipFile(book.save(tmp_path / "a.xlsx"))
        assert b">SUM(PIVOT_PREDICT(" in saved.read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("ending", ["quit", "crash"])
def test_engine_starts_on_first_use_comes_back_and_ends_with_the_office(ending):
    require_office()
    with start_office() as office:
        book = office.new()
        assert result(book, "=1+1") == 2
        assert engines(office) == []
        assert result(book, PREDICT) == PREDICTED
        [first] = engines(office)
        os.kill(first, signal.SIGKILL)
        book.recalculate()
        assert book.value("H1") == PREDICTED
        [second] = engines(office)
        assert second != first
        if ending == "quit":
            office.quit()
        else:
            parent = re.search(r"PPid:\s*(\d+)", Path(f"/proc/{second}/status").read_text())[1]
            os.kill(int(parent), signal.SIGKILL)
            office.process.wait(60)
        assert soon(lambda: engines(office) == [])
