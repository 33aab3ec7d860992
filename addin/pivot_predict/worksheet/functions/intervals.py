"""Limits for several future readings, without a noise model, under drift, and for counts."""

from typing import Annotated

import numpy as np

from pivot_predict.cells import readers
from pivot_predict.cells.values import Cell, number
from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.intervals.counts import count_limits
from pivot_predict.stats.intervals.future import future_limits
from pivot_predict.stats.intervals.plan import Cover, check_count, check_cover
from pivot_predict.stats.intervals.rank import rank_limits
from pivot_predict.stats.intervals.trend import fit_trend
from pivot_predict.stats.noise.kinds import LEARNED
from pivot_predict.stats.numerals import number_in
from pivot_predict.worksheet.arguments import Level, Readings, Side, Sigma, Times, each_reading
from pivot_predict.worksheet.declaration import worksheet_function
from pivot_predict.worksheet.kinds import Beside, Lead, Single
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
Censored = Annotated[
    Floats,
    Lead(
        'The readings so far, which may include non-detects such as "<5".', readers.censored_in_use
    ),
]
Counts = Annotated[Floats, Lead("The counts so far: whole numbers.", readers.numbers_in_use)]
Exposures = Annotated[
    Floats | float,
    Beside(
        "The volume, area or time behind each count, or one for all. Blank means 1.",
        readers.numbers_beside,
        number,
        zero_is_blank=True,
    ),
]
NextExposure = Annotated[
    float | None,
    Single("The next count's exposure. Blank means the last one's.", number, zero_is_blank=True),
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

    For normal and `cv` noise. Under `cv`, `"mean"` is the geometric mean.
    """
    return shown(future_limits(readings, sigma, m, cover, level, side), side)


@worksheet_function(
    example=(["<5", "<5", 8, "<5", 9, 10, 7, 6.5, "<5", 6, 12], 2, 1, 0.95, "upper")
)
def PIVOT_RANK_INTERVAL(
    readings: Censored,
    m: OptionalAhead = 1,
    cover: CoverCount = "all",
    level: Level = 0.95,
    side: Side = "both",
) -> Limits:
    """Lower limit, upper limit and the level achieved, with no noise model: the limits are two of
    the readings.

    At 95%, two limits take 39 readings and one takes 19.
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

    For normal and `cv` noise.
    """
    return shown(fit_trend(readings, times, sigma).reading_at(time).limits(level, side), side)


@worksheet_function(example=([5, 8, 7, 8, 6, 5, 8, 5],))
def PIVOT_COUNT_INTERVAL(
    counts: Counts,
    level: Level = 0.95,
    side: Side = "both",
    exposures: Exposures = 1.0,
    exposure_next: NextExposure = None,
) -> Limits:
    """Lower and upper limit for the next count of colonies or particles, with no prior.

    The counts are Poisson at one rate. A count equal to a limit is inside.
    """
    return shown(count_limits(counts, exposures, exposure_next, level, side), side)
