"""From several readings: the next one, and the confidence interval for the constant behind them."""

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.noise.kinds import LEARNED
from pivot_predict.stats.predictive.sample import kinds_of
from pivot_predict.stats.predictive.several import next_reading, true_value
from pivot_predict.stats.verdicts import ACTION_LEVEL, WARNING_LEVEL
from pivot_predict.worksheet.arguments import (
    ActionLevel,
    CheckedSide,
    Cumulative,
    Level,
    NextReading,
    NextSigma,
    Probabilities,
    Readings,
    Side,
    Sigma,
    Target,
    TargetSigma,
    WarningLevel,
)
from pivot_predict.worksheet.declaration import worksheet_function
from pivot_predict.worksheet.results import Limits, Verdicts, checked, probability_or_density, shown

SIX_READINGS = [26.6, 38.5, 34.4, 34, 31, 23.6]


@worksheet_function(example=(SIX_READINGS, 0.975))
def PIVOT_NEXT(
    readings: Readings,
    q: Probabilities,
    sigma: Sigma = LEARNED,
    sigma_next: NextSigma = None,
    target: Target = None,
    target_sigma: TargetSigma = None,
) -> Floats:
    """The value that the next reading stays below with probability q, given the readings so far.

    `target` alone is a known true value; a learned SD is still the scatter about the readings' own
    mean. With `target_sigma` it is a prior, which needs a known `sigma`.
    """
    return next_reading(readings, sigma, sigma_next, target, target_sigma).ppf(q)


@worksheet_function(example=(SIX_READINGS,))
def PIVOT_NEXT_INTERVAL(
    readings: Readings,
    level: Level = 0.95,
    sigma: Sigma = LEARNED,
    sigma_next: NextSigma = None,
    side: Side = "both",
    target: Target = None,
    target_sigma: TargetSigma = None,
) -> Limits:
    """Lower and upper limit for the next reading, given the readings so far."""
    predicted = next_reading(readings, sigma, sigma_next, target, target_sigma)
    return shown(predicted.limits(level, side), side)


@worksheet_function(example=(SIX_READINGS, 37.102))
def PIVOT_NEXT_DIST(
    readings: Readings,
    x: NextReading,
    cumulative: Cumulative = True,
    sigma: Sigma = LEARNED,
    sigma_next: NextSigma = None,
    target: Target = None,
    target_sigma: TargetSigma = None,
) -> Floats:
    """The probability that the next reading is at most x, or its density there."""
    predicted = next_reading(readings, sigma, sigma_next, target, target_sigma)
    return probability_or_density(predicted, x, "x", cumulative)


@worksheet_function(example=(SIX_READINGS, 48))
def PIVOT_NEXT_CHECK(
    readings: Readings,
    x: NextReading,
    sigma: Sigma = LEARNED,
    sigma_next: NextSigma = None,
    warning: WarningLevel = WARNING_LEVEL,
    action: ActionLevel = ACTION_LEVEL,
    target: Target = None,
    side: CheckedSide = "both",
) -> Verdicts:
    """Whether x agrees with the readings so far: OK, WARNING or ACTION."""
    noises = *kinds_of(sigma, len(readings)), *filter(None, [sigma_next])
    predicted = next_reading(readings, sigma, sigma_next, target)
    return checked(predicted, noises, x, warning, action, side)


@worksheet_function(example=(SIX_READINGS,))
def PIVOT_MEAN_INTERVAL(
    readings: Readings, level: Level = 0.95, sigma: Sigma = LEARNED, side: Side = "both"
) -> Limits:
    """The confidence interval for the true value: not a limit for readings. It equals the Bayesian
    credible interval under a flat prior on the value and 1/sigma on the scale.

    Under `cv` noise the true value is the readings' median, not their mean.
    """
    return shown(true_value(readings, sigma).limits(level, side), side)
