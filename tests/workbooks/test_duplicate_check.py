import math
import random

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

from pivot_predict import udfs
from tests.workbooks.checks import EDITIONS, Pairs, opened

pytestmark = pytest.mark.office
Z95 = stats.norm.ppf(0.975)
R, RCV = "repeatability limit", "reference change value"


@pytest.fixture(scope="module")
def both(office, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pairs")
    with (
        opened(office, folder, Pairs, "formulas", 40) as formulas,
        opened(office, folder, Pairs, "addin", 40) as addin,
    ):
        yield {"formulas": formulas, "addin": addin}


@pytest.fixture(params=EDITIONS)
def sheet(both, request):
    yield both[request.param]
    assert both[request.param].errors() == []


def verdicts(pairs):
    return [pair.verdict for pair in pairs]


def test_two_labs_only_type_their_certificates(office, tmp_path):
    with opened(office, tmp_path, Pairs, "formulas", 5) as sheet:
        sheet.book.write("B11", [["Gauge", 50.0012, 0.0003, 2, 50.0005, 0.0004, 2]])
        assert "ACTION En = -1.40 -0.0007 50.00070 50.00170" in sheet.printed(tmp_path)  # 3, 4, 5


def test_en_takes_u_as_stated_unless_its_k_is_for_another_probability(sheet):
    ks = [(None, 0.3), (2, 0.3), (1.96, 0.3), (2.13, 0.3), (1, 0.15), (3, 0.45), (2.58, 0.387)]
    pairs = sheet.fill([(10, u, k, 10.4, 0.4, 2) for k, u in ks], criterion="En")
    assert [pair.score for pair in pairs] == approx([0.8] * 7)
    assert ["converted to k = 2" in pair.note for pair in pairs] == [False] * 4 + [True] * 3


def test_a_difference_equal_to_the_limit_passes(sheet):
    assert verdicts(sheet.fill([(10.2, 10.5), (10.2, 10.51)], criterion=R, r=0.3)) == [
        "OK",
        "ACTION",
    ]
    on_and_past = [(100.1, 0.03, 2, x, 0.04, 2) for x in (100.15, 100.05, 100.1501)]
    assert verdicts(sheet.fill(on_and_past, criterion="En")) == ["OK", "OK", "ACTION"]


def test_the_repeatability_limit_is_2_8_sd_or_a_share_of_the_mean(sheet):
    [pair] = sheet.fill([(10, 10.27)], criterion=R, sd1=0.1)
    assert pair[:5] == ("OK", approx(27 / 28), approx(0.27), approx(9.72), approx(10.28))
    for settings in ({"cv1": 0.05}, {"r_percent": 0.14, "sd1": 5}):
        inside, outside = sheet.fill([(93, 106.9), (107, 92.9)], criterion=R, **settings)
        assert (inside.verdict, outside.verdict) == ("OK", "ACTION")
        assert (inside.upper, outside.lower) == approx((107, 93))  # 14 apart about 100


def test_the_reference_change_value_is_log_normal(sheet, tmp_path):
    ratio = math.exp(Z95 * math.sqrt(2 * (math.log(1 + 0.03**2) + math.log(1 + 0.1**2))))
    pairs = sheet.fill(
        [(80, 106), (80, 107), (80, 59), (80, 130)], criterion=RCV, cv1=0.03, cvi=0.1
    )
    assert verdicts(pairs) == ["OK", "WARNING", "WARNING", "ACTION"]
    assert pairs[0][1:5] == approx((26 / 80, 26, 80 / ratio, 80 * ratio))
    assert f"{100 / ratio - 100:.1f}% for a fall and +{100 * ratio - 100:.1f}%" in sheet.book.value(
        "F3"
    )
    assert "OK +32.5% 26" in sheet.printed(tmp_path)


def test_probability_uses_u_over_k_and_else_the_sd(sheet):
    rows = [(10, 0.6, 2, 11.2, 1.2, 3), (10, 0, None, 10.5, None, None), (10, 12)]
    certified, exact, plain = sheet.fill(rows, criterion="probability", sd1=0.3, sd2=0.4)
    assert certified[:5] == approx(("WARNING", 2.4, 1.2, 10 - Z95 / 2, 10 + Z95 / 2))
    assert exact[:2] == approx(("OK", 1.25))
    assert plain[:2] == approx(("ACTION", 4))
    assert sheet.book.read("N5:N8") == [["1 OK"], ["1 WARNING"], ["1 ACTION"], ["0 not judged"]]


@pytest.mark.parametrize(
    ("settings", "first", "second"),
    [
        ({"sd1": 0.4}, 0.4, None),
        ({"sd1": 0.4, "df": 4}, "normal(0.4, df=4)", None),
        ({"cv1": 0.02, "cv2": 0.05}, "cv(2%)", "cv(5%)"),
        ({"cv1": 0.03, "df": 19, "warning": 0.9, "action": 0.99}, "cv(3%, df=19)", None),
    ],
)
def test_a_full_sheet_equals_the_functions(sheet, settings, first, second):
    x1, x2 = np.random.default_rng(3).normal(10, 0.8, (2, 40)).round(2).tolist()
    x2[-1] *= 1000  # a gross typo
    levels = settings.get("warning"), settings.get("action")
    pairs = sheet.fill(list(zip(x1, x2, strict=True)), criterion="probability", **settings)
    assert [[p.verdict] for p in pairs] == udfs.PIVOT_CHECK(x1, first, second, x2, *levels)
    assert set(verdicts(pairs)) == {"OK", "WARNING", "ACTION"}
    np.testing.assert_allclose(
        [[p.score] for p in pairs], udfs.PIVOT_Z(x1, first, second, x2), rtol=1e-9, atol=1e-12
    )
    np.testing.assert_allclose(
        [p[3:5] for p in pairs], udfs.PIVOT_INTERVAL(x1, first, second, levels[0]), rtol=1e-11
    )


def test_the_addin_edition_takes_any_noise(both):
    sheet = both["addin"]
    pairs = sheet.fill([(10, 10.7), (10, 10.8), (10, 11.1)], sd1="uniform(0.5)")
    assert verdicts(pairs) == ["OK", "WARNING", "ACTION"]
    assert pairs[0].upper == approx(11 - math.sqrt(0.05))  # the difference is triangular on ±1
    [pair] = sheet.fill([(10, 10.7)], sd1="unifrom(0.5)")
    assert pair[:2] == ("", "")
    assert "Did you mean uniform?" in sheet.notice
    assert sheet.errors() == []


def test_a_blank_is_never_zero(sheet):
    rows = [
        (0, 1, 2, None, 1, 2),
        (None, 1, 2, 0, 1, 2),
        (0, None, 2, 0, 1, 2),
        (0, 1, 2, 0, " ", 2),
        (0, 1, 2, 0, 1, 2),
    ]
    for criterion in ("En", "probability"):
        pairs = sheet.fill(rows, criterion=criterion)
        assert verdicts(pairs) == ["", "", "", "", "OK"]
        assert [pair.score for pair in pairs] == ["", "", "", "", 0]
        assert all("Enter" in pair.note for pair in pairs[:4])
        assert pairs[0].upper > 1  # where the second should fall
        assert sheet.book.value("N8") == "4 not judged"


@pytest.mark.parametrize("criterion", ["En", "probability"])
def test_a_bad_cell_gives_words_and_spoils_no_other_row(sheet, criterion):
    good = [10, 1, 2, 11, 1, 2]
    bad = [
        (0, "n/a"),
        (3, "<0.5"),
        (0, "1,234"),
        (3, 1e300),
        (1, -1),
        (1, 1e-200),
        (4, "5%"),
        (2, 0),
        (5, "k=2"),
    ]
    rows = [[*good[:at], cell, *good[at + 1 :]] for at, cell in bad]
    sheet.fill(
        [*rows, (10, 0, 2, 11, 0, 2), good, good, (" 10,0", 1, 2, "11", 1, 2)], criterion=criterion
    )
    sheet.book.type("C21", "=1/0")
    sheet.book.type("G22", "=TRUE()")
    *spoiled, text = sheet.results(13)
    assert {pair[:5] for pair in spoiled} == {("INVALID", "", "", "", "")}
    assert all(pair.note for pair in spoiled)
    assert (text.verdict, text.difference) == ("OK", 1)
    sheet.book.clear("C21:G22")


def test_a_cv_refuses_what_it_cannot_describe(sheet):
    pairs = sheet.fill([(0, 1), (1, -1), (5, 1, 2, 5, None, None)], cv1=0.05)
    assert verdicts(pairs) == ["INVALID", "INVALID", ""]
    assert "Enter both U" in pairs[2].note


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"criterion": "zeta"}, "Criterion is zeta"),
        ({"sd1": 0}, "SD is 0"),
        ({"cv1": 3}, "CV is 3"),
        ({"sd1": 1, "cv2": 0.1}, "Both an SD and a CV"),
        ({"sd1": 1, "warning": 95}, "such as 95%"),
        ({"sd1": 1, "warning": 0.999}, "below the action level"),
        ({"sd1": 1, "sd2": 2, "df": 5}, "Degrees of freedom go with one"),
        ({"criterion": R}, "Enter the repeatability limit"),
        ({"criterion": R, "r": 1, "r_percent": 0.1}, "Keep one"),
        ({"criterion": RCV, "cv1": 0.03}, "within-subject CV"),
    ],
)
def test_a_bad_setting_withholds_every_result(sheet, settings, said):
    assert sheet.fill([(10, 1, 2, 11, 1, 2)], **settings) == [("",) * 6]
    assert said in sheet.notice


def test_an_error_in_any_setting_is_explained(sheet):
    sheet.fill([(10, 11)], sd1=1)
    for cell in sheet.CELLS.values():
        sheet.book.type(cell, "=NA()")
        assert "is an error" in sheet.notice
        assert sheet.errors() == [f"Pairs.{cell}"]
        sheet.book.clear(cell)


def test_a_formula_of_ones_own_can_test_and_count_the_verdicts(sheet):
    sheet.fill([(10, 10.1), (10, 13)], sd1=0.3)
    sheet.book.type("P1", '=COUNTIF(I11:I50,"ACTION")+(I12="ACTION")+MATCH("ACTION",I11:I50,0)')
    assert sheet.book.value("P1") == 4
    sheet.book.clear("P1")


def test_an_empty_sheet_says_where_to_type(sheet):
    sheet.fill([])
    assert "Type your first pair" in sheet.notice


@pytest.mark.parametrize("edition", EDITIONS)
def test_rows_can_be_inserted_deleted_and_sorted(office, tmp_path, edition):
    with opened(office, tmp_path, Pairs, edition, 5) as sheet:
        sheet.fill([(10, 10.1), (10, 13), (10, 11), (10, 10.2)], sd1=0.3)
        sheet.book.delete_rows("Pairs", 11)
        assert verdicts(sheet.results(3)) == ["ACTION", "WARNING", "OK"]
        sheet.book.sort("A11:N13", 5)
        assert verdicts(sheet.results(3)) == ["OK", "WARNING", "ACTION"]
        sheet.book.insert_rows("Pairs", 11)
        assert verdicts(sheet.results(4)) == ["", "OK", "WARNING", "ACTION"]
        sheet.book.write("C11", 10)
        assert "Row 11 has lost formulas" in sheet.notice
        sheet.book.write("C16", 10)
        assert "past No. 5" in sheet.notice
        assert sheet.errors() == []


@pytest.mark.parametrize(
    "settings",
    [
        {"criterion": "probability", "sd2": 0.5},
        {"criterion": "probability", "cv1": 0.05, "df": 3},
        {"criterion": RCV, "cv1": 0.02, "cv2": 0.04, "cvi": 0.05, "warning": 0.9},
        {"criterion": R, "cv1": 0.05},
        {"criterion": "En"},
    ],
)
def test_the_editions_agree_on_untidy_rows(both, settings):
    pick = random.Random(1).choice
    results, us = [9.1, 10, 10.4, 11.3, 14, "10,5"] * 3, [None, None, 0.4, 1, 2] * 4
    cells = [*results, None, 0, -1, "x"], [*us, 0, "x"], [None, None, 1, 2, 2.2, 3]
    rows = [[pick(each) for each in cells * 2] for _ in range(40)]
    formulas, addin = (both[edition].fill(rows, **settings) for edition in EDITIONS)
    assert {"OK", "ACTION", "INVALID", ""} <= set(verdicts(formulas))
    assert addin == [approx(pair) for pair in formulas]
    assert both["formulas"].errors() == both["addin"].errors() == []
