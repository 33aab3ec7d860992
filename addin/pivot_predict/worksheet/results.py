"""What several functions do with a predicted distribution."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.distribution import Distribution, Side
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.noise.kinds import EXACT, Noise, ShapedNoise
from pivot_predict.stats.predictive.scales import possible
from pivot_predict.stats.verdicts import verdict

Limits = tuple[Floats, ...]
Verdicts = NDArray[np.object_]


def shown(limits: tuple[Floats, Floats], side: Side) -> Limits:
    """Lower and upper; a one-sided call returns its one limit only."""
    return limits if side == "both" else limits[1:] if side == "upper" else limits[:1]


def probability_or_density(
    predicted: Distribution, x: Floats, name: str, cumulative: bool
) -> Floats:
    x = possible(predicted, x, name)
    return predicted.cdf(x) if cumulative else predicted.pdf(x)


def checked(
    predicted: Distribution,
    noises: Iterable[Noise],
    x: Floats,
    warning: float,
    action: float,
    side: Side = "both",
) -> Verdicts:
    if all(n == EXACT or (isinstance(n, ShapedNoise) and n.rounding_only) for n in noises):
        raise UnreadableError(
            "The noise is resolution() alone, under which any change in the last digit is ACTION. "
            "Add the instrument's own scatter, as in normal(0.03) + resolution(0.1)."
        )
    return verdict(predicted, possible(predicted, x, "The new reading"), warning, action, side)
