"""The readings' log likelihood, kept at the nodes of panels that cover every possible θ.

A reading costs one density at each node. Only a new panel goes back over all the readings, and
new panels grow rare as the baseline grows.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats
from pivot_predict.stats.engine.quadrature import blocks
from pivot_predict.stats.log.models.posterior import panels
from pivot_predict.stats.log.models.posterior.shape import RowNoise, Shape

Reading = tuple[float, RowNoise]

_MAX_ROUNDS = 200  # of quartering; 4²⁰⁰ is beyond any ratio of widths that occurs
_MAX_PANELS = 20_000
_FEW_PANELS = 200  # are not worth thinning
_THINNED_AT = (64, 512, 4096)  # readings, by which θ has left most earlier panels behind
_CACHED = 20_000  # values at a time, so that arrays stay in the processor's cache
_STEEP = 12.0  # a fall in the log across one panel, beyond which its nodes may miss its top
_FEW_KINKS = 3  # in a panel, which is then cut at them instead of quartered


class Weighed(NamedTuple):
    """A function of θ on the lattice."""

    shares: Floats  # at the nodes, times the panel's width, over the integral
    masses: Floats  # each panel's share of the integral
    errors: Floats  # of each panel, as a share of the integral
    log_integral: float


class Lattice:
    def __init__(self) -> None:
        self._readings: defaultdict[Shape, list[tuple[float, float]]] = defaultdict(list)
        self._ends = -math.inf, math.inf
        self._finest = math.inf  # of the noises' scales
        self._count, self._most_panels = 0, _FEW_PANELS
        # The edges that keep every reading in sight, so that a distant mode can take over.
        self._skeleton = self.edges = np.empty(0)
        self.nodes = self.logs = np.empty((len(panels.NODES), 0))

    def add(self, x: float, noise: RowNoise, ends: tuple[float, float]) -> None:
        """Take in a reading, after which θ lies between these ends."""
        self._finest = min(self._finest, noise.scale * noise.shape.density.scale)
        moved, self._ends = ends != self._ends, ends
        marks = self._unseen(self._skeleton, x, noise)
        if moved or len(marks):
            self._skeleton = self._joined(self._skeleton, marks)
            self._lay(self._joined(self.edges, marks))
        self._readings[noise.shape].append((x, noise.scale))
        self.logs += noise.log_likelihood(x, self.nodes)
        self._count += 1
        if self._count in _THINNED_AT:
            self._most_panels = 1

    def look_at(self, x: float, noise: RowNoise) -> None:
        """Bring a prior, or a reading that has not joined, into sight."""
        self._finest = min(self._finest, noise.scale * noise.shape.density.scale)
        if len(marks := self._unseen(self.edges, x, noise)):
            self.cut(marks)

    def cut(self, points: Floats) -> None:
        edges = self._joined(self.edges, points)
        if len(edges) > len(self.edges):
            self._lay(edges)

    def thin(self) -> None:
        """Start again from the skeleton once drift, typos or priors have doubled the panels."""
        if self._most_panels == 0:
            self._most_panels = max(2 * len(self.edges), _FEW_PANELS)
        elif len(self.edges) > self._most_panels:
            self._lay(self._skeleton)
            self._most_panels = 0

    def resolve(
        self,
        log_function: Callable[[], Floats],
        too_rough: Callable[[Weighed], Bools],
        others: list[Reading],
    ) -> Weighed | None:
        """Cut the panels that are too rough until none is. None if there is no sound integral.

        The function has the kinks of the readings' likelihood, and of that of the `others`.
        """
        for _ in range(_MAX_ROUNDS):
            if len(self.edges) > _MAX_PANELS or not (weighed := self._weigh(log_function())):
                break
            if not (rough := too_rough(weighed)).any():
                return weighed
            self.cut(self._cuts(rough, others))
        return None

    def _weigh(self, logs: Floats) -> Weighed | None:
        tops = logs.max(axis=0)
        top = float(tops.max(initial=-math.inf))
        if top == math.inf:  # a node on a pole: without it the panel is rough, and is cut there
            return self._weigh(np.where(logs == math.inf, -math.inf, logs))
        if not top > -math.inf:
            return None
        shares = np.exp(logs - top) * self.widths
        errors = panels.errors(shares)
        # Between nodes, a parabola rises by under a tenth of its fall across the panel.
        fall = tops - logs.min(axis=0)
        hidden = np.exp(np.minimum(tops - top + 0.1 * fall, 0)) * self.widths
        errors = np.where((fall > _STEEP) & (fall < math.inf), hidden, errors)
        if len(self._slivers):
            shares[:, self._slivers] = _beside_pole(shares[:, self._slivers])
            errors[self._slivers] = 0
        masses = panels.WEIGHTS @ shares
        if not (total := float(masses.sum())) > 0:  # too steep for floating point
            return None
        return Weighed(shares / total, masses / total, errors / total, top + math.log(total))

    def _least_width(self, theta: Floats) -> Floats:
        """Below this, rounding would blur a node's distance from its panel's edge."""
        return np.asarray(1e-11 * np.abs(theta) + 1e-10 * self._finest)

    def _unseen(self, edges: Floats, x: float, noise: RowNoise) -> Floats:
        """Those of the reading's marks that lie in too wide a panel, or in none."""
        marks = x - noise.scale * noise.shape.marks
        padded = np.concatenate([self._ends[:1], edges, self._ends[1:]])
        place = edges.searchsorted(marks)
        unseen = padded[place + 1] - padded[place] > noise.scale * noise.shape.widest
        return np.asarray(marks[unseen]) if len(edges) else marks

    def _joined(self, edges: Floats, points: Floats) -> Floats:
        """Edges and points between the ends, with those ends, and no two a rounding apart."""
        lower, upper = self._ends
        both = np.sort(np.concatenate([edges, points, self._ends]).clip(lower, upper))
        both = both[np.isfinite(both)]
        apart = np.append(True, both[1:] - both[:-1] > self._least_width(both[1:]) / 100)
        return np.append(both[apart][: max(apart.sum() - 1, 1)], both[-1])

    def _lay(self, edges: Floats) -> None:
        """Move to these edges. Panels that stay keep their values."""
        old, self.edges = self.edges, edges
        self.widths = edges[1:] - edges[:-1]
        self.nodes = panels.nodes_between(edges[:-1], edges[1:])
        self._slivers = np.flatnonzero(self.widths < self._least_width(edges[1:]))
        logs, new = np.empty(self.nodes.shape), np.ones(len(self.widths), bool)
        if len(old):
            place = np.minimum(old.searchsorted(edges[:-1]), len(old) - 2)
            new = (old[place] != edges[:-1]) | (old[place + 1] != edges[1:])
            logs = self.logs.take(place, axis=1)
        logs[:, new] = self._log_likelihood(self.nodes[:, new].ravel()).reshape(len(logs), -1)
        self.logs = logs

    def _log_likelihood(self, theta: Floats) -> Floats:
        total = np.zeros(len(theta))
        for shape, readings in self._readings.items() if len(theta) else ():
            x, scales = np.array(readings).T[:, :, None]
            for some in blocks(len(x), _CACHED // len(theta) + 1):
                total += shape.density.logpdf((x[some] - theta) / scales[some]).sum(axis=0)
        return total

    def _cuts(self, rough: Bools, others: list[Reading]) -> Floats:
        """A rough panel is cut at its kinks if it has few, and otherwise into quarters."""
        lower, upper = self.edges[:-1][rough], self.edges[1:][rough]
        places = [x - noise.scale * noise.shape.kinks for x, noise in others]
        for shape, readings in self._readings.items():
            if len(shape.kinks):
                x, scales = np.array(readings).T[:, :, None]
                places.append((x - scales * shape.kinks).ravel())
        kinks = np.concatenate([[], *places])
        kinks = np.unique(kinks[(kinks > lower[0]) & (kinks < upper[-1])])
        margin = self._least_width(upper) / 50
        first, stop = kinks.searchsorted(lower + margin), kinks.searchsorted(upper - margin)
        few = (stop > first) & (stop - first <= _FEW_KINKS)
        chosen = np.minimum(first[few] + np.arange(_FEW_KINKS)[:, None], stop[few] - 1)
        return np.append(kinks[chosen], panels.quarters(lower[~few], upper[~few]))


def _beside_pole(shares: Floats) -> Floats:
    """The mean over panels too narrow to cut. Beside a pole, it is that of c · distance^−α."""
    middle, (far, near) = shares[len(shares) // 2], np.sort(shares[[0, -1]], axis=0)
    power = np.nan_to_num(np.log2(middle / far)).clip(0, 0.999)
    at_pole = near > middle * 100**power  # a panel further off rises far less at its near end
    return np.where(at_pole, middle * 0.5**power / (1 - power), panels.WEIGHTS @ shares)
