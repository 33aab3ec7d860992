"""Many readings as a few weighted ones that give the same sum Σ g(xᵢ) for any smooth g.

A run of neighbouring readings is replaced by the Gauss rule of their own distribution, which keeps
their first 16 moments (Golub and Welsch, Mathematics of Computation 23, 1969). The error is about
1e-10 for each reading if g has no singularity within the run's own length of its middle.
"""

from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import chain, pairwise

import numpy as np
from numpy.polynomial import chebyshev

from pivot_predict.stats.arrays import Floats

POINTS = 8
_FEW = 80  # readings, which a column for each kink would not shorten enough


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


class Condenser:
    """Condenses distinct readings in rising order. `is_smooth(low, high)` says which runs."""

    def __init__(
        self, values: Floats, counts: Floats, is_smooth: Callable[[float, float], bool]
    ) -> None:
        self._values, self._counts, self._is_smooth = values, counts, is_smooth
        self._rule = cache(lambda start, stop: gauss_rule(values[start:stop], counts[start:stop]))
        self._runs = list(self._smooth_runs(0, len(values)))

    @cached_property
    def everywhere(self) -> tuple[Floats, Floats]:
        """A column of places, and one of counts."""
        places, counts = np.hstack([self._rule(*run) for run in self._runs])
        return places[:, None], counts[:, None]

    def around(self, kinks: Floats) -> tuple[Floats, Floats]:
        """The same with a column for each kink of g, which no condensed run may straddle."""
        if len(self._values) <= _FEW:
            return self._values[:, None], self._counts[:, None]
        stretches, column = np.unique(
            self._values.searchsorted(kinks) // POINTS, return_inverse=True
        )
        rules = [self._parted_at(POINTS * stretch) for stretch in stretches.tolist()]
        table = np.zeros((2, max(rule.shape[1] for rule in rules), len(rules)))
        table[0] = self._values[len(self._values) // 2]  # padding, with a count of 0
        for place, rule in enumerate(rules):
            table[:, : rule.shape[1], place] = rule
        return table[0][:, column], table[1][:, column]

    def _smooth_runs(self, start: int, stop: int) -> Iterator[tuple[int, int]]:
        if stop - start <= POINTS or self._is_smooth(self._values[start], self._values[stop - 1]):
            yield start, stop
        else:
            yield from self._smooth_runs(start, (start + stop) // 2)
            yield from self._smooth_runs((start + stop) // 2, stop)

    def _parted_at(self, first: int) -> Floats:
        """Readings from `first` on stay as they are for one short run, and the rest avoid it."""
        cuts = {*chain(*self._runs), first, min(first + POINTS, len(self._values))}
        return np.hstack([self._rule(*run) for run in pairwise(sorted(cuts))])
