"""Several readings whose noise is a sum, with one normal part whose SD σ is an estimate.

All readings share that σ, and their scatter adds to what is known of it. Each result is that for
a known σ, averaged over σ with the weight p(σ) · p(readings | σ). Here p(σ) is what an estimate s
with ν degrees of freedom says: ν s² / σ² is χ² (Box and Tiao, Bayesian Inference in Statistical
Analysis, 1973). With no other part, this is Student's t with the pooled SD.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from scipy.special import ndtri

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.densities.base import Density, Integrable, quiet
from pivot_predict.stats.densities.families import EstimatedNormal, Normal
from pivot_predict.stats.engine.condensed import condensed_within
from pivot_predict.stats.engine.location import location
from pivot_predict.stats.engine.numerical import Numerical
from pivot_predict.stats.engine.posterior import ContradictionError, Posterior, no_integral
from pivot_predict.stats.engine.sums import Sum, add
from pivot_predict.stats.student import quantile

TOLERANCE = 1e-6  # each node costs a table, and an estimated SD has few digits
_NEGLIGIBLE = math.log(TOLERANCE) - 3
_MAX_NODES = 400

Given = Callable[[float, Posterior], Numerical | Integrable]
"""(σ, the distribution of θ for that σ) -> the distribution that is asked for."""


def with_normal(others: Sequence[Density], sigma: float) -> Density:
    """The sum, with the normal part added last, so that all σ share the tables of the others."""
    if all(type(part) is Normal for part in others):
        return add(*others, Normal(sigma))
    rest = add(*others)
    if len(rest.landmarks.points) + len(rest.cuts) > 4:
        # All σ within a factor of 8 share one first blur, which leaves few features to integrate.
        blur = 8.0 ** math.floor(math.log(sigma / 1.2, 8))
        rest, sigma = _blurred(rest, blur), sigma * math.sqrt(1 - (blur / sigma) ** 2)
    return _blurred(rest, sigma)


def _blurred(noise: Density, sigma: float) -> Sum:
    # A σ that leaves a reading 140 SDs out has no weight, so the tables can be rough from there.
    return Sum((noise, Normal(sigma)), TOLERANCE / 1000, rough_below=-1e4)


class PooledScale:
    """The distribution of s = log(σ / the estimate), and that of θ for each s."""

    @quiet
    def __init__(
        self,
        offsets: Floats,
        estimate: EstimatedNormal,
        others: list[Density],
        prior: tuple[float, Density] | None = None,
    ) -> None:
        """`prior` is a further reading with a noise of its own."""
        self._offsets, self._others, self._prior = offsets, others, prior
        self._estimate = estimate
        self._nodes: dict[float, tuple[float, Posterior | None]] = {}
        self.df = estimate.df + len(offsets) - 1
        # Given θ and the other errors, every integrand is a gamma density of 1 / σ². This step in s
        # gives seven digits of each such density, and so of their mixture.
        self._finest = 1 / math.sqrt(2 * self.df + 16)
        self._first_step = self._finest * 2 ** math.floor(-math.log2(self._finest))
        scatter = np.hypot.reduce(offsets - offsets.mean()) / estimate.scale
        pooled = math.log(math.hypot(math.sqrt(estimate.df), scatter) / math.sqrt(self.df))
        # Whether the scatter is all due to σ or none of it, the peak is in this range.
        first, last = sorted([0, round(pooled / self._first_step)])
        self._start = [float(k) for k in range(first, last + 1)]
        self.log_total = float(self.integral(lambda _: np.zeros((1, 1)))[0, 0])
        if not math.isfinite(self.log_total):
            raise no_integral()
        self.peak = max(self._nodes, key=lambda node: self._nodes[node][0])

    def sigma(self, node: float) -> float:
        return self._estimate.scale * math.exp(node * self._first_step)

    def given(self, node: float) -> tuple[float, Posterior | None]:
        """The log weight of s = node · the first step, and the distribution of θ there."""
        if node not in self._nodes:
            self._nodes[node] = self._weigh(node)
        return self._nodes[node]

    def _weigh(self, node: float) -> tuple[float, Posterior | None]:
        sigma, s = self.sigma(node), node * self._first_step
        noise = with_normal(self._others, sigma)
        # The normal part makes the log density smooth over a distance of σ.
        offsets, counts = condensed_within(self._offsets, sigma)
        noises: Density | list[Density] = noise
        if self._prior is not None:
            noises = [*[noise] * len(offsets), self._prior[1]]
            offsets, counts = np.append(offsets, self._prior[0]), np.append(counts, 1)
        try:
            theta = location(offsets, noises, counts=counts, tolerance=TOLERANCE / 10)
        except ContradictionError:  # this σ is far too small for the readings
            return -math.inf, None
        # `location` leaves out the factor 1 / scale of each reading's density.
        likelihood = theta.log_total - len(self._offsets) * math.log(noise.standard()[1])
        return likelihood - self._estimate.df * (s + math.expm1(-2 * s) / 2), theta

    def integral(self, logs_at: Callable[[float], Floats]) -> Floats:
        """log ∫ weight · exp(logs_at(node)) ds, for a table whose first line controls the error.

        This is the trapezoid rule, whose error is the integrand's spectrum at one cycle a step
        (Trefethen and Weideman, SIAM Review 56, 2014), and so below the square of that at 0.4
        cycles. Two successive sums would not show it: they can agree by chance of phase.
        New nodes go only beside those that count.
        """
        terms: dict[float, Floats] = {}
        new, step = set(self._start), 1.0
        while len(terms) + len(new) <= _MAX_NODES:
            for node in new:
                log_weight, theta = self.given(node)
                terms[node] = np.array(-np.inf) if theta is None else log_weight + logs_at(node)
            table = np.array(np.broadcast_arrays(*terms.values(), np.zeros((1, 1)))[:-1])
            counts = (table[:, 0] > table[:, 0].max(axis=0) + _NEGLIGIBLE).any(axis=1)
            weighty = np.array(list(terms))[counts]
            new = {*(weighty - step).tolist(), *(weighty + step).tolist()} - terms.keys()
            if new:
                continue
            total = np.logaddexp.reduce(table, axis=0)
            wave = np.exp(2j * np.pi * 0.4 * np.array(list(terms)) / step)
            spectrum = np.abs(wave @ np.exp(table[:, 0] - total[0]))
            settled = not (spectrum > math.sqrt(TOLERANCE)).any()
            if settled or step * self._first_step <= self._finest:
                return np.asarray(total + math.log(step))
            step /= 2
            new = {*(weighty - step).tolist(), *(weighty + step).tolist()}
        return np.full(table.shape[1:], np.nan)


class Pooled(Numerical):
    """The average over σ of the distributions given(σ, θ's distribution)."""

    tolerance = TOLERANCE
    close = 3e-4  # the density is as accurate as the area, so the last step squares this
    gapless = True
    ends = -math.inf, math.inf

    def __init__(self, scale: PooledScale, given: Given) -> None:
        self._scale = scale

        @cache
        def member(node: float) -> Numerical | Integrable:
            theta = scale.given(node)[1]
            assert theta is not None
            return given(scale.sigma(node), theta)

        self._member, self._likeliest = member, member(scale.peak)
        low, self.centre, high = self._likeliest.rough(np.array([0.16, 0.5, 0.84]), False)
        self.width = float(high - low) / 2

    def rough(self, q: Floats, upper: bool) -> Floats:
        """That for the likeliest σ, with the normal part's share widened to Student's t."""
        t, z = quantile(self._scale.df, q), ndtri(q)
        more = self._scale.sigma(self._scale.peak) * np.sqrt(np.abs(t * t - z * z))
        away = self._likeliest.rough(q, upper) - self.centre
        return np.asarray(self.centre + np.copysign(np.hypot(away, more), away))

    def tail(self, x: Floats, upper: bool) -> Floats:
        logs = self._scale.integral(lambda node: self._member(node).tail(x, upper))
        return logs - self._scale.log_total

    def log_densities(self, x: Floats) -> Floats:
        logs = self._scale.integral(lambda node: self._member(node).logpdf(x)[None])
        return np.asarray(logs[0] - self._scale.log_total)
