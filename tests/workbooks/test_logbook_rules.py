"""In real LibreOffice, a logbook shows what PIVOT_LOG gives. Nothing forces a recalculation."""

from dataclasses import replace

import pytest

from pivot_predict.workbooks.logbook.build import needs_addin
from pivot_predict.workbooks.logbook.content import Logbook
from pivot_predict.worksheet.text import number_in
from tests.cases import difference
from tests.workbooks.logbooks import CASES, TREND, Desk, content_of, random_log

pytestmark = pytest.mark.office
EDITIONS = ("formulas", "addin")
STEADY = [10.1, 9.9, 10.05, 9.95, 10.0, 10.08, 9.93, 10.02]


@pytest.fixture(scope="module")
def desk_for(office, tmp_path_factory):
    """A blank logbook of the layout that some content needs, with that content typed in."""
    desks, folder = {}, tmp_path_factory.mktemp("logbooks")

    def typed(content, edition="formulas"):
        key = content.drifts, content.has("sigma"), edition
        if key not in desks:
            blank = Logbook(
                settings=TREND if content.drifts else {},
                reading=[None],
                sigma=[1.0] if content.has("sigma") else [],
            )
            desks[key] = Desk(office, folder / f"{len(desks)}.xlsx", blank, edition)
            if content.has("sigma"):
                desks[key].paste("SD or noise", [None])
        desks[key].enter(content)
        return desks[key]

    yield typed
    for desk in desks.values():
        desk.book.close()


@pytest.mark.parametrize(
    ("name", "edition"),
    [
        (name, edition)
        for edition in EDITIONS
        for name, case in CASES.items()
        if edition == "addin" or not needs_addin(content_of(case))
    ],
)
def test_reference_case(desk_for, name, edition):
    case = CASES[name]
    content = content_of(case)
    desk = desk_for(content, edition)
    expected = [[None, *row[1:]] if row[0] == "" else row for row in case["expect"]]
    assert difference(desk.results(len(expected)), expected, case["tol"]) is None
    assert desk.disagreement_with(content) is None  # the notes too
    assert desk.errors() == []


def test_formulas_leave_only_three_reference_cases_to_the_addin():
    left = {name for name, case in CASES.items() if needs_addin(content_of(case))}
    assert left == {"sd-per-row", "previous-known-sd", "previous-learned-sd"}


@pytest.mark.parametrize("drifts", [False, True])
@pytest.mark.parametrize(
    ("edition", "seed"),
    [*(("formulas", seed) for seed in range(24)), *(("addin", s) for s in range(4))],
)
def test_untidy_random_log(desk_for, edition, seed, drifts):
    content = random_log(seed, drifts=drifts)
    desk = desk_for(content, edition)
    assert desk.disagreement_with(content) is None
    assert desk.errors() == []


@pytest.mark.parametrize("typo", [101.0, 1.01])
def test_first_five_are_found_across_gaps_restarts_and_lots(desk_for, typo):
    lot = [None, None, typo, "n/a", 9.9, None, "<1", *STEADY[2:5], typo, None, *STEADY]
    labels = [label if row == 0 else None for label in "AB" for row in range(len(lot))]
    content = Logbook(reading=lot * 2, lot=labels)
    assert desk_for(content).disagreement_with(content) is None


@pytest.mark.parametrize("edition", EDITIONS)
@pytest.mark.parametrize("first", ["failed", "Reading", "#DIV/0!"])
def test_first_entry_is_never_taken_for_a_heading(desk_for, first, edition):
    desk = desk_for(Logbook(reading=[first, *STEADY]), edition)
    assert desk.book.value(desk.cell("Verdict", 1)) == "INVALID"


def test_numbers_typed_as_text_are_read_as_the_engine_reads_them(desk_for):
    texts = [
        *(" 10.2", "10,2", "\xa010.2\t", "1,000.2", "1.000,2", "1 000,5", "1'000.5", "1,234,567"),
        *("−3", "+,5", "1e-3", "1,5E+2", "0,123", "1234,567", "10.", "1,234", "-12,345", "1 2"),
        *("1 200", "5%", "1/2", "1-2", "2024-01-05", "10:30", "1.2.3", "1,2,3", "e", "-", "1<2"),
        *("$5", "(5)", "10.2 g", "<0,002", "<= 1", "≥20", ">", "<<1", "< 1,234", "1e999", "--1"),
    ]
    content = Logbook(reading=texts, noise=1.0, target=[0.0] + [None] * (len(texts) - 1))
    assert sum(number_in(text) is not None for text in texts) == 15
    assert desk_for(content).disagreement_with(content) is None


@pytest.mark.parametrize("noise", [None, "normal(0.1, df=60)", "normal(0.1, df=0.5)"])
@pytest.mark.parametrize("typo", [1e4, -1e12, 1e100, 1e200])
def test_gross_typo_keeps_its_z_where_the_tail_area_underflows(desk_for, noise, typo):
    content = Logbook(reading=[*STEADY * 5, typo, 10.0], noise=noise)
    assert desk_for(content).disagreement_with(content) is None


def test_addin_edition_takes_any_noise(desk_for):
    content = Logbook(reading=[*STEADY, 12.0], noise="t(0.1, 4)")
    desk = desk_for(content, "addin")
    assert desk.disagreement_with(content) is None
    assert desk.beside("Latest verdict") == ["ACTION"]
    assert "7 OK" in desk.book.value("Log!A8")


@pytest.mark.parametrize("edition", EDITIONS)
@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ({"sd": -1}, "SD is -1, but must be a number above 0"),
        ({"sd": "0,1"}, "SD is 0,1, but must be"),
        ({"cv": 3}, "CV is 3, but must be above 0% and under 100%"),
        ({"warning": 95}, "Warning level is 95, but must be"),
        ({"warning": 0.999}, "must be below the action level"),
        ({"sd": 0.1, "cv": 0.03}, "stated twice"),
        ({"df": 9}, "needs an SD or a CV"),
        ({"sd": 0.1, "floor": 0.01}, "needs a CV"),
        ({"side": "left"}, "must be both, upper or lower"),
        ({"freeze": 1}, "at least 2 readings"),
        ({"sd": 0.1, "target_sigma": 0.1}, "a target"),
    ],
)
def test_bad_setting_gives_a_message_and_no_limits(desk_for, edition, cells, said):
    desk = desk_for(Logbook(reading=STEADY), edition)
    desk.set(**cells)
    assert said in desk.notice
    assert {cell for row in desk.results(9) for cell in row[1:]} == {""}
    assert desk.beside("Warning limits", "DF") == ["", ""]
    assert desk.book.errors("Log!") == desk.book.errors("Settings!") == []


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (Logbook(target=[None, "ten"]), "The target of No. 2 is not a number"),
        (Logbook(target=[10.0, 0.0], noise="3%"), "The target of No. 2 is not a number"),
        (Logbook(exclusion=[None, "#N/A"]), "The reason to exclude of No. 2"),
        (Logbook(date=[45000.0, "soon"], settings=TREND), "The date of No. 2"),
        (Logbook(target=[10.0], settings={"target_sigma": 0.1}), "an SD or a CV that is known"),
    ],
)
def test_bad_column_is_named_and_gives_no_limits(desk_for, content, said):
    desk = desk_for(replace(content, reading=STEADY))
    assert said in desk.notice
    assert desk.beside("Warning limits", "DF") == ["", ""]


@pytest.mark.parametrize("edition", EDITIONS)
@pytest.mark.parametrize("noise", [None, "cv(1%)"])
def test_limit_meets_the_tolerance_on_the_date_forecast(desk_for, edition, noise):
    readings = [x + 0.05 * day for day, x in enumerate(STEADY * 2)]
    dates = [45000.0 + 7 * day for day in range(16)]
    content = Logbook(reading=readings, date=dates, noise=noise, settings=TREND)
    desk = desk_for(replace(content, lower_tolerance=5.0, upper_tolerance=12.0), edition)
    never, date = desk.beside("Limit reaches", "DF")
    assert never == "not in sight"
    assert date > dates[-1]
    desk.paste("Date", [date], entry=17)
    assert desk.beside("Warning limits", "F") == [pytest.approx(12.0, abs=1e-9)]
    desk.set(lower_tolerance=None, upper_tolerance=10.5)
    assert desk.beside("Limit reaches", "DF") == ["none set", "already"]
