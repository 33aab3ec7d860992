"""The review of a whole bench, beside the script that a lab would write for itself."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Comparison, timed

PLAIN_SCRIPT = """
import sys
import matplotlib.pyplot as plt
import pandas as pd

table = pd.read_csv(sys.argv[1], parse_dates=["date"])
for (analyte, level), log in table.groupby(["analyte", "level"]):
    mean, sd = log["value"].mean(), log["value"].std()
    figure, axes = plt.subplots(figsize=(8, 2.5))
    axes.plot(log["date"], log["value"], marker=".")
    for k in (-3, -2, 0, 2, 3):
        axes.axhline(mean + k * sd)
    axes.set_title(f"{analyte} {level}")
    figure.savefig(f"{analyte} {level}.png")
    plt.close(figure)
"""


def export(analytes: int, entries: int) -> pd.DataFrame:
    """Each analyte at two levels, twice a day."""
    row = np.arange(entries)
    analyte, level, turn = row // 2 % analytes, row % 2, row // (2 * analytes)
    values = (10 + analyte) * (1 + level) * np.random.default_rng(0).normal(1, 0.03, entries)
    return pd.DataFrame(
        {
            "date": pd.Timestamp("2025-01-01 08:00") + pd.to_timedelta(turn * 12, "h"),
            "analyte": [f"Test {each + 1}" for each in analyte],
            "level": np.array(["low", "high"])[level],
            "value": values.round(2),
        }
    )


def seconds(folder: str, *arguments: str) -> float:
    """A whole process, with its imports."""

    def run(turn: int) -> None:
        done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True)
        if done.returncode > 1 or b"Traceback" in done.stderr:
            raise RuntimeError(done.stderr.decode())

    return timed(run, repeat=3)


def measure() -> Iterator[Comparison]:
    command = "-m", "pivot_predict", "check", "qc.csv", "--by", "analyte", "--by", "level"
    for analytes, entries, goal in (1, 200, None), (30, 5000, 2), (30, 20_000, 2):
        with tempfile.TemporaryDirectory() as folder:
            export(analytes, entries).to_csv(Path(folder, "qc.csv"), index=False)
            yield Comparison(
                f"check --out review.html: {2 * analytes} series, {entries:,} entries",
                seconds(folder, *command, "--out", "review.html", "--force"),
                "pandas and matplotlib, a figure for each",
                seconds(folder, "-c", PLAIN_SCRIPT, "qc.csv"),
                goal,
            )
