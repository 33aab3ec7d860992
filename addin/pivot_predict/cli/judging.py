"""One log's verdicts, in step with the rows of its file."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pivot_predict.cli.logs import NamedLog
from pivot_predict.stats.arrays import Ints
from pivot_predict.stats.errors import PivotError
from pivot_predict.stats.log.report import Judged
from pivot_predict.stats.log.result import COLUMNS
from pivot_predict.worksheet.cells import Cell
from pivot_predict.worksheet.log import judged_cells

FAILING = ("ACTION", "SHIFT", "INVALID")
_CELL = re.compile(r"(?:Cell|Row) (\d+) of (\w+)|(?<=blank in row )(\d+)")
_COLUMN_WORDS = {"times": "dates", "sigma": "noise"}


@dataclass(frozen=True)
class Outcome:
    """A position counts a log's entries from 0. `judged` has one blank row before them."""

    source: NamedLog
    judged: Judged

    def column(self, name: str) -> Any:
        return getattr(self.judged.log, name)[1:]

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
    # Under a blank row, text in the first reading's place cannot pass for a heading.
    arguments: dict[str, Any] = {
        name: [None, *value] if isinstance(value, list) else value
        for name, value in log.content.log_arguments().items()
    }

    def in_the_file(match: re.Match[str]) -> str:
        row = log.row_numbers[int(match[1] or match[3]) - 2]
        return f"Row {row} of the {_COLUMN_WORDS.get(match[2], match[2])}" if match[1] else str(row)

    try:
        return Outcome(log, judged_cells(**arguments))
    except PivotError as error:
        raise PivotError(_CELL.sub(in_the_file, str(error))) from error
