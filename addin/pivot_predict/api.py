"""The intervals and decisions, for Python users."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pivot_predict.cells.readers import censored_in_use
from pivot_predict.cells.values import Cell, Range, as_range, given
from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.budget import budget_text
from pivot_predict.stats.conformity import (
    RISK,
    Tolerance,
    acceptance_limits,
    check_risk,
    risk_outside,
)
from pivot_predict.stats.distribution import Side
from pivot_predict.stats.errors import DomainError, MismatchError, NeverError
from pivot_predict.stats.inputs import as_column, as_finite, as_floats, as_readings, unwrapped
from pivot_predict.stats.intervals.counts import count_limits
from pivot_predict.stats.intervals.future import future_limits
from pivot_predict.stats.intervals.plan import Cover, check_count, check_cover
from pivot_predict.stats.intervals.rank import RankInterval, rank_limits
from pivot_predict.stats.intervals.times import as_times, like
from pivot_predict.stats.intervals.trend import Trend, fit_trend
from pivot_predict.stats.noise.convert import as_noise
from pivot_predict.stats.predictive.pair import Scaled
from pivot_predict.stats.predictive.several import next_reading
from pivot_predict.stats.verdicts import check_level, check_side
from pivot_predict.worksheet.budget import budget_lines


def _plan(m: object, cover: object) -> tuple[int, Cover]:
    held = cover if isinstance(cover, str) else as_finite(cover, "cover")
    return check_count("m", as_finite(m, "m")), check_cover("cover", held)


def _wanted(level: object, side: Side) -> tuple[float, Side]:
    return check_level("level", as_finite(level, "level")), check_side(side)


def _optional(value: object, name: str) -> float | None:
    return None if value is None else as_finite(value, name)


def _tolerance(lower: object, upper: object) -> Tolerance:
    return Tolerance.of(_optional(lower, "lower"), _optional(upper, "upper"))


def _cells(values: object) -> Cell | Range:
    """Values that may hold text, as cells. NaN is a blank, as everywhere in Python."""
    items = np.atleast_1d(np.array(unwrapped(values), object))
    return given(np.where(items != items, np.array(None), items))


def _beside(readings: ArrayLike, values: Floats, name: str) -> Floats:
    """The values whose readings are not blank."""
    used = ~np.isnan(np.atleast_1d(as_floats(as_column(readings), "readings")))
    if values.shape != used.shape:
        raise MismatchError(
            f"{name} has the shape {values.shape}, but must hold one {name[:-1]} for each of the "
            f"{len(used)} readings."
        )
    if len(missing := np.flatnonzero(used & ~np.isfinite(values))):
        raise DomainError(f"{name}[{missing[0]}] is blank or infinite, but its reading needs one.")
    return values[used]


def _finite(result: float) -> float:
    if not math.isfinite(result):
        raise DomainError(
            "The result cannot be computed to full accuracy. Check the readings, the noise and "
            "their units."
        )
    return float(result)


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
    readings: Any,
    m: int = 1,
    cover: int | str = "all",
    level: float = 0.95,
    side: Side = "both",
) -> RankInterval:
    """Limits for "all" or at least `cover` of the next m readings, with no noise model.

    They are the innermost pair of readings that reaches `level`, with the level that it achieves.
    Readings may be non-detects, such as "<5".
    """
    if np.asarray(readings := as_column(readings), object).ndim == 1 and any(
        isinstance(each, str) for each in readings
    ):
        ends, _ = censored_in_use(as_range(_cells(readings)), "readings")
    else:
        ends = np.column_stack([as_readings(readings, None)[0]] * 2)
    return rank_limits(ends, *_plan(m, cover), *_wanted(level, side))


def _trend(readings: ArrayLike, past: Floats, noise: object) -> Trend:
    values, noises = as_readings(readings, noise)
    return fit_trend(values, _beside(readings, np.atleast_1d(past), "times"), noises)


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
    past, coming = as_times(times=times, time=time)
    trend = _trend(readings, past, noise)
    if not np.isfinite(coming).all():
        raise DomainError("time holds a blank or an infinity, but every time must be finite.")
    return _finished(trend.reading_at(coming).limits(level, side), side)


@np.errstate(all="ignore")
def trend_reach(
    readings: ArrayLike, times: object, tolerance: float, level: float = 0.95, noise: object = None
) -> Any:
    """When a limit of `trend_interval` reaches the tolerance; None if never.

    The result is a number, datetime or timedelta, as `times` holds.
    """
    level, _ = _wanted(level, "both")
    [past] = as_times(times=times)
    trend = _trend(readings, past, noise)
    try:
        return like(times, _finite(trend.reaches(as_finite(tolerance, "tolerance"), level)))
    except NeverError:
        return None


@np.errstate(all="ignore")
def count_interval(
    counts: ArrayLike,
    level: float = 0.95,
    side: Side = "both",
    exposures: ArrayLike | None = None,
    exposure_next: float | None = None,
) -> tuple[float, float]:
    """Limits for the next Poisson count. Its exposure is by default that of the last count."""
    level, side = _wanted(level, side)
    values, _ = as_readings(counts, None)
    past = as_floats(1.0 if exposures is None else as_column(exposures), "exposures")
    each = _beside(counts, past, "exposures") if past.ndim else as_finite(float(past), "exposures")
    coming = _optional(exposure_next, "exposure_next")
    return _finished(count_limits(values, each, coming, level, side), side)


@np.errstate(all="ignore")
def risk(
    readings: ArrayLike,
    lower: float | None,
    upper: float | None,
    noise: object = None,
    next_noise: object = None,
) -> float:
    """The chance that the next reading is out of tolerance. Either limit may be None."""
    coming = None if next_noise is None else as_noise(next_noise, "next_noise")
    predicted = next_reading(*as_readings(readings, noise), coming)
    return _finite(float(risk_outside(predicted, _tolerance(lower, upper))))


@np.errstate(all="ignore")
def guard(
    lower: float | None,
    upper: float | None,
    noise: object,
    next_noise: object = None,
    risk: float = RISK,
) -> tuple[float, float]:
    """Acceptance limits for one reading, inside which the next is out of tolerance with at most
    this risk. Where a tolerance limit is None, that side is infinite.
    """
    tolerance, most = _tolerance(lower, upper), check_risk("risk", as_finite(risk, "risk"))
    first = Scaled(as_noise(noise, "noise", may_be_exact=True))
    second = None if next_noise is None else Scaled(as_noise(next_noise, "next_noise"))
    return _finished(acceptance_limits(first, second, tolerance, most), tolerance.side)


def budget(
    families: object, widths: object, sensitivities: object = None, dfs: object = None
) -> str:
    """Noise text for the lines of an uncertainty budget. One value stands for every line."""
    if dfs is not None:
        dfs = [None if df == math.inf else df for df in np.ravel(unwrapped(dfs)).tolist()]
    return budget_text(budget_lines(*map(_cells, (families, widths, sensitivities, dfs))))
