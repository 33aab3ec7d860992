"""A log's numbers and dates as people read them, on the screen and on paper."""

import datetime
import math
from decimal import Decimal

from pivot_predict.cells.values import DAY_ZERO
from pivot_predict.logs.bench import as_text
from pivot_predict.logs.series import Series
from pivot_predict.stats.log.result import LIMITS
from pivot_predict.stats.numerals import number_in

_NEIGHBOURS, _MOST_DECIMALS = 30, 8  # more decimals come from arithmetic, not from a display
_DATES = (20_001, 2_958_465)  # serial numbers; up to 1954 they are counts or years


def is_date(time: float) -> bool:
    return _DATES[0] < time < _DATES[1]


def moment_of(serial: float) -> datetime.datetime:
    return DAY_ZERO + datetime.timedelta(seconds=round(serial * 86_400))


def time_text(time: float, *, clock: bool = True) -> str:
    if not is_date(time):
        return "" if math.isnan(time) else f"{time:.10g}"
    return (
        f"{moment_of(time):%Y-%m-%d %H:%M}" if clock and time % 1 else f"{moment_of(time):%Y-%m-%d}"
    )


def decimals_for(spread: float, figures: int = 3) -> int:
    return figures - 1 - math.floor(math.log10(spread)) if 0 < spread < math.inf else 6


def rounded(value: float, decimals: int) -> str:
    if math.isnan(value):
        return ""
    if -9 < decimals < 10 and abs(value) < 1e15:
        return f"{value:z.{max(decimals, 0)}f}"
    figures = decimals + math.floor(math.log10(abs(value))) if value else 0
    return f"{value:.{min(max(figures, 2), 15)}e}"


def reading_text(series: Series, index: int) -> str:
    """With the decimals of the readings round it, since a number has lost its trailing zeros."""
    readings = series.column("reading")
    near = set(readings[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS])
    places = [-int(Decimal(as_text(x)).as_tuple().exponent) for x in near if type(x) is float]
    places.append(int(number_in(as_text(series.defaults.get("decimals"))) or 0))
    reading = readings[index]
    if type(reading) is float and abs(reading) < 1e15 and 0 < max(places) <= _MOST_DECIMALS:
        return f"{reading:.{max(places)}f}"
    return as_text(reading)


def limits_text(series: Series, index: int) -> tuple[str, str, str]:
    """The expected value and both pairs of limits, to three figures of the limits' distance."""
    judged = series.judged
    expected, *limits = (float(getattr(judged.log, name)[index]) for name in LIMITS)
    distances = [abs(limit - expected) for limit in limits if abs(limit - expected) > 0]
    decimals = decimals_for(min(distances, default=0))
    # A flagged reading must not seem to lie on its limit.
    reading = judged.rows.value[index]
    if near := [abs(limit - reading) for limit in limits if 0 < abs(limit - reading) < math.inf]:
        decimals = min(max(decimals, decimals_for(2 * min(near), 1)), decimals + 3)
    centre, *ends = (rounded(value, decimals) for value in (expected, *limits))
    return centre, span(*ends[:2]), span(*ends[2:])


def span(lower: str, upper: str) -> str:
    if lower and upper:
        return f"{lower} to {upper}"
    return f"from {lower}" if lower else f"up to {upper}" if upper else ""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
