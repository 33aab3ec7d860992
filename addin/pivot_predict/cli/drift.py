"""What `check` adds under a trend: the next limits' date, and when they will reach a tolerance."""

import math
from collections.abc import Iterator

from pivot_predict.cli.judging import Outcome
from pivot_predict.files.dates import as_text
from pivot_predict.files.sheet import text_of
from pivot_predict.workbooks.styles import NOT_A_DATE


def drift_lines(outcome: Outcome) -> Iterator[str]:
    content = outcome.source.content
    now = float(outcome.judged.rows.time[-1])
    if content.has("date"):
        yield f"These limits are for {_when(now)}."
    tolerances = {"lower": content.lower_tolerance, "upper": content.upper_tolerance}
    for side, tolerance in tolerances.items():
        if tolerance is not None and (limit := outcome.next[side]) is not None:
            from pivot_predict.workbooks.logbook import forecast  # slow to load

            time = forecast.reached_at(
                content, {side: [limit]}, side, now, not content.has("sigma")
            )
            when = _when(time) if isinstance(time, float) else time
            if isinstance(time, float) and not content.has("date"):
                when = f"at entry {math.ceil(time):,}"
            yield f"The {side} warning limit reaches the tolerance {text_of(tolerance)}: {when}."


def _when(time: float) -> str:
    return str(as_text(time // 1)) if time > NOT_A_DATE else f"the time {time:.6g}"
