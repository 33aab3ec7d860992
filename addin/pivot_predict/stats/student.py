"""Student's t, right far into both tails. Infinite degrees of freedom give the normal."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from pivot_predict.stats.arrays import Bools, Floats
from pivot_predict.stats.distribution import Distribution

Values = float | Floats

# Below these tail areas, stdtr nears underflow and stdtrit can be wrong.
_UNDERFLOW = 1e-280
_FAR_TAIL = 1e-30
_NEAR_MEDIAN = 0.4  # above this, stdtrit loses digits, notably for df = 4


def _is_normal(df: Values) -> bool:
    return isinstance(df, float) and df == math.inf


def _log_peak(df: Floats) -> Floats:
    """The log density at 0. Differences of log Γ cancel for large df, so there it is
    Stirling's series (Abramowitz and Stegun 6.1.41) for log Γ((df + 1) / 2) − log Γ(df / 2).
    """
    v = 1 / np.maximum(df, 60)
    series = -v / 4 + v**3 / 24 - v**5 / 20 + 17 * v**7 / 112 - math.log(2 * math.pi) / 2
    small = np.minimum(df, 60)
    return np.where(df < 60, -np.log(np.sqrt(small) * special.beta(small / 2, 0.5)), series)


def logpdf(df: Values, t: Values) -> Floats:
    df, t = np.asarray(df, float), np.asarray(t, float)
    with np.errstate(all="ignore"):
        ratio = np.abs(t) / np.sqrt(df)
        spread = np.where(ratio < 1e150, np.log1p(ratio**2), 2 * np.log(ratio))
        return _log_peak(df) - np.where(np.isinf(df), t * t, (df + 1) * spread) / 2


def _log_far_tail(df: Floats, t: Floats) -> Floats:
    """log P(T < −t) for t above 30: the density times Mills' ratio, as a series in 1 / t²."""
    series = np.ones_like(t)
    for k in range(8, 0, -1):
        series = 1 - series * (2 * k - 1) / (1 + 2 * k / df) / t / t
    return np.where(np.isinf(t), -np.inf, logpdf(df, t) + np.log((1 / t + t / df) * series))


def _area(df: Floats, t: Floats) -> Floats:
    """P(T ≤ t). For df = 1, stdtr is off by up to 2e-9 near the median."""
    area = special.stdtr(df, t)
    return np.where(cauchy, np.arctan2(1, -t) / np.pi, area) if (cauchy := df == 1).any() else area


def logcdf(df: Values, t: Values) -> Floats:
    if _is_normal(df):
        return np.asarray(special.log_ndtr(t))
    df, t = np.broadcast_arrays(np.asarray(df, float), np.asarray(t, float))
    with np.errstate(all="ignore"):
        tail = _area(df, -np.abs(t))
        result = np.where(t > 0, np.log1p(-tail), np.log(tail))
        if (far := (t < 0) & (tail < _UNDERFLOW)).any():
            result[far] = _log_far_tail(df[far], -t[far])
    return result


def _far_quantile(df: Floats, q: Floats) -> Floats:
    """Newton's method on log F against log |t|, where F is nearly a straight line."""
    z = special.ndtri(q)
    t = -np.where(np.isinf(df), -z, np.sqrt(df * np.expm1(np.minimum(z * z / df, 600))))
    for _ in range(8):
        area = logcdf(df, t)
        t = t * np.exp((area - np.log(q)) * np.exp(area - logpdf(df, t) - np.log(-t)))
    return np.where(np.isnan(t), -np.inf, t)


def quantile(df: Values, q: Values) -> Floats:
    if _is_normal(df):
        return special.ndtri(q)  # type: ignore[return-value]
    if isinstance(df, float) and np.ndim(q) == 0 and df >= 1 and _FAR_TAIL < q < _NEAR_MEDIAN:
        return special.stdtrit(df, q)  # type: ignore[return-value]
    df, q = np.broadcast_arrays(np.asarray(df, float), np.asarray(q, float))
    tail = np.minimum(q, 1 - q)
    t = np.array(special.stdtrit(df, tail))
    if (far := (tail >= 0) & ((tail < _FAR_TAIL) | (np.abs(t) > 1e100))).any():
        with np.errstate(all="ignore"):
            t[far] = _far_quantile(df[far], tail[far])
    if (near := tail > _NEAR_MEDIAN).any():
        excess = _area(df[near], t[near]) - tail[near]
        t[near] -= excess / np.exp(logpdf(df[near], t[near]))
    return np.where(q > 0.5, -t, t)


def characteristic(df: float, t: Floats) -> Floats:
    """The mean of exp(itT), for t > 0 (Hurst, 1995; Gaunt, Communications in Statistics 50, 2021).

    For large df the Bessel function overflows. T is normal with the variance df / χ², so there the
    normal's characteristic function is averaged over log(χ² / df), by the trapezoid rule.
    """
    if df <= 30:
        order = df / 2
        z = np.clip(math.sqrt(df) * t, 1e-260 ** (1 / max(order, 1)), 600)  # keeps kv finite
        return np.asarray(2 * (z / 2) ** order * special.kv(order, z) / math.gamma(order))
    logs = math.sqrt(2 / df) * np.arange(-16, 9, 0.6)
    weights = np.exp(df / 2 * (logs - np.expm1(logs)))
    terms = np.exp(np.maximum(np.multiply.outer(t * t, -0.5 * np.exp(-logs)), -700))
    return np.asarray(terms @ (weights / weights.sum()))


def score(df: Values, t: Values) -> Floats:
    """The normal score Φ⁻¹(P(T ≤ t))."""
    if _is_normal(df):
        return np.asarray(t, float)
    df, t = np.broadcast_arrays(np.asarray(df, float), np.asarray(t, float))
    z = np.copysign(special.ndtri_exp(logcdf(df, -np.abs(t))), t)
    return np.where(np.isinf(df) | (t == 0), t, z)


@dataclass(eq=False)
class Student(Distribution):
    """centre + scale · T. Each parameter may be an array."""

    centre: Values
    scale: Values
    df: Values = math.inf

    def _t(self, x: Floats) -> Floats:
        return (x - self.centre) / self.scale

    def logpdf(self, x: Floats) -> Floats:
        return np.asarray(logpdf(self.df, self._t(x)) - np.log(self.scale))

    def logcdf(self, x: Floats) -> Floats:
        return logcdf(self.df, self._t(x))

    def logsf(self, x: Floats) -> Floats:
        return logcdf(self.df, -self._t(x))

    def rules_out(self, x: Floats) -> Bools:
        return np.isinf(x)

    def score(self, x: Floats) -> Floats:
        return score(self.df, self._t(x))

    def ppf(self, q: Floats) -> Floats:
        return self.centre + self.scale * quantile(self.df, q)

    def isf(self, q: Floats) -> Floats:
        return self.centre - self.scale * quantile(self.df, q)
