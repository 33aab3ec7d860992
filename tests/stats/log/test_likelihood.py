"""Log-likelihoods summed through series equal those summed reading by reading."""

import numpy as np
import pytest

from pivot_predict.stats.densities.base import quiet
from pivot_predict.stats.densities.table import Table
from pivot_predict.stats.log.shaped.likelihood import running, together
from pivot_predict.stats.log.shaped.readings import Readings
from pivot_predict.stats.log.shaped.shapes import Shape


@quiet
def test_a_spike_between_the_points_of_a_series_is_not_missed():
    knots, heights = (-4, 0.999, 1, 1.001, 4), (1, 1, 1.5, 1, 1)
    values = np.random.default_rng(0).uniform(-3, 3, 500)
    readings = Readings((Shape(Table(knots, heights)),), np.zeros(500, int), np.ones(500), values)
    anchor, step = np.arange(50) / 100, np.tile(np.linspace(0, 0.01, 16), (50, 1))
    errors = values - (anchor[:, None] + step)[:, :, None]
    logs = np.log(np.interp(errors, knots, heights) / np.trapezoid(heights, knots))
    assert together(readings, anchor, step) == pytest.approx(logs.sum(axis=2), abs=1e-8)
    found = running(logs[:, :, 0], readings, anchor, step)
    assert np.abs(found - logs.cumsum(axis=2)).max() < 1e-8
