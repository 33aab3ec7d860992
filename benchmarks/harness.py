"""Timing beside a peer, and the Monte Carlo yardstick."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Comparison:
    """One row of the report. `goal` is the least that peer_seconds / seconds should be."""

    work: str
    seconds: float
    peer: str
    peer_seconds: float
    goal: float | None = None
    remark: str = ""


def timed(action: Callable[[int], object], repeat: int = 7) -> float:
    """The median seconds of `action(turn)`. Vary the input by turn, so that caches stay cold."""
    seconds = []
    for turn in range(repeat):
        start = time.perf_counter()
        action(turn)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def yardstick() -> float:
    """The seconds for what people do today: 10⁶ draws from each of two densities, one quantile."""

    def monte_carlo(turn: int) -> float:
        generator = np.random.default_rng(turn)
        draws = generator.normal(0, 0.3, 10**6) - generator.laplace(0, 0.4, 10**6)
        return float(np.quantile(draws, 0.975))

    return timed(monte_carlo)
