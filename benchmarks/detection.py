"""False alarms and detection by seeded simulation: python -m benchmarks.detection.

Every chart sees the same logs. Sizes are in SDs of the noise, and an alarm is ACTION or SHIFT.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pivot_predict import judge
from pivot_predict.stats.verdicts import ALARMS

LOGS = 5000
SETUP = 20  # the readings from which a Levey-Jennings chart is set


def ours(logs: np.ndarray, **settings: str) -> np.ndarray:
    """Each chart gives 1 for an alarm, by log and row, and NaN where it has no limits yet."""
    series = np.repeat(np.arange(len(logs)), logs.shape[1])
    verdicts = judge(logs.ravel(), series=series, **settings).verdict.reshape(logs.shape)
    return np.where(verdicts == "LEARNING", np.nan, np.isin(verdicts, ALARMS))


def running_scores(logs: np.ndarray) -> np.ndarray:
    """Each reading's distance from the mean of all earlier ones, in their SDs."""
    scores = np.full(logs.shape, np.nan)
    for row in range(2, logs.shape[1]):
        mean, sd = logs[:, :row].mean(axis=1), logs[:, :row].std(axis=1, ddof=1)
        scores[:, row] = (logs[:, row] - mean) / np.where(sd > 0, sd, np.nan)
    return scores


def fixed_scores(logs: np.ndarray) -> np.ndarray:
    """The same on a chart that is set once, from the first readings."""
    setup = logs[:, :SETUP]
    sd = setup.std(axis=1, ddof=1, keepdims=True)
    scores = (logs - setup.mean(axis=1, keepdims=True)) / np.where(sd > 0, sd, np.nan)
    scores[:, :SETUP] = np.nan
    return scores


def beyond(scores: np.ndarray, sds: float) -> np.ndarray:
    return np.where(np.isnan(scores), np.nan, np.abs(scores) > sds)


def westgard(logs: np.ndarray, **_: str) -> np.ndarray:
    """1-3s, 2-2s, R-4s, 4-1s and 10-x, on successive readings."""
    scores = fixed_scores(logs)

    def run(count: int, sds: float, signs: object = 1) -> np.ndarray:
        last = sliding_window_view(np.pad(scores, ((0, 0), (count - 1, 0))), count, axis=1) * signs
        return (last.min(axis=2) > sds) | (last.max(axis=2) < -sds)

    broken = run(1, 3) | run(2, 2) | run(2, 2, (1, -1)) | run(4, 1) | run(10, 0)
    return np.where(np.isnan(scores), np.nan, broken)


CHARTS: dict[str, Callable[..., np.ndarray]] = {
    "The log": ours,
    "Mean ± 3 SD": lambda logs, **_: beyond(running_scores(logs), 3),
    "Levey-Jennings": lambda logs, **_: beyond(fixed_scores(logs), 3),
    "… with Westgard rules": westgard,
}


@dataclass(frozen=True)
class Case:
    """Logs of `size` readings, counted from the row `first` on: by log, or else by reading."""

    errors: Callable[[np.random.Generator, tuple[int, int]], np.ndarray]
    goal: float | None = None
    size: int = 100
    first: int = 1
    by_log: bool = False
    settings: Mapping[str, str] = field(default_factory=dict)

    def share(self, chart: Callable[..., np.ndarray], count: int = LOGS) -> float:
        logs = 100 + self.errors(np.random.default_rng(1), (count, self.size))
        alarms = chart(logs, **self.settings)[:, self.first - 1 :]
        if np.isnan(alarms).all():
            return np.nan
        return float((alarms == 1).any(axis=1).mean() if self.by_log else np.nanmean(alarms))


def clean(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    return rng.normal(size=shape)


def wandering(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    errors = clean(rng, shape)
    for row in range(1, shape[1]):
        errors[:, row] = 0.6 * errors[:, row - 1] + 0.8 * errors[:, row]
    return errors


def in_days(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    return clean(rng, shape) + 2 * np.repeat(clean(rng, (shape[0], shape[1] // 10)), 10, axis=1)


def step(sds: float, within: int, goal: float | None = None) -> Case:
    def errors(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
        return clean(rng, shape) + sds * (np.arange(shape[1]) >= SETUP)

    return Case(errors, goal, SETUP + within, SETUP + 1, by_log=True)


def after(early: list[float], shuffled: bool = True, **settings: str) -> Case:
    """A reading 8 SD off in row 41, after these errors in the first rows."""

    def errors(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
        logs, first = clean(rng, shape), np.tile(early, (shape[0], 1))
        logs[:, : len(early)] += rng.permuted(first, axis=1) if shuffled else first
        logs[:, -1] += 8
        return logs

    return Case(errors, 0.95, 41, 41, by_log=True, settings=settings)


FALSE_ALARMS = {
    "Clean logs": Case(clean, 0.007),
    "… readings 3 to 5": Case(clean, size=5),
    "Lag-1 correlation 0.6": Case(wandering, 0.012),
    "Unstated `t(4)` noise": Case(lambda rng, shape: rng.standard_t(4, shape), 0.022),
    "Unstated exponential noise": Case(lambda rng, shape: rng.exponential(size=shape)),
    "Ten a day, day-to-day SD twice the within-day SD": Case(in_days, 0.04),
}
DETECTION = {
    "No change, within 20 readings": step(0, 20),
    "A step of 1 SD after 20 readings, within 20": step(1, 20),
    "… of 1.5 SD": step(1.5, 20, 0.85),
    "… of 3 SD, within 3": step(3, 3),
    "8 SD off in row 41, after two typos among the first five": after([30, -50, 0, 0, 0]),
    "… after a warm-up": after([30, 15, 7, 3], shuffled=False),
    "… after an early typo under `trend`": after([30, 0, 0], model="trend"),
    "… after a typo on the unwatched side": after([-90] + [0] * 19, side="upper"),
}


def main() -> None:
    for title, cases in ("False alarms per reading", FALSE_ALARMS), ("Logs caught", DETECTION):
        print(f"\n| {' | '.join([title, *CHARTS])} |\n|---{'|--:' * len(CHARTS)}|")
        for name, case in cases.items():
            shares = (case.share(chart) for chart in CHARTS.values())
            cells = ("–" if np.isnan(x) else f"{x:.{0 if case.by_log else 1}%}" for x in shares)
            print(f"| {' | '.join([name, *cells])} |", flush=True)


if __name__ == "__main__":
    main()
