"""What the tests of a venv and those of the installer both ask of an add-in."""

from tests import cases
from tests.rigs.vba import Error, with_errors


def spelt(result):
    """Errors as their text, which no cell may hold in their place."""
    if isinstance(result, list):
        return [spelt(item) for item in result]
    assert with_errors(result) == result
    return result.text if isinstance(result, Error) else result


def wrong_cases(excel, name):
    def evaluate(value):
        if not isinstance(value, dict):
            return with_errors(value)
        return excel.call(value["call"], *map(evaluate, value["args"]))

    differences = {
        case["id"]: cases.difference(spelt(evaluate(case)), case["expect"], case.get("tol", 0))
        for case in cases.load(name)
    }
    return {case: found for case, found in differences.items() if found}


def faults(findings):
    return [f"{each['what']} {each['fix']}" for each in findings if not each["ok"]]
