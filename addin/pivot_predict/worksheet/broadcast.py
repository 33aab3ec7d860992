"""Ranges taken element by element: rows that differ only in their numbers are computed together."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from pivot_predict.cells.values import (
    ERRORS,
    Cell,
    NoReading,
    Range,
    error_text,
    numbers_among,
    plain,
    precedence,
)
from pivot_predict.stats.arrays import Floats, Ints
from pivot_predict.stats.errors import DomainError, MismatchError, PivotError
from pivot_predict.stats.noise.columns import RowSums, Shapes, row_form, sum_noise
from pivot_predict.stats.predictive.pair import Scaled
from pivot_predict.worksheet.kinds import Each

MAX_CELLS = 2**21  # two whole columns

Shape = tuple[int, int]
Reader = Callable[[Cell, str], Any]


@dataclass(frozen=True)
class _Fixed:
    """A value that the rows of a group share."""

    value: Any


@dataclass(eq=False)
class _Sums:
    """Noise texts that sum the same shapes. A row's number is its place among the `widths`."""

    shapes: Shapes
    widths: "array[float]" = field(default_factory=lambda: array("d"))

    def append(self, widths: tuple[float, ...]) -> int:
        self.widths.extend(widths)
        return len(self.widths) // len(widths) - 1

    def noise(self, places: float | Floats) -> Scaled:
        widths = np.frombuffer(self.widths).reshape(-1, len(self.shapes))[np.intp(places)]
        if isinstance(places, float):
            return Scaled(sum_noise(self.shapes, widths))
        return Scaled(RowSums.of(self.shapes, widths), np.ones(len(places)))


def _split(value: Any) -> tuple[Any, Any]:
    """What groups a row with others, and the number that is its own: for a sum, several."""
    if type(value) is float:
        return float, value
    if type(value) is Scaled:
        return (value.kind, value.scale) if value.scale != 1 else row_form(value.kind)
    return _Fixed(value), 0.0


def _read(cell: Cell, kind: Each, read_cell: Callable[[Cell, Reader], Any]) -> tuple[Any, Any]:
    if kind.skim and type(cell) is str and (skimmed := kind.skim(cell)):
        return skimmed
    if (cell := plain(cell)) is None and kind.blank_is_unused:
        raise NoReading
    return _split(read_cell(cell, kind.read))


def _joined(key: Any, numbers: float | Floats) -> Any:
    if isinstance(key, PivotError):
        return key
    if isinstance(key, _Sums):
        return key.noise(numbers)
    return numbers if key is float else key.value if type(key) is _Fixed else Scaled(key, numbers)


@dataclass(frozen=True, eq=False)
class CellColumn:
    """A range, read: cell i is _joined(keys[index[i]], numbers[i]). A key may be a fault."""

    keys: list[Any]
    index: Ints
    numbers: Floats

    @classmethod
    def of(cls, cells: Range, kind: Each, read_cell: Callable[[Cell, Reader], Any]) -> Self:
        numbers = numbers_among(cells.cells)
        others = np.flatnonzero(~kind.accepts(numbers)) if kind.accepts else np.arange(len(numbers))
        keys, places = [kind.numeric], {kind.numeric: 0}
        seen: dict[Any, int] = {}  # each distinct cell's place in the next two lists
        own_places: list[int] = []
        own_numbers: list[float] = []
        found, last, place = [], kind.numeric, 0
        for raw in (cells.cells[row] for row in others.tolist()):
            cell = raw if raw is None or type(raw) is str else plain(raw)
            name = (cell,) if type(cell) is bool else cell  # TRUE is not 1
            if name not in seen:
                try:
                    key, number = _read(cell, kind, read_cell)
                    label = key
                except PivotError as fault:
                    key, number, label = fault, 0.0, (type(fault), error_text(fault))
                if label is not last:  # hashing a noise takes as long as reading its text
                    last, place = label, places.setdefault(label, len(keys))
                if place == len(keys):
                    keys.append(_Sums(key) if type(number) is tuple else key)
                seen[name] = len(seen)
                own_places.append(place)
                own_numbers.append(keys[place].append(number) if type(number) is tuple else number)
            found.append(seen[name])
        index = np.zeros(len(numbers), np.intp)
        if found:
            index[others], numbers[others] = np.take(own_places, found), np.take(own_numbers, found)
        return cls(keys, index.reshape(cells.shape), numbers.reshape(cells.shape))

    @classmethod
    def failed(cls, fault: PivotError) -> Self:
        return cls([fault], np.zeros((1, 1), np.intp), np.zeros((1, 1)))

    @staticmethod
    def is_failed(value: Any) -> bool:
        return isinstance(value, CellColumn) and value.index.size == 1

    def at(self, row: int, shape: Shape) -> Any:
        place, number = (np.broadcast_to(a, shape).flat[row] for a in (self.index, self.numbers))
        return _joined(self.keys[int(place)], float(number))


def common_shape(named: Sequence[tuple[str, Any]]) -> Shape:
    shapes = {name: value.index.shape for name, value in named if isinstance(value, CellColumn)}
    try:
        height, width = np.broadcast_shapes(*shapes.values())
    except ValueError:
        sizes = ", ".join(f"{name} is {a} × {b}" for name, (a, b) in shapes.items() if a * b > 1)
        raise MismatchError(f"The ranges must be of the same size, but {sizes} cells.") from None
    if height * width > MAX_CELLS:
        raise DomainError(
            f"The ranges would give {height:,} × {width:,} results, and the limit is "
            f"{MAX_CELLS:,}. Check that they all run the same way, down or across."
        )
    return height, width


def groups(values: list[Any], shape: Shape) -> Iterator[tuple[Ints, list[Any] | PivotError]]:
    """The rows that can be computed together, with the body's arguments for them or their fault."""
    columns = {
        place: (
            value.keys,
            np.broadcast_to(value.index, shape).ravel(),
            np.broadcast_to(value.numbers, shape).ravel(),
        )
        for place, value in enumerate(values)
        if isinstance(value, CellColumn)
    }
    indices = np.array([index for _, index, _ in columns.values()])
    order = np.lexsort(indices)
    for rows in np.split(order, np.flatnonzero(np.diff(indices[:, order]).any(axis=0)) + 1):
        group = list(values)
        for place, (keys, index, numbers) in columns.items():
            own = numbers[rows] if len(rows) > 1 else float(numbers[rows[0]])
            group[place] = _joined(keys[index[rows[0]]], own)
        faults = [value for value in group if isinstance(value, PivotError)]
        yield rows, min(faults, key=precedence) if faults else group


class Outcome:
    """The result cells. A result of several columns has one row for each element."""

    def __init__(self, shape: Shape, width: int) -> None:
        self._shape = shape
        self._cells = np.empty((shape[0] * shape[1], width), object)

    def put(self, rows: Ints, result: Any) -> None:
        if isinstance(result, str):
            self._cells[rows] = result
            return
        columns = result if type(result) is tuple else (result,)
        for place, column in enumerate(np.broadcast_to(each, len(rows)) for each in columns):
            self._cells[rows, place] = column
            bad = column != column if column.dtype == object else ~np.isfinite(column)
            self._cells[rows[bad], place] = "#NUM!"

    def first_error(self) -> int | None:
        return next((row for row, cells in enumerate(self._cells) if ERRORS.keys() & cells), None)

    def cells(self) -> list[list[Cell]]:
        single = self._cells.shape[1] == 1
        return list((self._cells.reshape(self._shape) if single else self._cells).tolist())
