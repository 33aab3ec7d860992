"""Adaptive Gauss-Legendre quadrature in logs, on all panels of all rows at once."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.engine.panels import Panels

TOLERANCE = 1e-10
GUESS = float("inf")  # the tolerance of a first guess: the short rule, and no splitting
# The relative error that rounding leaves in a value, per unit of the size of its log.
ROUNDING = 4e-15
MAX_ROUNDS = 70
MAX_SPLITS = 1500  # of one row's panels in one round

Integrand = Callable[[Ints, Floats, Floats], Floats]
"""(row, anchor, step) -> logs at anchor + step, with shape (functions, nodes, panels).

The first function's error is controlled. Any other rides along on the same nodes.
"""


def _rule(count: int) -> tuple[Floats, Floats]:
    """Nodes on 0..1, and weights: first for the integral, then for four measures of its error.

    Two are the last Legendre coefficients. The others compare the polynomial with one more node
    beside each end, where a kink or a peak's flank could hide from the Gauss nodes.
    """
    nodes, weights = legendre.leggauss(count)
    to_series = np.linalg.inv(legendre.legvander(nodes, count - 1))
    guards = np.array([-1, 1]) * (1 - 2e-5)
    rule = np.zeros((5, count + 2))
    rule[0, :count], rule[1:3, :count] = weights / 2, 0.1 * to_series[-2:]
    rule[3:] = 0.01 * np.hstack([legendre.legvander(guards, count - 1) @ to_series, -np.eye(2)])
    return (np.append(nodes, guards)[:, None] + 1) / 2, rule


_NODES, _RULE = _rule(21)
_COARSE_NODES, _COARSE_WEIGHTS = legendre.leggauss(9)
_THIRDS = np.array([0, 1 / 3, 2 / 3, 1])
_GRADED = np.array([0, 1 / 16, 0.45, 1])  # towards the anchor, where any singularity is
_BLOCK = 340  # panels at a time: arrays under 64 kB stay in cache and cost nothing to allocate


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


def integrate(integrand: Integrand, panels: Panels, rows: int, tolerance: float) -> Integral:
    """The log of each row's integral, splitting every panel whose error matters to its row."""
    if tolerance == GUESS:
        step, weights = coarse_nodes(panels)
        logs = integrand(panels.row, panels.anchor, step) + weights
        top = logs.max(axis=1, initial=-1e300)
        masses = np.log(np.exp(logs - top[:, None]).sum(axis=1)) + top
        return Integral(_added(np.full((len(masses), rows), -np.inf), panels.row, masses), [])
    rounds: list[Round] = []
    settled = None
    for _ in range(MAX_ROUNDS):
        estimates = _estimate(integrand, panels)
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
        hopeless = np.bincount(panels.row[split], minlength=rows) > MAX_SPLITS
        settled[:, hopeless] = np.nan
        panels = _split(panels.take(np.flatnonzero(split & ~hopeless[panels.row])))
    totals[:, panels.row] = np.nan
    return Integral(totals, rounds)


def nodes(panels: Panels, fractions: Floats = _NODES) -> tuple[Floats, Floats]:
    """Each node's step from its anchor, and the length of line per unit of the rule."""
    length = panels.end - panels.start
    u = panels.start + length * fractions
    return panels.arm * np.square(np.sinh(u)), np.sinh(2 * u) * (np.abs(panels.arm) * length)


def coarse_nodes(panels: Panels) -> tuple[Floats, Floats]:
    """Steps and log weights of a short rule with no measure of its error, for first guesses."""
    step, stretch = nodes(panels, (_COARSE_NODES[:, None] + 1) / 2)
    return step, np.log(stretch * _COARSE_WEIGHTS[:, None] / 2)


def blocks(count: int, size: int) -> Iterator[slice]:
    size = max(size, 1)
    return (slice(start, start + size) for start in range(0, max(count, 1), size))


def _estimate(integrand: Integrand, panels: Panels) -> Floats:
    """For each panel, the logs of the error and of each function's integral."""
    if len(panels.row) > _BLOCK:
        return np.hstack(
            [_estimate(integrand, panels.take(block)) for block in blocks(len(panels.row), _BLOCK)]
        )
    step, stretch = nodes(panels)
    logs = integrand(panels.row, panels.anchor, step)
    top = logs.max(axis=1, initial=-1e300)
    # exp is many times slower where it underflows.
    sums = _RULE @ (np.exp(np.maximum(logs - top[:, None], -700)) * stretch)
    top[top == -1e300] = -np.inf
    error = np.log(np.abs(sums[0, 1:]).sum(axis=0)) + top[0]
    return np.concatenate([error[None], np.log(sums[:, 0]) + top])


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
