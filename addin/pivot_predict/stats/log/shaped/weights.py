"""The weight of θ as a baseline grows, and the next reading's distribution under each."""

import math
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri, ndtri_exp

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.engine.roots import solve
from pivot_predict.stats.log.shaped.lattice import (
    Lattice,
    first_panels,
    joined,
    outer_panels,
    refine,
    steps,
)
from pivot_predict.stats.log.shaped.likelihood import log_areas, running, together
from pivot_predict.stats.log.shaped.readings import Readings
from pivot_predict.stats.log.shaped.shapes import Intervals
from pivot_predict.stats.log.shaped.tree import Tree

_NEGLIGIBLE = 1e-10  # of the least tail area
_RELAY = 2  # the lattice is laid afresh once the baseline has grown this many times
_CLUTTER, _SPARE = 1.3, 60  # or once a drift has left it this many times the panels, and more
_MAX_KINKS = 20_000
_AT_ONCE, _FAR_AT_ONCE = 3000, 256
# Over so short a move, an area follows its tangent to within the square of this. So the step that
# ends a search needs no integral of its own.
_TANGENT = 1e-5
_PILOT = 24  # one search in this many goes first, and shows the others where to start


class Carried(NamedTuple):
    """One of a set of weights, for the next set to build on."""

    weights: "Weights"
    k: int
    held: int  # the readings that it took in
    reference: float  # from which they and θ are measured

    @property
    def room(self) -> Intervals:
        return self.weights.rooms[self.k]


class Weights:
    """Weight k takes in the first `held` + k readings, and leaves θ the room rooms[k].

    `last` is an earlier weight, which took in some or all of the first `held`.
    Tail areas below `least_area` take longer. All results are NaN where they cannot be vouched for.
    """

    def __init__(
        self,
        readings: Readings,
        held: int,
        rooms: list[Intervals],
        least_area: float,
        last: Carried | None,
    ) -> None:
        self.readings, self._held, self.rooms, self._least_area = readings, held, rooms, least_area
        self._detail = float(readings.detail().min())
        carried = (
            last if last and last.weights._serves(readings, held, last.room, rooms[-1]) else None
        )
        if carried:
            lattice = carried.weights.lattice
            first = lattice.logs.at(np.arange(lattice.size), carried.k)
            alive = np.flatnonzero((first > -np.inf).any(axis=1))
            panels, first = lattice.panels.take(alive), first[alive]
            step = steps(panels)[0]
            if carried.held < held:
                first += together(readings.take(slice(carried.held, held)), panels.anchor, step)
            logs = self._logs(panels.anchor, step, first)
        else:
            peak = None
            if last:
                peak = last.weights.tree.centre[last.k], 1.5 * last.weights.tree.spread[last.k]
            panels = first_panels(readings, held, rooms, peak)
            logs = self._logs(panels.anchor, steps(panels)[0])
        self.lattice: Lattice = refine(
            self._logs,
            panels,
            logs,
            kinks=lambda: self._kinks,
            detail=self._detail,
            negligible=_NEGLIGIBLE * least_area,
        )
        # The readings and panels that the lattice had when it was last laid afresh.
        self._laid: tuple[int, int] = (
            carried.weights._laid if carried else (held, self.lattice.size)
        )
        self.sound: Bools = ~np.isnan(self.lattice.totals)

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.lattice, _NEGLIGIBLE * self._least_area)

    def _serves(self, readings: Readings, held: int, was: Intervals, room: Intervals) -> bool:
        """Whether the lattice will do: not outgrown, with no far reading and no wall near."""
        laid, panels = readings.values[: self._laid[0]], self._laid[1]
        if held >= _RELAY * len(laid) or self.lattice.size > _CLUTTER * panels + _SPARE:
            return False
        if np.ptp(readings.values) > 10 * (np.ptp(laid) + self._detail):
            return False
        if room == was:
            return True
        (lower, upper), (low, high) = self.tree.ends, room[0]
        return len(room) == 1 and low < lower and upper < high

    def scores(self, weight: Ints, coming: Readings) -> Floats:
        """The normal score of each coming reading, under its own weight."""
        above = coming.values > self.tree.centre[weight] + coming.rough_errors(0.0)
        signs, areas = np.where(above, -1.0, 1.0), np.full(len(weight), np.nan)
        for rows in _in_parts(self.sound[weight], _AT_ONCE):
            areas[rows] = self.tree.tail(weight[rows], coming.take(rows), signs[rows], None)[0]
        z = ndtri(np.where(areas < 0.99, areas, np.nan))
        for upper in (False, True):
            for rows in _in_parts((areas < self._least_area) & (above == upper), _FAR_AT_ONCE):
                z[rows] = ndtri_exp(self._far(weight[rows], coming.take(rows), upper))
        return np.asarray(signs * z)

    def quantiles(self, weight: Ints, coming: Readings, scores: Floats) -> Floats:
        """A line for each normal score: the value that would give it to each coming reading."""
        found = np.full((len(scores), len(weight)), np.nan)
        centre, spread = self.tree.centre[weight], self.tree.spread[weight]
        median = coming.rough_errors(0.0)
        errors = np.array([coming.rough_errors(z) for z in scores.tolist()]) - median
        start = (
            centre + median + np.sign(scores)[:, None] * np.hypot(errors, np.outer(scores, spread))
        )
        if len(weight) > 12 * _PILOT:
            pilots = np.append(np.arange(0, len(weight) - 1, _PILOT), len(weight) - 1)
            misses = self.quantiles(weight[pilots], coming.take(pilots), scores) - start[:, pilots]
            for guesses, miss in zip(
                start, np.nan_to_num(misses / spread[pilots] ** 2), strict=True
            ):
                guesses += spread**2 * np.interp(np.arange(len(weight)), pilots, miss)
        width, areas = np.hypot(spread, coming.detail()), ndtr(-np.abs(scores))[:, None]
        # Where the density is high, an error in the area hardly moves the limit.
        mills = areas / coming.heights((errors + median).T).T + 3 * spread
        sizes = areas * np.maximum(width / mills, 1)
        for places in _in_parts(np.tile(self.sound[weight], len(scores)), _AT_ONCE):
            line, row = np.divmod(places, len(weight))
            first = replace(coming.take(row), values=start[line, row])
            found[line, row] = self._search(
                weight[row], first, scores[line], width[row], sizes[line, row]
            )
        return found

    def _search(
        self, weight: Ints, first: Readings, scores: Floats, width: Floats, sizes: Floats
    ) -> Floats:
        """An upper tail is searched as the lower tail of the mirror image."""
        signs, sought = np.where(scores > 0, -1.0, 1.0), log_ndtr(-np.abs(scores))
        far = np.full(len(weight), math.inf)
        # The density changes over the noise's width, or at a kink over the weight's spread.
        kinked = np.array([len(shape.kinks) > 0 for shape in first.shapes])[first.kinds]
        reach = _TANGENT * np.where(kinked, np.sqrt(width * self.tree.spread[weight]), width)
        last, found = far.copy(), np.zeros((2, len(weight)))

        def tail(x: Floats, rows: Ints) -> Floats:
            area, height = found[:, rows]
            move = np.abs(x - last[rows])
            anew = ~((move < reach[rows]) & (move * height < _TANGENT * area))
            if len(some := rows[anew]):
                coming = replace(first.take(some), values=signs[some] * x[anew])
                found[:, some] = self.tree.tail(weight[some], coming, signs[some], sizes[some])
                last[some] = x[anew]
            area, height = found[:, rows]
            return np.log(np.maximum([area + height * (x - last[rows]), height], 0))

        return signs * solve(tail, sought, signs * first.values, (-far, far), width, 1e-10)

    @cached_property
    def _kinks(self) -> Floats:
        return self.readings.kinks(_MAX_KINKS)

    @cached_property
    def _held_in_order(self) -> Readings:
        """Looking up values in a table is far quicker when they are sorted."""
        return self.readings.take(np.argsort(self.readings.values[: self._held]))

    def _logs(self, anchor: Floats, step: Floats, first: Floats | None = None) -> Floats:
        if first is None:
            first = together(self._held_in_order, anchor, step)
        return running(first, self.readings.take(slice(self._held - 1, None)), anchor, step)

    def _far(self, weight: Ints, coming: Readings, upper: bool) -> Floats:
        """The log of a small area, to which a θ that is otherwise negligible may give the most."""
        distinct, index = np.unique(weight, return_inverse=True)

        def tilted(anchor: Floats, step: Floats, logs: Floats | None = None) -> Floats:
            logs = self._logs(anchor, step)[:, :, distinct] if logs is None else logs
            areas = logs[:, :, index] + log_areas(coming, anchor, step, upper)
            return np.concatenate([logs, areas], axis=2)

        panels = self.lattice.panels
        outer = outer_panels(panels, coming.values - coming.rough_errors(0.0))
        logs = self.lattice.logs.at(np.arange(self.lattice.size)[:, None], distinct)
        logs = tilted(panels.anchor, steps(panels)[0], logs.transpose(0, 2, 1))
        lattice = refine(
            tilted,
            joined(panels, outer),
            np.concatenate([logs, tilted(outer.anchor, steps(outer)[0])]),
            kinks=lambda: np.union1d(self._kinks, coming.kinks(_MAX_KINKS)),
            detail=self._detail,
            negligible=_NEGLIGIBLE,
        )
        return np.asarray(lattice.totals[len(distinct) :] - lattice.totals[index])


def _in_parts(chosen: Bools, size: int) -> list[Ints]:
    places = np.flatnonzero(chosen)
    return [places[start : start + size] for start in range(0, len(places), size)]
