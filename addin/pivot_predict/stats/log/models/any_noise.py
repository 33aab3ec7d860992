"""Known noise of any shape, and a target's uncertainty of any shape."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.log.constants import GROSS_T, REVIEW_LEVEL, REVIEWS, SD_PER_RESOLUTION
from pivot_predict.stats.log.models.base import Prediction
from pivot_predict.stats.log.models.choice import has_shaped_prior
from pivot_predict.stats.log.models.normal import Normal
from pivot_predict.stats.log.models.posterior.lattice import Reading
from pivot_predict.stats.log.models.posterior.running import RunningPosterior
from pivot_predict.stats.log.models.posterior.shape import RowNoise
from pivot_predict.stats.log.rows import Row
from pivot_predict.stats.log.settings import Settings
from pivot_predict.stats.noise.kinds import Additive, Noise, NormalNoise
from pivot_predict.stats.noise.scale import LogScale
from pivot_predict.stats.predictive.scales import prior_on_scale

Joined = tuple[Row, float]  # with the value that it gave, which may be clipped


class ShapedPrediction:
    df = math.inf

    def __init__(
        self, centre: float, noise: RowNoise, limits: Sequence[float], z: Callable[[float], float]
    ) -> None:
        self.centre, self.limits, self._z = centre, limits, z
        self.sd = self.scale = noise.scale * noise.shape.sd
        self._scored = math.nan, math.nan

    def z(self, y: float) -> float:
        if y != self._scored[0]:
            self._scored = y, self._z(y)
        return self._scored[1]


class AnyNoise(Normal):
    """The normal model until the first row that needs more, so that earlier verdicts stand."""

    def __init__(self, settings: Settings, carried: tuple[float, float]) -> None:
        super().__init__(settings, carried)
        warning, action = self.tails
        self._probabilities = 0.5, warning, 1 - warning, action, 1 - action
        self._shaped = has_shaped_prior(settings)

    def restart(self) -> None:
        super().restart()
        self._posterior: RunningPosterior | None = None  # made when limits first need it
        self._readings: list[Joined] = []
        self._refused: list[Joined] = []  # while the baseline could still be reviewed
        self._predicted: Prediction | None = None  # for the row being judged

    def predict(self, row: Row, floor: float, more_df: int = 0) -> Prediction | None:
        self._predicted = None
        if not self._is_shaped(row):
            return super().predict(row, floor, more_df)
        uncertainty, noise = self._settings.target_sigma, self._noise(row, row.noise, floor)
        if math.isnan(target := row.target):
            prior = None
        elif uncertainty is not None and not more_df:
            prior = _prior(target, uncertainty, row.scale)
        else:  # with an exact target, the error is known too
            shape, scale = noise
            limits = [target + scale * error for error in shape.quantiles(self._probabilities)]
            known = ShapedPrediction(target, noise, limits, lambda y: shape.z((y - target) / scale))
            self._predicted = None if more_df else known
            return known
        self._posterior = self._posterior or self._posterior_of(self._readings, row)
        found = self._posterior.predict(noise, 1 / self.fit.inflation, prior)
        if prior and not found:  # readings that the target rules out must not silence it
            found = self._posterior_of([], row).predict(noise, 1, prior)
        if found:
            self._predicted = ShapedPrediction(found.centre, noise, found.quantiles, found.z)
        return self._predicted

    def add(self, row: Row, y: float) -> bool:
        """A reading just past a wall of the noise is close in SDs, but would move the limits for
        good. So one as rare as a gross normal reading is ruled out too.
        """
        rare = self._predicted and abs(self._predicted.z(y)) > GROSS_T
        if row.noise.learned:
            self._posterior = None
        if rare or (self._posterior and not self._posterior.add(y, self._own_noise(row, row))):
            if y == row.y and self.joined < REVIEWS[-1]:
                self._refused.append((row, y))
            return False
        self._readings.append((row, y))
        return super().add(row, y)

    def review(self, row: Row, floor: float) -> bool:
        if leave := super().review(row, floor):
            self._readings, self._posterior = self._readings[-self.fit.n :], None
        return leave

    def _earlier_are_far(self, row: Row, floor: float) -> bool:
        """Whether an earlier reading is beyond chance, as predicted from the recent ones.

        A typo under bounded noise rules out good readings, so those have their say too.
        """
        if not self._is_shaped(row):
            return super()._earlier_are_far(row, floor)
        if self._recent.n < 2 or not (earlier := self._readings[: -self._recent.n]):
            return False
        recent = self._posterior_of(self._readings[len(earlier) :], row)

        def score(joined: Joined) -> float:
            found = recent.predict(self._own_noise(joined[0], row), 1 / self._recent.inflation)
            return abs(found.z(joined[1])) if found else 0.0

        for refused in self._refused:
            if score(refused) < GROSS_T:
                recent.add(refused[1], self._own_noise(refused[0], row))
        return bool(max(map(score, earlier)) > -ndtri(REVIEW_LEVEL / 2 / len(earlier)))

    def _is_shaped(self, row: Row) -> bool:
        self._shaped = self._shaped or not isinstance(row.noise, NormalNoise)
        return self._shaped and not row.noise.learned

    def _posterior_of(self, readings: list[Joined], latest: Row) -> RunningPosterior:
        posterior = RunningPosterior(self._probabilities)
        for row, y in readings:
            posterior.add(y, self._own_noise(row, latest))
        return posterior

    def _own_noise(self, row: Row, latest: Row) -> RowNoise:
        """A reading from before any noise was stated counts as if it had the latest."""
        floor = (self._settings.resolution or 0.0) * SD_PER_RESOLUTION
        return self._noise(row, latest.noise if row.noise.learned else row.noise, floor)

    def _noise(self, row: Row, stated: Additive, floor: float) -> RowNoise:
        """Widened if its SD is below the floor, which is in the readings' unit."""
        shape, scale = noise = _row_noise(stated)
        if floor and row.scale:
            level = self.fit.mean if self.fit.n else row.y
            floor *= row.scale.slope_at(level if math.isnan(row.target) else row.target)
        if not (floor > 0 and scale * shape.sd < floor):
            return noise
        if shape.density.symmetric:
            return RowNoise(shape, floor / shape.sd)
        if scale * shape.sd < (step := self._settings.resolution or 0.0) * SD_PER_RESOLUTION:
            raise UnreadableError(
                f"sigma is narrower than a resolution of {step:g} allows, and widening a "
                "lopsided noise would move its centre. Leave the resolution setting blank, and add "
                f"+ resolution({step:g}) to sigma."
            )
        return noise


@lru_cache(maxsize=256)
def _row_noise(noise: Additive) -> RowNoise:
    return RowNoise.of(noise.density)


@lru_cache(maxsize=64)
def _prior(target: float, uncertainty: Noise, scale: LogScale | None) -> Reading:
    in_units = scale.backward(target) if scale else np.array(target)
    noise, factor = prior_on_scale(uncertainty, in_units, scale)
    return target, RowNoise.of(noise.density, float(factor))
