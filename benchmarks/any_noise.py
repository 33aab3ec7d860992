"""Noise of any shape through the worksheet functions, beside a Monte Carlo.

Every call has parameters of its own, so that nothing comes from a cache.
"""

import itertools
import statistics
from collections.abc import Callable, Iterator
from functools import partial

import metrolopy
import numpy as np

from benchmarks.harness import Comparison, timed, yardstick
from pivot_predict import udfs
from pivot_predict.stats.densities.families import FAMILIES

ROWS = 10_000
SHAPES = [family for family in FAMILIES if family != "normal"]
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
BOUNDED = ["uniform", "triangular", "arcsine"]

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
    """The median and the slowest of the times, each held to the goal."""
    slowest = max(times, key=times.__getitem__)
    yield Comparison(f"{work}, median", statistics.median(times.values()), "yardstick", peer, goal)
    yield Comparison(f"{work}, slowest", times[slowest], "yardstick", peer, goal, slowest)


def pairs(peer: float) -> Iterator[Comparison]:
    times = {
        f"{a}, {b}": seconds(udfs.PIVOT_PREDICT, lambda a=a, b=b: (10, noise(a), noise(b), 0.975))
        for a, b in itertools.combinations_with_replacement(FAMILIES, 2)
    }
    median, slowest = over("One quantile of a pair", times, peer, 25)
    yield median
    yield Comparison(slowest.work, slowest.seconds, "yardstick", peer, 5, slowest.remark)
    yield Comparison(median.work, median.seconds, "metrolopy", timed(metrolopy_quantile))


def budget_monte_carlo(families: list[str], turn: int) -> np.ndarray:
    """10⁶ draws of each part of a budget, once only, and the two limits."""
    generator, count = np.random.default_rng(turn), 10**6
    draw = {
        "normal": generator.standard_normal,
        "uniform": lambda n: generator.uniform(-1, 1, n),
        "triangular": lambda n: generator.triangular(-1, 0, 1, n),
        "arcsine": lambda n: np.cos(generator.uniform(0, np.pi, n)),
        "laplace": lambda n: generator.laplace(0, 1, n),
        "t": lambda n: generator.standard_t(4, n),
    }
    total = sum(generator.uniform(0.1, 1) * draw[family](count) for family in families)
    return np.quantile(total, [0.025, 0.975])


def budgets(_: float) -> Iterator[Comparison]:
    for (kind, cycle), count in itertools.product(
        (("mixed", BUDGET), ("bounded", BOUNDED)), (5, 10, 16)
    ):
        families = list(itertools.islice(itertools.cycle(cycle), count))
        time = seconds(udfs.PIVOT_INTERVAL, lambda f=families: (10, " + ".join(map(noise, f))))
        peer = timed(partial(budget_monte_carlo, families), 3)
        work = f"An interval for a budget of {count} {kind} parts"
        yield Comparison(work, time, "Monte Carlo of those parts", peer, 2)


def readings(peer: float) -> Iterator[Comparison]:
    for kind, scale, count, goal in (
        ("known noise", 0.1, 30, 10),
        ("known noise", 0.1, 3000, 1 / 30),
        ("learned scale", "?", 10, 2),
        ("learned scale", "?", 3000, 1 / 30),
    ):
        times = {
            family: seconds(
                udfs.PIVOT_NEXT,
                lambda f=family, n=count, s=scale: (sample(f, n), 0.975, noise(f, s)),
                7 if count < 100 else 3,
            )
            for family in SHAPES
        }
        yield from over(f"A quantile from {count:,} readings, {kind}", times, peer, goal)


def rows(peer: float) -> Iterator[Comparison]:
    def column(family: str, rest: str = "", count: int = ROWS) -> list[str]:
        return [noise(family) + rest for _ in range(count)]

    def values() -> list[float]:
        return _random.normal(10, 1, ROWS).tolist()

    rounded = " + resolution(0.1)"
    noises = {
        "one noise for both": lambda: (column("laplace"), None),
        "an SD against a text": lambda: (_random.uniform(0.1, 1, ROWS).tolist(), noise("uniform")),
        "a text against an SD": lambda: (column("laplace"), 0.3),
        "two columns of text": lambda: (column("t"), column("uniform")),
        "normal + resolution": lambda: (column("normal", rounded), None),
        "two columns of those": lambda: (column("normal", rounded), column("normal", rounded)),
    }
    for work, function, last in (
        ("quantiles", udfs.PIVOT_PREDICT, lambda: 0.975),
        ("verdicts", udfs.PIVOT_CHECK, values),
        ("z", udfs.PIVOT_Z, values),
    ):
        times = {
            name: seconds(function, lambda pair=pair, last=last: (values(), *pair(), last()), 3)
            for name, pair in noises.items()
        }
        yield from over(f"10,000 rows, each its own scale: {work}", times, peer, 0.5)

    def sums(families: tuple[str, ...]) -> list[str]:
        return [" + ".join(map(noise, families)) for _ in range(1000)]

    times = {
        " + ".join(families): seconds(
            udfs.PIVOT_PREDICT, lambda f=families: (10, sums(f), sums(f), 0.975), 3
        )
        for families in (
            ("t", "resolution"),
            ("normal", "uniform"),
            ("uniform", "uniform"),
            ("uniform", "arcsine"),
            ("normal", "uniform", "triangular", "laplace"),
        )
    }
    yield from over("Two columns of 1,000 different sums", times, peer, 1 / 30)


def curves(peer: float) -> Iterator[Comparison]:
    grid = np.linspace(9.5, 10.5, 400).tolist()
    for kind, scale, count, goal in (
        ("known noise", 0.1, 30, None),
        ("learned scale", "?", 10, 1 / 5),
    ):
        times = {
            family: seconds(
                udfs.PIVOT_NEXT_DIST,
                lambda f=family, n=count, s=scale: (sample(f, n), grid, False, noise(f, s)),
                3,
            )
            for family in SHAPES
        }
        yield from over(f"A density at 400 points, {count} readings, {kind}", times, peer, goal)


def measure() -> Iterator[Comparison]:
    for part in (pairs, budgets, readings, rows, curves):
        yield from part(yardstick())
