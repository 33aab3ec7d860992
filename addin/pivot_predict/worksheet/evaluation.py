"""One call of a worksheet function: read the arguments, run the body, make the result cells."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np

from pivot_predict.cells.values import (
    ERRORS,
    Cell,
    CellError,
    Range,
    Result,
    as_range,
    error_text,
    given,
    precedence,
)
from pivot_predict.stats.arrays import Ints
from pivot_predict.stats.errors import DomainError, MismatchError, PivotError, UnreadableError
from pivot_predict.worksheet.broadcast import CellColumn, Outcome, common_shape, groups
from pivot_predict.worksheet.kinds import ArgumentKind, Beside, Each, Lead, Single, Whole

REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True, eq=False)
class Argument:
    name: str
    kind: ArgumentKind
    default: Any

    @property
    def help(self) -> str:
        return self.kind.help

    @property
    def optional(self) -> bool:
        return self.default is not REQUIRED

    @property
    def zero_is_blank(self) -> bool:
        return self.kind.zero_is_blank

    def read_cell(self, cell: Cell, read: Callable[[Cell, str], Any]) -> Any:
        if cell is None and self.default is not REQUIRED:
            return self.default
        if type(cell) is str and cell in ERRORS:
            raise CellError(self.name, cell)
        return read(cell, self.name)


@dataclass(eq=False)
class _Rows:
    """The Lead argument's range, and which of its cells are in use."""

    name: str
    shape: tuple[int, int]
    used: Ints

    def read_beside(self, argument: Argument, kind: Beside, value: Cell | Range) -> Any:
        if not isinstance(value, Range) and kind.shared:
            return argument.read_cell(value, kind.shared)
        if isinstance(value, str) and value in ERRORS:
            raise CellError(argument.name, value)
        beside = as_range(value)
        if beside.shape != self.shape and not (
            1 in self.shape and beside.shape == self.shape[::-1]
        ):
            sizes = [" × ".join(map(str, shape)) for shape in (beside.shape, self.shape)]
            raise MismatchError(
                f"{argument.name} is {sizes[0]} cells and {self.name} is {sizes[1]}, "
                "but they must be ranges of the same size."
            )
        return kind.read(beside.cells, self.used, argument.name)


def _read(arguments: Sequence[Argument], cells: Sequence[Any]) -> tuple[list[Any], bool]:
    """Each argument's value, and whether any is a Column: a range to take element by element."""
    values: list[Any] = []
    faults: list[PivotError] = []
    rows, spread = None, False
    for argument, raw in zip_longest(arguments, cells):
        kind, value = argument.kind, given(raw)
        try:
            if type(kind) is Each:
                if isinstance(value, Range):
                    values.append(CellColumn.of(value, kind, argument.read_cell))
                    spread = True
                else:
                    values.append(argument.read_cell(value, kind.read))
            elif type(kind) is Lead:
                lead, used = kind.read(as_range(value), argument.name)
                rows = _Rows(argument.name, as_range(value).shape, used)
                values.append(lead)
            else:
                values.append(_read_other(argument, value, rows))
        except PivotError as fault:
            faults.append(fault)
            values.append(CellColumn.failed(fault) if type(kind) is Each else None)
    # A fault in one cell of a row-by-row function leaves the other rows' blanks and errors be.
    if faults and not (
        spread and rows is None and len(faults) == sum(map(CellColumn.is_failed, values))
    ):
        raise min(faults, key=precedence)
    return values, spread


def _read_other(argument: Argument, value: Cell | Range, rows: _Rows | None) -> Any:
    match argument.kind:
        case Beside() as kind if rows:
            return rows.read_beside(argument, kind, value)
        case Whole() as kind:
            blank = value is None and argument.optional
            return argument.default if blank else kind.read(value, argument.name)
        case Single() as kind:
            if isinstance(value, Range):
                raise UnreadableError(f"{argument.name} is a range, but must be a single value.")
            return argument.read_cell(value, kind.read)
    return None  # beside a Lead that is itself at fault


def _inaccurate() -> DomainError:
    return DomainError(
        "The result cannot be computed to full accuracy: it is infinite, or the values are too "
        "large, too small or too far apart. Check the readings, the noise and their units."
    )


def _cell(value: Any, explain: bool) -> Cell:
    if not isinstance(value, float):
        value = np.asarray(value).item()
        if isinstance(value, str):
            return value
    if math.isfinite(value):
        return float(value)
    if explain:
        raise _inaccurate()
    return "#NUM!"


def _single(result: Any, explain: bool) -> Result:
    if type(result) is list:
        return result
    if type(result) is not tuple:
        return _cell(result, explain)
    row = [_cell(each, explain) for each in result]
    return "#NUM!" if "#NUM!" in row else row[0] if len(row) == 1 else [row]


def _spread(
    body: Callable[..., Any], arguments: Sequence[Argument], values: list[Any], explain: bool
) -> Result:
    shape = common_shape([(a.name, v) for a, v in zip(arguments, values, strict=True)])
    whole = any(isinstance(argument.kind, Lead) for argument in arguments)
    widths = (
        argument.kind.columns(value)
        for argument, value in zip(arguments, values, strict=True)
        if isinstance(argument.kind, Single) and argument.kind.columns
    )
    outcome = Outcome(shape, next(widths, 1))
    for rows, group in groups(values, shape):
        if isinstance(group, PivotError):
            outcome.put(rows, error_text(group))
            continue
        try:
            outcome.put(rows, body(*group))
        except PivotError as fault:
            if whole:  # the readings are at fault, not these rows
                raise
            outcome.put(rows, error_text(fault))
    if explain and (row := outcome.first_error()) is not None:
        _explain_row(body, values, shape, row)
    return outcome.cells()


def _explain_row(
    body: Callable[..., Any], values: list[Any], shape: tuple[int, int], row: int
) -> None:
    """Run one row alone: among many rows a fault is just NaN, but alone it raises its reason."""
    alone = [value.at(row, shape) if isinstance(value, CellColumn) else value for value in values]
    try:
        if faults := [value for value in alone if isinstance(value, PivotError)]:
            raise min(faults, key=precedence)
        _single(body(*alone), explain=True)
        raise _inaccurate()
    except PivotError as fault:
        raise DomainError(f"In cell {row + 1} of the range: {fault}") from None


def evaluate(
    body: Callable[..., Any], arguments: Sequence[Argument], cells: Sequence[Any], explain: bool
) -> Result:
    """With `explain`, the first error cell is raised as a PivotError instead."""
    if len(cells) > len(arguments):
        raise UnreadableError(f"There are {len(cells)} arguments, but it takes {len(arguments)}.")
    values, spread = _read(arguments, cells)
    return _spread(body, arguments, values, explain) if spread else _single(body(*values), explain)
