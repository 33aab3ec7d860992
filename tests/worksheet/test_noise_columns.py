"""Columns of noise text, whose rows are worked out together."""

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pivot_predict.udfs import PIVOT_CHECK, PIVOT_DIST, PIVOT_ERROR, PIVOT_PREDICT, PIVOT_Z
from tests.stats.engine.test_sums import uniforms_cdf

FORMS = [
    "normal({}) + resolution(0.1)",
    "uniform(0.2)+normal({})+exponential(0.3)",
    "normal({}) + normal(0.2) + resolution(0.1)",
    "normal({}, df=5) + resolution(0.1)",
    "laplace({}) + resolution(0.1)",
    "normal(0.3) + uniform({})",
    "uniform({}) + uniform(0.5)",
    "cauchy({0}) + t({0}1, 3) - exponential(0.2)",
    "table(-1:0; 0:1; 2:0) + uniform({})",
    "exponential({})",
    "uniform({})",
    "{}",
]


def rounded_pair_below(sd1, sd2, step, x):
    """Two normals and two roundings: a second difference of Φ's second integral, in 50 digits."""
    with mpmath.workdps(50):
        sd, step, x = mpmath.hypot(sd1, sd2), mpmath.mpf(step), mpmath.mpf(x)
        scores = [(x - step) / sd, x / sd, (x + step) / sd]
        a, b, c = (((z * z + 1) * mpmath.ncdf(z) + z * mpmath.npdf(z)) / 2 for z in scores)
        return float((a - 2 * b + c) * (sd / step) ** 2)


def test_rounded_readings_each_with_its_sd_match_the_closed_form():
    generator = np.random.default_rng(0)
    sds = np.round(10 ** generator.uniform(-2, 0, (2, 5000)), 4)
    first, second = ([f"normal({sd}) + resolution(0.1)" for sd in each] for each in sds)
    x2 = (generator.uniform(-7, 7, 5000) * np.hypot(*sds)).tolist()
    areas, limits = PIVOT_DIST(0, first, second, x2), PIVOT_PREDICT(0, first, second, 0.00135)
    for row in range(0, 5000, 41):
        expected = rounded_pair_below(*sds[:, row], 0.1, x2[row])
        assert areas[row][0] == pytest.approx(expected, rel=1e-9, abs=0)
        assert rounded_pair_below(*sds[:, row], 0.1, limits[row][0]) == pytest.approx(0.00135, 1e-9)


def test_sums_that_differ_in_every_part_match_the_exact_polynomial():
    widths = np.random.default_rng(0).uniform(0.05, 1, (300, 4)).round(4)
    first, second = ([f"uniform({a}) + uniform({b})" for a, b in w] for w in np.hsplit(widths, 2))
    q = np.resize([0.975, 0.00135, 0.3, 1e-9], 300)
    limits = PIVOT_PREDICT(0, first, second, q.tolist())
    areas = [uniforms_cdf(row, x) for row, [x] in zip(widths.tolist(), limits, strict=True)]
    assert areas == pytest.approx(q, rel=1e-9, abs=0)


def test_each_row_has_its_own_sum_under_a_prior():
    sums = ["normal(0.3) + uniform(0.2)", "normal(0.1) + uniform(0.7)"]
    alone = [PIVOT_ERROR(1, noise, 0.9, 0, prior) for noise, prior in (sums, sums[::-1])]
    assert PIVOT_ERROR(1, sums, 0.9, 0, sums[::-1]) == [[cell] for cell in alone]


@settings(max_examples=20)
@given(st.sampled_from(FORMS), st.sampled_from([None, *FORMS]))
def test_a_row_of_a_column_is_the_same_as_that_row_alone(form, other):
    first = [form.format(width) for width in (0.5, 0.02, 0.5, 1.25)]
    second = [other and other.format(width) for width in (0.5, 0.3, 0.5, 0.25)]
    x2 = [0.4, -0.01, 9.0, -1.0]
    for function, columns in (
        (PIVOT_PREDICT, (x2, first, second, [0.975] * 4)),
        (PIVOT_Z, ([0.0] * 4, first, second, x2)),
        (PIVOT_ERROR, (x2, first, [0.1] * 4)),
    ):
        alone = [function(*row) for row in zip(*columns, strict=True)]
        expected = [cell if cell == "#NUM!" else pytest.approx(cell, rel=1e-10) for cell in alone]
        assert [cell for [cell] in function(*columns)] == expected


def test_a_reading_in_a_gap_or_beyond_an_end_has_no_score():
    gapped, widths = (
        "table(-3:1; -2:1; -1.9:0; 1.9:0; 2:1; 3:1)",
        ["uniform(0.1)", "uniform(0.2)"] * 2,
    )
    x2 = [0.0, 2.5, 3.15, 3.15]
    assert [z == "#NUM!" for [z] in PIVOT_Z(0, widths, gapped, x2)] == [True, False, True, False]
    assert PIVOT_CHECK(0, widths, gapped, x2)[:3] == [["ACTION"], ["OK"], ["ACTION"]]
