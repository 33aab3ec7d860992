"""Noise of any shape through the worksheet functions, beside a Monte Carlo.

Every call has parameters of its own, so that nothing comes from a cache.
"""

import itertools
import statistics
from collections.abc import Callable, Iterator

import metrolopy
import numpy as np

from benchmarks.harness import Comparison, timed, yardstick
from pivot_predict import udfs
from pivot_predict.stats.densities.families import FAMILIES

ROWS = 10_000
BUDGET = [
    "normal",
    "uniform",
    "triangular",
    "arcsine",
    "uniform",
    "t",
    "uniform",
    "laplace",
    "triangular",
    "uniform",
]

_random = np.random.default_rng(3)


def noise(family: str, scale: float | str | None = None) -> str:
    scale = scale or f"{_random.uniform(0.1, 1):.6f}"
    return f"t({scale}, 4)" if family == "t" else f"{family}({scale})"


def sample(family: str, count: int) -> list[float]:
    shape = FAMILIES[family](0.1, *([4.0] if family == "t" else []))
    return (10 + shape.ppf(_random.random(count))).tolist()


def seconds(function: Callable[..., object], arguments: Callable[[], tuple], repeat: int = 7):
    """The median time of a call. Making the arguments is not timed, and an error is no result."""
    calls, results = [arguments() for _ in range(repeat)], []
    median = timed(lambda turn: results.append(function(*calls[turn])), repeat)
    assert "#" not in str(results), results
    return median


def metrolopy_quantile(turn: int) -> float:
    first = metrolopy.gummy(metrolopy.NormalDist(0, 0.3 + turn / 100))
    second = metrolopy.gummy(metrolopy.UniformDist(center=0, half_width=0.4))
    step = second - first
    metrolopy.gummy.simulate([step], n=10**6)
    return float(np.quantile(step.simdata, 0.975))


def over(work: str, times: dict[str, float], peer: float, goal: float | None):
    """The median and the slowest of the times."""
    slowest = max(times, key=times.__getitem__)
    yield Comparison(f"{work}, median", statistics.median(times.values()), "yardstick", peer, goal)
    yield Comparison(f"{work}, slowest", times[slowest], "yardstick", peer, remark=slowest)


def pairs(peer: float) -> Iterator[Comparison]:
    times = {
        f"{a}, {b}": seconds(udfs.PIVOT_PREDICT, lambda a=a, b=b: (10, noise(a), noise(b), 0.975))
        for a, b in itertools.combinations_with_replacement(FAMILIES, 2)
    }
    median, slowest = over("One quantile of a pair", times, peer, 25)
    yield median
    yield Comparison(slowest.work, slowest.seconds, "yardstick", peer, 5, slowest.remark)
    yield Comparison(median.work, median.seconds, "metrolopy", timed(metrolopy_quantile))
    for parts in (2, 3, 5, 10):

        def budget(parts: int = parts) -> tuple:
            return 10, " + ".join(map(noise, BUDGET[:parts])), None, 0.975

        time = seconds(udfs.PIVOT_PREDICT, budget, 3)
        yield Comparison(f"One quantile of a budget of {parts} parts", time, "yardstick", peer)


def readings(peer: float) -> Iterator[Comparison]:
    shapes = [family for family in FAMILIES if family != "normal"]
    for kind, scale, count, goal in (
        ("known noise", 0.1, 30, 10),
        ("known noise", 0.1, 3000, None),
        ("learned scale", "?", 10, 2),
        ("learned scale", "?", 1000, None),
    ):
        times = {
            family: seconds(
                udfs.PIVOT_NEXT,
                lambda f=family, n=count, s=scale: (sample(f, n), 0.975, noise(f, s)),
                7 if goal else 1,
            )
            for family in shapes
        }
        yield from over(f"A quantile from {count:,} readings, {kind}", times, peer, goal)


def rows(peer: float) -> Iterator[Comparison]:
    def column(family: str) -> list[str]:
        return [noise(family) for _ in range(ROWS)]

    def values() -> list[float]:
        return _random.normal(10, 1, ROWS).tolist()

    predict, score = udfs.PIVOT_PREDICT, udfs.PIVOT_Z
    works = {
        "one noise for both": (predict, lambda: (values(), column("laplace"), None, 0.975)),
        "an SD against a text": (
            predict,
            lambda: (values(), _random.uniform(0.1, 1, ROWS).tolist(), noise("uniform"), 0.975),
        ),
        "two columns of text": (predict, lambda: (values(), column("t"), column("uniform"), 0.975)),
        "z, one noise for both": (score, lambda: (values(), column("logistic"), None, values())),
        "z, differing ratios": (score, lambda: (values(), column("laplace"), 0.3, values())),
    }
    for remark, (function, arguments) in works.items():
        time = seconds(function, arguments, 3)
        yield Comparison("10,000 rows, each its own scale", time, "yardstick", peer, 0.5, remark)
    grid = np.linspace(8, 12, 400).tolist()
    time = seconds(udfs.PIVOT_NEXT_DIST, lambda: (sample("t", 30), grid, False, noise("t")), 3)
    yield Comparison("A density at 400 points, from 30 readings", time, "yardstick", peer)


def measure() -> Iterator[Comparison]:
    for part in (pairs, readings, rows):
        yield from part(yardstick())
