"""The review of a bench over a period: one printable page that needs no other file."""

import base64
import datetime
import io
import re
import warnings
from collections.abc import Mapping
from importlib import resources
from typing import Any

import jinja2
import matplotlib as mpl
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from pivot_predict.logs import figures, overview
from pivot_predict.logs.bench import Bench
from pivot_predict.logs.periods import Period
from pivot_predict.report import chart, contents
from pivot_predict.report.sections import Section
from pivot_predict.stats.errors import TooFewError
from pivot_predict.version import __version__
from pivot_predict.workbooks import styles

# The browser sets the text, and the same chart always gives the same bytes.
_SVG: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "",
    "font.sans-serif": ["Calibri", "Carlito", "Arial", "DejaVu Sans"],
}
_COLOUR = re.compile("#[0-9A-F]{6}")
_NEEDLESS_DIGITS = re.compile(rb"(?<=\.\d\d)\d+(?= (?:-?[\d.]+ )?\n)")  # of a path's points
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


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
        pictures=_pictures(sections),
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


def _pictures(sections: list[Section]) -> dict[int, str]:
    """As SVG in base 64. One figure serves for all, since making its axes takes the most time."""
    found = {}
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(_SVG)
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure((7.4, 1.95))
        canvas: Any = FigureCanvasSVG(figure)
        axes = figure.add_axes((0.085, 0.11, 0.875, 0.81))
        chart.style(axes)
        # Or matplotlib measures every tick, to place titles that are not there.
        axes.set_title("", y=1)
        axes.xaxis.set_label_coords(0, 0)
        axes.yaxis.set_label_coords(0, 0)
        for section in sections:
            if len(section.log.entries):
                section.chart.draw(axes)
                canvas.print_svg(svg := io.BytesIO(), metadata=_NO_METADATA)
                found[section.number] = base64.b64encode(
                    _NEEDLESS_DIGITS.sub(b"", svg.getvalue())
                ).decode()
                for artist in (*axes.lines, *axes.patches, *axes.texts):
                    artist.remove()
    return found
