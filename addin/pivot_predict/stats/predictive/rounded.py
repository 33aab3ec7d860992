"""Limits and risks for a reading that a display rounds.

resolution(h) spreads the reading evenly over ±h/2, which is right on average, but the display can
only show whole steps. Under normal(0.2) + resolution(1), 22.6% of pairs differ by one step, and the
central 95% of the smooth density ends short of it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial, reduce

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.densities.families import Rounding
from pivot_predict.stats.distribution import Distribution, Remapped, Side, tail_area
from pivot_predict.stats.engine.fourier import Term
from pivot_predict.stats.student import Values

_EPSILON = float(np.finfo(float).eps)
_EXCESS = 0.01  # a tail may be this much too large, so that a fine display changes no limit
_SUMMED = 8  # steps, beyond which the smooth area is right to a tenth of that excess
_FINE = 20  # steps between the quartiles, from which on a risk is the smooth one
_NEGLIGIBLE = 1e-9  # times a part that cannot simply be left out


def display_step(terms: list[Term]) -> Floats:
    """In each row, the coarsest resolution among the parts, or 0."""
    steps = (part.step * scales for part, scales in terms if isinstance(part, Rounding))
    return reduce(np.maximum, steps, np.zeros(()))


def unrounded(terms: list[Term], step: Floats) -> list[Term]:
    """The terms without one resolution of that step in each row."""
    kept, pending = [], np.ones_like(step, bool)
    for part, scales in terms:
        own = pending & (display_step([Term(part, scales)]) == step)
        pending &= ~own
        if not own.all() or len(terms) == 1:
            kept.append(Term(part, np.where(own, _NEGLIGIBLE, 1) * scales))
    return kept


@dataclass(eq=False)
class Rounded(Remapped):
    """The smooth distribution, with limits that keep their level on origin + step · whole numbers.

    `before_rounding()` is the distribution of the value that the display rounds. The display shows
    more than k steps when that value is above k + ½ steps, which gives a limit's exact tail area.
    Without it, that area is summed over the values that can be shown, which needs no new tables.
    """

    inner: Distribution
    before_rounding: Callable[[], Distribution] | None
    step: Values
    origin: Values

    def inward(self, x: Floats) -> Floats:
        return x

    def outward(self, y: Floats) -> Floats:
        return y

    def limits(self, level: float | Floats, side: Side) -> tuple[Floats, Floats]:
        (lower, upper), tail = self.inner.limits(level, side), tail_area(np.asarray(level), side)
        return (
            lower if side == "upper" else self._widened(lower, tail, -1),
            upper if side == "lower" else self._widened(upper, tail, 1),
        )

    @cached_property
    def _unrounded(self) -> Distribution | None:
        return self.before_rounding() if self.before_rounding else None

    @cached_property
    def is_coarse(self) -> bool:
        """For one row."""
        lower, upper = self.inner.interval(0.5)
        return bool(upper - lower < _FINE * self.step)

    def shown_beyond(self, limit: float, outward: int) -> Floats:
        """The chance that the display shows a value beyond the limit."""
        return self._beyond(edge_of(limit, outward, self.step, self.origin), outward)

    def _beyond(self, edge: Floats, outward: int) -> Floats:
        if (exact := self._unrounded) is not None:
            return exact.sf(edge) if outward > 0 else exact.cdf(edge)
        # The display shows a value with the probability step · the smooth density there.
        step, area = outward * self.step, self.inner.sf if outward > 0 else self.inner.cdf
        nearest = self.inner.pdf(np.add.outer(edge, step * (np.arange(_SUMMED) + 0.5)))
        return np.asarray(self.step * nearest.sum(axis=-1) + area(edge + _SUMMED * step))

    def _widened(self, limit: Floats, tail: float | Floats, outward: int) -> Floats:
        beyond = partial(self._beyond, outward=outward)
        return widened(limit, tail, outward, self.step, self.origin, beyond)


def edge_of(limit: float, outward: int, step: Values, origin: Values) -> Floats:
    """Where a value starts to be shown as beyond the limit. One shown on the limit is inside."""
    slack = 16 * _EPSILON * (abs(limit) + np.abs(origin))
    steps = np.floor((outward * (limit - origin) + slack) / step)
    return np.asarray(origin + outward * step * (steps + 0.5))


def widened(
    limit: Floats,
    tail: Values,
    outward: Values,
    step: Values,
    origin: Values,
    area_beyond: Callable[[Floats], Floats],
) -> Floats:
    """The limit, or the next value beyond it that can be shown, if its tail holds too much.

    `outward` is 1 for an upper limit and −1 for a lower; the area is that before rounding.
    """
    step = outward * step
    last = origin + step * np.floor((limit - origin) / step)
    beyond = area_beyond(last + step / 2)
    shown = last + step * (beyond > (1 + _EXCESS) * tail)
    # A reading of 10.1 + 0.1 must count as inside a limit of 10.2, whichever way it rounds.
    slack = 4 * _EPSILON * (np.abs(shown) + np.abs(origin))
    shown = np.where(np.abs(shown) < slack, 0.0, shown + outward * slack)
    moved = np.where(outward * (shown - limit) > 0, shown, limit)
    return np.where(np.isfinite(limit) & np.isnan(beyond), np.nan, moved)
