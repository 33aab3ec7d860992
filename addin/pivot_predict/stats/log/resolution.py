"""The resolution under an SD: as stated, or as the readings themselves suggest."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from pivot_predict.stats.arrays import Floats, Ints
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.log.rows import Rows
from pivot_predict.stats.log.settings import Settings
from pivot_predict.stats.log.stretches import Stretches, latest
from pivot_predict.stats.noise.kinds import ReadingNoises
from pivot_predict.stats.predictive.scales import additive

SD_PER_RESOLUTION = 1 / math.sqrt(6)
ROUNDING = 4 * np.finfo(float).eps  # relative: what a few steps of arithmetic can add


def resolutions(rows: Rows, settings: Settings) -> Floats:
    """The resolution once each row's reading is in; 0 for none.

    Where no SD is stated either, the lot's smallest step so far stands in for it. A typo after a
    run of ties is a step too, hence the cap of ten units in the finest decimal place.
    """
    if settings.resolution or not rows.noises.kinds[0].learned or settings.model == "trend":
        return np.full(len(rows), settings.resolution or 0.0)
    reading, lots = rows.reading, Stretches(rows.new_lot)
    step = np.abs(reading - np.append(reading, np.nan)[earlier_reading(rows)])
    step = lots.running(np.minimum, np.where(step > ROUNDING * np.abs(reading), step, np.inf))
    place = lots.running(np.minimum, _last_place(reading))
    return np.where(np.isinf(step), 0.0, np.minimum(step, 10 * place))


def floored(noises: ReadingNoises, resolution: float) -> ReadingNoises:
    """Known noises of any shape, each widened to the floor if it is below it.

    Half the width of the central 68% stands for the SD, which heavy tails can make infinite.
    """
    densities = [additive(kind).density for kind in noises.kinds]
    tail = np.array([ndtr(-1.0)])
    sds = np.concatenate([(each.isf(tail) - each.ppf(tail)) / 2 for each in densities])
    least = (resolution * SD_PER_RESOLUTION / sds)[noises.index]
    skewed = np.array([not each.symmetric for each in densities])[noises.index]
    if (skewed & (noises.scales < least)).any():
        raise UnreadableError(
            f"sigma is narrower than a resolution of {resolution:g} allows, and widening a "
            "lopsided noise would move its centre. Leave the resolution setting blank, and add "
            f"+ resolution({resolution:g}) to sigma."
        )
    return replace(noises, scales=np.maximum(noises.scales, least))


def earlier_reading(rows: Rows) -> Ints:
    """The row of the lot's last numeric reading above each row; −1 for none."""
    earlier = np.append(-1, latest(~np.isnan(rows.reading))[:-1])
    return np.where(earlier >= rows.lot_start, earlier, -1)


def _last_place(readings: Floats) -> Floats:
    """0.01 for 7.42, and 1 for a whole number or a row without a reading."""
    place, power = np.ones(len(readings)), 1.0
    rows = np.flatnonzero(~np.isnan(readings))
    sizes = np.abs(readings[rows])
    while len(rows):
        place[rows] = 1 / power
        shifted = sizes * power
        finer = np.abs(shifted - np.rint(shifted)) > ROUNDING * shifted
        if not finer.all():
            rows, sizes = rows[finer], sizes[finer]
        power *= 10
    return place
