"""The baseline rules: who joins, when the baseline restarts, and when it closes.

They serve every noise and model, since they see only normal scores. `baseline.py` says how
guessing ahead lets them work on blocks of rows.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.distribution import Side, tail_area
from pivot_predict.stats.log.baseline import Baseline, Plan
from pivot_predict.stats.log.rows import Rows
from pivot_predict.stats.log.run_rules import SLACK, RunRule, run_rule
from pivot_predict.stats.log.settings import MATURE, YOUNG, Settings
from pivot_predict.stats.log.stretches import latest


def critical(level: float, side: Side) -> float:
    """The normal score at a limit."""
    return -float(ndtri(tail_area(level, side)))


def limit_scores(settings: Settings) -> dict[str, float]:
    """The normal score at each limit that the log shows."""
    warning, action = (
        critical(each, settings.side) for each in (settings.warning, settings.action)
    )
    lower = {} if settings.side == "upper" else {"lower": -warning, "action_lower": -action}
    upper = {} if settings.side == "lower" else {"upper": warning, "action_upper": action}
    return {"expected": 0.0, **lower, **upper}


def outside(z: Floats, level: float, side: Side) -> Bools:
    """Beyond a limit, or on either side impossible for the noise."""
    watched = np.abs(z) if side == "both" else z if side == "upper" else -z
    return (watched > critical(level, side) + SLACK) | np.isinf(z)


@dataclass(frozen=True, eq=False)
class Decision:
    """What the rules make of a block's rows, if the plan is right above each."""

    block: slice
    joins: Bools
    restarts: Bools
    rule: RunRule | None  # as it stands after the block


class History:
    """What happened at each row of a log. `guessing.settle` fills it in."""

    def __init__(self, rows: Rows, settings: Settings) -> None:
        self.rows, self.settings = rows, settings
        self._rule = run_rule(settings)
        size = len(rows)
        self.numeric: Bools = ~np.isnan(rows.reading)
        self.plan = Plan(rows.new_lot)
        self.z: Floats = np.empty(size)
        self.df: Floats = np.empty(size)
        self.flat: Bools = np.empty(size, bool)
        self.differs: Bools = np.empty(size, bool)
        self.signals: Ints = np.zeros(size, np.intp)
        self.closed: Bools = np.zeros(size, bool)  # by a signal at this row or earlier in its lot

    def decide(self, model: Baseline, block: slice, *, watch: bool = True) -> Decision:
        """Apply the rules to as much of the block as the model answers for.

        A guess at restarts alone need not `watch` the run rule.
        """
        rows, settings = self.rows, self.settings
        self.plan.lay_out(block)
        scores = model.scores(self.plan, block)
        block = slice(block.start, block.start + len(scores.z))
        n, withheld = self.plan.n[block], rows.withheld[block]
        self.z[block] = np.where(withheld, np.nan, scores.z)
        self.df[block], self.flat[block] = scores.df, scores.flat
        self.differs[block] = scores.differs & (n >= YOUNG) & ~withheld
        rule = self._watch(block) if watch else None

        action = outside(self.z[block], settings.action, settings.side)
        is_open = (n < (settings.freeze or np.inf)) & ~self.closed[block]
        joins = self.numeric[block] & is_open & ~action & ~self.differs[block]
        may_be_at_fault = (n < YOUNG) & ~rows.fixed[block] & (settings.model != "previous")
        restarts = (action & is_open & may_be_at_fault) | (joins & scores.outlier)
        return Decision(block, joins, restarts, rule)

    def accept(self, decision: Decision, stop: int) -> None:
        """Take the decision's rows above `stop` as settled."""
        if stop == decision.block.stop:
            self._rule = decision.rule
        elif stop > decision.block.start:
            self._rule = self._watch(slice(decision.block.start, stop))

    def _watch(self, block: slice) -> RunRule | None:
        """Mark the run rule's signals and what they close. Returns the rule after the block."""
        if (rule := self._rule) is None:
            return None
        z, signals = self.z[block], self.signals[block]
        signals[:] = 0
        if (fed := ~np.isnan(z)).any():
            signals[fed], rule = rule.watch(z[fed], self.plan.origin[block][fed])
        if self.settings.model == "level":
            start = block.start
            closing = (signals > 0) & (self.plan.n[block] >= MATURE)
            # Counted from the row above the block, which stands for all that went before.
            last = latest(np.append(start > 0 and self.closed[start - 1], closing))[1:]
            self.closed[block] = (last >= 0) & (last + start - 1 >= self.rows.lot_start[block])
        return rule
