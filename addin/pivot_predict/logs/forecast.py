"""When a drifting standard's warning limit will reach its tolerance."""

import math
from typing import Literal

import numpy as np

from pivot_predict.logs.series import Series
from pivot_predict.stats.conformity import Line, reach_time
from pivot_predict.stats.distribution import tail_area
from pivot_predict.stats.log.entries import Kind
from pivot_predict.stats.log.models.fits import LineFit
from pivot_predict.stats.verdicts import FAIL


def line_of(series: Series) -> Line | None:
    """The line that the next limits rest on, on the noise's scale; None if there is none yet."""
    basis, rows = series.basis, series.judged.rows
    fit = basis.fit
    if not isinstance(fit, LineFit) or not fit.time_squares or not basis.sd > 0 or basis.upper_only:
        return None
    unit = basis.sd * math.sqrt(rows.weight[max(series.judged.bases)] * fit.inflation)
    errors = unit / math.sqrt(fit.weight), unit / math.sqrt(fit.time_squares)
    return Line(fit.mean_time, fit.mean, fit.slope, *errors, basis.sd, basis.df)


def reach(series: Series, side: Literal["lower", "upper"]) -> float | None:
    """The time; infinite if never, and −∞ if the limit or the latest reading is already outside.

    None without a line, a tolerance or a limit on that side.
    """
    judged, line = series.judged, line_of(series)
    rows, settings, coming = judged.rows, judged.settings, max(judged.bases)
    tolerance = float(getattr(rows, f"{side}_tolerance")[coming])
    if math.isnan(tolerance):
        return None
    judged_rows = np.flatnonzero(rows.kind == Kind.NUMBER).tolist()
    if judged_rows and judged.log.verdict[last := judged_rows[-1]] == FAIL:
        return -math.inf if (rows.value[last] > tolerance) == (side == "upper") else None
    if line is None or settings.side not in ("both", side):
        return None
    if scale := rows.scales[rows.scale[coming]]:
        tolerance = float(scale.forward(tolerance))
        if math.isnan(tolerance):  # zero or less, which no reading under a CV reaches
            return math.inf if side == "lower" else -math.inf
    now = float(rows.time[judged_rows[-1]])
    time = reach_time(line, tolerance, side, tail_area(settings.warning, settings.side), now)
    return time if time > now else -math.inf
