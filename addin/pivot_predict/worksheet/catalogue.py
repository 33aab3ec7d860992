"""Every worksheet function by name, and PIVOT_WHY, which can explain any of them."""

import difflib
import importlib
import pkgutil
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pivot_predict.cells import readers
from pivot_predict.stats.numerals import quoted
from pivot_predict.worksheet import functions
from pivot_predict.worksheet.declaration import Function, worksheet_function
from pivot_predict.worksheet.kinds import Single, Whole

Name = Annotated[str, Single('The name of the function, such as "PIVOT_PREDICT".', readers.word)]
Passed = Annotated[Any, Whole("The function's next argument.")]


@worksheet_function(example=("PIVOT_NEXT_INTERVAL", [10.1, 9.9, 10.2], 95))
def PIVOT_WHY(
    name: Name,
    argument1: Passed = None,
    argument2: Passed = None,
    argument3: Passed = None,
    argument4: Passed = None,
    argument5: Passed = None,
    argument6: Passed = None,
    argument7: Passed = None,
    argument8: Passed = None,
    argument9: Passed = None,
    argument10: Passed = None,
    argument11: Passed = None,
) -> str:
    """Why a function gives an error for these arguments, in a sentence; else OK."""
    if (function := find(name)) is None:
        [nearest] = difflib.get_close_matches(name.upper()[:40], list(FUNCTIONS), 1, 0)
        return f"There is no function {quoted(name)}. Did you mean {nearest}?"
    passed = [
        argument1,
        argument2,
        argument3,
        argument4,
        argument5,
        argument6,
        argument7,
        argument8,
        argument9,
        argument10,
        argument11,
    ]
    while passed and passed[-1] is None:
        passed.pop()
    return function.why(*passed)


def find(name: str) -> Function | None:
    """The function that a user means, in any case and with or without its prefix."""
    return FUNCTIONS.get("PIVOT_" + name.strip(" =()").upper().removeprefix("PIVOT_"))


def _declared() -> Iterator[Function]:
    for each in pkgutil.iter_modules(functions.__path__):
        module = importlib.import_module(f"{functions.__name__}.{each.name}")
        yield from (value for value in vars(module).values() if isinstance(value, Function))
    yield PIVOT_WHY


FUNCTIONS: Mapping[str, Function] = {function.name: function for function in _declared()}
