"""The summary's rows."""

from collections import Counter

import numpy as np

from pivot_predict.stats.log.entries import Kind
from pivot_predict.stats.log.report import Judged
from pivot_predict.stats.log.summary.checks import NOT_CHECKED, OK, TOO_FEW, Checks

COUNTED = ("OK", "WARNING", "SHIFT", "ACTION", "LEARNING", "EXCLUDED", "INVALID", "CENSORED")
NEXT_COLUMNS = {
    "Readings in the baseline": "n",
    "Next expected": "expected",
    "Next lower warning limit": "lower",
    "Next upper warning limit": "upper",
    "Next lower action limit": "action_lower",
    "Next upper action limit": "action_upper",
}


def summarise(judged: Judged) -> list[tuple[str, float | str]]:
    """Names and values, with NaN for an empty number. The log must have a NEXT row."""
    log, checks = judged.log, Checks(judged)
    counts = Counter(log.verdict.tolist())
    [coming] = np.flatnonzero(judged.rows.kind == Kind.NEXT)
    results = checks.results()
    return [
        ("Readings", float(sum(counts[verdict] for verdict in COUNTED))),
        *((verdict, float(counts[verdict])) for verdict in COUNTED),
        *((title, float(getattr(log, column)[coming])) for title, column in NEXT_COLUMNS.items()),
        ("Stated coverage", judged.settings.warning),
        ("Observed coverage", checks.observed_coverage),
        (f"Stated {checks.spread_name}", checks.stated_spread),
        (f"Observed {checks.spread_name}", checks.observed_spread),
        ("Lag-1 autocorrelation", checks.correlation),
        ("Model fit", _overall(results)),
        *results.items(),
    ]


def findings(judged: Judged) -> list[str]:
    """What the checks that fail have to say."""
    return list(_failed(Checks(judged).results()).values())


def _failed(results: dict[str, str]) -> dict[str, str]:
    return {name: said for name, said in results.items() if not said.startswith((OK, NOT_CHECKED))}


def _overall(results: dict[str, str]) -> str:
    if failed := _failed(results):
        return f"Doubtful. See: {', '.join(failed)}."
    return OK if OK in results.values() else TOO_FEW
