"""Checks on the readings themselves: non-detects, changes of level, wander and early typos."""

import math

import numpy as np
from scipy import special

from pivot_predict.stats.log.constants import FEW, GROSS_T, SD_PER_RESOLUTION, WANDER_Z
from pivot_predict.stats.log.diagnostics.changes import Change, ChangeShape, wander_of
from pivot_predict.stats.log.diagnostics.figures import Figures
from pivot_predict.stats.log.diagnostics.finding import (
    CHANCE,
    PASSED,
    TOO_FEW,
    Finding,
    Status,
    doubtful,
    not_checked,
)
from pivot_predict.stats.log.diagnostics.lots import Lot
from pivot_predict.stats.noise.kinds import NormalNoise
from pivot_predict.stats.verdicts import ALARMS

NOTABLE_WANDER = 0.9  # up to here, the limits hold on real controls


def bounds(figures: Figures) -> Finding:
    if not (figures.all_lots and (lot := figures.all_lots[-1]).non_detects):
        return not_checked("this lot has no readings such as <0.002.")
    if not lot.censored:
        return TOO_FEW if figures.few else PASSED
    return doubtful(
        f"{lot.non_detects} of this lot's {lot.non_detects + len(lot.every_row)} readings are "
        "bounds, so the observed figures describe only the rest. If the instrument gives the "
        "numbers behind the bounds, enter those."
    )


def drift(figures: Figures) -> Finding:
    if figures.settings.model == "trend":
        return not_checked("the trend model allows for it.")
    if not (found := _latest_change(figures, ChangeShape.STEADY_DRIFT, ChangeShape.UNEVEN_DRIFT)):
        return TOO_FEW if figures.few else PASSED
    lot, change, size = found
    text = f"From {{}} to {{}}, the level drifts {size}. Find the cause."
    if figures.settings.model == "previous":
        text += " The previous model passes any slow change, so set tolerances."
    elif change.shape is ChangeShape.STEADY_DRIFT:
        text += " Only a standard known to age suits the trend model, with tolerances."
    return doubtful(text, lot.rows[0], lot.rows[-1])


def step(figures: Figures) -> Finding:
    if not (found := _latest_change(figures, ChangeShape.STEP, ChangeShape.EXCURSION)):
        return TOO_FEW if figures.few else PASSED
    lot, change, size = found
    if change.shape is ChangeShape.EXCURSION:
        text = f"From about {{}} to {{}}, the level is {size}. Review the results of that time."
        return doubtful(text, lot.rows[change.first], lot.rows[change.last])
    return doubtful(
        f"The level changes at about {{}}, {size}. Find the cause, and review the results "
        "since. Start a new lot only if the change was intended.",
        lot.rows[change.first],
    )


def _latest_change(figures: Figures, *shapes: ChangeShape) -> tuple[Lot, Change, str] | None:
    for lot in reversed(figures.all_lots):
        if lot.change and lot.change.shape in shapes:
            before, after = map(lot.in_units, lot.change.levels)
            way = "up" if after > before else "down"
            return lot, lot.change, f"{way} by {abs(after - before):.3g}"
    return None


def autocorrelation(figures: Figures) -> Finding:
    if figures.settings.model == "previous":
        return not_checked("the previous model allows for it.")
    if figures.few:
        return TOO_FEW
    if not figures.wander >= WANDER_Z / math.sqrt(len(figures.errors)):
        return PASSED
    alike = f"Neighbouring readings are alike (lag-1 autocorrelation {figures.wander:.2f})"
    if min(figures.wander, max(wander_of(lot.errors) for lot in figures.lots)) < NOTABLE_WANDER:
        changed = any(lot.change for lot in figures.lots) and figures.settings.model == "level"
        cause = "because the level changes" if changed else "as is usual for a control"
        return Finding(Status.OK, f"{alike}, {cause}.")
    return doubtful(
        f"{alike}, by more than the limits allow for. Find what moves them together. If they "
        "are repeats within a run, log one mean for each run."
    )


def first_readings(figures: Figures) -> Finding:
    """They were judged against wide limits or none."""
    if not isinstance(figures.noise, NormalNoise):
        return not_checked("with this noise, the second reading is already judged.")
    if figures.few:
        return TOO_FEW
    for lot in reversed(figures.lots):
        for row in np.setdiff1d(lot.every_row[:FEW], lot.rows[:FEW]).tolist():
            sd = max(math.sqrt(np.sum(lot.errors**2) / lot.df), lot.resolution * SD_PER_RESOLUTION)
            nearest = lot.rows[np.abs(lot.rows - row).argmin()]
            t = abs(figures.rows.y[row] - figures.rows.y[nearest]) / (sd * math.sqrt(2))
            rare = special.stdtr(lot.df, -t) < CHANCE / (2 * FEW * len(figures.lots))
            if rare and t > GROSS_T / 2 and figures.judged.log.verdict[row] not in ALARMS:
                kept = figures.judged.in_baseline[row]
                return doubtful(
                    "The reading in {} is far from the rest, but came too early to be caught. "
                    f"{'It distorts the limits.' if kept else 'It has left the baseline.'} "
                    "If it is a mistake, correct or exclude it.",
                    row,
                )
    return PASSED
