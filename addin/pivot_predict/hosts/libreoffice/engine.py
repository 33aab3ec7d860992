"""The child process that answers the bridge, one pickled call at a time, until its input ends."""

import pickle
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from typing import Any, BinaryIO

from pivot_predict.hosts.libreoffice.bridge import ERROR_VALUES, PROTOCOL
from pivot_predict.worksheet.catalogue import FUNCTIONS, PIVOT_WHY, find
from pivot_predict.worksheet.cells import ERRORS, Result
from pivot_predict.worksheet.declaration import Function

# Calc lacks the newer of Excel's errors.
_FOR_CALC: dict[object, object] = (
    dict.fromkeys(ERRORS, ERROR_VALUES["#VALUE!"]) | ERROR_VALUES | {None: ""}
)


def with_blanks(function: Function, cells: Sequence[Any]) -> list[Any]:
    """Calc passes a reference to one blank cell as 0. Where 0 cannot be meant, it was a blank."""
    if function is PIVOT_WHY and isinstance(cells[0], str) and (asked := find(cells[0])):
        return [cells[0], *with_blanks(asked, cells[1:])]
    restored = [
        None if cell == 0 and argument.zero_is_blank else cell
        for argument, cell in zip(function.arguments, cells, strict=False)
    ]
    return [*restored, *cells[len(restored) :]]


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
    return calc_rows(function.call(*with_blanks(function, cells)) if function else "#NAME?")


def serve(requests: BinaryIO, answers: BinaryIO) -> None:
    with suppress(EOFError), redirect_stdout(sys.stderr):
        while True:
            answers.write(pickle.dumps(answer(*pickle.load(requests)), PROTOCOL))
            answers.flush()


if __name__ == "__main__":
    serve(sys.stdin.buffer, sys.stdout.buffer)
