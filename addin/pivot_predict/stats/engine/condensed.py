"""Many readings as a few weighted ones that give the same sum Σ g(xᵢ) for any smooth g.

A run of neighbouring readings is replaced by the Gauss rule of their own distribution, which keeps
their first 16 moments (Golub and Welsch, Mathematics of Computation 23, 1969). The error is about
1e-10 for each reading if g has no singularity within the run's own length of its middle.
"""

import numpy as np
from numpy.polynomial import chebyshev

from pivot_predict.stats.arrays import Floats

POINTS = 8


def gauss_rule(values: Floats, counts: Floats) -> Floats:
    """Two lines, of places and of counts, for distinct values in rising order."""
    if len(values) <= POINTS:
        return np.array([values, counts])
    middle, half = (values[-1] + values[0]) / 2, (values[-1] - values[0]) / 2
    t = (values - middle) / half
    orthonormal = np.linalg.qr(np.sqrt(counts)[:, None] * chebyshev.chebvander(t, POINTS - 1)).Q
    nodes, vectors = np.linalg.eigh(orthonormal.T * t @ orthonormal)  # the Jacobi matrix
    return np.array([middle + half * nodes, counts.sum() * vectors[0] ** 2])


def condensed_within(readings: Floats, length: float) -> Floats:
    """Places and counts for the readings, from runs no longer than this."""
    values, counts = np.unique(readings, return_counts=True)
    starts = np.flatnonzero(np.diff(np.floor(values / length))) + 1
    runs = zip(np.split(values, starts), np.split(counts.astype(float), starts), strict=True)
    return np.hstack([gauss_rule(*run) for run in runs])
