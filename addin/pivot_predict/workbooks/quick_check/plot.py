"""The next reading's density, with the limits, the tolerance, the readings and the typed one.

The axis reaches a little past the action limits, unless few readings put those so far out that the
curve would be a spike. Every point inside it is at its true place. A reading beyond it sits on the
frame, marked as off the scale; a line beyond it is left out.
"""

from collections.abc import Mapping, Sequence

from pivot_predict.cells.values import Cell
from pivot_predict.workbooks import charts, styles
from pivot_predict.workbooks.axes import Axis
from pivot_predict.workbooks.book import Book, Sheet
from pivot_predict.workbooks.charts import ChartSeries, add_chart
from pivot_predict.workbooks.quick_check import prediction
from pivot_predict.workbooks.workings import GAP, Column, Value, add_array, add_columns

STEPS = 80  # on each side of the expected value, closest together near it
MARGIN = 1.05  # past the farthest thing shown
FARTHEST = 5.2  # in distances to the warning limit; the action limits of three readings lie at 4.5
NEAR = 3  # the axis stretches by up to this factor, to take in a reading or a tolerance
ACROSS = Axis("across", 10)
_MARGINS = 30, 10, 240, 28  # room for the ticks and the legend
_LIMITS = ("lower", "upper", "action_lower", "action_upper")
_TOLERANCES = ("lower_tolerance", "upper_tolerance", "lower_guard", "upper_guard")
_SIDES = {"lower": "-", "upper": "+"}
_HEIGHTS = {"readings": 0.03, "next": 0.16, "mean": 0.09}  # the curve's peak is at 1


def _place(name: str, x: str) -> list[Column]:
    """Where x lies on the grid, or "", and the same held within the frame.

    A gap goes in y, since charts renumber an x that has one.
    """
    return [
        Column(f"{name}_at", f'IF({{ready}},IFERROR({ACROSS.place(x)},""),"")'),
        Column(f"{name}_x", f"MEDIAN(0,N({{{name}_at}}),{ACROSS.intervals})"),
    ]


def _line(name: str) -> list[Column]:
    shown = f"IF({{{name}_at}}={{{name}_x}},{{entry}}-1,NA())"
    return [*_place(name, f"{{{name}}}"), Column(f"{name}_y", shown)]


def _point(name: str, x: str) -> list[Column]:
    at, held, height = f"{{{name}_at}}", f"{{{name}_x}}", _HEIGHTS[name]
    return [
        *_place(name, x),
        Column(f"{name}_y", f"IF({at}={held},{height},NA())"),
        Column(f"{name}_off_y", f'IF(OR({at}="",{at}={held}),NA(),{height})'),
    ]


def _ends() -> list[Value]:
    """What the axis must take in."""
    ends = []
    for (side, sign), extreme in zip(_SIDES.items(), ("MIN", "MAX"), strict=True):

        def distance(x: str, sign: str = sign) -> str:
            return f"{sign}({x}-{{expected}})"

        warning, action = distance(f"{{{side}}}"), distance(f"{{action_{side}}}")
        base = f"{{{side}_reach}}"
        others = ("{next}", f"{extreme}({{reading:all}})", "{lower_tolerance}", "{upper_tolerance}")
        near = (
            f"IF(ISNUMBER({x}),IF({distance(x)}<={NEAR}*{base},{distance(x)},0),0)" for x in others
        )
        end = f"{{expected}}{sign}{MARGIN}*MAX({base},{','.join(near)})"
        if side == "lower":
            end = f"IF({{proportional}},MAX(0,{end}),{end})"
        ends += [
            Value(f"{side}_reach", f'IF({{ready}},MIN({action},{FARTHEST}*{warning}),"")'),
            Value(f"plot_{side}", f'IF({{ready}},{end},"")'),
        ]
    return ends


def _curve(book: Book) -> list[Column]:
    """From frame to frame."""
    step = f"(({{entry}}-1)/{STEPS}-1)"
    end = f"IF({step}<0,0,{ACROSS.intervals})"
    x = f"IF({{ready}},{{centre}}+({end}-{{centre}})*(ABS({step})+2*{step}^2)/3,0)"
    density = prediction.density("{grid}")
    if book.edition == "addin":
        call = "PIVOT_NEXT_DIST({reading:all},{grid:all},FALSE,{noise})"
        add_array(book, "Density", ["addin_density"], f"IFERROR({call},0)", 2 * STEPS + 1)
        density = "N(INDEX({addin_density:all},{entry}))"
    return [
        Column("curve_x", x),
        Column("grid", 'IF({ready},({curve_x}+{across_first})*{across_step},"")'),
        Column("density", f"IF({{ready}},IFERROR({density},0),0)"),
        Column("curve_y", "IF({peak}>0,{density}/{peak},NA())"),
    ]


def _marks() -> list[Column]:
    """Two rows: the ends of each straight line."""
    return [
        Column("mean_end", "IF({entry}=1,{mean_lower},{mean_upper})"),
        *(column for name in (*_LIMITS, *_TOLERANCES) for column in _line(name)),
        *_place("mean", "{mean_end}"),
        Column("mean_y", f"IF({{ready}},{_HEIGHTS['mean']},NA())"),
        *_point("next", "{next}"),
    ]


def add_plot(
    book: Book, readings: Sequence[float], typed: float, limits: Mapping[str, float], rows: int
) -> list[Value]:
    """Add the plot's sheets, and return their values.

    Previews show an example that has no tolerance, and lies within its action limits.
    """
    expected = limits["expected"]
    reach = MARGIN * (limits["action_upper"] - expected)
    scale = ACROSS.fit([expected - reach, expected + reach])

    def places(*values: float) -> list[float]:
        return [round(x / scale.step - scale.first, 9) for x in values]

    [centre], spare = places(expected), rows - len(readings)
    steps = [index / STEPS - 1 for index in range(2 * STEPS + 1)]
    curve = [
        centre + ((s >= 0) * ACROSS.intervals - centre) * (abs(s) + 2 * s**2) / 3 for s in steps
    ]
    grid = [(x + scale.first) * scale.step for x in curve]
    densities = prediction.engine("PIVOT_NEXT_DIST", readings, grid, False)
    series: dict[str, tuple[Sequence[Cell], Sequence[Cell]]] = {
        "curve": (curve, [density / max(densities) for density in densities]),
        **{name: (places(limits[name]) * 2, [0, 1]) for name in _LIMITS},
        **dict.fromkeys(_TOLERANCES, ([0, 0], [GAP] * 2)),
        "mean": (places(limits["mean_lower"], limits["mean_upper"]), [_HEIGHTS["mean"]] * 2),
        "next": (places(typed) * 2, [_HEIGHTS["next"]] * 2),
        "readings": (
            [*places(*readings), *[0] * spare],
            [*[_HEIGHTS["readings"]] * len(readings), *[GAP] * spare],
        ),
    }
    cached: dict[str, Sequence[Cell]] = {"next_off_y": [GAP] * 2, "readings_off_y": [GAP] * rows}
    for name, (x, y) in series.items():
        cached |= {f"{name}_x": x, f"{name}_y": y}

    dots = [Column("dot", "INDEX({reading:all},{entry})"), *_point("readings", "{dot}")]
    add_columns(book, "Curve", _curve(book), 2 * STEPS + 1, cached)
    add_columns(book, "Marks", _marks(), 2, cached)
    add_columns(book, "Dots", dots, rows, cached)
    ACROSS.add_ticks(book, scale)
    return [
        *_ends(),
        *ACROSS.values(["{plot_lower}", "{plot_upper}"]),
        Value("centre", f"IF({{ready}},{ACROSS.place('{expected}')},0)"),
        Value("peak", "MAX({density:all})"),
    ]


def draw(sheet: Sheet, at: str, size: tuple[int, int]) -> None:
    guard, off = charts.line(styles.GREEN, 1.5, "round_dot"), charts.points("square", 9, styles.RED)
    series = [
        ("Where the next may fall", "curve", charts.line(styles.BLUE, 2)),
        ("Warning limits", "lower", charts.WARNING_LIMIT),
        ("", "upper", charts.WARNING_LIMIT),
        ("Action limits", "action_lower", charts.ACTION_LIMIT),
        ("", "action_upper", charts.ACTION_LIMIT),
        ("Tolerance", "lower_tolerance", charts.TOLERANCE),
        ("", "upper_tolerance", charts.TOLERANCE),
        ("Guard band", "lower_guard", guard),
        ("", "upper_guard", guard),
        ("Confidence interval", "mean", charts.line(styles.GREY, 3.5)),
        ("Readings", "readings", charts.points("circle", 6, styles.NAVY)),
        ("Next reading", "next", charts.points("diamond", 12, styles.INK)),
        ("Off the scale", "next_off", off),
        ("", "readings_off", off),
    ]
    drawn = [
        ChartSeries(label, f"{{{of.removesuffix('_off')}_x:all}}", f"{{{of}_y:all}}", look)
        for label, of, look in series
    ]
    add_chart(
        sheet,
        at,
        size,
        [*drawn, *ACROSS.ticks(upright=False)],
        description="Where the next reading may fall, with its limits and the reading typed.",
        x_axis=ACROSS.options,
        y_axis={
            "min": 0,
            "max": 1.05,
            "label_position": "none",
            "major_tick_mark": "none",
            "major_gridlines": {"visible": False},
        },
        margins=_MARGINS,
    )
