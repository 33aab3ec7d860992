"""Calc passes a reference to one blank cell as 0, and an add-in cannot tell which it was.

The argument types that do see a blank may not be left out, and take either no typed value or only
the digits on display (ScInterpreter::ScExternal, in Calc's sc/source/core/tool/interpr4.cxx).
"""

from collections.abc import Sequence
from typing import Any

from pivot_predict.worksheet.declaration import Function
from pivot_predict.worksheet.evaluation import Argument

# The readings on which a function passes judgement, and the tolerances by which it does.
JUDGING = {
    "PIVOT_CHECK": ("x1", "x2"),
    "PIVOT_Z": ("x2",),
    "PIVOT_NEXT_CHECK": ("x",),
    "PIVOT_LOG": ("readings",),
    "PIVOT_RISK": ("readings", "lower", "upper"),
    "PIVOT_GUARD": ("lower", "upper"),
    "PIVOT_TREND_REACH": ("tolerance",),
}


def refuses_zero(function: Function, argument: Argument) -> bool:
    """Whether 0 and a blank are both likely, and mistaking one for the other would go unseen."""
    blank_means_none = argument.default is None and not argument.zero_is_blank  # as for a target
    return blank_means_none or argument.name in JUDGING.get(function.name, ())


def doubt(function: Function, cells: Sequence[Any]) -> str | None:
    """Why these cells cannot be taken, if they cannot."""
    for argument, cell in zip(function.arguments, cells, strict=False):
        if cell == 0 and refuses_zero(function, argument):
            return (
                f"{argument.name} is 0 or a blank cell, and LibreOffice does not say which. "
                'For a true zero, write "0" in quotes. For a cell that may be either, such as '
                'A2, write IF(A2=0, A2&"", A2).'
            )
    return None


def restored(function: Function, cells: Sequence[Any]) -> list[Any]:
    """Where 0 cannot be meant, it was a blank."""
    known = [
        None if cell == 0 and argument.zero_is_blank else cell
        for argument, cell in zip(function.arguments, cells, strict=False)
    ]
    return [*known, *cells[len(known) :]]
