"""Whether the readings bear out what was stated: the target, and a noise that has no one SD."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from pivot_predict.stats import student
from pivot_predict.stats.log.report import Judged
from pivot_predict.stats.log.rows import Rows
from pivot_predict.stats.log.run_rules import CLIP
from pivot_predict.stats.log.summary.patterns import CHANCE, SEARCHED
from pivot_predict.stats.log.summary.residuals import Residuals, smallest_step
from pivot_predict.stats.pivot import difference
from pivot_predict.stats.predictive.sample import is_normal
from pivot_predict.stats.predictive.scales import additive

LEAST_DF = 5
NOTABLE_BIAS = 0.5  # SDs
NOTABLE_RATIO = 1.1  # of two SDs


@dataclass(frozen=True)
class Bias:
    first_row: int
    last_row: int
    size: float  # in the readings' units


@np.errstate(all="ignore")  # a lot may have one reading, or only ties
def bias(judged: Judged, residuals: Residuals, correlation: float) -> Bias | None:
    """The last lot that lies to one side of its exact target beyond doubt, by Student's t."""
    rows, normal = judged.rows, is_normal(judged.rows.noises)
    aimed = residuals.kept & ~np.isnan(rows.target[residuals.row])
    row, lot = residuals.row[aimed], np.unique(residuals.lot[aimed], return_inverse=True)[1]
    # Other noise may be lopsided or have no mean, but its normal scores have mean 0.
    errors = rows.reading[row] - (rows.target if normal else judged.log.expected)[row]
    offsets = errors if normal else np.clip(judged.history.z[row], -CLIP, CLIP)
    n = np.bincount(lot).astype(float)
    mean = np.bincount(lot, offsets) / n
    sd = np.sqrt(np.bincount(lot, (offsets - mean[lot]) ** 2) / (n - 1))
    # Readings that are alike count as fewer, and rounding alone can move them half a step.
    r = np.fmax(correlation, 0.0)
    tail = student.logcdf(n - 1, -np.abs(mean) / sd * np.sqrt(n * (1 - r) / (1 + r)))
    half_step = smallest_step(np.diff(rows.reading[row])) / 2
    notable = np.abs(mean) > NOTABLE_BIAS * sd
    notable &= np.abs(np.bincount(lot, errors) / n) > half_step
    biased = notable & (n > LEAST_DF) & (tail < np.log(CHANCE / 2 / max(len(n), 1)))
    if not biased.any():
        return None
    last = lot == np.flatnonzero(biased)[-1]
    size = np.mean(errors[last]) if normal else np.median(errors[last])
    return Bias(row[last][0], row[last][-1], float(size))


@dataclass(frozen=True)
class Steps:
    """How far apart successive readings are, and how far the stated noise would put them."""

    observed: float  # medians
    stated: float
    too_large: bool
    too_small: bool


def steps(rows: Rows, residuals: Residuals) -> Steps | None:
    """From separate pairs with the latest noise: their steps are independent, and free of θ."""
    noises, row, lot = rows.noises, residuals.row, residuals.lot
    if not len(row):
        return None
    same = (noises.index[row] == noises.index[row[-1]]) & (
        noises.scales[row] == noises.scales[row[-1]]
    )
    reading, lot = rows.reading[row[same]][-SEARCHED:], lot[same][-SEARCHED:]
    sizes = np.abs(np.diff(reading))[::2][np.diff(lot)[::2] == 0]
    if (df := len(sizes)) < LEAST_DF:
        return None
    density = additive(noises[row[-1]]).density
    step, rounding = difference(density, density), smallest_step(np.diff(reading))
    # Clipped, so that a typo or two cannot pass for a wider noise.
    least, most = (
        float(np.sum(np.minimum(step.score(each), CLIP) ** 2))
        for each in (np.maximum(sizes - rounding, 0), sizes + rounding)
    )
    return Steps(
        observed=float(np.median(sizes)),
        stated=float(step.ppf(np.array([0.75]))[0]),
        too_large=bool(least > df * NOTABLE_RATIO**2 and special.chdtrc(df, least) < CHANCE / 2),
        too_small=bool(most < df / NOTABLE_RATIO**2 and special.chdtr(df, most) < CHANCE / 2),
    )
