"""The command from a cold start, beside starting Python, importing pandas and reading the file."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from benchmarks.harness import Comparison, timed

COMMAND = [sys.executable, "-m", "pivot_predict"]
GOAL = 1 / 3  # at most three times what pandas takes
MOST_BYTES = 10**9  # for a million rows
EUROPEAN = {"sep": ";", "decimal": ",", "encoding": "cp1252"}


def log(rows: int) -> pd.DataFrame:
    generator = np.random.default_rng(rows)
    minutes = np.cumsum(generator.integers(1, 30, rows))
    return pd.DataFrame(
        {
            "date": pd.Timestamp("1995-01-01") + pd.to_timedelta(minutes, "min"),
            "operator": generator.choice(["AB", "CD", "EF"], rows),
            "lot": [f"L{row // 5000}" for row in range(rows)],
            "reading": generator.normal(10, 0.3, rows).round(4),
        }
    )


def seconds(arguments: list[object]) -> float:
    def run(_: int) -> None:
        done = subprocess.run(list(map(str, arguments)), capture_output=True)
        assert done.returncode in (0, 1), done.stderr
        assert b"Traceback" not in done.stderr, done.stderr

    return timed(run, 1)


def peak_bytes(arguments: list[object]) -> int:
    line, peak = list(map(str, [*COMMAND, *arguments])), 0
    process = psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    assert process.returncode in (0, 1)
    return peak


def compare(
    work: str,
    arguments: list[object],
    peer: str,
    code: str,
    goal: float | None = None,
    repeat: int = 3,
) -> Comparison:
    """The two take turns, so that a busy moment slows both."""
    peer_command: list[object] = [sys.executable, "-c", f"import pandas as pd; {code}"]
    turns = [(seconds([*COMMAND, *arguments]), seconds(peer_command)) for _ in range(repeat)]
    ours, theirs = map(statistics.median, zip(*turns, strict=True))
    return Comparison(work, ours, peer, theirs, goal)


def measure() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        out = folder / "out.xlsx"

        def saved(rows: int, **dialect: str) -> tuple[Path, str]:
            path = folder / f"{rows}{'-european' * bool(dialect)}.csv"
            spelling = "%d.%m.%Y %H:%M" if dialect else None
            table = log(rows).replace("EF", "Müller") if dialect else log(rows)
            table.to_csv(path, index=False, date_format=spelling, **dialect)
            return path, f"pd.read_csv({str(path)!r}, **{dialect})"

        reads = "pandas reads it"
        path, read = saved(100_000)
        yield compare("check, 100,000-row CSV", ["check", path], reads, read, GOAL)
        yield compare(
            "the same, --json",
            ["check", path, "--json"],
            "pandas reads it and prints JSON",
            f"print({read}.to_json(orient='records'))",
        )
        yield compare("the same, --by operator", ["check", path, "--by", "operator"], reads, read)
        yield compare(
            "the same, --model trend",
            ["check", path, "--model", "trend"],
            "pandas reads it and its dates",
            f"pd.to_datetime({read}['date'])",
        )
        yield compare(
            "the same, --out table.csv",
            ["check", path, "--force", "--out", out.with_suffix(".csv")],
            "pandas copies its 4 columns",
            f"{read}.to_csv({str(out.with_suffix('.csv'))!r})",
        )
        path, read = saved(100_000, **EUROPEAN)
        yield compare("the same, saved in German Excel", ["check", path], reads, read, GOAL)
        path, read = saved(1_000_000)
        million = compare("check, 1,000,000-row CSV", ["check", path], reads, read, repeat=1)
        peak = peak_bytes(["check", path, "--json"])
        verdict = "met" if peak < MOST_BYTES else "MISSED"
        yield replace(million, remark=f"{peak / 1e6:.0f} MB with --json; under 1 GB: {verdict}")
        path, read = saved(25)
        yield compare("check, 25-row CSV", ["check", path], reads, read)
        yield compare(
            "the same, --out logbook.xlsx",
            ["check", path, "--force", "--out", out],
            "pandas copies it to a plain sheet",
            f"{read}.to_excel({str(out)!r})",
        )
        for rows in (25, 100_000):
            log(rows).to_excel(path := folder / f"{rows}.xlsx", index=False)
            read = f"pd.read_excel({str(path)!r}, engine='calamine')"
            yield compare(
                f"check, {rows:,}-row workbook",
                ["check", path],
                f"{reads} with calamine",
                read,
            )
        new: list[object] = ["new", "measurement_log", out, "--force"]
        yield compare("new measurement_log", new, "importing pandas", "")
        yield compare("--help", ["--help"], "importing pandas", "")
