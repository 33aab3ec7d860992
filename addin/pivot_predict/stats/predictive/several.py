"""The next reading, and the constant behind it, from any number of readings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.densities.base import Density
from pivot_predict.stats.distribution import Distribution, Shifted
from pivot_predict.stats.engine.location import location, predictive
from pivot_predict.stats.engine.scale import learned_location, learned_predictive
from pivot_predict.stats.engine.sums import add
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.noise.kinds import (
    LEARNED,
    Additive,
    Noise,
    NormalNoise,
    ReadingNoises,
    ShapedNoise,
)
from pivot_predict.stats.noise.scale import LogScale
from pivot_predict.stats.noise.text import check_width
from pivot_predict.stats.predictive.sample import (
    NormalSample,
    about_median,
    is_normal,
    kinds_of,
    normal_sample,
    require_readings,
    rounding_of,
)
from pivot_predict.stats.predictive.scales import (
    additive,
    common_scale,
    in_units,
    on_scale,
    prior_on_scale,
)
from pivot_predict.stats.student import Student


@dataclass(frozen=True)
class Target:
    """θ = value + noise; with no noise, θ is known. Both are on the readings' scale."""

    value: float
    noise: Additive | None


def next_reading(
    readings: Floats,
    noise: Noise | ReadingNoises = LEARNED,
    next_noise: Noise | None = None,
    target: float | None = None,
    target_noise: Noise | None = None,
) -> Distribution:
    """The distribution of the next reading, whose noise is by default the last reading's."""
    kinds = kinds_of(noise, len(readings))
    last = noise[-1] if isinstance(noise, ReadingNoises) else noise
    coming = last if next_noise is None else next_noise
    if coming != last and (last.learned or coming.learned):
        raise UnreadableError(
            "sigma_next is given, but it or sigma is to be learned from the readings. "
            "State both, or leave sigma_next blank."
        )
    scale = common_scale([*kinds, coming])
    theta = _target(target, target_noise, scale, last.known)
    if is_normal(noise) and (theta is None or theta.noise is None or _is_known_normal(theta.noise)):
        result = _from_normal(normal_sample(readings, noise), additive(coming), theta)
    else:
        values = on_scale(readings, scale, "A reading")
        result = _from_any(values, noise, additive(coming), theta)
    return in_units(result, scale)


def true_value(readings: Floats, noise: Noise | ReadingNoises = LEARNED) -> Distribution:
    """The pivot for θ, whose quantiles are confidence limits. It is offered only as those."""
    if is_normal(noise):
        sample = normal_sample(readings, noise)
        sd, df = sample.sd()
        pivot = Student(sample.mean, sd / math.sqrt(sample.weight), df)
        return in_units(Shifted(pivot, sample.reference), sample.scale)
    common_scale(kinds_of(noise, len(readings)))
    reference, offsets = _offsets(readings)
    if isinstance(noise, ShapedNoise) and noise.learned:
        return Shifted(learned_location(offsets, noise.density), reference)
    return Shifted(location(offsets, _densities(noise), slack=rounding_of(readings)), reference)


def _target(
    value: float | None, noise: Noise | None, scale: LogScale | None, sigma_known: bool
) -> Target | None:
    if value is None:
        if noise is not None:
            raise UnreadableError("target_sigma is given without a target. Give both, or neither.")
        return None
    if noise is not None and not sigma_known:
        raise UnreadableError(
            "target_sigma makes the target a prior, which needs a known sigma: one without ? or "
            "df. State sigma, or leave target_sigma blank."
        )
    moved = float(on_scale(np.asarray(value), scale, "target"))
    if noise is None:
        return Target(moved, None)
    prior, factor = prior_on_scale(noise, np.asarray(value), scale)
    if isinstance(prior := prior.scaled(float(factor)), NormalNoise):
        check_width(prior.sd or 0.0, "target_sigma, as a fraction of target,")
    return Target(moved, prior)


def _is_known_normal(noise: Additive) -> bool:
    return isinstance(noise, NormalNoise) and noise.known


def _from_normal(sample: NormalSample, coming: Additive, theta: Target | None) -> Distribution:
    sd, df = sample.sd()
    shared = coming == sample.noise  # one estimate of one SD, for the next reading too
    if theta is not None and theta.noise is None:
        return Shifted(Student(0.0, sd, df) if shared else coming.density, theta.value)
    if theta is None:
        reference, mean, weight = sample.reference, sample.mean, sample.weight
    else:
        assert isinstance(theta.noise, NormalNoise)
        assert theta.noise.sd is not None
        prior_weight = np.square(sd / theta.noise.sd)
        weight = prior_weight + sample.weights.sum()
        reference = sample.reference if sample.weights.sum() > prior_weight else theta.value
        total = sample.weighted_sum(sample.offsets + (sample.reference - reference))
        mean = (total + prior_weight * (theta.value - reference)) / weight
    if shared:
        return Shifted(Student(mean, sd * math.sqrt(1 + 1 / weight), df), reference)
    error_of_mean = NormalNoise(sd / math.sqrt(weight), df)
    if error_of_mean.known and isinstance(coming, NormalNoise) and coming.known:
        spread = math.hypot(error_of_mean.sd or 0.0, coming.sd or 0.0)
        return Shifted(Student(mean, spread), reference)
    return Shifted(Shifted(add(error_of_mean.density, coming.density), mean), reference)


def _offsets(values: Floats) -> tuple[float, Floats]:
    require_readings(values)
    return about_median(_tied(values))


def _tied(values: Floats) -> Floats:
    """Readings that differ by rounding alone, as 0.3 and 0.1 + 0.2 do, made equal."""
    distinct, index = np.unique(values, return_inverse=True)
    apart = np.diff(distinct, prepend=-np.inf) > 2 * np.spacing(np.abs(distinct))
    return np.asarray(distinct[apart][apart.cumsum() - 1][index])


def _densities(noise: Noise | ReadingNoises) -> Density | Sequence[Density]:
    if isinstance(noise, ReadingNoises):
        return [additive(noise[row]).density for row in range(len(noise))]
    return additive(noise).density


def _from_any(
    values: Floats, noise: Noise | ReadingNoises, coming: Additive, theta: Target | None
) -> Distribution:
    if coming.learned:
        reference, offsets = _offsets(values)
        known = None if theta is None else theta.value - reference
        return Shifted(learned_predictive(offsets, coming.density, known), reference)
    densities = _densities(noise)
    if theta is not None:
        if theta.noise is None:
            return Shifted(coming.density, theta.value)
        # A prior weighs on θ as one more reading would.
        each = [densities] * len(values) if isinstance(densities, Density) else densities
        densities = [*each, theta.noise.density.mirrored()]
        values = np.append(values, theta.value)
    reference, offsets = _offsets(values)
    slack = rounding_of(values)
    return Shifted(predictive(offsets, densities, coming.density, slack=slack), reference)
