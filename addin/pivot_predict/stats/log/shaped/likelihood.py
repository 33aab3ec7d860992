"""Log-likelihoods at θ = anchor + step, but for a constant: panels × nodes × readings."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.engine.convolution import errors_at
from pivot_predict.stats.engine.quadrature import blocks
from pivot_predict.stats.log.shaped.products import product
from pivot_predict.stats.log.shaped.readings import Readings

CACHED = 40_000  # values that fit in the processor's cache
_RUN, _MANY = 6, 36  # panels: in a run, and from which runs are worth their while
_BRANCHES = 4
_MOST_READINGS = 10_000  # at a time, which bounds the memory
_WIDEST = 4  # times the noise's finest feature, which could hide between the points of a wider run
_DEGREE, _TOLERANCE = 8, 2e-11
_POINTS = chebyshev.chebpts2(_DEGREE + 1)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_POINTS, _DEGREE))


def running(first: Floats, readings: Readings, anchor: Floats, step: Floats) -> Floats:
    """`first` with none of the readings added, then one, and so on. Reading 0 holds its place."""
    if len(anchor) < _MANY or step.size * len(readings) < 2 * CACHED:
        logs = _directly(readings, anchor, step)
        logs[:, :, 0] = first
        return np.cumsum(logs, axis=2, out=logs)
    # Summing the series and the few exact values is far less work than summing at every node.
    runs, logs = _Runs.of(anchor, step, _RUN), np.empty((*step.shape, len(readings)))
    series, rough = runs.fit(readings)
    series[:, :, 0], rough[:, 0] = 0, False
    run, reading = np.nonzero(rough)
    exact = _paired(readings.take(reading), anchor[runs.panels], step[runs.panels], run)
    parts = np.split(exact, np.searchsorted(run, np.arange(1, len(series))))
    for panels, basis, smooth, part, counts in zip(
        runs.panels, runs.basis, series.cumsum(axis=2), parts, rough.cumsum(axis=1), strict=True
    ):
        terms = np.concatenate([first[None, panels], part]).reshape(len(part) + 1, -1)
        total = np.cumsum(terms.T, axis=1).take(counts, axis=1, mode="wrap")
        total += product(basis, smooth)
        logs[panels] = total.reshape(_RUN, -1, len(readings))
    return logs


def together(readings: Readings, anchor: Floats, step: Floats) -> Floats:
    """The sum over the readings. Those that are rough on a run are tried on shorter ones."""
    total = np.zeros(step.shape)
    if len(readings) > _MOST_READINGS:
        for part in blocks(len(readings), _MOST_READINGS):
            total += together(readings.take(part), anchor, step)
        return total
    if len(anchor) <= _BRANCHES or step.size * len(readings) < 2 * CACHED:
        for part in blocks(len(readings), CACHED // step.shape[1]) if len(readings) else ():
            total += _directly(readings.take(part), anchor, step).sum(axis=2)
        return total
    runs = _Runs.of(anchor, step, -(-len(anchor) // _BRANCHES))
    series, rough = runs.fit(readings)
    for panels, basis, smooth, rest in zip(
        runs.panels, runs.basis, series.sum(axis=2), rough, strict=True
    ):
        total[panels] = (basis @ smooth).reshape(len(panels), -1)
        own = np.unique(panels)
        total[own] += together(readings.take(rest), anchor[own], step[own])
    return total


def log_areas(readings: Readings, anchor: Floats, step: Floats, upper: bool) -> Floats:
    """For each reading, the area beyond it in place of the density at it."""
    logs = np.empty((*step.shape, len(readings)))
    for shape, some in readings.by_shape():
        values, scales = readings.values[some], readings.scales[some]
        base, offset = errors_at(shape.density, values, anchor[:, None, None], scales)
        area = shape.density.logsf_near if upper else shape.density.logcdf_near
        logs[:, :, some] = area(base, offset - step[:, :, None] / scales)
    return logs


def _directly(readings: Readings, anchor: Floats, step: Floats) -> Floats:
    logs = np.empty((*step.shape, len(readings)))
    for shape, some in readings.by_shape():
        values, scales = readings.values[some], readings.scales[some]
        if scales.min() == scales.max():
            scales = scales[:1]
        for part in blocks(len(anchor), CACHED // (step.shape[1] * len(values))):
            base, offset = errors_at(shape.density, values, anchor[part, None, None], scales)
            logs[part, :, some] = shape.logpdf(base, offset - step[part, :, None] / scales)
    return logs


def _paired(readings: Readings, anchor: Floats, step: Floats, run: Ints) -> Floats:
    """Each reading on the panels of its own run: readings × panels × nodes."""
    logs = np.empty((len(run), *step.shape[1:]))
    for part in blocks(len(run), CACHED // step[0].size) if len(run) else ():
        few = readings.take(part)
        for shape, some in few.by_shape():
            values, scales = few.values[some, None, None], few.scales[some, None, None]
            own = run[part][some]
            base, offset = errors_at(shape.density, values, anchor[own, :, None], scales)
            logs[part][some] = shape.logpdf(base, offset - step[own] / scales)
    return logs


class _Runs(NamedTuple):
    """Runs of neighbouring panels.

    Kinks crowd a lattice, but any one reading has few. On most runs its log-likelihood is a
    short series.
    """

    panels: Ints  # runs × panels; the last run repeats a panel to fill up
    middle: Floats
    half: Floats
    basis: Floats  # runs × their nodes × terms

    @classmethod
    def of(cls, anchor: Floats, step: Floats, length: int) -> "_Runs":
        order = np.argsort(anchor + step.mean(axis=1))
        panels = np.append(order, order[[-1] * (-len(order) % length)]).reshape(-1, length)
        theta = (anchor[:, None] + step)[panels].reshape(len(panels), -1)
        low, high = theta.min(axis=1), theta.max(axis=1)
        middle, half = (low + high) / 2, np.maximum(high - low, 1e-300) / 2
        t = np.clip((theta - middle[:, None]) / half[:, None], -1, 1)
        return cls(panels, middle, half, np.asarray(chebyshev.chebvander(t, _DEGREE), float))

    def fit(self, readings: Readings) -> tuple[Floats, Bools]:
        """Each run's series for each reading; and where that is too rough, and is left at 0."""
        errors, half = readings.values - self.middle[:, None], self.half[:, None]
        # A spike on a level table, say, would leave no trace in the series.
        rough = np.abs(errors - readings.nearest_kinks(errors)) < half
        rough |= half > _WIDEST * readings.detail()
        series, tried = np.zeros((len(half), len(_POINTS), len(readings))), ~rough.all(axis=1)
        logs = _directly(readings, self.middle[tried], half[tried] * _POINTS)
        series[tried] = product(_TO_SERIES, logs)
        rough |= ~(np.abs(series[:, -2:]).sum(axis=1) <= _TOLERANCE)
        return np.where(rough[:, None], 0, series), rough
