"""What the log says about each row, and the working behind it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.log.models.fits import Fit
from pivot_predict.stats.log.rows import Rows
from pivot_predict.stats.log.settings import Settings
from pivot_predict.stats.verdicts import FAILING

Texts = NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class Log:
    """One element per row. An empty number is NaN, and an empty text is ""."""

    n: Floats  # readings in the baseline before this row
    expected: Floats  # the predictive median
    lower: Floats
    upper: Floats
    action_lower: Floats
    action_upper: Floats
    z: Floats  # the normal score
    verdict: Texts
    note: Texts

    def __len__(self) -> int:
        return len(self.verdict)


COLUMNS = tuple(column.name for column in fields(Log))
LIMITS = COLUMNS[1:6]


@dataclass(frozen=True)
class Basis:
    """How a NEXT row's limits were worked out, on the noise's scale. NaN if there are none.

    For normal noise, a limit is centre ± t(df) · scale.
    """

    fit: Fit  # with n, mean, wander and inflation; and under trend, the line
    left_out: int  # the lot's numeric readings that are not in the baseline
    centre: float
    sd: float
    scale: float
    df: float
    provisional: bool
    paused: bool
    upper_only: bool  # non-detects are many
    clipped: bool  # a reading in the baseline joined at less than its true distance


@dataclass(frozen=True, eq=False)
class Judged:
    rows: Rows
    settings: Settings
    log: Log
    in_baseline: Bools  # at the end of the log
    bases: Mapping[int, Basis]  # by NEXT row: each series has at most one

    @cached_property
    def rejected(self) -> Bools:
        """Whether each row's run holds an alarm or an invalid entry, at any of its levels."""
        failing, run = np.isin(self.log.verdict, FAILING), self.rows.run
        return np.asarray(failing | np.isin(run, run[failing & (run >= 0)]))

    def take(self, rows: Ints) -> Self:
        """Some of the rows, such as one series. `rejected` then looks at those alone."""

        def of(table: Any) -> Any:
            columns = {name: x for name, x in vars(table).items() if isinstance(x, np.ndarray)}
            return replace(table, **{name: x[rows] for name, x in columns.items()})

        kept = np.flatnonzero(np.isin(rows, list(self.bases))).tolist()
        bases = {place: self.bases[int(rows[place])] for place in kept}
        return type(self)(of(self.rows), self.settings, of(self.log), self.in_baseline[rows], bases)
