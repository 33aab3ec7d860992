"""The log, and whether its model fits."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.log.result import COLUMNS
from pivot_predict.stats.log.settings import NAMES
from pivot_predict.stats.numerals import quoted
from pivot_predict.worksheet.cells import Cell, Range, as_range, plain
from pivot_predict.worksheet.declaration import worksheet_function
from pivot_predict.worksheet.kinds import Whole
from pivot_predict.worksheet.log import (
    NO_SETTINGS,
    judged_cells,
    log_rows,
    summary_rows,
)
from pivot_predict.worksheet.log_entries import Column, setting_name, unless_error


def _column(value: Cell | Range, name: str) -> Sequence[Cell]:
    given = as_range(value)
    if 1 not in given.shape:
        raise UnreadableError(
            f"{name} is {given.shape[1]} columns wide, but a log takes one column. "
            "Keep one log for each."
        )
    return given.cells


def _cell_or_column(value: Cell | Range, name: str) -> Column:
    return _column(value, name) if isinstance(value, Range) else value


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
    Column,
    _beside(
        'The noise: an SD, noise text such as "cv(3%)", or a column in which a blank continues '
        "the value above. Blank means that the SD is learned."
    ),
]
LogSettings = Annotated[
    Mapping[str, Cell],
    Whole(f"Two columns, of names and values: {', '.join(NAMES)}.", _settings, zero_is_blank=True),
]
Exclude = Annotated[Column, _beside("A column of reasons. A row that has one is left out.")]
Lot = Annotated[Column, _beside("A column of lot labels. A new label restarts the baseline.")]
LogTarget = Annotated[
    Column,
    _beside(
        "The true value if it is known, or a column in which a blank continues the value above.",
        zero_is_blank=False,
    ),
]
Times = Annotated[
    Column, _beside("A column of dates or times, for the trend model. Blank means row numbers.")
]

EXAMPLE = ([10.02, 9.95, 10.08, 9.91, 10.04, 9.98, 10.71, 10.01, None], 0.1)


@worksheet_function(example=EXAMPLE)
def PIVOT_LOG(
    readings: LogReadings,
    sigma: LogSigma = None,
    settings: LogSettings = NO_SETTINGS,
    exclude: Exclude = None,
    lot: Lot = None,
    target: LogTarget = None,
    times: Times = None,
) -> list[list[Cell]]:
    """Judges each reading against limits from earlier rows. Each row gives n, expected, lower,
    upper, action_lower, action_upper, z, verdict and note.

    A verdict never changes when later readings arrive. The first blank row after the last reading
    shows the limits for the reading about to be taken.
    """
    log = judged_cells(readings, sigma, settings, exclude, lot, target, times).log
    rows = log_rows(log.first(len(readings)))
    blank: list[Cell] = [""] * len(COLUMNS)
    rows += [blank] * (len(readings) - len(rows))
    return rows


@worksheet_function(example=EXAMPLE)
def PIVOT_SUMMARY(
    readings: LogReadings,
    sigma: LogSigma = None,
    settings: LogSettings = NO_SETTINGS,
    exclude: Exclude = None,
    lot: Lot = None,
    target: LogTarget = None,
    times: Times = None,
) -> list[list[Cell]]:
    """Sums up a log in rows of name and value: counts by verdict, the next limits, and whether
    the model fits the readings.

    It checks coverage, the stated SD and target, autocorrelation, drift, differences between runs,
    bounds and the first readings. A check that fails says what to try.
    """
    return summary_rows(judged_cells(readings, sigma, settings, exclude, lot, target, times))
