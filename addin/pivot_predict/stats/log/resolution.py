"""The display's step, as the readings suggest it. It keeps ties from giving an SD of 0."""

import math

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.log.constants import ALIKE, ANY_STEP_SEEN, COARSEST_STEP, USUAL_STEP_SEEN

ROUNDING = 4 * np.finfo(float).eps  # relative: what a few steps of arithmetic can add


class Resolution:
    """The finest decimal place so far, or the smallest change once that has come often enough.

    Some displays count in fives, quarters or hundreds. A jump or two is never taken for that.
    """

    __slots__ = ("_last", "_place", "_seen", "_step", "_written", "value")

    def __init__(self) -> None:
        self.value = 0.0
        self._place = self._written = self._step = math.inf
        self._last, self._seen = math.nan, 0

    def update(self, reading: float, place: float, written_place: float) -> None:
        step, self._last = abs(reading - self._last), reading
        if smallest := ROUNDING * abs(reading) < step < ALIKE * self._step:
            self._seen = self._seen + 1 if ALIKE * step > self._step else 1
            self._step = min(self._step, step)
        if smallest or place < self._place or written_place < self._written:
            self._place, self._written = min(self._place, place), min(self._written, written_place)
            self.value = self._step if self._is_the_displays() else self._written

    def _is_the_displays(self) -> bool:
        if not USUAL_STEP_SEEN <= self._seen < ANY_STEP_SEEN:
            return self._seen >= ANY_STEP_SEEN
        is_small = self._step < ALIKE * max(self._place, COARSEST_STEP * self._written)
        return is_small and COARSEST_STEP % max(1, round(self._step / self._place)) == 0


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
