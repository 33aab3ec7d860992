"""A function held as one polynomial on each panel, through its values at the panel's nodes.

Values have a line for each node and a column for each panel. The last two coefficients of a
panel's Legendre series estimate its error (Trefethen, Approximation Theory and Approximation
Practice, chapters 7 and 8): they fall geometrically where the function is smooth, and as a power
of the width at a kink.
"""

import numpy as np
from numpy.polynomial import legendre
from scipy.interpolate import PPoly

from pivot_predict.stats.arrays import Floats

DEGREE = 8
# Lobatto's nodes include the ends, so no kink hides beside one. Drawn in, they miss a pole there.
_LOBATTO = 0.999 * np.concatenate([[-1], legendre.Legendre.basis(DEGREE).deriv().roots().real, [1]])
NODES: Floats = (_LOBATTO + 1) / 2  # as shares of a panel's width
_TO_SERIES = np.linalg.inv(legendre.legvander(_LOBATTO, DEGREE))
WEIGHTS: Floats = _TO_SERIES[0]  # which give a panel's mean
TO_POWERS = np.asarray(np.linalg.inv(np.vander(NODES)), float)
_QUARTERS = np.array([[0.25], [0.5], [0.75]])


def nodes_between(lower: Floats, upper: Floats) -> Floats:
    return lower + (upper - lower) * NODES[:, None]


def errors(values: Floats) -> Floats:
    last = np.abs(_TO_SERIES[-2:] @ values)
    return np.asarray(last[0] + last[1])


def quarters(lower: Floats, upper: Floats) -> Floats:
    """The points that cut each panel into four."""
    return np.asarray(lower + (upper - lower) * _QUARTERS).ravel()


def polynomials(powers: Floats) -> PPoly:
    """Panel i runs from i to i + 1 here, so that no width's eighth power can overflow."""
    return PPoly.construct_fast(powers, np.arange(powers.shape[1] + 1.0))
