"""Several readings of known noise."""

from collections.abc import Sequence

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.densities.base import Density
from pivot_predict.stats.distribution import Distribution


def location(
    offsets: Floats, noises: Density | Sequence[Density], slack: float = 0.0
) -> Distribution:
    raise NotImplementedError


def predictive(
    offsets: Floats, noises: Density | Sequence[Density], next_noise: Density, slack: float = 0.0
) -> Distribution:
    raise NotImplementedError
