"""What the log says about each row."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pivot_predict.stats.arrays import Floats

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

    @classmethod
    def empty(cls, size: int) -> Self:
        numbers, texts = np.full((len(NUMBERS), size), np.nan), np.full((2, size), "", object)
        return cls(*numbers, *texts)

    def first(self, size: int) -> Self:
        return type(self)(*(getattr(self, name)[:size] for name in COLUMNS))

    def __len__(self) -> int:
        return len(self.verdict)


COLUMNS = tuple(column.name for column in fields(Log))
NUMBERS = COLUMNS[:-2]
