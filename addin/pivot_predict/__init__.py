"""Exact limits for the next reading."""

from pivot_predict.version import __version__

__all__ = ["__version__"]
