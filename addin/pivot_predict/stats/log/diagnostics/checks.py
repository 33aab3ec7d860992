"""The checks. Their advice is to find a cause or mend an entry, and never to widen the limits."""

import math

import numpy as np
from scipy import special

from pivot_predict.stats import student
from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.distribution import tail_area
from pivot_predict.stats.log.constants import (
    CUSUM_CLIP,
    CUSUM_SLACK,
    FEW,
    GROSS_T,
    MOST_WANDER,
    WANDER_Z,
)
from pivot_predict.stats.log.diagnostics.changes import Change, Shape, wander_of
from pivot_predict.stats.log.diagnostics.finding import (
    CHANCE,
    PASSED,
    TOO_FEW,
    Check,
    Finding,
    Status,
    doubtful,
    not_checked,
)
from pivot_predict.stats.log.diagnostics.lots import Lot, lots_of
from pivot_predict.stats.log.entries import Kind
from pivot_predict.stats.log.models.fits import lag_one
from pivot_predict.stats.log.result import Judged
from pivot_predict.stats.noise.kinds import NormalNoise
from pivot_predict.stats.pivot import difference
from pivot_predict.stats.predictive.scales import additive, prior_on_scale
from pivot_predict.stats.verdicts import ALARMS

LEAST_DF = 5
NOTABLE_WANDER = 0.9  # up to here, the limits hold on real controls
# Of the observed SD to the stated one. Assigned SDs are often a little generous, on purpose.
TOO_NARROW, TOO_WIDE = 1.25, 2 / 3
NOTABLE_MISSES = 2.0  # times the share that should lie outside the warning limits
_MOST_STEPS = 500  # that are scored under noise of another shape


def findings(judged: Judged) -> list[Finding]:
    """Those about one series that need attention."""
    found = Diagnosis(judged).findings().values()
    return [finding for finding in found if finding.status is Status.DOUBTFUL]


class Diagnosis:
    """One series. Its figures are pooled over the lots that share the latest lot's scale."""

    def __init__(self, judged: Judged) -> None:
        self._judged, self._rows, self._settings = judged, judged.rows, judged.settings
        self._all_lots = lots_of(judged)
        last = int(np.append(-1, np.flatnonzero(self._rows.kind == Kind.NUMBER))[-1])
        self._noise = additive(self._rows.noises[self._rows.noise[last]])
        self._scale = self._rows.scales[self._rows.scale[last]]
        self.spread_name = "CV" if self._scale else "SD"
        self._lots = [lot for lot in self._all_lots if lot.df and lot.scale is self._scale]
        self._df = sum(lot.df for lot in self._lots)

        self._errors = np.concatenate([[], *(lot.errors for lot in self._lots)])
        self._stated = np.concatenate([[], *(lot.stated for lot in self._lots)])
        known = self._stated[~np.isnan(self._stated)]
        self._stated_sd = math.sqrt(np.mean(known**2)) if len(known) else math.nan
        # Each error counts as if its reading had the stated SDs' root mean square.
        self._errors *= np.nan_to_num(self._stated_sd / self._stated, nan=1.0)
        self._sd = math.sqrt(np.sum(self._errors**2) / self._df) if self._df else math.nan
        self.stated_spread, self.observed_spread = map(self._spread, (self._stated_sd, self._sd))
        self._few = self._df < LEAST_DF or not self._sd

        steps = sum(float(np.sum(np.diff(lot.about_model) ** 2)) for lot in self._lots)
        squares = sum(float(np.sum(lot.about_model**2)) for lot in self._lots)
        self.wander = lag_one(steps, squares) if squares and self._df > 1 else math.nan
        wander = 0.0 if self._few else min(max(self.wander, 0.0), MOST_WANDER)
        self._inflation = (1 + wander) / (1 - wander)  # readings per independent reading

        log = judged.log
        self._scored = ~np.isnan(log.z)
        outside = (self._rows.value < log.lower) | (self._rows.value > log.upper)
        self.observed_coverage = (
            1 - outside[self._scored].mean() if self._scored.any() else math.nan
        )

    def findings(self) -> dict[Check, Finding]:
        return {
            Check.BOUNDS: self._bounds(),
            Check.DRIFT: self._drift(),
            Check.RUNS: self._step(),
            Check.AUTOCORRELATION: self._autocorrelation(),
            Check.FIRST_READINGS: self._first_readings(),
            Check.TARGET: self._target(),
            Check.SD: self._resolution() or self._width(),
            Check.COVERAGE: self._coverage(),
        }

    def _bounds(self) -> Finding:
        if not (self._all_lots and (lot := self._all_lots[-1]).non_detects):
            return not_checked("this lot has no readings such as <0.002.")
        if not lot.censored:
            return TOO_FEW if self._few else PASSED
        return doubtful(
            f"{lot.non_detects} of this lot's {lot.non_detects + len(lot.every_row)} readings are "
            "bounds, so the observed figures describe only the rest. If the instrument gives the "
            "numbers behind the bounds, enter those."
        )

    def _drift(self) -> Finding:
        if self._settings.model == "trend":
            return not_checked("the trend model allows for it.")
        if not (found := self._latest_change(Shape.STEADY_DRIFT, Shape.UNEVEN_DRIFT)):
            return TOO_FEW if self._few else PASSED
        lot, change, size = found
        text = f"From {{}} to {{}}, the level drifts {size}. Find the cause."
        if self._settings.model == "previous":
            text += " The previous model passes any slow change, so set tolerances."
        elif change.shape is Shape.STEADY_DRIFT:
            text += " Only a standard known to age suits the trend model, with tolerances."
        return doubtful(text, lot.rows[0], lot.rows[-1])

    def _step(self) -> Finding:
        if not (found := self._latest_change(Shape.STEP, Shape.EXCURSION)):
            return TOO_FEW if self._few else PASSED
        lot, change, size = found
        if change.shape is Shape.EXCURSION:
            text = f"From about {{}} to {{}}, the level is {size}. Review the results of that time."
            return doubtful(text, lot.rows[change.first], lot.rows[change.last])
        return doubtful(
            f"The level changes at about {{}}, {size}. Find the cause, and review the results "
            "since. Start a new lot only if the change was intended.",
            lot.rows[change.first],
        )

    def _latest_change(self, *shapes: Shape) -> tuple[Lot, Change, str] | None:
        for lot in reversed(self._all_lots):
            if lot.change and lot.change.shape in shapes:
                before, after = map(lot.in_units, lot.change.levels)
                way = "up" if after > before else "down"
                return lot, lot.change, f"{way} by {abs(after - before):.3g}"
        return None

    def _autocorrelation(self) -> Finding:
        if self._settings.model == "previous":
            return not_checked("the previous model allows for it.")
        if self._few:
            return TOO_FEW
        if not self.wander >= WANDER_Z / math.sqrt(len(self._errors)):
            return PASSED
        alike = f"Neighbouring readings are alike (lag-1 autocorrelation {self.wander:.2f})"
        if min(self.wander, max(wander_of(lot.errors) for lot in self._lots)) < NOTABLE_WANDER:
            changed = any(lot.change for lot in self._lots) and self._settings.model == "level"
            cause = "because the level changes" if changed else "as is usual for a control"
            return Finding(Status.OK, f"{alike}, {cause}.")
        return doubtful(
            f"{alike}, by more than the limits allow for. Find what moves them together. If they "
            "are repeats within a run, log one mean for each run."
        )

    def _first_readings(self) -> Finding:
        """They were judged against wide limits or none."""
        if not isinstance(self._noise, NormalNoise):
            return not_checked("with this noise, the second reading is already judged.")
        if self._few:
            return TOO_FEW
        for lot in reversed(self._lots):
            for row in np.setdiff1d(lot.every_row[:FEW], lot.rows[:FEW]).tolist():
                sd = max(math.sqrt(np.sum(lot.errors**2) / lot.df), lot.resolution / math.sqrt(6))
                nearest = lot.rows[np.abs(lot.rows - row).argmin()]
                t = abs(self._rows.y[row] - self._rows.y[nearest]) / (sd * math.sqrt(2))
                rare = special.stdtr(lot.df, -t) < CHANCE / (2 * FEW * len(self._lots))
                if rare and t > GROSS_T / 2 and self._judged.log.verdict[row] not in ALARMS:
                    kept = self._judged.in_baseline[row]
                    return doubtful(
                        "The reading in {} is far from the rest, but came too early to be caught. "
                        f"{'It distorts the limits.' if kept else 'It has left the baseline.'} "
                        "If it is a mistake, correct or exclude it.",
                        row,
                    )
        return PASSED

    def _target(self) -> Finding:
        if np.isnan(self._rows.target).all():
            return not_checked("there is no target.")
        aimed = [lot for lot in self._lots if not np.isnan(self._rows.target[lot.rows[0]])]
        if not (aimed := [lot for lot in aimed if lot.df >= LEAST_DF and not lot.censored]):
            return TOO_FEW
        for lot in reversed(aimed):
            if bias := self._bias(lot, CHANCE / 2 / len(aimed)):
                return doubtful(
                    f"From {{}} to {{}}, the level is about {abs(bias):.3g} "
                    f"{'above' if bias > 0 else 'below'} the target. Check the target against its "
                    "certificate, then look for a bias.",
                    *lot.rows[[0, -1]],
                )
        return PASSED

    def _bias(self, lot: Lot, chance: float) -> float:
        """In the readings' unit; 0 unless Student's t puts it beyond chance."""
        rows, n = self._rows, len(lot.rows)
        target, noise = rows.target_y[lot.rows[0]], additive(rows.noises[rows.noise[lot.rows[-1]]])
        errors, (low, high) = rows.y[lot.rows] - target, (0.0, 0.0)
        if self._settings.target_sigma is not None:  # what the certificate's U leaves open
            target_value = np.array(rows.target[lot.rows[0]])
            prior, factor = prior_on_scale(self._settings.target_sigma, target_value, lot.scale)
            low, high = (float(factor * end) for end in prior.density.interval(0.95))
        if isinstance(noise, NormalNoise):
            bias = float(errors.mean())
            offsets, least_sd = errors - np.clip(bias, low, high), noise.sd or 0.0
        else:  # other noise may be lopsided or have no mean, but its normal scores have mean 0
            bias = float(np.median(errors) - noise.density.ppf(np.array([0.5]))[0])
            scores = noise.density.score(errors - np.clip(bias, low, high))
            offsets, least_sd = np.clip(scores, -CUSUM_CLIP, CUSUM_CLIP), 1.0
        mean, sd = abs(float(offsets.mean())), float(offsets.std(ddof=1))
        if mean <= CUSUM_SLACK * max(sd, least_sd) or abs(bias) <= lot.resolution / 2:
            return 0.0
        if sd and special.stdtr(n - 1, -mean / sd * math.sqrt(n / self._inflation)) > chance:
            return 0.0
        return lot.in_units(target + bias) - lot.in_units(target)

    def _resolution(self) -> Finding | None:
        """A resolution in the wrong unit is a floor under the SD that hides every change."""
        if not ((step := self._settings.resolution) and self._sd > 0):
            return None
        if (extent := np.ptp(self._rows.value[self._lots[-1].rows])) >= step / 2 or not extent:
            return None
        return doubtful(
            f"The resolution is {step:g}, but the readings differ by only {extent:.3g}, so the "
            "limits are too wide and can miss a real change. Give it in the readings' unit."
        )

    def _width(self) -> Finding:
        """The stated noise against the scatter. Rounding can add half a step, or hide as much."""
        name, noise = self.spread_name, self._noise
        if noise.learned:
            return not_checked(f"no {name} is stated.")
        if any(lot.censored for lot in self._all_lots):
            return not_checked("too many readings are bounds.")
        if self._few:
            return TOO_FEW
        step = max(lot.resolution for lot in self._lots)
        if isinstance(noise, NormalNoise):
            stated = ~np.isnan(self._stated)
            df, stated_df = self._df * stated.mean(), min(noise.df, 1e9)
            variance = np.sum(self._errors[stated] ** 2) / df if df else 0.0
            least, most = ((variance + s * step**2 / 4) / self._stated_sd**2 for s in (-1, 1))
            # Successive steps share a reading, and readings that wander say less of the SD.
            df *= 2 / 3 if self._settings.model == "previous" else 2 / (1 + self._inflation)
            text = f"The readings' {name} is {self._shown(math.sqrt(variance))} and the stated one "
            text += f"is {self._shown(self._stated_sd)}"
        else:  # the steps within separate pairs are independent, and free of the true value
            sizes, pair = self._paired_steps(), difference(noise.density, noise.density)
            if not (df := len(sizes)):
                return TOO_FEW
            ends, stated_df = (np.maximum(sizes - step, 0), sizes + step), 1e9
            least, most = (np.mean(np.minimum(pair.score(end), CUSUM_CLIP) ** 2) for end in ends)
            text = f"Successive readings typically differ by {np.median(sizes):.3g} and the stated "
            text += f"noise gives {pair.ppf(np.array([0.75]))[0]:.3g}"
        if df < LEAST_DF / 2:
            return TOO_FEW
        if least > TOO_NARROW**2 and special.fdtrc(df, stated_df, least) < CHANCE / 2:
            return doubtful(
                f"{text}. Check the stated figure and its unit. If they are right, find the cause "
                "of the extra scatter."
            )
        if most < TOO_WIDE**2 and special.fdtr(df, stated_df, most) < CHANCE / 2:
            return doubtful(
                f"{text}, so the limits are too wide and can miss a real change. Check the stated "
                "figure and its unit, or state the lab's own."
            )
        return PASSED

    def _paired_steps(self) -> Floats:
        """Of the latest readings that have the latest noise."""
        rows = self._rows
        latest = rows.noise[self._lots[-1].every_row[-1]]
        alike = (lot.every_row[rows.noise[lot.every_row] == latest] for lot in self._lots)
        steps: Floats = np.concatenate([np.diff(rows.y[each])[::2] for each in alike])
        return np.abs(steps[-_MOST_STEPS:])

    def _coverage(self) -> Finding:
        log, settings, count = self._judged.log, self._settings, int(self._scored.sum())
        if count < LEAST_DF:
            return TOO_FEW
        # A rounded reading may have been inside, if it is less than half a step out.
        value, half = self._rows.value, self._rows.written_place[self._scored].min() / 2
        misses = int(
            np.sum(self._scored & ((value + half < log.lower) | (value - half > log.upper)))
        )
        allowed = NOTABLE_MISSES * (1 - settings.warning)
        if settings.freeze and settings.freeze < count:
            allowed = max(allowed, self._unlucky_share(settings.freeze))
        # Misses come together where readings wander, so each counts for less.
        worth = math.sqrt(self._inflation)
        independent = misses / worth, (count - misses) / worth + 1
        if misses <= allowed * count or special.betainc(*independent, allowed) > CHANCE:
            return PASSED
        return doubtful(
            f"{round(count * (1 - self.observed_coverage))} of {count} readings lie outside the "
            f"warning limits, where {100 - 100 * settings.warning:.3g}% should. If no other check "
            "gives the cause, look for a bias, outliers or a change of level."
        )

    def _unlucky_share(self, n: float) -> float:
        """Outside limits frozen after n readings whose mean and SD both erred as 1 in 100 do."""
        settings, error = self._settings, -special.ndtri(0.01)
        if settings.model == "trend":
            return 1.0  # a frozen line leaves the readings in the end
        df = max(n - 1, 1) if self._noise.learned else 1e9
        limit = -student.quantile(df, tail_area(settings.warning, settings.side))
        limit = limit * math.sqrt(special.chdtri(df, 0.99) / df * (1 + 1 / n))
        shift = error / math.sqrt(n)
        return float(special.ndtr(shift - limit) + special.ndtr(-shift - limit))

    def _spread(self, sd: float) -> float:
        """An SD on the noise's scale, as an SD or a CV."""
        return math.sqrt(math.expm1(min(sd * sd, 700))) if self._scale else sd

    def _shown(self, sd: float) -> str:
        return f"{100 * self._spread(sd):.3g}%" if self._scale else f"{sd:.3g}"
