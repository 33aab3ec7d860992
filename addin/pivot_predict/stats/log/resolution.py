"""The display's step, as the readings suggest it. It keeps ties from giving an SD of 0."""

import math

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.log.constants import COARSEST_STEP

ROUNDING = 4 * np.finfo(float).eps  # relative: what a few steps of arithmetic can add


class Resolution:
    """The finest decimal place so far, or the smallest change once readings have changed twice.

    Some displays count in twos or fives. A lone jump, or a large one, is never taken for that.
    """

    __slots__ = ("_changes", "_last", "_place", "_step", "_written", "value")

    def __init__(self) -> None:
        self.value = 0.0
        self._place = self._written = self._step = math.inf
        self._last, self._changes = math.nan, 0

    def update(self, reading: float, place: float, written_place: float) -> None:
        step, self._last = abs(reading - self._last), reading
        if step > ROUNDING * abs(reading):
            self._changes += 1
        else:
            step = math.inf
        finer = step < self._step or place < self._place or written_place < self._written
        if finer or self._changes == 2:
            self._step = min(self._step, step)
            self._place, self._written = min(self._place, place), min(self._written, written_place)
            coarsest = 1.01 * max(self._place, COARSEST_STEP * self._written)
            stepped = self._changes >= 2 and self._step < coarsest
            self.value = self._step if stepped else self._written


def decimal_places(readings: Floats) -> Floats:
    """0.01 for 7.42, and 1 for a whole number."""
    place, power = np.ones(len(readings)), 1.0
    rows, sizes = np.arange(len(readings)), np.abs(readings)
    while len(rows):
        place[rows] = 1 / power
        shifted = sizes * power
        finer = np.abs(shifted - np.rint(shifted)) > ROUNDING * shifted
        rows, sizes, power = rows[finer], sizes[finer], 10 * power
    return place
