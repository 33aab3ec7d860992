"""Calc passes a reference to one blank cell as 0, and an add-in cannot tell which it was.

The argument types that do see a blank may not be left out, and take either no typed value or only
the digits on display (ScInterpreter::ScExternal, in Calc's sc/source/core/tool/interpr4.cxx).
"""

from collections.abc import Sequence
from typing import Any

from pivot_predict.worksheet.declaration import Function
from pivot_predict.worksheet.evaluation import Argument


def refuses_zero(argument: Argument) -> bool:
    """Whether 0 can be meant, so that taking a blank for it would give a wrong number unseen.

    A switch is let through: FALSE also arrives as 0, and Calc's own functions take a blank for it.
    """
    return not (argument.zero_is_blank or isinstance(argument.default, bool))


def doubt(function: Function, cells: Sequence[Any]) -> str | None:
    """Why these cells cannot be taken, if they cannot."""
    for argument, cell in zip(function.arguments, cells, strict=False):
        if cell == 0 and refuses_zero(argument):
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
