"""The next reading from one reading, for one pair or for many independent rows at once."""

import math
from typing import NamedTuple

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.distribution import Distribution, RowWise
from pivot_predict.stats.engine.pairs import Term, sum_rows
from pivot_predict.stats.errors import DomainError, TooFewError
from pivot_predict.stats.noise.kinds import (
    EXACT,
    UNIT_NORMAL,
    Additive,
    Noise,
    NormalNoise,
    PartlyScaled,
)
from pivot_predict.stats.noise.scale import LogScale
from pivot_predict.stats.pivot import difference, next_given
from pivot_predict.stats.predictive.scales import additive, common_scale, in_units, rows_on_scale
from pivot_predict.stats.student import Student, Values


class Scaled(NamedTuple):
    """Noise of one `kind` times a `scale`, which may differ from row to row."""

    kind: Noise
    scale: Values = 1.0


def next_after(x1: Floats, first: Scaled, second: Scaled | None = None) -> Distribution:
    """x1 + E2 − E1. The second noise is by default the first."""
    pivot, scale = pivot_of(first, second)
    return in_units(next_given(rows_on_scale(x1, scale, "x1"), pivot), scale)


def pivot_of(first: Scaled, second: Scaled | None) -> tuple[Distribution, LogScale | None]:
    """E2 − E1, and the scale on which the noise is additive."""
    second = second or first
    if first.kind is UNIT_NORMAL and second.kind is UNIT_NORMAL:  # plain SDs: most calls
        return Student(0.0, np.hypot(first.scale, second.scale)), None
    if second.kind == EXACT:
        raise DomainError("sigma1 is 0 and sigma2 is blank, but the next reading must have noise.")
    require_stated(first.kind, second.kind)
    scale = common_scale((first.kind, second.kind))
    return _step(additive(first.kind), first.scale, additive(second.kind), second.scale), scale


def require_stated(*noises: Noise) -> None:
    if any(noise.learned for noise in noises):
        raise TooFewError(
            "The noise has a ?, but a scale cannot be learned from one reading. "
            "State it, or use PIVOT_NEXT with several readings."
        )


def alone(noise: Additive, scale: Values) -> Distribution:
    """The distribution of one error."""
    if isinstance(noise, NormalNoise):
        return Student(0.0, (noise.sd or 0.0) * scale, noise.df)
    if np.ndim(scale) == 0:
        return noise.scaled(float(scale)).density
    return sum_rows(_terms(noise, np.asarray(scale)))


def _step(first: Additive, first_scale: Values, second: Additive, scale: Values) -> Distribution:
    if first == EXACT:
        return alone(second, scale)
    if not (isinstance(first, NormalNoise) and isinstance(second, NormalNoise)):
        return _convolved(first, first_scale, second, scale)
    sd1, sd2 = np.broadcast_arrays((first.sd or 0.0) * first_scale, (second.sd or 0.0) * scale)
    # Equal SDs with equal df are one estimate of one SD; others are independent estimates.
    closed = (first.df == second.df) & ((sd1 == sd2) | (first.df == math.inf))
    if closed.all():
        return Student(0.0, np.hypot(sd1, sd2), first.df)
    units = NormalNoise(1.0, first.df), NormalNoise(1.0, second.df)
    if not closed.any():
        return _convolved(units[0], sd1, units[1], sd2)
    parts = [np.flatnonzero(closed), np.flatnonzero(~closed)]
    return RowWise(len(sd1), [(r, _step(units[0], sd1[r], units[1], sd2[r])) for r in parts])


def _convolved(first: Additive, scale1: Values, second: Additive, scale2: Values) -> Distribution:
    if np.ndim(scale1) == np.ndim(scale2) == 0:
        return difference(first.scaled(float(scale1)).density, second.scaled(float(scale2)).density)
    scales1, scales2 = np.broadcast_arrays(scale1, scale2)
    mirrored = [Term(density.mirrored(), scales) for density, scales in _terms(first, scales1)]
    return sum_rows([*mirrored, *_terms(second, scales2)])


def _terms(noise: Additive, scales: Floats) -> list[Term]:
    if not isinstance(noise, PartlyScaled):
        return [Term(noise.density, scales)]
    ones = np.ones_like(scales)
    return [Term(noise.varying, scales), *(Term(part, ones) for part in noise.fixed)]
