"""`future_interval`, `rank_interval` and `trend_interval`, for Python users."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.distribution import Side
from pivot_predict.stats.errors import DomainError, MismatchError
from pivot_predict.stats.inputs import as_finite, as_floats, as_readings
from pivot_predict.stats.intervals.future import future_limits
from pivot_predict.stats.intervals.plan import Cover, check_count, check_cover
from pivot_predict.stats.intervals.rank import RankInterval, rank_limits
from pivot_predict.stats.intervals.times import as_times
from pivot_predict.stats.intervals.trend import reading_at
from pivot_predict.stats.verdicts import check_level, check_side


def _plan(m: object, cover: object) -> tuple[int, Cover]:
    held = cover if isinstance(cover, str) else as_finite(cover, "cover")
    return check_count("m", as_finite(m, "m")), check_cover("cover", held)


def _wanted(level: object, side: Side) -> tuple[float, Side]:
    return check_level("level", as_finite(level, "level")), check_side(side)


def _finished(limits: tuple[Floats, Floats], side: Side) -> tuple[Any, Any]:
    """Floats for one time and arrays for several. Only an open side is infinite."""
    lower, upper = map(np.array, np.broadcast_arrays(*limits))
    if not np.isfinite({"both": [lower, upper], "upper": [upper], "lower": [lower]}[side]).all():
        raise DomainError(
            "The limits are too large to compute. Check the readings, the noise and their units."
        )
    return (lower, upper) if lower.ndim else (float(lower), float(upper))


@np.errstate(all="ignore")
def future_interval(
    readings: ArrayLike,
    m: int,
    cover: int | str = "all",
    level: float = 0.95,
    noise: object = None,
    side: Side = "both",
) -> tuple[float, float]:
    """Limits for the next m readings: "all" of them, at least `cover` of them, or their "mean".

    `noise` is normal or cv noise, given as for `predict`; under cv noise the mean is the geometric
    mean. With `side` "upper" or "lower", the other limit is infinite.
    """
    level, side = _wanted(level, side)
    limits = future_limits(*as_readings(readings, noise), *_plan(m, cover), level, side)
    return _finished(limits, side)


def rank_interval(
    readings: ArrayLike,
    m: int = 1,
    cover: int | str = "all",
    level: float = 0.95,
    side: Side = "both",
) -> RankInterval:
    """Limits for "all" or at least `cover` of the next m readings, with no noise model.

    They are the innermost pair of readings that reaches `level`, with the level that it achieves.
    """
    values, _ = as_readings(readings, None)
    return rank_limits(values, *_plan(m, cover), *_wanted(level, side))


@np.errstate(all="ignore")
def trend_interval(
    readings: ArrayLike,
    times: object,
    time: object,
    level: float = 0.95,
    noise: object = None,
    side: Side = "both",
) -> tuple[Any, Any]:
    """Limits for a reading at `time` under straight-line drift; arrays, if `time` is a sequence.

    Times are numbers, dates, datetimes, ISO date text or durations, from Python, numpy or pandas.
    `noise` is normal or cv noise, given as for `predict`.
    """
    level, side = _wanted(level, side)
    values, noises = as_readings(readings, noise)
    used = ~np.isnan(np.atleast_1d(as_floats(readings, "readings")))
    past, coming = as_times(times=times, time=time)
    past = np.atleast_1d(past)
    if past.shape != used.shape:
        raise MismatchError(
            f"times has the shape {past.shape}, but must hold one time for each of the "
            f"{len(used)} readings."
        )
    if len(missing := np.flatnonzero(used & ~np.isfinite(past))):
        raise DomainError(
            f"times[{missing[0]}] is blank or infinite, but its reading needs a time."
        )
    if not np.isfinite(coming).all():
        raise DomainError("time holds a blank or an infinity, but every time must be finite.")
    return _finished(reading_at(values, past[used], coming, noises).limits(level, side), side)
