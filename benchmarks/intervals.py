"""Future, rank and trend limits through the worksheet functions, with nothing cached."""

from collections.abc import Iterator

import numpy as np
from scipy import stats

from benchmarks.harness import Comparison, timed, yardstick
from pivot_predict import future_interval, udfs

# n, m, cover, level, sigma, side
PLANS = [
    (6, 2, 1, 0.95, None, "both"),
    (20, 10, "all", 0.95, None, "both"),
    (25, 3, 1, 0.9998, None, "upper"),
    (1, 5, "all", 0.95, 0.3, "both"),
    (12, 40, 38, 0.99, "cv(3%, df=7.5)", "both"),
    (1000, 10_000, "all", 0.999999, None, "both"),
    (2, 10_000, 1, 0.999999, None, "upper"),
    (2, 10_000, 9000, 0.999999, None, "both"),
    (1, 10_000, 5000, 0.95, "normal(0.3, df=1)", "both"),
    (1, 10_000, 1, 0.999999, "normal(0.3, df=1)", "both"),
]
LARGE = 100_000


def column(values: np.ndarray) -> list[list[float]]:
    return values[:, None].tolist()


def readings(n: int) -> np.ndarray:
    return np.random.default_rng(n).normal(10, 0.3, n)


def seconds(function, *arguments, level: float, after: tuple = ()) -> float:
    """A level that differs a little each turn keeps the factor's cache cold."""

    def call(turn: int) -> None:
        result = function(*arguments, level - 1e-9 * turn, *after)
        assert not isinstance(result, str), result

    return timed(call, 15)


def future(monte_carlo: float) -> Iterator[Comparison]:
    for n, m, cover, level, sigma, side in PLANS:
        cells = column(readings(n))
        ours = seconds(
            udfs.PIVOT_FUTURE_INTERVAL, cells, m, cover, level=level, after=(sigma, side)
        )
        work = f"PIVOT_FUTURE_INTERVAL, {cover} of {m:,} from {n:,}"
        remark = f"{level}, {side}" + (f", {sigma}" if sigma else "")
        yield Comparison(work, ours, "Monte Carlo", monte_carlo, 10, remark)
    many, plan = readings(LARGE), f"all of 10,000 from {LARGE:,}"
    ours = seconds(future_interval, many, 10_000, "all", level=0.95)
    yield Comparison(f"future_interval, {plan}", ours, "Monte Carlo", monte_carlo, 10)
    ours = seconds(udfs.PIVOT_FUTURE_INTERVAL, column(many), 10_000, "all", level=0.96)
    remark = "mostly reading the cells"
    yield Comparison(
        f"PIVOT_FUTURE_INTERVAL, {plan}", ours, "Monte Carlo", monte_carlo, None, remark
    )


def rank(n: int, m: int, k: int) -> Comparison:
    cells = column(readings(n))

    def with_scipy(_: int) -> np.ndarray:
        ranks = np.arange(1, n // 2 + 1)
        levels = stats.hypergeom.sf(2 * ranks - 1, n + m, n, 2 * ranks + m - k)
        rank = ranks[levels >= 0.95][-1]
        return np.sort(np.ravel(cells))[[rank - 1, -rank]]

    assert udfs.PIVOT_RANK_INTERVAL(cells, m, k)[0][:2] == with_scipy(0).tolist()
    ours = seconds(udfs.PIVOT_RANK_INTERVAL, cells, m, k, level=0.95)
    work = f"PIVOT_RANK_INTERVAL, {k:,} of {m:,} from {n:,}"
    return Comparison(work, ours, "scipy.stats.hypergeom", timed(with_scipy, 3))


def trend(n: int, ahead: int) -> Comparison:
    cells, times = column(readings(n)), column(45_000 + np.arange(n) / 4)
    coming = column(80_000.0 + np.arange(ahead))

    def with_scipy(_: int) -> list[list[float]]:
        x, at = np.ravel(times), np.ravel(coming)
        line = stats.linregress(x, np.ravel(cells))
        spread = line.stderr * np.sqrt(x.var() * (n + 1) + (at - x.mean()) ** 2)
        limits = stats.t.interval(0.95, n - 2, line.intercept + line.slope * at, spread)
        return np.transpose(limits).tolist()

    assert np.allclose(udfs.PIVOT_TREND_INTERVAL(cells, times, coming), with_scipy(0))
    ours = seconds(udfs.PIVOT_TREND_INTERVAL, cells, times, coming, level=0.95)
    work = f"PIVOT_TREND_INTERVAL, {ahead:,} ahead from {n:,}"
    return Comparison(work, ours, "scipy.stats.linregress", timed(with_scipy))


def measure() -> Iterator[Comparison]:
    yield from future(yardstick())
    yield from (rank(*plan) for plan in [(60, 5, 4), (LARGE, 10_000, 9500)])
    yield from (trend(*plan) for plan in [(12, 1), (12, 10_000), (LARGE, 1)])
