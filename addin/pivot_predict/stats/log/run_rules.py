"""Run rules: signals from a sequence of normal scores."""

from dataclasses import dataclass, field, replace
from enum import IntFlag, auto
from typing import Protocol, Self

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.distribution import Side
from pivot_predict.stats.log.settings import Settings
from pivot_predict.stats.log.stretches import latest

CLIP = 3.0
ALLOWANCE = 0.5  # the CUSUM's k
THRESHOLD = 5.0  # the CUSUM's h
# (10.4 − 10) / 0.2 comes out a little above 2. A score must pass a line by more than rounding.
SLACK = 1e-9


class Signal(IntFlag):
    CUSUM_HIGH = auto()
    CUSUM_LOW = auto()
    WESTGARD_2_2S = auto()
    WESTGARD_R_4S = auto()
    WESTGARD_4_1S = auto()
    WESTGARD_10_X = auto()


class RunRule(Protocol):
    def watch(self, z: Floats, origin: Ints) -> tuple[Ints, Self]:
        """The signals at each score, and the rule as it stands after the last.

        It starts afresh wherever `origin`, the row at which the baseline began, changes.
        """


@dataclass(frozen=True)
class Cusum:
    side: Side
    high: float = 0.0
    low: float = 0.0
    origin: int = -1

    def watch(self, z: Floats, origin: Ints) -> tuple[Ints, Self]:
        signals = np.zeros(len(z), np.intp)
        z = np.clip(z, -CLIP, CLIP)
        changes = np.zeros((2, len(z)))
        if self.side != "lower":
            changes[0] = z - ALLOWANCE
        if self.side != "upper":
            changes[1] = -z - ALLOWANCE
        if origin[0] == self.origin:
            changes[:, 0] += self.high, self.low
        rows, fresh = _worth_following(changes, origin)
        high, low, threshold = 0.0, 0.0, THRESHOLD + SLACK
        steps = zip(rows.tolist(), *changes[:, rows].tolist(), fresh.tolist(), strict=True)
        for row, rise, fall, afresh in steps:
            if afresh:
                high = low = 0.0
            if (high := high + rise) < 0.0:
                high = 0.0
            if (low := low + fall) < 0.0:
                low = 0.0
            if high > threshold or low > threshold:
                signals[row] = Signal.CUSUM_HIGH if high > low else Signal.CUSUM_LOW
                high = low = 0.0
        return signals, replace(self, high=high, low=low, origin=origin[-1])


def _worth_following(changes: Floats, origin: Ints) -> tuple[Ints, Bools]:
    """The rows of each excursion from zero that might signal, and of the last; and which start one.

    Sums that no signal resets are at least the true ones, and need no loop: each is a running
    total less its lowest value since the baseline began.
    """
    changes = changes + SLACK  # outweighs the totals' rounding
    totals = np.cumsum(changes, axis=1)
    # Complex numbers are ordered by their real parts first, so a later baseline always wins.
    lowest = np.empty(totals.shape, complex)
    lowest.real, lowest.imag = -origin, totals - changes
    most = (totals - np.minimum.accumulate(lowest, axis=1).imag).max(axis=0)
    starts = np.append(True, (origin[1:] != origin[:-1]) | (most[:-1] <= 0))
    excursion = np.cumsum(starts)
    followed = np.zeros(excursion[-1] + 1, bool)
    followed[excursion[most > THRESHOLD]] = followed[-1] = True
    rows = np.flatnonzero(followed[excursion])
    return rows, starts[rows]


@dataclass(frozen=True)
class Westgard:
    side: Side
    z: Floats = field(default_factory=lambda: np.zeros(1))  # the last nine
    origin: Ints = field(default_factory=lambda: np.full(1, -1))

    def watch(self, z: Floats, origin: Ints) -> tuple[Ints, Self]:
        z, origin = np.append(self.z, z), np.append(self.origin, origin)
        rows, fresh = np.arange(len(z)), np.diff(origin, prepend=-2) != 0
        since_fresh = rows - latest(fresh) + 1

        def in_a_row(count: int, beyond: Bools) -> Bools:
            run: Ints = np.minimum(rows - latest(~beyond), since_fresh)
            return run >= count

        signals = np.zeros(len(z), np.intp)
        for signed in {"both": (z, -z), "upper": (z,), "lower": (-z,)}[self.side]:
            signals[in_a_row(2, signed > 2 + SLACK)] |= Signal.WESTGARD_2_2S
            signals[in_a_row(4, signed > 1 + SLACK)] |= Signal.WESTGARD_4_1S
            signals[in_a_row(10, signed > SLACK)] |= Signal.WESTGARD_10_X
        if self.side == "both":
            far = np.sign(z) * (np.abs(z) > 2 + SLACK)
            signals[(far * np.roll(far, 1) < 0) & ~fresh] |= Signal.WESTGARD_R_4S
        return signals[len(self.z) :], replace(self, z=z[-9:], origin=origin[-9:])


def run_rule(settings: Settings) -> RunRule | None:
    if settings.run_rule == "none":
        return None
    return Cusum(settings.side) if settings.run_rule == "cusum" else Westgard(settings.side)
