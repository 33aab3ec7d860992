"""Members of every family, for tests to run over."""

import numpy as np
import pytest
from hypothesis import strategies as st

from pivot_predict.stats.densities.families import FAMILIES

every_family = pytest.mark.parametrize("name", FAMILIES)


def member(name, scale=1.0, df=4.0):
    return FAMILIES[name](float(scale), *([df] if name == "t" else []))


def draw(noise, generator, size):
    """Errors from numpy's own samplers, which owe nothing to the product."""
    sampler = {
        "normal": generator.standard_normal,
        "uniform": lambda size: generator.uniform(-1, 1, size),
        "triangular": lambda size: generator.triangular(-1, 0, 1, size),
        "arcsine": lambda size: np.sin(generator.uniform(0, 2 * np.pi, size)),
        "laplace": lambda size: generator.laplace(size=size),
        "logistic": lambda size: generator.logistic(size=size),
        "cauchy": generator.standard_cauchy,
        "t": lambda size: generator.standard_t(noise.df, size),
        "exponential": generator.standard_exponential,
    }[noise.name]
    return noise.scale * sampler(size)


def assert_inverts(distribution, q, width, tolerance=1e-11):
    """q lies between the areas just either side of its quantile: cdf(ppf(q)) = q, to rounding."""
    q = np.asarray(q, float)
    for quantile, area, outward in (
        (distribution.ppf, distribution.cdf, -1),
        (distribution.isf, distribution.sf, 1),
    ):
        x = quantile(q)
        slack = outward * tolerance * (np.abs(x) + width)
        assert (area(x + slack) <= q * (1 + tolerance)).all()
        assert (area(x - slack) >= q * (1 - tolerance)).all()


scales = st.floats(-2, 2).map(lambda power: 10.0**power)
members = st.builds(member, st.sampled_from(list(FAMILIES)), scales, st.floats(0.7, 50))
tail_areas = st.floats(-12, -0.31).map(lambda power: 10.0**power)
