"""From the log's columns of cells to its entries and settings."""

import difflib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeGuard

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.errors import PivotError, UnreadableError
from pivot_predict.stats.log.entries import (
    Entries,
    Kind,
    check_length,
    exclusions,
    lot_numbers,
    noise_column,
    to_judge,
)
from pivot_predict.stats.log.settings import NAMES, Model, Settings
from pivot_predict.stats.noise.kinds import LEARNED, Noise, ReadingNoises
from pivot_predict.stats.noise.text import parse_noise
from pivot_predict.stats.numerals import quoted
from pivot_predict.stats.verdicts import check_side
from pivot_predict.worksheet import readers
from pivot_predict.worksheet.cells import ERRORS, Cell, CellError, number, numbers_among, plain
from pivot_predict.worksheet.text import bound_in, is_heading, number_in

Column = Cell | Sequence[Cell]


def _choice(cell: Cell, name: str) -> str:
    return readers.word(cell, name).lower()


def _step(cell: Cell, name: str) -> float:
    try:
        return number(cell, name)
    except UnreadableError as error:
        advice = "Give it in the readings' unit: 0.0001 for 0.1 mg when weighing in g."
        raise UnreadableError(f"{error} {advice}") from error


_SETTINGS: dict[str, Callable[[Cell, str], Any]] = {
    "warning": readers.fraction,
    "action": readers.fraction,
    "side": lambda cell, name: check_side(readers.word(cell, name)),
    "model": _choice,
    "rules": _choice,
    "freeze": number,
    "target_sigma": readers.noise,
    "resolution": _step,
    "carry_sd": readers.flag,
}


def read_settings(cells: Mapping[str, Cell]) -> Settings:
    values = {}
    for typed, raw in cells.items():
        if (name := setting_name(typed)) not in NAMES:
            near = "".join(
                f" Did you mean {each}?" for each in difflib.get_close_matches(name[:40], NAMES, 1)
            )
            raise UnreadableError(
                f"There is no setting {quoted(typed)}.{near} The settings are {', '.join(NAMES)}."
            )
        if (cell := unless_error(raw, name)) is not None:
            values[name] = _SETTINGS[name](cell, name)
    return Settings(**values)


def setting_name(cell: Cell) -> str:
    return "_".join(str(unless_error(cell, "settings")).lower().split())


def read_entries(
    readings: Sequence[Cell],
    sigma: Column,
    exclude: Column,
    lot: Column,
    target: Column,
    times: Column,
    model: Model,
) -> Entries:
    """The rows in use and one blank for NEXT, which is added if need be. No more are read."""
    kind, value = _readings([*readings[: _rows_in_use(readings)], None])
    size, heading = len(kind), kind[0] == Kind.HEADING

    def column(given: Column, name: str) -> list[Cell]:
        cells = given if _is_column(given) else [unless_error(given, name)]
        check_length(name, len(cells), len(readings))
        used = [*cells[:size], None][:size]
        if heading and _is_title(used[0], name):
            used[0] = None
        return used

    def labels(cells: Column, name: str) -> list[Cell] | None:
        if not _is_column(cells) and not plain(cells):
            return None
        return _labels(column(cells, name), name)

    reasons, lots = labels(exclude, "exclude"), labels(lot, "lot")
    excluded = None if reasons is None else exclusions(reasons)
    noise: Noise | ReadingNoises = LEARNED
    if _is_column(sigma):
        noise = _noises(column(sigma, "sigma"), to_judge(kind, excluded))
    elif (cell := plain(sigma)) is not None:
        noise = readers.noise(cell, "sigma")
    targets = None
    if _is_column(target):
        targets = _numbers(column(target, "target"), "target")
    elif (cell := plain(target)) is not None:
        targets = np.full(size, number(cell, "target"))
    return Entries(
        kind,
        value,
        noise,
        excluded=excluded,
        lot=None if lots is None else lot_numbers(lots),
        target=targets,
        time=None if times is None else _times(column(times, "times"), model),
    )


def _is_column(cells: Column) -> TypeGuard[Sequence[Cell]]:
    return isinstance(cells, (list, tuple))


def _rows_in_use(cells: Sequence[Cell]) -> int:
    """Counting blanks in blocks from the end keeps a whole-column reference cheap."""
    size, block = len(cells), 1 << 14
    while block:
        end = cells[max(size - block, 0) : size]
        if size and end[-1] in (None, "") and end.count(end[-1]) == len(end):
            size -= len(end)
        else:
            block //= 4
    return size


def _is_title(cell: Cell, name: str) -> bool:
    """Beside the readings' heading, whether a cell is its column's heading, not a first value."""
    if name == "sigma" and isinstance(cell, str):
        try:
            parse_noise(cell)
        except PivotError:
            return True
        return False
    return isinstance(cell, str) and number_in(cell) is None


def unless_error(raw: object, name: str) -> Cell:
    if isinstance(cell := plain(raw), str) and cell in ERRORS:
        raise CellError(name, cell)
    return cell


def _not_numbers(cells: Sequence[Cell], values: Floats) -> Iterator[tuple[int, Cell]]:
    """The rows that `numbers_among` could not read and that are not blank, with their cells."""
    for row in np.flatnonzero(np.isnan(values)).tolist():
        if cells[row] is not None and (cell := plain(cells[row])) is not None:
            yield row, cell


def _readings(cells: Sequence[Cell]) -> tuple[Ints, Floats]:
    value = numbers_among(cells)
    kind = np.where(np.isnan(value), Kind.BLANK, Kind.NUMBER)
    meaning = lru_cache(maxsize=None, typed=True)(_reading)
    for row, cell in _not_numbers(cells, value):
        kind[row], value[row] = meaning(cell)
    if kind[0] == Kind.TEXT and isinstance(cells[0], str) and is_heading(cells[0]):
        kind[0] = Kind.HEADING
    return kind, value


def _reading(cell: Cell) -> tuple[Kind, float]:
    if isinstance(cell, float):
        return Kind.NUMBER, cell
    if isinstance(cell, str):
        if (value := number_in(cell)) is not None:
            return Kind.NUMBER, value
        if bound := bound_in(cell):
            return Kind.BELOW if bound[0] == "<" else Kind.ABOVE, bound[1]
    return Kind.ERROR if cell in ERRORS else Kind.TEXT, np.nan


def _numbers(cells: Sequence[Cell], name: str) -> Floats:
    values = numbers_among(cells)
    for row, cell in _not_numbers(cells, values):
        values[row] = number(cell, f"Cell {row + 1} of {name}")
    return values


def _times(cells: list[Cell], model: Model) -> Floats | None:
    """Only a trend rests on the times, so only there is an unreadable one a fault."""
    times = _numbers(cells, "times") if model == "trend" else numbers_among(_labels(cells, "times"))
    return None if np.isnan(times).all() else times


def _labels(cells: list[Cell], name: str) -> list[Cell]:
    """The cells made plain, as most are already."""
    changed = {}
    for raw in dict.fromkeys(cells):
        if (cell := plain(raw)) in ERRORS:
            raise CellError(f"Cell {cells.index(raw) + 1} of {name}", str(cell))
        if cell != raw:
            changed[raw] = cell
    return list(map(changed.get, cells, cells)) if changed else cells


def _noises(cells: Sequence[Cell], judged: Bools) -> Noise | ReadingNoises:
    sds = numbers_among(cells)
    others = {
        row: readers.noise(cell, f"Cell {row + 1} of sigma")
        for row, cell in _not_numbers(cells, sds)
    }
    return noise_column(sds, others, judged, "sigma")
