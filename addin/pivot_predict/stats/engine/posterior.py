"""The distribution of θ whose density is proportional to a given weight, such as a likelihood."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.special import ndtri, ndtri_exp

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.densities.base import Integrable, Landmarks, quiet
from pivot_predict.stats.engine.curve import tabulate
from pivot_predict.stats.engine.numerical import Numerical
from pivot_predict.stats.engine.panels import Panels, lay_panels, span
from pivot_predict.stats.engine.quadrature import (
    GUARDED,
    ROUNDING,
    VALUES_AT_ONCE,
    Integrand,
    QuadratureRule,
    blocks,
    integrate,
)
from pivot_predict.stats.errors import DomainError

LogWeight = Callable[[Floats, Floats], Floats]
"""(anchor, step) -> the log weight at θ = anchor + step; step has a line for each node."""

# Densities in one integral, beyond which the kinks are too many to give each a panel. The weight
# is then nearly smooth, and is integrated across them to a lower accuracy.
MAX_EVALUATIONS = 8e7
_TOLERANCE_ACROSS_KINKS = 1e-7
_LEAST_LOG_WEIGHT = -1e9  # below which rounding leaves a probability fewer than six digits
_COSTLY = 35  # densities, above which the weight is worth tabulating
_UNDERFLOW = -750  # a log weight below which no probability shows, and a z needs few digits
_SAMPLE = 48  # kinks at which the weight is looked at, to find those that count
_MANY_KINKS = 30


class Posterior(Numerical, Integrable):
    """The weight, normalised.

    One value of it takes `cost` densities, and `tail_scale` is that of its widest factor. Of the
    two `rules`, the second is for a weight with many kinks.
    """

    cdf_cost = 9
    block = 32
    has_bulk = True

    @quiet
    def __init__(
        self,
        log_weight: LogWeight,
        landmarks: Landmarks,
        kinks: Floats,
        *,
        ends: tuple[float, float],
        tail_index: float,
        tolerance: float,
        cost: int,
        tail_scale: float,
        rules: tuple[QuadratureRule, QuadratureRule] = (GUARDED, GUARDED),
    ) -> None:
        self._exact_weight, self._cost = log_weight, cost
        self._tail_index, self.tolerance = tail_index, tolerance
        self._ends, self.ends, self._tail_scale = ends, ends, tail_scale
        points, widths, sharp = landmarks
        order = points.argsort()
        self.landmarks = Landmarks(points[order], widths[order], sharp[order])
        self.cuts = _significant(kinks, log_weight, 22 - math.log(tolerance))
        self.rule = rules[len(self.cuts) > _MANY_KINKS]
        work = len(self.cuts) * len(self.rule.nodes) * cost
        self._across_kinks = len(self.cuts) > 100 and work > MAX_EVALUATIONS
        if self._across_kinks:
            self.cuts = _thinned(self.cuts, 12)
            self.rule, self.tolerance = GUARDED, _TOLERANCE_ACROSS_KINKS
        integral = integrate(
            _as_integrand(log_weight), self.panels(np.empty((1, 0))), 1, self.tolerance, self.rule
        )
        self.log_total = _checked(float(integral.logs[0, 0]))
        self.tolerance += ROUNDING * abs(self.log_total)
        self.leaves, masses = integral.leaves()
        self.shares = masses - self.log_total
        # Later integrals start from the splits that this one needed.
        splits = [later.panels.edges()[0].reshape(-1, 3) for later in integral.rounds[1:]]
        self.cuts = np.concatenate([self.cuts, *(np.sort(each)[:, 1:].ravel() for each in splits)])
        low, self.centre, high = self.rough(np.array([0.16, 0.5, 0.84]), False)
        self.scale = self.width = float(high - low) / 2 or float(widths.min())

    @property
    def support(self) -> tuple[float, float]:
        return self._ends

    @property
    def tail_index(self) -> float:
        return self._tail_index

    @property
    def tail_scale(self) -> float:
        return self._tail_scale

    def logpdf_near(self, anchor: Floats, step: Floats) -> Floats:
        return self._log_weight(anchor, step) - self.log_total

    def log_densities(self, x: Floats) -> Floats:
        return np.asarray(self.logpdf_near(x, np.zeros((1, len(x))))[0])

    def tail(self, x: Floats, upper: bool) -> Floats:
        panels = self.panels(x[:, None], *((x, math.inf) if upper else (-math.inf, x)))
        area = integrate(_as_integrand(self._log_weight), panels, len(x), self.tolerance, self.rule)
        return np.array([area.logs[0] - self.log_total, self.log_densities(x)])

    def rough(self, q: Floats, upper: bool) -> Floats:
        scores, edges = self._edge_scores
        return np.interp(-ndtri(q) if upper else ndtri(q), scores, edges)

    def bulk(self, log_area: Floats) -> tuple[Floats, Floats]:
        scores, edges = self._edge_scores
        # The outermost edges are where the integral was cut off, so beyond them all must count.
        edges, z = np.concatenate([[-np.inf], edges[1:-1], [np.inf]]), ndtri_exp(log_area)
        return edges[scores[1:-1].searchsorted(z)], edges[
            1 + scores[1:-1].searchsorted(-z, "right")
        ]

    def panels(
        self,
        extra: Floats,
        lower: float | Floats = -math.inf,
        upper: float | Floats = math.inf,
        sharp: bool = False,
        most_cuts: int | None = None,
    ) -> Panels:
        """Panels between the limits, with a row for each line of further landmarks."""
        own, (rows, count) = self.landmarks, extra.shape
        cuts = self.cuts if most_cuts is None else _thinned(self.cuts, most_cuts)
        points = np.hstack([np.tile(own.points, (rows, 1)), extra])
        nearest = np.abs(extra[:, :, None] - own.points).min(axis=2)
        widths = np.hstack([np.tile(own.widths, (rows, 1)), nearest + own.widths.min()])
        marks = Landmarks(points, widths, np.append(own.sharp, np.full(count, sharp)))
        low, high = span(points, self._tail_scale, self.tail_index)
        low = np.maximum(np.maximum(low, self.support[0]), lower)
        high = np.minimum(np.minimum(high, self.support[1]), upper)
        return lay_panels(marks, np.tile(cuts, (rows, 1)), low, high)

    @cached_property
    def _edge_scores(self) -> tuple[Floats, Floats]:
        """The normal scores of the panels' edges."""
        lower, upper = self.leaves.edges()
        order = lower.argsort()
        below = np.logaddexp.accumulate(self.shares[order])
        above = np.logaddexp.accumulate(self.shares[order][::-1])[::-1]
        below, above = np.append(-np.inf, below), np.append(above, -np.inf)
        scores = np.where(below < above, 1, -1) * ndtri_exp(np.minimum(below, above))
        # The two infinite scores are brought in, so that a first guess stays near the weight.
        inner = scores[np.isfinite(scores)]
        scores = np.clip(scores, inner.min(initial=0) - 4, inner.max(initial=0) + 4)
        return scores, np.append(lower[order], upper.max())

    @cached_property
    def _log_weight(self) -> LogWeight:
        """Tabulated if it is costly, so that later integrals do not go through all readings."""
        exact = self._exact_weight
        if self._cost < _COSTLY:
            return exact
        table = tabulate(
            exact,
            self,
            self.support,
            level=self.log_total - math.log(self.scale),
            magnitude=0.0,
            kinks=self.cuts,
            tolerance=self.tolerance / 10,
            max_pieces=2 * len(self.cuts) + 60 * len(self.landmarks.points) + 120,
            rough_below=math.inf if self._across_kinks else _UNDERFLOW,
        )

        def log_weight(anchor: Floats, step: Floats) -> Floats:
            logs, theta = table(anchor, step), anchor + step
            outside = (theta <= self.support[0]) | (theta >= self.support[1])
            if (missing := (np.isnan(logs) | outside).any(axis=0)).any():
                anchor = np.broadcast_to(anchor, missing.shape)
                logs[:, missing] = exact(anchor[missing], step[:, missing])
            return logs

        if not self._across_kinks:
            return log_weight
        # The table smooths the kinks over, which changes its integral a little.
        total = integrate(_as_integrand(log_weight), self.leaves, 1, self.tolerance).logs[0, 0]
        return lambda anchor, step: log_weight(anchor, step) + (self.log_total - total)


def _thinned(cuts: Floats, count: int) -> Floats:
    return np.sort(cuts)[:: len(cuts) // count + 1]


def _as_integrand(log_weight: LogWeight) -> Integrand:
    return lambda _, anchor, step: log_weight(anchor, step)[None]


def summed(logs: Callable[[slice], Floats], counts: Floats, size: int) -> Floats:
    """Σ count · log over readings, a few at a time. logs(some) has `size` values for each."""
    total = np.zeros(size)
    for some in blocks(len(counts), VALUES_AT_ONCE // max(size, 1)):
        total += np.dot(counts[some], logs(some).reshape(len(counts[some]), size))
    return total


class ContradictionError(DomainError):
    """The readings lie too far apart for the stated noise."""


def no_room() -> DomainError:
    return ContradictionError(
        "No true value could give all of these readings: they lie further apart than the stated "
        "noise allows. Check for a mistyped reading, or state a wider noise."
    )


def no_integral() -> DomainError:
    return DomainError(
        "The likelihood of these readings has no finite integral that can be vouched for. If "
        "the highest or lowest tie under arcsine noise, add the display's resolution to the "
        "noise; if the noise is a long table plus other parts, give the table fewer points."
    )


def _checked(log_total: float) -> float:
    if log_total == -math.inf:
        raise no_room()
    if not math.isfinite(log_total):
        raise no_integral()
    if log_total < _LEAST_LOG_WEIGHT:
        raise ContradictionError(
            "The readings lie so many thousand times further apart than the stated noise that no "
            "result can be vouched for. Check for a mistyped reading, and the noise's unit."
        )
    return log_total


def _significant(kinks: Floats, log_weight: LogWeight, depth: float) -> Floats:
    """Of many kinks, those where the log weight comes within `depth` of its top."""
    while len(kinks) > 2 * _SAMPLE:
        sampled = np.linspace(0, len(kinks) - 1, _SAMPLE).astype(int)
        logs = log_weight(kinks[sampled], np.zeros((1, _SAMPLE)))[0]
        high = ~(logs < np.max(logs, where=np.isfinite(logs), initial=-np.inf) - depth)
        kept: Floats = kinks[np.interp(np.arange(len(kinks)), sampled, high) > 0]
        if len(kept) > 0.8 * len(kinks):
            return kept
        kinks = kept
    return kinks
