"""The readings' scatter about their model, seen with hindsight.

Every numeric reading counts, whether or not it joined: a baseline that has shut out half of the
log cannot show what is wrong with it. Only lone gross values, such as typos, are set aside.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.log.resolution import ROUNDING
from pivot_predict.stats.log.rows import Rows
from pivot_predict.stats.log.settings import Model

GROSS = 5.0  # times the upper quartile of the distances from the median: nearly 6 SD


@dataclass(frozen=True, eq=False)
class Residuals:
    """One element per numeric reading; under `previous`, per step. Each lot has its own fit."""

    row: Ints
    lot: Ints  # numbered from 0
    error: Floats  # on the noise's scale, and as if the reading had the SD `unit`
    leverage: Floats
    kept: Bools  # not a lone gross value
    time: Floats
    lead: Floats  # time from the lot's mean time, weighted as `error` is
    unit: float  # the root mean square of the rows' noise scales

    @classmethod
    @np.errstate(all="ignore")  # a lot may have no spread of times
    def of(cls, rows: Rows, model: Model) -> Self:
        row = np.flatnonzero(~np.isnan(rows.reading))
        y = rows.scale.forward(rows.reading[row]) if rows.scale else rows.reading[row]
        # A new target within a lot is a change that was meant, too.
        target = np.nan_to_num(rows.target[row])
        first = np.diff(rows.lot_start[row], prepend=-1) != 0
        first[1:] |= target[1:] != target[:-1]
        lot, scales = np.cumsum(first) - 1, rows.noises.scales[row]
        unit = float(np.sqrt(np.mean(scales**2))) if len(row) else 1.0
        root, time = unit / scales, rows.time[row]
        if np.isnan(time).any() or (model != "trend" and (time == time[:1]).all()):
            time = row.astype(float)
        rounding = 8 * ROUNDING * np.abs(y) * root
        if model == "previous":
            steps = (y - np.roll(y, 1)) * unit / np.hypot(scales, np.roll(scales, 1))
            error, lot = np.where(np.abs(steps) > rounding, steps, 0.0)[~first], lot[~first]
            zero, kept = np.zeros(len(lot)), ~_gross(error, lot)
            return cls(row[~first], lot, error, zero, kept, time[~first], zero, unit)

        y = y - _quantile(y, lot, 0.5)
        far = _gross(y * root, lot)
        kept = ~far | (np.roll(far, 1) & ~first) | np.roll(far & ~first, -1)
        weight = kept * root**2
        total = _sum(weight, lot)
        error = root * (y - _sum(weight * y, lot) / total)
        age = time - time[first][lot]
        lead, leverage = root * (age - _sum(weight * age, lot) / total), root**2 / total
        if model == "trend":
            spread = _sum(kept * lead**2, lot)
            error -= np.where(spread > 0, lead * _sum(kept * lead * error, lot) / spread, 0.0)
            leverage += np.where(spread > 0, lead**2 / spread, 0.0)
        error[np.abs(error) <= rounding] = 0.0
        return cls(row, lot, error, leverage, kept, time, lead, unit)

    @cached_property
    def df(self) -> int:
        return round(float(np.sum(1 - self.leverage[self.kept])))

    @cached_property
    def sd(self) -> float:
        """The SD about the fit, pooled over lots; NaN if there are too few readings."""
        return float(np.sqrt(np.sum(self.error[self.kept] ** 2) / self.df)) if self.df else np.nan

    @np.errstate(all="ignore")
    def studentised(self) -> tuple[Floats, Floats]:
        """Each reading's t against the rest of its lot, and the degrees of freedom."""
        variance = np.where(self.kept, 1 - self.leverage, 1 + self.leverage)
        df = np.rint(_sum(self.kept * (1 - self.leverage), self.lot)) - self.kept
        squares = _sum(self.kept * self.error**2, self.lot) - self.kept * self.error**2 / variance
        # Where the rest tie, a reading one step away is no outlier.
        sd = np.maximum(np.sqrt(np.maximum(squares, 0) / df), self.step / np.sqrt(6))
        return self.error / (sd * np.sqrt(variance)), df

    @cached_property
    def step(self) -> float:
        """The resolution that the residuals suggest."""
        return smallest_step(np.diff(self.error[self.kept])[np.diff(self.lot[self.kept]) == 0])


def smallest_step(steps: Floats) -> float:
    return float(np.abs(steps[steps != 0]).min()) if steps.any() else 0.0


def _sum(values: Floats, lot: Ints) -> Floats:
    """For each element, the sum over its lot."""
    return np.asarray(np.bincount(lot, values)[lot], float)


def _quantile(values: Floats, lot: Ints, q: float) -> Floats:
    """For each element, that order statistic of its lot."""
    counts = np.bincount(lot)
    ends, ranks = np.cumsum(counts), (q * (counts - 1)).astype(np.intp)
    if 100 * len(counts) >= len(values):  # short lots: one sort is quicker than a loop
        return np.asarray(values[np.lexsort((values, lot))][(ends - counts + ranks)[lot]])
    lots = np.split(values[np.argsort(lot, kind="stable")], ends[:-1])
    found = [np.partition(v, k)[k] if len(v) else np.nan for v, k in zip(lots, ranks, strict=True)]
    return np.array(found)[lot]


def _gross(offsets: Floats, lot: Ints) -> Bools:
    distance = np.abs(offsets)
    # Where most readings tie, the smallest distance among the others stands in for the quartile.
    smallest = _quantile(np.where(distance > 0, distance, np.inf), lot, 0)
    return distance > GROSS * np.maximum(_quantile(distance, lot, 0.75), smallest)
