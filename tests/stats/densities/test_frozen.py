import numpy as np
import pytest
from scipy import integrate, special, stats

from pivot_predict.stats.densities.families import Arcsine, Normal
from pivot_predict.stats.densities.frozen import Frozen
from pivot_predict.stats.engine.location import location
from pivot_predict.stats.engine.sums import add
from pivot_predict.stats.errors import DomainError
from pivot_predict.stats.pivot import difference

Q = np.array([1e-9, 0.00135, 0.3, 0.975])


@pytest.mark.parametrize(
    "noise",
    [
        stats.gamma(0.3, loc=-1, scale=2),
        stats.gamma(50, -50),
        stats.lognorm(2.5),
        stats.beta(0.7, 0.3, 0.1, 0.3),
        stats.weibull_min(c=1.5),
        stats.skewnorm(4),
        stats.gumbel_r(),
        stats.pareto(2),
        stats.triang(0.3, -1, 3),
    ],
    ids=lambda noise: noise.dist.name,
)
def test_the_next_reading_matches_an_integral_over_scipys_quantiles(noise):
    x = float(difference(Normal(0.2), Frozen(noise)).ppf(np.array(0.025)))
    area, _ = integrate.quad(
        lambda u: special.ndtr((x - noise.ppf(u)) / 0.2), 0, 1, points=[0.01, 0.3], epsabs=1e-13
    )
    assert area == pytest.approx(0.025, rel=1e-9)


def test_two_gammas_with_poles_add_to_a_gamma():
    total = add(Frozen(stats.gamma(0.3)), Frozen(stats.gamma(0.9)))
    x = stats.gamma(1.2).ppf(Q)
    assert total.ppf(Q) == pytest.approx(x, rel=1e-10, abs=0)
    assert total.pdf(x) == pytest.approx(stats.gamma(1.2).pdf(x), rel=1e-9)


def test_a_beta_is_as_exact_at_both_poles_as_the_arcsine_it_equals():
    beta, arcsine = Frozen(stats.beta(0.5, 0.5, -0.3, 0.6)), Arcsine(0.3)
    readings = np.array([-0.2, 0, 0.1])
    assert difference(beta, beta).ppf(Q) == pytest.approx(
        difference(arcsine, arcsine).ppf(Q), rel=1e-10
    )
    assert location(readings, beta).ppf(Q) == pytest.approx(
        location(readings, arcsine).ppf(Q), rel=1e-10
    )


def test_scaling_moves_loc_too():
    noise = Frozen(stats.gamma(2, loc=1)).scaled(3)
    assert noise.cdf(np.array(7.0)) == pytest.approx(stats.gamma(2, 3, 3).cdf(7))


@pytest.mark.parametrize("noise", [stats.gamma(-1), stats.norm(0, 0), stats.norm([0, 1])])
def test_impossible_or_many_parameters_are_refused(noise):
    with pytest.raises(DomainError, match="one number"):
        Frozen(noise)


@pytest.mark.parametrize("noise", [stats.semicircular(), stats.exponnorm(1.5)], ids=["end", "tail"])
def test_areas_that_scipy_rounds_to_below_zero_still_give_quantiles(noise):
    x = float(difference(Frozen(noise), Frozen(noise)).ppf(np.array(1e-9)))
    if noise.dist.name == "semicircular":  # the area within a gap g of an end, as a beta's
        area, _ = integrate.quad(
            lambda e: noise.pdf(e) * special.betainc(1.5, 1.5, (1 + x + e) / 2),
            *(-1 - x, 1),
            epsabs=1e-20,
            epsrel=1e-11,
        )
    else:  # normal(√2) + laplace(1.5), whose far tail is the Laplace's times exp(2 / (2 · 1.5²))
        area = np.exp(x / 1.5 + 1 / 1.5**2) / 2
    assert area == pytest.approx(1e-9, rel=1e-8, abs=0)
