import numpy as np
import pytest

from pivot_predict.stats.engine.chebyshev import interpolated


@pytest.mark.parametrize(
    ("function", "most"), [(lambda y: 1 / (1 + 4 * y * y), 81), (lambda y: np.abs(y - 0.3), 400)]
)
def test_a_line_is_interpolated_from_few_values_even_across_a_kink(function, most):
    y, asked = np.linspace(-1, 1, 2000), []

    def counted(_, y):
        asked.extend(y)
        return function(y)

    assert interpolated(counted, np.zeros(2000), y, 1e-10) == pytest.approx(function(y), abs=1e-10)
    assert len(asked) <= most
