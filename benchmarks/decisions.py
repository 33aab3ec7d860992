"""Risk, guard bands, budgets, the recalibration date and counts, with nothing cached."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import optimize, stats

import pivot_predict
from benchmarks.harness import Comparison, timed, yardstick
from pivot_predict import udfs

BY_HAND = "`scipy` by hand"


def risk(readings: Any, lower: float, upper: float) -> float:
    x = np.ravel(readings)
    shape = len(x) - 1, x.mean(), x.std(ddof=1) * (1 + 1 / len(x)) ** 0.5
    return stats.t.cdf(lower, *shape) + stats.t.sf(upper, *shape)


def guard(lower: float, upper: float, *sds: float) -> float:
    sd = np.hypot(*sds)

    def excess(x: float) -> float:
        return stats.norm.cdf(lower, x, sd) + stats.norm.sf(upper, x, sd) - 0.05

    return optimize.brentq(excess, (lower + upper) / 2, upper)


def reach(readings: Any, times: Any, tolerance: float) -> float:
    x, n = np.ravel(times), len(times)
    line, t = stats.linregress(x, np.ravel(readings)), stats.t.isf(0.025, n - 2)
    mean, spread = x.mean(), x.var() * (n + 1)

    def excess(at: float) -> float:
        width = t * line.stderr * np.sqrt(spread + (at - mean) ** 2)
        return line.intercept + line.slope * at + width - tolerance

    return optimize.brentq(excess, x[-1], 1e9)


def count(counts: Any) -> float:
    x = np.ravel(counts)
    share = len(x) / (len(x) + 1)
    stats.nbinom.ppf(0.025, x.sum(), share)  # the lower limit, which is part of the job
    return stats.nbinom.isf(0.025, x.sum() + 1, share)


def beside(name: str, size: str, given: tuple, peer: Callable) -> Iterator[Comparison]:
    """The worksheet function on cells, and the Python one on arrays. All three must agree."""
    cells = [each[:, None].tolist() if isinstance(each, np.ndarray) else each for each in given]
    for function, arguments in (
        (getattr(udfs, f"PIVOT_{name.upper()}"), cells),
        (getattr(pivot_predict, name), given),
    ):
        assert np.isclose(np.ravel(function(*arguments))[-1], peer(*arguments))
        theirs = timed(lambda _, a=arguments: peer(*a))
        ours = timed(lambda _, f=function, a=arguments: f(*a))
        yield Comparison(f"`{function.__name__}`, {size}", ours, BY_HAND, theirs)


def any_noise() -> Iterator[Comparison]:
    families = ["normal", "uniform", "triangular", "arcsine", "normal"]

    def budget(turn: int) -> str:
        return udfs.PIVOT_BUDGET(families, 0.1 * np.arange(1, 6) / 4, 1 + turn / 1000)

    calls = {
        "`PIVOT_RISK`, Laplace": lambda k: udfs.PIVOT_RISK(10.3, 9, 11, f"laplace(0.2{k})", 0.1),
        "`PIVOT_GUARD`, Laplace": lambda k: udfs.PIVOT_GUARD(9, 11, f"laplace(0.1{k})", 0.1),
        "`PIVOT_BUDGET`, 5 lines": budget,
        "`PIVOT_GUARD` on that budget": lambda k: udfs.PIVOT_GUARD(9, 11, budget(k + 7)),
    }
    monte_carlo = yardstick()
    for work, call in calls.items():
        assert "#" not in str(call(99))
        yield Comparison(work, timed(call), "Monte Carlo", monte_carlo)


def measure() -> Iterator[Comparison]:
    random = np.random.default_rng(1)
    yield from beside("guard", "normal", (9, 11, 0.3, 0.4), guard)
    for n in (8, 100_000):
        x, times, size = random.normal(10, 0.3, n), np.arange(n * 1.0), f"{n:,} in"
        drifting, counts = x + 3 * times / n, random.poisson(30, n) * 1.0
        yield from beside("risk", size, (x, 9, 11), risk)
        yield from beside("trend_reach", size, (drifting, times, 20), reach)
        yield from beside("count_interval", size, (counts,), count)
    yield from any_noise()
