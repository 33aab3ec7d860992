"""Does the model fit? Each check answers OK, says why it was not made, or says what to do."""

import math
from functools import cached_property

import numpy as np
from scipy import special

from pivot_predict.stats import student
from pivot_predict.stats.log.entries import Kind
from pivot_predict.stats.log.report import Judged
from pivot_predict.stats.log.rules import outside
from pivot_predict.stats.log.settings import YOUNG
from pivot_predict.stats.log.summary import patterns, stated
from pivot_predict.stats.log.summary.coverage import chances_of_misses
from pivot_predict.stats.log.summary.patterns import CHANCE
from pivot_predict.stats.log.summary.residuals import Residuals
from pivot_predict.stats.log.summary.stated import LEAST_DF, NOTABLE_RATIO
from pivot_predict.stats.noise.kinds import NormalNoise
from pivot_predict.stats.predictive.sample import is_normal
from pivot_predict.stats.predictive.scales import additive

OK = "OK"
NOT_CHECKED = "Not checked"
TOO_FEW = f"{NOT_CHECKED}: too few readings, or no scatter."
NOT_FOR_PREVIOUS = f"{NOT_CHECKED}: the previous model allows for it."
TOO_NARROW = "too narrow and raise false alarms"
TOO_WIDE = "too wide and can miss a real change"

COVERED = 1.25  # an overall SD up to this many times the stated one
STRONG_CORRELATION = 0.5  # above it, the last reading predicts better than the mean does


class Checks:
    def __init__(self, judged: Judged) -> None:
        self._rows, self._settings, self._history = judged.rows, judged.settings, judged.history
        self._judged = judged
        self._model, self._normal = self._settings.model, is_normal(self._rows.noises)
        self._residuals = Residuals.of(self._rows, self._model)
        self._few = self._residuals.df < LEAST_DF or not self._residuals.sd
        self._noise = additive(self._rows.noises.kinds[0])
        self.spread_name = "CV" if self._rows.scale else "SD"

        z = self._history.z
        self._scored = ~np.isnan(z)
        self._missed = outside(z, self._settings.warning, self._settings.side)
        count = int(self._scored.sum())
        self.observed_coverage = 1 - int(self._missed.sum()) / count if count else math.nan

        has_sd = self._normal and not self._noise.learned
        self._stated_sd = self._residuals.unit if has_sd else math.nan
        self.stated_spread = self._in_users_terms(self._stated_sd)
        self.observed_spread = self._in_users_terms(self._residuals.sd)

        readings = (
            Residuals.of(self._rows, "level") if self._model == "previous" else self._residuals
        )
        kept = readings.kept
        self.correlation, self._correlated = patterns.lag_one(
            readings.error[kept], readings.lot[kept]
        )

    def results(self) -> dict[str, str]:
        """Each check's answer by its name, with causes before their effects."""
        return {
            "Bounds check": self.bounds(),
            "Drift check": self.drift(),
            "Runs check": self.runs(),
            "Autocorrelation check": self.autocorrelation(),
            "First readings check": self.first_readings(),
            "Target check": self.target(),
            f"{self.spread_name} check": self.resolution()
            or (self.spread() if self._normal else self.width()),
            "Coverage check": self.coverage(),
        }

    def bounds(self) -> str:
        rows = self._rows
        kind = rows.kind[rows.lot_start[-1] :]
        if not (bounds := int(np.isin(kind, (Kind.BELOW, Kind.ABOVE)).sum())):
            return f"{NOT_CHECKED}: this lot has no readings such as <0.002."
        if not rows.withheld[-1]:
            return TOO_FEW if self._few else OK
        return (
            f"{bounds} of this lot's {bounds + (kind == Kind.NUMBER).sum()} readings are bounds, "
            "so there are no limits, and the observed figures describe only the rest. Enter the "
            f"numbers behind the bounds, or state a target and the {self.spread_name}."
        )

    def target(self) -> str:
        if np.isnan(self._rows.target).all():
            return f"{NOT_CHECKED}: there is no target."
        if self._settings.target_sigma is not None:
            return f"{NOT_CHECKED}: target_sigma allows for a difference."
        if self._few:
            return TOO_FEW
        if not (found := stated.bias(self._judged, self._residuals, self.correlation)):
            return OK
        return (
            f"From row {found.first_row + 1} to row {found.last_row + 1} of the readings, the "
            f"level is about {abs(found.size):.3g} {'above' if found.size > 0 else 'below'} the "
            "target. Look for a bias, and check the target. If the target is itself uncertain, "
            "state that as target_sigma."
        )

    def coverage(self) -> str:
        if (count := int(self._scored.sum())) < LEAST_DF:
            return TOO_FEW
        independent, actual = chances_of_misses(self._judged)
        finding = (
            f"{self._missed.sum()} of {count} readings lie outside the warning limits, where "
            f"{100 - 100 * self._settings.warning:.3g}% should"
        )
        if actual < CHANCE / 2:
            aimed = not np.isnan(self._rows.target).all()
            cause = "a bias against the target" if aimed else "outliers or a change of level"
            return f"{finding}. If no other check gives the cause, look for {cause}."
        if independent < CHANCE / 2:
            return f"{OK}. {finding}, but a baseline that closed early can do that by chance."
        return OK

    def resolution(self) -> str | None:
        """A resolution in the wrong unit is a floor under the SD that hides every change."""
        step, residuals = self._settings.resolution, self._residuals
        readings = self._rows.reading[residuals.row[residuals.kept]]
        if not (step and residuals.sd > 0 and (extent := np.ptp(readings)) < step / 2):
            return None
        return (
            f"The resolution is {step:g}, but the readings differ by only {extent:.3g}, so the "
            f"limits are {TOO_WIDE}. Give the resolution in the readings' unit."
        )

    def width(self) -> str:
        """The SD check for noise of other shapes."""
        if (found := stated.steps(self._rows, self._residuals)) is None or self._few:
            return TOO_FEW
        if not (found.too_large or found.too_small):
            return OK
        return (
            f"Successive readings typically differ by {found.observed:.3g} and the stated noise "
            f"gives {found.stated:.3g}, so the limits are "
            f"{TOO_NARROW if found.too_large else TOO_WIDE}. Check the noise's width and its units."
        )

    def spread(self) -> str:
        name, residuals, noise = self.spread_name, self._residuals, self._noise
        assert isinstance(noise, NormalNoise)
        if noise.learned:
            return f"{NOT_CHECKED}: no {name} is stated."
        if self._rows.withheld.any():
            return f"{NOT_CHECKED}: too many readings are bounds."
        if self._few:
            return TOO_FEW
        # Rounding can add up to half a step to the scatter, or hide as much.
        step = residuals.step
        observed, given, df = residuals.sd, self._stated_sd, residuals.df
        if self._model == "previous":
            df = 2 * df // 3  # successive steps share a reading
        least = math.sqrt(max(observed**2 - step**2 / 4, 0)) / given
        # Among a few close readings an ordinary one can look gross, so those count here.
        usual = residuals.error[residuals.kept | (np.abs(residuals.error) < 4 * given)]
        most = math.hypot(math.sqrt(np.sum(usual**2) / residuals.df), step / 2) / given
        stated_df = min(noise.df, 1e9)
        if least > NOTABLE_RATIO and special.fdtrc(df, stated_df, least**2) < CHANCE / 2:
            effect = TOO_NARROW
        elif most < 1 / NOTABLE_RATIO and special.fdtr(df, stated_df, most**2) < CHANCE / 2:
            effect = TOO_WIDE
        else:
            return OK
        return (
            f"The readings' {name} is {self._shown(observed)} and the stated one is "
            f"{self._shown(given)}, so the limits are {effect}. Check the stated {name} and "
            "its units, or leave it to be learned."
        )

    def autocorrelation(self) -> str:
        if self._model == "previous":
            return NOT_FOR_PREVIOUS
        if self._few or not self._correlated:
            return TOO_FEW if self._few else OK
        finding = f"Neighbouring readings are alike (lag-1 autocorrelation {self.correlation:.2f})"
        if self._runs_allowed_for:
            return f"{OK}. {finding}, because runs differ."
        if self._runs:
            cause = "runs differ" if self._runs.main is None else "the level changes"
            return f"{finding}, because {cause}."
        if self._slope:
            return f"{finding}, because of the drift."
        if self.correlation <= STRONG_CORRELATION:
            advice = "The limits hold roughly; readings further apart would fit them better."
            return f"{finding}. {advice}{self._on_run_rule}"
        return (
            f"{finding}, so they are not independent and early limits are too narrow. "
            "Try the previous model, or take readings further apart."
        )

    def drift(self) -> str:
        if self._model != "level":
            return f"{NOT_CHECKED}: the {self._model} model allows for it."
        if self._few or not self._slope or self._runs:
            return TOO_FEW if self._few else OK
        return (
            f"The readings drift {'up' if self._slope > 0 else 'down'}, so limits about one "
            "level fall behind them. If the drift is expected, try the trend model; if not, find "
            "its cause."
        )

    def runs(self) -> str:
        if self._model == "previous":
            return NOT_FOR_PREVIOUS
        if self._slope and not self._runs:
            return f"{NOT_CHECKED}: the drift comes first."
        if self._few or not (found := self._runs):
            return TOO_FEW if self._few else OK
        if found.main is not None:
            return (
                f"The level changes at about row {found.main + 1} of the readings. If that "
                "was intended, start a new lot there; if not, find its cause."
            )
        name, overall = self.spread_name, self._residuals.sd
        finding = (
            f"Runs differ far more than readings within a run: the {name} is "
            f"{self._shown(found.within)} within runs and {self._shown(overall)} overall."
        )
        if self._runs_allowed_for:
            return f"{OK}. {finding} The stated {name} allows for it."
        if overall < COVERED * self._stated_sd:
            return f"{finding} The stated {name} allows for it.{self._on_run_rule}"
        return (
            f"{finding} If that is usual, state the overall {name}, {self._shown(overall)}, or "
            f"log one mean for each run.{self._on_run_rule}"
        )

    def first_readings(self) -> str:
        """A baseline's first readings join with wide limits or none, so they get a second look."""
        if not self._normal:
            return f"{NOT_CHECKED}: with this noise, the second reading is already judged."
        if self._few:
            return TOO_FEW
        plan, row = self._history.plan, self._residuals.row
        t, df = self._residuals.studentised()
        early = plan.joins[row] & (plan.n[row] < YOUNG) & (df >= 2) & ~np.isnan(t)
        if not early.any():
            return OK
        tails = student.logcdf(df[early], -np.abs(t[early]))
        if tails.min() >= math.log(CHANCE / 2 / early.sum()):
            return OK
        far = row[early][tails.argmin()]
        what = "The step to row" if self._model == "previous" else "Row"
        lot = self._rows.lot_start == self._rows.lot_start[far]
        dropped = plan.restarts[far:][lot[far:]].any()
        effect = "The baseline restarted without it." if dropped else "It distorts the limits."
        return (
            f"{what} {far + 1} of the readings is far from the rest, but came too early to be "
            f"caught. {effect} If it is a mistake, correct or exclude it."
        )

    @property
    def _runs_allowed_for(self) -> bool:
        """Whether the log is already set up as the runs check would advise."""
        if not self._runs or self._runs.main is not None or self._settings.run_rule != "none":
            return False
        return self._residuals.sd < COVERED * self._stated_sd

    @property
    def _on_run_rule(self) -> str:
        watching = self._settings.run_rule != "none"
        advice = " Expect more SHIFT verdicts than usual; to stop them, set rules to none."
        return advice if watching else ""

    @cached_property
    def _slope(self) -> float | None:
        return patterns.drift(self._residuals) if self._model == "level" else None

    @cached_property
    def _runs(self) -> patterns.Runs | None:
        """A drift looks like runs, and a single step like a drift: the simpler account wins."""
        found = patterns.runs(self._residuals, self._correlated)
        return None if found and self._slope and found.main is None else found

    def _in_users_terms(self, sd: float) -> float:
        """An SD on the noise's scale, as an SD or a CV."""
        with np.errstate(over="ignore"):
            return float(np.sqrt(np.expm1(sd * sd))) if self._rows.scale else sd

    def _shown(self, sd: float) -> str:
        spread = self._in_users_terms(sd)
        return f"{100 * spread:.3g}%" if self._rows.scale else f"{spread:.3g}"
