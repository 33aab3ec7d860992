"""Which model serves a log, and which combinations are refused."""

import numpy as np

from pivot_predict.stats.errors import DomainError, UnreadableError
from pivot_predict.stats.log.entries import Kind
from pivot_predict.stats.log.models.normal import NormalModel
from pivot_predict.stats.log.rows import Rows
from pivot_predict.stats.log.settings import Settings
from pivot_predict.stats.noise.kinds import Noise, NormalNoise, ShapedNoise
from pivot_predict.stats.predictive.scales import additive, prior_on_scale
from pivot_predict.stats.verdicts import check_levels


def model_for(rows: Rows, settings: Settings) -> type[NormalModel]:
    used = rows.kind >= Kind.NEXT
    noises = [rows.noises[each] for each in np.unique(rows.noise[used]).tolist()]
    shaped = [noise for noise in noises if isinstance(noise, ShapedNoise)]
    check_levels(settings.warning, settings.action)
    _check_tolerances(rows)
    _check_shapes(shaped, settings)
    _check_target(rows, settings)
    _check_freeze(noises, settings)
    if shaped or has_shaped_prior(settings):
        from pivot_predict.stats.log.models.any_noise import AnyNoise  # slow to load

        return AnyNoise
    return NormalModel


def has_shaped_prior(settings: Settings) -> bool:
    prior = settings.target_sigma and additive(settings.target_sigma)
    return not (prior is None or (isinstance(prior, NormalNoise) and prior.known))


def _check_tolerances(rows: Rows) -> None:
    for row in np.flatnonzero(rows.lower_tolerance >= rows.upper_tolerance)[:1]:
        raise DomainError(
            f"lower_tolerance is {rows.lower_tolerance[row]:.12g}, but must be below "
            f"upper_tolerance, which is {rows.upper_tolerance[row]:.12g}."
        )


def _check_shapes(shaped: list[ShapedNoise], settings: Settings) -> None:
    if any(noise.learned for noise in shaped):
        raise UnreadableError(
            "sigma has a ?, but a log can learn the scale of normal or cv noise only. "
            "State the scale, as in t(0.1, 4), or leave sigma blank."
        )
    if any(noise.rounding_only for noise in shaped):
        raise UnreadableError(
            "sigma is resolution() alone, under which any change in the last digit is ACTION. "
            "Leave sigma blank and use the resolution setting, or add the instrument's own "
            "scatter, as in normal(0.03) + resolution(0.1)."
        )
    if shaped and (settings.model != "level" or settings.carry_sd):
        setting = "carry_sd" if settings.model == "level" else f"The {settings.model} model"
        raise UnreadableError(
            f"{setting} needs normal or cv noise. Give sigma as an SD or a CV, or leave it blank."
        )


def _check_target(rows: Rows, settings: Settings) -> None:
    aimed = ~np.isnan(rows.target)
    if aimed.any() and settings.model != "level":
        raise UnreadableError(
            f"target does not go with the {settings.model} model, whose centre moves. "
            "Leave target blank, or use the level model."
        )
    if settings.target_sigma is None:
        return
    if not aimed.any():
        raise UnreadableError("target_sigma is given without a target. Give both, or neither.")
    aimed &= rows.kind >= Kind.NEXT
    if not all(rows.noises[each].known for each in np.unique(rows.noise[aimed]).tolist()):
        raise UnreadableError(
            "target_sigma makes the target a prior, which needs a known sigma: one without ? or "
            "df. State sigma, or leave target_sigma blank."
        )
    for each in np.unique(rows.scale[aimed]).tolist():
        prior_on_scale(settings.target_sigma, rows.target, rows.scales[each])


def _check_freeze(noises: list[Noise], settings: Settings) -> None:
    least = 1 + (settings.model == "trend") + any(noise.learned for noise in noises)
    if settings.freeze is not None and settings.freeze < least:
        raise DomainError(
            f"freeze is {settings.freeze:g}, but these limits take at least {least} readings. "
            "20 is usual."
        )
