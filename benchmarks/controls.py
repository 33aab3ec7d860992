"""The log beside the usual charts on real controls: python -m benchmarks.controls FILE.csv ...

Each file is a long table, oldest first, with the columns date, analyte, level, value and perhaps
lot. The manual's page on false alarms names the sources, and defines the measures.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.detection import beyond, fixed_scores, running_scores
from pivot_predict import judge
from pivot_predict.stats.verdicts import ALARMS

Chart = Callable[[np.ndarray], np.ndarray]  # two rows: outside the 95% limits, and alarm; or NaN
FAULTS = (
    "One reading 5 SD off",
    "A step of 3 SD, within 5 days",
    "… still in alarm after 20 days",
    "A drift to 6 SD: readings in alarm in the last 5 days",
    "No fault added, within 5 days",
)


def ours(x: np.ndarray) -> np.ndarray:
    log = judge(x)
    marks = [(x < log.lower) | (x > log.upper), np.isin(log.verdict, ALARMS)]
    return np.where(np.isnan(log.upper), np.nan, marks)


def by_scores(scores: Callable[[np.ndarray], np.ndarray]) -> Chart:
    return lambda x: np.vstack([beyond(scores(x[None]), sds) for sds in (1.96, 3)])


CHARTS = {
    "The log": ours,
    "Mean ± 3 SD": by_scores(running_scores),
    "Levey-Jennings": by_scores(fixed_scores),
}


def series_in(path: Path) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The readings of each lot that has 30, and each one's count of days from the last."""
    table = pd.read_csv(path, parse_dates=["date"])
    for _, rows in table.groupby([x for x in ("analyte", "level", "lot") if x in table]):
        if len(rows) >= 30 and rows.value.nunique() >= 4:
            days_left = rows.date.dt.date.rank(method="dense", ascending=False) - 1
            yield rows.value.to_numpy(float), days_left.to_numpy()


def caught(chart: Chart, x: np.ndarray, days_left: np.ndarray) -> Iterator[list[float]]:
    """The measures of FAULTS, for faults in the last 30 days, upwards and then downwards."""
    offsets, day = x - np.median(x), 29 - days_left
    usual = np.abs(offsets) < 5 * (1.4826 * np.median(np.abs(offsets)) or x.std())
    first, early = np.argmax(day == 0), (day >= 0) & (day < 5)
    for sd in x[usual].std(ddof=1) * np.array([1, -1]):
        lone = x.copy()
        lone[first] = np.median(x) + 5 * sd
        faulty = lone, x + 3 * sd * (day >= 0), x + sd * np.maximum(day, 0) / 5, x
        lone, step, drift, plain = (chart(each)[1] == 1 for each in faulty)
        late = drift[day >= 25].mean()
        yield [lone[first], step[early].any(), step[day >= 20].any(), late, plain[early].any()]


def main(paths: list[Path]) -> None:
    files = {path.stem: list(series_in(path)) for path in paths}
    rule = f"|---{'|--:' * len(CHARTS)}|"
    print(f"| Outside the 95% limits / alarms | {' | '.join(CHARTS)} |\n{rule}")
    for name, found in files.items():
        shares = (np.mean([np.nanmean(c(x), axis=1) for x, _ in found], 0) for c in CHARTS.values())
        cells = " | ".join(f"{outside:.1%} / {alarms:.1%}" for outside, alarms in shares)
        print(f"| {name}, {len(found)} series | {cells} |")
    long = [each for found in files.values() for each in found if each[1].max() >= 59]
    print(f"\n| Faults added to {len(long)} series | {' | '.join(CHARTS)} |\n{rule}")
    means = [np.mean([r for each in long for r in caught(c, *each)], 0) for c in CHARTS.values()]
    for name, shares in zip(FAULTS, np.transpose(means), strict=True):
        print(f"| {name} | {' | '.join(f'{share:.0%}' for share in shares)} |")


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
