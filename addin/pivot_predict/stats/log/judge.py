"""The log for Python users."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pivot_predict.stats.arrays import Bools, Floats
from pivot_predict.stats.distribution import Side
from pivot_predict.stats.errors import DomainError, TooFewError, UnreadableError
from pivot_predict.stats.inputs import as_finite, as_floats
from pivot_predict.stats.intervals.times import as_times
from pivot_predict.stats.log.entries import (
    Entries,
    Kind,
    check_length,
    exclusions,
    label,
    lot_numbers,
    noise_column,
    to_judge,
)
from pivot_predict.stats.log.report import Judged
from pivot_predict.stats.log.result import Log
from pivot_predict.stats.log.settings import Model, Rules, Settings
from pivot_predict.stats.noise.convert import as_noise
from pivot_predict.stats.noise.kinds import Noise, ReadingNoises
from pivot_predict.stats.numerals import quoted
from pivot_predict.stats.verdicts import ACTION_LEVEL, WARNING_LEVEL, check_side


def judge(
    readings: ArrayLike,
    noise: object = None,
    *,
    exclude: Iterable[Hashable] | None = None,
    lot: Iterable[Hashable] | None = None,
    target: ArrayLike | None = None,
    times: ArrayLike | None = None,
    warning: float = WARNING_LEVEL,
    action: float = ACTION_LEVEL,
    side: Side = "both",
    model: Model = "level",
    rules: Rules | None = None,
    freeze: int | None = None,
    target_sigma: object = None,
    resolution: float | None = None,
    carry_sd: bool = False,
) -> Log:
    """Judge each reading against limits from the earlier ones. The result has a row for each.

    None and NaN are blanks: end `readings` with one to get the limits for the next reading.
    `noise` is an SD, noise text or a frozen scipy distribution, or a sequence with one for each
    row; None learns the SD. `target` is a number or a sequence, and `times` holds numbers or dates.
    In `noise`, `lot` and `target`, a blank continues the value above.

    >>> judge([10.1, 9.9, 10.0, 12.0], 0.1).verdict.tolist()
    ['LEARNING', 'OK', 'OK', 'ACTION']
    """
    if carry_sd not in (True, False):
        raise UnreadableError(f"carry_sd is {quoted(carry_sd)}, but must be True or False.")
    settings = Settings(
        warning=as_finite(warning, "warning"),
        action=as_finite(action, "action"),
        side=check_side(side),
        model=model,
        rules=rules,
        freeze=None if freeze is None else as_finite(freeze, "freeze"),
        target_sigma=None if target_sigma is None else as_noise(target_sigma, "target_sigma"),
        resolution=None if resolution is None else as_finite(resolution, "resolution"),
        carry_sd=carry_sd,
    )
    values = _sequence(readings, "readings")
    if not (size := len(values)):
        raise TooFewError("readings is empty, but must hold at least one reading or blank.")
    kind = np.where(np.isnan(values), Kind.BLANK, Kind.NUMBER)
    if target is not None and not isinstance(target, Iterable):
        target = np.full(size, as_finite(target, "target"))
    excluded = None if exclude is None else exclusions(_labels(exclude, "exclude", size))
    entries = Entries(
        kind,
        values,
        _noise(noise, to_judge(kind, excluded)),
        excluded=excluded,
        lot=None if lot is None else lot_numbers(_labels(lot, "lot", size)),
        target=None if target is None else _numbers(target, "target", size),
        time=None if times is None else _numbers(as_times(times=times)[0], "times", size),
    )
    return Judged.of(entries, settings).log


def _sequence(given: ArrayLike, name: str) -> Floats:
    values = np.atleast_1d(as_floats(given, name))
    if values.ndim > 1:
        raise UnreadableError(f"{name} has the shape {values.shape}, but must be one sequence.")
    return values


def _numbers(given: ArrayLike, name: str, size: int) -> Floats:
    values = _sequence(given, name)
    check_length(name, len(values), size)
    if np.isinf(values).any():
        raise DomainError(f"{name} holds an infinity, but each value must be finite or blank.")
    return values


def _labels(given: Any, name: str, size: int) -> list[Any]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise UnreadableError(f"{name} is {quoted(given)}, but must have an entry for each row.")
    entries: list[Any] = given.tolist() if isinstance(given, np.ndarray) else list(given)
    check_length(name, len(entries), size)
    if not all(issubclass(each, Hashable) for each in set(map(type, entries))):
        raise UnreadableError(f"{name} is {quoted(given)}, but must be one flat sequence.")
    return entries


def _noise(given: object, judged: Bools) -> Noise | ReadingNoises:
    if isinstance(given, str) or not isinstance(given, Iterable):
        return as_noise(given, "noise")
    each = _labels(given, "noise", len(judged))
    others = {
        row: as_noise(entry, f"noise[{row}]")
        for row, entry in enumerate(each)
        if not isinstance(entry, float) and label(entry)
    }
    sds = np.array([entry if isinstance(entry, float) else np.nan for entry in each])
    return noise_column(sds, others, judged, "noise")
