"""Rows that say something about the readings: their mean, their total, their target or limits."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

_STATISTIC = (
    r"(?:grand |sub-?|overall |\w+ly )?(?:totals?|totale|sum|summe|gesamt|Σ|mean|average|avg|Ø"
    r"|median|mittelwert|moyenne|media|promedio|st(?:an)?d(?:ard)?\.? ?dev(?:iation)?|stabw"
    r"|standardabweichung|%? ?rsd|coefficient of variation)"
)
_CRITERION = (
    r"target|nominal|expected|certified|assigned|(?:reference|true|accepted) value|sollwert"
    r"|(?:\w+ ){0,2}limits?|[ul][acsw]l|tolerance|uncertainty|lo[dq]|mdl|%? ?recovery|bias"
    r"|(?:mean ?)?[-+±−] ?\d ?(?:s\.?d?|σ|sigma)"
)
_SHORT = r"s\.?d|σ|x̄|x-?bar|%? ?cv|n|count|m(?:in|ax)(?:imum)?|range|variance"
_END = r"(?: value| of .*)?[ .%:=]*(?:\(.*\):?)?\s*$"

# In a date's place, "March average" can be nothing else.
UNDATED_SUMMARY = re.compile(rf"\s*(?:(?:.* )?{_STATISTIC}|{_CRITERION}|{_SHORT})\b", re.IGNORECASE)
SUMMARY_IN_ONE_CELL = re.compile(rf"\s*{_STATISTIC} ?[:=]", re.IGNORECASE)
CRITERION = re.compile(rf"\s*(?:{_CRITERION}){_END}", re.IGNORECASE)
SUMMARY = re.compile(rf"\s*{_STATISTIC}{_END}", re.IGNORECASE)
# These might be an operator or a sample, so they count only at an edge of the table.
DOUBTFUL_SUMMARY = re.compile(rf"\s*(?:{_CRITERION}|{_SHORT}){_END}", re.IGNORECASE)


def decimals(value: float) -> int:
    return -int(Decimal(f"{value:.12g}").as_tuple().exponent)


def is_total(value: float, readings: Sequence[float]) -> bool:
    return value > max(readings) and math.isclose(value, sum(readings), rel_tol=1e-6)


@np.errstate(all="ignore")
def is_mean_or_sd(value: float, readings: Sequence[float], extra_decimals: int) -> bool:
    """A reading may equal the mean by chance, but not to more decimals than the others have."""
    places = decimals(value)
    return places >= max(map(decimals, readings[-100:])) + extra_decimals and any(
        abs(value - statistic) <= 0.51 * 10.0**-places
        for statistic in (np.mean(readings), np.std(readings, ddof=1))
    )
