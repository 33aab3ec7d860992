"""Which entries are alarms, and which of those nobody has answered."""

import numpy as np

from pivot_predict.cells.values import Cell, plain
from pivot_predict.logs.series import Series
from pivot_predict.stats.arrays import Ints
from pivot_predict.stats.numerals import number_in
from pivot_predict.stats.verdicts import ACTION, ALARMS, EXCLUDED, FAIL

LONGEST_MARK = 3  # characters: x, 1 and yes exclude a reading, but give no reason


def alarms(series: Series) -> dict[int, str]:
    """By entry: its verdict or, if excluded, the FAIL or ACTION that it would have been."""
    log, rows, found = series.judged.log, series.judged.rows, {}
    for index in np.flatnonzero(np.isin(log.verdict, (*ALARMS, EXCLUDED))).tolist():
        value = rows.value[index]
        if log.verdict[index] != EXCLUDED:
            found[index] = log.verdict[index]
        elif value < rows.lower_tolerance[index] or value > rows.upper_tolerance[index]:
            found[index] = FAIL
        elif value < log.action_lower[index] or value > log.action_upper[index]:
            found[index] = ACTION
    return found


def open_alarms(series: Series) -> Ints:
    """Those with nothing under Action taken, unless excluded with a reason in words."""
    actions, reasons = series.column("action_taken"), series.column("exclusion")
    verdicts = series.judged.log.verdict

    def is_answered(index: int) -> bool:
        if actions and plain(actions[index]) is not None:
            return True
        return verdicts[index] == EXCLUDED and not is_bare_mark(reasons[index])

    return np.array([index for index in alarms(series) if not is_answered(index)], np.intp)


def is_bare_mark(reason: Cell) -> bool:
    text = reason.strip() if isinstance(reason, str) else ""
    return len(text) <= LONGEST_MARK or text.lower() == "true" or number_in(text) is not None
