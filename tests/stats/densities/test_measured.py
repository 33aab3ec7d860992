import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pivot_predict.stats.densities.measured import MeasuredDensity
from pivot_predict.stats.errors import DomainError, MismatchError, TooFewError
from tests.stats.densities.shapes import assert_inverts, tail_areas


def test_a_table_in_any_unit_and_padded_with_zeros_is_scipys_trapezoid():
    table, twin = (
        MeasuredDensity((-5, 1, 2, 4, 5, 9), (0, 0, 70, 70, 0, 0)),
        stats.trapezoid(0.25, 0.75, 1, 4),
    )
    x, q = np.linspace(0, 6, 25), np.array([1e-12, 0.1, 0.5, 0.95])
    assert table.support == (1, 5)
    for method, values in (("pdf", x), ("cdf", x), ("sf", x), ("ppf", q)):
        assert getattr(table, method)(values) == pytest.approx(
            getattr(twin, method)(values), abs=1e-14
        )


def test_the_upper_tail_keeps_its_digits():
    assert MeasuredDensity((0, 1), (1, 0)).sf(np.array(1 - 2.0**-40)) == pytest.approx(
        2.0**-80, rel=1e-12, abs=0
    )


@given(st.lists(st.integers(0, 9), min_size=2, max_size=30).filter(any), tail_areas)
def test_quantiles_invert_the_tails_across_gaps_too(counts, q):
    assert_inverts(MeasuredDensity(tuple(np.arange(len(counts)) ** 1.5), tuple(counts)), [q], 1)


@pytest.mark.parametrize(
    ("errors", "densities", "fault", "words"),
    [
        ((0, 1, 2), (1, 1), MismatchError, "3 errors and 2 densities"),
        ((0,), (1,), TooFewError, "two points"),
        ((0, 2, 1), (1, 1, 1), DomainError, "1 follows 2"),
        ((0, 1), (1, -0.5), DomainError, "-0.5"),
        ((0, 1), (0, 0), DomainError, "all 0"),
        ((0, np.inf), (1, 1), DomainError, "finite"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(errors, densities, fault, words):
    with pytest.raises(fault, match=words):
        MeasuredDensity(errors, densities)
