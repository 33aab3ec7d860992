"""The review of a bench over a period: one printable page that needs no other file."""

import datetime
import re
from collections.abc import Mapping
from importlib import resources

import jinja2

from pivot_predict.logs import figures, overview
from pivot_predict.logs.bench import Bench
from pivot_predict.logs.periods import Period
from pivot_predict.report import chart, contents
from pivot_predict.report.pictures import pictures
from pivot_predict.report.sections import Section
from pivot_predict.stats.errors import TooFewError
from pivot_predict.version import __version__
from pivot_predict.workbooks import styles

_COLOUR = re.compile("#[0-9A-F]{6}")


def review(bench: Bench, period: Period, checksums: Mapping[str, str]) -> str:
    """`checksums` holds the SHA-256 of each input, by its name."""
    period = contents.closed(period, bench)
    logs = overview.standings(bench, period)
    if not any(len(log.entries) for log in logs):
        raise TooFewError(contents.why_empty(bench))
    sections = [Section(log, number) for number, log in enumerate(logs, 1)]
    by_analyte = {name: n for n, name in enumerate(dict.fromkeys(log.key.analyte for log in logs))}
    levels = list(dict.fromkeys(log.key.level for log in logs))
    sections.sort(key=lambda s: (by_analyte[s.log.key.analyte], levels.index(s.log.key.level)))
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"counted": figures.counted, "time": figures.time_text}
    here = resources.files(__package__)
    page, sheet = (here.joinpath(f"review.{end}").read_text("utf-8") for end in ("html", "css"))
    return environment.from_string(page).render(
        whole=contents.Contents(bench, period, sections),
        pictures=pictures({s.number: s.chart for s in sections if len(s.log.entries)}),
        sheet=sheet,
        colours={
            name: value for name, value in vars(styles).items() if _COLOUR.fullmatch(str(value))
        },
        verdicts=styles.VERDICTS,
        marks=chart.MARKS,
        checksums=checksums,
        version=__version__,
        made=f"{datetime.datetime.now().astimezone():%Y-%m-%d %H:%M %z}",
    )
