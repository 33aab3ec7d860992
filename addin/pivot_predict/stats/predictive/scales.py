"""Bringing readings and their noises to the one scale on which the noise is additive."""

from collections.abc import Iterable

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.distribution import Distribution
from pivot_predict.stats.errors import DomainError, UnreadableError
from pivot_predict.stats.noise.kinds import EXACT, Additive, Noise, NormalNoise, ProportionalNoise
from pivot_predict.stats.noise.scale import LogScale, Unlogged


def common_scale(noises: Iterable[Noise]) -> LogScale | None:
    """The scale that these noises share; None if it is the reading's own."""
    scale, others = None, False
    for noise in noises:
        if not isinstance(noise, ProportionalNoise):
            others = others or noise != EXACT
        elif scale is None:
            scale = noise.scale
        else:
            others = others or not scale.like(noise.scale)
    if scale is not None and others:
        raise UnreadableError(
            "cv noise combines only with cv noise on the same scale: all without a floor, or all "
            "with the same ratio of floor to CV. State every noise in the same way."
        )
    return scale


def additive(noise: Noise) -> Additive:
    """The noise as it is on its own scale."""
    return noise.normal if isinstance(noise, ProportionalNoise) else noise


def on_scale(values: Floats, scale: LogScale | None, name: str) -> Floats:
    """The values on that scale. All must have a place on it."""
    if scale is None:
        return values
    moved = scale.forward(values)
    if (outside := np.isnan(moved)).any():
        raise DomainError(
            f"{name} is {np.asarray(values)[outside].flat[0]:g}, but must be above 0 under cv "
            "noise. For values near zero, give a floor, as in cv(5%, floor=0.005)."
        )
    return moved


def rows_on_scale(values: Floats, scale: LogScale | None, name: str) -> Floats:
    """The same for independent rows: among several, one without a place is NaN."""
    return scale.forward(values) if scale and np.ndim(values) else on_scale(values, scale, name)


def possible(predicted: Distribution, x: Floats, name: str) -> Floats:
    """A new reading, held to the same rule as the earlier ones."""
    if not isinstance(predicted, Unlogged):
        return x
    return np.where(np.isnan(rows_on_scale(x, predicted.scale, name)), np.nan, x)


def in_units(distribution: Distribution, scale: LogScale | None) -> Distribution:
    return distribution if scale is None else Unlogged(distribution, scale)


def prior_on_scale(prior: Noise, target: Floats, scale: LogScale | None) -> tuple[Additive, Floats]:
    """A target's uncertainty on the readings' scale, and the factor that converts an SD there."""
    if prior.learned:
        raise UnreadableError("target_sigma has a ?, but a prior cannot be learned. State it.")
    if scale is not None and isinstance(prior, NormalNoise):
        return prior, scale.slope(target)
    common_scale([prior, NormalNoise() if scale is None else ProportionalNoise(EXACT, scale)])
    return additive(prior), np.ones(())
