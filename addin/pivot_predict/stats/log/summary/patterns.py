"""Patterns in time among the residuals: autocorrelation, drift, and runs that differ."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.log.summary.residuals import Residuals

CHANCE = 0.002  # each test's own false-alarm rate, which leaves room under 1% for approximations
NOTABLE_CORRELATION = 0.2
NOTABLE_DRIFT = 0.5  # SDs from a lot's first reading to its last
NOTABLE_RUNS = 1.4  # the overall SD over that within runs
MAIN_SHARE = 0.9  # of the scatter between runs
SEARCHED = 1000  # the latest readings, among which runs are sought if no times mark them


def _dot(first: Floats, second: Floats) -> float:
    """Not `@`, whose threads take longer to start than the sum does."""
    return float((first * second).sum())


def lag_one(error: Floats, lot: Ints) -> tuple[float, bool]:
    """The lag-1 autocorrelation, and whether it is high beyond doubt.

    The products of neighbours are set against their own size, so that neither ties nor one pair
    of outliers can pass for a pattern.
    """
    if len(error) < 3 or not error.any():
        return math.nan, False
    error = error / np.abs(error).max()
    products = (error[1:] * error[:-1])[lot[1:] == lot[:-1]]
    r = float(products.sum() / _dot(error, error))
    sure = products.sum() > -special.ndtri(CHANCE) * math.sqrt(_dot(products, products))
    blatant = r > 0.6 and r * math.sqrt(len(error)) > 4  # a few readings in a row, all far out
    return r, bool(blatant or (sure and r >= NOTABLE_CORRELATION))


def _about_line(residuals: Residuals) -> tuple[float, Floats]:
    """One slope for all lots, and what it leaves."""
    error, lead = residuals.error[residuals.kept], residuals.lead[residuals.kept]
    slope = _dot(lead, error) / _dot(lead, lead) if lead.any() else 0.0
    return slope, error - slope * lead


def drift(residuals: Residuals) -> float | None:
    """The slope, if it is beyond doubt. Readings that wander count as fewer independent ones."""
    slope, rest = _about_line(residuals)
    if not slope or residuals.df < 3:
        return None
    lead = residuals.lead[residuals.kept]
    r = max(0.0, lag_one(rest, residuals.lot[residuals.kept])[0])
    r = min(r * (1 + 8 / residuals.df), 0.999)  # fitting a line takes some wandering with it
    df = (residuals.df - 1) * (1 - r) / (1 + r)
    explained, left = slope**2 * _dot(lead, lead), _dot(rest, rest)
    notable = 12 * explained > NOTABLE_DRIFT**2 * left  # a line's range is √12 of its SD
    sure = not left or special.fdtrc(1, df, df * explained / left) < CHANCE
    return slope if notable and sure else None


@dataclass(frozen=True, eq=False)
class Runs:
    """Stretches of readings, each at a level of its own."""

    within: float  # the SD within a run
    advantage: float  # per reading, in log-likelihood, over a line with autocorrelated noise
    chance: float  # of run means so far apart, had the runs been fixed beforehand
    main: int | None  # the row of one change that accounts for nearly all of it


def runs(residuals: Residuals, correlated: bool) -> Runs | None:
    """Runs that differ far more than their readings do, if that describes the log best."""
    kept = residuals.kept
    error, lot, row = residuals.error[kept], residuals.lot[kept], residuals.row[kept]
    if residuals.df < 4 or not error.any():
        return None
    rest, gaps = _about_line(residuals)[1], np.abs(np.diff(residuals.time[kept]))
    pauses = np.append(False, gaps > 4 * np.quantile(gaps, 0.25))
    marked = _runs_from(pauses, error, rest, lot, row, 0.0)
    candidates = [marked] if marked and marked.chance < CHANCE / 2 else []
    if correlated:
        late = slice(-SEARCHED, None)
        changes = _changes(error[late], residuals.step)
        # Changes that were sought cost what it takes to say where they are.
        share = changes.mean()
        cost = 2 * len(changes) * (special.entr(share) + special.entr(1 - share))
        if found := _runs_from(changes, error[late], rest[late], lot[late], row[late], cost):
            candidates.append(found)
    return max(candidates, key=lambda each: each.advantage, default=None)


def _runs_from(
    changes: Bools, error: Floats, rest: Floats, lot: Ints, row: Ints, cost: float
) -> Runs | None:
    new_lot = np.diff(lot, prepend=-1) != 0
    run = np.cumsum(changes | new_lot) - 1
    between_df, within_df = int(np.sum(changes & ~new_lot)), len(error) - int(run[-1]) - 1
    if not between_df or within_df < 3:
        return None
    inside = error - (np.bincount(run, error) / np.bincount(run))[run]
    total, df = _dot(error, error), between_df + within_df
    within = max(_dot(inside, inside), 1e-20 * total) / within_df
    between = (total - within * within_df) / between_df
    if total / df <= NOTABLE_RUNS**2 * within:
        return None
    r = max(0.0, lag_one(rest, lot)[0])
    rival = max(_dot(rest, rest) * (1 - r * r), 1e-20 * total) / df
    advantage = df * math.log(rival) - within_df * math.log(within) - between_df * math.log(between)
    if advantage <= cost:
        return None
    chance = float(special.fdtrc(between_df, within_df, between / within))
    place, explained = _largest_change(error, lot)
    main = (
        int(row[place])
        if between_df == 1 or explained > MAIN_SHARE * between * between_df
        else None
    )
    return Runs(math.sqrt(within), (advantage - cost) / df / 2, chance, main)


def _largest_change(error: Floats, lot: Ints) -> tuple[int, float]:
    """The place of the best single change of level within a lot, and the squares it explains."""
    lot = np.unique(lot, return_inverse=True)[1]
    sizes = np.bincount(lot)
    error = error - (np.bincount(lot, error) / sizes)[lot]
    before, size = np.arange(len(lot)) - (np.cumsum(sizes) - sizes)[lot], sizes[lot]
    explained = (np.cumsum(error) - error) ** 2 * size / (np.maximum(before, 1) * (size - before))
    return int(explained.argmax()), float(explained.max())


def _changes(error: Floats, smallest_step: float) -> Bools:
    """Where the level changes: least squares with a penalty for each change (Jackson and others'
    optimal partitioning). The median step gives the SD within a run, whatever the changes."""
    size = len(error)
    step = max(float(np.median(np.abs(np.diff(error)))), smallest_step)
    sd = step / (math.sqrt(2) * special.ndtri(0.75))
    sums = np.append(0, np.cumsum(error / sd)) if sd else np.zeros(size + 1)
    best, began = np.zeros(size + 1), np.zeros(size + 1, np.intp)
    for end in range(1, size + 1):
        costs = best[:end] - (sums[end] - sums[:end]) ** 2 / np.arange(end, 0, -1)
        began[end] = costs.argmin()
        best[end] = costs[began[end]] + 2 * math.log(size) + 2
    changes, start = np.zeros(size, bool), began[size]
    while start:
        changes[start], start = True, began[start]
    return changes
