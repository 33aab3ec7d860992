import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pivot_predict.stats.log import guessing, rules
from pivot_predict.stats.log.result import COLUMNS
from tests import cases
from tests.logs import judge_cells
from tests.stats.log.random_logs import random_case
from tests.stats.log.reference import Case, Reference


def judged(case, rows=None):
    readings, sigma, _, *columns = (
        each[:rows] if isinstance(each, list) else each for each in case.arguments()
    )
    return judge_cells(readings, sigma, case.settings, *columns)


def numbers(log):
    return np.column_stack([getattr(log, name) for name in COLUMNS[:7]])


def assert_equals_reference(case):
    log, expected = judged(case), Reference(case).rows()
    assert log.verdict.tolist() == [row[7] for row in expected]
    table = np.array([row[:7] for row in expected], float)
    table[np.isinf(table)] = np.nan
    vouched = ~(np.isnan(table) & (np.abs(numbers(log)) > 37))  # the reference's tail underflows
    np.testing.assert_allclose(numbers(log)[vouched], table[vouched], rtol=1e-7, atol=1e-8)
    assert all(log.note[~np.isin(log.verdict, ["OK", "NEXT", ""])])


def as_case(readings, sigma=None, settings=None, exclude=None, lot=None, target=None, times=None):
    noises = {
        "normal(0.12, df=9)": {"sd": 0.12, "df": 9},
        "cv(3%)": {"sd": np.sqrt(np.log1p(0.03**2)), "cv": True},
        "3%": {"sd": np.sqrt(np.log1p(0.03**2)), "cv": True},
        "cv(?)": {"cv": True},
    }
    readings = [x.replace(",", ".") if isinstance(x, str) else x for x in readings]
    noise = noises[sigma] if isinstance(sigma, str) else {"sd": sigma}
    columns = {"exclude": exclude, "lot": lot, "target": target, "times": times}
    return Case(readings, settings=dict(settings or []), **noise, **columns)


@pytest.mark.parametrize(
    "sample", cases.load("log") + cases.load("log_settings"), ids=lambda sample: sample["id"]
)
def test_the_reference_itself_gives_the_reference_cases(sample):
    rows = Reference(as_case(*sample["args"])).rows()
    cells = [[*(cell if cell == cell else "" for cell in row), ""] for row in rows]
    assert cases.difference(cells, sample["expect"], sample["tol"]) is None


@pytest.mark.parametrize("first", range(0, 1200, 200))
def test_untidy_logs_equal_the_row_by_row_reference(first):
    for seed in range(first, first + 200):
        print(seed)
        assert_equals_reference(random_case(seed))


@pytest.mark.parametrize("seed", range(2000, 2008))
def test_logs_longer_than_a_block_equal_the_reference(seed):
    assert_equals_reference(random_case(seed, guessing.SHORTEST_BLOCK + 150))


@pytest.mark.parametrize("length", [1, 7])
def test_the_length_of_a_block_changes_nothing(monkeypatch, length):
    logs = [random_case(seed) for seed in range(3000, 3080)]
    whole = [judged(case) for case in logs]
    monkeypatch.setattr(guessing, "SHORTEST_BLOCK", length)
    monkeypatch.setattr(guessing, "LONGEST_BLOCK", length)
    for case, expected in zip(logs, whole, strict=True):
        log = judged(case)
        np.testing.assert_array_equal(numbers(log), numbers(expected))
        assert log.note.tolist() == expected.note.tolist()


@given(st.integers(0, 10**9), st.integers(10, 1500), st.floats(0, 1))
def test_appending_rows_never_changes_an_earlier_one(seed, size, share):
    case, rows = random_case(seed, size), 5 + int(share * (size - 5))
    for column, first in (case.target, 10.0), (case.times, 45_000.0):
        if column:  # a column that is blank so far is one that was not given
            column[0] = first
    early, late = judged(case, rows), judged(case)
    same = ~np.isin(early.verdict, ["NEXT", ""])
    for name in COLUMNS:
        np.testing.assert_array_equal(getattr(early, name)[same], getattr(late, name)[:rows][same])


@pytest.mark.parametrize("sd", [0.01, None])
@pytest.mark.parametrize("pattern", ["drift", "alternating", "step in each lot"])
def test_hostile_logs_equal_the_reference_in_few_tries(monkeypatch, pattern, sd):
    row = np.arange(1200)
    change = {"drift": row, "alternating": row % 2, "step in each lot": row % 100 > 8}[pattern]
    readings = (5 * change + np.random.default_rng(0).normal(0, 0.02, len(row))).tolist()
    tries, decide = [], rules.History.decide
    monkeypatch.setattr(
        rules.History, "decide", lambda *given, **how: tries.append(1) or decide(*given, **how)
    )
    assert_equals_reference(Case(readings, sd, lot=[str(each) for each in row // 100]))
    assert len(tries) < len(row) / 20
