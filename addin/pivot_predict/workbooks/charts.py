"""Scatter charts in the shared look. Series differ in dash or shape as well as in colour."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pivot_predict.workbooks.book import Sheet
from pivot_predict.workbooks.styles import AMBER, BLUE, GREEN, GREY, INK, NAVY, RED, RULE, WHITE

Look = Mapping[str, Any]  # XlsxWriter's series options
_FONT = {"name": "Calibri", "size": 9, "color": GREY, "bold": False}


def line(colour: str, width: float = 1.25, dash: str = "solid") -> dict[str, Any]:
    return {
        "line": {"color": colour, "width": width, "dash_type": dash},
        "marker": {"type": "none"},
    }


def points(shape: str, size: int, colour: str, *, hollow: bool = False) -> dict[str, Any]:
    fill = {"none": True} if hollow else {"color": colour}
    marker = {"type": shape, "size": size, "fill": fill, "border": {"color": colour}}
    return {"line": {"none": True}, "marker": marker}


def tick(side: str) -> dict[str, Any]:
    """An unseen point that shows the name of its series."""
    labels = {"series_name": True, "position": side, "font": _FONT}
    return {"line": {"none": True}, "marker": {"type": "none"}, "data_labels": labels}


READINGS = points("circle", 4, NAVY) | {"line": {"color": BLUE, "width": 0.75}}
EXPECTED = line(GREEN, 1)
WARNING_LIMIT = line(AMBER, 1.25, "dash")
ACTION_LIMIT = line(RED, 1.5)
TOLERANCE = line(INK, 1.75, "long_dash_dot")
WARNING_POINTS = points("triangle", 9, AMBER)
ACTION_POINTS = points("diamond", 10, RED)
EXCLUDED_POINTS = points("square", 6, GREY)


@dataclass(frozen=True)
class ChartSeries:
    """`x` and `y` are ranges, such as "{time:all}". `label` is text, or names a cell."""

    label: str
    x: str
    y: str
    look: Look
    listed: bool = True  # in the legend, if it has a label


def add_chart(
    sheet: Sheet,
    at: str,
    size: tuple[int, int],
    series: Sequence[ChartSeries],
    *,
    description: str,
    x_axis: Mapping[str, Any] | None = None,
    y_axis: Mapping[str, Any] | None = None,
    margins: tuple[int, int, int, int] | None = None,
    offset: tuple[int, int] = (0, 0),
) -> None:
    """`size`, `offset` and the plot's `margins` (left, top, right, bottom) are in pixels.

    The axes take XlsxWriter's options.
    """
    book = sheet.book
    axis: dict[str, Any] = {"name_font": _FONT, "num_format": "General", "crossing": "min"}
    axis |= {"num_font": _FONT | {"rotation": 360}, "minor_tick_mark": "none"}  # upright
    axis |= {"major_tick_mark": "outside"}
    grid = {"visible": True, "line": {"color": "#E9EDF1", "width": 0.5}}
    chart = book.xlsx.add_chart({"type": "scatter", "subtype": "straight_with_markers"})
    chart.set_size({"width": size[0], "height": size[1]})
    chart.set_title({"none": True})
    chart.set_x_axis(axis | {"line": {"color": GREY}} | dict(x_axis or {}))
    chart.set_y_axis(axis | {"line": {"none": True}, "major_gridlines": grid} | dict(y_axis or {}))
    unlabelled = [index for index, each in enumerate(series) if not (each.label and each.listed)]
    legend = {"position": "right", "font": _FONT, "delete_series": unlabelled}
    chart.set_legend(legend if len(unlabelled) < len(series) else {"none": True})
    chart.set_chartarea({"border": {"color": RULE}, "fill": {"color": WHITE}})
    if margins:
        (left, top, right, bottom), (width, height) = margins, size
        corner = {"x": left / width, "y": top / height}
        extent = {"width": 1 - (left + right) / width, "height": 1 - (top + bottom) / height}
        chart.set_plotarea({"layout": corner | extent})
    chart.show_hidden_data()
    chart.show_na_as_empty_cell()  # else Excel draws a line across the gap

    def draw() -> None:
        for each in series:
            ranges = {"categories": book.expand(each.x), "values": book.expand(each.y)}
            chart.add_series({"name": book.expand(each.label) or None, **ranges, **each.look})
        place = {"x_offset": offset[0], "y_offset": offset[1], "object_position": 2}
        sheet.xlsx.insert_chart(at, chart, place | {"description": description})

    book.later.append(draw)
