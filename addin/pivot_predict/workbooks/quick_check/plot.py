"""The next reading's density, with the limits, the readings and the typed one.

The plot reaches a little past the action limits, unless few readings put those so far out that the
curve would be a spike. A typed reading far beyond is drawn at the edge, as off the scale.
"""

from collections.abc import Mapping, Sequence

from pivot_predict.workbooks import charts, styles
from pivot_predict.workbooks.book import Book, Sheet
from pivot_predict.workbooks.charts import Series, add_chart
from pivot_predict.workbooks.quick_check import prediction
from pivot_predict.workbooks.workings import GAP, Column, Value, add_array, add_columns
from pivot_predict.worksheet.cells import Cell

STEPS = 80  # on each side of the expected value, closest together near it
MARGIN = 1.1  # past the farthest thing shown
FARTHEST = 5.2  # in distances to the warning limit; the action limits of three readings lie at 4.5
_LINES = ("lower", "upper", "action_lower", "action_upper")
_SIDES = {"lower": "-", "upper": "+"}
_HEIGHTS = {"readings": 0.03, "next": 0.16, "mean": 0.09}  # the curve's peak is at 1


def _mark(name: str, x: str, height: object, shown: str = "TRUE") -> list[Column]:
    """A point, if x is within the plot. The gap goes in y: charts renumber an x that has one."""
    inside = f"IF(AND({{ready}},ISNUMBER({x})),AND({x}>={{plot_lower}},{x}<={{plot_upper}}),FALSE)"
    return [
        Column(f"{name}_x", f"IF({inside},{x},N({{expected}}))"),
        Column(f"{name}_y", f"IF(AND({inside},{shown}),{height},NA())"),
    ]


def values() -> list[Value]:
    """The ends of the plot."""
    ends = []
    for side, sign in _SIDES.items():
        warning, action, typed = (
            f"{sign}({x}-{{expected}})" for x in (f"{{{side}}}", f"{{action_{side}}}", "{next}")
        )
        base = f"{{{side}_reach}}"
        wanted = f"IF(ISNUMBER({{next}}),IF({typed}<=2*{base},{MARGIN}*{typed},0),0)"
        end = f"{{expected}}{sign}MAX({base},{wanted})"
        if side == "lower":
            end = f"IF({{proportional}},MAX(0,{end}),{end})"
        ends += [
            Value(f"{side}_reach", f'IF({{ready}},MIN({MARGIN}*{action},{FARTHEST}*{warning}),"")'),
            Value(f"plot_{side}", f'IF({{ready}},{end},"")'),
        ]
    return ends


def _curve(book: Book) -> list[Column]:
    step = f"(({{entry}}-1)/{STEPS}-1)"
    end = f"IF({step}<0,{{plot_lower}},{{plot_upper}})"
    x = f'IF({{ready}},{{expected}}+({end}-{{expected}})*(ABS({step})+2*{step}^2)/3,"")'
    density = prediction.density("{grid}")
    if book.edition == "addin":
        call = "PIVOT_NEXT_DIST({reading:all},{grid:all},FALSE,{noise})"
        add_array(book, "Density", ["addin_density"], f"IFERROR({call},0)", 2 * STEPS + 1)
        density = "N(INDEX({addin_density:all},{entry}))"
    return [
        Column("grid", x),
        Column("density", f"IF({{ready}},IFERROR({density},0),0)"),
        Column("curve_x", "N({grid})"),
        Column("curve_y", "IF({peak}>0,{density}/{peak},NA())"),
    ]


def _marks() -> list[Column]:
    """Two rows: the ends of each straight line."""
    held = 'IF(AND({ready},ISNUMBER({next})),MEDIAN({plot_lower},{next},{plot_upper}),"")'
    return [
        Column("mean_end", "IF({entry}=1,{mean_lower},{mean_upper})"),
        Column("drawn", held),
        *(column for name in _LINES for column in _mark(name, f"{{{name}}}", "{entry}-1")),
        *_mark("mean", "{mean_end}", _HEIGHTS["mean"]),
        *_mark("next", "{drawn}", _HEIGHTS["next"], "{drawn}={next}"),
        *_mark("off", "{drawn}", _HEIGHTS["next"], "{drawn}<>{next}"),
    ]


def _cached(
    readings: Sequence[float], typed: float, limits: Mapping[str, float], rows: int
) -> dict[str, Sequence[Cell]]:
    """For an example whose readings and limits all lie within the plot."""
    centre = limits["expected"]
    steps = [index / STEPS - 1 for index in range(2 * STEPS + 1)]
    reach = MARGIN * (limits["action_upper"] - centre)
    grid = [centre + reach * (step + 2 * step * abs(step)) / 3 for step in steps]
    densities = prediction.engine("PIVOT_NEXT_DIST", readings, grid, False)
    spare = rows - len(readings)
    series: dict[str, tuple[Sequence[Cell], Sequence[Cell]]] = {
        "curve": (grid, [density / max(densities) for density in densities]),
        **{name: ([limits[name]] * 2, [0, 1]) for name in _LINES},
        "mean": ([limits["mean_lower"], limits["mean_upper"]], [_HEIGHTS["mean"]] * 2),
        "next": ([typed] * 2, [_HEIGHTS["next"]] * 2),
        "off": ([typed] * 2, [GAP] * 2),
        "readings": (
            [*readings, *[centre] * spare],
            [*[_HEIGHTS["readings"]] * len(readings), *[GAP] * spare],
        ),
    }
    return {
        f"{name}_{axis}": cells
        for name, both in series.items()
        for axis, cells in zip("xy", both, strict=True)
    }


def add_plot(
    book: Book, readings: Sequence[float], typed: float, limits: Mapping[str, float], rows: int
) -> list[Value]:
    """Add the plot's sheets. Returns the values that go with them."""
    cached = _cached(readings, typed, limits, rows)
    dots = [
        Column("dot", "INDEX({reading:all},{entry})"),
        *_mark("readings", "{dot}", _HEIGHTS["readings"]),
    ]
    add_columns(book, "Curve", _curve(book), 2 * STEPS + 1, cached)
    add_columns(book, "Marks", _marks(), 2, cached)
    add_columns(book, "Dots", dots, rows, cached)
    return [*values(), Value("peak", "MAX({density:all})")]


def draw(sheet: Sheet, at: str, size: tuple[int, int]) -> None:
    series = [
        ("Density", "curve", charts.line(styles.BLUE, 2)),
        ("Warning limits", "lower", charts.WARNING_LIMIT),
        ("", "upper", charts.WARNING_LIMIT),
        ("Action limits", "action_lower", charts.ACTION_LIMIT),
        ("", "action_upper", charts.ACTION_LIMIT),
        ("Confidence interval", "mean", charts.line(styles.GREY, 3.5)),
        ("Readings", "readings", charts.points("circle", 6, styles.NAVY)),
        ("Next reading", "next", charts.points("diamond", 12, styles.INK)),
        ("Next, off the scale", "off", charts.points("square", 11, styles.RED)),
    ]
    add_chart(
        sheet,
        at,
        size,
        [Series(label, f"{{{of}_x:all}}", f"{{{of}_y:all}}", look) for label, of, look in series],
        description="The density of the next reading, with its limits and the reading typed.",
        y_axis={
            "min": 0,
            "max": 1.05,
            "label_position": "none",
            "major_tick_mark": "none",
            "major_gridlines": {"visible": False},
        },
    )
