"""Checks on what was stated: the target, the resolution, the noise and the warning level."""

import math

import numpy as np
from scipy import special

from pivot_predict.stats import student
from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.distribution import tail_area
from pivot_predict.stats.log.constants import CUSUM_CLIP, CUSUM_SLACK
from pivot_predict.stats.log.diagnostics.figures import LEAST_DF, Figures
from pivot_predict.stats.log.diagnostics.finding import (
    CHANCE,
    PASSED,
    TOO_FEW,
    Finding,
    doubtful,
    not_checked,
)
from pivot_predict.stats.log.diagnostics.lots import Lot
from pivot_predict.stats.noise.kinds import NormalNoise
from pivot_predict.stats.pivot import difference
from pivot_predict.stats.predictive.scales import additive, prior_on_scale

# Of the observed SD to the stated one. Assigned SDs are often a little generous, on purpose.
TOO_NARROW, TOO_WIDE = 1.25, 2 / 3
NOTABLE_MISSES = 2.0  # times the share that should lie outside the warning limits
_MOST_STEPS = 500  # that are scored under noise of another shape


def target(figures: Figures) -> Finding:
    if np.isnan(figures.rows.target).all():
        return not_checked("there is no target.")
    aimed = [lot for lot in figures.lots if not np.isnan(figures.rows.target[lot.rows[0]])]
    if not (aimed := [lot for lot in aimed if lot.df >= LEAST_DF and not lot.censored]):
        return TOO_FEW
    for lot in reversed(aimed):
        if bias := _bias(figures, lot, CHANCE / 2 / len(aimed)):
            return doubtful(
                f"From {{}} to {{}}, the level is about {abs(bias):.3g} "
                f"{'above' if bias > 0 else 'below'} the target. Check the target against its "
                "certificate, then look for a bias.",
                *lot.rows[[0, -1]],
            )
    return PASSED


def _bias(figures: Figures, lot: Lot, chance: float) -> float:
    """In the readings' unit; 0 unless Student's t puts it beyond chance."""
    rows, n = figures.rows, len(lot.rows)
    target, noise = rows.target_y[lot.rows[0]], additive(rows.noises[rows.noise[lot.rows[-1]]])
    errors, (low, high) = rows.y[lot.rows] - target, (0.0, 0.0)
    if figures.settings.target_sigma is not None:  # what the certificate's U leaves open
        target_value = np.array(rows.target[lot.rows[0]])
        prior, factor = prior_on_scale(figures.settings.target_sigma, target_value, lot.scale)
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
    if sd and special.stdtr(n - 1, -mean / sd * math.sqrt(n / figures.inflation)) > chance:
        return 0.0
    return lot.in_units(target + bias) - lot.in_units(target)


def resolution(figures: Figures) -> Finding | None:
    """A resolution in the wrong unit is a floor under the SD that hides every change."""
    if not ((step := figures.settings.resolution) and figures.sd > 0):
        return None
    if (extent := np.ptp(figures.rows.value[figures.lots[-1].rows])) >= step / 2 or not extent:
        return None
    return doubtful(
        f"The resolution is {step:g}, but the readings differ by only {extent:.3g}, so the "
        "limits are too wide and can miss a real change. Give it in the readings' unit."
    )


def width(figures: Figures) -> Finding:
    """The stated noise against the scatter. Rounding can add half a step, or hide as much."""
    name, noise = figures.spread_name, figures.noise
    if noise.learned:
        return not_checked(f"no {name} is stated.")
    if any(lot.censored for lot in figures.all_lots):
        return not_checked("too many readings are bounds.")
    if figures.few:
        return TOO_FEW
    step = max(lot.resolution for lot in figures.lots)
    if isinstance(noise, NormalNoise):
        stated = ~np.isnan(figures.stated)
        df, stated_df = figures.df * stated.mean(), min(noise.df, 1e9)
        variance = np.sum(figures.errors[stated] ** 2) / df if df else 0.0
        least, most = ((variance + s * step**2 / 4) / figures.stated_sd**2 for s in (-1, 1))
        # Successive steps share a reading, and readings that wander say less of the SD.
        df *= 2 / 3 if figures.settings.model == "previous" else 2 / (1 + figures.inflation)
        text = f"The readings' {name} is {figures.shown(math.sqrt(variance))} and the stated one "
        text += f"is {figures.shown(figures.stated_sd)}"
    else:  # the steps within separate pairs are independent, and free of the true value
        sizes, pair = _paired_steps(figures), difference(noise.density, noise.density)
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


def _paired_steps(figures: Figures) -> Floats:
    """Of the latest readings that have the latest noise."""
    rows = figures.rows
    latest = rows.noise[figures.lots[-1].every_row[-1]]
    alike = (lot.every_row[rows.noise[lot.every_row] == latest] for lot in figures.lots)
    steps: Floats = np.concatenate([np.diff(rows.y[each])[::2] for each in alike])
    return np.abs(steps[-_MOST_STEPS:])


def coverage(figures: Figures) -> Finding:
    log, settings, count = figures.judged.log, figures.settings, int(figures.scored.sum())
    if count < LEAST_DF:
        return TOO_FEW
    # A rounded reading may have been inside, if it is less than half a step out.
    value, half = figures.rows.value, figures.rows.written_place[figures.scored].min() / 2
    misses = int(np.sum(figures.scored & ((value + half < log.lower) | (value - half > log.upper))))
    allowed = NOTABLE_MISSES * (1 - settings.warning)
    if settings.freeze and settings.freeze < count:
        allowed = max(allowed, _unlucky_share(figures, settings.freeze))
    # Misses come together where readings wander, so each counts for less.
    worth = math.sqrt(figures.inflation)
    independent = misses / worth, (count - misses) / worth + 1
    if misses <= allowed * count or special.betainc(*independent, allowed) > CHANCE:
        return PASSED
    return doubtful(
        f"{round(count * (1 - figures.observed_coverage))} of {count} readings lie outside the "
        f"warning limits, where {100 - 100 * settings.warning:.3g}% should. If no other check "
        "gives the cause, look for a bias, outliers or a change of level."
    )


def _unlucky_share(figures: Figures, n: float) -> float:
    """Outside limits frozen after n readings whose mean and SD both erred as 1 in 100 do."""
    settings, error = figures.settings, -special.ndtri(0.01)
    if settings.model == "trend":
        return 1.0  # a frozen line leaves the readings in the end
    df = max(n - 1, 1) if figures.noise.learned else 1e9
    limit = -student.quantile(df, tail_area(settings.warning, settings.side))
    limit = limit * math.sqrt(special.chdtri(df, 0.99) / df * (1 + 1 / n))
    shift = error / math.sqrt(n)
    return float(special.ndtr(shift - limit) + special.ndtr(-shift - limit))
