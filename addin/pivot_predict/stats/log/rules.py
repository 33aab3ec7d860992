"""The baseline rules: who joins, when the baseline restarts, and when it closes.

They serve every noise and model, since they see only normal scores. `baseline.py` says how
guessing ahead lets them work on blocks of rows.
"""

import numpy as np
from scipy.special import ndtri

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.distribution import Side, tail_area
from pivot_predict.stats.log.baseline import Baseline, Plan
from pivot_predict.stats.log.rows import Rows
from pivot_predict.stats.log.run_rules import SLACK, RunRule, run_rule
from pivot_predict.stats.log.settings import MATURE, YOUNG, Settings
from pivot_predict.stats.log.stretches import latest

# These change the speed and nothing else.
SHORTEST_BLOCK, LONGEST_BLOCK = 512, 16_384
GUESSES = 6


def critical(level: float, side: Side) -> float:
    """The normal score at a limit."""
    return -float(ndtri(tail_area(level, side)))


def outside(z: Floats, level: float, side: Side) -> Bools:
    """Beyond a limit, or on either side impossible for the noise."""
    watched = np.abs(z) if side == "both" else z if side == "upper" else -z
    return (watched > critical(level, side) + SLACK) | np.isinf(z)


class History:
    """What happened at each row of a log."""

    def __init__(self, rows: Rows, settings: Settings, model: Baseline) -> None:
        self._rows, self._settings, self._model = rows, settings, model
        self._rule = run_rule(settings)
        self._numeric = ~np.isnan(rows.reading)
        size = len(rows)
        self.plan = Plan(rows.new_lot)
        self.z: Floats = np.empty(size)
        self.df: Floats = np.empty(size)
        self.flat: Bools = np.empty(size, bool)
        self.differs: Bools = np.empty(size, bool)
        self.signals: Ints = np.zeros(size, np.intp)
        self.closed: Bools = np.zeros(size, bool)  # by a signal at this row or earlier in its lot
        self._planned = 0  # the plan is final above this row

        start, length = 0, SHORTEST_BLOCK
        while start < size:
            stop = min(start + length, size)
            settled = self._work_through(start, stop)
            length = 4 * length if settled == stop else 2 * (settled - start)
            start, length = settled, min(max(length, SHORTEST_BLOCK), LONGEST_BLOCK)

    def _work_through(self, start: int, stop: int) -> int:
        """Settle rows until `stop`, or until too many guesses fail. Returns the row reached."""
        self._guess(self._planned, stop)
        failed = 0
        while start < stop and failed < GUESSES:
            start = self._settle(start, stop)
            failed += self._planned > start
        return start

    def _guess(self, start: int, stop: int) -> None:
        """Readings join, unless the last did not: then neither does the rest of its lot."""
        plan, block, last = self.plan, slice(start, stop), start - 1
        plan.joins[block], plan.restarts[block] = self._numeric[block], False
        if start and not plan.restarts[last]:
            turned_away = self.closed[last] or (self._numeric[last] and not plan.joins[last])
            if turned_away:
                plan.joins[block] &= self._rows.lot_start[block] > last

    def _settle(self, start: int, stop: int) -> int:
        """Try the guess and mend it. Returns the first row that it had wrong, or did not reach."""
        plan, settings = self.plan, self._settings
        plan.lay_out(slice(start, stop))
        scores = self._model.scores(plan, slice(start, stop))
        block = slice(start, start + len(scores.z))
        n, withheld = plan.n[block], self._rows.withheld[block]
        self.z[block] = np.where(withheld, np.nan, scores.z)
        self.df[block], self.flat[block] = scores.df, scores.flat
        self.differs[block] = scores.differs & (n >= YOUNG) & ~withheld
        rule = self._watch(block)

        action = outside(self.z[block], settings.action, settings.side)
        is_open = (n < (settings.freeze or np.inf)) & ~self.closed[block]
        joins = self._numeric[block] & is_open & ~action & ~self.differs[block]
        may_restart = (n < YOUNG) & ~self._rows.fixed[block] & (settings.model != "previous")
        restarts = (action & is_open & may_restart) | (joins & scores.outlier)

        wrong = (joins != plan.joins[block]) | (restarts != plan.restarts[block])
        plan.joins[block], plan.restarts[block] = joins, restarts
        if not wrong.any():
            self._rule, self._planned = rule, block.stop
            return int(block.stop)
        first = start + int(wrong.argmax())
        if first > start:
            self._rule = self._watch(slice(start, first))
        self._planned = first + 1
        return first

    def _watch(self, block: slice) -> RunRule | None:
        """Mark the run rule's signals and what they close. Returns the rule after the block."""
        if (rule := self._rule) is None:
            return None
        z, signals = self.z[block], self.signals[block]
        signals[:] = 0
        if (fed := ~np.isnan(z)).any():
            signals[fed], rule = rule.watch(z[fed], self.plan.origin[block][fed])
        if self._settings.model == "level":
            start = block.start
            closing = (signals > 0) & (self.plan.n[block] >= MATURE)
            # Counted from the row above the block, which stands for all that went before.
            last = latest(np.append(start > 0 and self.closed[start - 1], closing))[1:]
            self.closed[block] = (last >= 0) & (last + start - 1 >= self._rows.lot_start[block])
        return rule
