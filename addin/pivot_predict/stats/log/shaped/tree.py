"""The next reading's tail area ∫ w(θ) · F(x − θ) dθ, for many weights w and many x.

A weight may need thousands of nodes, but F is mostly smooth across it. So neighbouring panels are
gathered into cells, and those into larger ones, each with a short rule that is exact for w times
any polynomial of low degree. An integral starts from the largest cell, and opens only those on
which F is not such a polynomial.
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.engine.panels import Panels
from pivot_predict.stats.engine.quadrature import blocks
from pivot_predict.stats.log.shaped.lattice import (
    ORDER,
    POINTS,
    RULE,
    TO_SERIES,
    Lattice,
    exponentiated,
    steps,
)
from pivot_predict.stats.log.shaped.likelihood import CACHED
from pivot_predict.stats.log.shaped.products import product
from pivot_predict.stats.log.shaped.readings import Readings

TOLERANCE = 2e-10
MAX_DEPTH, MAX_SPLITS = 30, 2000  # splits within a panel, and for one integral in one round
_FAN, _DEGREE = 4, 11
_BRANCHES = np.arange(_FAN)
_POINTS = chebyshev.chebpts2(_DEGREE + 1)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_POINTS, _DEGREE))
_TO_SLOPES = chebyshev.chebval(_POINTS, chebyshev.chebder(_TO_SERIES))
_FEW = 1200  # cells, which take less time to sum than the larger ones take to try
_NARROW = 1e-4  # of the noise's width: across a smaller cell, F's slope is lost in rounding
_QUARTERS = np.linspace(-1, 1, _FAN + 1)
_GRADING = 1 / 8  # of the panel, for the parts beside a kink, which may be a singularity


class _Cells(NamedTuple):
    nodes: Floats  # cells × nodes
    rules: Floats  # cells × weights × nodes
    masses: Floats  # cells × weights


class Tree:
    def __init__(self, lattice: Lattice, negligible: float) -> None:
        self._negligible = negligible
        sound = ~np.isnan(lattice.totals)
        lower, upper = lattice.panels.edges()
        used = np.flatnonzero(((lattice.shares > negligible) & sound).any(axis=1))
        used = used[np.argsort(lower[used] + upper[used])]
        self._panels = lattice.panels.take(used)
        step, stretch = steps(self._panels)
        self._logs, self._totals, self._used = lattice.logs, lattice.totals, used
        self._masses = masses = lattice.shares[used]
        nodes, ends = self._panels.anchor[:, None] + step, np.array([lower[used], upper[used]]).T
        rules = np.empty(0)
        self._levels: list[_Cells] = []
        while len(nodes) > 1 or not self._levels:
            firsts = np.arange(0, len(nodes), _FAN)
            low, high = (
                np.minimum.reduceat(ends[:, 0], firsts),
                np.maximum.reduceat(ends[:, 1], firsts),
            )
            middle, half = (high + low)[:, None] / 2, np.maximum(high - low, 1e-300)[:, None] / 2
            t = (nodes - middle.repeat(_FAN, 0)[: len(nodes)]) / half.repeat(_FAN, 0)[: len(nodes)]
            basis = np.asarray(chebyshev.chebvander(np.clip(t, -1, 1), _DEGREE) @ _TO_SERIES, float)
            if self._levels:
                rules = _gathered(basis, rules)
            else:
                rules = self._smallest(basis * (RULE[0] * stretch)[:, :, None])
            nodes, ends = middle + half * _POINTS, np.array([low, high]).T
            masses = np.add.reduceat(masses, firsts)
            self._levels.insert(0, _Cells(nodes, rules.transpose(0, 2, 1).copy(), masses))
        self.ends: Floats = ends[0]
        peak, spread = lattice.peaks()
        offsets = nodes.T - peak
        shift, square = (rules[0] * offsets).sum(axis=0), (rules[0] * offsets**2).sum(axis=0)
        compact = (square > shift**2) & (square < (4 * spread) ** 2)
        self.centre: Floats = np.where(compact, peak + shift, peak)
        self.spread: Floats = np.where(compact, np.sqrt(square - shift**2), spread)

    def _smallest(self, basis: Floats) -> Floats:
        """The rules of the cells that hold panels, a few at a time so as to stay in the cache."""
        rules, cell_values = [], _FAN * ORDER * len(self._totals)
        for part in blocks(len(basis), _FAN * max(CACHED // cell_values, 1)):
            logs = np.array([self._logs.of(panel) for panel in self._used[part].tolist()])
            logs -= self._totals
            rules.append(_gathered(basis[part], exponentiated(logs)))
        return np.concatenate(rules)

    def tail(self, weight: Ints, coming: Readings, signs: Floats, size: Floats | None) -> Floats:
        """Two rows: the area below each coming reading (above, for the sign −1), and the density.

        Errors are relative to `size`. Without it they are to the area, and the density is 0.
        """
        sums = _Sums(len(weight), size, self._negligible)
        masses = [*(cells.masses for cells in self._levels), self._masses]
        top = sum(len(finer) * len(weight) <= _FEW for finer in masses[1:])
        query, cell = np.nonzero(masses[top].T[weight] > self._negligible)
        for cells, finer in zip(self._levels[top:], masses[top + 1 :], strict=True):
            own, which = coming.take(query), weight[query]
            errors = own.values[:, None] - cells.nodes[cell]
            areas, rules = own.areas(errors, signs[query]), cells.rules[cell, which]
            doubt = (
                np.abs(product(_TO_SERIES[-2:], areas.T)).sum(axis=0) * cells.masses[cell, which]
            )
            rough = sums.enter(query, rules, areas, doubt)
            if size is not None:
                half = (errors[:, 0] - errors[:, -1]) / 2
                heights = product(_TO_SLOPES.T, areas.T).T * (-signs[query] / half)[:, None]
                if (narrow := (half < _NARROW * own.detail()) & ~rough).any():
                    heights[narrow] = own.take(narrow).heights(errors[narrow])
                sums.add_heights(query, rules, heights, rough)
            query, cell = query[rough].repeat(_FAN), (_FAN * cell[rough, None] + _BRANCHES).ravel()
            held = (cell < len(finer)) & (
                finer[np.minimum(cell, len(finer) - 1), weight[query]] > self._negligible
            )
            query, cell = query[held], cell[held]
            if not len(query):
                return sums.found
        panels = self._panels.take(cell)
        step, stretch = steps(panels)
        logs = self._logs.at(self._used[cell], weight[query]) - self._totals[weight[query], None]
        weights = exponentiated(logs) * stretch
        for _ in range(MAX_DEPTH):
            own = coming.take(query)
            errors = (own.values - panels.anchor)[:, None] - step
            areas = own.areas(errors, signs[query])
            change = weights * (areas - areas[:, ORDER // 2, None])
            doubt = 5 * np.abs(product(RULE[1:], change.T)).sum(axis=0)
            rough = sums.enter(query, rules := weights * RULE[0], areas, doubt)
            if size is not None:
                sums.add_heights(query, rules, own.heights(errors), rough)
            hopeless = np.bincount(query[rough], minlength=len(weight)) > MAX_SPLITS
            sums.found[:, hopeless] = np.nan
            if not (rough := rough & ~hopeless[query]).any():
                return sums.found
            query, panels = query[rough], panels.take(np.flatnonzero(rough))
            own = coming.take(query)
            kinks = own.values - own.nearest_kinks(errors[rough, ORDER // 2])
            query, panels, weights = _parts(query, panels, weights[rough], kinks)
            step = steps(panels)[0]
        sums.found[:, query] = np.nan
        return sums.found


class _Sums:
    """The integrals so far."""

    def __init__(self, count: int, size: Floats | None, negligible: float) -> None:
        self.found, self._size, self._negligible = np.zeros((2, count)), size, negligible

    def enter(self, query: Ints, rules: Floats, areas: Floats, doubt: Floats) -> Bools:
        """Add the cells whose doubt is slight, and return the others."""
        count, parts = self.found.shape[1], np.einsum("cn,cn->c", rules, areas)
        size = self._size
        if size is None:
            size = self.found[0] + np.bincount(query, np.maximum(parts - 30 * doubt, 0), count)
        rough: Bools = doubt > TOLERANCE * size[query] + self._negligible
        self.found[0] += np.bincount(query, np.where(rough, 0, parts), count)
        return rough

    def add_heights(self, query: Ints, rules: Floats, heights: Floats, rough: Bools) -> None:
        parts = np.where(rough, 0, np.einsum("cn,cn->c", rules, heights))
        self.found[1] += np.bincount(query, parts, self.found.shape[1])


def _gathered(basis: Floats, rules: Floats) -> Floats:
    """Each run of neighbours' rules, moved to the nodes of the cell that holds them."""
    whole, size, weights = len(rules) // _FAN, _FAN * rules.shape[1], rules.shape[2]
    basis, rules = basis.reshape(-1, len(_POINTS)), rules.reshape(-1, weights)
    moved, end = np.empty((-(-len(rules) // size), len(_POINTS), weights)), whole * size
    bases = basis[:end].reshape(whole, size, len(_POINTS)).transpose(0, 2, 1)
    moved[:whole] = product(bases, rules[:end].reshape(whole, size, weights))
    moved[whole:] = product(basis[end:].T, rules[end:])
    return moved


def _parts(
    query: Ints, panels: Panels, weights: Floats, kinks: Floats
) -> tuple[Ints, Panels, Floats]:
    """Each panel in quarters, or cut at F's kink if it holds that, with the weight interpolated."""
    row, anchor, arm, start, end = panels
    middle, half = (start + end) / 2, (end - start) / 2
    kink = ((np.arcsinh(np.sqrt((kinks - anchor) / arm)) - middle) / half)[:, None]
    around = np.clip(kink + _QUARTERS * [0, 4 * _GRADING, 0, 4 * _GRADING, 0], -1, 1)
    around[:, 0], around[:, -1] = -1, 1
    edges = np.where(np.abs(kink) < 1 + _GRADING, around, _QUARTERS)
    parent, _ = index = np.nonzero(edges[:, 1:] > edges[:, :-1] + 1e-13)
    low, high = edges[:, :-1][index], edges[:, 1:][index]
    points = (low + high) / 2 + (high - low) / 2 * POINTS[:, None]
    series = product(TO_SERIES, weights.T)[:, parent]
    weights = (chebyshev.chebval(points, series, tensor=False) * (high - low) / 2).T
    ends = middle[parent] + half[parent] * np.array([low, high])
    return query[parent], Panels(row[parent], anchor[parent], arm[parent], *ends), weights
