"""Exact limits for the next reading."""

import importlib
from typing import TYPE_CHECKING, Any

from pivot_predict.stats.errors import PivotError
from pivot_predict.version import __version__

if TYPE_CHECKING:
    from pivot_predict.api import (
        budget,
        count_interval,
        future_interval,
        guard,
        rank_interval,
        risk,
        trend_interval,
        trend_reach,
    )
    from pivot_predict.judging import judge
    from pivot_predict.stats.predictive.prediction import Prediction, predict

__all__ = [
    "PivotError",
    "Prediction",
    "__version__",
    "budget",
    "count_interval",
    "future_interval",
    "guard",
    "judge",
    "predict",
    "rank_interval",
    "risk",
    "trend_interval",
    "trend_reach",
]

# Loaded on first use, so that the command starts without numpy. The others are in `api`.
_HOMES = {
    "Prediction": "stats.predictive.prediction",
    "judge": "judging",
    "predict": "stats.predictive.prediction",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)
