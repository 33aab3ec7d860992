"""The difference of two errors."""

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.densities.base import Density
from pivot_predict.stats.distribution import Distribution


def difference(first: Density, second: Density) -> Distribution:
    raise NotImplementedError


def difference_rows(
    first: Density, first_scales: Floats, second: Density, second_scales: Floats
) -> Distribution:
    raise NotImplementedError
