"""Known noise of any shape, and a target's uncertainty of any shape."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.special import ndtr

from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.log.constants import SD_PER_RESOLUTION
from pivot_predict.stats.log.models.base import Prediction
from pivot_predict.stats.log.models.normal import Normal
from pivot_predict.stats.log.posterior import running
from pivot_predict.stats.log.posterior.shape import RowNoise
from pivot_predict.stats.log.rows import Row
from pivot_predict.stats.log.settings import Settings
from pivot_predict.stats.noise.kinds import Additive, NormalNoise
from pivot_predict.stats.predictive.scales import prior_on_scale


@lru_cache(maxsize=256)
def _errors(noise: Additive, probabilities: tuple[float, ...]) -> list[float]:
    density = noise.density
    tails = np.minimum(probabilities, np.subtract(1, probabilities))
    return list(np.where(np.less(probabilities, 0.5), density.ppf(tails), density.isf(tails)))


@lru_cache(maxsize=256)
def _floored(noise: Additive, resolution: float | None) -> tuple[Additive, float]:
    """The noise, widened if it is below the resolution's floor, and what stands for its SD.

    That is half the width of the central 68%, since heavy tails can make the SD infinite.
    """
    lower, upper = _errors(noise, (float(ndtr(-1.0)), float(ndtr(1.0))))
    sd, floor = (upper - lower) / 2, (resolution or 0.0) * SD_PER_RESOLUTION
    if sd >= floor:
        return noise, sd
    if not noise.density.symmetric:
        raise UnreadableError(
            f"sigma is narrower than a resolution of {resolution:g} allows, and widening a "
            "lopsided noise would move its centre. Leave the resolution setting blank, and add "
            f"+ resolution({resolution:g}) to sigma."
        )
    return noise.scaled(floor / sd), floor


class AboutTarget:
    """With an exact target, the error is known too."""

    df = math.inf

    def __init__(self, target: float, noise: Additive, sd: float, errors: Sequence[float]) -> None:
        self.centre, self.scale, self.sd, self._density = target, sd, sd, noise.density
        self.limits: Sequence[float] = [target + error for error in errors]

    def z(self, y: float) -> float:
        error = np.array([y - self.centre])
        z = float(self._density.score(error)[0])
        return math.copysign(math.inf, z) if self._density.rules_out(error)[0] else z


class FromPosterior:
    df = math.inf

    def __init__(self, predicted: running.Prediction, sd: float) -> None:
        self.centre, self.sd, self._predicted = predicted.centre, sd, predicted
        self.limits: Sequence[float] = predicted.quantiles
        self.scale = sd

    def z(self, y: float) -> float:
        return self._predicted.z(y)


class AnyNoise(Normal):
    """The normal model until the first row that needs more, so that earlier verdicts stand."""

    def __init__(self, settings: Settings, carried: tuple[float, float]) -> None:
        super().__init__(settings, carried)
        warning, action = self.tails
        self._probabilities = 0.5, warning, 1 - warning, action, 1 - action

    def restart(self) -> None:
        super().restart()
        self._posterior: running.RunningPosterior | None = None
        self._earlier: list[tuple[Row, float]] = []  # what joined before there was a posterior

    def predict(self, row: Row, floor: float, more_df: int = 0) -> Prediction | None:
        if not (posterior := self._posterior_for(row)):
            return super().predict(row, floor, more_df)
        noise, sd = _floored(row.noise, self._settings.resolution)
        uncertainty, prior = self._settings.target_sigma, None
        if not math.isnan(row.target):
            if uncertainty is None or more_df:
                return AboutTarget(row.target, noise, sd, _errors(noise, self._probabilities))
            target = row.scale.backward(row.target) if row.scale else np.array(row.target)
            shape, factor = prior_on_scale(uncertainty, target, row.scale)
            prior = row.target, RowNoise.of(shape.density, float(factor))
        predicted = posterior.predict(RowNoise.of(noise.density), 1 / self.fit.inflation, prior)
        return predicted and FromPosterior(predicted, sd)

    def add(self, row: Row, y: float) -> bool:
        if not (posterior := self._posterior_for(row)):
            self._earlier.append((row, y))
        elif not posterior.add(y, self._row_noise(row.noise)):
            return False
        return super().add(row, y)

    def review(self, row: Row, floor: float) -> bool:
        """A stated noise has judged each reading from the second on, so it needs no hindsight."""
        return self._posterior is None and super().review(row, floor)

    def _posterior_for(self, row: Row) -> running.RunningPosterior | None:
        if row.noise.learned:
            return None
        if self._posterior is None and needs_posterior(row.noise, self._settings):
            self._posterior = running.RunningPosterior(self._probabilities)
            for earlier, y in self._earlier[len(self._earlier) - self.fit.n :]:
                noise = row.noise if earlier.noise.learned else earlier.noise
                self._posterior.add(y, self._row_noise(noise))
        return self._posterior

    def _row_noise(self, noise: Additive) -> RowNoise:
        return RowNoise.of(_floored(noise, self._settings.resolution)[0].density)


def needs_posterior(noise: Additive, settings: Settings) -> bool:
    prior = getattr(settings.target_sigma, "normal", settings.target_sigma)
    normal_prior = prior is None or (isinstance(prior, NormalNoise) and prior.known)
    return not (isinstance(noise, NormalNoise) and normal_prior)
