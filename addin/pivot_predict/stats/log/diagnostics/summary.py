"""The summary's rows."""

from collections import Counter

import numpy as np

from pivot_predict.stats.log.diagnostics.checks import diagnose
from pivot_predict.stats.log.diagnostics.figures import Figures
from pivot_predict.stats.log.diagnostics.finding import PASSED, TOO_FEW, Check, Status
from pivot_predict.stats.log.entries import Kind
from pivot_predict.stats.log.result import Judged
from pivot_predict.stats.verdicts import COUNTED, FAIL

NEXT_COLUMNS = {
    "Readings in the baseline": "n",
    "Next expected": "expected",
    "Next lower warning limit": "lower",
    "Next upper warning limit": "upper",
    "Next lower action limit": "action_lower",
    "Next upper action limit": "action_upper",
}


def summarise(judged: Judged) -> list[tuple[str, float | str]]:
    """Names and values for one series, with NaN for an empty number. It must have a NEXT row."""
    log, figures = judged.log, Figures(judged)
    counts, spread = Counter(log.verdict.tolist()), figures.spread_name
    [coming] = np.flatnonzero(judged.rows.kind == Kind.NEXT)
    checks = {
        f"{spread if check is Check.SD else check.value} check": finding
        for check, finding in diagnose(figures).items()
    }
    if doubts := [name for name, each in checks.items() if each.status is Status.DOUBTFUL]:
        fit = f"Doubtful. See: {', '.join(doubts)}."
    else:
        fit = (
            PASSED if any(each.status is Status.OK for each in checks.values()) else TOO_FEW
        ).message()
    return [
        ("Readings", float(sum(counts[verdict] for verdict in COUNTED))),
        *((verdict, float(counts[verdict])) for verdict in COUNTED if verdict != FAIL),
        *((title, float(getattr(log, column)[coming])) for title, column in NEXT_COLUMNS.items()),
        ("Stated coverage", judged.settings.warning),
        ("Observed coverage", float(figures.observed_coverage)),
        (f"Stated {spread}", figures.stated_spread),
        (f"Observed {spread}", figures.observed_spread),
        ("Lag-1 autocorrelation", figures.wander),
        ("Model fit", fit),
        *((name, finding.message()) for name, finding in checks.items()),
        (FAIL, float(counts[FAIL])),  # last, since formulas may find the other rows by position
    ]
