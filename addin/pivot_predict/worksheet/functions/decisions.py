"""From a prediction to a decision about a tolerance."""

from typing import Annotated

from pivot_predict.cells import readers
from pivot_predict.cells.values import Cell, number
from pivot_predict.stats.conformity import (
    RISK,
    Tolerance,
    acceptance_limits,
    check_risk,
    risk_outside,
)
from pivot_predict.stats.intervals.trend import fit_trend
from pivot_predict.stats.noise.kinds import LEARNED
from pivot_predict.stats.predictive.pair import Scaled
from pivot_predict.stats.predictive.several import next_reading
from pivot_predict.worksheet.arguments import (
    FIRST_SIGMA,
    SECOND_SIGMA,
    Level,
    NextSigma,
    Readings,
    Sigma,
    Times,
)
from pivot_predict.worksheet.declaration import worksheet_function
from pivot_predict.worksheet.kinds import Single
from pivot_predict.worksheet.results import Limits, shown


def _limit(cell: Cell, name: str) -> float | None:
    return None if cell is None else number(cell, name)


Lower = Annotated[float | None, Single("The lower tolerance limit. Blank means none.", _limit)]
Upper = Annotated[float | None, Single("The upper tolerance limit. Blank means none.", _limit)]
OneLimit = Annotated[float, Single("The upper or the lower tolerance limit.", number)]
OneFirstSigma = Annotated[Scaled, Single(FIRST_SIGMA, readers.first_noise)]
OneSecondSigma = Annotated[
    Scaled | None, Single(SECOND_SIGMA, readers.second_noise, zero_is_blank=True)
]
Risk = Annotated[
    float,
    Single(
        "The highest chance to accept that the next reading is out of tolerance, up to 0.5. "
        "Blank means 5%.",
        lambda cell, name: check_risk(name, readers.fraction(cell, name)),
        zero_is_blank=True,
    ),
]


@worksheet_function(example=(10.36, 9, 11, 0.29, 0.14))
def PIVOT_RISK(
    readings: Readings,
    lower: Lower,
    upper: Upper,
    sigma: Sigma = LEARNED,
    sigma_next: NextSigma = None,
) -> float:
    """The chance that the next reading, such as a customer's re-measurement, is out of tolerance.

    It is not the risk of JCGM 106, which is about the true value.
    """
    return float(
        risk_outside(next_reading(readings, sigma, sigma_next), Tolerance.of(lower, upper))
    )


@worksheet_function(example=(9, 11, 0.29, 0.14))
def PIVOT_GUARD(
    lower: Lower,
    upper: Upper,
    sigma1: OneFirstSigma,
    sigma2: OneSecondSigma = None,
    risk: Risk = RISK,
) -> Limits:
    """Acceptance limits for one reading: inside them, the chance that the next reading is out of
    tolerance is at most risk.

    Both tails count. One tolerance limit gives one acceptance limit; no room gives `#NUM!`.
    """
    tolerance = Tolerance.of(lower, upper)
    return shown(acceptance_limits(sigma1, sigma2, tolerance, risk), tolerance.side)


@worksheet_function(example=([10.0, 10.3, 10.4, 10.9, 11.0], [1, 2, 3, 5, 6], 12))
def PIVOT_TREND_REACH(
    readings: Readings,
    times: Times,
    tolerance: OneLimit,
    level: Level = 0.95,
    sigma: Sigma = LEARNED,
) -> float:
    """When a limit of PIVOT_TREND_INTERVAL reaches the tolerance: the recalibration date.

    It is `#N/A` if never. A time up to the last reading's means that it already has.
    """
    return fit_trend(readings, times, sigma).reaches(tolerance, level)
