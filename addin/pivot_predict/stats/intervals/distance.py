"""The distance W: how far from the baseline's mean a limit must lie to hold k of m future readings.

In units of the true SD, let Z be the error of that mean. Limits at distance w hold a share

    p(w, Z) = Φ(Z + w) − Φ(Z − w),    or Φ(Z + w) for one limit,

of all readings. They hold k of the next m when that share exceeds the k-th smallest of m uniform
numbers, which is Beta(k, m − k + 1). So W has the density E[beta(p(w, Z)) · ∂p/∂w].
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.intervals.piecewise import Piecewise, UnsettledError

_TINY = 1e-300
_ROOT_2PI = math.sqrt(2 * math.pi)
_SURVEY = np.linspace(0, 1, 17)
_FRACTIONS = np.geomspace(1e-7, 1, 128)
_NEGLIGIBLE = 28  # below a peak, in natural logs


def _log_peak_area(log_f: Callable[[Floats], Floats], low: Floats, high: Floats) -> Floats:
    """log ∫ f for one peak per column. Zoom in on it, then use the trapezoid rule.

    That rule's error squares when its step halves, for an f that is even or nil at each end.
    """
    while True:
        logs = log_f(low + np.outer(_SURVEY, high - low))
        top = logs.max(axis=0)
        inside = logs > top - _NEGLIGIBLE
        first = _SURVEY[np.maximum(inside.argmax(axis=0) - 1, 0)]
        last = _SURVEY[::-1][np.maximum(inside[::-1].argmax(axis=0) - 1, 0)]
        if (last - first).min() > 0.5:
            break
        low, high = low + first * (high - low), low + last * (high - low)
    values = np.exp(logs - top)
    mean = (values[1:] + values[:-1]).mean(axis=0) / 2
    for steps in (16, 32, 64, 128, 256, 512):
        between = low + np.outer((np.arange(steps) + 0.5) / steps, high - low)
        coarse, mean = mean, (mean + np.exp(log_f(between) - top).mean(axis=0)) / 2
        if np.abs(coarse / mean - 1).max() < 1e-6:
            return np.asarray(top + np.log(mean * (high - low)))
    raise UnsettledError


@dataclass(frozen=True)
class Distance:
    """For one limit. `mean_sd` is the SD of Z; W is tabulated against x, which here is w itself."""

    mean_sd: float
    m: int
    k: int

    def to_x(self, w: Floats) -> Floats:
        return w

    def to_w(self, x: Floats) -> Floats:
        return x

    def _shares(self, w: Floats, z: Floats) -> tuple[Floats, Floats, Floats]:
        """p, 1 − p and log(∂p/∂x · √2π)."""
        limit = z + w
        return special.ndtr(limit), special.ndtr(-limit), -(limit**2) / 2

    def _needed_shares(self, scores: Floats) -> tuple[Floats, Floats]:
        """The Beta's quantiles at these normal scores, and 1 − them."""
        tail, k, rest = special.ndtr(-np.abs(scores)), self.k, self.m - self.k + 1
        small = special.betaincinv(
            np.where(scores < 0, k, rest), np.where(scores < 0, rest, k), tail
        )
        return np.where(scores < 0, small, 1 - small), np.where(scores < 0, 1 - small, small)

    def _edges(self, depth: float) -> Floats:
        scores = np.array([-depth, -3, 0, 3, depth])
        p, q = self._needed_shares(scores)
        centred = np.where(p < q, special.ndtri(p), -special.ndtri(q))
        return np.asarray(centred + self.mean_sd * scores)

    def _z_range(self, w: Floats, depth: float) -> tuple[Floats, Floats]:
        far = np.full_like(w, (depth + 10) * self.mean_sd)
        return -far, far

    def _log_density(self, x: Floats, depth: float) -> Floats:
        w, m, k = self.to_w(x).ravel(), self.m, self.k

        def log_joint(z: Floats) -> Floats:
            p, q, log_slope = self._shares(w, z)
            log_beta = (k - 1) * np.log(p + _TINY) + (m - k) * np.log(q + _TINY)
            return np.asarray(log_beta + log_slope - (z / self.mean_sd) ** 2 / 2)

        constant = special.betaln(k, m - k + 1) + math.log(2 * math.pi * self.mean_sd)
        return np.reshape(_log_peak_area(log_joint, *self._z_range(w, depth)) - constant, x.shape)

    def tabulate(self, depth: float) -> tuple[Piecewise, Piecewise]:
        """The density of x and P(X > x), out to normal scores of ±depth."""
        rounding = 2e-15 * self.m  # of p to the power of m
        floor = -(depth**2) / 2
        log_density = Piecewise.fit(
            lambda x: self._log_density(x, depth),
            self._edges(depth),
            lambda top: (1e-10 + rounding) * np.exp(np.clip(floor + 28 - top, 0, 20)),
        )
        panels = len(log_density.series)
        density = Piecewise.fit(
            lambda x: np.exp(log_density(x)),
            np.interp(np.arange(4 * panels + 1) / 4, np.arange(panels + 1), log_density.edges),
            lambda top: 1e-11 * top + math.exp(floor),
        )
        beyond = density.area_above()
        total = beyond(beyond.edges[0])
        if not abs(total - 1) < 1e-10 + 10 * rounding:
            raise UnsettledError
        return density, Piecewise(beyond.edges, beyond.series / total)


class SymmetricDistance(Distance):
    """For a pair of limits. x is log w, and Z counts by its size alone."""

    def to_x(self, w: Floats) -> Floats:
        return np.log(w)

    def to_w(self, x: Floats) -> Floats:
        return np.exp(x)

    def _shares(self, w: Floats, z: Floats) -> tuple[Floats, Floats, Floats]:
        near, far = special.ndtr(-np.abs(z - w)), special.ndtr(-z - w)
        p = np.where(z < w, 1 - near, near) - far
        q = np.where(z < w, near, 1 - near) + far
        if (narrow := w < 1e-3).any():  # where that difference cancels, use its Taylor series
            w2, z2 = w[narrow] ** 2, z[:, narrow] ** 2
            series = 1 + (z2 - 1) * w2 / 6 + (z2 * z2 - 6 * z2 + 3) * w2 * w2 / 120
            p[:, narrow] = 2 * w[narrow] * np.exp(-z2 / 2) / _ROOT_2PI * series
        # The 2 counts −Z as well.
        return p, q, np.log(2 * w * (1 + np.exp(-2 * z * w))) - (z - w) ** 2 / 2

    def _edges(self, depth: float) -> Floats:
        scores = np.array([-8, -3, 0, 3, depth])
        p, q = self._needed_shares(scores)
        centred = math.sqrt(2) * np.where(p < q, special.erfinv(p), special.erfcinv(q))
        # W is least for Z = 0. For a far Z, it is larger by no more than Z.
        z = self.mean_sd * depth
        trials = centred[-1] + z * _FRACTIONS
        _, outside, _ = self._shares(trials, np.full((1, len(trials)), z))
        least, most = np.log(centred), np.log(trials[np.sum(outside[0, :-1] > q[-1])])
        further = math.ceil((most - least[-1]) / 1.5)
        return np.append(least[:-1], np.linspace(least[-1], most, further + 1))

    def _z_range(self, w: Floats, depth: float) -> tuple[Floats, Floats]:
        return np.zeros_like(w), super()._z_range(w, depth)[1]
