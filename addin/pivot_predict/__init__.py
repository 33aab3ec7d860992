"""Exact limits for the next reading."""

import importlib
from typing import TYPE_CHECKING, Any

from pivot_predict.stats.errors import PivotError
from pivot_predict.version import __version__

if TYPE_CHECKING:
    from pivot_predict.stats.intervals.api import future_interval, rank_interval, trend_interval
    from pivot_predict.stats.log.judge import judge
    from pivot_predict.stats.predictive.prediction import Prediction, predict

__all__ = [
    "PivotError",
    "Prediction",
    "__version__",
    "future_interval",
    "judge",
    "predict",
    "rank_interval",
    "trend_interval",
]

# Loaded on first use, so that the command starts without numpy.
_HOMES = {
    "Prediction": "predictive.prediction",
    "future_interval": "intervals.api",
    "judge": "log.judge",
    "predict": "predictive.prediction",
    "rank_interval": "intervals.api",
    "trend_interval": "intervals.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.stats.{_HOMES[name]}"), name)
