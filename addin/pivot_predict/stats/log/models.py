"""Which model of the baseline serves a log, and which combinations are refused."""

from dataclasses import replace

import numpy as np

from pivot_predict.stats.errors import DomainError, UnreadableError
from pivot_predict.stats.log.baseline import Baseline
from pivot_predict.stats.log.normal import NormalBaseline
from pivot_predict.stats.log.resolution import floored
from pivot_predict.stats.log.rows import Rows
from pivot_predict.stats.log.settings import Settings
from pivot_predict.stats.log.shaped.model import ShapedBaseline
from pivot_predict.stats.noise.kinds import NormalNoise
from pivot_predict.stats.predictive.sample import is_normal
from pivot_predict.stats.predictive.scales import prior_on_scale


def baseline_for(rows: Rows, settings: Settings) -> Baseline:
    _check_noise(rows, settings)
    _check_target(rows, settings)
    _check_freeze(rows, settings)
    if settings.target_sigma is None:
        if is_normal(rows.noises):
            return NormalBaseline(rows, settings, 0.0)
    else:
        prior, factor = prior_on_scale(settings.target_sigma, rows.target, rows.scale)
        if is_normal(rows.noises) and isinstance(prior, NormalNoise) and prior.known and prior.sd:
            return NormalBaseline(rows, settings, prior.sd * factor)
    if settings.resolution:
        if rows.scale:
            raise UnreadableError(
                "resolution does not go with cv noise and a target_sigma that has a df. "
                "Leave resolution blank, or state target_sigma without df."
            )
        rows = replace(rows, noises=floored(rows.noises, settings.resolution))
    return ShapedBaseline(rows, settings)


def _check_noise(rows: Rows, settings: Settings) -> None:
    if is_normal(rows.noises):
        return
    kinds = rows.noises.kinds
    if any(kind.learned for kind in kinds):
        raise UnreadableError(
            "sigma has a ?, but a log can learn the scale of normal or cv noise only. "
            "State the scale, as in t(0.1, 4), or leave sigma blank."
        )
    if any(getattr(kind, "rounding_only", False) for kind in kinds):
        raise UnreadableError(
            "sigma is resolution() alone, under which any change in the last digit is ACTION. "
            "Leave sigma blank and use the resolution setting, or add the instrument's own "
            "scatter, as in normal(0.03) + resolution(0.1)."
        )
    if settings.model != "level" or settings.carry_sd:
        setting = "carry_sd" if settings.model == "level" else f"The {settings.model} model"
        raise UnreadableError(
            f"{setting} needs normal or cv noise. Give sigma as an SD or a CV, or leave it blank."
        )


def _check_target(rows: Rows, settings: Settings) -> None:
    aimed = not np.isnan(rows.target).all()
    if aimed and settings.model != "level":
        raise UnreadableError(
            f"target does not go with the {settings.model} model, whose centre moves. "
            "Leave target blank, or use the level model."
        )
    if settings.target_sigma is None:
        return
    if not aimed:
        raise UnreadableError("target_sigma is given without a target. Give both, or neither.")
    if not rows.noises.kinds[0].known:
        raise UnreadableError(
            "target_sigma makes the target a prior, which needs a known sigma: one without ? or "
            "df. State sigma, or leave target_sigma blank."
        )


def _check_freeze(rows: Rows, settings: Settings) -> None:
    least = 1 + (settings.model == "trend") + rows.noises.kinds[0].learned
    if settings.freeze is not None and settings.freeze < least:
        raise DomainError(
            f"freeze is {settings.freeze:g}, but these limits take at least {least} readings. "
            "20 is usual."
        )
