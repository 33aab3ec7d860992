"""The error in a reading, once the reading is known."""

from contextlib import suppress

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.distribution import Distribution, RowWise
from pivot_predict.stats.errors import DomainError, UnreadableError
from pivot_predict.stats.noise.columns import noise_in_row
from pivot_predict.stats.noise.kinds import EXACT, Additive, NormalNoise
from pivot_predict.stats.pivot import error_given
from pivot_predict.stats.predictive.pair import Scaled, alone, require_stated
from pivot_predict.stats.predictive.sample import rounding_of
from pivot_predict.stats.predictive.scales import (
    additive,
    common_scale,
    prior_on_scale,
    rows_on_scale,
)
from pivot_predict.stats.student import Student


def error_quantile(
    x1: Floats, noise: Scaled, q: Floats, target: Floats | None, prior: Scaled | None
) -> Floats:
    """The q quantile of x1 − θ, for one reading or for independent rows."""
    if (target is None) != (prior is None):
        raise UnreadableError(
            "target and target_sigma go together here, as a prior. Give both, or neither."
        )
    require_stated(noise.kind)
    q = np.asarray(q)
    if noise.kind == EXACT:
        return np.zeros_like(q)
    scale, own = common_scale([noise.kind]), additive(noise.kind)
    y1 = rows_on_scale(x1, scale, "x1")
    if target is None or prior is None:
        error = alone(own, noise.scale).ppf(q)
    else:
        prior_noise, factor = prior_on_scale(prior.kind, target, scale)
        centre = rows_on_scale(target, scale, "target")
        spreads = noise.scale, prior.scale * factor
        error = _under_prior(own, prior_noise, *np.broadcast_arrays(*spreads, y1, centre)).ppf(q)
    return error if scale is None else x1 - scale.backward(y1 - error)


def _under_prior(noise: Additive, prior: Additive, *rows: Floats) -> Distribution:
    """The density ∝ f(e) · π(x1 − target − e)."""
    scale, prior_scale, x1, target = rows
    match noise, prior:
        case NormalNoise(float(sd)), NormalNoise(float(prior_sd)) if noise.known and prior.known:
            share = sd * scale / np.hypot(sd * scale, prior_sd * prior_scale)
            return Student((x1 - target) * share**2, prior_sd * prior_scale * share)
    if not x1.ndim:
        own, prior_noise = noise.scaled(float(scale)), prior.scaled(float(prior_scale))
        slack = rounding_of(np.array([x1, target]))
        return error_given(float(x1 - target), own.density, prior_noise.density, slack)
    parts = []
    for row in np.flatnonzero(np.isfinite(x1 - target)).tolist():
        with suppress(DomainError):  # no room for this reading: its row is NaN
            noises = noise_in_row(noise, row), noise_in_row(prior, row)
            parts.append((np.array([row]), _under_prior(*noises, *(a[row, ...] for a in rows))))
    return RowWise(len(x1), parts)
