import math

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

from pivot_predict import udfs
from tests.rigs.formulon import Formulon
from tests.workbooks.checks import EDITIONS, Quick, opened

pytestmark = pytest.mark.office
SIX = [26.6, 38.5, 34.4, 34, 31, 23.6]
NOTHING = [""] * 8


@pytest.fixture(scope="module")
def both(office, tmp_path_factory):
    folder = tmp_path_factory.mktemp("quick")
    with (
        opened(office, folder, Quick, "formulas") as formulas,
        opened(office, folder, Quick, "addin") as addin,
    ):
        yield {"formulas": formulas, "addin": addin}


@pytest.fixture(params=EDITIONS)
def sheet(both, request):
    yield both[request.param]
    assert both[request.param].errors() == []


def plotted(sheet, name):
    """A series of the chart, as its points, read off the axis by its printed labels."""
    start, *_, end = (float(label) for [label] in sheet.book.read("Across!A1:A11"))
    for each in ("Curve", "Marks", "Dots"):
        headings, _, _, *rows = sheet.book.read(f"{each}!")
        names = [heading.lower().replace(" ", "_") for heading in headings]
        if f"{name}_y" in names:
            x, y = names.index(f"{name.removesuffix('_off')}_x"), names.index(f"{name}_y")
            return [
                (start + row[x] * (end - start) / 10, row[y]) for row in rows if row[y] != "#N/A"
            ]
    raise KeyError(name)


def test_three_readings_and_a_fourth_are_all_there_is_to_type(office, tmp_path):
    with opened(office, tmp_path, Quick, "formulas") as sheet:
        assert "example" in sheet.notice
        sheet.book.write("B13", [[100.0001], [100.0002], [100.0003]])
        sheet.book.write("J4", 100.001)
        # t = 4.303 and 19.21 for two degrees of freedom, and s = 0.0001.
        page = sheet.printed(tmp_path)
        assert "99.99970 100.00070 Next reading 100.0010" in page
        assert "99.99798 100.00242 Verdict WARNING" in page
        assert "limits are wide" in sheet.notice


def test_the_confidence_interval_is_told_apart_from_the_limits(sheet):
    found = sheet.fill(SIX, next=40)
    assert found.warning == approx([16.132, 46.568], abs=5e-4)  # printed to three decimals
    assert found.confidence == approx([25.598, 37.102], abs=5e-4)
    assert "holds the next only 62%" in sheet.book.value("D8")
    t = (40 - np.mean(SIX)) / np.std(SIX, ddof=1) / math.sqrt(7 / 6)
    assert (found.verdict, found.chance) == ("OK", approx(2 * stats.t.sf(t, 5)))


@pytest.mark.parametrize(
    ("readings", "settings", "noise"),
    [
        (SIX[:2], {}, None),
        (SIX[:1], {"sd": 4}, 4),
        (SIX[:1], {"sd": 4, "df": 9}, "normal(4, df=9)"),
        (SIX, {"sd": 4, "df": 9, "warning": 0.9, "action": 0.99}, "normal(4, df=9)"),
        (SIX, {"cv": 0.15}, "cv(15%)"),
        (SIX, {"cv": 0.15, "df": 3}, "cv(15%, df=3)"),
        ([10.0000001], {"cv": 2e-7}, "cv(0.00002%)"),
        (SIX, {"cv": "?"}, "cv(?)"),
        (np.random.default_rng(1).normal(1e6, 1e-2, 100).tolist(), {}, None),
    ],
)
def test_results_equal_the_functions(sheet, readings, settings, noise):
    warning, action = settings.get("warning"), settings.get("action", 0.9973)
    [limits] = udfs.PIVOT_NEXT_INTERVAL(readings, warning, noise)
    [outer] = udfs.PIVOT_NEXT_INTERVAL(readings, action, noise)
    [confidence] = udfs.PIVOT_MEAN_INTERVAL(readings, warning, noise)
    expected = udfs.PIVOT_NEXT(readings, 0.5, noise)
    found = sheet.fill(readings, **settings)
    near = 1e-7 * (limits[1] - limits[0])
    assert found.numbers[:-1] == approx([*limits, *outer, expected, *confidence], abs=near, rel=0)
    assert (found.verdict, found.chance) == ("", "")  # a blank is not a reading of 0
    for x, verdict in [
        (limits[0] + 10 * near, "OK"),
        (limits[0] - 10 * near, "WARNING"),
        (outer[1] - 10 * near, "WARNING"),
        (outer[1] + 10 * near, "ACTION"),
    ]:
        sheet.settle(settings | {"next": x})
        assert sheet.results().verdict == verdict
    x, height = np.transpose(plotted(sheet, "curve"))
    found_at = udfs.PIVOT_NEXT_DIST(readings, x.tolist(), False, noise)
    density = np.array([0 if y == "#NUM!" else y for [y] in found_at])  # at 0, under a CV
    np.testing.assert_allclose(height, density / density.max(), atol=1e-6)
    drawn = [plotted(sheet, side)[0][0] for side in ("lower", "upper")]
    assert drawn == approx(found.warning, abs=10 * near, rel=0)


def test_the_addin_edition_takes_any_noise(both):
    sheet = both["addin"]
    found = sheet.fill([10], sd="uniform(0.5)", next=11.1)
    assert found.warning == approx([9 + math.sqrt(0.05), 11 - math.sqrt(0.05)])  # a triangle on ±1
    assert found.verdict == "ACTION"
    x, height = np.transpose(plotted(sheet, "curve"))
    np.testing.assert_allclose(height, np.maximum(1 - abs(x - 10), 0), atol=1e-6)
    [limits] = udfs.PIVOT_NEXT_INTERVAL(SIX, None, "t(?, 4)")
    assert sheet.fill(SIX, sd="t(?, 4)").warning == approx(limits)
    for noise, said in [
        ("unifrom(1)", "Did you mean uniform?"),
        ("uniform(1)", "No true value could give"),
    ]:
        assert sheet.fill(SIX, sd=noise, next=30).numbers == NOTHING
        assert said in sheet.notice
        assert sheet.errors() == []


def test_a_typo_in_the_next_reading_does_not_squash_the_plot(sheet):
    found = sheet.fill(SIX, next=3100)
    assert (found.verdict, plotted(sheet, "next")) == ("ACTION", [])
    frame = plotted(sheet, "curve")[-1][0]
    assert found.action[1] < plotted(sheet, "next_off")[0][0] == approx(frame)
    assert frame < 100


def test_points_and_the_tolerance_are_drawn_at_their_true_places(sheet):
    readings = [100.0001, 100.0004, 99.9998]
    sheet.fill(readings, sd=0.0005, lower=90, upper=100.003, next=100.0046)
    assert [x for x, _ in plotted(sheet, "readings")] == approx(readings, abs=1e-9)
    drawn = [plotted(sheet, name)[0][0] for name in ("next", "upper_tolerance", "upper_guard")]
    assert drawn == approx([100.0046, 100.003, sheet.decision[2]], abs=1e-9)
    assert plotted(sheet, "lower_tolerance") == plotted(sheet, "next_off") == []
    sheet.fill([10] * 50 + [20], sd=0.1)
    assert plotted(sheet, "readings_off")[0][0] == approx(plotted(sheet, "curve")[-1][0])


S = float(np.std(SIX, ddof=1))
DECISIONS = [  # readings, settings, their noise, and that of one reading
    ([10.36], {"sd": 0.29, "lower": 9, "upper": 11}, 0.29, 0.29),
    ([10.36], {"sd": 0.36, "lower": 9, "upper": 11}, 0.36, 0.36),  # hardly any room
    ([0.4], {"sd": 0.1, "lower": 0, "risk": 0.01}, 0.1, 0.1),
    ([-0.4], {"sd": 0.1, "df": 4, "upper": 0, "risk": 0.5}, *["normal(0.1, df=4)"] * 2),
    (SIX, {"lower": 5, "upper": 55}, None, f"normal({S}, df=5)"),
    (SIX, {"cv": 0.15, "lower": 15, "upper": 50}, "cv(15%)", "cv(15%)"),
    (SIX, {"cv": 0.15, "lower": 0, "upper": 50}, "cv(15%)", "cv(15%)"),
]


def assert_decisions_equal_the_functions(sheet):
    for readings, settings, noise, of_one in DECISIONS:
        limits = settings.get("lower"), settings.get("upper")
        sheet.fill(readings, **settings)
        risk, *band, said = sheet.decision
        assert risk == approx(udfs.PIVOT_RISK(readings, *limits, noise), rel=1e-9)
        expected = np.ravel(udfs.PIVOT_GUARD(*limits, of_one, None, settings.get("risk")))
        assert [x == "" for x in band] == [x is None for x in limits]
        assert [x for x in band if x != ""] == approx(expected, abs=1e-9)
        assert f"at most {100 * settings.get('risk', 0.05):g}%" in said
    sheet.fill([10], sd=0.37, lower=9, upper=11)
    risk, *band, said = sheet.decision
    assert (risk, band) == (approx(2 * stats.norm.sf(1 / 0.37 / 2**0.5)), ["", ""])
    assert "No guard band" in said


def test_the_risk_and_the_guard_band_equal_the_functions(sheet):
    assert_decisions_equal_the_functions(sheet)


def test_so_they_do_under_excels_rules(tmp_path):
    with opened(Formulon(), tmp_path, Quick, "formulas") as sheet:
        assert "example" in sheet.notice
        assert_decisions_equal_the_functions(sheet)
        found = sheet.fill(SIX, next=48)
        assert (found.warning, found.verdict) == (approx([16.132, 46.568], abs=5e-4), "WARNING")
        assert plotted(sheet, "next")[0][0] == approx(48)
        assert sheet.fill([*SIX, True], next=48).numbers == NOTHING


def test_the_addin_edition_guards_against_any_stated_noise(both):
    sheet = both["addin"]
    sheet.fill([10.36], sd="uniform(1)", upper=11, risk=0.02)
    assert sheet.decision[:3] == [approx(1.36**2 / 8), "", approx(9.4)]  # a triangle on ±2
    sheet.fill(SIX, sd="t(?, 4)", upper=60)
    assert sheet.decision[2:] == ["", "No guard band: it needs noise text with no ?."]


def test_a_reading_out_of_tolerance_is_action_even_inside_the_limits(sheet):
    assert sheet.fill(SIX, upper=40, next=40).verdict == "OK"
    found = sheet.fill(SIX, upper=40, next=40.1)
    assert (found.verdict, found.why[:25]) == ("FAIL", "Above the upper tolerance")
    assert sheet.fill([], lower=1, next=0).verdict == "FAIL"
    sheet.fill(SIX, lower=25)
    assert "outside the tolerance" in sheet.notice


def test_typing_over_a_result_raises_a_notice(office, tmp_path):
    with opened(office, tmp_path, Quick, "formulas") as sheet:
        sheet.book.write("J9", 0.01)
        assert "typed over" in sheet.notice


def test_gaps_and_numbers_as_text_change_nothing(sheet):
    clean = sheet.fill([10.2, 0, 1000.5], next=0)
    assert clean.verdict == "OK"
    assert sheet.fill(["10,2", None, 0, " ", "1,000.5"], next="0,0") == clean


@pytest.mark.parametrize(
    ("readings", "settings", "said"),
    [
        ([], {}, "Type or paste"),
        ([], {"sd": 1}, "Type or paste"),
        ([5], {}, "Add another"),
        ([5, 5, 5], {}, "all the same"),
        *(([x, 5, 6], {}, "No. 1 is not") for x in ("n/a", "pending", "BLQ", "ca. 10", "Mass")),
        ([5, 6, "<0.2"], {}, "No. 3 is not"),
        ([5, 6, "lost"], {}, "No. 3 is not"),
        ([5, 1e300], {}, "No. 2 is not"),
        ([5, 0, 6], {"cv": 0.1}, "zero or less"),
        ([1, 1e9], {"cv": "?"}, "too"),
        ([5, 6] * 50 + [7], {}, "past No. 100"),
        (SIX, {"sd": 0}, "SD is 0"),
        (SIX, {"cv": 3}, "CV is 3"),
        (SIX, {"sd": 1, "cv": 0.1}, "Keep one"),
        (SIX, {"df": 4}, "Degrees of freedom go with"),
        (SIX, {"lower": 50, "upper": 20}, "must be below the upper"),
        (SIX, {"upper": "abc"}, "Upper tolerance is abc"),
        (SIX, {"upper": 50, "risk": 0.95}, "such as 5%"),
        (SIX, {"warning": 95}, "such as 95%"),
    ],
)
def test_what_cannot_be_judged_gets_words_and_no_number(sheet, readings, settings, said):
    found = sheet.fill(readings, next=5, **settings)
    assert (found.numbers, found.verdict) == (NOTHING, "")
    assert said in sheet.notice


def test_an_error_in_any_cell_is_explained(sheet):
    sheet.fill(SIX, next=30)
    for cell in ["B14", *sheet.CELLS.values()]:
        sheet.book.type(cell, "=1/0")
        found = sheet.results()
        assert (found.verdict, found.chance) == ("INVALID" if cell == "J4" else "", "")
        assert sheet.notice or found.why
        assert sheet.errors() == [f"Check.{cell}"]
        sheet.book.clear(cell)


def test_a_next_reading_that_cannot_be_one_is_invalid(sheet):
    for typed, said in [("n/a", "not a usable number"), (-1, "zero or less")]:
        found = sheet.fill(SIX, cv=0.2, next=typed)
        assert (found.verdict, found.chance) == ("INVALID", "")
        assert said in found.why


def test_readings_pasted_across_are_not_dropped_in_silence(sheet):
    sheet.fill([], sd=1, next=30)
    sheet.book.write("B13", [SIX])
    assert sheet.results().numbers == NOTHING
    assert "one cream column" in sheet.notice


@pytest.mark.parametrize("edition", EDITIONS)
def test_the_next_reading_can_be_cut_and_pasted_under_the_others(office, tmp_path, edition):
    with opened(office, tmp_path, Quick, edition) as sheet:
        sheet.fill(SIX[:-1], next=SIX[-1])
        sheet.book.move("J4", "B18")
        assert sheet.results().verdict == ""
        sheet.book.write("J4", 48)
        assert sheet.results().warning == approx([16.132, 46.568], abs=5e-4)
        sheet.book.insert_column("Check", 10)  # between the label and its cell
        sheet.book.type("P1", '=COUNTIF(K5,"WARNING")+(K5="WARNING")')
        assert sheet.book.value("P1") == 2


def test_readings_at_odds_with_the_stated_sd_raise_a_notice(sheet):
    sheet.fill([10.1, 9.9, 10.2], sd=0.1)
    assert sheet.notice == ""
    sheet.fill([10.1, 9.9, 102], sd=0.1)
    assert "scatter more" in sheet.notice


@pytest.mark.parametrize("edition", EDITIONS)
def test_rows_can_be_inserted_deleted_and_sorted(office, tmp_path, edition):
    with opened(office, tmp_path, Quick, edition) as sheet:
        before = sheet.fill(SIX, next=30)
        sheet.book.sort("A13:B18", 1)
        sheet.book.delete_rows("Check", 13)
        assert sheet.book.value("B7") == 5
        sheet.book.insert_rows("Check", 13, 2)
        sheet.book.write("B13", min(SIX))
        assert sheet.results().numbers == approx(before.numbers)
        assert sheet.errors() == []
