"""Several readings whose noise has a learned scale."""

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.densities.base import Density
from pivot_predict.stats.distribution import Distribution


def learned_location(offsets: Floats, shape: Density) -> Distribution:
    raise NotImplementedError


def learned_predictive(
    offsets: Floats, shape: Density, target: float | None = None
) -> Distribution:
    raise NotImplementedError
