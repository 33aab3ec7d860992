"""What is settled about each row before any reading is judged."""

from dataclasses import dataclass

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.log.entries import Entries, Kind
from pivot_predict.stats.log.settings import CENSORED_COUNT, CENSORED_PERCENT, Settings
from pivot_predict.stats.log.stretches import continued, latest
from pivot_predict.stats.noise.kinds import ReadingNoises
from pivot_predict.stats.noise.scale import LogScale
from pivot_predict.stats.predictive.sample import kinds_of
from pivot_predict.stats.predictive.scales import common_scale

LARGEST = 1e150  # the square of a reading beyond this, or nearer to 0 than its inverse, is lost


@dataclass(frozen=True, eq=False)
class Rows:
    """One element per row, with blanks in the noise, lot and target columns filled in."""

    kind: Ints
    reading: Floats  # NaN unless the row is numeric and not excluded
    bound: Floats  # meaningful where the row is censored
    noises: ReadingNoises
    noise_per_row: bool
    scale: LogScale | None  # where noise is in proportion to the value
    lot: Floats  # a number for the label; 0 for none
    new_lot: Bools  # true of the first row too
    lot_start: Ints
    target: Floats  # NaN for none
    time: Floats
    fixed: Bools  # a known target and known noise fix the limits, whatever the baseline
    withheld: Bools  # too many of the lot's readings so far are censored

    def __len__(self) -> int:
        return len(self.kind)


def prepare(entries: Entries, settings: Settings) -> Rows:
    size, noise = len(entries.kind), entries.noise
    if isinstance(noise, ReadingNoises):
        noises = noise
    else:
        standard, width = noise.standard()
        noises = ReadingNoises((standard,), np.zeros(size, np.intp), np.broadcast_to(width, size))
    scale = common_scale(kinds_of(noise, size))
    kind = _kinds(entries, settings, scale)
    lot = np.zeros(size) if entries.lot is None else np.nan_to_num(continued(entries.lot))
    new_lot = np.diff(lot, prepend=-1) != 0
    lot_start = latest(new_lot)
    target = np.broadcast_to(np.nan, size) if entries.target is None else continued(entries.target)
    fixed = ~np.isnan(target) & (noises.kinds[0].known and settings.target_sigma is None)
    return Rows(
        kind=kind,
        reading=np.where(kind == Kind.NUMBER, entries.value, np.nan),
        bound=entries.value,
        noises=noises,
        noise_per_row=noises is noise,
        scale=scale,
        lot=lot,
        new_lot=new_lot,
        lot_start=lot_start,
        target=target,
        time=_times(entries.time, kind),
        fixed=fixed,
        withheld=_much_censored(kind, lot_start) & ~fixed,
    )


def _kinds(entries: Entries, settings: Settings, scale: LogScale | None) -> Ints:
    kind, size = entries.kind.copy(), np.abs(entries.value)
    numeric = kind == Kind.NUMBER
    if settings.model == "trend" and entries.time is not None:
        kind[numeric & np.isnan(entries.time)] = Kind.NO_TIME
    if scale:
        kind[numeric & np.isnan(scale.forward(entries.value))] = Kind.NOT_POSITIVE
    kind[numeric & ((size > LARGEST) | ((size > 0) & (size < 1 / LARGEST)))] = Kind.OUT_OF_RANGE
    if entries.excluded is not None:
        kind[entries.excluded & (kind > Kind.NEXT)] = Kind.EXCLUDED
    after_last = np.flatnonzero(kind != Kind.BLANK).max(initial=-1) + 1
    kind[after_last : after_last + 1] = Kind.NEXT
    return kind


def _times(given: Floats | None, kind: Ints) -> Floats:
    """Row numbers if none are given. A NEXT row without a time is one last gap further on."""
    if given is None:
        return np.arange(1.0, len(kind) + 1)
    last = given[(kind > Kind.NEXT) & ~np.isnan(given)][-2:]
    coming = 2 * last[1] - last[0] if len(last) == 2 else np.nan
    return np.where((kind == Kind.NEXT) & np.isnan(given), coming, given)


def _much_censored(kind: Ints, lot_start: Ints) -> Bools:
    def earlier_in_lot(marked: Bools) -> Ints:
        count: Ints = np.cumsum(marked) - marked
        return count - count[lot_start]

    censored: Bools = (kind == Kind.BELOW) | (kind == Kind.ABOVE)
    if not censored.any():
        return censored
    bounds, numbers = earlier_in_lot(censored), earlier_in_lot(kind == Kind.NUMBER)
    return (bounds >= CENSORED_COUNT) & (100 * bounds > CENSORED_PERCENT * (bounds + numbers))
