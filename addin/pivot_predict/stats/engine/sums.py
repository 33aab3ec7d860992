"""Sums of independent errors, as in an uncertainty budget."""

from pivot_predict.stats.densities.base import Density


def add(*parts: Density) -> Density:
    if len(parts) == 1:
        return parts[0]
    raise NotImplementedError
