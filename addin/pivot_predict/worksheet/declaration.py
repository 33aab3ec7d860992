"""The one declaration of a worksheet function, from which every host and the reference are made.

    @worksheet_function(example=(10, 0.3, 0.4, 0.975))
    def PIVOT_NAME(x1: Reading, level: Level = 0.95) -> Floats:
        '''The wizard's help. Further paragraphs go to the reference page.'''

Each argument's type (see `arguments`) carries its conversion, domain and help, and a blank takes
its default. The body raises PivotError, or returns a number, text or array; a tuple of them
becomes columns, and a list of rows of cells goes out as it is. NaN and infinity become #NUM!.
"""

import gc
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pivot_predict.cells.values import Result, error_text
from pivot_predict.stats.errors import PivotError
from pivot_predict.worksheet.evaluation import Argument, evaluate


@dataclass(frozen=True, eq=False)
class Function:
    name: str
    help: str
    details: str
    arguments: tuple[Argument, ...]
    example: tuple[Any, ...]
    body: Callable[..., Any]

    def call(self, *cells: Any) -> Result:
        """Cells in, cells out. An error comes out as its text."""
        try:
            return self._evaluate(cells, explain=False)
        except PivotError as error:
            return error_text(error)
        except Exception:  # a host would show a traceback; PIVOT_WHY names the fault
            return "#VALUE!"

    def why(self, *cells: Any) -> str:
        """Why `call` gives an error for these cells; else OK."""
        try:
            self._evaluate(cells, explain=True)
        except PivotError as error:
            return str(error) if error_text(error) else "OK"
        except Exception as error:
            return f"{self.name} met a fault of its own. Please report it: {error!r:.200}"
        return "OK"

    @np.errstate(all="ignore")  # what overflows or is undefined becomes #NUM!
    def _evaluate(self, cells: Sequence[Any], explain: bool) -> Result:
        # A large result is a list for each row, and none is garbage: looking for some meanwhile
        # would take longer than the statistics.
        collecting = gc.isenabled()
        gc.disable()
        try:
            return evaluate(self.body, self.arguments, cells, explain)
        finally:
            if collecting:
                gc.enable()


def worksheet_function(*, example: tuple[Any, ...]) -> Callable[[Callable[..., Any]], Function]:
    def declare(body: Callable[..., Any]) -> Function:
        summary, _, details = (inspect.getdoc(body) or "").partition("\n\n")
        arguments = tuple(
            Argument(each.name, each.annotation.__metadata__[-1], each.default)
            for each in inspect.signature(body).parameters.values()
        )
        return Function(body.__name__, " ".join(summary.split()), details, arguments, example, body)

    return declare
