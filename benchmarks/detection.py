"""False alarms and detection, by seeded simulation: python -m benchmarks.detection.

Every method sees the same logs. Rows are counted from 1, and sizes are in SDs of the noise.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import stats

from pivot_predict import judge

LOGS = 2000
CLEAN_LOGS = 5000  # rates for single rows need more
SHAPED_LOGS = 400  # logs with non-normal noise stated are slower
SETUP = 20  # the readings from which a Levey-Jennings chart is set
TYPO = 30
CAUGHT = "… logs in which a step of {} SD at reading 21 is caught by reading 40"

COLUMNS = (
    "SD learned, ACTION alone",
    "SD learned, ACTION or SHIFT",
    "Noise stated, ACTION or SHIFT",
    "Mean ± 3 SD",
    "Levey-Jennings, 3 SD",
    "Levey-Jennings, Westgard rules",
)
SHAPES = {
    "t(1, 4)": stats.t(4),
    "laplace(1)": stats.laplace(),
    "uniform(1)": stats.uniform(-1, 2),
    "exponential(1)": stats.expon(),
}


def verdicts(logs: np.ndarray, noise: object = None, **settings: float) -> np.ndarray:
    return np.array([judge(log, noise, **settings).verdict for log in logs])


def mean_and_3_sd(logs: np.ndarray) -> np.ndarray:
    """Alarms against the mean and SD of all earlier readings. NaN where there are no limits."""
    alarms = np.full(logs.shape, np.nan)
    for row in range(2, logs.shape[1]):
        mean, sd = logs[:, :row].mean(axis=1), logs[:, :row].std(axis=1, ddof=1)
        alarms[:, row] = np.abs(logs[:, row] - mean) > 3 * sd
    return alarms


def levey_jennings(logs: np.ndarray) -> list[np.ndarray]:
    """Alarms on a chart that is set once: by 1-3s alone, and with 2-2s, R-4s, 4-1s and 10-x."""
    setup = logs[:, :SETUP]
    off = logs[:, SETUP:] - setup.mean(axis=1, keepdims=True)
    sd = setup.std(axis=1, ddof=1, keepdims=True)

    def run(count: int, sds: float, signs: object = 1) -> np.ndarray:
        last = sliding_window_view(np.pad(off, ((0, 0), (count - 1, 0))), count, axis=1) * signs
        return (last.min(axis=2) > sds * sd) | (last.max(axis=2) < -sds * sd)

    westgard = run(1, 3) | run(2, 2) | run(2, 2, (1, -1)) | run(4, 1) | run(10, 0)
    return [np.hstack([np.full(setup.shape, np.nan), each]) for each in (run(1, 3), westgard)]


@dataclass(frozen=True)
class Trial:
    """The alarms of each method in COLUMNS, by log and row, and our verdicts with a learned SD."""

    alarms: list[np.ndarray]
    learned: np.ndarray

    @classmethod
    def of(cls, logs: np.ndarray, noise: float | str = 1.0, **settings: float) -> Self:
        learned = verdicts(logs)
        stated = verdicts(logs[:SHAPED_LOGS] if noise in SHAPES else logs, noise, **settings)
        ours = [learned == "ACTION", *((v == "ACTION") | (v == "SHIFT") for v in (learned, stated))]
        return cls([*ours, mean_and_3_sd(logs), *levey_jennings(logs)], learned)

    def _row(self, name: str, first: int, last: int, cell: Callable[[np.ndarray], str]) -> str:
        parts = [each[:, first - 1 : last] for each in self.alarms]
        cells = ["–" if np.isnan(part).all() else cell(part) for part in parts]
        return f"| {' | '.join([name, *cells])} |"

    def per_reading(self, name: str, first: int, last: int) -> str:
        return self._row(name, first, last, lambda part: f"{np.nanmean(part):.2%}")

    def per_log(self, name: str, first: int, last: int) -> str:
        return self._row(name, first, last, lambda part: f"{(part == 1).any(axis=1).mean():.0%}")


def heading(title: str) -> str:
    return f"\n| {' | '.join([title, *COLUMNS])} |\n|---{'|--:' * len(COLUMNS)}|"


def simulated(seed: int, rows: int, shape=stats.norm, count: int = LOGS) -> np.ndarray:
    return 100 + shape.rvs(size=(count, rows), random_state=np.random.default_rng(seed))


def stepped(logs: np.ndarray, size: float) -> np.ndarray:
    return logs + size * (np.arange(logs.shape[1]) >= SETUP)


def clean() -> Iterator[str]:
    trial = Trial.of(simulated(1, 100, count=CLEAN_LOGS))
    yield heading("False alarms per reading")
    for first, last in [(3, 5), (6, 10), (11, 20), (21, 50), (51, 100)]:
        yield trial.per_reading(f"Readings {first} to {last}", first, last)
    judged = trial.learned[trial.learned != "LEARNING"]
    shares = [f"{np.mean(judged == each):.2%} {each}" for each in ("WARNING", "ACTION", "SHIFT")]
    yield f"\nOver all 100 rows, a learned SD gives {', '.join(shares)}."


def rounded() -> Iterator[str]:
    def trial(logs: np.ndarray, step: int) -> Trial:
        # In units of the last digit, with the true value anywhere between two of them.
        digits = np.round(logs / step + np.random.default_rng(2).random((len(logs), 1)))
        return Trial.of(digits, math.sqrt(step**-2 + 1 / 12), resolution=1)

    logs = simulated(3, 40)
    yield heading("Rounded readings")
    for step in (1, 4):
        steady = trial(logs, step)
        yield steady.per_reading(f"Rounded to {step} SD: false alarms, readings 3 to 20", 3, 20)
        yield steady.per_reading("… false alarms, readings 21 to 40", 21, 40)
        yield trial(stepped(logs, 2), step).per_log(CAUGHT.format(2), 21, 40)


def steps() -> Iterator[str]:
    logs = simulated(4, 40)
    yield heading("Logs with an alarm, after 20 good readings")
    for size in (0, 1, 1.5, 2, 3):
        trial = Trial.of(stepped(logs, size))
        name = f"Step of {size} SD" if size else "No change (false alarms)"
        yield trial.per_log(f"{name}, within 20 readings", 21, 40)
        if size >= 2:
            yield trial.per_log(f"{name}, within 3", 21, 23)
    yield trial.per_log(f"{name}, at once", 21, 21)
    drifting = logs + 0.05 * np.maximum(np.arange(40) - 19, 0)
    yield Trial.of(drifting).per_log("Drift of 0.05 SD a reading, within 20", 21, 40)


def typos() -> Iterator[str]:
    yield heading(f"A typo of {TYPO} SD")
    for row in (2, 10):
        logs = stepped(simulated(5, 40), 2)
        logs[:, row - 1] += TYPO
        trial = Trial.of(logs)
        yield trial.per_log(f"Typo in reading {row}: logs in which it is flagged", row, row)
        yield trial.per_log(CAUGHT.format(2), 21, 40)


def shapes() -> Iterator[str]:
    yield heading("Non-normal noise")
    for text, shape in SHAPES.items():
        logs = simulated(6, 100, shape)
        yield Trial.of(logs, text).per_reading(
            f"`{text}`: false alarms, readings 21 to 100", 21, 100
        )
        trial = Trial.of(stepped(logs[:, :40], 1.5 * shape.std()), text)
        yield trial.per_log(CAUGHT.format(1.5), 21, 40)


def main() -> None:
    for table in (clean, rounded, steps, typos, shapes):
        for line in table():
            print(line, flush=True)


if __name__ == "__main__":
    main()
