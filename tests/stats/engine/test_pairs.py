import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import special, stats

from pivot_predict.stats.densities.families import (
    FAMILIES,
    Arcsine,
    Cauchy,
    Exponential,
    Logistic,
    Normal,
    Triangular,
    Uniform,
)
from pivot_predict.stats.densities.measured import MeasuredDensity
from pivot_predict.stats.engine.convolution import convolve
from pivot_predict.stats.engine.fourier import Term
from pivot_predict.stats.engine.rows import sum_rows
from pivot_predict.stats.pivot import difference
from tests.stats.densities.shapes import (
    assert_inverts,
    draw,
    every_family,
    member,
    members,
    scales,
    tail_areas,
)
from tests.stats.engine import reference

Q = np.array([1e-12, 1e-6, 0.00135, 0.3, 0.499, 0.975])
briefly = settings(max_examples=20)


@pytest.mark.parametrize(
    ("turn", "names"), list(enumerate(itertools.combinations_with_replacement(FAMILIES, 2)))
)
def test_every_pair_matches_mpmath(turn, names):
    first, second = member(names[0], df=2.5), member(names[1], [1e-4, 0.03, 1.7, 1e4][turn % 4])
    q, step = [1e-9, 1e-4, 0.025, 0.4, 0.99][turn % 5], difference(first, second)
    x = step.ppf(np.array(q))
    miss = float(reference.pair(first, second, x) - q) / step.pdf(x)
    assert abs(miss) <= 1e-12 * (abs(x) + 1)
    assert step.pdf(x) == pytest.approx(
        float(reference.pair(first, second, x, "pdf")), rel=1e-10, abs=0
    )


@every_family
@briefly
@given(members, tail_areas)
def test_quantiles_invert_the_tails(name, other, q):
    assert_inverts(difference(member(name), other), [q], other.scale + 1)


@every_family
@briefly
@given(members)
def test_quantiles_and_scores_rise(name, other):
    step = difference(member(name), other)
    x = step.ppf(np.array([1e-7, 1e-3, 0.2, 0.5, 0.50001, 0.9, 1 - 1e-7]))
    assert (np.diff(x) > 0).all()
    assert (np.diff(step.score(x)) > 0).all()


@every_family
@briefly
@given(members, scales)
def test_a_change_of_unit_scales_the_result(name, other, factor):
    first, unit = member(name), factor**20
    scaled = difference(first.scaled(unit), other.scaled(unit)).ppf(Q) / unit
    assert scaled == pytest.approx(difference(first, other).ppf(Q), rel=1e-10)


@every_family
@briefly
@given(members)
def test_swapping_the_noises_mirrors_the_result(name, other):
    first = member(name)
    assert difference(first, other).ppf(Q) == pytest.approx(
        -difference(other, first).isf(Q), rel=1e-10
    )


@pytest.mark.parametrize(
    ("first", "second", "closed"),
    [
        (Normal(3.0), Normal(4.0), stats.norm(0, 5)),
        (Cauchy(1e-4), Cauchy(2.0), stats.cauchy(0, 2.0001)),
        (Uniform(1.0), Uniform(1.0), stats.triang(0.5, -2, 4)),
        (Uniform(3.0), Uniform(1.0), stats.trapezoid(0.25, 0.75, -4, 8)),
        (Exponential(2.0), Exponential(2.0).mirrored(), stats.laplace(0, 2)),
        (Exponential(2.0), Exponential(2.0), stats.gamma(2, 0, 2)),
    ],
)
def test_the_general_engine_agrees_with_each_closed_form(first, second, closed):
    total, x = convolve(first, second), closed.ppf(Q)
    assert total.ppf(Q) == pytest.approx(x, rel=1e-11, abs=0)
    assert total.pdf(x) == pytest.approx(closed.pdf(x), rel=1e-9, abs=0)


@every_family
def test_simulated_pairs_are_covered_as_stated(name):
    generator, first, second = np.random.default_rng(1), member(name), Exponential(0.7)
    steps = draw(second, generator, 400_000) - draw(first, generator, 400_000)
    lower, upper = difference(first, second).interval(0.95)
    assert (np.mean(steps < lower), np.mean(steps > upper)) == pytest.approx(
        (0.025, 0.025), abs=1e-3
    )


def test_scores_hold_far_beyond_underflow():
    x = np.array([-5e6, -3000, -60, 45, 1e5])
    assert convolve(Normal(3.0), Normal(4.0)).score(x) == pytest.approx(x / 5, rel=1e-12)


def test_two_like_arcsines_have_an_elliptic_density_and_no_number_at_its_pole():
    x, step = np.array([1e-5, 0.3, 1.99999]), difference(Arcsine(1.0), Arcsine(1.0))
    assert step.pdf(x) == pytest.approx(special.ellipkm1(x * x / 4) / np.pi**2, rel=1e-10)
    assert np.isnan(step.pdf(np.array(0.0)))


def test_outside_the_support_nothing_is_left():
    step, x = difference(Uniform(1.0), Triangular(0.5)), np.array([-np.inf, -1.6, 1.5, 9])
    assert step.score(x).tolist() == [-np.inf, -np.inf, np.inf, np.inf]
    assert step.pdf(x).tolist() == [0, 0, 0, 0]
    assert step.ppf(np.array([0.0, 1.0])).tolist() == [-1.5, 1.5]


def test_a_result_has_the_shape_of_its_argument_and_nan_stays_nan():
    step = difference(Uniform(1.0), Logistic(1.0))
    assert step.cdf(np.empty((0, 3))).shape == (0, 3)
    assert step.cdf(np.array([[0, np.nan]])) == pytest.approx(
        np.array([[0.5, np.nan]]), nan_ok=True
    )


@every_family
def test_a_long_column_agrees_with_its_cells_one_by_one(name):
    step, q = difference(member(name), Uniform(0.4)), np.linspace(1e-4, 1 - 1e-4, 1500)
    x, some = step.ppf(q), slice(3, None, 101)
    assert x[some] == pytest.approx(step.ppf(q[some]), rel=1e-10, abs=1e-11)
    assert step.cdf(x) == pytest.approx(q, rel=1e-9)
    assert step.pdf(x)[some] == pytest.approx(step.pdf(x[some]), rel=1e-9)


def test_a_long_column_does_not_step_over_a_spike():
    spiked = MeasuredDensity((-1, 0.3, 0.301, 0.302, 1), (1, 1, 50, 1, 1))
    x = np.append(np.linspace(-0.5, 0.5, 200), 0.301)
    step = difference(Normal(1e-5), spiked)
    assert step.pdf(x)[-1] == pytest.approx(spiked.pdf(x)[-1], rel=0.01)


@every_family
def test_rows_with_their_own_scales_agree_with_single_pairs(name):
    generator, first, second = np.random.default_rng(2), member(name), member("triangular")
    ones, others = 10 ** generator.uniform(-1.5, 1.5, (2, 1500))
    rows = sum_rows([Term(first.mirrored(), ones), Term(second, others)])
    x = rows.ppf(np.array(0.00135))
    scores, heights = rows.score(x / 2), rows.pdf(x / 2)
    for row in range(0, 1500, 97):
        pair = difference(first.scaled(ones[row]), second.scaled(others[row]))
        assert x[row] == pytest.approx(pair.ppf(np.array(0.00135)), rel=1e-10)
        assert scores[row] == pytest.approx(pair.score(x[row] / 2), abs=1e-9)
        assert heights[row] == pytest.approx(pair.pdf(x[row] / 2), rel=1e-9, abs=0)
