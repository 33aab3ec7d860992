"""The posterior of the true value θ, and from it the next reading's distribution, row by row.

θ has the weight prior(θ) · Π fᵢ(xᵢ − θ)^weight, and the next reading has the distribution function
∫ p(θ) · F(x − θ) dθ. `stats.engine` gives the same to ten digits, but starts afresh for each row.

Limits are good to 10⁻⁶ of their width. There are three errors, each held below that:

- p(θ) is a polynomial on each panel of a `Lattice`. On every row, a panel is cut if its estimated
  error, times the leverage that it has on a limit, is over the tolerance.
- F is a polynomial on each panel of the noise's `AreaTable`. The integral is split at the edges of
  both, so that Gauss's rule meets no kink of either.
- Newton's method, started from the previous row's limits, stops when its next step would be small.

Between two equal modes far apart, F is level to the last digit, and any point there is a median.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy.special import ndtri_exp

from pivot_predict.stats.arrays import Bools, Floats
from pivot_predict.stats.densities.base import quiet
from pivot_predict.stats.log.models.posterior import panels
from pivot_predict.stats.log.models.posterior.lattice import Lattice, Reading, Weighed
from pivot_predict.stats.log.models.posterior.shape import Intervals, RowNoise

TOLERANCE = 2e-7  # of the limits' width
# A panel's estimate is of its worst point. Its integral errs some fifty times less, as measured.
_PANEL_TOLERANCE = 10 * TOLERANCE
_FAR_TOLERANCE = 1e-5  # of the tail area of a reading far beyond the limits, for each panel
_MAX_STEPS = 200

_GAUSS_NODES, _GAUSS_WEIGHTS = (leggauss(5)[0] + 1) / 2, leggauss(5)[1] / 2
_BLEND = np.array([1 - _GAUSS_NODES, _GAUSS_NODES])
_ANYWHERE: Intervals = [(-math.inf, math.inf)]
_BODY = np.array([0.16, 0.5, 0.84])
_normal_score = NormalDist().inv_cdf


class RunningPosterior:
    """The readings so far. `probabilities` are those of the quantiles wanted on every row."""

    def __init__(self, probabilities: Sequence[float]) -> None:
        self.probabilities = list(probabilities)
        self.least_tail = min(0.001, *(min(p, 1 - p) for p in probabilities))
        self.lattice = Lattice()
        self.reference = math.nan  # θ is kept as an offset from this: readings may be near 1e7
        self.corrections = [0.0] * len(probabilities)  # to the last row's first guesses, in widths
        self._room = _ANYWHERE
        self._poles: list[tuple[float, float]] = []  # the θ and α of those at the room's ends
        self._empty = True

    @quiet
    def add(self, x: float, noise: RowNoise) -> bool:
        """False, with nothing changed, if the noise and the readings so far rule x out."""
        if self._empty:
            self.reference, self.lattice = x, Lattice()
        x -= self.reference
        if not (room := self.narrowed(self._room, x, noise)):
            return False
        self._poles = self._poles_at_ends(room, x, noise)
        self.lattice.add(x, noise, (room[0][0], room[-1][1]))
        if len(room) > 1 and room != self._room:
            self.lattice.cut(np.ravel(room))
        self._room, self._empty = room, False
        return True

    @quiet
    def predict(
        self,
        noise: RowNoise,
        weight: float = 1.0,
        prior: Reading | None = None,
        likely: float = math.nan,
    ) -> "PosteriorPrediction | None":
        """The next reading, which has this noise; None if it has no distribution.

        The readings' likelihood is raised to `weight`. Under a prior, θ = target + its noise.
        The `likely` reading changes no limit, but its score then comes at little cost.
        """
        room, poles = self._room, self._poles
        if prior is None and self._empty:
            return None
        if self._empty and prior:
            self.reference, self.lattice = prior[0], Lattice()
        else:
            self.lattice.thin()
        if prior:  # which weighs on θ as one more reading would, were its noise mirrored
            prior = prior[0] - self.reference, RowNoise(prior[1].shape.mirrored, prior[1].scale)
            if not (room := self.narrowed(room, *prior)):
                return None
            poles = self._poles_at_ends(room, *prior)
            self.lattice.look_at(*prior)
            if room != self._room:
                self.lattice.cut(np.ravel(room))
        for end in (room[0][0], room[-1][1]) if len(poles) > 1 else ():
            if sum(power for theta, power in poles if self._same(theta, end)) > 0.999:
                return None  # ∫ distance^−α diverges from α = 1, as for two arcsines
        prediction = PosteriorPrediction(self, noise, weight, prior, room, likely - self.reference)
        return prediction if prediction.quantiles else None

    def narrowed(self, room: Intervals, x: float, noise: RowNoise) -> Intervals:
        """What a reading leaves of the room, but for slivers that rounding alone could open."""
        if noise.shape.support == _ANYWHERE:
            return room
        return [
            (lower, upper)
            for a, b in room
            for c, d in noise.room(x)
            if (lower := max(a, c)) < (upper := min(b, d)) and not self._same(lower, upper, x)
        ]

    def _same(self, one: float, other: float, x: float = 0.0) -> bool:
        size = abs(self.reference) + abs(x) + min(abs(one), abs(other))
        return abs(one - other) <= 4 * math.ulp(size) < math.inf

    def _poles_at_ends(
        self, room: Intervals, x: float, noise: RowNoise
    ) -> list[tuple[float, float]]:
        poles = self._poles + [(x - noise.scale * end, power) for end, power in noise.shape.poles]
        ends = room[0][0], room[-1][1]
        return [pole for pole in poles if any(self._same(pole[0], end) for end in ends)]


class PosteriorPrediction:
    """One row's limits and score. Ask for `z` before the next reading is added."""

    def __init__(
        self,
        posterior: RunningPosterior,
        noise: RowNoise,
        weight: float,
        prior: Reading | None,
        room: Intervals,
        likely: float,
    ) -> None:
        self._posterior, self._lattice, self._room = posterior, posterior.lattice, room
        self._noise, self._weight, self._priors = noise, weight, [prior] if prior else []
        table = noise.shape.table
        scores = [-2, 0, 2, *map(_normal_score, posterior.probabilities)]
        low, median, high, *errors = np.interp(scores, table.scores, table.errors).tolist()
        self._noise_width = noise.scale * (high - low)
        self.quantiles: list[float] = []
        if not (weighed := self._lattice.resolve(self._log_weight, self._too_rough, self._priors)):
            return
        self._keep(weighed)
        self.centre = posterior.reference + self._centre
        # The first guesses add the noise's and θ's spreads as if both were normal.
        guesses = [
            self._centre
            + noise.scale * median
            + math.copysign(math.hypot(noise.scale * (error - median), z * self._spread), z)
            for z, error in zip(scores[3:], errors, strict=True)
        ]
        width = self._width
        starts = [x + width * more for x, more in zip(guesses, posterior.corrections, strict=True)]
        self._area_below: dict[float, float] = {}
        if found := self._search(starts, [] if math.isnan(likely) else [likely]):
            posterior.corrections = [(x - g) / width for x, g in zip(found, guesses, strict=True)]
            self.quantiles = [posterior.reference + x for x in found]

    @quiet
    def z(self, x: float) -> float:
        """The normal score of a reading; ±inf if it is ruled out."""
        x -= self._posterior.reference
        below = self._area_below.get(x) or self._tails([x], [False], self._noise)[0][0]
        area, upper = min(below, 1 - below), below > 0.5
        if not self._posterior.narrowed(self._room, x, self._noise):
            score = -math.inf
        elif area > self._posterior.least_tail / 10:
            score = _normal_score(area)
        else:
            score = float(ndtri_exp(self._far_log_area(x, upper)))
        return -score if upper else score

    def areas(self, x: Floats, upper: Bools, noise: RowNoise) -> Floats:
        """Below each x, or above it, for a reading with another noise."""
        offsets = x - self._posterior.reference
        return np.array(self._tails(offsets.tolist(), upper.tolist(), noise)[0])

    def _log_weight(self) -> Floats:
        logs = self._weight * self._lattice.logs
        for target, noise in self._priors:
            logs += noise.log_likelihood(target, self._lattice.nodes)
        return logs

    def _too_rough(self, weighed: Weighed) -> Bools:
        """Which panels could move a limit by the tolerance. Notes θ's centre and spread too.

        Misplaced mass moves a limit by its distance from the centre while that is small. Further
        out it counts for exponentially more, but never for more than its share of the tail area.
        """
        lattice = self._lattice
        low, centre, high = np.interp(_BODY, weighed.masses.cumsum(), lattice.edges[1:]).tolist()
        self._centre, self._spread = centre, (high - low) / 2
        self._width = math.hypot(self._noise_width, 4 * self._spread)
        distance = (np.abs(lattice.nodes[4] - centre) + lattice.widths + self._spread) / self._width
        leverage = np.minimum(distance * np.exp(5 * distance), 1 / self._posterior.least_tail)
        return np.asarray(weighed.errors * leverage > _PANEL_TOLERANCE)

    def _keep(self, weighed: Weighed) -> None:
        """Hold on to the stretch of panels that has all the weight that a limit can feel."""
        felt = (weighed.masses > 1e-8 * self._posterior.least_tail).nonzero()[0]
        first, stop = felt[0], felt[-1] + 1
        shares = weighed.shares[:, first:stop]
        self._edges, self._log_total = self._lattice.edges[first : stop + 1], weighed.log_integral
        self._density = panels.polynomials(panels.TO_POWERS @ shares)
        self._detail = 1 / float((weighed.masses / self._lattice.widths).max())
        # Unless tails are heavy, the mean and SD foretell the limits far better than quantiles do.
        offsets = self._lattice.nodes[:, first:stop] - self._centre
        moments = panels.WEIGHTS[:, None] * shares * offsets
        mean, square = float(moments.sum()), float(np.vdot(moments, offsets))
        if mean**2 < square < (3 * self._detail) ** 2:
            self._centre, self._spread = self._centre + mean, math.sqrt(square - mean**2)

    def _tails(
        self, x: list[float], upper: list[bool], noise: RowNoise
    ) -> tuple[list[float], list[float]]:
        """The area below each x, or above it, and the density there."""
        table, scale, edges = noise.shape.table, noise.scale, self._edges
        points = np.array(x)
        cuts = np.empty((len(x), len(edges) + len(table.edges)))
        cuts[:, : len(edges)] = edges
        cuts[:, len(edges) :] = points[:, None] - scale * table.edges[::-1]
        cuts.sort(kind="stable")
        lower, higher = cuts[:, :-1], cuts[:, 1:]
        row, piece = ((lower >= edges[0]) & (higher <= edges[-1])).nonzero()
        ends = np.array([lower[row, piece], higher[row, piece]])
        # Each piece lies within one panel of θ and one of the error: find where, in both.
        theta = np.interp(ends, edges, np.arange(float(len(edges))))
        errors = (points[row] - ends) / scale
        panel = table.edges[1:-1].searchsorted((errors[0] + errors[1]) / 2)
        within = np.interp(errors, table.edges, table.places)
        within = np.minimum(np.maximum(within, panel), panel + 1)  # whatever the rounding
        masses = self._density(theta.T @ _BLEND) * _GAUSS_WEIGHTS * (theta[1] - theta[0])[:, None]
        values = table.curves(within.T @ _BLEND)
        values[..., 0] += ((panel >= table.middle) - np.array(upper, float)[row])[:, None]
        pieces = np.einsum("pn,pnv->vp", masses, values)
        areas, slopes = np.add.reduceat(pieces, row.searchsorted(range(len(x))), axis=1)
        return np.abs(areas).tolist(), (slopes / scale).tolist()

    def _search(self, x: list[float], readings: list[float]) -> list[float]:
        """Newton's method on the log of each tail area, kept within a bracket; [] if it fails."""
        probabilities, centre, width = self._posterior.probabilities, self._centre, self._width
        noise, errors = self._noise, self._noise.shape.table.edges
        reach = [float(self._edges[end] + noise.scale * errors[end]) for end in (0, -1)]
        brackets = [reach.copy() for _ in x]
        # A step leaves an error of about step² / detail: the density is no rougher than θ's.
        close = max(TOLERANCE * width, math.sqrt(TOLERANCE * width * min(self._detail, width)) / 4)
        pending = list(range(len(x)))
        for turn in range(_MAX_STEPS):
            upper = [probabilities[i] > 0.5 for i in pending]
            points = [x[i] for i in pending] + readings
            areas, densities = self._tails(points, upper + [False] * len(readings), noise)
            if readings:
                self._area_below[readings.pop()] = areas[-1]
            for i, above, area, density in zip(pending[:], upper, areas, densities, strict=False):
                wanted, bracket = min(probabilities[i], 1 - probabilities[i]), brackets[i]
                if math.isnan(area):
                    return []
                bracket[(area > wanted) != above] = x[i]
                step = math.inf
                if area > 0 and density > 0:
                    step = math.log(wanted / area) * area / (-density if above else density)
                if abs(step) < close and abs(area - wanted) < 0.002 * wanted:
                    x[i] += step
                    pending.remove(i)
                elif bracket[1] - bracket[0] < TOLERANCE * (width + abs(x[i] - centre)):
                    pending.remove(i)
                elif bracket[0] < x[i] + step < bracket[1] and turn % 8 < 7:
                    x[i] += step
                else:  # halving on an asinh scale is quick under heavy tails too
                    middle = sum(math.asinh((end - centre) / width) for end in bracket) / 2
                    x[i] = centre + width * math.sinh(middle)
            if not pending:
                return x
        return []

    def _far_log_area(self, x: float, upper: bool) -> float:
        """Far out, the area comes from θ that the limits ignore: integrate it in logs."""
        (shape, scale), lattice = self._noise, self._lattice
        log_tail = shape.density.logsf if upper else shape.density.logcdf
        lattice.look_at(x, self._noise)
        lattice.cut(np.ravel(self._noise.room(x)))
        weighed = lattice.resolve(
            lambda: self._log_weight() + log_tail((x - lattice.nodes) / scale),
            lambda weighed: (
                weighed.errors > _FAR_TOLERANCE * (1 + 1e-6 * abs(weighed.log_integral))
            ),
            [*self._priors, (x, self._noise)],
        )
        return weighed.log_integral - self._log_total if weighed else -math.inf
