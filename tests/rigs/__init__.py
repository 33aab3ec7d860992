"""Real programs that the tests and benchmarks drive."""

import os

import pytest


def require(available, reason):
    """Skip on a user's machine, but fail in CI, where a skip would hide a missing program."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
