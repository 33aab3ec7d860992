"""A random search for the slowest formula that a user could type, with up to 3,000 readings.

python -m benchmarks.slowest_call SEED CALLS searches further, and prints each slow call.
"""

import statistics
import sys
import time
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Comparison, yardstick
from pivot_predict import udfs
from pivot_predict.stats.densities.families import FAMILIES

YARDSTICKS = 30
BOUNDED = ["uniform", "triangular", "arcsine"]


def part(random: np.random.Generator, family: str, width: float | str) -> str:
    width = width if isinstance(width, str) else f"{width:.4g}"
    df = random.choice([1, 2, 4, 9, 50])
    spelled = {"t": f"t({width}, {df})", "estimate": f"normal({width}, df={df})"}
    return spelled.get(family, f"{family}({width})")


def noise(random: np.random.Generator, kind: str) -> str:
    """About as wide as the readings' scatter, which is 1."""
    if kind in ("family", "learned"):
        return part(random, random.choice(list(FAMILIES)), "?" if kind == "learned" else 4)
    if kind == "table":
        errors = np.linspace(-6, 6, random.choice([5, 21, 41, 101]))
        counts = 1 + random.poisson(500 * np.exp(-(errors**2) / 2))
        table = udfs.PIVOT_NOISE_TABLE(errors.tolist(), counts.tolist())
        return table + random.choice(["", "", " + resolution(0.1)", " + normal(0.2)"])
    families = BOUNDED if kind == "bounded" else [*FAMILIES, "resolution", "estimate"]
    widths = 4 * 10 ** random.uniform(-random.choice([1, 2, 4]), 0, random.choice([1, 2, 4, 8, 15]))
    return " + ".join(part(random, random.choice(families), width) for width in [4, *widths])


def readings(random: np.random.Generator) -> list[float]:
    count = random.choice([2, 5, 30, 300, 3000])
    values = random.normal(10, 1, count)
    match random.integers(4):
        case 0:
            values[0] += 10 ** random.uniform(0, 3)
        case 1:
            values[::2] += 3
    return values.round(random.choice([1, 2, 6])).tolist()


def formula(random: np.random.Generator) -> tuple[str, tuple]:
    kind = random.choice(["family", "learned", "table", "budget", "bounded"])
    sigma, values = noise(random, kind), readings(random)
    q, x = random.choice([0.975, 0.00135, 1e-9]), 10 + 10 ** random.uniform(-1, 2)
    calls = {
        "PIVOT_NEXT": (values, q, sigma),
        "PIVOT_NEXT_INTERVAL": (values, 0.95, sigma),
        "PIVOT_NEXT_CHECK": (values, x, sigma),
        "PIVOT_NEXT_DIST": (values, np.linspace(0, 20, 400).tolist(), random.random() < 0.5, sigma),
        "PIVOT_MEAN_INTERVAL": (values, 0.95, sigma),
        "PIVOT_RISK": (values, 5, x, sigma),
    }
    if kind != "learned":
        calls["PIVOT_PREDICT"] = 10, sigma, None, q
        calls["PIVOT_Z"] = 10, sigma, noise(random, kind), x
        calls["PIVOT_ERROR"] = x, sigma, q, 10, noise(random, "family")
        calls["PIVOT_GUARD"] = -30, 30, sigma
    name = random.choice(list(calls))
    return name, calls[name]


def search(seed: int, count: int) -> Iterator[tuple[float, str]]:
    """Each call's CPU seconds, and what it was."""
    for turn in range(count):
        name, arguments = formula(np.random.default_rng([seed, turn]))
        start = time.process_time()
        result = getattr(udfs, name)(*arguments)
        shown = [f"{len(each)} cells" if isinstance(each, list) else each for each in arguments]
        text = f"{name}({', '.join(str(each)[:400] for each in shown)}) → {str(result)[:12]}"
        yield time.process_time() - start, f"call {turn}: {text}"


def measure() -> Iterator[Comparison]:
    found, peer = sorted(search(0, 200)), yardstick()
    times, goal = [seconds for seconds, _ in found], 1 / YARDSTICKS
    yield Comparison(
        "200 random formulas, median", statistics.median(times), "yardstick", peer, goal
    )
    yield Comparison("… 95th percentile", times[189], "yardstick", peer, goal)
    yield Comparison("… slowest", times[-1], "yardstick", peer, goal, found[-1][1].split("(")[0])


if __name__ == "__main__":
    limit = YARDSTICKS * yardstick()
    for seconds, call in search(int(sys.argv[1]), int(sys.argv[2])):
        if seconds > limit:
            print(f"{seconds:.1f} s, {call}", flush=True)
