"""Whether more readings miss the warning limits than a fitting model can explain."""

import numpy as np
from scipy import special

from pivot_predict.stats import student
from pivot_predict.stats.arrays import Floats, Ints
from pivot_predict.stats.distribution import tail_area
from pivot_predict.stats.log.report import Judged
from pivot_predict.stats.log.summary.residuals import smallest_step
from pivot_predict.stats.predictive.sample import is_normal

BAD_LUCK = 0.001  # the share of baselines whose mean or SD is further off than is allowed for


def chance_of_misses(judged: Judged) -> float:
    """At most the probability of so many misses. Those in a closed baseline come together, since
    it keeps its luck; how bad that can be is known here for normal noise only."""
    rows, history, settings, log = judged.rows, judged.history, judged.settings, judged.log
    closed = (history.closed | (history.plan.n >= (settings.freeze or np.inf))) & ~rows.fixed
    tested = ~np.isnan(history.z) & (~closed | is_normal(rows.noises))
    # A rounded reading may have been inside, if it is less than half a step out.
    half = smallest_step(np.diff(rows.reading[history.numeric])) / 2
    missed = tested & ((rows.reading + half < log.lower) | (rows.reading - half > log.upper))
    if not missed.any():
        return 1.0
    # Leaving ACTION rows out makes a learned SD a little small.
    shrinkage = 0.0 if rows.noises.kinds[0].known else 3 * (1 - settings.action)
    rates = np.full(len(rows), 1.1 * (1 - settings.warning) + shrinkage)
    late = np.flatnonzero(closed & tested)
    _, first, lot = np.unique(rows.lot_start[late], return_index=True, return_inverse=True)
    rates[late] = np.maximum(rates[late], _unlucky_rate(judged, late[first])[lot])
    rate = min(1.0, float(rates[tested].mean()))
    return float(special.bdtrc(int(missed.sum()) - 1, int(tested.sum()), rate))


def _unlucky_rate(judged: Judged, row: Ints) -> Floats:
    """The miss rate of the baseline at each of these rows, if its mean is off and its SD small."""
    history, settings = judged.history, judged.settings
    df = np.minimum(history.df[row], 1e9)
    t = -student.quantile(df, tail_area(settings.warning, settings.side))
    limit = t * np.sqrt(special.chdtri(df, 1 - BAD_LUCK) / df)
    shift = -special.ndtri(BAD_LUCK / 2) / np.sqrt(history.plan.n[row])
    far_side = special.ndtr(-shift - limit) if settings.side == "both" else 0.0
    return np.asarray(special.ndtr(shift - limit) + far_side)
