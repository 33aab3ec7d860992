"""What the log says about each row."""

from dataclasses import dataclass, fields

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

    def __len__(self) -> int:
        return len(self.verdict)


COLUMNS = tuple(column.name for column in fields(Log))
NUMBERS = COLUMNS[:-2]
