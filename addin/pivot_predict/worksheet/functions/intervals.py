"""Limits for several future readings, without a noise model, and under drift."""

from typing import Annotated

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.intervals.future import future_limits
from pivot_predict.stats.intervals.plan import Cover, check_count, check_cover
from pivot_predict.stats.intervals.rank import rank_limits
from pivot_predict.stats.intervals.trend import reading_at
from pivot_predict.stats.noise.kinds import LEARNED
from pivot_predict.stats.numerals import number_in
from pivot_predict.worksheet import readers
from pivot_predict.worksheet.arguments import Level, Readings, Side, Sigma, each_reading
from pivot_predict.worksheet.cells import Cell, number
from pivot_predict.worksheet.declaration import worksheet_function
from pivot_predict.worksheet.kinds import Beside, Single
from pivot_predict.worksheet.results import Limits, shown


def _count(cell: Cell, name: str) -> int:
    return check_count(name, number(cell, name))


def _cover(cell: Cell, name: str) -> Cover:
    if isinstance(cell, str) and number_in(cell) is None:
        return check_cover(name, cell)
    return _count(cell, name)


Ahead = Annotated[int, Single("The number of future readings.", _count)]
OptionalAhead = Annotated[
    int, Single("The number of future readings. Blank means 1.", _count, zero_is_blank=True)
]
CoverOrMean = Annotated[
    Cover,
    Single(
        'What the limits must hold: "all" of the m readings (the default), at least this number '
        'of them, or their "mean".',
        _cover,
        zero_is_blank=True,
    ),
]
CoverCount = Annotated[
    Cover,
    Single(
        'What the limits must hold: "all" of the m readings (the default), or at least this '
        "number of them.",
        _cover,
        zero_is_blank=True,
    ),
]
Times = Annotated[
    Floats, Beside("Each reading's date or time, or any other number.", readers.numbers_beside)
]
Time = Annotated[
    Floats, each_reading("The date or time of the reading to come, or a range of them.")
]


@worksheet_function(example=([50.3, 48.3, 49.6, 50.4, 51.9], 10))
def PIVOT_FUTURE_INTERVAL(
    readings: Readings,
    m: Ahead,
    cover: CoverOrMean = "all",
    level: Level = 0.95,
    sigma: Sigma = LEARNED,
    side: Side = "both",
) -> Limits:
    """Lower and upper limit for the next m readings: all of them, at least k of them (a retest
    plan), or their mean.

    The limits are exact for normal and `cv` noise, and the future readings have the last one's
    noise. Under `cv` noise, `"mean"` is the geometric mean: compare `GEOMEAN` with the limits.
    For a small k, an upper limit may lie below the readings' mean, or a lower one above it.
    """
    return shown(future_limits(readings, sigma, m, cover, level, side), side)


@worksheet_function(example=([5, 5, 8, 5, 9, 10, 7, 6.5, 5, 6, 12], 2, 1, 0.95, "upper"))
def PIVOT_RANK_INTERVAL(
    readings: Readings,
    m: OptionalAhead = 1,
    cover: CoverCount = "all",
    level: Level = 0.95,
    side: Side = "both",
) -> Limits:
    """Lower limit, upper limit and the level achieved, with no noise model: the limits are two of
    the readings.

    They are the innermost symmetric pair that reaches `level`. If even the extremes fall short, the
    result is `#DIV/0!` and `PIVOT_WHY` says how many readings are needed: 39 for two limits at 95%,
    19 for one. A one-sided call returns its limit and the level achieved.
    """
    lower, upper, achieved = map(np.asarray, rank_limits(readings, m, cover, level, side))
    return *shown((lower, upper), side), achieved


@worksheet_function(example=([10.0, 10.3, 10.4, 10.9, 11.0], [1, 2, 3, 5, 6], 8))
def PIVOT_TREND_INTERVAL(
    readings: Readings,
    times: Times,
    time: Time,
    level: Level = 0.95,
    sigma: Sigma = LEARNED,
    side: Side = "both",
) -> Limits:
    """Lower and upper limit for a reading at a given time, under straight-line drift.

    The noise is normal or `cv`; under `cv` the drift is a steady percentage, a straight line in the
    logarithm. One SD for each reading weights the fit, and the reading to come has the last SD.
    """
    return shown(reading_at(readings, times, time, sigma).limits(level, side), side)
