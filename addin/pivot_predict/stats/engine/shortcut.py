"""A costly log weight, interpolated on each panel where that is as good as working it out."""

from collections.abc import Callable

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.engine.chebyshev import NODES, TO_POWERS, TO_SERIES, polynomials, remainder
from pivot_predict.stats.engine.panels import Panels
from pivot_predict.stats.engine.quadrature import ROUNDING, blocks, nodes

LogWeight = Callable[[Floats, Floats], Floats]
"""(anchor, step) -> the log weight at θ = anchor + step; step has a line for each node."""


def shortcut(log_weight: LogWeight, panels: Panels, tolerance: float) -> LogWeight:
    """The same function, at a cost that no longer grows with the number of readings."""
    panels = panels.take(panels.edges()[0].argsort())
    (lower, upper), step = panels.edges(), nodes(panels, (NODES[:, None] + 1) / 2)[0]
    logs = np.hstack([log_weight(panels.anchor[p], step[:, p]) for p in blocks(len(lower), 340)])
    series, sizes = TO_SERIES @ logs, np.abs(logs)
    error = remainder(series) + ROUNDING * sizes.max(axis=0)
    good, powers = error <= tolerance + 4 * ROUNDING * sizes.min(axis=0), TO_POWERS @ series
    table = np.array([panels.anchor, panels.arm, panels.start, panels.end])

    def quickly(anchor: Floats, step: Floats) -> Floats:
        theta = anchor + step
        piece = np.searchsorted(lower[1:], theta)
        origin, arm, start, end = table.take(piece, axis=1)
        u = np.arcsinh(np.sqrt(np.abs(((anchor - origin) + step) / arm)))
        t = (2 * u - start - end) / (end - start)
        logs = polynomials(powers, piece, t)
        inside = (np.abs(t) < 1 + 1e-6) & (theta > lower[0]) & (theta < upper[-1])
        covered = (good[piece] & inside).all(axis=0)
        if not covered.all():
            anchor = np.broadcast_to(anchor, covered.shape)
            logs[:, ~covered] = log_weight(anchor[~covered], step[:, ~covered])
        return logs

    return quickly
