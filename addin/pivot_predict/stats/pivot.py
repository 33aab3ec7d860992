"""The method, for one reading. Start here: the rest of `stats` extends it.

A reading is x = θ + E, an unknown constant plus an error of known density f. The equations are
those of "Direct pivotal predictive inference" (see docs/method.md), sections 2.2.4 and 2.2.5.
`predictive` extends them to several readings and a learned scale; `engine` does the integrals.
"""

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.densities.base import Density
from pivot_predict.stats.distribution import Distribution, Shifted
from pivot_predict.stats.engine.location import location
from pivot_predict.stats.engine.rows import sum_of


def error_given(x1: float, f1: Density, prior: Density, slack: float = 0.0) -> Distribution:
    """Eq. 6 and 7: with a prior π for θ, the error in x1 has the density ∝ f1(e) · π(x1 − e).

    Eq. 6 updates θ and Eq. 7 updates the error, to the same result. In Eq. 7, x1 enters only
    through π: with no prior, the error keeps the density f1. `slack` is the rounding in x1.
    """
    return location(np.array([0.0, x1]), [f1.mirrored(), prior], slack=slack)


def difference(f1: Density, f2: Density) -> Distribution:
    """Eq. 9: the pivot D = x2 − x1 = E2 − E1 has the density ∫ f1(ξ) · f2(d + ξ) dξ, whatever θ.

    For normal errors, D is normal with the variance σ1² + σ2².
    """
    return sum_of(f2, f1.mirrored())


def next_given(x1: Floats, pivot: Distribution) -> Distribution:
    """Eq. 10: knowing x1 leaves D as it was, so x2 has the density ∫ f1(ξ) · f2(x2 − x1 + ξ) dξ."""
    return Shifted(pivot, x1)
