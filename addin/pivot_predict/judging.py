"""The log for Python users."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pivot_predict.cells.words import MISSING, excludes
from pivot_predict.logs.fields import SETTINGS, Holds
from pivot_predict.logs.reading import known_setting, read_reading
from pivot_predict.report.judged_log import Given, JudgedLog
from pivot_predict.stats.arrays import Floats, Ints
from pivot_predict.stats.errors import DomainError, TooFewError, UnreadableError
from pivot_predict.stats.inputs import as_column, as_finite, as_floats
from pivot_predict.stats.intervals.times import as_days
from pivot_predict.stats.log.entries import Entries, Kind, check_length, label, label_numbers
from pivot_predict.stats.log.judge import judge_entries
from pivot_predict.stats.log.settings import Settings
from pivot_predict.stats.noise.convert import as_noise
from pivot_predict.stats.numerals import quoted

Labels = Iterable[Hashable]


def judge(
    readings: ArrayLike,
    noise: object = None,
    *,
    exclude: Labels | None = None,
    lot: Labels | None = None,
    target: ArrayLike | None = None,
    times: ArrayLike | None = None,
    series: Labels | None = None,
    run: Labels | None = None,
    lower_tolerance: ArrayLike | None = None,
    upper_tolerance: ArrayLike | None = None,
    decimals: ArrayLike | None = None,
    **settings: Any,
) -> JudgedLog:
    """Judge each reading against limits from the earlier ones. The result has a row for each.

    None and NaN are blanks: end `readings` with one to get the limits for the next reading.
    Non-detects are text, such as "<0.5" or "ND".
    `noise` is an SD, noise text or a frozen scipy distribution; None learns the SD. It, `target`,
    the tolerances and `decimals` may each be a sequence, where a blank continues the value above.
    `series` holds a label for each row, or pairs of analyte and level. `times` holds numbers or
    dates, and is by default the DatetimeIndex of a pandas Series.
    `settings` are PIVOT_LOG's, such as `model="trend"` or `freeze=20`.

    >>> judge([10.1, 9.9, 10.0, 12.0], 0.1).verdict.tolist()
    ['LEARNING', 'OK', 'OK', 'ACTION']
    """
    chosen = Settings(**{known_setting(k): _setting(k, v) for k, v in settings.items()})
    kind, values = _readings(readings)
    if not (size := len(values)):
        raise TooFewError("readings is empty, but must hold at least one reading or blank.")
    numbers = {"target": target, "decimals": decimals}
    numbers |= {"lower_tolerance": lower_tolerance, "upper_tolerance": upper_tolerance}
    columns: dict[str, Any] = _noises(as_column(noise), size)
    columns |= {k: _numbers(v, k, size) for k, v in numbers.items() if v is not None}
    shown: dict[str, Any] = {}
    if series is not None:
        shown["series"] = [
            tuple(x) if type(x) is list else x for x in _rows(series, "series", size)
        ]
        columns |= _series(shown["series"], size)
    index = getattr(readings, "index", None) if hasattr(readings, "isna") else None
    if (dates := _dates_in(index) if times is None else times) is not None:
        days = as_days(dates if chosen.model == "trend" else _by_the_clock(dates))
        columns["time"] = _numbers(np.atleast_1d(days), "times", size)
    if isinstance(times, Iterable):
        shown["time"] = getattr(times, "array", times)
    for name, labels in ("run", run), ("lot", lot):
        if labels is not None:
            shown[name] = _labels(labels, name, size)
            columns[name] = label_numbers(shown[name])
    if exclude is not None:
        columns["excluded"] = np.array(list(map(excludes, _labels(exclude, "exclude", size))))
    entries = Entries(kind, values, **columns)
    judged, title = judge_entries(entries, chosen), getattr(readings, "name", None)
    given = Given(entries, judged, shown, index, "" if title is None else str(title))
    return JudgedLog(**vars(judged.log), _given=given)


def _dates_in(index: Any) -> Any:
    """pandas' index, if it holds dates."""
    if index is None or index.dtype.kind != "M":
        return None
    if index.is_monotonic_decreasing and index[0] > index[-1]:
        raise DomainError(
            "readings has its newest date first, but a log is judged from the oldest on. "
            "Pass readings.sort_index()."
        )
    return index


def _by_the_clock(times: Any) -> Any:
    """pandas' dates without their time zone, so that a day's run is the lab's own day."""
    dates = getattr(times, "dt", times)
    return dates.tz_localize(None) if getattr(dates, "tz", None) else times


def _setting(typed: str, value: Any) -> Any:
    name = known_setting(typed)
    holds = SETTINGS[name].holds
    if value is None and getattr(Settings, name) is None:
        return None
    if holds is Holds.NOISE:
        return as_noise(value, name)
    if holds in (Holds.CHOICE, Holds.RULES):
        return str(value).strip().lower()
    return value if holds is Holds.FLAG else as_finite(value, name)


def _sequence(given: ArrayLike, name: str) -> Floats:
    values = np.atleast_1d(as_floats(as_column(given), name))
    if values.ndim > 1:
        raise UnreadableError(f"{name} has the shape {values.shape}, but must be one sequence.")
    return values


def _readings(given: ArrayLike) -> tuple[Ints, Floats]:
    """Text is read as in a cell, as pandas makes text of a whole column that has one "<0.5"."""
    column = as_column(given)
    if isinstance(column, np.ndarray) and column.dtype.kind in "OUT" and column.ndim == 1:
        column = column.tolist()
    texts = {}
    if isinstance(column, list | tuple) and any(issubclass(x, str) for x in set(map(type, column))):
        texts = {row: cell for row, cell in enumerate(column) if isinstance(cell, str)}
        column = [None if row in texts else cell for row, cell in enumerate(column)]
    values = _sequence(column, "readings")
    kind = np.where(np.isnan(values), Kind.BLANK, Kind.NUMBER)
    for row, text in texts.items():
        if text.strip().lower() not in MISSING:
            kind[row], values[row] = read_reading(text)
            if kind[row] in (Kind.TEXT, Kind.ERROR):
                raise UnreadableError(
                    f"readings[{row}] is {quoted(text)}, but must be a number, a blank or a "
                    'non-detect such as "<0.5".'
                )
    return kind, values


def _numbers(given: ArrayLike, name: str, size: int) -> Floats:
    if not isinstance(given, Iterable):
        return np.full(size, as_finite(given, name))
    values = _sequence(given, name)
    check_length(name, len(values), size)
    if np.isinf(values).any():
        raise DomainError(f"{name} holds an infinity, but each value must be finite or blank.")
    return values


def _rows(given: Any, name: str, size: int) -> list[Any]:
    given = as_column(given)
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise UnreadableError(f"{name} is {quoted(given)}, but must have an entry for each row.")
    rows: list[Any] = given.tolist() if isinstance(given, np.ndarray) else list(given)
    check_length(name, len(rows), size)
    return rows


def _labels(given: Any, name: str, size: int) -> list[Any]:
    rows = _rows(given, name, size)
    if not all(issubclass(each, Hashable) for each in set(map(type, rows))):
        raise UnreadableError(f"{name} is {quoted(given)}, but must be one flat sequence.")
    return rows


def _series(rows: list[Any], size: int) -> dict[str, Floats]:
    pairs = [row if isinstance(row, tuple) else (row, None) for row in rows]
    if set(map(len, pairs)) != {2}:
        raise UnreadableError("series must hold a label for each row, or an analyte and a level.")
    analyte, level = (_labels(each, "series", size) for each in zip(*pairs, strict=True))
    return {"analyte": label_numbers(analyte), "level": label_numbers(level)}


def _noises(given: object, size: int) -> dict[str, Any]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        return {"noises": [as_noise(given, "noise")], "noise": np.zeros(size)}
    rows = _labels(given, "noise", size)
    first = {entry: row for row, entry in reversed(list(enumerate(rows))) if label(entry)}
    numbers = {entry: number for number, entry in enumerate(first)}
    return {
        "noises": [as_noise(entry, f"noise[{row}]") for entry, row in first.items()],
        "noise": np.array([numbers.get(entry, np.nan) for entry in rows], float),
    }
