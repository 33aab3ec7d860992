"""Several readings whose noise has a known shape and a learned scale σ, which has the weight 1/σ.

These are the pivotal limits of the location-scale model (Fisher, Proceedings of the Royal Society A
144, 1934; Lawless, Statistical Models and Methods for Lifetime Data, appendix on conditional
inference). Every result is an integral over θ of an integral over s = log σ.
The inner one has a single peak, and the outer one has all the kinks.
"""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from pivot_predict.stats.arrays import Floats, Ints
from pivot_predict.stats.densities.base import Density, Landmarks, quiet
from pivot_predict.stats.distribution import Distribution
from pivot_predict.stats.engine.numerical import Numerical
from pivot_predict.stats.engine.over_sigma import TOLERANCE, Area, OverSigma, Readings, over_sigma
from pivot_predict.stats.engine.posterior import Posterior
from pivot_predict.stats.engine.quadrature import SHORT, SMOOTH, blocks, integrate, weighted_nodes
from pivot_predict.stats.engine.roots import solve
from pivot_predict.stats.errors import DomainError, TooFewError

_THETAS_AT_ONCE = 2000
_FEW = 30  # readings, above which their kinks are too close together to interpolate between


def learned_location(offsets: Floats, shape: Density) -> Distribution:
    """The distribution of θ."""
    return _theta(_readings(offsets, shape))


def learned_predictive(
    offsets: Floats, shape: Density, target: float | None = None
) -> Distribution:
    """The distribution of the next reading: θ, or the target if there is one, plus σ · E."""
    return _NextReading(_readings(offsets, shape), target)


def _readings(offsets: Floats, shape: Density) -> Readings:
    values, counts = np.unique(offsets, return_counts=True)
    n, ties = len(offsets), int(counts.max(initial=0))
    if len(values) < 2:
        raise TooFewError(
            "A scale cannot be learned without two readings that differ. "
            "Add readings, or state the noise's width."
        )
    if ties - 1 >= shape.tail_index * (n - ties):
        raise TooFewError(
            f"{ties} of the {n} readings are equal, which under noise with such heavy tails leaves "
            "the scale undefined. Add readings, or state the noise's width."
        )
    readings = Readings(shape, values, counts.astype(float))
    if readings.poles and max(counts[0], counts[-1]) > 1:
        raise DomainError(
            "The highest or the lowest readings tie, and under this noise their likelihood then "
            "has no finite integral. State the noise's width, and add the display's resolution."
        )
    return readings


def _over_theta(
    readings: Readings, anchor: Floats, step: Floats, each: Callable[[OverSigma, slice], Floats]
) -> Floats:
    """each(the integrand in s, which of the nodes) at all nodes, with shape (functions, *step)."""
    anchors, steps = np.broadcast_to(anchor, step.shape).ravel(), step.ravel()
    parts = blocks(len(steps), _THETAS_AT_ONCE)
    logs = np.hstack(
        [each(over_sigma(readings, anchors[some], steps[some]), some) for some in parts]
    )
    return logs.reshape(len(logs), *step.shape)


def _theta(readings: Readings) -> Posterior:
    shape, values, counts, n = readings.shape, readings.values, readings.counts, readings.n
    lower = shape.support[0]
    if readings.bounded:
        points, width = np.array([readings.midrange]), 2 * readings.range / n
    elif lower == 0:
        points, width = values[:1], (values @ counts / n - values[0]) / n
    else:
        points, width = np.array([readings.median]), 2.5 * readings.mad / math.sqrt(n)
    sharp = np.array([math.isfinite(lower)])
    # With heavy tails, σ can shrink onto k equal readings: a cusp or a pole of order α(n − k) − k.
    cusps = values[shape.tail_index * (n - counts) - counts < 6][:40]
    points, sharp = np.append(points, cusps), np.append(sharp, np.full(len(cusps), True))

    @quiet
    def log_weight(anchor: Floats, step: Floats) -> Floats:
        return np.asarray(_over_theta(readings, anchor, step, lambda s, _: s.integral())[0])

    return Posterior(
        log_weight,
        Landmarks(points, np.full(len(points), width), sharp),
        values if readings.peak_is_kink else np.empty(0),
        ends=(-math.inf, float(values[0]) if lower == 0 else math.inf),
        tail_index=n - 1,
        tolerance=TOLERANCE,
        cost=min(len(values), 200) * (60 if shape.power is None else 1),
        rules=(SMOOTH, SHORT),
        tail_scale=readings.range,
    )


class _NextReading(Numerical):
    block = 16
    close = 5e-5  # the density is as accurate as the area, so the last step squares this

    def __init__(self, readings: Readings, target: float | None) -> None:
        self.readings, self.target, self.theta = readings, target, _theta(readings)
        self.tolerance, shape = self.theta.tolerance, readings.shape
        self.ends = (
            target if target is not None and shape.support[0] == 0 else -math.inf,
            math.inf,
        )
        self.gapless = target is None
        values = readings.values
        if readings.peak_is_kink and len(values) < _FEW:
            self.breaks = values
        elif readings.shape.kinks:
            self.breaks = values[[0, -1]]
        _, sigmas, weights = self._mixture
        self._sigma = math.exp(np.exp(weights) @ np.log(sigmas))
        self._origin = float(self.theta.centre) if target is None else target
        self.centre = self._origin + self._sigma * float(shape.ppf(np.array(0.5)))
        self.width = self._sigma

    def tail(self, x: Floats, upper: bool) -> Floats:
        shape = self.readings.shape
        return self._integral(x, shape.logsf_near if upper else shape.logcdf_near)

    def log_densities(self, x: Floats) -> Floats:
        return np.asarray(self._integral(x, None)[0])

    def rough(self, q: Floats, upper: bool) -> Floats:
        """The quantile of a fixed mixture over θ and σ. One exact integral often confirms it."""
        origins, sigmas, weights = self._mixture
        shape, sign = self.readings.shape, -1 if upper else 1
        kept = weights > np.log(q.min()) - 18
        origins, sigmas, weights = origins[kept], sigmas[kept], np.exp(weights[kept])

        def tail(x: Floats, _: Ints) -> Floats:
            errors = (sign * x[:, None] - origins) / sigmas
            area = (shape.sf if upper else shape.cdf)(errors) @ weights
            return np.log([area, shape.pdf(errors) @ (weights / sigmas)])

        own = (
            self._sigma * shape.rough(q, upper) * (1 + (1 + ndtri(q) ** 2) / (3 * self.readings.n))
        )
        start, zero = sign * (self._origin + own), np.zeros(len(q))
        low, high = (sign * end + zero for end in self.ends[::sign])
        found = solve(tail, np.log(q), start, (low, high), self.width + zero, 1e-3)
        return np.asarray(sign * np.where(np.isfinite(found), found, start))

    @cached_property
    @quiet
    def _mixture(self) -> Floats:
        """Rows of the next reading's θ, its σ, and a log weight."""
        panels = self.theta.panels(np.empty((1, 0)), most_cuts=12)
        step, outer = weighted_nodes(panels, SMOOTH)
        anchors, step = np.broadcast_to(panels.anchor, step.shape).ravel(), step.ravel()
        inner_integral = over_sigma(self.readings, anchors, step)
        row, s, inner = inner_integral.nodes()
        sigmas, weights = inner_integral.unit[row] * np.exp(s), inner + outer.ravel()[row]
        mixture = np.array([(anchors + step)[row], sigmas, weights])
        mixture[2] -= np.logaddexp.reduce(mixture[2])
        if self.target is not None:
            mixture[0] = self.target
        return np.asarray(mixture[:, mixture[2] > -60])

    def _integral(self, x: Floats, area: Area | None) -> Floats:
        """The density if `area` is None; else that tail's area, and the density beside it."""

        def integrand(row: Ints, anchor: Floats, step: Floats) -> Floats:
            at = np.tile(x[row], len(step))
            return _over_theta(
                self.readings,
                anchor,
                step,
                lambda s, some: s.with_next(at[some], self.target, area),
            )

        panels = self.theta.panels(self._landmarks(x), sharp=bool(self.readings.shape.kinks))
        return (
            integrate(integrand, panels, len(x), self.tolerance, self.theta.rule).logs
            - self.theta.log_total
        )

    def _landmarks(self, x: Floats) -> Floats:
        """The θ at which x is at its noise's kink, or needs as wide a σ as an extreme reading."""
        readings, x = self.readings, x[:, None]
        extremes = readings.values[[0, -1]]
        if self.target is not None:
            away = np.abs(x - self.target)
            if readings.bounded:
                return np.asarray(extremes + away * [1, -1])
            return np.asarray(readings.median + away * [1, -1])
        if not readings.bounded:
            return x
        # Beyond the readings, x moves their midrange. Landmarks that coincide cost nothing.
        midrange = (np.minimum(x, extremes[0]) + np.maximum(x, extremes[1])) / 2
        return np.hstack([x, midrange]) if readings.peak_is_kink else midrange
