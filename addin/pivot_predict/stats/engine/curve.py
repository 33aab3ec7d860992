"""A costly log density or log tail area, worked out once and kept as piecewise polynomials."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev

from pivot_predict.stats.arrays import Bools, Floats
from pivot_predict.stats.densities.base import Integrable, quiet
from pivot_predict.stats.engine.chebyshev import NODES, TO_POWERS, TO_SERIES, polynomials, remainder
from pivot_predict.stats.engine.panels import stretches

MAX_ROUNDS = 40

_EPSILON = float(np.finfo(float).eps)
# Distances from a smooth peak and from a kink, in its widths, at which the first pieces end.
_SOFT_GRADING = [0, 0, 0, 0, 2, 8, 40, 1e3, 1e6, 1e10, np.inf]
_SHARP_GRADING = [0, 1e-8, 1e-4, 0.03, 1, 6, 40, 1e3, 1e6, 1e10, np.inf]
# Logs are kept as asinh(log / _KNEE): absolute accuracy in the body, relative in the far tails.
_KNEE = 16.0
_LOG_OF_ZERO = -720.0  # whose sinh overflows to a log of −∞


@dataclass(frozen=True, eq=False)
class Curve:
    """Each piece is a polynomial in v = log(|x − anchor| + pad), which makes a power law a line."""

    edges: Floats  # between the pieces
    pieces: Floats  # anchor, pad, the middle of v, and half its range
    powers: Floats
    slopes: Floats  # with which the outermost pieces go on: of the polynomial, and of the log
    level: float

    @quiet
    def __call__(self, anchor: Floats, step: Floats) -> Floats:
        piece = np.searchsorted(self.edges, anchor + step)
        origin, pad, middle, half = self.pieces.take(piece, axis=1)
        t = (np.log(np.abs((anchor - origin) + step) + pad) - middle) / half
        inside = np.minimum(np.maximum(t, -1), 1)
        value = polynomials(self.powers, piece, inside)
        bent, straight = self.slopes.take(piece, axis=1) * np.minimum(np.abs(t - inside), 1e6)
        return np.asarray(_KNEE * np.sinh(value + bent) + straight + self.level)


@quiet
def tabulate(
    function: Callable[[Floats, Floats], Floats],
    density: Integrable,
    between: tuple[float, float],
    *,
    level: float,
    magnitude: float,
    kinks: Sequence[float] | Floats,
    tolerance: float,
    max_pieces: int,
    rough_below: float = -np.inf,
) -> Curve:
    """Tabulate function(anchor, step), a log that is singular only at the density's landmarks and
    these kinks. A piece that does not reach the tolerance, or is beyond `max_pieces`, is NaN.

    `level` is a typical value, and `magnitude` that of the numbers from which x is worked out.
    Where the log stays under level + `rough_below`, three digits will do after three halvings, or
    once half of the pieces are spent.
    """
    pending = _first_pieces(density, kinks, between, magnitude)
    finished, spent = [], 0
    for depth in range(MAX_ROUNDS):
        anchor, side, pad, start, end = pending
        spent += len(anchor)
        distance = np.exp((start + end) / 2 + (end - start) / 2 * NODES[:, None]) - pad
        x = anchor + side * distance
        logs = function(anchor, side * distance) if spent <= max_pieces else np.nan * x
        values = np.arcsinh((logs - level) / _KNEE)
        series = np.asarray(TO_SERIES @ values, float)
        # No table can be better than the rounding of x allows.
        slope = np.abs(np.diff(values, axis=0) / np.diff(distance, axis=0))
        noise = 20 * _EPSILON * (slope * (np.abs(x[1:]) + magnitude)).min(axis=0)
        noise += 1e-7 * (logs.max(axis=0) < -1e12)  # beyond a z of a million, six digits will do
        # A piece that was halved many times holds little, and the function has its own error.
        good = remainder(series) <= tolerance / _KNEE * (1 if depth < 4 else 10) + noise
        # Two kinks a rounding apart leave a sliver, which no halving would improve.
        sliver = (distance[-1] - distance[0] < 1e3 * _EPSILON * magnitude) | (end - start < 1e-11)
        good |= np.isfinite(series[0]) & sliver
        # Some of scipy's densities underflow to 0; so, there, does the table.
        underflow = np.isinf(logs).any(axis=0) | ((logs.min(axis=0) > level - 800) & (depth > 5))
        empty = ~good & underflow & (logs.max(axis=0) < level - 650)
        if depth >= 3 or spent + 2 * np.count_nonzero(~good) > max_pieces / 2:
            good |= ~empty & (logs.max(axis=0) < level + rough_below) & (remainder(series) < 1e-3)
        failed = ~good & ~empty & (np.isnan(logs).all(axis=0) | (depth == MAX_ROUNDS - 1))
        series[:, empty], series[:, failed] = 0, np.nan
        series[0, empty] = _LOG_OF_ZERO
        done = good | empty | failed
        finished.append(np.vstack([pending, series])[:, done])
        if done.all():
            break
        pending = _halves(pending, ~done)
    return _assemble(np.hstack(finished), density, level)


def _first_pieces(
    density: Integrable,
    kinks: Sequence[float] | Floats,
    between: tuple[float, float],
    magnitude: float,
) -> Floats:
    """Rows of anchor, side, pad, and v at the near and the far end."""
    marks = density.landmarks
    reach = (np.ptp(marks.points) + density.scale) * 10 ** np.clip(24 / density.tail_index, 15, 120)
    low, high = np.clip(between, marks.points[0] - reach, marks.points[-1] + reach)[:, None]
    grading = np.where(marks.sharp[:, None], _SHARP_GRADING, _SOFT_GRADING)
    cuts = np.setdiff1d(kinks, marks.points)[None]
    _, anchor, arm, near, far = stretches(
        marks._replace(points=marks.points[None]), cuts, low, high, grading
    )
    sharp = np.isin(anchor, marks.points[marks.sharp])
    pad = np.where(sharp, 0, np.abs(arm))
    # Closer to a kink than this, x cannot be told from the kink.
    near = np.where(sharp, np.maximum(near, 256 * _EPSILON * magnitude + 1e-30 * np.abs(arm)), near)
    pieces = np.array([anchor, np.sign(arm), pad, np.log(near + pad), np.log(far + pad)])
    return np.asarray(pieces[:, pieces[4] > pieces[3]])


def _halves(pieces: Floats, chosen: Bools) -> Floats:
    near, far = pieces[:, chosen], pieces[:, chosen]
    near[4] = far[3] = (near[3] + near[4]) / 2
    return np.hstack([near, far])


def _assemble(table: Floats, density: Integrable, level: float) -> Curve:
    anchor, side, pad, start, end = table[:5]
    lower = anchor + side * (np.exp(np.where(side > 0, start, end)) - pad)
    order = np.lexsort([side * start, side, anchor])
    (anchor, side, pad, start, end), series = table[:5, order], table[5:, order]
    slopes = np.zeros((2, len(anchor)))
    for piece, outward, limit in ((0, -1, density.support[0]), (-1, 1, density.support[1])):
        near, far = chebyshev.chebval([-1, 1], series[:, piece])
        if far == _LOG_OF_ZERO:
            continue
        if anchor[piece] == limit:  # towards an end, a power of the distance to it
            slopes[1, piece] = _KNEE * (np.sinh(near) - np.sinh(far)) / 2
        elif np.isinf(limit) and side[piece] == outward:
            slope, heavy = chebyshev.chebder(series[:, piece]).sum(), density.tail_index < np.inf
            slopes[int(heavy), piece] = slope * (_KNEE * np.cosh(far) if heavy else 1)
    pieces = np.array([anchor, pad, (start + end) / 2, (end - start) / 2])
    return Curve(lower[order][1:], pieces, TO_POWERS @ series, slopes, level)
