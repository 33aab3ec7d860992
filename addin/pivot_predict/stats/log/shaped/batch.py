"""Successive rows of one baseline and one target, worked out together."""

import math
from collections.abc import Iterator

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.distribution import Distribution
from pivot_predict.stats.engine.location import predictive
from pivot_predict.stats.errors import DomainError
from pivot_predict.stats.log.shaped.readings import Readings, overlap
from pivot_predict.stats.log.shaped.shapes import Intervals, at_scores
from pivot_predict.stats.log.shaped.weights import Carried, Weights
from pivot_predict.stats.predictive.sample import rounding_of

_ALL: Intervals = [(-math.inf, math.inf)]
_ASTRAY = 1000  # widths of the noise, beyond which θ's offset from the reference costs digits


class Batch:
    """The rows from `start` on, if those that `joins` marks are added to the baseline `members`.

    `carried` is a weight from the batch before, which took in the first of those members.
    Whatever the lattice cannot vouch for is left to the integration that serves `next_reading`,
    and is NaN if that cannot either.
    """

    def __init__(
        self,
        log: Readings,
        members: Ints,
        start: int,
        joins: Bools,
        least_area: float,
        carried: Carried | None,
    ) -> None:
        self.start, self.stop, self.joins = start, start + len(joins), joins
        self._reference = carried.reference if carried else float(np.median(log.values[members]))
        self._coming = log.take(slice(start, self.stop), self._reference)
        self._walled = any(shape.support != _ALL for shape in log.shapes)
        self._slack = rounding_of(log.values[members])
        room = self._room(log, members, carried)
        rooms, impossible = self._narrow(room)
        self._held, self._weight = len(members), np.append(0, np.cumsum(joins))
        self._readings = log.take(
            np.append(members, start + np.flatnonzero(joins)), self._reference
        )
        self.z = np.full(len(joins), np.nan)
        self.weights: Weights | None = None
        if room:
            weights = Weights(self._readings, len(members), rooms, least_area, carried)
            self.weights = weights if weights.sound[0] else None
        numeric = ~np.isnan(self._coming.values)
        if self.weights:
            rows = np.flatnonzero(numeric & ~impossible)
            self.z[rows] = self.weights.scores(self._weight[rows], self._coming.take(rows))
        if impossible.any():
            centre = self.weights.tree.centre[self._weight[:-1]] if self.weights else 0.0
            errors = self._coming.values - centre - self._coming.rough_errors(0.0)
            self.z[impossible] = np.copysign(np.inf, errors[impossible])
        self._unscored: Bools = numeric & np.isnan(self.z)

    def scores(self, start: int, stop: int) -> Floats:
        """Those of the first of these rows, whose baseline must be final, and of some more."""
        first, last = start - self.start, stop - self.start
        alike = self._weight[first:last] == self._weight[first]
        for rows, distribution in self._integrated(
            first + np.flatnonzero(self._unscored[first:last] & alike)
        ):
            self.z[rows] = distribution.score(self._coming.values[rows])
            self._unscored[rows] = np.isnan(self.z[rows])
        later = np.append(self._unscored[first + 1 : last], True)
        return self.z[first : first + 1 + later.argmax()]

    def limits(self, rows: Ints, scores: Floats) -> Floats:
        """A line of limits for each normal score. The rows' baselines must be final."""
        rows = rows - self.start
        firsts, index = self._distinct(rows)
        rows, found = rows[firsts], np.full((len(scores), len(firsts)), np.nan)
        if self.weights:
            found = self.weights.quantiles(self._weight[rows], self._coming.take(rows), scores)
        for column in np.flatnonzero(np.isnan(found).any(axis=0)):
            for _, distribution in self._integrated(rows[[column]]):
                found[:, column] = at_scores(distribution, scores)
        found[:, np.isnan(found).any(axis=0)] = np.nan
        return np.asarray(self._reference + found[:, index])

    def carried(self, row: int) -> Carried | None:
        """The weight before that row, if the next batch can build on it."""
        k = int(self._weight[row - self.start])
        if not (self.weights and self.weights.sound[k]):
            return None
        astray = abs(self.weights.tree.centre[k]) > _ASTRAY * self._readings.detail().max()
        return None if astray else Carried(self.weights, k, self._held + k, self._reference)

    def _room(self, log: Readings, members: Ints, carried: Carried | None) -> Intervals:
        if not self._walled:
            return _ALL
        room, members = (carried.room, members[carried.held :]) if carried else (_ALL, members)
        for own in log.take(members, self._reference).rooms():
            room = overlap(room, own, self._slack)
        return room

    def _narrow(self, room: Intervals) -> tuple[list[Intervals], Bools]:
        """The room for θ after each reading that joins, and the readings that would leave none."""
        impossible = np.zeros(len(self.joins), bool)
        if not (room and self._walled):
            return [room] * (1 + int(self.joins.sum())), impossible
        rooms, numeric = [room], np.flatnonzero(~np.isnan(self._coming.values))
        each = self._coming.take(numeric).rooms()
        for row, joins, own in zip(
            numeric.tolist(), self.joins[numeric].tolist(), each, strict=True
        ):
            if not (left := overlap(rooms[-1], own, self._slack)):
                impossible[row], self.joins[row] = True, False
            elif joins:
                rooms.append(left)
        return rooms, impossible

    def _distinct(self, rows: Ints) -> tuple[Ints, Ints]:
        """The first of each set of rows that share baseline and noise, and each row's set."""
        coming = self._coming
        keys = (
            self._weight[rows] * len(coming.shapes) + coming.kinds[rows] + 1j * coming.scales[rows]
        )
        _, firsts, index = np.unique(keys, return_index=True, return_inverse=True)
        return firsts, index

    def _integrated(self, rows: Ints) -> Iterator[tuple[Ints, Distribution]]:
        if not len(rows):
            return
        firsts, index = self._distinct(rows)
        for number, row in enumerate(rows[firsts].tolist()):
            baseline = self._readings.take(slice(self._held + self._weight[row]))
            [coming] = self._coming.take(slice(row, row + 1)).densities()
            try:
                distribution = predictive(
                    baseline.values, baseline.densities(), coming, self._slack
                )
            except DomainError:  # these rows go without limits, and earlier ones keep theirs
                continue
            yield rows[index == number], distribution
