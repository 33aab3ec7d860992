"""The baseline for normal and cv noise, whose next reading is centre + spread · Student's t."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from pivot_predict.stats import student
from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.distribution import tail_area
from pivot_predict.stats.log.baseline import Plan, Scores
from pivot_predict.stats.log.fits import FITS, Fit, Sums
from pivot_predict.stats.log.resolution import SD_PER_RESOLUTION, resolutions
from pivot_predict.stats.log.rows import Rows
from pivot_predict.stats.log.settings import YOUNG, Settings
from pivot_predict.stats.log.stretches import above
from pivot_predict.stats.noise.kinds import NormalNoise
from pivot_predict.stats.predictive.scales import additive, on_scale


class NormalBaseline:
    """All is on the scale where the noise is normal. `target_sd` is 0 for a known target."""

    def __init__(self, rows: Rows, settings: Settings, target_sd: float | Floats) -> None:
        size, noise = len(rows), additive(rows.noises[0])
        assert isinstance(noise, NormalNoise)
        self._rows, self._settings, self._noise = rows, settings, noise
        self._y = rows.scale.forward(rows.reading) if rows.scale else rows.reading
        aimed = ~np.isnan(rows.target)
        on_scale(rows.target[aimed], rows.scale, "target")  # refuses one that has no place there
        self._target = rows.scale.forward(rows.target) if rows.scale else rows.target
        self._target_sd = np.broadcast_to(target_sd, size) if aimed.any() else None
        self._floor_after = resolutions(rows, settings) * SD_PER_RESOLUTION
        empty = (settings.resolution or 0.0) * SD_PER_RESOLUTION
        self._floor = above(self._floor_after, rows.new_lot, empty)
        # Each reading's variance in units of σ², which is that of the first row.
        variance = np.broadcast_to(1.0, size)
        if rows.noise_per_row:
            sds = np.fmax(rows.noises.scales, self._converted(self._floor, self._y))
            variance = (sds / rows.noises.scales[0]) ** 2
        self._fit = FITS[settings.model](rows, self._y, variance)
        self._sums = Sums(size)
        self._centre, self._spread, self._df, self._t, self._z = np.full((5, size), np.nan)

    @np.errstate(all="ignore")  # a row without limits divides by zero, and is NaN
    def scores(self, plan: Plan, block: slice) -> Scores:
        self._sums.enter(plan, block)
        fit = self._fit(self._sums)
        residual = self._y[block] - fit.reference - fit.offset
        residual[np.abs(residual) <= fit.rounding] = 0.0
        sd, df, carried = self._sd(plan, block, fit, residual)
        fitted = np.isfinite(fit.leverage) & fit.ready
        centre = np.where(fitted, fit.reference + fit.offset, np.nan)

        error, (expected, spread) = residual, self._predict(block, centre, fit.leverage, sd)
        if self._target_sd is not None:
            error = np.where(expected == centre, residual, self._y[block] - expected)
        flat = (spread == 0) & ~np.isnan(expected)
        spread[flat | np.isnan(expected)] = np.nan
        z = self._scores(block, error / spread, df)
        self._centre[block], self._spread[block], self._df[block] = expected, spread, df
        return Scores(
            z=z,
            df=df,
            flat=flat,
            differs=flat & (np.abs(residual) > 0),
            outlier=self._outliers(plan, block, carried),
        )

    def limits(self, plan: Plan, scores: Sequence[float]) -> Sequence[Floats]:
        # Quantiles are the costly part, and rows in a closed baseline share theirs.
        changes = np.append(True, self._df[1:] != self._df[:-1])
        dfs, index = np.unique(self._df[changes], return_inverse=True)
        index = index[np.cumsum(changes) - 1]
        sizes = {abs(z) for z in scores} - {0.0}
        t = {0.0: 0.0} | {z: -student.quantile(dfs, ndtr(-z))[index] for z in sizes}
        limits = [self._centre + np.sign(z) * t[abs(z)] * self._spread for z in scores]
        scale = self._rows.scale
        return [scale.backward(each) for each in limits] if scale else limits

    def _scores(self, block: slice, t: Floats, df: Floats | float) -> Floats:
        """Tail areas are costly, and a mended guess changes few rows: the rest keep theirs."""
        if not isinstance(df, np.ndarray):
            return t
        z: Floats = self._z[block]
        changed = (t != self._t[block]) | (df != self._df[block])
        z[changed], self._t[block] = student.score(df[changed], t[changed]), t
        return z

    def _converted(self, sd: Floats, at: Floats) -> Floats:
        """An SD in the reading's units, as it is near the place `at` on the scale."""
        scale = self._rows.scale
        return sd * scale.slope(scale.backward(at)) if scale else sd

    def _sd(
        self, plan: Plan, block: slice, fit: Fit, residual: Floats
    ) -> tuple[Floats | float, Floats | float, Floats]:
        """σ, its degrees of freedom, and what earlier lots add to its sum of squares and to them.

        Each reading adds its squared error of prediction, over that error's variance.
        """
        noise, carried = self._noise, np.zeros((2, len(residual)))
        if noise.sd and noise.known:
            return noise.sd, math.inf, carried
        counts = np.isfinite(fit.leverage)
        squares = self._sums.before("ss", np.where(counts, residual**2 / (1 + fit.leverage), 0.0))
        df = self._sums.before("df", counts.astype(float))
        if self._settings.carry_sd:
            carried[:] = self._carried("ss", plan, block), self._carried("df", plan, block)
            squares, df = squares + carried[0], df + carried[1]
        if noise.sd:
            squares, df = squares + noise.df * noise.sd**2, df + noise.df
        return np.sqrt(squares / df), df, carried

    def _carried(self, name: str, plan: Plan, block: slice) -> Floats:
        """A sum over the baselines with which earlier lots ended."""
        sums = self._sums.after
        kept = self._rows.new_lot[block] & ~plan.restarts[np.arange(block.start, block.stop) - 1]
        terms, total = np.where(kept, sums[name][block], 0.0), sums[f"carried {name}"]
        terms[0] += total[block.start]
        return np.cumsum(terms, out=total[block.start + 1 : block.stop + 1])

    def _predict(
        self, block: slice, centre: Floats, leverage: Floats, sd: Floats | float
    ) -> tuple[Floats, Floats]:
        """The predictive median and scale, with the SD held to its floor."""
        rows = self._rows
        at = self._with_target(block, centre, sd * np.sqrt(leverage))[0] if rows.scale else centre
        floor = self._converted(self._floor[block], at)
        if rows.noise_per_row:
            own = np.maximum(rows.noises.scales[block], floor)
        else:
            sd = own = np.maximum(sd, floor)
        expected, doubt = self._with_target(block, centre, sd * np.sqrt(leverage))
        return expected, np.sqrt(own * own + doubt * doubt)

    def _with_target(self, block: slice, centre: Floats, doubt: Floats) -> tuple[Floats, Floats]:
        """θ's estimate and its SD: the baseline's and the target's, weighted by precision."""
        if self._target_sd is None:
            return centre, doubt
        target, prior = self._target[block], self._target_sd[block]
        alone = np.isnan(centre) | (prior == 0)
        share = 1 / (1 + (doubt / prior) ** 2)
        both = target + share * (centre - target), doubt * np.sqrt(share)
        aimed = ~np.isnan(target)
        return (
            np.where(aimed, np.where(alone, target, both[0]), centre),
            np.where(aimed, np.where(alone, prior, both[1]), doubt),
        )

    def _outliers(self, plan: Plan, block: slice, carried: Floats) -> Bools | bool:
        """Where a fifth reading would complete a baseline that has one far from the other four."""
        if not self._noise.learned or self._settings.model != "level":
            return False
        outlier: Bools = (plan.n[block] == YOUNG - 1) & ~np.isnan(self._y[block])
        if not outlier.any():
            return False
        fifth: Ints = block.start + np.flatnonzero(outlier)
        earlier = plan.members[plan.joined[fifth, None] + np.arange(1 - YOUNG, 0)]
        five = self._y[np.column_stack([earlier, fifth])]
        offsets = five - five[:, :1]
        order = np.argsort(np.abs(offsets - offsets.mean(axis=1, keepdims=True)), axis=1)
        offsets = np.take_along_axis(offsets, order, axis=1)
        rest, farthest = offsets[:, :-1], offsets[:, -1]
        mean, (squares, df) = rest.mean(axis=1), carried[:, outlier]
        squares, df = squares + (YOUNG - 1) * rest.var(axis=1), df + YOUNG - 2
        floor = self._converted(self._floor_after[fifth], five[:, 0] + mean)
        spread = np.maximum(np.sqrt(squares / df), floor) * math.sqrt(1 + 1 / (YOUNG - 1))
        dfs, index = np.unique(df, return_inverse=True)
        t = -student.quantile(dfs, tail_area(self._settings.action, "both"))[index]
        outlier[outlier] = (floor > 0) & (np.abs(farthest - mean) > t * spread)
        return outlier
