"""Whether more readings miss the warning limits than a fitting model can explain."""

import numpy as np
from scipy import special

from pivot_predict.stats import student
from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.distribution import Side, tail_area
from pivot_predict.stats.log.report import Judged
from pivot_predict.stats.log.summary.residuals import smallest_step

# The luck of a baseline's mean and of its SD, as normal scores, and the probability of each pair.
_LUCK = np.linspace(-5, 5, 61)
_WEIGHTS = np.exp(-(_LUCK[:, None] ** 2 + _LUCK**2) / 2)
_WEIGHTS /= _WEIGHTS.sum()


def chances_of_misses(judged: Judged) -> tuple[float, float]:
    """The probability of so many misses: were they independent, and as they are.

    A closed baseline keeps its luck, so its misses come together. Each is given the same luck as
    the smallest, which errs towards silence. A closed trend drifts off, so it is left out.
    """
    rows, history, settings, log = judged.rows, judged.history, judged.settings, judged.log
    closed = (history.closed | (history.plan.n >= (settings.freeze or np.inf))) & ~rows.fixed
    tested = ~np.isnan(history.z) & (~closed | (settings.model == "level"))
    # A rounded reading may have been inside, if it is less than half a step out.
    half = smallest_step(np.diff(rows.reading[history.numeric])) / 2
    missed = tested & ((rows.reading + half < log.lower) | (rows.reading - half > log.upper))
    if not missed.any():
        return 1.0, 1.0
    # Leaving ACTION rows out makes a learned SD a little small.
    shrinkage = 0.0 if rows.noises.kinds[0].known else 3 * (1 - settings.action)
    rate = min(1.0, 1.1 * (1 - settings.warning) + shrinkage)
    misses, count, late = int(missed.sum()), int(tested.sum()), closed & tested
    independent = float(special.bdtrc(misses - 1, count, rate))
    if not late.any():
        return independent, independent
    n, df = int(history.plan.n[late].min()), history.df[late].min()
    share = late.sum() / count
    rates = share * _miss_rates(n, df, 1 - rate, settings.side) + (1 - share) * rate
    return independent, float(np.sum(_WEIGHTS * special.bdtrc(misses - 1, count, rates)))


def _miss_rates(n: int, df: float, level: float, side: Side) -> Floats:
    """Of limits at this level from n normal readings, for each luck of their mean and SD."""
    df = min(df, 1e9)
    sd = np.sqrt(special.chdtri(df, special.ndtr(_LUCK)) / df)
    limit = -student.quantile(df, tail_area(level, side)) * sd * np.sqrt(1 + 1 / n)
    shift = _LUCK[:, None] / np.sqrt(n)
    far_side = special.ndtr(-shift - limit) if side == "both" else 0.0
    return np.asarray(np.minimum(special.ndtr(shift - limit) + far_side, 1.0))
