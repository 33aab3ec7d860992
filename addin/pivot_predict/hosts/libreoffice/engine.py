"""The child process that answers the bridge, one pickled call at a time, until its input ends."""

import pickle
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from typing import Any, BinaryIO

from pivot_predict.cells.values import ERRORS, Result
from pivot_predict.hosts.libreoffice.blanks import doubt, restored
from pivot_predict.hosts.libreoffice.bridge import ERROR_VALUES, PROTOCOL
from pivot_predict.worksheet.catalogue import FUNCTIONS, PIVOT_WHY, find
from pivot_predict.worksheet.declaration import Function

# Calc lacks the newer of Excel's errors.
_FOR_CALC: dict[object, object] = (
    dict.fromkeys(ERRORS, ERROR_VALUES["#VALUE!"]) | ERROR_VALUES | {None: ""}
)


def calculated(function: Function, cells: Sequence[Any]) -> Result:
    if function is not PIVOT_WHY:
        return "#VALUE!" if doubt(function, cells) else function.call(*restored(function, cells))
    name, *passed = cells
    if isinstance(name, str) and (asked := find(name)):
        return doubt(asked, passed) or function.call(name, *restored(asked, passed))
    return function.call(*cells)


def calc_rows(result: Result) -> tuple[tuple[object, ...], ...]:
    """Tuples of floats and text, with real errors in place of their text."""
    rows = result if isinstance(result, list) else [[result]]
    return tuple(
        tuple(
            [
                float(cell) if isinstance(cell, (float, int)) else _FOR_CALC.get(cell, cell)
                for cell in row
            ]
        )
        for row in rows
    )


def answer(name: str, cells: Sequence[Any]) -> tuple[tuple[object, ...], ...]:
    function = FUNCTIONS.get(name)  # the extension may be from another version
    return calc_rows(calculated(function, cells) if function else "#NAME?")


def serve(requests: BinaryIO, answers: BinaryIO) -> None:
    with suppress(EOFError), redirect_stdout(sys.stderr):
        while True:
            answers.write(pickle.dumps(answer(*pickle.load(requests)), PROTOCOL))
            answers.flush()


if __name__ == "__main__":
    serve(sys.stdin.buffer, sys.stdout.buffer)
