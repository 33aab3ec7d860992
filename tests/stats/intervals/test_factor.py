"""The factor for k of m, against integrals done another way and against closed forms."""

import math
from functools import partial

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pivot_predict.stats.errors import DomainError
from pivot_predict.stats.intervals import factor as module
from pivot_predict.stats.intervals.factor import factor
from tests.stats.intervals.references import binomial_method, chi_square_method, normal_method

INF = math.inf
MANY_Z = partial(binomial_method, z_points=8000, s_points=30)


@pytest.mark.parametrize(
    ("method", "n", "df", "m", "k", "two_sided", "level"),
    [
        (binomial_method, 6, 5, 2, 1, True, 0.95),
        (binomial_method, 2, 1, 3, 3, True, 0.5),
        (binomial_method, 3, 2.5, 10, 9, True, 0.9973),
        (binomial_method, 1, 4.7, 5, 2, False, 0.99),
        (binomial_method, 15, 14, 100, 3, False, 0.8),
        (binomial_method, 30, 29, 10_000, 10_000, True, 0.999999),
        (binomial_method, 30, 29, 10_000, 1, True, 0.999999),
        (binomial_method, 1000, 999, 10_000, 1, True, 0.95),
        (binomial_method, 1000, 999, 10_000, 5000, True, 0.99),
        (binomial_method, 100_000, 99_999, 10_000, 9500, True, 0.999999),
        (binomial_method, 100_000, 99_999, 10_000, 2, False, 0.999999),
        (binomial_method, 100_000, INF, 2, 2, True, 0.5),
        (binomial_method, 20, 19, 1_000_000, 1_000_000, True, 0.95),
        (MANY_Z, 1, INF, 10_000, 5000, True, 0.5),
        (MANY_Z, 1, INF, 10_000, 1, True, 0.999999),
        (MANY_Z, 1, INF, 10_000, 10_000, False, 0.999999),
        (MANY_Z, 1, 1e9, 1000, 700, True, 0.95),
        (chi_square_method, 2, 1, 10_000, 10_000, True, 0.999999),
        (chi_square_method, 2, 1, 10_000, 5000, True, 0.95),
        (chi_square_method, 1, 1.3, 10_000, 9000, True, 0.99),
        (chi_square_method, 4, 3, 1000, 2, True, 0.95),
        (normal_method, 2, 1, 10_000, 5000, False, 0.999999),
        (normal_method, 2, 1, 10_000, 1, False, 0.5),
        (normal_method, 2, 1, 10_000, 1, False, 0.999999),
        (normal_method, 1, 1.3, 10_000, 472, False, 0.95),
    ],
)
def test_the_true_factor_is_within_1e_9(method, n, df, m, k, two_sided, level):
    found = factor(n**-0.5, df, m, k, level, two_sided)
    chance = method(n, df, m, k, two_sided)
    margin = 1e-9 * abs(found)
    assert chance(found - margin) > 1 - level > chance(found + margin)


def test_a_known_sd_agrees_with_forty_digit_quadrature():
    found = factor(1 / math.sqrt(3), INF, 500, 500, 0.999999, True)

    def held(z):
        inside = mpmath.ncdf(z + found) - mpmath.ncdf(z - found)
        return inside**500 * mpmath.npdf(z, 0, 1 / mpmath.sqrt(3))

    with mpmath.workdps(40):
        failing = 1 - 2 * mpmath.quad(held, [0, 2, 4, 8])
    assert float(failing) == pytest.approx(1 - 0.999999, rel=1e-10, abs=0)


@pytest.mark.parametrize("two_sided", [True, False])
@pytest.mark.parametrize("level", [0.6, 0.95, 0.999999])
@pytest.mark.parametrize(
    ("n", "df"), [(1, 0.3), (1, 1), (1, INF), (2, 1.5), (7, 6), (100_000, 99_999)]
)
def test_the_integral_for_one_reading_is_students_t(n, df, level, two_sided):
    expected = stats.t.isf((1 - level) / (1 + two_sided), df) * math.sqrt(1 + 1 / n)
    assert factor(n**-0.5, df, 1, 1, level, two_sided) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("m", [3, 101, 9999])
def test_the_median_of_m_is_above_the_mean_half_of_the_time(m):
    assert factor(0.5, 3, m, (m + 1) // 2, 0.5, False) == pytest.approx(0, abs=1e-10)


@pytest.mark.parametrize(("m", "k"), [(9, 4), (9, 1), (99, 30)])
def test_from_one_reading_the_factor_is_zero_where_ranks_give_the_level(m, k):
    # One earlier reading is below the k-th smallest of m more with probability k / (m + 1).
    assert factor(1, 2.5, m, k, 1 - k / (m + 1), False) == pytest.approx(0, abs=1e-10)


@given(
    n=st.integers(1, 100_000) | st.integers(1, 5),
    df=st.floats(1, 10) | st.floats(1, 1e6) | st.just(INF),
    m=st.integers(2, 10_000),
    share=st.floats(0, 1),
    level=st.floats(0.5, 0.999999),
    two_sided=st.booleans(),
)
def test_asking_for_more_widens_the_limits(n, df, m, share, level, two_sided):
    k = 1 + round(share * (m - 2))
    at = partial(factor, n**-0.5, df, two_sided=two_sided)
    assert at(m + 1, k, level) < at(m, k, level) < at(m, k + 1, level)
    assert at(m, k, level) < at(m, k, (1 + level) / 2)
    assert at(m, k, level, two_sided=False) < at(m, k, level, two_sided=True) * (1 + 1e-10)


def test_a_factor_beyond_floating_point_is_refused():
    with pytest.raises(DomainError, match="cannot be computed accurately"):
        factor(1, 0.001, 5, 5, 0.999999, True)


def test_quadrature_that_finer_rules_do_not_confirm_is_refused(monkeypatch):
    monkeypatch.setattr(module, "_RULES", [np.polynomial.legendre.leggauss(n) for n in (2, 3)])
    with pytest.raises(DomainError, match="cannot be computed accurately"):
        factor.__wrapped__(0.5, 3, 5, 5, 0.95, True)
