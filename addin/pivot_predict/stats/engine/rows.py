"""The distribution of a sum of errors, for one row or for many whose widths differ."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats
from pivot_predict.stats.densities.base import Density, quiet
from pivot_predict.stats.densities.families import Normal, Rounding, Uniform
from pivot_predict.stats.distribution import Distribution, RowWise, Stretched
from pivot_predict.stats.engine.convolution import Convolution, integration_order
from pivot_predict.stats.engine.fourier import Inversion, Term
from pivot_predict.stats.engine.numerical import ByScore, Question, column
from pivot_predict.stats.engine.sums import Sum, add, merge


def sum_of(*parts: Density) -> Distribution:
    total = _added(parts)
    return total.integrals if isinstance(total, Sum) else total


def sum_rows(terms: Sequence[Term]) -> Distribution:
    """Each row's sum of the terms. If two scales describe a row, rows are interpolated."""
    match terms := _gathered(terms):
        case [(density, scales)]:
            return Stretched(sum_of(density), scales)
        case [first, second]:
            return _two_terms(first, second)
    flat = [Term(part, scales) for density, scales in terms for part in density.parts]

    def in_row(scales: Sequence[float]) -> Convolution:
        parts = merge(*(t.density.scaled(s) for t, s in zip(flat, scales, strict=True)))
        if len(parts) == 1:  # in this row alone, all parts merged; a convolution needs two
            parts = *parts, Uniform(1e-30 * parts[0].scale)
        return Sum(parts).convolution

    if all(term.density.has_characteristic for term in flat):
        return Inversion(flat, in_row)
    distinct, index = np.unique([term.scales for term in flat], axis=1, return_inverse=True)
    groups = np.split(index.argsort(), np.bincount(index).cumsum()[:-1])
    sums = [in_row(scales) for scales in distinct.T.tolist()]
    return RowWise(len(index), list(zip(groups, sums, strict=True)))


def _added(densities: Iterable[Density]) -> Density:
    """From here on a display's rounding is just uniform noise, and two of them can merge."""
    parts = (part for density in densities for part in density.parts)
    return add(*(Uniform(part.scale) if isinstance(part, Rounding) else part for part in parts))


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
        gathered.append(Term(_added(parts), unit))
        rest = [term for term, same in zip(rest, alike, strict=True) if not same]
    return gathered


def _two_terms(first: Term, second: Term) -> Distribution:
    orders = integration_order(first.density), integration_order(second.density)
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

    def __post_init__(self) -> None:
        self.symmetric = self.first.symmetric and self.second.symmetric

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
