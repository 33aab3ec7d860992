"""The next reading from one reading, for one pair or for many independent rows at once."""

import math
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.densities.families import EstimatedNormal, StudentT
from pivot_predict.stats.distribution import Distribution, RowWise
from pivot_predict.stats.engine.fourier import Term
from pivot_predict.stats.engine.rows import sum_of, sum_rows
from pivot_predict.stats.engine.sums import add
from pivot_predict.stats.errors import DomainError, TooFewError
from pivot_predict.stats.noise.columns import RowSums
from pivot_predict.stats.noise.kinds import (
    EXACT,
    UNIT_NORMAL,
    Additive,
    Noise,
    NormalNoise,
    ShapedNoise,
)
from pivot_predict.stats.noise.scale import LogScale
from pivot_predict.stats.pivot import difference, next_given
from pivot_predict.stats.predictive.rounded import Rounded, display_step, unrounded
from pivot_predict.stats.predictive.scales import additive, common_scale, in_units, rows_on_scale
from pivot_predict.stats.student import Student, Values


class Scaled(NamedTuple):
    """Noise of one `kind` times a `scale`, which may differ from row to row."""

    kind: Noise
    scale: Values = 1.0


def next_after(x1: Floats, first: Scaled, second: Scaled | None = None) -> Distribution:
    """x1 + E2 − E1. The second noise is by default the first."""
    pivot, scale = pivot_of(first, second)
    smooth = in_units(next_given(rows_on_scale(x1, scale, "x1"), pivot), scale)
    if (display := display_of(first, second)) is None:
        return smooth
    origin = np.where(display.is_shared, x1, 0.0)
    return Rounded(smooth, lambda: next_given(x1, display.pivot()), display.step, origin)


class Display(NamedTuple):
    """What rounds the next reading. Two readings of one display differ by whole steps, even if a
    tare or correction moved both. `pivot()` is E2 − E1 before that rounding."""

    step: Floats
    is_shared: Bools
    pivot: Callable[[], Distribution]


def display_of(first: Scaled, second: Scaled | None) -> Display | None:
    second = second or first
    if not isinstance(second.kind, ShapedNoise):
        return None
    future = terms_of(second.kind, second.scale)
    if not np.any(step := display_step(future)):
        return None
    earlier = terms_of(additive(first.kind), first.scale)
    is_shared = np.asarray(display_step(earlier) == step)
    return Display(step, is_shared, lambda: _pivot(earlier, unrounded(future, step)))


def pivot_of(first: Scaled, second: Scaled | None) -> tuple[Distribution, LogScale | None]:
    """E2 − E1, and the scale on which the noise is additive."""
    second = second or first
    if first.kind is UNIT_NORMAL and second.kind is UNIT_NORMAL:  # plain SDs: most calls
        return Student(0.0, np.hypot(first.scale, second.scale)), None
    if second.kind == EXACT:
        raise DomainError("sigma1 is 0 and sigma2 is blank, but the next reading must have noise.")
    require_stated(first.kind, second.kind)
    scale = common_scale((first.kind, second.kind))
    one, other = additive(first.kind), additive(second.kind)
    if one == EXACT:
        return alone(other, second.scale), scale
    if isinstance(one, NormalNoise) and isinstance(other, NormalNoise) and one.df == other.df:
        sd1, sd2 = (one.sd or 0.0) * first.scale, (other.sd or 0.0) * second.scale
        if one.known or np.all(sd1 == sd2):
            return Student(0.0, np.hypot(sd1, sd2), one.df), scale
    return _pivot(terms_of(one, first.scale), terms_of(other, second.scale)), scale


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
    return _pivot([], terms_of(noise, scale))


def terms_of(noise: Additive, scale: Values) -> list[Term]:
    """One for each part of the noise."""
    if isinstance(noise, RowSums):
        return list(map(Term, noise.shapes, noise.widths.T * scale))
    return [] if noise == EXACT else [Term(part, np.asarray(scale)) for part in noise.density.parts]


def _pivot(first: list[Term], second: list[Term]) -> Distribution:
    """Σ second − Σ first.

    Equal SDs with equal df are one estimate of one SD: those parts give one t, √2 times as wide.
    Other estimates are independent, as in the Behrens–Fisher problem.
    """
    shape = np.broadcast_shapes(*(term.scales.shape for term in first + second))
    for (i, one), (j, other) in product(enumerate(first), enumerate(second)):
        shared = _same_estimate(one, other)
        if shared.all():
            # As plain t noise, the difference is not matched with a further part.
            assert isinstance(other.density, EstimatedNormal)
            both = Term(
                StudentT(math.sqrt(2) * other.density.scale, other.density.df), other.scales
            )
            return _pivot(first[:i] + first[i + 1 :], [*second[:j], both, *second[j + 1 :]])
        if shared.any():
            groups = np.flatnonzero(shared), np.flatnonzero(~shared)
            parts = [(rows, _pivot(_rows(first, rows), _rows(second, rows))) for rows in groups]
            return RowWise(len(shared), parts)
    if shape:
        terms = [*(Term(part.mirrored(), scales) for part, scales in first), *second]
        return sum_rows([Term(part, np.broadcast_to(scales, shape)) for part, scales in terms])
    f1, f2 = ([part.scaled(float(scale)) for part, scale in terms] for terms in (first, second))
    return difference(add(*f1), add(*f2)) if f1 else sum_of(*f2)


def _same_estimate(one: Term, other: Term) -> Bools:
    match one.density, other.density:
        case EstimatedNormal(sd1, df1), EstimatedNormal(sd2, df2) if df1 == df2:
            return np.asarray(sd1 * one.scales == sd2 * other.scales)
    return np.asarray(False)


def _rows(terms: list[Term], rows: Ints) -> list[Term]:
    return [Term(part, scales[rows] if scales.ndim else scales) for part, scales in terms]
