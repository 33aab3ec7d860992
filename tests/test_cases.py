import pytest

from pivot_predict import udfs
from tests import cases

CASES = {f"{name}/{case['id']}": case for name in cases.NAMES for case in cases.load(name)}


def evaluate(value):
    if not isinstance(value, dict):
        return value
    return getattr(udfs, value["call"])(*map(evaluate, value["args"]))


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_result_matches_its_reference(case):
    assert cases.difference(evaluate(case), case["expect"], case.get("tol", 0)) is None
