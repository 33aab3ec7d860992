import numpy as np
import pytest
from hypothesis import given

from pivot_predict.stats.densities.families import Arcsine, Exponential, StudentT
from pivot_predict.stats.engine.panels import span
from pivot_predict.stats.errors import DomainError
from tests.stats.densities.shapes import assert_inverts, every_family, member, scales, tail_areas
from tests.stats.engine.reference import exact, mp


@every_family
def test_density_and_both_tails_match_mpmath(name):
    noise = member(name, 2.5)
    twin, x = exact(noise), np.array([-17, -2.4, -0.3, 0.01, 1.9, 2.499, 11])
    assert noise.pdf(x) == pytest.approx([float(twin.pdf(mp.mpf(v))) for v in x], rel=1e-12, abs=0)
    assert noise.cdf(x) == pytest.approx([float(twin.cdf(mp.mpf(v))) for v in x], rel=1e-12, abs=0)
    assert noise.sf(x) == pytest.approx(
        [float(1 - twin.cdf(mp.mpf(v))) for v in x], rel=1e-12, abs=0
    )


@every_family
@given(scales, tail_areas)
def test_quantiles_invert_the_tails(name, scale, q):
    assert_inverts(member(name, scale), [q], scale)


@every_family
def test_tails_are_no_heavier_than_declared(name):
    """The engine stops integrating where the declared `tail_index` leaves nothing that counts."""
    noise = member(name)
    low, high = span(np.zeros((1, 1)), 1.0, noise.tail_index)
    assert noise.cdf(low) + noise.sf(high) < 1e-13


@every_family
def test_a_family_is_its_standard_shape_scaled(name):
    noise = member(name, 0.3)
    shape, scale = noise.standard()
    assert (shape, scale, shape.scaled(scale)) == (member(name), 0.3, noise)


def test_an_arcsine_keeps_a_step_that_its_end_would_round_away():
    height = Arcsine(1.0).logpdf_near(np.array(1.0), np.array(-1e-30))
    assert np.exp(height) == pytest.approx(1 / (np.pi * np.sqrt(2e-30)))


def test_a_mirrored_delay_is_an_advance():
    advance = Exponential(2.0).mirrored()
    assert advance.support == (-np.inf, 0)
    assert advance.cdf(np.array([-2.0, 1.0])) == pytest.approx([np.exp(-1), 1])
    assert advance.ppf(np.array(np.exp(-1))) == pytest.approx(-2)


@pytest.mark.parametrize("df", [0.3, 1.0, 4.0, 19.0, 200.0])
def test_t_tails_are_as_exact_on_long_arrays(df):
    noise, x = StudentT(1.0, df), -np.geomspace(1e-3, 1e100, 3000)
    expected = [float(mp.log(exact(noise).cdf(mp.mpf(value)))) for value in x[::60]]
    assert noise.logcdf(x)[::60] == pytest.approx(expected, rel=1e-12)


def test_t_too_heavy_for_floating_point_is_refused():
    with pytest.raises(DomainError, match=r"at least 0\.1"):
        StudentT(1.0, 0.01)
