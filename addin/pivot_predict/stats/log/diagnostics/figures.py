"""The figures of one series, which the summary shows and the checks test."""

import math

import numpy as np

from pivot_predict.stats.log.constants import MOST_WANDER
from pivot_predict.stats.log.diagnostics.lots import lots_of
from pivot_predict.stats.log.entries import Kind
from pivot_predict.stats.log.models.fits import lag_one
from pivot_predict.stats.log.result import Judged
from pivot_predict.stats.predictive.scales import additive

LEAST_DF = 5


class Figures:
    """They are pooled over the lots that share the latest reading's scale."""

    def __init__(self, judged: Judged) -> None:
        self.judged, self.rows, self.settings = judged, judged.rows, judged.settings
        self.all_lots = lots_of(judged)
        last = int(np.append(-1, np.flatnonzero(self.rows.kind == Kind.NUMBER))[-1])
        self.noise = additive(self.rows.noises[self.rows.noise[last]])
        self.scale = self.rows.scales[self.rows.scale[last]]
        self.spread_name = "CV" if self.scale else "SD"
        self.lots = [lot for lot in self.all_lots if lot.df and lot.scale is self.scale]
        self.df = sum(lot.df for lot in self.lots)

        self.errors = np.concatenate([[], *(lot.errors for lot in self.lots)])
        self.stated = np.concatenate([[], *(lot.stated for lot in self.lots)])
        known = self.stated[~np.isnan(self.stated)]
        self.stated_sd = math.sqrt(np.mean(known**2)) if len(known) else math.nan
        # Each error counts as if its reading had the stated SDs' root mean square.
        self.errors *= np.nan_to_num(self.stated_sd / self.stated, nan=1.0)
        self.sd = math.sqrt(np.sum(self.errors**2) / self.df) if self.df else math.nan
        self.stated_spread, self.observed_spread = map(self._spread, (self.stated_sd, self.sd))
        self.few = self.df < LEAST_DF or not self.sd

        steps = sum(float(np.sum(np.diff(lot.about_model) ** 2)) for lot in self.lots)
        squares = sum(float(np.sum(lot.about_model**2)) for lot in self.lots)
        self.wander = lag_one(steps, squares) if squares and self.df > 1 else math.nan
        wander = 0.0 if self.few else min(max(self.wander, 0.0), MOST_WANDER)
        self.inflation = (1 + wander) / (1 - wander)  # readings per independent reading

        log = judged.log
        self.scored = ~np.isnan(log.z)
        outside = (self.rows.value < log.lower) | (self.rows.value > log.upper)
        self.observed_coverage = 1 - outside[self.scored].mean() if self.scored.any() else math.nan

    def _spread(self, sd: float) -> float:
        """An SD on the noise's scale, as an SD or a CV."""
        return math.sqrt(math.expm1(min(sd * sd, 700))) if self.scale else sd

    def shown(self, sd: float) -> str:
        return f"{100 * self._spread(sd):.3g}%" if self.scale else f"{sd:.3g}"
