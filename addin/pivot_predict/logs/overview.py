"""Where each log of a bench stands, and what its logs show only together."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pivot_predict.logs.alarms import alarms, open_alarms
from pivot_predict.logs.bench import Bench, Key, as_text
from pivot_predict.logs.periods import Period, entries_in
from pivot_predict.logs.series import Series
from pivot_predict.stats.arrays import Ints
from pivot_predict.stats.verdicts import ALARMS, EXCLUDED, FAILING, WARNING

# Analytes moved together if so many of them, and such a share, are in alarm on one side.
TOGETHER_LEAST, TOGETHER_SHARE = 3, 0.25
_WORST_FIRST = (*FAILING, WARNING)


@dataclass(frozen=True, eq=False)
class Standing:
    """One log at the end of a period."""

    key: Key
    series: Series
    period: Period = Period()  # noqa: RUF009 (it is frozen)

    @cached_property
    def entries(self) -> Ints:
        return entries_in(self.series, self.period)

    @cached_property
    def latest(self) -> int | None:
        """The latest entry that is not excluded."""
        counted = self.entries[self.series.judged.log.verdict[self.entries] != EXCLUDED]
        return int(counted[-1]) if len(counted) else None

    @property
    def verdict(self) -> str:
        return "" if self.latest is None else str(self.series.judged.log.verdict[self.latest])

    @cached_property
    def alarms(self) -> dict[int, str]:
        inside = set(self.entries.tolist())
        return {index: each for index, each in alarms(self.series).items() if index in inside}

    @cached_property
    def open(self) -> list[int]:
        return [index for index in open_alarms(self.series).tolist() if index in self.alarms]

    @property
    def open_from_before(self) -> int:
        until_end = Period(None, self.period.last).holds(self.series.dates)
        return int(until_end[open_alarms(self.series)].sum()) - len(self.open)

    @property
    def following(self) -> int:
        """The row after the period's last entry, with the limits that came next."""
        shown = np.flatnonzero(self.series.judged.log.verdict != "")
        later = shown[shown > self.entries[-1]] if len(self.entries) else shown[-1:]
        return int(later[0])

    @property
    def rank(self) -> tuple[int, int]:
        """Sorts the worst first."""
        return (*_WORST_FIRST, self.verdict).index(self.verdict), -len(self.open)


def standings(bench: Bench, period: Period) -> list[Standing]:
    return [Standing(key, series, period) for key, series in bench.series.items()]


def runs_accepted(bench: Bench, logs: list[Standing]) -> dict[str, list[bool]]:
    """By analyte, whether each run was accepted over all its levels, as its last entry came.

    With neither dates nor run labels there are no runs.
    """
    entries = defaultdict[str, list[int]](list)
    for log in logs:
        counted = log.entries[log.series.judged.log.verdict[log.entries] != EXCLUDED]
        entries[log.key.analyte] += bench.places[log.key][counted].tolist()
    found = {}
    for analyte, rows in entries.items():
        rows.sort(reverse=True)
        runs, rejected = bench.judged.rows.run[rows].tolist(), bench.judged.rejected[rows].tolist()
        by_run = dict(zip(runs, rejected, strict=True))
        found[analyte] = [not each for run, each in reversed(by_run.items()) if run >= 0]
    return found


@dataclass(frozen=True)
class Movement:
    """One measurement of one control, in which many analytes were in alarm on the same side."""

    time: float
    run: str
    level: str
    side: int
    analytes: list[str]
    measured: int


def movements(logs: list[Standing]) -> list[Movement]:
    """An instrument that reads all analytes at once gives them one time. Otherwise, the first
    readings of a day or run belong together, and the second, and so on."""
    dates = [log.series.dates for log in logs]
    stamps = Counter(
        time
        for log, own in zip(logs, dates, strict=True)
        for time in set(own[log.entries].tolist())
    )
    at_once = 2 * sum(n for n in stamps.values() if n >= TOGETHER_LEAST) > stamps.total()
    occasions = defaultdict(list)
    for log, own in zip(logs, dates, strict=True):
        judged, turns = log.series.judged, Counter[object]()
        runs = log.series.column("run") or [None] * len(own)
        times = np.nan_to_num(own if at_once else np.floor(own)).tolist()
        sides = np.nan_to_num(judged.log.z, nan=0.0)
        sides = np.sign(
            np.where(sides, sides, np.nan_to_num(judged.rows.value - judged.log.expected))
        )
        sides = (sides * np.isin(judged.log.verdict, ALARMS)).tolist()
        for index in log.entries.tolist():
            if times[index] or runs[index] is not None:
                turns[when := (times[index], runs[index])] += 1
                occasions[*when, log.key.level, turns[when]].append((log, sides[index], own[index]))
    found = []
    for (_, run, level, _), readings in occasions.items():
        for side in (1, -1):
            moved = [log.key.analyte for log, way, _ in readings if way == side]
            if len(moved) >= max(TOGETHER_LEAST, TOGETHER_SHARE * len(readings)):
                time = float(min(time for *_, time in readings))
                found.append(Movement(time, as_text(run), level, side, moved, len(readings)))
    return sorted(found, key=lambda each: np.nan_to_num(each.time))
