"""The difference of two errors, E2 − E1: where the next reading falls, seen from one reading."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats
from pivot_predict.stats.densities.base import Density, quiet
from pivot_predict.stats.densities.families import Normal
from pivot_predict.stats.distribution import Distribution, RowWise, Stretched
from pivot_predict.stats.engine.convolution import Convolution, fineness
from pivot_predict.stats.engine.numerical import ByScore, Question, column
from pivot_predict.stats.engine.sums import Sum, add


class Term(NamedTuple):
    """In row i, the error density.scaled(scales[i])."""

    density: Density
    scales: Floats


def sum_rows(terms: Sequence[Term]) -> Distribution:
    """Each row's sum of the terms. Rows are worked out together if two scales describe each."""
    match _gathered(terms):
        case [(density, scales)]:
            return Stretched(sum_of(density), scales)
        case [first, second]:
            return _two_terms(first, second)
    distinct, index = np.unique([term.scales for term in terms], axis=1, return_inverse=True)
    groups = np.split(index.argsort(), np.bincount(index).cumsum()[:-1])
    sums = [
        sum_of(*(term.density.scaled(scale) for term, scale in zip(terms, scales, strict=True)))
        for scales in distinct.T.tolist()
    ]
    return RowWise(len(index), list(zip(groups, sums, strict=True)))


def sum_of(*parts: Density) -> Distribution:
    total = add(*parts)
    return total.convolution if isinstance(total, Sum) else total


def _gathered(terms: Sequence[Term]) -> list[Term]:
    """Fewer terms: normal ones merge, and so do those whose scales keep in proportion."""
    sds = [density.scale * scales for density, scales in terms if type(density) is Normal]
    rest = [term for term in terms if type(term.density) is not Normal]
    if sds:
        rest.append(Term(Normal(1.0), reduce(np.hypot, sds)))
    gathered = []
    while rest:
        unit = rest[0].scales / rest[0].scales[0]
        alike = [np.allclose(term.scales / term.scales[0], unit, 1e-15, 0) for term in rest]
        parts = [d.scaled(float(s[0])) for (d, s), same in zip(rest, alike, strict=True) if same]
        gathered.append(Term(add(*parts), unit))
        rest = [term for term, same in zip(rest, alike, strict=True) if not same]
    return gathered


def _two_terms(first: Term, second: Term) -> Distribution:
    orders = fineness(first.density), fineness(second.density)
    finer = first.density.scale * first.scales <= second.density.scale * second.scales
    if orders[0] != orders[1]:
        finer[:] = orders[0] < orders[1]
    parts = [
        (rows, _Rows(one.density, one.scales[rows], other.density, other.scales[rows]))
        for chosen, one, other in ((finer, first, second), (~finer, second, first))
        if len(rows := np.flatnonzero(chosen))
    ]
    return RowWise(len(finer), parts)


@dataclass(eq=False)
class _Rows(ByScore):
    """In units of the first scale, rows differ only in a ratio, along which they interpolate."""

    first: Density
    first_scales: Floats
    second: Density
    second_scales: Floats

    def _member(self, log_ratios: Floats) -> Convolution:
        return Convolution(self.first, self.second, np.exp(log_ratios))

    def rules_out(self, x: Floats) -> Bools:
        whole = Convolution(self.first, self.second, self.second_scales / self.first_scales)
        return whole.beyond_ends(x / self.first_scales) if whole.gapless else super().rules_out(x)

    @quiet
    def answer(self, question: Question, values: Floats) -> Floats:
        unit = self.first_scales
        log_ratios = np.log(self.second_scales / unit)
        if question == "quantiles":
            return unit * column(self._member, log_ratios, question, values)
        found = column(self._member, log_ratios, question, values / unit)
        return found if question == "scores" else found - np.log(unit)
