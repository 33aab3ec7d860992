"""A reading far from a baseline of one, under a noise that all rows share.

With a noise stated far too small, every second row is such a reading and restarts the baseline.
All have the one distribution of a difference, and so need no lattice.
"""

from functools import cached_property

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.densities.base import Density
from pivot_predict.stats.distribution import Distribution
from pivot_predict.stats.log.shaped.shapes import at_scores
from pivot_predict.stats.pivot import difference

AHEAD = 128  # rows whose scores are found together


class Pairs:
    def __init__(self, values: Floats, density: Density, scores: Floats) -> None:
        self._steps, self._density, self._scores = np.diff(values, prepend=np.nan), density, scores
        self._z = np.full(len(values), np.nan)

    @cached_property
    def _difference(self) -> Distribution:
        return difference(self._density, self._density)

    @cached_property
    def limits(self) -> Floats:
        """As offsets from the baseline's reading."""
        return at_scores(self._difference, self._scores)

    def score(self, row: int) -> float:
        """That of a reading whose baseline is the row above."""
        if np.isnan(self._z[row]):
            self._z[row : row + AHEAD] = self._difference.score(self._steps[row : row + AHEAD])
        return float(self._z[row])
