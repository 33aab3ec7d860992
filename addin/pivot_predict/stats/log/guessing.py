"""Finding the one plan that the rules agree with. All here changes the speed and nothing else."""

import numpy as np

from pivot_predict.stats.log.baseline import Baseline
from pivot_predict.stats.log.rules import History
from pivot_predict.stats.log.settings import YOUNG
from pivot_predict.stats.log.stretches import latest

SHORTEST_BLOCK, LONGEST_BLOCK = 512, 16_384
TRIES = 6  # failed guesses before a block is given up for a shorter one
OFTEN = 30  # restarts are rehearsed if they came more than once in this many rows


def settle(history: History, model: Baseline) -> None:
    """Work through the log a block at a time, with longer blocks while guesses hold."""
    plan, size = history.plan, len(history.rows)
    start = planned = 0  # rows are settled above the one, and the plan is final above the other
    length, restarting = SHORTEST_BLOCK, False
    while start < size:
        begin, stop, failed = start, min(start + length, size), 0
        if restarting:
            _rehearse(history, model, start, slice(planned, stop))
        else:
            _guess(history, slice(planned, stop))
        while start < stop and failed < TRIES:
            start, planned = _try(history, model, slice(start, stop))
            failed += planned > start
        length = 4 * length if start == stop else 2 * (start - begin)
        length = min(max(length, SHORTEST_BLOCK), LONGEST_BLOCK)
        restarting = int(plan.restarts[begin:planned].sum()) > 1 + (planned - begin) / OFTEN


def _try(history: History, model: Baseline, block: slice) -> tuple[int, int]:
    """Keep what the guess had right and mend the rest. Returns the rows settled and planned."""
    plan, decision = history.plan, history.decide(model, block)
    block, joins = decision.block, decision.joins
    guessed = plan.joins[block].copy()
    wrong = (joins != guessed) | (decision.restarts != plan.restarts[block])
    plan.joins[block], plan.restarts[block] = joins, decision.restarts
    if not wrong.any():
        history.accept(decision, block.stop)
        return block.stop, block.stop
    first = block.start + int(wrong.argmax())
    history.accept(decision, first)
    # After a step, readings guessed to join hide one another, and come to light one per try.
    kept_out = history.numeric[block] & ~joins & ~decision.restarts
    creeping = kept_out & guessed & np.append(False, (kept_out & ~guessed)[:-1])
    if creeping.any():
        last = latest(creeping)
        plan.joins[block] &= (last < 0) | (last + block.start < plan.origin[block])
    return first, first + 1


def _guess(history: History, block: slice) -> None:
    """Readings join, unless the last did not: then neither does the rest of its lot."""
    plan, last = history.plan, block.start - 1
    plan.joins[block], plan.restarts[block] = history.numeric[block], False
    if last < 0 or plan.restarts[last]:
        return
    if history.closed[last] or (history.numeric[last] and not plan.joins[last]):
        plan.joins[block] &= history.rows.lot_start[block] > last


def _rehearse(history: History, model: Baseline, start: int, block: slice) -> None:
    """Guess a chain of restarts, as when the stated SD is far too small.

    Each restart hangs on the one before. But only a young baseline restarts, so a few tries show
    where one begun at any reading would end, and the chain can be followed through those.
    """
    plan, whole = history.plan, slice(start, block.stop)
    readings = block.start + np.flatnonzero(history.numeric[block])
    plan.joins[block] = history.numeric[block]
    history.closed[block] = False
    ends: dict[int, int] = {}  # by the first reading, counted among those that join
    for phase in range(YOUNG):
        plan.restarts[block] = False
        plan.restarts[readings[phase::YOUNG]] = True
        failing = (start + np.flatnonzero(history.decide(model, whole, watch=False).restarts))[::-1]
        failing = failing[failing >= block.start]
        firsts = plan.joined[plan.origin[failing]]
        ends.update(zip(firsts.tolist(), plan.joined[failing].tolist(), strict=True))
    plan.restarts[block] = False
    plan.lay_out(whole)
    chain = []
    for first in np.unique(plan.joined[plan.origin[block]]).tolist():
        while first in ends:
            chain.append(ends.pop(first))
            first = chain[-1] + 1
    plan.restarts[plan.members[chain]], plan.joins[plan.members[chain]] = True, False
