"""What `check` adds under a trend: the next limits' date, and when they will reach a tolerance."""

import math
from collections.abc import Iterator

from pivot_predict.files.dates import EARLIEST_SERIAL, as_text
from pivot_predict.logs.forecast import reach
from pivot_predict.logs.series import Series
from pivot_predict.stats.numerals import numeral


def drift_lines(log: Series) -> Iterator[str]:
    rows = log.judged.rows
    now = float(rows.time[log.count])
    if log.has("date"):
        yield f"These limits are for {_when(now)}."
    for side in ("lower", "upper"):
        if (time := reach(log, side)) is None:
            continue
        if math.isinf(time):
            when = "not in sight" if time > 0 else "already"
        else:
            when = _when(time) if log.has("date") else f"at entry {math.ceil(time):,}"
        tolerance = numeral(getattr(rows, f"{side}_tolerance")[log.count])
        yield f"The {side} warning limit reaches the tolerance {tolerance}: {when}."


def _when(time: float) -> str:
    return str(as_text(time // 1)) if time > EARLIEST_SERIAL else f"the time {time:.6g}"
