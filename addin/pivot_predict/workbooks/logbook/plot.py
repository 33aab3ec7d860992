"""The Levey-Jennings chart, and the stretch of the log that it shows.

A chart's axis stretches to its farthest point, so one typo would flatten the rest. The plot is
therefore held to a span: the readings that the log trusts, less the highest and the lowest, with a
margin. A reading outside the span is drawn at its edge and marked as off the scale.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import median

from pivot_predict.workbooks import charts, styles
from pivot_predict.workbooks.axes import ROUND_STEPS, Axis
from pivot_predict.workbooks.book import Book, Sheet
from pivot_predict.workbooks.charts import Series, add_chart
from pivot_predict.workbooks.decimals import decimals_in, limit_decimals
from pivot_predict.workbooks.inputs import Input, add_input, number_rule
from pivot_predict.workbooks.logbook.content import LIMITS, Logbook, Results
from pivot_predict.workbooks.logbook.entries import used
from pivot_predict.workbooks.logbook.log_sheet import GUTTER, write_title
from pivot_predict.workbooks.numerals import number_in
from pivot_predict.workbooks.workings import GAP, Column, Value, add_columns
from pivot_predict.worksheet import text
from pivot_predict.worksheet.cells import Cell

SLOTS = 100  # entries on the chart; each adds to the time that typing takes
MARGIN = 2.0  # in typical distances from the expected value to a warning limit
UP = Axis("up", 8)
_MARGINS = 76, 12, 186, 26  # room for the ticks and the legend
_TRUSTED = ("OK", "WARNING", "SHIFT", "LEARNING")
_FLAGS = {
    "plot_warned": ("WARNING",),
    "plot_acted": ("ACTION", "SHIFT"),
    "plot_aside": ("EXCLUDED", "CENSORED", "INVALID"),
}
_SHOWN = Input(
    "chart_entries",
    "Entries shown",
    rule=number_rule(f"AND(@>=2,@<={SLOTS})", f"a number from 2 to {SLOTS}"),
)
_UP_TO = Input("chart_end", "Up to No.", rule=number_rule("@>=1", "an entry's number, or blank"))
_SERIES = [
    ("Action limits", "action_lower", charts.ACTION_LIMIT),
    ("", "action_upper", charts.ACTION_LIMIT),
    ("Warning limits", "lower", charts.WARNING_LIMIT),
    ("", "upper", charts.WARNING_LIMIT),
    ("Expected", "expected", charts.EXPECTED),
    ("Reading", "reading", charts.READINGS),
    ("WARNING", "warned", charts.WARNING_POINTS),
    ("ACTION or SHIFT", "acted", charts.ACTION_POINTS),
    ("Not judged", "aside", charts.EXCLUDED_POINTS),
    ("Off the scale", "off", charts.points("x", 11, styles.INK, hollow=True)),
]


def _among(verdicts: Sequence[str]) -> str:
    return "OR(" + ",".join(f'{{plot_verdict}}="{each}"' for each in verdicts) + ")"


def _logged(name: str) -> str:
    cell = f"INDEX({{{name}:all}},{{plot_entry}})"
    return f'IF({{plot_entry}}="","",IF(ISNUMBER({cell}),{cell},""))'


def _within_span(name: str) -> str:
    limit = f"INDEX({{{name}:all}},{{plot_entry}})"
    inside = f"MEDIAN({{plot_low}},{limit},{{plot_high}})={limit}"
    return f'IF({{plot_entry}}="","",IF(ISNUMBER({limit}),IF({inside},{limit},""),""))'


def _stretch(drifts: bool) -> list[Column]:
    """The entries on show, and what the span and the decimals need to know of them."""
    cell = "INDEX({reading:column},{plot_entry}+1)"
    idle = 'OR({plot_verdict}="",{plot_verdict}="NEXT")'
    limit = f'IF({_logged("upper")}="",{_logged("lower")},{_logged("upper")})'
    timed = f"IF({{plot_entry}}={{last}}+1,{{next_time}},{_logged('given_time')})"
    time, before = timed if drifts else "{plot_entry}", "{plot_time:above}"
    return [
        Column("plot_entry", 'IF({plot_first}+{entry}-1>{plot_end},"",{plot_first}+{entry}-1)'),
        Column(
            "plot_verdict",
            'IF({plot_entry}="","",IFERROR(INDEX({verdict:all},{plot_entry})&"",""))',
        ),
        Column("plot_value", f'IF({idle},"",{number_in(cell, bound=True)})'),
        Column("plot_trusted", f'IF({_among(_TRUSTED)},{{plot_value}},"")'),
        Column("plot_centre", _logged("expected")),
        Column("plot_reach", f'IF({{plot_centre}}="","",IFERROR(ABS({limit}-{{plot_centre}}),""))'),
        Column("plot_decimals", decimals_in("{plot_trusted}")),
        Column("plot_time", f'IF({time}="",IF({{entry}}=1,"",{before}),{time})'),
        Column("plot_held", 'IF({plot_value}="","",MEDIAN({plot_low},{plot_value},{plot_high}))'),
        *(Column(f"held_{name}", _within_span(name)) for name in LIMITS),
    ]


def _points(across: Axis) -> list[Column]:
    """Each series' places on the grid."""
    held = UP.place("{plot_held}")
    return [
        Column("plot_x", across.place("{plot_time}")),
        Column("plot_reading", f"IF({_among(_FLAGS['plot_aside'])},NA(),{held})"),
        *(Column(f"plot_{name}", UP.place(f"{{held_{name}}}")) for name in LIMITS),
        *(Column(name, f"IF({_among(of)},{held},NA())") for name, of in _FLAGS.items()),
        Column("plot_off", f"IF({{plot_held}}={{plot_value}},NA(),{held})"),
    ]


def _span_values() -> list[Value]:
    """The stretch, the span, and the decimals that the readings in the stretch call for."""

    def edge(extreme: str, ranked: str, sign: str) -> str:
        return f"""IF({{plot_margin}}="",{sign}1E+300,
            {extreme}(MEDIAN({{plot_centre:all}}),IF(COUNT({{plot_trusted:all}})<3,
            MEDIAN({{plot_centre:all}}),{ranked}({{plot_trusted:all}},2))){sign}{{plot_margin}})"""

    # LibreOffice asks for the chart's rows first. Working back from them costs it a tenth more.
    from_the_top = f"0*COUNT({used('verdict')})"
    shown = f"IF(ISNUMBER({{chart_entries}}),{{chart_entries}},{SLOTS})"
    return [
        Value("plot_end", f"{from_the_top}+MAX(1,INT(MIN({{last}}+1,{{chart_end}})))"),
        Value("plot_first", f"MAX(1,{{plot_end}}+1-INT(MEDIAN(2,{shown},{SLOTS})))"),
        Value(
            "plot_margin", f'IF(COUNT({{plot_reach:all}})=0,"",{MARGIN}*MEDIAN({{plot_reach:all}}))'
        ),
        Value("plot_low", edge("MIN", "SMALL", "-")),
        Value("plot_high", edge("MAX", "LARGE", "+")),
        Value("reading_decimals", "MAX({plot_decimals:all})"),
        Value("limit_decimals", limit_decimals("MIN({plot_reach:all})")),
    ]


def _plotted(cell: Cell) -> float | None:
    if isinstance(cell, str):
        return bound[1] if (bound := text.bound_in(cell)) else text.number_in(cell)
    return cell


def _cached(content: Logbook, results: Results, places: Sequence[Cell]) -> dict[str, list[Cell]]:
    """The points when the file is built, in the log's own units, for previews.

    `places` has each row's place along the chart, or "" if it has none.
    """
    stretch = slice(-SLOTS, None)
    shown = {name: column[stretch] for name, column in results.items()}
    values = [_plotted(cell) for cell in [*content.reading[: content.entries], None][stretch]]
    judged = list(zip(values, shown["verdict"], strict=True))
    trusted = sorted(x for x, verdict in judged if x is not None and verdict in _TRUSTED)
    limited = [
        (centre, limit)
        for centre, lower, upper in zip(
            shown["expected"], shown["lower"], shown["upper"], strict=True
        )
        if isinstance(centre, float) and isinstance(limit := lower if upper == "" else upper, float)
    ]
    low, high = -1e300, 1e300
    if limited:
        margin = MARGIN * median(abs(limit - centre) for centre, limit in limited)
        ends = [median(centre for centre, _ in limited)]
        ends += [trusted[1], trusted[-2]] if len(trusted) >= 3 else []
        low, high = min(ends) - margin, max(ends) + margin

    def held(verdicts: Sequence[str]) -> list[Cell]:
        return [
            min(max(x, low), high) if x is not None and verdict in verdicts else GAP
            for x, verdict in judged
        ]

    columns = {name: held(verdicts) for name, verdicts in _FLAGS.items()}
    columns["plot_reading"] = held((*_TRUSTED, "ACTION"))
    columns["plot_off"] = [
        GAP if x is None or low <= x <= high else min(max(x, low), high) for x in values
    ]
    for name in LIMITS:
        columns[f"plot_{name}"] = [
            x if isinstance(x, float) and low <= x <= high else GAP for x in shown[name]
        ]
    across: list[Cell] = []
    for place in places[stretch]:
        across.append(place if place != "" else across[-1] if across else GAP)
    spare = SLOTS - len(across)
    return {name: [*column, *[GAP] * spare] for name, column in columns.items()} | {
        "plot_x": across + across[-1:] * spare
    }


def across_axis(drifts: bool) -> Axis:
    return Axis("across", 6, sorted((*ROUND_STEPS, 12, 120)), whole=not drifts, dates=drifts)


@dataclass(frozen=True)
class Extra:
    """Series to draw under the log's own, and the ranges that each axis must take in for them."""

    series: Sequence[Series] = ()
    across: Sequence[str] = ()
    up: Sequence[str] = ()


@dataclass(frozen=True)
class Chart:
    content: Logbook
    extra: Extra

    @property
    def across(self) -> Axis:
        return across_axis(self.content.drifts)

    def values(self) -> list[Value]:
        heights = ["{plot_held:all}", *(f"{{held_{name}:all}}" for name in LIMITS)]
        return [
            *_span_values(),
            *self.across.values(["{plot_time:all}", *self.extra.across]),
            *UP.values([*heights, *self.extra.up]),
        ]

    def add_workings(self, book: Book, results: Results, places: Sequence[Cell]) -> None:
        points = _cached(self.content, results, places)
        times = points.pop("plot_x")
        across, up = self.across.fit(times), UP.fit([*chain(*points.values())])
        cached = {name: up.places(column) for name, column in points.items()}
        cached["plot_x"] = across.places(times)
        add_columns(book, "Stretch", _stretch(self.content.drifts), SLOTS, lazy=True)
        add_columns(book, "Plot", _points(self.across), SLOTS, cached, lazy=True)
        self.across.add_ticks(book, across)
        UP.add_ticks(book, up)

    def draw(self, sheet: Sheet, at: str, size: tuple[int, int]) -> None:
        series = [
            Series(label, "{plot_x:all}", f"{{plot_{name}:all}}", look)
            for label, name, look in _SERIES
        ]
        ticks = [*self.across.ticks(upright=False), *UP.ticks(upright=True)]
        add_chart(
            sheet,
            at,
            size,
            [*self.extra.series, *series, *ticks],
            description="The readings in order, between their warning and action limits.",
            x_axis=self.across.options,
            y_axis=UP.options,
            margins=_MARGINS,
            offset=(GUTTER, GUTTER // 2),
        )

    def write_sheet(self, book: Book) -> None:
        """The same chart on a page of its own, with the cells that choose its stretch."""
        sheet = book.sheet("Chart", [110, 70, 110, 70, 680])
        sheet.heights(36, 24, 10, *[20] * 28)
        write_title(sheet, "A1:E1", self.content)
        for label, cell, entry in (("A2", "B2", _SHOWN), ("C2", "D2", _UP_TO)):
            sheet.put(label, entry.label, styles.LABEL)
            add_input(sheet, cell, entry)
        hint = f"Left blank, both charts show the latest {SLOTS} entries."
        sheet.put("E2", hint, styles.HELP)
        self.draw(sheet, "A4", (1024, 548))
