"""PIVOT_LOG under known noise other than normal, with the default rules."""

from collections.abc import Callable, Iterator

import numpy as np

from benchmarks.harness import Comparison, timed, yardstick
from benchmarks.intervals import column
from pivot_predict import udfs
from pivot_predict.stats.noise.convert import as_noise

SHORT, USUAL, LARGE = 100, 1_000, 10_000
ALLOWED = 10  # yardsticks for the usual size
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
    "wandering": lambda readings: readings + 0.1 * np.sin(np.arange(len(readings)) / 3),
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
    return column(change(readings)), noise, None


def seconds(
    name: str, size: int, repeat: int, change: Callable = np.asarray, lot: int = 0
) -> float:
    lots = column(np.arange(size) // lot) if lot else None
    calls = [(*arguments(name, size, turn, change), None, lots) for turn in range(repeat)]

    def call(turn: int) -> None:
        assert len(udfs.PIVOT_LOG(*calls[turn])) == size

    return timed(call, repeat)


def measure() -> Iterator[Comparison]:
    for name in NOISES:
        allowed = f"{ALLOWED} yardsticks", ALLOWED * yardstick()
        usual, short = seconds(name, USUAL, 3), seconds(name, SHORT, 3)
        work, remark = name.format(a="a", b="a / 3"), f"{SHORT} rows: {1e3 * short:.0f} ms"
        yield Comparison(f"{USUAL:,} rows, {work}", usual, *allowed, goal=1, remark=remark)
        if name in (STUDENT, "laplace({a})"):
            large = seconds(name, LARGE, 1)
            yield Comparison(f"… {LARGE:,} rows", large, f"ten logs of {USUAL:,}", 10 * usual)
            for words, change in CHANGES.items():
                yield Comparison(f"… {words}", seconds(name, USUAL, 3, change), *allowed)
            yield Comparison(f"… in lots of {LOT}", seconds(name, USUAL, 3, lot=LOT), *allowed)
