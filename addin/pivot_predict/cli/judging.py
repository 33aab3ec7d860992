"""One log's verdicts, in step with the rows of its file."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pivot_predict.cli.sources import NamedLog
from pivot_predict.stats.arrays import Ints
from pivot_predict.stats.errors import PivotError
from pivot_predict.stats.log.report import Judged
from pivot_predict.stats.log.result import COLUMNS
from pivot_predict.stats.log.summary.table import findings
from pivot_predict.worksheet.cells import Cell
from pivot_predict.worksheet.log import judged_cells

FAILING = ("ACTION", "SHIFT", "INVALID")
_ENTRY = re.compile(r'\b([Cc]ell|[Rr]ow) (\d+)(?: of (?:the )?(\w+))?|"[^"]*"')
_COLUMN_WORDS = {"readings": "", "times": " of the dates", "sigma": " of the noise"}


@dataclass(frozen=True)
class Outcome:
    """A position counts a log's entries from 0."""

    source: NamedLog
    judged: Judged
    findings: list[str]  # on whether the model fits

    def column(self, name: str) -> Any:
        return getattr(self.judged.log, name)

    @cached_property
    def positions(self) -> Ints:
        """Of the entries with a verdict. The last row of all is NEXT."""
        return np.flatnonzero(self.column("verdict")[:-1] != "")

    def cells(self, name: str, positions: Ints) -> list[Cell]:
        """One of the log's columns, with None where it is empty."""
        values = self.column(name)[positions]
        empty = values == "" if values.dtype == object else np.isnan(values)
        values = (np.where(empty, 0, values).astype(int) if name == "n" else values).astype(object)
        values[empty] = None
        return list(values.tolist())

    @cached_property
    def next(self) -> dict[str, Any]:
        return {name: self.cells(name, np.array([-1]))[0] for name in COLUMNS}

    @cached_property
    def latest(self) -> int | None:
        """The position of the latest reading that is not excluded."""
        counted = self.positions[self.column("verdict")[self.positions] != "EXCLUDED"]
        return int(counted[-1]) if len(counted) else None

    def fails(self, *, every: bool) -> bool:
        verdicts = self.column("verdict")
        if every or self.latest is None:
            return not set(verdicts).isdisjoint(FAILING)
        return verdicts[self.latest] in FAILING


def judge(log: NamedLog) -> Outcome:
    try:
        judged = judged_cells(**log.content.log_arguments())
    except PivotError as error:
        raise PivotError(_by_file_rows(str(error), log)) from error
    return Outcome(log, judged, [_by_file_rows(finding, log) for finding in findings(judged)])


def _by_file_rows(message: str, log: NamedLog) -> str:
    """The log counts its own entries, but the user is looking at the file's rows."""

    def renumbered(match: re.Match[str]) -> str:
        word, entry, column = match.groups()
        if not entry:  # the user's own text, quoted
            return match[0]
        row = log.row_numbers[min(int(entry), len(log.row_numbers)) - 1]
        place = _COLUMN_WORDS.get(column, f" of the {column}") if column else ""
        return f"{'row' if word.islower() else 'Row'} {row}{place}"

    return _ENTRY.sub(renumbered, message)
