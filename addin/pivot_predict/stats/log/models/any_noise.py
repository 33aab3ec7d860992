"""Known noise of any shape, and a target's uncertainty of any shape."""

import math
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial

import numpy as np
from scipy.special import ndtri

from pivot_predict.stats.arrays import Bools, Floats
from pivot_predict.stats.engine.sums import add
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.log.constants import GROSS_T, REVIEW_LEVEL, SD_PER_RESOLUTION, YOUNG
from pivot_predict.stats.log.models.base import RowPrediction
from pivot_predict.stats.log.models.choice import has_shaped_prior
from pivot_predict.stats.log.models.normal import NormalModel
from pivot_predict.stats.log.models.posterior import running
from pivot_predict.stats.log.models.posterior.lattice import Reading
from pivot_predict.stats.log.models.posterior.running import RunningPosterior
from pivot_predict.stats.log.models.posterior.shape import RowNoise
from pivot_predict.stats.log.rows import Row
from pivot_predict.stats.log.settings import Settings
from pivot_predict.stats.noise.kinds import Additive, Noise, NormalNoise
from pivot_predict.stats.noise.scale import LogScale
from pivot_predict.stats.predictive.pair import terms_of
from pivot_predict.stats.predictive.rounded import display_step, unrounded, widened
from pivot_predict.stats.predictive.scales import prior_on_scale

Joined = tuple[Row, float]  # with the value that it gave, which may be clipped
_OUTWARD = np.array([-1.0, 1.0, -1.0, 1.0])  # of the warning and action limits


class AboutTarget:
    """With an exact target, the error is known too."""

    def __init__(self, target: float, noise: RowNoise, probabilities: tuple[float, ...]) -> None:
        self.centre, self._noise = target, noise
        self.quantiles = [target + noise.scale * e for e in noise.shape.quantiles(probabilities)]

    def z(self, y: float) -> float:
        return self._noise.shape.z((y - self.centre) / self._noise.scale)

    def areas(self, x: Floats, upper: Bools, noise: RowNoise) -> Floats:
        return noise.shape.table.areas((x - self.centre) / noise.scale, upper)


class ShapedPrediction:
    df = math.inf

    def __init__(
        self, centre: float, noise: RowNoise, limits: Sequence[float], z: Callable[[float], float]
    ) -> None:
        self.centre, self.limits, self._z = centre, limits, z
        self._scores: Sequence[float] = ()  # of the limits, once rounding has moved them
        self.sd = self.scale = noise.scale * noise.shape.sd
        self._scored = math.nan, math.nan

    def z(self, y: float) -> float:
        if y != self._scored[0]:
            z = self._z(y)
            # A reading within a limit that was moved scores no more than the limit does.
            for limit, score in zip(self.limits[1:], self._scores, strict=False):
                if z / score > 1 and (limit - y) * score >= 0:
                    z = score
            self._scored = y, z
        return self._scored[1]

    def allow_for_display(
        self, step: float, origin: float, tails: Floats, areas: Callable[[Floats, Bools], Floats]
    ) -> None:
        """Move the limits as `PIVOT_NEXT_INTERVAL` does. `areas` are those before rounding."""
        limits, upper = np.array(self.limits[1:]), _OUTWARD > 0
        moved = widened(limits, tails, _OUTWARD, step, origin, lambda x: areas(x, upper))
        self.limits = [self.limits[0], *moved.tolist()]
        self._scores = (-_OUTWARD * ndtri(tails)).tolist()


class AnyNoise(NormalModel):
    """The normal model until the first row that needs more, so that earlier verdicts stand."""

    def __init__(self, settings: Settings, carried: tuple[float, float]) -> None:
        super().__init__(settings, carried)
        warning, action = self.tails
        self._probabilities = 0.5, warning, 1 - warning, action, 1 - action
        self._limits_tails = np.repeat(self.tails, 2)
        self._shaped = has_shaped_prior(settings)

    def restart(self) -> None:
        super().restart()
        self._posterior: RunningPosterior | None = None  # made when limits first need it
        self._readings: list[Joined] = []
        self._refused: list[Joined] = []  # while the baseline could still be reviewed
        self._predicted: RowPrediction | None = None  # for the row being judged

    def predict(self, row: Row, floor: float, more_df: int = 0) -> RowPrediction | None:
        self._predicted = None
        if not self._is_shaped(row):
            return super().predict(row, floor, more_df)
        uncertainty, noise = self._settings.target_sigma, self._noise(row, row.noise, floor)
        found: running.PosteriorPrediction | AboutTarget | None
        if math.isnan(row.target):
            found = self._from_posterior(row, noise, None)
        elif uncertainty is None or more_df:
            found = AboutTarget(row.target, noise, self._probabilities)
        else:
            found = self._from_posterior(row, noise, _prior(row.target, uncertainty, row.scale))
        if not found:
            return None
        predicted = ShapedPrediction(found.centre, noise, found.quantiles, found.z)
        if display := _display(row.noise):
            last = self._readings[-1][0] if self._readings else None
            origin = last.y if last and last.noise.known and _display(last.noise) else 0.0
            areas = partial(found.areas, noise=display[1])
            predicted.allow_for_display(display[0], origin, self._limits_tails, areas)
        if not more_df:  # among non-detects, a low number is not rare
            self._predicted = predicted
        return predicted

    def _from_posterior(
        self, row: Row, noise: RowNoise, prior: Reading | None
    ) -> running.PosteriorPrediction | None:
        self._posterior = self._posterior or self._posterior_of(self._readings, row)
        found = self._posterior.predict(noise, 1 / self.fit.inflation, prior, row.y)
        if prior and not found:  # readings that the target rules out must not silence it
            return self._posterior_of([], row).predict(noise, 1, prior)
        return found

    def add(self, row: Row, y: float) -> bool:
        """A reading just past a wall of the noise is close in SDs, but would move the limits for
        good. So one as rare as a gross normal reading is ruled out too.
        """
        rare = self._predicted and abs(self._predicted.z(y)) > GROSS_T
        if row.noise.learned:
            self._posterior = None
        if rare or (self._posterior and not self._posterior.add(y, self._own_noise(row, row))):
            if y == row.y and self.joined < YOUNG:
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
        if self.joined > YOUNG:  # with no SD to compare, the last review would drop any small step
            return False
        if self._recent.n < 2 or not (earlier := self._readings[: -self._recent.n]):
            return False
        recent = self._posterior_of(self._readings[len(earlier) :], row)

        predict = cache(partial(recent.predict, weight=1 / self._recent.inflation))

        def score(joined: Joined) -> float:
            found = predict(self._own_noise(joined[0], row))
            return abs(found.z(joined[1])) if found else 0.0

        for refused in self._refused:
            if score(refused) < GROSS_T:
                recent.add(refused[1], self._own_noise(refused[0], row))
                predict.cache_clear()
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


@lru_cache(maxsize=256)
def _display(noise: Additive) -> tuple[float, RowNoise] | None:
    """If the noise has a resolution() part: its step, and the noise before rounding."""
    if not (step := display_step(terms := terms_of(noise, 1.0))):
        return None
    parts = (part.scaled(float(scale)) for part, scale in unrounded(terms, step))
    return float(step), RowNoise.of(add(*parts))


@lru_cache(maxsize=64)
def _prior(target: float, uncertainty: Noise, scale: LogScale | None) -> Reading:
    in_units = scale.backward(target) if scale else np.array(target)
    noise, factor = prior_on_scale(uncertainty, in_units, scale)
    return target, RowNoise.of(noise.density, float(factor))
