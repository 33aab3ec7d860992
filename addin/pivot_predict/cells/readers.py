"""From cells to the values that the statistics take."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pivot_predict.cells.text import is_heading, number_in
from pivot_predict.cells.values import (
    ERRORS,
    Cell,
    CellError,
    NoReading,
    Range,
    number,
    numbers_among,
    plain,
)
from pivot_predict.cells.words import non_detect
from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.errors import DomainError, UnreadableError
from pivot_predict.stats.noise.convert import as_noise
from pivot_predict.stats.noise.kinds import LEARNED, UNIT_NORMAL, Noise, ReadingNoises
from pivot_predict.stats.noise.text import MAX_WIDTH, MIN_WIDTH
from pivot_predict.stats.numerals import quoted
from pivot_predict.stats.predictive.pair import Scaled
from pivot_predict.stats.verdicts import check_level


def reading(cell: Cell, name: str) -> float:
    if cell is None:
        raise NoReading
    return number(cell, name)


def fraction(cell: Cell, name: str) -> float:
    """A number, which may be typed as the text "95%"."""
    if type(cell) is str and (text := cell.strip()).endswith("%"):
        percent = number_in(text[:-1])
        if percent is not None:
            return percent / 100
    return number(cell, name)


def probability(cell: Cell, name: str) -> float:
    if 0 < (value := fraction(cell, name)) < 1:
        return value
    offer = f" For {value:g}%, enter {value:g}% or {value / 100:.10g}." if 1 < value < 100 else ""
    raise DomainError(f"{name} is {value:g}, but must be above 0 and below 1.{offer}")


def level(cell: Cell, name: str) -> float:
    return check_level(name, fraction(cell, name))


def flag(cell: Cell, name: str) -> bool:
    if not isinstance(cell, str):
        return bool(cell)
    if (word := cell.strip().lower()) in ("true", "false"):
        return word == "true"
    raise UnreadableError(f"{name} is the text {quoted(cell)}, but must be TRUE or FALSE.")


def word(cell: Cell, name: str) -> str:
    if isinstance(cell, str):
        return cell.strip()
    raise UnreadableError(f"{name} is {'blank' if cell is None else cell}, but must be text.")


def noise(cell: Cell, name: str, may_be_exact: bool = False) -> Noise:
    if cell is None:
        raise UnreadableError(f"{name} is blank, but must be an SD or noise text.")
    if isinstance(cell, str) and cell in ERRORS:
        raise CellError(name, cell)
    if isinstance(cell, bool):
        raise UnreadableError(f"{name} is {str(cell).upper()}, but must be an SD or noise text.")
    return as_noise(cell, name, may_be_exact=may_be_exact)


def is_width(values: Floats) -> Bools:
    return (values >= MIN_WIDTH) & (values <= MAX_WIDTH)


def scaled_noise(cell: Cell, name: str, may_be_exact: bool = False) -> Scaled:
    if type(cell) is float and MIN_WIDTH <= cell <= MAX_WIDTH:
        return Scaled(UNIT_NORMAL, cell)
    return Scaled(noise(cell, name, may_be_exact))


def first_noise(cell: Cell, name: str) -> Scaled:
    return scaled_noise(cell, name, True)


def second_noise(cell: Cell, name: str) -> Scaled | None:
    return None if cell is None else scaled_noise(cell, name)


def plain_cells(cells: Sequence[Any], rows: Sequence[int], name: str) -> list[Cell]:
    """These cells made plain. An error among them comes before any other fault."""
    closer = [plain(cells[row]) for row in rows]
    for row, cell in zip(rows, closer, strict=True):
        if isinstance(cell, str) and cell in ERRORS:
            raise CellError(f"Cell {row + 1} of {name}", cell)
    return closer


def _reading_in(cell: Cell, name: str, is_first: bool) -> float:
    try:
        return number(cell, name)
    except UnreadableError as fault:
        way_out = "Correct it, or clear the cell if it is no reading."
        if is_first:
            way_out = "If it is a heading, start the range below it."
        raise UnreadableError(f"{fault} {way_out}") from None


def numbers_in_use(given: Range, name: str) -> tuple[Floats, Ints]:
    """The numbers and their rows, past blanks and a heading. Other text is never dropped."""
    cells = given.cells
    rows = np.array([row for row, cell in enumerate(cells) if cell is not None], np.intp)
    values = numbers_among([cell for cell in cells if cell is not None])
    doubtful = np.flatnonzero(np.isnan(values))
    places = rows[doubtful].tolist()
    for at, row, cell in zip(doubtful, places, plain_cells(cells, places, name), strict=True):
        if cell is not None and not (row == 0 and isinstance(cell, str) and is_heading(cell)):
            values[at] = _reading_in(cell, f"Cell {row + 1} of {name}", is_first=at == 0)
    used = ~np.isnan(values)
    return values[used], rows[used]


def censored_in_use(given: Range, name: str) -> tuple[Floats, Ints]:
    """As `numbers_in_use`, with non-detects: a row holds the least and most that a reading can be.

    A non-detect with no stated limit lies beyond all of the measured readings.
    """
    cells, censored = list(given.cells), {}
    for row, cell in enumerate(cells):
        if isinstance(cell, str) and (row or not is_heading(cell)) and (found := non_detect(cell)):
            cells[row], censored[row] = 0.0, found
    values, rows = numbers_in_use(Range(cells, given.shape), name)
    places, ends = rows.searchsorted(list(censored)), np.column_stack([values, values])
    measured = np.delete(values, places)
    lowest, highest = measured.min(initial=np.inf), measured.max(initial=-np.inf)
    for place, (side, limit) in zip(places, censored.values(), strict=True):
        if side == "<":
            ends[place] = -np.inf, lowest if limit is None else limit
        else:
            ends[place] = highest if limit is None else limit, np.inf
    return ends, rows


def numbers_beside(cells: Sequence[Any], rows: Ints, name: str) -> Floats:
    """A number for every row in use."""
    values = numbers_among([cells[row] for row in rows.tolist()])
    doubtful = np.flatnonzero(np.isnan(values))
    places = rows[doubtful].tolist()
    for at, row, cell in zip(doubtful, places, plain_cells(cells, places, name), strict=True):
        values[at] = number(cell, f"Cell {row + 1} of {name}")
    return values


def noises_beside(cells: Sequence[Any], rows: Ints, name: str) -> Noise | ReadingNoises:
    """A noise for every row in use. If none is filled in, the SD is learned."""
    places = rows.tolist()
    sds = numbers_among([cells[row] for row in places])
    if places and is_width(sds).all():
        return ReadingNoises((UNIT_NORMAL,), np.zeros(len(sds), np.intp), sds)
    closer = plain_cells(cells, places, name)
    if all(cell is None for cell in closer):
        return LEARNED
    read: dict[tuple[type, Cell], Noise] = {}
    for row, cell in zip(places, closer, strict=True):
        if (type(cell), cell) not in read:
            read[type(cell), cell] = noise(cell, f"Cell {row + 1} of {name}")
    return ReadingNoises.of(read[type(cell), cell] for cell in closer)
