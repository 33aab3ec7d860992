"""From a log's cells to its entries and settings."""

import difflib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, TypeGuard

import numpy as np

from pivot_predict.cells import readers
from pivot_predict.cells.text import is_heading
from pivot_predict.cells.values import ERRORS, Cell, CellError, number, numbers_among, plain
from pivot_predict.cells.words import excludes, non_detect
from pivot_predict.logs.fields import COLUMNS, SETTINGS, Holds
from pivot_predict.stats.arrays import Floats, Ints
from pivot_predict.stats.errors import DomainError, PivotError, UnreadableError
from pivot_predict.stats.log.entries import CLEARED, Entries, Kind, check_length, label_numbers
from pivot_predict.stats.log.settings import Settings
from pivot_predict.stats.noise.kinds import LEARNED, Noise
from pivot_predict.stats.noise.text import parse_noise
from pivot_predict.stats.numerals import number_in, quoted
from pivot_predict.stats.verdicts import check_levels

Cells = Cell | Sequence[Cell]  # one cell for all rows, or a column
Where = Callable[[int, str], str]  # what a message calls a cell, given its index and its column
NONE = "none"  # in a column where a blank continues: no value from here on
_ARGUMENTS = {"date": "times", "exclusion": "exclude", "analyte": "series", "level": "series"}
_MOST_DECIMALS = 30


def _word(cell: Cell, name: str) -> str:
    return readers.word(cell, name).lower()


_READERS: dict[Holds, Callable[[Cell, str], Any]] = {
    Holds.NUMBER: number,
    Holds.POSITIVE: number,
    Holds.COUNT: number,
    Holds.LEVEL: readers.fraction,
    Holds.CHOICE: _word,
    Holds.RULES: _word,
    Holds.FLAG: readers.flag,
    Holds.NOISE: readers.noise,
}


def read_settings(cells: Mapping[str, Cell]) -> Settings:
    values = {}
    for typed, raw in cells.items():
        setting = SETTINGS[known_setting(typed)]
        if (cell := unless_error(raw, setting.name)) is None:
            continue
        try:
            values[setting.name] = _READERS[setting.holds](cell, setting.name)
        except UnreadableError as error:
            if setting.holds is Holds.NOISE:  # its own message says how to write it
                raise
            raise UnreadableError(f"{error} {setting.help}") from error
    settings = Settings(**values)
    check_levels(settings.warning, settings.action)
    return settings


def setting_name(cell: Cell) -> str:
    return "_".join(str(unless_error(cell, "settings")).lower().split())


def known_setting(typed: str) -> str:
    if (name := setting_name(typed)) in SETTINGS:
        return name
    near = difflib.get_close_matches(name[:40], SETTINGS, 1)
    offer = f" Did you mean {near[0]}?" if near else ""
    raise UnreadableError(
        f"There is no setting {quoted(typed)}.{offer} The settings are {', '.join(SETTINGS)}."
    )


def unless_error(raw: object, name: str) -> Cell:
    if isinstance(cell := plain(raw), str) and cell in ERRORS:
        raise CellError(name, cell)
    return cell


def cell_of_argument(index: int, column: str) -> str:
    return f"Cell {index + 1} of {_ARGUMENTS.get(column, column)}"


def read_entries(
    columns: Mapping[str, Cells],
    settings: Settings,
    where: Where = cell_of_argument,
    *,
    may_be_headed: bool = True,
) -> Entries:
    """The rows in use and one blank after them, which is added if need be. No more are read.

    `columns` are by their names in `fields.COLUMNS`.
    """
    readings = columns["reading"]
    assert _is_column(readings)
    ends = (columns.get(name) for name in ("reading", "analyte", "level"))
    used = min(max(_rows_in_use(cells) for cells in ends if _is_column(cells)), len(readings))
    kind, value = _readings([*readings[:used], None], may_be_headed)
    size, found = len(kind), dict[str, Any]()
    for name, given in columns.items():
        holds, argument = COLUMNS[name].holds, _ARGUMENTS.get(name, name)
        if name == "reading" or not (_is_column(given) or plain(given) is not None):
            continue
        if _is_column(given) or holds in (Holds.TEXT, Holds.DATE):
            cells = given if _is_column(given) else [unless_error(given, argument)]
            check_length(argument, len(cells), len(readings))
            cells = [*cells[:size], None][:size]
            if kind[0] == Kind.HEADING and _is_title(cells[0], holds):
                cells[0] = None
            found |= _column(name, cells, settings, where)
        else:
            one = _column(name, [plain(given)], settings, lambda _, column: column)
            found |= {k: v if k == "noises" else np.repeat(v, size) for k, v in one.items()}
    return Entries(kind, value, **found)


def _column(name: str, cells: list[Cell], settings: Settings, where: Where) -> dict[str, Any]:
    """What this column adds to the entries. One that is only for the record adds nothing."""

    def place(index: int) -> str:
        return where(index, name)

    match COLUMNS[name].holds:
        case Holds.NOISE:
            return _noises(cells, place)
        case Holds.NUMBER:
            values = _numbers(cells, place, may_clear=True)
            return {name: _checked_decimals(values, place) if name == "decimals" else values}
        case Holds.DATE:  # only a trend rests on the times, so only there is a bad one a fault
            strict = settings.model == "trend"
            times = _numbers(cells, place) if strict else numbers_among(_labels(cells, place))
            return {} if np.isnan(times).all() else {"time": times}
    if name == "exclusion":
        return {"excluded": np.fromiter(map(cache(excludes), _labels(cells, place)), bool)}
    judged = name in Entries.__dataclass_fields__
    return {name: label_numbers(_labels(cells, place))} if judged else {}


def _is_column(cells: Cells) -> TypeGuard[Sequence[Cell]]:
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


def _is_title(cell: Cell, holds: Holds) -> bool:
    """Beside the readings' heading, whether a cell is its column's heading, not a first value."""
    if holds is Holds.NOISE and isinstance(cell, str):
        try:
            parse_noise(cell)
        except PivotError:
            return True
        return False
    return isinstance(cell, str) and number_in(cell) is None


def _not_numbers(cells: Sequence[Cell], values: Floats) -> Iterator[tuple[int, Cell]]:
    """The rows that `numbers_among` could not read and that are not blank, with their cells."""
    for row in np.flatnonzero(np.isnan(values)).tolist():
        if cells[row] is not None and (cell := plain(cells[row])) is not None:
            yield row, cell


def _readings(cells: Sequence[Cell], may_be_headed: bool) -> tuple[Ints, Floats]:
    value = numbers_among(cells)
    kind = np.where(np.isnan(value), Kind.BLANK, Kind.NUMBER)
    meaning = lru_cache(maxsize=None, typed=True)(read_reading)
    for row, cell in _not_numbers(cells, value):
        kind[row], value[row] = meaning(cell)
    unread = np.isnan(value[0]) and kind[0] != Kind.ERROR
    if may_be_headed and unread and isinstance(cells[0], str) and is_heading(cells[0]):
        kind[0] = Kind.HEADING
    return kind, value


def read_reading(cell: Cell) -> tuple[Kind, float]:
    if isinstance(cell, float):
        return Kind.NUMBER, cell
    if isinstance(cell, str):
        if (value := number_in(cell)) is not None:
            return Kind.NUMBER, value
        if found := non_detect(cell):
            kind = Kind.BELOW if found.side == "<" else Kind.ABOVE
            return kind, np.nan if found.limit is None else found.limit
    return Kind.ERROR if cell in ERRORS else Kind.TEXT, np.nan


def _is_none(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.strip().lower() == NONE


def _numbers(cells: list[Cell], place: Callable[[int], str], may_clear: bool = False) -> Floats:
    values = numbers_among(cells)
    for row, cell in _not_numbers(cells, values):
        values[row] = CLEARED if may_clear and _is_none(cell) else number(cell, place(row))
    return values


def _checked_decimals(values: Floats, place: Callable[[int], str]) -> Floats:
    for row in np.flatnonzero(np.isfinite(values) & ~np.isin(values, range(_MOST_DECIMALS)))[:1]:
        raise DomainError(f"{place(row)} is {values[row]:g}, but must count decimals: 2 for 7.00.")
    return values


def _labels(cells: list[Cell], place: Callable[[int], str]) -> list[Cell]:
    """The cells made plain, as most are already."""
    changed = {}
    for raw in dict.fromkeys(cells):
        if (cell := plain(raw)) in ERRORS:
            raise CellError(place(cells.index(raw)), str(cell))
        if cell != raw:
            changed[raw] = cell
    return list(map(changed.get, cells, cells)) if changed else cells


def _noises(cells: list[Cell], place: Callable[[int], str]) -> dict[str, Any]:
    noises: list[Noise] = []
    numbers: dict[tuple[type, Cell], int] = {}
    column = np.full(len(cells), np.nan)
    for row, cell in enumerate(map(plain, cells)):
        if cell is not None:
            if (key := (type(cell), cell)) not in numbers:
                numbers[key] = len(noises)
                noises.append(LEARNED if _is_none(cell) else readers.noise(cell, place(row)))
            column[row] = numbers[key]
    return {"noises": noises, "noise": column}
