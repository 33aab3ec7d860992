import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats

from pivot_predict.stats.densities.families import (
    Arcsine,
    Cauchy,
    Exponential,
    Laplace,
    Logistic,
    Normal,
    StudentT,
    Triangular,
    Uniform,
)
from pivot_predict.stats.densities.measured import MeasuredDensity
from pivot_predict.stats.engine.convolution import convolve
from pivot_predict.stats.engine.rows import sum_of
from pivot_predict.stats.engine.sums import add
from pivot_predict.stats.pivot import difference
from tests.stats.densities.shapes import members
from tests.stats.engine import reference

Q = np.array([1e-9, 0.00135, 0.3, 0.975])


def uniforms_cdf(widths, x):
    """By inclusion and exclusion, in exact fractions."""
    widths, n = [Fraction(width) for width in widths], len(widths)
    terms = (
        math.prod(signs) * max(Fraction(x) + sum(map(Fraction.__mul__, widths, signs)), 0) ** n
        for signs in itertools.product((1, -1), repeat=n)
    )
    return float(sum(terms) / (math.factorial(n) * math.prod(2 * width for width in widths)))


def test_closed_forms_merge():
    assert add(Normal(3.0), Normal(4.0)) == Normal(5.0)
    assert add(Cauchy(1.0), Cauchy(2.0)) == Cauchy(3.0)
    assert add(Uniform(1.0), Uniform(1.0)) == Triangular(2.0)
    assert add(add(Normal(3.0), Laplace(1.0)), Normal(4.0)) == add(Laplace(1.0), Normal(5.0))


@pytest.mark.parametrize(
    "widths", [(1, 1e-4, 0.02), (0.3, 0.2, 0.1, 0.45), (1, 0.8, 0.63, 0.41, 0.3, 0.17, 0.05, 0.002)]
)
def test_uniforms_match_the_exact_polynomial(widths):
    total = add(*(Uniform(float(width)) for width in widths))
    x = total.ppf(Q)
    assert [uniforms_cdf(widths, value) for value in x] == pytest.approx(Q, rel=1e-9, abs=0)
    assert total.cdf(x) == pytest.approx(Q, rel=1e-9, abs=0)


def test_delays_add_to_a_gamma_from_its_end_to_its_far_tail():
    total, gamma = add(*[Exponential(2.0)] * 4), stats.gamma(4, 0, 2)
    x = np.array([1e-40, 1e-6, 0.5, 8, 60, 1200])
    assert total.logpdf(x) == pytest.approx(gamma.logpdf(x), abs=1e-9)
    assert total.logcdf(x) == pytest.approx(gamma.logcdf(x), abs=1e-9)
    assert total.logsf(x) == pytest.approx(gamma.logsf(x), abs=1e-9)
    assert total.mirrored().cdf(-x) == pytest.approx(gamma.sf(x), rel=1e-9, abs=0)
    assert (total.pdf(np.array(-1.0)), total.cdf(np.array(0.0))) == (0, 0)


def test_a_budget_of_ten_parts_matches_its_characteristic_function():
    widths = 0.4, 0.25, 0.11, 0.005
    parts = Normal(0.1), Normal(0.05), Triangular(0.3), Arcsine(0.5), Laplace(0.07), Logistic(0.02)
    budget = add(*parts, *map(Uniform, widths))
    x = float(difference(budget, budget).ppf(np.array(0.99865)))

    def transform(t):
        uniforms = math.prod(np.sinc(width * t / np.pi) for width in (*widths, 0.15, 0.15))
        logistic = np.pi * 0.02 * t / np.sinh(np.pi * 0.02 * t)
        rest = np.exp(-0.0125 * t * t / 2) * special.j0(0.5 * t) / (1 + (0.07 * t) ** 2)
        return (uniforms * logistic * rest) ** 2

    area, _ = integrate.quad(
        lambda t: np.sin(t * x) / t * transform(t), 0, 60, (), 0, 1e-13, 0, 400
    )
    assert 0.5 - area / np.pi == pytest.approx(0.00135, rel=1e-9)


@pytest.mark.parametrize("df", [0.1, 1.0, 4.5, 30.0, 31.0, 91.0])
def test_the_characteristic_function_of_t_matches_mpmath(df):
    t, mp = np.array([1e-30, 1e-7, 0.03, 1, 5, 40]), reference.mp
    order, sizes = mp.mpf(df) / 2, [mp.sqrt(df) * each for each in t.tolist()]
    expected = [2 * (z / 2) ** order * mp.besselk(order, z) / mp.gamma(order) for z in sizes]
    assert StudentT(1.0, df).characteristic(t) == pytest.approx(
        np.array(expected, float), abs=1e-14
    )


@settings(max_examples=40)
@given(st.lists(members, min_size=3, max_size=5), st.sampled_from([1e-4, 0.025, 0.6, 0.99865]))
def test_the_characteristic_function_and_convolution_agree(parts, q):
    total = sum_of(*parts[1:], parts[0].mirrored())
    convolution = convolve(add(*parts[1:]), parts[0].mirrored())
    x = total.ppf(np.array(q))
    assert x == pytest.approx(convolution.ppf(np.array(q)), rel=1e-10, abs=1e-11 * parts[0].scale)
    assert total.score(x) == pytest.approx(convolution.score(x), abs=1e-9)
    assert total.pdf(x) == pytest.approx(convolution.pdf(x), rel=1e-9, abs=0)


def test_a_normal_and_a_cauchy_add_to_the_voigt_profile():
    x = np.array([0, 2, 5.5, 40, 1e6, 1e12])
    expected = special.voigt_profile(x, 1, 1e-4)
    assert add(Normal(1.0), Cauchy(1e-4)).pdf(x) == pytest.approx(expected, rel=1e-10, abs=0)


def test_two_heavy_tails_of_unlike_order_both_count_far_out():
    heavy, x = StudentT(1.0, 0.75), -2e11
    total = convolve(add(heavy, Cauchy(10.0)), Normal(1.0))
    expected = reference.pair(Cauchy(10.0), heavy, x)  # the normal is too narrow to matter
    assert total.cdf(np.array(x)) == pytest.approx(float(expected), rel=1e-10, abs=0)


def test_a_rounded_normal_keeps_its_tail_for_a_wild_reading():
    x = np.array([0.5, 3, 45, 1e4])
    near, far = special.log_ndtr((0.05 - x) / 0.05), special.log_ndtr((-0.05 - x) / 0.05)
    expected = near + np.log1p(-np.exp(far - near)) - np.log(0.1)
    assert add(Normal(0.05), Uniform(0.05)).logpdf(x) == pytest.approx(expected, rel=1e-12)


def test_a_gap_in_a_table_stays_empty():
    total = add(MeasuredDensity((-3, -2, -1, 1, 2, 3), (0, 1, 0, 0, 1, 0)), Uniform(0.25))
    assert total.pdf(np.array([0, 0.7, 0.85])) == pytest.approx(
        [0, 0, 0.1**2 / 2], rel=1e-10, abs=0
    )


@settings(max_examples=25)
@given(st.lists(members, min_size=2, max_size=3), st.lists(members, min_size=1, max_size=3))
def test_the_order_of_adding_does_not_matter(first, second):
    one, other = add(*first), add(*second)
    side_by_side = convolve(other, one.mirrored()).ppf(Q)
    assert difference(one, other).ppf(Q) == pytest.approx(
        side_by_side, rel=1e-10, abs=1e-11 * one.scale
    )


def test_a_sum_too_intricate_to_tabulate_gives_no_number():
    jagged = MeasuredDensity(tuple(range(2000)), tuple(np.random.default_rng(0).random(2000)))
    assert np.isnan(add(jagged, Uniform(30.3)).pdf(np.array(700.0)))
