"""The checks. Their advice is to find a cause or mend an entry, and never to widen the limits."""

from pivot_predict.stats.log.diagnostics import patterns, stated
from pivot_predict.stats.log.diagnostics.figures import Figures
from pivot_predict.stats.log.diagnostics.finding import Check, Finding, Status
from pivot_predict.stats.log.result import Judged


def diagnose(figures: Figures) -> dict[Check, Finding]:
    return {
        Check.BOUNDS: patterns.bounds(figures),
        Check.DRIFT: patterns.drift(figures),
        Check.RUNS: patterns.step(figures),
        Check.AUTOCORRELATION: patterns.autocorrelation(figures),
        Check.FIRST_READINGS: patterns.first_readings(figures),
        Check.TARGET: stated.target(figures),
        Check.SD: stated.resolution(figures) or stated.width(figures),
        Check.COVERAGE: stated.coverage(figures),
    }


def findings(judged: Judged) -> list[Finding]:
    """Those about one series that need attention."""
    return [each for each in diagnose(Figures(judged)).values() if each.status is Status.DOUBTFUL]
