"""Cells as the hosts pass and take them: values, blanks, ranges and errors."""

import datetime
import math
import numbers
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.errors import (
    DomainError,
    MismatchError,
    NeverError,
    PivotError,
    TooFewError,
    UnreadableError,
)
from pivot_predict.stats.inputs import unwrapped
from pivot_predict.stats.numerals import AMBIGUOUS, as_float, number_in, quoted

Cell = float | int | str | bool | None
Result = Cell | list[list[Cell]]

# Excel's numbers for its errors, as CVErr takes them.
ERRORS = {
    "#NULL!": 2000,
    "#DIV/0!": 2007,
    "#VALUE!": 2015,
    "#REF!": 2023,
    "#NAME?": 2029,
    "#NUM!": 2036,
    "#N/A": 2042,
    "#GETTING_DATA": 2043,
    "#SPILL!": 2045,
    "#CONNECT!": 2046,
    "#BLOCKED!": 2047,
    "#UNKNOWN!": 2048,
    "#FIELD!": 2049,
    "#CALC!": 2050,
    "#BUSY!": 2051,
}
# xlwings passes the newer errors as COM status codes: ints, where a cell's number is a float.
_STATUS = 0x800A0000 - 2**32
_STATUS_CODES = {_STATUS + number: text for text, number in ERRORS.items()}
DAY_ZERO = datetime.datetime(1899, 12, 30)
_DAY = datetime.timedelta(days=1)


class CellError(PivotError):
    """An error in an input, which comes out as that error."""

    def __init__(self, name: str, text: str) -> None:
        super().__init__(f"{name} holds the error {text}. Mend the cell that it comes from.")
        self.text = text


class NoReading(PivotError):
    """A blank where a reading goes. The result is blank too, never a result for zero."""


def error_text(error: PivotError) -> str:
    """What the cell shows for this error."""
    match error:
        case CellError():
            return error.text
        case NoReading():
            return ""
        case DomainError():
            return "#NUM!"
        case TooFewError():
            return "#DIV/0!"
        case MismatchError() | NeverError():
            return "#N/A"
    return "#VALUE!"


def precedence(error: PivotError) -> int:
    """Which of several faults shows: an error is never hidden, and an unused row stays quiet."""
    return 0 if isinstance(error, CellError) else 1 if isinstance(error, NoReading) else 2


@dataclass(frozen=True, eq=False)
class Range:
    """More than one cell, row after row. The cells are as given: see `plain`."""

    cells: Sequence[Any]
    shape: tuple[int, int]


def serial(moment: datetime.date) -> float:
    """A date as Excel counts it."""
    if not isinstance(moment, datetime.datetime):
        moment = datetime.datetime.combine(moment, datetime.time())
    return (moment.replace(tzinfo=None) - DAY_ZERO) / _DAY


def plain(value: object) -> Cell:
    """One cell as a float, text, bool or None. Dates are serial numbers; errors are their text."""
    if type(value) is float:
        return value if math.isfinite(value) else "#NUM!"
    match value:
        case None | bool():
            return value
        case str():
            return value if value.strip() else None
        case np.bool_():
            return bool(value)
        case np.datetime64() | np.timedelta64():
            return plain(_listed(np.asarray(value)))
        case datetime.timedelta():
            return value / _DAY
        case int() if value in _STATUS_CODES:
            return _STATUS_CODES[value]
        case numbers.Real() | Decimal():
            return plain(as_float(value))
        case datetime.date():
            return serial(value)
        case datetime.time():
            return serial(datetime.datetime.combine(DAY_ZERO, value))
    return "#VALUE!"


def _row_after_row(rows: Sequence[Any], width: int) -> list[Any]:
    with suppress(TypeError, ValueError):
        if width == 1:
            return [cell for (cell,) in rows]
        if set(map(len, rows)) == {width}:
            return list(chain.from_iterable(rows))
    raise UnreadableError("The rows of a range must all have the same length.")


def _listed(array: NDArray[Any]) -> Any:
    """Dates go by way of microseconds: numpy would make bare numbers of nanoseconds."""
    unit = {"M": "datetime64[us]", "m": "timedelta64[us]"}.get(array.dtype.kind)
    return (array.astype(unit) if unit else array).tolist()


def given(value: Any) -> Cell | Range:
    """An argument as one plain cell, or a Range. A flat list is a column."""
    if type(value) is float or value is None:
        return plain(value)
    if isinstance(value := unwrapped(value), np.ndarray):
        value = _listed(value)
    if not isinstance(value, (list, tuple)):
        return value if isinstance(value, Range) else plain(value)
    cells, width = value, 1
    if value and isinstance(value[0], (list, tuple)):
        width = len(value[0])
        cells = value[0] if len(value) == 1 else _row_after_row(value, width)
    if len(cells) > 1:
        return Range(cells, (len(value), width))
    return plain(cells[0]) if cells else None


def as_range(value: Cell | Range) -> Range:
    return value if isinstance(value, Range) else Range([value], (1, 1))


def _if_whole(cell: Any) -> float:
    """xlwings' codes for errors are whole numbers too, but larger."""
    return float(cell) if type(cell) is int and abs(cell) < 2**30 else math.nan


def numbers_among(cells: Sequence[Any]) -> Floats:
    """The cells that are finite numbers as they stand. NaN marks the others, which need `plain`."""
    if set(map(type, cells)) != {float}:
        cells = [cell if isinstance(cell, float) else _if_whole(cell) for cell in cells]
    values = np.fromiter(cells, float, len(cells))
    return np.where(np.isinf(values), np.nan, values)


def number(cell: Cell, name: str) -> float:
    """The number in a plain cell, which may be typed as text."""
    if type(cell) is float:
        return cell
    if not isinstance(cell, str):
        shown = "blank" if cell is None else str(cell).upper()
        raise UnreadableError(f"{name} is {shown}, but must be a number.")
    if cell in ERRORS:
        raise CellError(name, cell)
    if (value := number_in(cell)) is not None:
        return value
    if AMBIGUOUS.fullmatch(text := cell.strip()):
        whole, decimal = text.replace(",", ""), text.replace(",", ".")
        raise UnreadableError(
            f"{name} is the text {quoted(text)}, which might mean {whole} or {decimal}. "
            "Enter it as a number."
        )
    raise UnreadableError(f"{name} is the text {quoted(cell)}, but must be a number.")


def cells_of(values: Floats, otherwise: str) -> list[Cell]:
    """Numbers as cells, with `otherwise` in place of NaN and infinity."""
    cells = values.astype(object)
    cells[~np.isfinite(values)] = otherwise
    return list(cells.tolist())
