"""One set of panels in θ, fine enough for many weights at once.

A running log has one weight for each length of its baseline. On shared nodes, each is the one
before it times a single likelihood. Arrays here run over panels, nodes and weights, in that order.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.densities.base import Landmarks
from pivot_predict.stats.engine.panels import Panels, binned, span, stretches
from pivot_predict.stats.engine.quadrature import blocks, nodes
from pivot_predict.stats.log.shaped.likelihood import CACHED
from pivot_predict.stats.log.shaped.readings import Readings
from pivot_predict.stats.log.shaped.shapes import Intervals

ORDER = 16
# Chebyshev points drawn in a hair: off a pole at a panel's end, yet with no room to hide a kink.
POINTS = chebyshev.chebpts2(ORDER) * (1 - 2e-5)
TO_SERIES = np.linalg.inv(chebyshev.chebvander(POINTS, ORDER - 1))
# The integral over a panel, and two measures of its error that are about right for a kink.
RULE = np.vstack(
    [[0 if k % 2 else 1 / (1 - k * k) for k in range(ORDER)] @ TO_SERIES, TO_SERIES[-2:] / 25]
)

TOLERANCE = 4e-10  # of the mean of θ, in widths of the noise
MAX_ROUNDS = 50
MAX_VALUES = 12_000_000
_RUNGS = np.array([0, 1.2, 3, 6, 40, 1e3, 1e6, 1e10, np.inf])
_SLIGHT = 3  # times the allowed error, which halving a panel is likely to mend
_HALVES = np.array([1 / 2, 1, 1, 1, 1, 1])
_THIRDS = np.array([1 / 3, 2 / 3, 1, 1, 1, 1])
_GRADED = np.array([1 / 6, 0.6, 1, 1, 1, 1])  # towards the anchor, where any singularity is
_FEW_READINGS, _FEW_KINKS = 40, 300
_ROUNDING = 2e-13  # what a tabulated density leaves in a log, per unit of its size
_LEAST_LOG_WEIGHT = -1e8

LogWeights = Callable[[Floats, Floats], Floats]
"""(anchor, step) -> the log of each weight at θ = anchor + step."""


class Logs(NamedTuple):
    """Those of the weights at the nodes, left in the large arrays in which they were found."""

    parts: list[Floats]
    part: Ints  # for each panel
    place: Ints  # in its part

    def of(self, panel: int) -> Floats:
        return np.asarray(self.parts[self.part[panel]][self.place[panel]])

    def at(self, panels: Ints, weights: Ints | int) -> Floats:
        """A line of nodes for each pair of panel and weight."""
        panels, weights = np.broadcast_arrays(panels, weights)
        found, part = np.empty((*panels.shape, ORDER)), self.part[panels]
        for number, logs in enumerate(self.parts):
            some = part == number
            found[some] = logs[self.place[panels[some]], :, weights[some]]
        return found


class Lattice(NamedTuple):
    panels: Panels
    logs: Logs
    totals: Floats  # the log of each weight's integral; NaN if it cannot be vouched for
    shares: Floats  # of that integral, in each panel

    @property
    def size(self) -> int:
        return len(self.panels.row)

    def peaks(self) -> tuple[Floats, Floats]:
        """Roughly where each weight lies, and how far it spreads."""
        return _peaks(self.panels, self.shares)


def steps(panels: Panels) -> tuple[Floats, Floats]:
    """Each node's step from its anchor, and the length of line per unit of the rule."""
    step, stretch = nodes(panels, (POINTS[:, None] + 1) / 2)
    return step.T, stretch.T


def first_panels(
    readings: Readings, least: int, rooms: list[Intervals], peak: tuple[float, float] | None
) -> Panels:
    """Panels over all the room for θ, for weights that take in `least` or more of the readings.

    They are laid from each wall, from the last weight's `peak`, and from each cluster of readings,
    so that a mode which is nothing now is noticed if later readings raise it.
    """
    walls = np.unique([end for room in rooms for ends in room for end in ends])
    lower, upper, walls = walls[0], walls[-1], walls[np.isfinite(walls)]
    sample = readings
    if len(readings) > _FEW_READINGS:
        ranks = (np.array([0.1, 0.3, 0.5, 0.7, 0.9]) * len(readings)).astype(np.intp)
        sample = readings.take(np.argsort(readings.values)[ranks])
    places, widths, breadth, tail = [], [], 0.0, math.inf
    for shape, some in sample.by_shape():
        marks, scales = shape.density.landmarks, sample.scales[some, None]
        places.append((sample.values[some, None] - scales * marks.points).ravel())
        widths.append((scales * marks.widths).ravel())
    for shape, some in readings.by_shape():
        breadth = max(breadth, shape.density.scale * readings.scales[some].max())
        tail = min(tail, shape.density.tail_index)
    points, sizes = binned(np.concatenate(places), 2 * np.concatenate(widths))
    if peak:
        apart = np.abs(points - peak[0]) > 2 * sizes
        points, sizes = np.append(points[apart], peak[0]), np.append(sizes[apart], peak[1])
    inside = (points > lower) & (points < upper) & ~np.isin(points, walls)
    points = np.append(points[inside], walls)[None]
    sizes = np.append(sizes[inside], np.full(len(walls), readings.detail().min()))[None]
    low, high = span(points, breadth + np.ptp(readings.values), (tail + 1) * least - 1)
    row, anchor, arm, near, far = stretches(
        Landmarks(points, sizes, np.arange(points.size) >= inside.sum()),
        readings.kinks(_FEW_KINKS)[None] if len(readings) <= _FEW_READINGS else None,
        np.maximum(low, lower),
        np.minimum(high, upper),
        _RUNGS,
    )
    return Panels(row, anchor, arm, *np.arcsinh(np.sqrt([near, far] / np.abs(arm))))


def outer_panels(panels: Panels, points: Floats) -> Panels:
    """One more panel at each end, which together reach well beyond the points."""
    edges = panels.edges()
    ends = np.array([edges.min(), edges.max()])
    arm = np.ptp(ends) * np.array([-1.0, 1.0])
    reach = 4 * np.abs(points - ends.mean()).max() / arm[1]
    return Panels(np.zeros(2, np.intp), ends, arm, np.zeros(2), np.full(2, math.asinh(reach**0.5)))


def joined(one: Panels, other: Panels) -> Panels:
    return Panels._make(map(np.append, one, other))


def refine(
    log_weights: LogWeights,
    panels: Panels,
    logs: Floats,
    *,
    kinks: Callable[[], Floats],
    detail: float,
    negligible: float,
) -> Lattice:
    """Split panels until each weight is resolved wherever its share is not `negligible`.

    An error in a weight only moves θ within that weight's spread, so a narrow weight needs less
    relative accuracy. That is what keeps the work in bounds when each reading adds kinks.
    """
    measures = _measure(panels, logs)
    parts, kept = [logs], np.array([np.zeros(len(logs), np.intp), np.arange(len(logs))])
    for rounds_left in range(MAX_ROUNDS, -1, -1):
        masses, errors, hidden = measures
        top = masses.max(axis=0)
        shares = exponentiated(masses - top)
        total = shares.sum(axis=0)
        totals, shares = top + np.log(total), shares / total
        narrowness = np.clip(detail / _peaks(panels, shares)[1], 0.2, 1000)
        # The first few weights have too few kinks for the errors at them to cancel.
        allowed = TOLERANCE * narrowness * np.clip(narrowness / 4, 0.25, 1)
        allowed += _ROUNDING * np.abs(totals)
        # Errors add like random ones. A wide weight's tails shape the limits, so count for more.
        root = np.sqrt(shares)
        excess = errors * np.minimum(root, 12 * shares + root / narrowness) / allowed
        excess *= shares > negligible
        rough = (excess > 1) | (hidden > totals + math.log(negligible))
        totals[~(np.isfinite(totals) & (totals > _LEAST_LOG_WEIGHT))] = np.nan
        split = (rough & ~np.isnan(totals)).any(axis=1)
        if not (split.any() and rounds_left and rough.size * ORDER < MAX_VALUES):
            break
        finer = _split(
            panels.take(np.flatnonzero(split)), kinks(), excess[split].max(axis=1) < _SLIGHT
        )
        logs = log_weights(finer.anchor, steps(finer)[0])
        whole = np.flatnonzero(~split)
        panels = joined(panels.take(whole), finer)
        measures = np.hstack([measures[:, whole], _measure(finer, logs)])
        kept = np.hstack([kept[:, whole], [np.full(len(logs), len(parts)), np.arange(len(logs))]])
        parts.append(logs)
    totals[rough.any(axis=0)] = np.nan
    return Lattice(panels, Logs(parts, *kept), totals, shares)


def _measure(panels: Panels, logs: Floats) -> Floats:
    """Each panel's log mass, its relative error, and the log mass that a peak could be hiding."""
    count, _, weights = logs.shape
    top, fall = np.empty((2, count, weights))
    rules, sums = RULE * steps(panels)[1][:, None, :], np.empty((count, len(RULE), weights))
    for part in blocks(count, CACHED // logs[0].size):
        values = logs[part] - np.maximum(logs[part].max(axis=1, out=top[part]), -1e300)[:, None]
        fall[part] = -values.min(axis=1)
        np.matmul(rules[part], exponentiated(values), out=sums[part])
    mass = np.log(sums[:, 0]) + top
    error = (np.abs(sums[:, 1]) + np.abs(sums[:, 2])) / sums[:, 0]
    peaked = (fall > 30) & (top > np.maximum(logs[:, 0], logs[:, -1]) + 1e-3)
    return np.array([mass, error, np.where(peaked, mass + 0.15 * np.minimum(fall, 1e9), -np.inf)])


def exponentiated(logs: Floats) -> Floats:
    """In place, and held clear of underflow, which is ten times slower."""
    return np.exp(logs.clip(-200, np.inf, out=logs), out=logs)


def _peaks(panels: Panels, shares: Floats) -> tuple[Floats, Floats]:
    lower, upper = panels.edges()
    middle = (lower + upper) / 2
    peak = middle[shares.argmax(axis=0)]
    # The mean root of the distance exists even where the mean distance does not.
    distance = np.abs(middle[:, None] - peak) + (upper - lower)[:, None] / 4
    return peak, np.einsum("pw,pw->w", shares, np.sqrt(distance)) ** 2


def _split(panels: Panels, kinks: Floats, slight: Bools) -> Panels:
    """At its kinks, if a panel has only a few, and otherwise in three, or two if that may do."""
    row, anchor, arm, start, end = (each[:, None] for each in panels)
    fractions = np.where(slight[:, None], _HALVES, np.where(start == 0, _GRADED, _THIRDS))
    if len(kinks):
        lower, upper = panels.edges()
        margin = 1e-6 * (upper - lower)
        first, last = np.searchsorted(kinks, [lower + margin, upper - margin])[:, :, None]
        index = first + np.arange(len(_THIRDS))
        u = np.arcsinh(np.sqrt((kinks.take(index, mode="clip") - anchor) / arm))
        at_kinks = np.where(index < last, (u - start) / (end - start), 1)
        inside = ((at_kinks > 1e-7) & (at_kinks <= 1)).all(axis=1, keepdims=True)
        few = (last > first) & (last - first < len(_THIRDS)) & inside
        fractions = np.where(few, np.sort(at_kinks, axis=1), fractions)
    edges = np.hstack([start, start * (1 - fractions) + end * fractions])
    parent, _ = index = np.nonzero(edges[:, 1:] > edges[:, :-1])
    return Panels(
        row[parent, 0], anchor[parent, 0], arm[parent, 0], edges[:, :-1][index], edges[:, 1:][index]
    )
