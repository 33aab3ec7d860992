"""PIVOT_LOG under non-normal noise, with the run rule off so that the baseline never closes."""

import tracemalloc
from collections.abc import Callable, Iterator

import numpy as np

from benchmarks.harness import Comparison, timed, yardstick
from benchmarks.intervals import column
from pivot_predict import udfs
from pivot_predict.stats.noise.convert import as_noise

SHORT, USUAL, LARGE = 100, 10_000, 100_000
STUDENT = "t({a}, 4)"
LOT = 30


def histogram(bars: int) -> tuple[np.ndarray, np.ndarray]:
    knots = np.linspace(-4, 4, bars)
    return knots, np.exp(-(knots**2) / 2) * np.random.default_rng(0).uniform(0.8, 1.2, bars)


TABLES = {
    "a histogram of 41 bars": histogram(41),
    "a histogram of 101 bars": histogram(101),
    "a table with two modes": (np.array([-3, -2, -1, 1, 1.5, 3]), np.array([0, 20, 1, 1, 40, 0])),
}
NOISES = (
    STUDENT,
    *(f"{family}({{a}})" for family in ("cauchy", "logistic", "laplace", "exponential")),
    *(f"{family}({{a}})" for family in ("uniform", "triangular", "arcsine")),
    "normal({a}) + resolution({a})",
    "t({b}, 4) + uniform({a})",
    "uniform({a}) + uniform({b})",
    "uniform({a}) + uniform({b}) + triangular({b})",
    *TABLES,
)
# What may become of clean readings, whose noise has a scale of about 0.1.
CHANGES = {
    "rounded": lambda readings: readings.round(2),
    "drifting by 2 scales": lambda readings: readings + np.linspace(0, 0.2, len(readings)),
    "drifting by 10 scales": lambda readings: readings + np.linspace(0, 1, len(readings)),
}


def arguments(name: str, size: int, turn: int, change: Callable = np.asarray) -> tuple:
    """Readings with that noise, whose width differs each turn to keep its tables cold."""
    width = 0.1 + 1e-3 * turn + 1e-9 * size
    if name in TABLES:
        errors, densities = TABLES[name]
        noise = udfs.PIVOT_NOISE_TABLE(column(width * errors), column(densities))
    else:
        noise = name.format(a=width, b=width / 3)
    density, generator = as_noise(noise, "sigma").density, np.random.default_rng(turn)
    parts = getattr(density, "parts", [density])
    readings = 10 + sum(part.ppf(generator.random(size)) for part in parts)
    return column(change(readings)), noise, [["rules", "none"]]


def seconds(
    name: str, size: int, repeat: int, change: Callable = np.asarray, lot: int = 0
) -> float:
    lots = column(np.arange(size) // lot) if lot else None
    calls = [(*arguments(name, size, turn, change), None, lots) for turn in range(repeat)]

    def call(turn: int) -> None:
        assert len(udfs.PIVOT_LOG(*calls[turn])) == size

    return timed(call, repeat)


def megabytes(name: str, size: int) -> float:
    call = arguments(name, size, 0)
    tracemalloc.start()
    udfs.PIVOT_LOG(*call)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measure() -> Iterator[Comparison]:
    for name in NOISES:
        peer, allowed = yardstick(), 5 if name == STUDENT else 40
        label = name.format(a="a", b="a / 3")
        usual, short = seconds(name, USUAL, 3), seconds(name, SHORT, 3)
        yield Comparison(
            f"{USUAL:,} rows, {label}",
            usual,
            f"{allowed} yardsticks",
            allowed * peer,
            goal=1,
            remark=f"{SHORT} rows: {1e3 * short:.0f} ms",
        )
        if name in (STUDENT, "laplace({a})"):
            yield Comparison(
                f"{LARGE:,} rows, {label}",
                seconds(name, LARGE, 1),
                f"ten logs of {USUAL:,}",
                10 * usual,
                remark=f"{megabytes(name, LARGE):.0f} MB against {megabytes(name, USUAL):.0f}",
            )
            for words, change in CHANGES.items():
                taken = seconds(name, USUAL, 3, change)
                yield Comparison(f"… {USUAL:,} rows, {words}", taken, "40 yardsticks", 40 * peer)
            taken = seconds(name, 100 * LOT, 3, lot=LOT)
            yield Comparison(f"… 100 lots of {LOT}", taken, "40 yardsticks", 40 * peer)
