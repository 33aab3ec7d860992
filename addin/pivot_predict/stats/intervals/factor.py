"""The exact factor K for which mean ± K · s holds at least k of the next m normal readings.

The limits fail when the distance W exceeds K · S, where S = s / σ is √(χ² / df). W is tabulated
once; each trial K then costs one short integral, P(fail) = E[P(W > K · S)]. K is the factor of
Fertig and Mann (Technometrics 19, 1977) for one limit, and Odeh (Technometrics 32, 1990) for two.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy import special

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.errors import DomainError
from pivot_predict.stats.intervals.distance import Distance, SymmetricDistance
from pivot_predict.stats.intervals.piecewise import Piecewise, UnsettledError

_RULES = [leggauss(points) for points in (14, 20, 32, 48, 72)]
_LARGEST_DF = 1e14  # above this, the SD counts as known


@dataclass(frozen=True)
class _Failure:
    """The chance that limits fail, for any factor."""

    distance: Distance
    density: Piecewise
    beyond: Piecewise
    df: float
    scores: Floats
    log_s: Floats  # the quantiles of log S at those scores

    def _over_s(self, factor: float, rule: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        """Nodes and weights for a mean over S, on panels that resolve both S and W."""
        if self.df > _LARGEST_DF:
            return np.ones(1), np.ones(1)
        cuts = np.log(self.distance.to_w(self.beyond.edges) / factor)
        edges = np.union1d(self.log_s, cuts[(self.log_s[0] < cuts) & (cuts < self.log_s[-1])])
        half = np.diff(edges)[:, None] / 2
        y = edges[:-1, None] + half * (1 + rule[0])
        weights = half * rule[1] * np.exp(self.df * (y - np.expm1(2 * y) / 2))
        return np.exp(y).ravel(), weights.ravel() / weights.sum()

    def chance(self, factor: float, rule: tuple[Floats, Floats]) -> tuple[float, float]:
        """P(W > K · S), and how fast it falls as K rises."""
        s, weights = self._over_s(factor, rule)
        x = self.distance.to_x(factor * s)
        stretch = 1 / factor if isinstance(self.distance, SymmetricDistance) else s
        density = self.density(x) * (self.density.edges[0] < x) * (x < self.density.edges[-1])
        return float(weights @ self.beyond(x)), float(weights @ (density * stretch))

    def first_guess(self, score: float) -> float:
        """The largest W / S among pairs whose normal scores lie at a distance `score` from 0."""
        x, angle = self.beyond.edges, np.linspace(0, 2 * math.pi, 64)
        w_scores = -special.ndtri(np.clip(self.beyond(x), 1e-300, 1 - 1e-16))
        w = self.distance.to_w(np.interp(score * np.cos(angle), w_scores, x))
        return float(np.max(w / np.exp(np.interp(score * np.sin(angle), self.scores, self.log_s))))


def _log_s_quantiles(df: float, scores: Floats) -> Floats:
    half, tail = min(df, _LARGEST_DF) / 2, special.ndtr(-np.abs(scores))
    gamma = np.where(scores < 0, special.gammaincinv(half, tail), special.gammainccinv(half, tail))
    return np.asarray(np.log(gamma / half) / 2)


def _solve(failure: _Failure, alpha: float, unit: float) -> float:
    """Newton's method on the normal score of failing, against asinh(K / unit), within a bracket.

    Near K = 0, `unit` is the scale on which K matters; a tiny one makes the variable log K.
    The root that one quadrature rule gives is accepted when the next, finer rule confirms it.
    """
    wanted = -special.ndtri(alpha)
    t = np.arcsinh(failure.first_guess(wanted) / unit)
    for rule in _RULES:
        low, high = -np.inf, np.inf
        for trial in range(60):
            if not np.isfinite(t):  # with a small fraction of a degree of freedom, S underflows
                raise UnsettledError
            chance, fall = failure.chance(unit * np.sinh(t), rule)
            low, high = (t, high) if chance > alpha else (low, t)
            score = -special.ndtri(np.clip(chance, 1e-300, 1 - 1e-16))
            step = (wanted - score) * np.exp(-(score**2) / 2) / math.sqrt(2 * math.pi)
            t += np.clip(step / (abs(fall) * unit * np.cosh(t)), -2, 2)
            if trial == 0 and rule is not _RULES[0] and abs(wanted - score) < 1e-10:
                return float(unit * np.sinh(t))
            if abs(wanted - score) < 3e-6:
                break
            t = t if low < t < high else (low + high) / 2
    raise UnsettledError


@lru_cache(maxsize=1024)
def factor(mean_sd: float, df: float, m: int, k: int, level: float, two_sided: bool) -> float:
    """K, where the mean's SD is `mean_sd` times a reading's (1 / √n), and s has `df`."""
    alpha = 1 - level
    depth = float(-special.ndtri(1e-13 * alpha))
    distance = (SymmetricDistance if two_sided else Distance)(mean_sd, m, k)
    scores = np.linspace(-depth, depth, 13)
    try:
        with np.errstate(all="ignore"):
            failure = _Failure(
                distance, *distance.tabulate(depth), df, scores, _log_s_quantiles(df, scores)
            )
            return _solve(failure, alpha, 1e-20 if two_sided else math.hypot(mean_sd, m**-0.5))
    except UnsettledError:
        raise DomainError(
            f"The limits for {k:,} of {m:,} readings at level {level:.15g}, with {df:g} degrees "
            "of freedom, cannot be computed accurately. Use more readings or a lower level."
        ) from None
