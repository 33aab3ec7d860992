"""Where each model centres the next reading, from running sums over the baseline.

Every sum grows by a term formed from differences (Welford's method, and its like for a line), so
readings near 1e7 lose no digits and tied readings give exactly no scatter.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats
from pivot_predict.stats.log.baseline import Plan
from pivot_predict.stats.log.resolution import ROUNDING, earlier_reading
from pivot_predict.stats.log.rows import Rows
from pivot_predict.stats.log.stretches import Stretches


class Sums:
    """Named sums over the baseline, kept for every row so that a block can take them up."""

    def __init__(self, size: int) -> None:
        # Element i is the sum once row i − 1 is in.
        self.after: dict[str, Floats] = defaultdict(lambda: np.zeros(size + 1))

    def enter(self, plan: Plan, block: slice) -> None:
        self.block = block
        self._joins, self._fresh = plan.joins[block], plan.fresh[block]
        self._baselines = Stretches(self._fresh)
        self.first_member = plan.members[plan.joined[plan.origin[block]]]

    def before(self, name: str, terms: Floats) -> Floats:
        """For each row of the block, the sum of the terms of its baseline's readings."""
        after, start, stop = self.after[name], self.block.start, self.block.stop
        terms = np.where(self._joins, terms, 0.0)
        if not self._fresh[0]:
            terms[0] += after[start]
        after[start + 1 : stop + 1] = self._baselines.running(np.add, terms)
        return np.where(self._fresh, 0.0, after[start:stop])


@dataclass(frozen=True, eq=False)
class Fit:
    """The centre of each row of a block is reference + offset."""

    reference: Floats
    offset: Floats
    leverage: Floats  # its variance, in units of σ²; infinite where the baseline does not fix it
    rounding: Floats  # how far arithmetic alone can move it
    ready: Bools | bool = True


Fitter = Callable[[Sums], Fit]


def _running_mean(sums: Sums, name: str, values: Floats, weight: Floats, total: Floats) -> Floats:
    return np.where(total > 0, sums.before(name, weight * values) / total, 0.0)


def level(rows: Rows, y: Floats, variance: Floats) -> Fitter:
    """One constant: the weighted mean."""

    def fit(sums: Sums) -> Fit:
        reference, weight = y[sums.first_member], 1 / variance[sums.block]
        total = sums.before("weight", weight)
        mean = _running_mean(sums, "y", y[sums.block] - reference, weight, total)
        return Fit(reference, mean, 1 / total, ROUNDING * (np.abs(reference) + np.abs(mean)))

    return fit


def trend(rows: Rows, y: Floats, variance: Floats) -> Fitter:
    """A straight line in time, by weighted least squares."""

    def fit(sums: Sums) -> Fit:
        reference, weight = y[sums.first_member], 1 / variance[sums.block]
        rise, time = y[sums.block] - reference, rows.time[sums.block]
        age = time - rows.time[sums.first_member]
        total = sums.before("weight", weight)
        mean = _running_mean(sums, "y", rise, weight, total)
        lead = age - _running_mean(sums, "t", age, weight, total)
        gain = weight * total / (weight + total)
        spread = sums.before("tt", gain * lead * lead)
        slope = np.where(spread > 0, sums.before("ty", gain * lead * (rise - mean)) / spread, 0.0)
        reach = np.where(lead == 0, 0.0, lead * lead / spread)
        size = np.abs(reference) + np.abs(mean) + np.abs(slope * time)
        rounding = 4 * ROUNDING * size * (1 + np.sqrt(reach))
        return Fit(reference, mean + slope * lead, 1 / total + reach, rounding, spread > 0)

    return fit


def previous(rows: Rows, y: Floats, variance: Floats) -> Fitter:
    """The last numeric reading, whether or not it joined."""
    earlier = earlier_reading(rows)
    centre, leverage = np.append(y, np.nan)[earlier], np.append(variance, np.inf)[earlier]

    def fit(sums: Sums) -> Fit:
        last = centre[sums.block]
        return Fit(last, np.zeros(len(last)), leverage[sums.block], ROUNDING * np.abs(last))

    return fit


FITS = {"level": level, "trend": trend, "previous": previous}
