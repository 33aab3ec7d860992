"""How a log's next limits were worked out, as named figures on the noise's scale."""

import math

import numpy as np

from pivot_predict.logs.forecast import line_of
from pivot_predict.logs.series import Series
from pivot_predict.stats.distribution import tail_area
from pivot_predict.stats.log.models.fits import Trend
from pivot_predict.stats.student import Student

FIGURES = {
    "n": "Readings used",
    "left_out": "Readings left out",
    "mean": "Mean",
    "centre": "Centre",
    "sd": "SD",
    "wander": "Wander",
    "inflation": "Readings per independent one",
    "spread": "SD of prediction",
    "df": "Degrees of freedom",
    "warning_factor": "Warning factor",
    "action_factor": "Action factor",
    "provisional": "Provisional",
    "paused": "Learning paused",
    "is_log": "On a log scale",
    "knee": "Knee of the scale",
    "time": "Next time",
    "mean_time": "Mean time",
    "slope": "Slope",
    "se_value": "SE of the mean",
    "se_slope": "SE of the slope",
}


def figures(series: Series) -> dict[str, float]:
    """Each of FIGURES. NaN is none, and yes or no is 1 or 0."""
    basis, rows, settings = series.basis, series.judged.rows, series.judged.settings
    fit, coming = basis.fit, max(series.judged.bases)
    scale = rows.scales[rows.scale[coming]]
    found: dict[str, float] = {
        "n": fit.n,
        "left_out": basis.left_out,
        "provisional": basis.provisional,
        "paused": basis.paused,
        "is_log": scale is not None,
        "knee": (scale and scale.knee) or 0,
    }
    if fit.n:
        found |= {"mean": fit.mean, "wander": fit.wander, "inflation": fit.inflation}
    if basis.scale > 0:
        found |= {"centre": basis.centre, "sd": basis.sd, "spread": basis.scale}
        found |= {"df": basis.df} if basis.df < math.inf else {}
        for level in ("warning", "action"):
            tail = np.asarray(tail_area(getattr(settings, level), settings.side))
            found[f"{level}_factor"] = float(Student(0.0, 1.0, basis.df).isf(tail))
    if isinstance(fit, Trend):
        found["time"] = rows.time[coming]
    if line := line_of(series):
        found |= {"mean_time": line.centre, "slope": line.slope}
        found |= {"se_value": line.se_value, "se_slope": line.se_slope}
    return {name: float(found.get(name, math.nan)) for name in FIGURES}
