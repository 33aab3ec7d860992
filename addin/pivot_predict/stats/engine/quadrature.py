"""Adaptive Gauss-Legendre quadrature in logs, on all panels of all rows at once."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.engine.panels import Panels

TOLERANCE = 1e-10
# The relative error that rounding leaves in a value, per unit of the size of its log.
ROUNDING = 4e-15
MAX_ROUNDS = 70
_MAX_STEPS = 20_000  # of the trapezoid rule, on one side
MAX_SPLITS = 1500  # of one row's panels in one round

Integrand = Callable[[Ints, Floats, Floats], Floats]
"""(row, anchor, step) -> logs at anchor + step, with shape (functions, nodes, panels).

The first function's error is controlled. Any other is integrated on the same nodes.
"""


class QuadratureRule(NamedTuple):
    """Nodes on 0..1, and lines of weights: first for the integral, then for measures of its error.

    Their sum r, relative to the panel's integral, is the error of the polynomial through the nodes.
    The rule's own relative error is taken to be r to the `power`.
    """

    nodes: Floats
    weights: Floats
    power: float


def _smooth_rule(count: int, power: float) -> QuadratureRule:
    """The measures are the last two Legendre coefficients."""
    nodes, weights = legendre.leggauss(count)
    to_series = np.linalg.inv(legendre.legvander(nodes, count - 1))
    return QuadratureRule((nodes[:, None] + 1) / 2, np.vstack([weights / 2, to_series[-2:]]), power)


def _guarded_rule(count: int) -> QuadratureRule:
    """Two more nodes, beside the ends, show a kink or a peak's flank that the others would miss."""
    nodes, weights, _ = _smooth_rule(count, 1)
    guards = np.array([[1e-5], [1 - 1e-5]])
    inner, outer = (legendre.legvander(2 * u[:, 0] - 1, count - 1) for u in (nodes, guards))
    misses = np.hstack([outer @ np.linalg.inv(inner), -np.eye(2)])
    weights = np.pad(weights * [[1], [0.1], [0.1]], [(0, 0), (0, 2)])
    return QuadratureRule(np.vstack([nodes, guards]), np.vstack([weights, 0.01 * misses]), 1)


GUARDED = _guarded_rule(21)
# The others are for integrands whose every kink is a panel's end. There a Gauss rule's error is
# about r² (Trefethen, SIAM Review 50, 2008). A power of 1.5, as in QUADPACK, allows for a weak
# singularity at that end.
SMOOTH = _smooth_rule(14, 1.5)
SHORT = _smooth_rule(6, 1.5)  # for the narrow panels between many kinks
POLYNOMIAL = _smooth_rule(20, 2)

_THIRDS = np.array([0, 1 / 3, 2 / 3, 1])
_GRADED = np.array([0, 1 / 16, 0.45, 1])  # towards the anchor, where any singularity is
VALUES_AT_ONCE = 8000  # arrays under 64 kB stay in cache and cost nothing to allocate


class Round(NamedTuple):
    panels: Panels
    masses: Floats
    accepted: Bools


class Integral(NamedTuple):
    logs: Floats  # (functions, rows); NaN where the tolerance was not met
    rounds: list[Round]

    def leaves(self) -> tuple[Panels, Floats]:
        """The accepted panels, and the log of the first function's integral over each."""
        parts = [panels.take(np.flatnonzero(accepted)) for panels, _, accepted in self.rounds]
        masses = np.concatenate([masses[accepted] for _, masses, accepted in self.rounds])
        return Panels(*map(np.concatenate, zip(*parts, strict=True))), masses


def integrate(
    integrand: Integrand,
    panels: Panels,
    rows: int,
    tolerance: float,
    rule: QuadratureRule = GUARDED,
) -> Integral:
    """The log of each row's integral, splitting every panel whose error matters to its row."""
    rounds: list[Round] = []
    settled = None
    for _ in range(MAX_ROUNDS):
        estimates = _estimate(integrand, panels, rule)
        errors, masses = estimates[0], estimates[1:]
        if settled is None:
            settled = np.full((len(masses), rows), -np.inf)
        totals = _added(settled.copy(), panels.row, masses)
        allowed = tolerance + ROUNDING * np.abs(totals[0])
        split = errors > (totals[0] + np.log(allowed) + allowed)[panels.row]
        rounds.append(Round(panels, masses[0], ~split))
        if not split.any():
            return Integral(totals, rounds)
        _added(settled, panels.row[~split], masses[:, ~split])
        given_up = np.bincount(panels.row[split], minlength=rows) > MAX_SPLITS
        settled[:, given_up] = np.nan
        panels = _split(panels.take(np.flatnonzero(split & ~given_up[panels.row])))
    totals[:, panels.row] = np.nan
    return Integral(totals, rounds)


def trapezoid(
    integrand: Callable[[Ints, Floats], Floats], start: Floats, step: float, tolerance: float
) -> Floats:
    """The log of each row's integral over the whole line, for a smooth integrand with one peak.

    integrand(row, x) has the shape (functions, nodes, rows). Nodes are added on either side of
    `start` until the first function has died away. The caller answers for the step.
    """
    rows, count = np.arange(len(start)), 8
    logs = integrand(rows, start + step * np.arange(-count, count + 1)[:, None])
    totals = _log_sum(logs)
    for side, edge in ((-1, logs[0, 1::-1]), (1, logs[0, -2:])):
        rows, done = np.arange(len(start)), count
        while True:
            # What is left is at most a geometric series, if the log is concave.
            left = edge[1] - np.log(np.expm1(np.maximum(edge[0] - edge[1], 0)))
            rows = rows[left > totals[0, rows] + np.log(tolerance / 100)]
            if not len(rows) or done > _MAX_STEPS:
                break
            places = done + 1 + np.arange(max(done // 4, 4, 400 // len(rows)))
            more = integrand(rows, start[rows] + side * step * places[:, None])
            totals[:, rows] = np.logaddexp(totals[:, rows], _log_sum(more))
            edge, done = more[0, -2:], int(places[-1])
        totals[:, rows] = np.nan
    return np.asarray(totals + np.log(step))


def _log_sum(logs: Floats) -> Floats:
    top = logs.max(axis=1, initial=-1e300)
    return np.asarray(np.log(np.exp(logs - top[:, None]).sum(axis=1)) + top)


def nodes(panels: Panels, fractions: Floats) -> tuple[Floats, Floats]:
    """Each node's step from its anchor, and the length of line per unit of the rule."""
    length = panels.end - panels.start
    u = panels.start + length * fractions
    return panels.arm * np.square(np.sinh(u)), np.sinh(2 * u) * (np.abs(panels.arm) * length)


def weighted_nodes(panels: Panels, rule: QuadratureRule) -> tuple[Floats, Floats]:
    """Each node's step from its anchor, and its log weight."""
    step, stretch = nodes(panels, rule.nodes)
    return step, np.log(stretch * rule.weights[0][:, None])


def blocks(count: int, size: int) -> Iterator[slice]:
    size = max(size, 1)
    return (slice(start, start + size) for start in range(0, max(count, 1), size))


def _estimate(integrand: Integrand, panels: Panels, rule: QuadratureRule) -> Floats:
    """For each panel, the logs of the error and of each function's integral."""
    if len(panels.row) > (size := VALUES_AT_ONCE // len(rule.nodes)):
        parts = map(panels.take, blocks(len(panels.row), size))
        return np.hstack([_estimate(integrand, part, rule) for part in parts])
    step, stretch = nodes(panels, rule.nodes)
    logs = integrand(panels.row, panels.anchor, step)
    top = logs.max(axis=1, initial=-1e300)
    # exp is many times slower where it underflows.
    sums = rule.weights @ (np.exp(np.maximum(logs - top[:, None], -700)) * stretch)
    top[top == -1e300] = -np.inf
    error = np.abs(sums[0, 1:]).sum(axis=0)
    if rule.power != 1:
        error *= np.fmin(error / sums[0, 0], 1) ** (rule.power - 1)
    return np.concatenate([np.log(error[None]) + top[0], np.log(sums[:, 0]) + top])


def _added(totals: Floats, row: Ints, masses: Floats) -> Floats:
    for total, mass in zip(totals, masses, strict=True):
        np.logaddexp.at(total, row, mass)
    return totals


def _split(panels: Panels) -> Panels:
    row, anchor, arm, start, end = panels
    fractions = np.where(start[:, None] == 0, _GRADED, _THIRDS)
    edges = start[:, None] * (1 - fractions) + end[:, None] * fractions
    return Panels(
        row.repeat(3), anchor.repeat(3), arm.repeat(3), edges[:, :-1].ravel(), edges[:, 1:].ravel()
    )
