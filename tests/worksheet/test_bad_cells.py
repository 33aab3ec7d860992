"""Every kind of bad cell, sent to every argument of every function."""

import datetime
import math
import random

import pytest

from pivot_predict import udfs
from pivot_predict.cells.values import ERRORS
from pivot_predict.worksheet.catalogue import FUNCTIONS
from tests.cases import difference

UNUSABLE = ["abc", "1,234", "<0.002", "=1+1", "x" * 40_000, "\0", math.nan, math.inf, 10**400]
ODD = [
    None, "", " ", True, False, 0, -0.0, -1, 0.5, 1, 2.5, 95, 1e-320, 1e-160, 1e160,
    1.7e308, -1.7e308,
    "5%", "?", "cv(?)", "t(?, 4)", "uniform(1e-9)", "resolution(1)", "normal(1, df=0.01)",
    datetime.datetime(2024, 2, 29), datetime.time(12), [], [[]], [[1, 2], [3]], [None] * 3,
    [[1.0, 2.0], [3.0, 4.0]], [1.7e308, -1.7e308, 0.0], [5e-324, 0.0, 1e-323],
    ["a", "b"], [True, 1.0],
]  # fmt: skip
ARGUMENTS = [
    pytest.param(function, place, id=f"{function.name}-{argument.name}")
    for function in FUNCTIONS.values()
    for place, argument in enumerate(function.arguments)
]
# Arguments in which any text or error has a meaning: a label, a reason, or an INVALID row.
TAKE_ANYTHING = {"exclude", "lot"}


def with_cell(function, place, cell):
    cells = [*function.example, *[None] * (len(function.arguments) - len(function.example))]
    cells[place] = cell
    return cells


def flat(result):
    return [cell for row in result for cell in row] if isinstance(result, list) else [result]


def check(function, cells):
    """Only finite numbers and text come out, and every error has its reason."""
    result = getattr(udfs, function.name)(*cells)
    for cell in flat(result):
        assert type(cell) is str or (type(cell) in (float, int) and math.isfinite(cell)), cells
    assert not isinstance(result, list) or len(set(map(len, result))) == 1, cells
    reason = function.why(*cells)
    assert "fault of its own" not in reason + str(result), cells
    assert len(reason) < 600, cells
    assert (reason != "OK") == any(cell in ERRORS for cell in flat(result)), cells
    return result


@pytest.mark.parametrize(("function", "place"), ARGUMENTS)
def test_a_bad_cell_never_gives_a_number(function, place):
    name = function.arguments[place].name
    lenient = name in TAKE_ANYTHING or function.name == "PIVOT_WHY"
    lenient |= name == "readings" and function.name in ("PIVOT_LOG", "PIVOT_SUMMARY", "PIVOT_BASIS")
    for cell in [*UNUSABLE, *ERRORS]:
        result = check(function, with_cell(function, place, cell))
        allowed = {cell} if cell in ERRORS else set(ERRORS)
        assert lenient or set(flat(result)) <= allowed, cell


@pytest.mark.parametrize(("function", "place"), ARGUMENTS)
def test_an_odd_cell_gives_cells_and_a_reason(function, place):
    for cell in ODD:
        check(function, with_cell(function, place, cell))


@pytest.mark.parametrize(
    "function", [f for f in FUNCTIONS.values() if f.arguments], ids=lambda f: f.name
)
def test_so_do_odd_cells_together_and_inside_ranges(function):
    chance = random.Random(function.name)
    scalars = [cell for cell in [*UNUSABLE, *ODD, "#N/A"] if not isinstance(cell, list)]
    for _ in range(100):
        cells = with_cell(function, chance.randrange(len(function.arguments)), chance.choice(ODD))
        place = chance.randrange(len(cells))
        column = list(cells[place]) if isinstance(cells[place], list) else [cells[place]] * 2
        if column and not isinstance(column[0], list):
            column[chance.randrange(len(column))] = chance.choice(scalars)
            cells[place] = column
        check(function, cells)


@pytest.mark.parametrize(("function", "place"), ARGUMENTS)
def test_a_number_typed_as_text_gives_the_same_result(function, place):
    def typed(cell):
        if isinstance(cell, list):
            return list(map(typed, cell))
        return f" {cell:.10f} ".replace(".", ",") if type(cell) in (int, float) else cell

    original = [*function.example, *[None] * len(function.arguments)][place]
    result = check(function, with_cell(function, place, typed(original)))
    assert difference(result, function.call(*function.example), 0) is None
