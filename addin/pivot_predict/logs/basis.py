"""How a log's next limits were worked out, as named figures on the noise's scale."""

import math

import numpy as np

from pivot_predict.logs.forecast import line_of
from pivot_predict.logs.series import Series
from pivot_predict.stats.distribution import tail_area
from pivot_predict.stats.log.entries import Kind
from pivot_predict.stats.log.models.fits import LineFit
from pivot_predict.stats.noise.kinds import NormalNoise
from pivot_predict.stats.predictive.scales import additive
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
# What a sheet needs to find the readings used, and to work the figures out again from them.
FOR_SELF_TEST = {
    "is_normal": "Normal errors",
    "is_plain": "A plain mean or line",
    "first_used": "First row used",
    "last_used": "Last row used",
    "skipped": "Rows left out between",
    "scatter": "SD of the readings used",
    "fitted": "Fitted value",
    "is_aimed": "Has a target",
    "is_learned": "SD from these readings alone",
}
LABELS = FIGURES | FOR_SELF_TEST
_MOST_SKIPPED = 30  # Excel cuts a text in an array at 255 characters


def _is_normal(series: Series) -> bool:
    """Whether a limit is the centre ± a factor × the SD of prediction."""
    rows, prior = series.judged.rows, series.judged.settings.target_sigma
    coming = max(series.judged.bases)
    lot = rows.baseline == rows.baseline[coming]
    noises = [rows.noises[kind] for kind in np.unique(rows.noise[lot])]
    noises += [prior] if prior and not math.isnan(rows.target[coming]) else []
    return all(isinstance(additive(noise), NormalNoise) for noise in noises)


def for_self_test(series: Series) -> dict[str, float | str]:
    """Each of FOR_SELF_TEST. Rows count from 1, after any heading."""
    judged, basis = series.judged, series.basis
    rows, fit, coming = judged.rows, basis.fit, max(judged.bases)
    lot, first = rows.baseline == rows.baseline[coming], int(rows.kind[0] != Kind.HEADING)
    used = np.flatnonzero(judged.in_baseline & lot)
    found: dict[str, float | str] = dict.fromkeys(FOR_SELF_TEST, math.nan)
    found |= {"is_normal": float(_is_normal(series)), "is_plain": 0.0}
    if not len(used) or judged.settings.model == "previous":
        return found
    numbers = np.flatnonzero(lot & (rows.kind == Kind.NUMBER) & ~judged.in_baseline)
    skipped = numbers[(used[0] < numbers) & (numbers < used[-1])] + first
    weight = rows.weight[coming]
    is_even = bool(np.all(rows.weight[used] == weight))
    is_listed = len(skipped) <= _MOST_SKIPPED
    is_own = math.isclose(basis.sd**2 * weight, fit.variance, rel_tol=1e-12)
    if fit.n > fit.parameters:
        found["scatter"] = math.sqrt(fit.squares / (fit.n - fit.parameters) / weight)
    return found | {
        "is_plain": float(_is_normal(series) and is_even and is_listed and not basis.clipped),
        "first_used": float(used[0] + first),
        "last_used": float(used[-1] + first),
        "skipped": ", ".join(map(str, skipped[:_MOST_SKIPPED])) + ", …" * (not is_listed),
        "fitted": fit.at(rows.time[coming])[0],
        "is_aimed": float(not math.isnan(rows.target[coming])),
        "is_learned": float(is_own),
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
        for level in ("warning", "action") if _is_normal(series) else ():
            tail = np.asarray(tail_area(getattr(settings, level), settings.side))
            found[f"{level}_factor"] = float(Student(0.0, 1.0, basis.df).isf(tail))
    if isinstance(fit, LineFit):
        found["time"] = rows.time[coming]
    if line := line_of(series):
        found |= {"mean_time": line.centre, "slope": line.slope}
        found |= {"se_value": line.se_value, "se_slope": line.se_slope}
    return {name: float(found.get(name, math.nan)) for name in FIGURES}
