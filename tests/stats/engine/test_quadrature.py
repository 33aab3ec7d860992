import numpy as np
import pytest

from pivot_predict.stats.densities.base import Landmarks, quiet
from pivot_predict.stats.engine.panels import lay_panels
from pivot_predict.stats.engine.quadrature import TOLERANCE, integrate


@quiet
def log_integral(log_function, upper=1.0):
    """From 0, which is the only landmark."""
    marks = Landmarks(np.zeros((1, 1)), np.ones(1), np.full(1, True))
    panels = lay_panels(marks, None, np.zeros(1), np.full(1, upper))
    integral = integrate(lambda _, at, step: log_function(at + step)[None], panels, 1, TOLERANCE)
    return integral.logs[0, 0]


def test_a_strong_pole_is_integrated():
    assert np.exp(log_integral(lambda x: -0.8 * np.log(x))) == pytest.approx(5, rel=1e-10)


def test_a_narrow_peak_far_below_underflow_is_found():
    found = log_integral(lambda x: -5000 - ((x - 61.8) / 1e-3) ** 2 / 2, 100)
    assert found == pytest.approx(-5000 + np.log(1e-3 * np.sqrt(2 * np.pi)), abs=1e-10)


def test_a_kink_between_the_last_node_and_the_end_is_seen():
    found = log_integral(lambda x: np.log1p(1000 * np.maximum(x - 0.4995, 0)), 0.5)
    assert np.exp(found) == pytest.approx(0.5 + 500 * 0.0005**2, rel=1e-10)


def test_an_infinite_integral_is_no_number():
    assert np.isnan(log_integral(lambda x: -np.log(x)))


def test_an_integrand_that_never_settles_is_no_number():
    assert np.isnan(log_integral(lambda x: np.sin(1e9 * x)))
