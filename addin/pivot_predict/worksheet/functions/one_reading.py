"""From one reading. Every argument but `side` may be a range, taken element by element."""

from typing import Annotated

import numpy as np

from pivot_predict.cells import readers
from pivot_predict.cells.values import number
from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.errors import DomainError
from pivot_predict.stats.predictive.error import error_quantile
from pivot_predict.stats.predictive.pair import Scaled, next_after
from pivot_predict.stats.predictive.scales import possible
from pivot_predict.stats.verdicts import ACTION_LEVEL, WARNING_LEVEL
from pivot_predict.worksheet.arguments import (
    ActionLevel,
    Cumulative,
    EachLevel,
    FirstReading,
    FirstSigma,
    NextReading,
    Probability,
    SecondSigma,
    Side,
    WarningLevel,
)
from pivot_predict.worksheet.declaration import worksheet_function
from pivot_predict.worksheet.kinds import Each
from pivot_predict.worksheet.results import Limits, Verdicts, checked, probability_or_density, shown

PriorCentre = Annotated[
    Floats | None, Each("The centre of a prior for the true value.", number, np.isfinite)
]
PriorNoise = Annotated[
    Scaled | None,
    Each("The prior's spread: an SD or noise text.", readers.scaled_noise, zero_is_blank=True),
]


@worksheet_function(example=(10, 0.3, 0.4, 0.975))
def PIVOT_PREDICT(
    x1: FirstReading, sigma1: FirstSigma, sigma2: SecondSigma, q: Probability
) -> Floats:
    """The value that the next reading stays below with probability q, given one reading."""
    return next_after(x1, sigma1, sigma2).ppf(q)


@worksheet_function(example=(10, 0.3, 0.4))
def PIVOT_INTERVAL(
    x1: FirstReading,
    sigma1: FirstSigma,
    sigma2: SecondSigma = None,
    level: EachLevel = 0.95,
    side: Side = "both",
) -> Limits:
    """Lower and upper limit for the next reading, given one reading.

    For a range of readings there is one row of limits for each.
    """
    return shown(next_after(x1, sigma1, sigma2).limits(level, side), side)


@worksheet_function(example=(10, 0.3, 0.4, 10.6))
def PIVOT_DIST(
    x1: FirstReading,
    sigma1: FirstSigma,
    sigma2: SecondSigma,
    x2: NextReading,
    cumulative: Cumulative = True,
) -> Floats:
    """The probability that the next reading is at most x2, or its density there."""
    return probability_or_density(next_after(x1, sigma1, sigma2), x2, "x2", cumulative)


@worksheet_function(example=(10, 0.3, 0.4, 11.2))
def PIVOT_Z(x1: FirstReading, sigma1: FirstSigma, sigma2: SecondSigma, x2: NextReading) -> Floats:
    """How unusual x2 is after x1, as a normal score: beyond ±1.96 in 5% of pairs, for any noise."""
    predicted = next_after(x1, sigma1, sigma2)
    x2 = possible(predicted, x2, "x2")
    impossible = predicted.rules_out(x2)
    if np.ndim(impossible) == 0 and impossible:
        raise DomainError(f"x2 is {x2:g}, which this noise cannot produce after x1 = {x1:g}.")
    return np.where(impossible, np.nan, predicted.score(x2))


@worksheet_function(example=(10, 0.3, 0.4, 11.2))
def PIVOT_CHECK(
    x1: FirstReading,
    sigma1: FirstSigma,
    sigma2: SecondSigma,
    x2: NextReading,
    warning: WarningLevel = WARNING_LEVEL,
    action: ActionLevel = ACTION_LEVEL,
) -> Verdicts:
    """Whether x2 agrees with x1: OK, WARNING (outside the warning limits) or ACTION."""
    noises = sigma1.kind, (sigma2 or sigma1).kind
    return checked(next_after(x1, sigma1, sigma2), noises, x2, warning, action)


@worksheet_function(example=(10.8, 0.3, 0.975, 10, 0.4))
def PIVOT_ERROR(
    x1: FirstReading,
    sigma1: FirstSigma,
    q: Probability,
    target: PriorCentre = None,
    target_sigma: PriorNoise = None,
) -> Floats:
    """The value that the error in x1 stays below with probability q.

    Without a prior, the reading says nothing about its own error, and this is the noise's own
    quantile. With `target` and `target_sigma`, a reading far from the target is likelier to be
    in error.
    """
    return error_quantile(x1, sigma1, q, target, target_sigma)
