"""Normal and cv noise, under which the next reading is centre + scale · Student's t."""

from collections.abc import Sequence
from math import copysign, inf, isnan, nan, sqrt
from typing import cast

from scipy.special.cython_special import fdtrc, ndtri, stdtr, stdtrit

from pivot_predict.stats import student
from pivot_predict.stats.distribution import tail_area
from pivot_predict.stats.log.constants import (
    LAST_REVIEW_SD_RATIO,
    REVIEW_LEVEL,
    REVIEW_SD_RATIO,
    REVIEWS,
    SUSPECTS,
)
from pivot_predict.stats.log.models.base import Model, RowPrediction
from pivot_predict.stats.log.models.fits import FITS
from pivot_predict.stats.log.rows import Row
from pivot_predict.stats.log.settings import Settings
from pivot_predict.stats.noise.kinds import NormalNoise
from pivot_predict.stats.predictive.scales import additive

KNOWN_DF = 1e6  # stands for infinity in the F distribution


class StudentPrediction:
    __slots__ = ("centre", "df", "limits", "scale", "sd")
    limits: Sequence[float]

    def __init__(
        self, centre: float, scale: float, sd: float, df: float, tails: tuple[float, float]
    ) -> None:
        self.centre, self.scale, self.sd, self.df = centre, scale, sd, df
        warning, action = -scale * stdtrit(df, tails[0]), -scale * stdtrit(df, tails[1])
        self.limits = centre, centre - warning, centre + warning, centre - action, centre + action

    def z(self, y: float) -> float:
        t = (y - self.centre) / self.scale
        if self.df == inf:
            return t
        if (tail := stdtr(self.df, -abs(t))) < 1e-280:  # near underflow
            return float(student.score(self.df, t))
        return copysign(ndtri(tail), t)


class NormalModel(Model):
    """`carried` is what earlier lots add to the sum of squares and to its degrees of freedom."""

    def __init__(self, settings: Settings, carried: tuple[float, float]) -> None:
        self._settings, self.carried = settings, carried
        side = settings.side
        self.tails = tail_area(settings.warning, side), tail_area(settings.action, side)
        self.restart()

    def restart(self) -> None:
        self.fit, self._recent = (FITS[self._settings.model]() for _ in range(2))
        self.members, self.joined = [], 0

    def predict(self, row: Row, floor: float, more_df: int = 0) -> RowPrediction | None:
        fit = self.fit
        centre, leverage = fit.at(row.time)
        sd, df = self._sd(row, fit.df * fit.variance, fit.df, more_df)
        aimed = not isnan(row.target)
        if row.scale:
            floor *= row.scale.slope_at(row.target if aimed else centre)
        if sd < floor:
            sd = floor
        variance = sd * sd * row.weight * leverage  # of the centre
        if aimed:
            centre, variance = self._with_target(row, centre, variance)
        scale = sqrt(sd * sd + variance)
        return StudentPrediction(centre, scale, sd, df, self.tails) if scale > 0 else None

    def without_target(self, row: Row, predicted: RowPrediction) -> RowPrediction | None:
        centre, leverage = self.fit.at(row.time)
        sd, df = predicted.sd, predicted.df
        scale = sd * sqrt(1 + row.weight * leverage)
        return StudentPrediction(centre, scale, sd, df, self.tails) if scale > 0 else None

    def add(self, row: Row, y: float) -> bool:
        self.fit.add(y, row.time, row.weight)
        self.members.append(row.index)
        self.joined += 1
        if self.joined <= REVIEWS[-1]:
            self._recent.add(y, row.time, row.weight)
            if y != row.y or self.joined == SUSPECTS[0]:  # a clipped reading is no judge either
                self._recent = type(self.fit)()
        return True

    def review(self, row: Row, floor: float) -> bool:
        if leave := self._earlier_are_far(row, floor):
            self.fit, self.members = self._recent, self.members[-self._recent.n :]
        if leave or self.joined in SUSPECTS:
            self._recent = type(self.fit)()
        return leave

    def _earlier_are_far(self, row: Row, floor: float) -> bool:
        """Chow's predictive test (1960), of the earlier readings against the recent ones."""
        whole, recent = self.fit, self._recent
        earlier, own_df = whole.n - recent.n, recent.n - recent.parameters
        if own_df < 1 or isnan(recent.at(row.time)[0]):
            return False
        sd, df = self._sd(row, recent.squares, own_df)
        sd = max(sd, floor * row.scale.slope_at(recent.mean) if row.scale else floor)
        variance = sd * sd * row.weight
        times = LAST_REVIEW_SD_RATIO if self.joined == REVIEWS[-1] else REVIEW_SD_RATIO
        if self.joined > whole.n:  # some have left already, and the rest of a warm-up may follow
            times = 1.0
        if not whole.squares / (whole.n - whole.parameters) > times**2 * variance > 0:
            return False
        ratio = (whole.squares - recent.squares) / earlier / variance
        return fdtrc(float(earlier), min(df, KNOWN_DF) // 1, ratio) < REVIEW_LEVEL

    def _sd(self, row: Row, squares: float, df: float, more_df: int = 0) -> tuple[float, float]:
        """The SD and its degrees of freedom: as stated, as learned, or pooled from both."""
        noise = cast("NormalNoise", row.noise)
        squares, df = squares + self.carried[0], df + self.carried[1]
        if noise.sd:
            if noise.df == inf:
                return noise.sd, inf
            squares, df = squares + noise.df * noise.sd**2, df + noise.df
        if df:
            return sqrt(squares / df), df + more_df
        return (0.0 if more_df else nan), df + more_df

    def _with_target(self, row: Row, centre: float, variance: float) -> tuple[float, float]:
        """The true value's estimate and variance: the target's and the baseline's, combined."""
        if (uncertainty := self._settings.target_sigma) is None:
            return row.target, 0.0
        normal = additive(uncertainty)
        prior = cast("NormalNoise", normal).sd or 0.0
        if row.scale and normal is uncertainty:
            prior *= row.scale.slope_at(row.target)
        prior *= prior
        if isnan(centre):
            return row.target, prior
        share = prior / (prior + variance)
        return row.target + share * (centre - row.target), share * variance
