"""Log-likelihoods at θ = anchor + step, but for a constant: panels × nodes × readings."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from pivot_predict.stats.arrays import Floats, Ints
from pivot_predict.stats.engine.convolution import errors_at
from pivot_predict.stats.engine.quadrature import blocks
from pivot_predict.stats.log.shaped.readings import Readings

CACHED = 40_000  # values that fit in the processor's cache
_RUN, _MANY = 6, 36  # panels: in a run, and from which runs are worth their while
_DEGREE, _TOLERANCE = 8, 2e-11
_POINTS = chebyshev.chebpts2(_DEGREE + 1)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_POINTS, _DEGREE))


def one_by_one(readings: Readings, anchor: Floats, step: Floats) -> Floats:
    if not _crowded(readings, anchor):
        return _directly(readings, anchor, step)
    runs = _Runs.of(anchor, step)
    series, run, reading, exact = runs.fit(readings)
    logs = runs.basis[runs.places] @ series[runs.places // _RUN]
    logs[runs.panels[run], :, reading[:, None]] = exact
    return np.asarray(logs)


def together(readings: Readings, anchor: Floats, step: Floats) -> Floats:
    """The sum over the readings."""
    total = np.zeros(step.shape)
    if not _crowded(readings, anchor):
        for part in blocks(len(readings), max(4 * CACHED // step.size, 256)):
            total += _directly(readings.take(part), anchor, step).sum(axis=2)
        return total
    runs = _Runs.of(anchor, step)
    total = np.zeros(runs.step.shape)
    for part in blocks(len(readings), max(50 * CACHED // step.size, 256)):
        series, run, _, exact = runs.fit(readings.take(part))
        total += (runs.basis.reshape(*total.shape, -1) @ series.sum(axis=2)[:, None, :, None])[
            ..., 0
        ]
        rough, firsts = np.unique(run, return_index=True)
        total[rough] += np.add.reduceat(exact, firsts)
    return np.asarray(total.reshape(-1, step.shape[1])[runs.places])


def log_areas(readings: Readings, anchor: Floats, step: Floats, upper: bool) -> Floats:
    """As `one_by_one`, but for the area beyond each reading in place of the density at it."""
    logs = np.empty((*step.shape, len(readings)))
    for shape, some in readings.by_shape():
        values, scales = readings.values[some], readings.scales[some]
        base, offset = errors_at(shape.density, values, anchor[:, None, None], scales)
        area = shape.density.logsf_near if upper else shape.density.logcdf_near
        logs[:, :, some] = area(base, offset - step[:, :, None] / scales)
    return logs


def _crowded(readings: Readings, anchor: Floats) -> bool:
    return len(anchor) >= _MANY and len(anchor) * len(readings) > 4000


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


class _Runs(NamedTuple):
    """Runs of neighbouring panels.

    Kinks crowd a lattice, but any one reading has few. On most runs its log-likelihood is a
    short series.
    """

    panels: Ints  # runs × panels; the last run repeats a panel to fill up
    places: Ints  # of each panel among those
    anchor: Floats
    step: Floats
    middle: Floats
    half: Floats
    basis: Floats

    @classmethod
    def of(cls, anchor: Floats, step: Floats) -> "_Runs":
        order = np.argsort(anchor + step.mean(axis=1))
        panels = np.append(order, order[[-1] * (-len(order) % _RUN)]).reshape(-1, _RUN)
        theta = (anchor[:, None] + step)[panels].reshape(len(panels), -1)
        low, high = theta.min(axis=1), theta.max(axis=1)
        middle, half = (low + high) / 2, np.maximum(high - low, 1e-300) / 2
        t = np.clip((theta - middle[:, None]) / half[:, None], -1, 1).reshape(panels.size, -1)
        basis = chebyshev.chebvander(t, _DEGREE)
        return cls(panels, order.argsort(), anchor[panels], step[panels], middle, half, basis)

    def fit(self, readings: Readings) -> tuple[Floats, Ints, Ints, Floats]:
        """Each run's series for each reading; and where that fails and is 0, the true values."""
        series = _TO_SERIES @ _directly(readings, self.middle, np.outer(self.half, _POINTS))
        run, reading = np.nonzero(~(np.abs(series[:, -2:]).sum(axis=1) <= _TOLERANCE))
        series[run, :, reading] = 0
        exact = np.empty((len(run), *self.step.shape[1:]))
        for part in blocks(len(run), CACHED // self.step[0].size) if len(run) else ():
            rough = readings.take(reading[part])
            for shape, some in rough.by_shape():
                values, scales = rough.values[some, None, None], rough.scales[some, None, None]
                own = run[part][some]
                base, offset = errors_at(shape.density, values, self.anchor[own, :, None], scales)
                exact[part][some] = shape.logpdf(base, offset - self.step[own] / scales)
        return series, run, reading, exact
