"""A sum of many errors from its characteristic function φ, which is the product of the parts'.

    F(x) = ½ − (1/π) ∫₀^∞ Im[φ(t) e^(−itx)] / t dt    (Gil-Pelaez, Biometrika 38, 1951)
    f(x) = (1/π) ∫₀^∞ Re[φ(t) e^(−itx)] dt

The work grows only in proportion to the number of parts. The error is absolute, about 1e-15, so
the far tails are left to convolution, as is any x for which the integral does not settle.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import erfc, expit

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.densities.base import Density, Transform, quiet
from pivot_predict.stats.engine.numerical import Numerical, Question, column
from pivot_predict.stats.engine.quadrature import TOLERANCE, blocks
from pivot_predict.stats.engine.roots import solve

_NODE_COUNTS = 96 * 3 ** np.arange(7)  # tried in turn
_ROUNDING = 2e-15  # of the sum, relative to the sum of its terms' sizes
_LEAST_AREA = _ROUNDING / TOLERANCE
_SAFETY = 10  # on the estimate of the truncation error
_NODES_PER_E_FOLD = 4
_TAPER_LENGTHS = np.array([[1.0], [0.85], [0.7]])
_VALUES_AT_ONCE = 30_000


class Term(NamedTuple):
    """In row i, the error density.scaled(scales[i]). One scale stands for all rows."""

    density: Density
    scales: Floats


@lru_cache
def _rule(count: int) -> tuple[Floats, Floats]:
    """Nodes t of a trapezoid rule with a step of 1, and three sets of weights.

    Near 0, where a heavy tail makes φ singular, the nodes crowd double-exponentially (Takahasi and
    Mori, Publ. RIMS 9, 1974). The weights taper smoothly to 0, with which the sum converges fast
    wherever the density itself is smooth (Boyd's erfc filter; see Gottlieb and Shu, SIAM Review
    39, 1997). The second and third taper are shorter, and serve to estimate the error.
    """
    u = np.arange(-26, count - 26) / _NODES_PER_E_FOLD
    crowding = np.exp(-u - 3)
    t = _NODES_PER_E_FOLD * np.logaddexp(0, u - crowding)
    tapers = erfc(15 * (t / (t[-1] * _TAPER_LENGTHS) - 0.65)) / 2
    return t, (tapers * expit(u - crowding) * (1 + crowding)).T / np.pi


class _Series(NamedTuple):
    """φ at each row's nodes, which are `step` times the rule's."""

    step: Floats
    phi: Transform

    def at(self, x: Floats, rows: Ints | slice = slice(None)) -> tuple[Floats, Floats, Floats]:
        """F(x) − ½ and f(x) as two rows; then the error of each, from truncation and rounding."""
        step, phi = self.step[rows], self.phi[rows]
        t, weights = _rule(phi.shape[1])
        phase = np.outer(x * step, t)
        sine, cosine = np.sin(phase), np.cos(phase)
        terms = np.array([phi.real * sine, phi.real * cosine])
        if np.iscomplexobj(phi):
            terms += np.array([-phi.imag * cosine, phi.imag * sine])
        terms[0] /= t
        terms[1] *= step[:, None]
        sums = terms @ weights
        truncation = np.abs(sums[..., 1:] - sums[..., :1]).max(axis=2)
        rounding = _ROUNDING * np.array([np.ones_like(x), np.abs(terms[1]) @ weights[:, 0]])
        return sums[..., 0], truncation, rounding

    def solve(
        self, sign: int, log_areas: Floats, x: Floats, ends: tuple[Floats, Floats], width: Floats
    ) -> tuple[Floats, Floats]:
        """The lower quantiles of sign · the sum, and the truncation error of the area there."""
        errors = np.empty(len(x))

        def tail(x: Floats, rows: Ints) -> Floats:
            (excess, density), (errors[rows], _), _ = self.at(sign * x, rows)
            return np.log(np.maximum([0.5 + sign * excess, density], 1e-300))

        # The density is as accurate as the area, so the last step squares the miss of 1e-6.
        return solve(tail, log_areas, x, ends, width, 1e-6), errors


class Inversion(Numerical):
    """The sum of the terms. `exact(scales)` is the same sum for one row, by convolution."""

    gapless = True
    block = 2000

    def __init__(
        self, terms: Sequence[Term], exact: Callable[[tuple[float, ...]], Numerical]
    ) -> None:
        self._parts, self._exact = [term.density for term in terms], exact
        self._scales = np.array(np.broadcast_arrays(*(term.scales for term in terms)))
        self.symmetric = all(part.symmetric for part in self._parts)

    def rows(self, index: Ints | Bools | slice) -> "Inversion":
        if self._scales.shape[1] == 1:
            return self
        return Inversion(list(map(Term, self._parts, self._scales[:, index])), self._exact)

    @cached_property
    def ends(self) -> tuple[Floats, Floats]:  # type: ignore[override]
        supports = np.array([part.support for part in self._parts])
        lower, upper = (supports[:, :, None] * self._scales[:, None]).sum(axis=0)
        return lower, upper

    @cached_property
    def centre(self) -> Floats:  # type: ignore[override]
        return np.asarray(self._medians @ self._scales)

    @cached_property
    def width(self) -> Floats:  # type: ignore[override]
        return np.asarray(np.hypot.reduce(self._widths, axis=0))

    @cached_property
    def _widths(self) -> Floats:
        return np.asarray(np.array([[part.scale] for part in self._parts]) * self._scales)

    @cached_property
    def _medians(self) -> Floats:
        return np.array([part.rough_median for part in self._parts])

    @cached_property
    def _spread(self) -> Floats:
        """How far the parts can move the sum, and so how fast φ can oscillate or change."""
        bounded = np.array([math.isfinite(np.ptp(part.support)) for part in self._parts])
        smooth = np.hypot.reduce(self._widths * ~bounded[:, None], axis=0)
        skew = np.abs(self._medians) @ self._scales
        return np.asarray(bounded @ self._widths + skew + 6 * smooth)

    def rough(self, q: Floats, upper: bool) -> Floats:
        away = np.array([part.rough(q, upper) for part in self._parts]) - self._medians[:, None]
        distance = np.hypot.reduce(away * self._scales, axis=0)
        return np.asarray(self.centre + (distance if upper else -distance))

    @quiet
    def answer(self, question: Question, values: Floats) -> Floats:
        if (count := self._scales.shape[1]) == 1:
            return super().answer(question, values)
        values = np.broadcast_to(values, count)
        rows = np.arange(count, dtype=float)
        return column(lambda some: self.rows(some.astype(np.intp)), rows, question, values, False)

    def tail(self, x: Floats, upper: bool) -> Floats:
        return self._integrals(x, upper)

    def log_densities(self, x: Floats) -> Floats:
        return np.asarray(self._integrals(x, None)[1])

    @quiet
    def _integrals(self, x: Floats, upper: bool | None) -> Floats:
        """Logs of a tail's area and the density. That which is asked for meets the tolerance."""
        logs, asked = np.full((2, len(x)), np.nan), int(upper is None)
        pending = np.ones(len(x), bool)
        for rows, series in self._refinements(pending, np.abs(x)):
            values, truncation, rounding = series.at(x[rows])
            values[0] = 0.5 - values[0] if upper else 0.5 + values[0]
            value, error = values[asked], truncation[asked]
            good = np.maximum(_SAFETY * error, rounding[asked]) <= TOLERANCE * value
            too_far = TOLERANCE * (value + error) < rounding[asked]
            logs[:, rows[good]] = np.log(values[:, good])
            pending[rows[good | too_far]] = False
        for rows, exact in self._by_convolution(np.isnan(logs[asked])):
            logs[:, rows] = (
                exact.log_densities(x[rows]) if upper is None else exact.tail(x[rows], upper)
            )
        return logs

    def search(self, log_areas: Floats, upper: bool) -> Floats:
        """φ is worked out once for all steps of a row's search."""
        sign, zero, areas = -1 if upper else 1, np.zeros(len(log_areas)), np.exp(log_areas)
        x, found, width = sign * self.rough(areas, upper), zero + np.nan, self.width + zero
        low, high = (sign * end + zero for end in self.ends[::sign])
        pending, bound = areas >= _LEAST_AREA, 1.5 * np.abs(x) + width
        for rows, series in self._refinements(pending, bound):
            ends = np.maximum(low, -bound)[rows], np.minimum(high, bound)[rows]
            root, errors = series.solve(sign, log_areas[rows], x[rows], ends, width[rows])
            good = _SAFETY * errors <= TOLERANCE * areas[rows]
            good &= np.abs(root) < 0.999 * bound[rows]
            found[rows[good]], pending[rows[good]] = sign * root[good], False
            x[rows] = np.where(np.isnan(root), x[rows], root)
            bound[rows] = 1.5 * np.abs(x[rows]) + width[rows] / 4
        for rows, exact in self._by_convolution(np.isnan(found)):
            found[rows] = exact.search(log_areas[rows], upper)
        return found

    def _refinements(self, pending: Bools, bound: Floats) -> Iterator[tuple[Ints, _Series]]:
        """Ever longer series, good for |x| up to `bound`, for the rows that are still pending."""
        for count in _NODE_COUNTS.tolist():
            if not len(rows := np.flatnonzero(pending)):
                return
            for some in blocks(len(rows), _VALUES_AT_ONCE // count):
                own = self.rows(rows[some])
                # Two nodes to the shortest period of the integrand; one would be the very least.
                step = np.pi / (bound[rows[some]] + own._spread)
                yield rows[some], _Series(step, own._phi(np.outer(step, _rule(count)[0])))

    def _phi(self, t: Floats) -> Transform:
        product: Transform = np.ones_like(t)
        factors = {}  # a noise and its mirror image have the same parts
        for part, scales in zip(self._parts, self._scales, strict=True):
            if (key := (part, scales.tobytes())) not in factors:
                factors[key] = part.characteristic(t * scales[:, None])
            product = np.asarray(product * factors[key])
        return product

    def _by_convolution(self, chosen: Bools) -> Iterator[tuple[Ints, Numerical]]:
        rows = np.flatnonzero(chosen)
        shared = self._scales.shape[1] == 1
        for own in [rows] if shared and len(rows) else rows[:, None]:
            exact = self._exact(tuple(self._scales[:, 0 if shared else own[0]].tolist()))
            for some in blocks(len(own), exact.block):
                yield own[some], exact
