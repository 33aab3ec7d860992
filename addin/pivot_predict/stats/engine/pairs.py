"""The difference of two errors, E2 − E1: where the next reading falls, seen from one reading."""

from dataclasses import dataclass

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.densities.base import Density, quiet
from pivot_predict.stats.distribution import Distribution, RowWise
from pivot_predict.stats.engine.convolution import Convolution, fineness
from pivot_predict.stats.engine.numerical import ByScore, Question, column
from pivot_predict.stats.engine.sums import Sum, add


def difference(first: Density, second: Density) -> Distribution:
    total = add(second, first.mirrored())
    return total.convolution if isinstance(total, Sum) else total


def difference_rows(
    first: Density, first_scales: Floats, second: Density, second_scales: Floats
) -> Distribution:
    """Row i has the noises first.scaled(first_scales[i]) and second.scaled(second_scales[i])."""
    if np.ptp(first_scales) == np.ptp(second_scales) == 0:
        return difference(first.scaled(first_scales[0]), second.scaled(second_scales[0]))
    first = first.mirrored()
    if fineness(first) == fineness(second):
        finer = first.scale * first_scales <= second.scale * second_scales
    else:
        finer = np.full(len(first_scales), fineness(first) < fineness(second))
    one, other = np.flatnonzero(finer), np.flatnonzero(~finer)
    parts = [
        (one, _Rows(first, first_scales[one], second, second_scales[one])),
        (other, _Rows(second, second_scales[other], first, first_scales[other])),
    ]
    return RowWise(len(finer), [(rows, part) for rows, part in parts if len(rows)])


@dataclass(eq=False)
class _Rows(ByScore):
    """In units of the first scale, rows differ only in a ratio, along which they interpolate."""

    first: Density
    first_scales: Floats
    second: Density
    second_scales: Floats

    def _member(self, log_ratios: Floats) -> Convolution:
        return Convolution(self.first, self.second, np.exp(log_ratios))

    @quiet
    def answer(self, question: Question, values: Floats) -> Floats:
        unit = self.first_scales
        log_ratios = np.log(self.second_scales / unit)
        if question == "quantiles":
            return unit * column(self._member, log_ratios, question, values)
        found = column(self._member, log_ratios, question, values / unit)
        return found if question == "scores" else found - np.log(unit)
