"""The worksheet functions as xlwings UDFs, which Python can also call on any system.

A scalar, a flat list (a column) or a list of rows goes in; a scalar or a list of rows comes out.
Blanks arrive as None and leave as "", and errors are their text, such as "#NUM!".
"""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import xlwings as xw

from pivot_predict.cells.values import Result
from pivot_predict.worksheet.catalogue import FUNCTIONS
from pivot_predict.worksheet.declaration import Function


def _udf(function: Function) -> Callable[..., Result]:
    # xlwings reads type hints as converters, so the signature has none.
    signature = inspect.Signature(
        [
            inspect.Parameter(
                each.name,
                inspect.Parameter.POSITIONAL_OR_KEYWORD,
                default=None if each.optional else inspect.Parameter.empty,
            )
            for each in function.arguments
        ]
    )

    def udf(*cells: Any, **named: Any) -> Result:
        if named:
            bound = signature.bind(*cells, **named)
            bound.apply_defaults()
            cells = bound.args
        return function.call(*cells)

    udf.__name__ = udf.__qualname__ = function.name
    udf.__doc__, udf.__annotations__ = function.help, {}
    udf.__signature__ = signature  # type: ignore[attr-defined]
    for each in function.arguments:
        xw.arg(each.name, ndim=2, err_to_str=True, doc=each.help)(udf)
    xw.func(category="pivot-predict")(udf)
    return udf


globals().update({name: _udf(function) for name, function in FUNCTIONS.items()})

if TYPE_CHECKING:

    def __getattr__(name: str) -> Callable[..., Result]: ...
