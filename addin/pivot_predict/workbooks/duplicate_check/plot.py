"""The chart of the differences. Each is divided by its own limit, so unlike pairs share an axis."""

from collections.abc import Mapping, Sequence

from pivot_predict.cells.values import Cell
from pivot_predict.workbooks import charts, styles
from pivot_predict.workbooks.book import Book, Sheet
from pivot_predict.workbooks.charts import ChartSeries, add_chart
from pivot_predict.workbooks.formulas import first_of
from pivot_predict.workbooks.workings import GAP, Column, Value, add_columns

FRAME = 3  # the axis runs from −3 to 3 limits, and a point beyond sits on the frame
_LEAST_SPAN = 10  # in days or pairs, so that ticks fall on whole ones
_LOOKS = {
    "OK": charts.points("circle", 5, styles.NAVY),
    "WARNING": charts.WARNING_POINTS,
    "ACTION": charts.ACTION_POINTS,
}
_LINES = {"upper": 1, "zero": 0, "lower": -1}


def add_points(book: Book, rows: int, example: Mapping[str, Sequence[Cell]]) -> list[Value]:
    """The chart's sheets, with the example's points for previews. Returns their values."""
    # Limits from a skewed error with an offset need not enclose the first result.
    centre = "IF(AND({lower_limit}<{x1},{x1}<{upper_limit}),{x1},({lower_limit}+{upper_limit})/2)"
    limit = "IF({x2}>{centre},{upper_limit},{lower_limit})"
    share = first_of(
        ('{score}=""', '""'),
        ('{allowed}<>""', "{difference}/{allowed}"),
        otherwise=f'IFERROR(({{x2}}-{{centre}})/ABS({limit}-{{centre}}),"")',
    )
    is_date = f"IF(ISNUMBER({{date:cell}}),{{date:cell}}>{styles.NOT_A_DATE},FALSE)"
    held = f"MEDIAN(-{FRAME},{{share}},{FRAME})"
    columns = [
        Column("centre", f'IF({{score}}="","",{centre})'),
        Column("share", share),
        Column("day", f'IF(AND({{share}}<>"",{is_date}),{{date:cell}},"")'),
        Column("place", 'IF({share}="","",IF({dated},{day},{entry}))'),
        Column("pair_x", 'IF({place}="",{left},{place})'),
        *(
            Column(f"{x.lower()}_y", f'IF(AND({{share}}<>"",{{verdict}}="{x}"),{held},NA())')
            for x in _LOOKS
        ),
        Column("off_y", f"IF(ABS(N({{share}}))>{FRAME},{held},NA())"),
    ]
    spare = rows - len(example["verdict"])
    cached: dict[str, list[Cell]] = {"off_y": [GAP] * rows}
    cached["pair_x"] = [*range(1, rows - spare + 1), *[0] * spare]
    for kind in _LOOKS:
        points = zip(example["score"], example["verdict"], strict=True)
        cached[f"{kind.lower()}_y"] = [y if x == kind else GAP for y, x in points] + [GAP] * spare
    add_columns(book, "Dots", columns, rows, cached)

    ends = [Column("end_x", "IF({entry}=1,{left},{right})")]
    ends += [Column(f"{name}_y", str(height)) for name, height in _LINES.items()]
    heights: dict[str, list[Cell]] = {f"{name}_y": [y, y] for name, y in _LINES.items()}
    add_columns(book, "Marks", ends, 2, heights | {"end_x": [0, _LEAST_SPAN]})
    return [
        Value("dated", "AND(COUNT({day:all})>0,COUNT({day:all})=COUNT({share:all}))"),
        Value("left", "IF({dated},INT(MIN({place:all}))-1,0)"),
        Value("right", f"MAX({{left}}+{_LEAST_SPAN},INT(MAX({{place:all}}))+1)"),
    ]


def draw(sheet: Sheet, at: str, size: tuple[int, int]) -> None:
    off_the_scale = charts.points("x", 11, styles.INK, hollow=True)
    series = [
        ChartSeries("Limits", "{end_x:all}", "{upper_y:all}", charts.WARNING_LIMIT),
        ChartSeries("", "{end_x:all}", "{lower_y:all}", charts.WARNING_LIMIT),
        ChartSeries("", "{end_x:all}", "{zero_y:all}", charts.EXPECTED),
        *(
            ChartSeries(x, "{pair_x:all}", f"{{{x.lower()}_y:all}}", look)
            for x, look in _LOOKS.items()
        ),
        ChartSeries("Off the scale", "{pair_x:all}", "{off_y:all}", off_the_scale),
    ]
    add_chart(
        sheet,
        at,
        size,
        series,
        description="Each pair's difference as a multiple of its limit, by date or by number.",
        x_axis={"num_format": f"[>{styles.NOT_A_DATE}]{styles.DATE['num_format']};0"},
        y_axis={"min": -FRAME, "max": FRAME, "major_unit": 1, "name": "Difference ÷ limit"},
        margins=(48, 10, 136, 24),
        offset=(6, 4),
    )
