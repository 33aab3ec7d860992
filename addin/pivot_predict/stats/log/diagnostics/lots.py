"""Each lot's readings about a fit of its own, whether or not they joined the baseline.

A baseline that has shut out half of the log cannot show what is wrong with it. But bad results
must not pass for scatter either, so gross values and any change of level are taken out.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.log.diagnostics.changes import Change, find_change, line_through
from pivot_predict.stats.log.diagnostics.finding import CHANCE
from pivot_predict.stats.log.entries import Kind
from pivot_predict.stats.log.groups import numbered
from pivot_predict.stats.log.non_detects import are_many
from pivot_predict.stats.log.resolution import ROUNDING
from pivot_predict.stats.log.result import Judged
from pivot_predict.stats.noise.kinds import Noise, NormalNoise
from pivot_predict.stats.noise.scale import LogScale
from pivot_predict.stats.predictive.scales import additive

GROSS = 5.0  # times the upper quartile of the distances: nearly 6 SD


@dataclass(frozen=True, eq=False)
class Lot:
    """The numeric readings of one lot under one target. All is on the noise's scale."""

    every_row: Ints
    rows: Ints  # all but lone gross values, such as typos
    scale: LogScale | None
    resolution: float
    non_detects: int
    change: Change | None  # whose places are among `rows`
    about_model: Floats  # the errors about the log's own model, with any change left in
    errors: Floats  # with the change and all gross values taken out; under previous, steps / √2
    stated: Floats  # the SD stated for each error, or NaN
    df: int

    @property
    def censored(self) -> bool:
        """Whether so many entries are non-detects that the rest cannot stand for the lot."""
        return are_many(self.non_detects, len(self.every_row))

    def in_units(self, y: float) -> float:
        return float(self.scale.backward(y)) if self.scale else y


def lots_of(judged: Judged) -> list[Lot]:
    """In the order of their last entries. A new target is a change that was meant, as a lot is."""
    rows = judged.rows
    entered = np.flatnonzero(np.isin(rows.kind, (Kind.NUMBER, Kind.BELOW, Kind.ABOVE)))
    if not len(entered):
        return []
    lot = numbered(rows.baseline[entered], np.nan_to_num(rows.target[entered], nan=math.inf))
    groups = np.split(entered[lot.argsort(kind="stable")], np.bincount(lot).cumsum()[:-1])
    stated = np.array([_stated_sd(noise) for noise in rows.noises])[rows.noise]
    groups.sort(key=lambda group: group[-1])
    return [_lot(judged, group, stated, CHANCE / len(groups)) for group in groups]


def _stated_sd(noise: Noise) -> float:
    normal = additive(noise)
    return normal.sd if isinstance(normal, NormalNoise) and normal.sd else math.nan


def _lot(judged: Judged, entered: Ints, stated: Floats, chance: float) -> Lot:
    rows, model = judged.rows, judged.settings.model
    every = entered[rows.kind[entered] == Kind.NUMBER]
    scale, non_detects = rows.scales[rows.scale[entered[0]]], len(entered) - len(every)
    if len(every) < 2:
        nothing = np.empty(0)
        return Lot(every, every, scale, 0.0, non_detects, None, nothing, nothing, nothing, 0)
    middle = float(np.median(rows.y[every]))
    resolution = _resolution(judged, every) * (scale.slope_at(middle) if scale else 1)
    # Among a few close readings an ordinary one can look gross, unless a stated SD vouches for it.
    least = np.fmax(stated[every], resolution)
    usual = ~_lone_gross(rows.y[every], least)
    kept, least = every[usual], least[usual]
    y, time, sds = rows.y[kept], rows.time[kept], stated[kept]
    if np.isnan(time).any() or not np.ptp(time):
        time = kept.astype(float)
    change = find_change(y, time, resolution, chance)
    about_model = y - (line_through(y, time) if model == "trend" else y.mean())
    if model == "previous":
        errors, sds = np.diff(y) / math.sqrt(2), np.hypot(sds[1:], sds[:-1]) / math.sqrt(2)
        least, parameters = least[1:], 0
    else:
        errors = y - change.fitted if change else about_model
        parameters = 2 if change or model == "trend" else 1
    rounding = 8 * ROUNDING * np.abs(y).max()
    errors, about_model = (np.where(np.abs(e) > rounding, e, 0.0) for e in (errors, about_model))
    if len(errors) and model != "previous":
        offsets = errors - np.median(errors)
        sound = np.abs(offsets) <= GROSS * np.maximum(_upper_quartile(offsets), least)
        errors, sds = errors[sound] - (0 if sound.all() else errors[sound].mean()), sds[sound]
    df = max(len(errors) - parameters, 0)
    return Lot(every, kept, scale, resolution, non_detects, change, about_model, errors, sds, df)


def _resolution(judged: Judged, numeric: Ints) -> float:
    """The display's step: the finest decimal place, or as stated if that is coarser."""
    return max(float(judged.rows.written_place[numeric].min()), judged.settings.resolution or 0.0)


def _lone_gross(y: Floats, least: Floats) -> Bools:
    """Far from the median of the five nearest readings, which follows a step or a drift."""
    width = min(len(y), 5)
    medians = np.sort(sliding_window_view(y, width))[:, width // 2]
    nearest = np.clip(np.arange(len(y)) - 2, 0, len(medians) - 1)
    spread = _upper_quartile(np.diff(y)) / math.sqrt(2)
    return np.asarray(np.abs(y - medians[nearest]) > GROSS * np.maximum(spread, least))


def _upper_quartile(offsets: Floats) -> float:
    return float(np.sort(np.abs(offsets))[3 * len(offsets) // 4])
