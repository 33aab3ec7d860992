"""The seam between the log's rules and a model of the baseline.

Whether a reading joins depends on its verdict, and its verdict on who joined before. To work on
many rows at once, the rules guess a `Plan` for a block of rows and ask the model for their scores
under it. Down to the first row where the rules then disagree with the guess, the scores are
right, since each rests on earlier rows only. The rules keep those, mend the guess, and ask again
from that row. Once every row is settled, they ask for the limits.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats, Ints


class Plan:
    """Which rows join the baseline, and after which it restarts. One element per row."""

    def __init__(self, new_lot: Bools) -> None:
        size = len(new_lot)
        self.joins: Bools = np.zeros(size, bool)
        self.restarts: Bools = np.zeros(size, bool)  # the baseline is empty on the next row
        # The rest follows from those two, by `lay_out`.
        self.fresh: Bools = new_lot.copy()  # a new, empty baseline begins at this row
        self.origin: Ints = np.zeros(size, np.intp)  # the row at which this row's baseline began
        self.n: Ints = np.zeros(size, np.intp)  # its readings before this row
        self.members: Ints = np.zeros(size + 1, np.intp)  # the rows that join, in order
        self.joined: Ints = np.zeros(size + 1, np.intp)  # how many of those lie above this row
        self._new_lot = new_lot

    def lay_out(self, block: slice) -> None:
        start, stop = block.start, block.stop
        rows, joins = np.arange(start, stop), self.joins[block]
        later = max(start, 1)
        self.fresh[later:stop] = self._new_lot[later:stop] | self.restarts[later - 1 : stop - 1]
        began = np.where(self.fresh[block], rows, self.origin[later - 1] if start else 0)
        self.origin[block] = np.maximum.accumulate(began)
        self.joined[start + 1 : stop + 1] = self.joined[start] + np.cumsum(joins)
        self.members[self.joined[start] : self.joined[stop]] = rows[joins]
        self.n[block] = self.joined[block] - self.joined[self.origin[block]]

    def baseline(self, row: int) -> Ints:
        """The rows whose readings are in the baseline before this row."""
        return self.members[self.joined[self.origin[row]] : self.joined[row]]


@dataclass(frozen=True, eq=False)
class Scores:
    """What a model says of each row of a block. With known noise, only `z` is needed."""

    z: Floats  # NaN without a reading or without limits; ±inf where the noise rules it out
    df: Floats | float = np.inf  # degrees of freedom behind the limits
    flat: Bools | bool = False  # no limits, only because the baseline shows no scatter
    differs: Bools | bool = False  # flat, and this reading is not what the baseline shows
    outlier: Bools | bool = False  # it would be the fifth reading, and one of the five is far out


class Baseline(Protocol):
    """The predictive distribution of each row, given the readings that a plan lets join."""

    def scores(self, plan: Plan, block: slice) -> Scores:
        """The scores of the block's rows, or of as many of the first (one or more) as suits.

        The plan is final above the block, and a guess within it: it may let a reading join
        that the noise rules out, and then the rows after that one need no answer. A row's own
        place in the plan must not affect its score. Each block starts within the last answer or
        just below it, and the plan above it is as the model last saw it.
        """

    def limits(self, plan: Plan, scores: Sequence[float]) -> Sequence[Floats]:
        """For each normal score, the reading that would get it in each row of the whole log.

        The plan is final. Rows without limits are NaN; blank rows may be anything.
        """
