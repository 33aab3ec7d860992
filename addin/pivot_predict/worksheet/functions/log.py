"""The log, and whether its model fits."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from types import MappingProxyType
from typing import Annotated, Any

import numpy as np

from pivot_predict.cells.values import Cell, Range, as_range, plain
from pivot_predict.logs.basis import LABELS, figures, for_self_test
from pivot_predict.logs.fields import SETTINGS
from pivot_predict.logs.reading import (
    Cells,
    read_entries,
    read_settings,
    setting_name,
    unless_error,
)
from pivot_predict.logs.series import Series
from pivot_predict.stats.errors import TooFewError, UnreadableError
from pivot_predict.stats.log.diagnostics.summary import summarise
from pivot_predict.stats.log.entries import Kind
from pivot_predict.stats.log.judge import judge_entries
from pivot_predict.stats.log.result import COLUMNS, Judged, Log
from pivot_predict.stats.numerals import quoted
from pivot_predict.worksheet.declaration import Function, worksheet_function
from pivot_predict.worksheet.kinds import Whole

NO_SETTINGS: Mapping[str, Cell] = MappingProxyType({})
_BLOCK = 4096  # rows at a time, which keeps a long log's memory down


def _column(value: Cell | Range, name: str) -> Sequence[Cell]:
    given = as_range(value)
    if 1 not in given.shape:
        raise UnreadableError(
            f"{name} is {given.shape[1]} columns wide, but must be one column. "
            "Put several series one under another, and name each row's in series."
        )
    return given.cells


def _cell_or_column(value: Cell | Range, name: str) -> Cells:
    return _column(value, name) if isinstance(value, Range) else value


def _two_columns(value: Cell | Range, name: str) -> tuple[Cells, Cells]:
    if not isinstance(value, Range) or value.shape[1] == 1:
        return _cell_or_column(value, name), None
    if value.shape[1] > 2:
        raise UnreadableError(f"{name} is {value.shape[1]} columns wide, but takes at most two.")
    return value.cells[::2], value.cells[1::2]


def _tolerances(value: Cell | Range, name: str) -> tuple[Cells, Cells]:
    if not (isinstance(value, Range) and value.shape[1] == 2):
        unless_error(as_range(value).cells[0], name)
        raise UnreadableError(f"{name} must be two columns: the lower and the upper tolerance.")
    return (value.cells[0], value.cells[1]) if value.shape[0] == 1 else _two_columns(value, name)


def _settings(value: Cell | Range, name: str) -> Mapping[str, Cell]:
    given = as_range(value)
    if given.shape[1] != 2:
        unless_error(given.cells[0], name)
        raise UnreadableError(
            f'{name} must be a range of two columns, names and values, such as {{"freeze", 20}}.'
        )
    settings: dict[str, Cell] = {}
    for typed, raw in zip(given.cells[::2], given.cells[1::2], strict=True):
        if typed is raw is None:
            continue
        if (cell := plain(raw)) is not None and plain(typed) is None:
            raise UnreadableError(f"{name} has the value {quoted(cell)} with no name beside it.")
        if plain(typed) is not None:
            earlier = settings.get(setting := setting_name(typed))
            if None not in (earlier, cell) and earlier != cell:
                raise UnreadableError(f"{name} gives {setting} two values. Keep one.")
            settings[setting] = earlier if cell is None else cell
    return settings


def _beside(help: str, zero_is_blank: bool = True) -> Whole:
    return Whole(help, _cell_or_column, zero_is_blank=zero_is_blank)


LogReadings = Annotated[
    Sequence[Cell],
    Whole(
        "The readings in one column, oldest first. Take in a blank cell below them to get the "
        "limits for the next.",
        _column,
    ),
]
LogSigma = Annotated[
    Cells,
    _beside(
        'The noise: an SD, noise text such as "cv(3%)", or a column in which a blank continues '
        "the value above. Blank means that the SD is learned."
    ),
]
LogSettings = Annotated[
    Mapping[str, Cell],
    Whole(
        f"Two columns, of names and values: {', '.join(SETTINGS)}.", _settings, zero_is_blank=True
    ),
]
Exclude = Annotated[Cells, _beside("A column of reasons. A row that has one is left out.")]
Lot = Annotated[Cells, _beside("A column of lot labels. Each has its own baseline.")]
LogTarget = Annotated[
    Cells,
    _beside(
        "The true value if it is known, or a column in which a blank continues the value above.",
        zero_is_blank=False,
    ),
]
Times = Annotated[
    Cells, _beside("A column of dates or times, for a trend and for runs. Blank means row numbers.")
]
SeriesLabels = Annotated[
    tuple[Cells, Cells],
    Whole(
        "For several logs in one table: a column of analytes, or two columns, analyte and level.",
        _two_columns,
        zero_is_blank=True,
    ),
]
Run = Annotated[Cells, _beside("A column of run labels. Blank means that a day is a run.")]
Tolerances = Annotated[
    tuple[Cells, Cells],
    Whole(
        "Two columns, lower and upper, where the tolerance changes from row to row.",
        _tolerances,
        zero_is_blank=True,
    ),
]
Decimals = Annotated[
    Cells, _beside("The decimals that readings are written with, 2 for 7.00, in case they tie.")
]

EXAMPLE = ([10.02, 9.95, 10.08, 9.91, 10.04, 9.98, 10.71, 10.01, None], 0.1)


def _judged(
    readings: LogReadings,
    sigma: LogSigma = None,
    settings: LogSettings = NO_SETTINGS,
    exclude: Exclude = None,
    lot: Lot = None,
    target: LogTarget = None,
    times: Times = None,
    series: SeriesLabels = (None, None),
    run: Run = None,
    tolerances: Tolerances = (None, None),
    decimals: Decimals = None,
) -> tuple[Judged, int]:
    """The log, and the number of rows in `readings`."""
    if not readings:
        raise TooFewError("readings has no cells. Give the range that holds the readings.")
    columns = {"reading": readings, "sigma": sigma, "exclusion": exclude, "lot": lot, "run": run}
    columns |= {"target": target, "date": times, "decimals": decimals}
    columns |= zip(("analyte", "level"), series, strict=True)
    columns |= zip(("lower_tolerance", "upper_tolerance"), tolerances, strict=True)
    chosen = read_settings(settings)
    return judge_entries(read_entries(columns, chosen), chosen), len(readings)


def _log_function(body: Callable[[Judged, int], list[list[Cell]]]) -> Function:
    """Declare a function of a judged log. They all take the arguments of `_judged`."""

    @wraps(_judged)
    def function(*arguments: Any, **named: Any) -> list[list[Cell]]:
        return body(*_judged(*arguments, **named))

    function.__name__, function.__doc__ = body.__name__, body.__doc__
    return worksheet_function(example=EXAMPLE)(function)


def _one_series(judged: Judged) -> Judged:
    if len(set(judged.rows.series[judged.rows.kind > Kind.NEXT].tolist())) > 1:
        raise UnreadableError("series names several logs, but this takes one. Give its rows alone.")
    return judged


def _named(figures: Iterable[tuple[str, float | str]]) -> list[list[Cell]]:
    return [[name, x if isinstance(x, str) or math.isfinite(x) else ""] for name, x in figures]


def log_rows(log: Log) -> list[list[Cell]]:
    """The log as rows of cells, with "" for an empty one."""
    rows: list[list[Cell]] = []
    for start in range(0, len(log), _BLOCK):
        columns = [getattr(log, name)[start : start + _BLOCK] for name in COLUMNS]
        table = np.empty((len(columns[0]), len(columns)), object)
        for place, column in enumerate(columns):
            table[:, place] = column
            if column.dtype != object:
                table[np.isnan(column), place] = ""
        rows += table.tolist()
    return rows


@_log_function
def PIVOT_LOG(judged: Judged, size: int) -> list[list[Cell]]:
    """Judges each reading against limits from earlier rows. Each row gives n, expected, lower,
    upper, action_lower, action_upper, z, verdict and note.

    A verdict never changes when later readings arrive. The first blank row after a series' last
    reading shows the limits for the reading about to be taken.
    """
    rows = log_rows(judged.log)[:size]
    blank: list[Cell] = [""] * len(COLUMNS)
    return rows + [blank] * (size - len(rows))


@_log_function
def PIVOT_SUMMARY(judged: Judged, _: int) -> list[list[Cell]]:
    """Sums up a log in rows of name and value: counts by verdict, the next limits, and whether
    the model fits the readings.

    It checks coverage, the stated SD and target, autocorrelation, drift, changes of level,
    non-detects and the first readings. A check that fails says what to do.
    """
    return _named(summarise(_one_series(judged)))


@_log_function
def PIVOT_BASIS(judged: Judged, _: int) -> list[list[Cell]]:
    """How a log's next limits were worked out, in rows of name and value: the readings used and
    left out, mean, SD, wander, degrees of freedom and factors.

    With normal errors, a limit is the centre ± a factor × the SD of prediction. Under a CV, these
    are of logarithms.
    """
    series = Series().with_results(_one_series(judged))
    found = {**figures(series), **for_self_test(series)}
    return _named((LABELS[name], figure) for name, figure in found.items())
