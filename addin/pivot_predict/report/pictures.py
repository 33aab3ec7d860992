"""Charts for a web page. The browser sets the axes' labels, which take matplotlib the longest."""

import base64
import io
import re
import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.axis import Axis
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from pivot_predict.report.chart import Chart, style

_SVG: Any = {
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "",  # the same chart gives the same bytes
    "font.sans-serif": ["Calibri", "Carlito", "Arial", "DejaVu Sans"],
}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
_NEEDLESS_DIGITS = re.compile(rb"(?<=\.\d\d)\d+(?= (?:-?[\d.]+ )?\n)")  # of a path's points
_LEFT, _BOTTOM, _WIDTH, _HEIGHT = 0.006, 0.005, 0.988, 0.9  # of the axes, in the picture


class Picture(NamedTuple):
    """A label comes with its place, in % of the picture from the left or the bottom."""

    svg: str  # in base 64
    x_labels: list[tuple[float, str]]
    y_labels: list[tuple[float, str]]


def pictures(charts: Mapping[int, Chart]) -> dict[int, Picture]:
    """One figure serves for all, since making its axes takes longer than drawing on them."""
    found = {}
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(_SVG)
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # the browser has its own
        figure = Figure((6.5, 1.75))
        canvas: Any = FigureCanvasSVG(figure)
        axes = figure.add_axes((_LEFT, _BOTTOM, _WIDTH, _HEIGHT))
        style(axes)
        axes.set_title("", y=1)  # or matplotlib measures everything, to place it
        axes.xaxis.set_visible(False)
        axes.yaxis.set_visible(False)
        for number, chart in charts.items():
            chart.draw(axes)
            canvas.print_svg(svg := io.BytesIO(), metadata=_NO_METADATA)
            found[number] = Picture(
                base64.b64encode(_NEEDLESS_DIGITS.sub(b"", svg.getvalue())).decode(),
                _labels(axes.xaxis, _LEFT, _WIDTH),
                _labels(axes.yaxis, _BOTTOM, _HEIGHT),
            )
            for artist in (*axes.lines, *axes.patches, *axes.texts):
                artist.remove()
    return found


def _labels(axis: Axis, start: float, length: float) -> list[tuple[float, str]]:
    (low, high), formatter = axis.get_view_interval(), axis.get_major_formatter()
    ticks = axis.get_majorticklocs().tolist()
    texts = formatter.format_ticks(ticks)
    exponent = formatter.get_offset().removeprefix("1")  # of 1e−9
    return [
        (round(100 * (start + length * (tick - low) / (high - low)), 2), text + exponent)
        for tick, text in zip(ticks, texts, strict=True)
        if low <= tick <= high
    ]
