"""The next reading, and the constant behind it, from any number of readings."""

import math
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from functools import partial

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.densities.base import Density, Integrable
from pivot_predict.stats.densities.families import EstimatedNormal
from pivot_predict.stats.distribution import Distribution, Shifted
from pivot_predict.stats.engine.location import location, plus_noise
from pivot_predict.stats.engine.numerical import Numerical
from pivot_predict.stats.engine.pooled import Pooled, PooledScale, with_normal
from pivot_predict.stats.engine.posterior import Posterior
from pivot_predict.stats.engine.rows import sum_of
from pivot_predict.stats.engine.scale import learned_location, learned_predictive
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
from pivot_predict.stats.pivot import next_given
from pivot_predict.stats.predictive.pair import Scaled, pivot_of, terms_of
from pivot_predict.stats.predictive.rounded import Rounded, display_step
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
    future = last if next_noise is None else next_noise
    if future != last and (last.learned or future.learned):
        raise UnreadableError(
            "sigma_next is given, but it or sigma is to be learned from the readings. "
            "State both, or leave sigma_next blank."
        )
    scale = common_scale([*kinds, future])
    theta = _target(target, target_noise, scale, last.known)
    predict: Callable[[Additive], Distribution]
    if is_normal(noise) and (theta is None or theta.noise is None or _is_known_normal(theta.noise)):
        predict = partial(_from_normal, normal_sample(readings, noise), theta)
    else:
        predict = _from_any(on_scale(readings, scale, "A reading"), _one_if_alike(noise), theta)
    smooth = in_units(predict(additive(future)), scale)
    if not (isinstance(future, ShapedNoise) and (step := display_step(terms_of(future, 1.0)))):
        return smooth
    same_display = len(readings) and display_step(terms_of(additive(last), 1.0)) == step
    origin = readings[-1] if same_display else 0.0
    return Rounded(smooth, None, step, origin)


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
    if len(readings) > 1 and (split := split_estimate(_one_if_alike(noise))):
        return Shifted(Pooled(PooledScale(offsets, *split), lambda _, theta: theta), reference)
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


def _from_normal(sample: NormalSample, theta: Target | None, future: Additive) -> Distribution:
    sd, df = sample.sd()
    shared = future == sample.noise  # one estimate of one SD, for the next reading too
    others: list[Density] = []
    if (split := split_estimate(future)) and NormalNoise(*astuple(split[0])) == sample.noise:
        shared, others = True, split[1]

    def with_others(centre: float, scale: float) -> Distribution:
        if not others:
            return Student(centre, scale, df)
        return Shifted(sum_of(NormalNoise(scale, df).density, *others), centre)

    if theta is not None and theta.noise is None:
        return Shifted(with_others(0.0, sd) if shared else sum_of(future.density), theta.value)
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
        return Shifted(with_others(mean, sd * math.sqrt(1 + 1 / weight)), reference)
    error_of_mean = NormalNoise(sd / math.sqrt(weight), df)
    if error_of_mean.known and isinstance(future, NormalNoise) and future.known:
        spread = math.hypot(error_of_mean.sd or 0.0, future.sd or 0.0)
        return Shifted(Student(mean, spread), reference)
    return Shifted(Shifted(sum_of(error_of_mean.density, future.density), mean), reference)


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


def _one_if_alike(noise: Noise | ReadingNoises) -> Noise | ReadingNoises:
    if isinstance(noise, ReadingNoises) and len(noise.kinds) == 1 and np.ptp(noise.scales) == 0:
        return noise[0]
    return noise


def split_estimate(noise: Noise | ReadingNoises) -> tuple[EstimatedNormal, list[Density]] | None:
    """If a sum has parts whose SD is an estimate: those as one, and the other parts.

    Several estimates are combined by the Welch–Satterthwaite formula (JCGM 100, G.4.1).
    """
    parts = noise.density.parts if isinstance(noise, ShapedNoise) else ()
    estimates = [part for part in parts if isinstance(part, EstimatedNormal)]
    if not estimates:
        return None
    sd = math.hypot(*(each.scale for each in estimates))
    df = 1 / sum((each.scale / sd) ** 4 / each.df for each in estimates)
    combined = estimates[0] if len(estimates) == 1 else EstimatedNormal(sd, df)
    return combined, [part for part in parts if not isinstance(part, EstimatedNormal)]


def _from_any(
    values: Floats, noise: Noise | ReadingNoises, theta: Target | None
) -> Callable[[Additive], Distribution]:
    """From the next reading's noise to its distribution."""
    if isinstance(noise, ShapedNoise) and noise.learned:
        reference, offsets = _offsets(values)
        known = None if theta is None else theta.value - reference
        return lambda _: Shifted(learned_predictive(offsets, noise.density, known), reference)
    if (split := split_estimate(noise)) and len(values) >= (2 if theta is None else 1):
        return _pooled(values, *split, theta)
    if split and len(values) == 1 and isinstance(noise, ShapedNoise):
        first = Scaled(noise)
        return lambda future: next_given(values[0], pivot_of(first, Scaled(future))[0])
    densities = _densities(noise)
    if theta is not None:
        if theta.noise is None:
            return lambda future: Shifted(sum_of(future.density), theta.value)
        # A prior weighs on θ as one more reading would.
        each = [densities] * len(values) if isinstance(densities, Density) else densities
        densities = [*each, theta.noise.density.mirrored()]
        values = np.append(values, theta.value)
    reference, offsets = _offsets(values)
    posterior = location(offsets, densities, slack=rounding_of(values))
    return lambda future: Shifted(plus_noise(posterior, future.density), reference)


def _pooled(
    values: Floats, estimate: EstimatedNormal, others: list[Density], theta: Target | None
) -> Callable[[Additive], Distribution]:
    """The same, for noise with an estimated SD that the readings' own scatter improves."""
    reference, offsets = _offsets(values)
    known, prior = None, None
    if theta is not None and theta.noise is None:
        known = theta.value
    elif theta is not None and theta.noise is not None:
        prior = theta.value - reference, theta.noise.density.mirrored()
    pooled = PooledScale(offsets, estimate, others, prior)

    def predict(future: Additive) -> Distribution:
        split = split_estimate(ShapedNoise(future.density))
        shared = split[1] if split and split[0] == estimate else None

        def given(sigma: float, posterior: Posterior) -> Numerical | Integrable:
            noise = future.density if shared is None else with_normal(shared, sigma)
            return plus_noise(posterior, noise) if known is None else noise

        return Shifted(Pooled(pooled, given), reference if known is None else known)

    return predict
