"""A drift log's forecast: when a warning limit, carried along the line, will reach a tolerance.

At a time u after the mean time, a limit lies rate·u + √(1 + (widening·u)²) half-widths from the
mean. Setting that equal to the gap to the tolerance gives a quadratic: see `conformity.reach_time`.
"""

import math
from collections.abc import Mapping
from typing import Literal

from pivot_predict.cells.values import Cell
from pivot_predict.logs import series as logs
from pivot_predict.logs.forecast import reach
from pivot_predict.stats.verdicts import FAIL
from pivot_predict.workbooks import charts, styles
from pivot_predict.workbooks.book import Book, Sheet
from pivot_predict.workbooks.charts import ChartSeries
from pivot_predict.workbooks.formulas import first_of
from pivot_predict.workbooks.logbook.calculation import in_units, on_scale
from pivot_predict.workbooks.logbook.log_sheet import PLAIN
from pivot_predict.workbooks.logbook.plot import Chart, Extra
from pivot_predict.workbooks.logbook.record import View, latest, used
from pivot_predict.workbooks.rules.terms import of_entry
from pivot_predict.workbooks.workings import GAP, Column, Value, add_columns

HORIZON = 36_525  # a century, in days
NOT_SET, ALREADY, NOT_IN_SIGHT = "none set", "already", "not in sight"
YEAR = 365.25
SIDES: Mapping[Literal["lower", "upper"], str] = {"lower": "-", "upper": "+"}
_PER_YEAR, _PER_STEP = "Drift per year", "Drift per unit of time"
_POINTS = 11
_WHEN = {"num_format": f"[<={styles.NOT_A_DATE}]0.0;yyyy-mm-dd"}
_AHEAD = charts.line(styles.AMBER, 1.25, "round_dot")
LINES = Extra(
    [
        ChartSeries(label, "{ahead_x:all}", f"{{ahead_{name}_y:all}}", look)
        for label, name, look in (
            ("Forecast", "upper", _AHEAD),
            ("", "lower", _AHEAD),
            ("", "upper_bound", charts.TOLERANCE),
            ("", "lower_bound", charts.TOLERANCE),
        )
    ],
    across=["{ahead_time:all}"],
    up=[f"{{ahead_{side}:all}}" for side in SIDES],
)


def _crossing(view: View, side: str, sign: str) -> list[Value]:
    tolerance, gap, rate, root, time = (
        f"{{{side}_{part}}}" for part in ("due", "gap", "rate", "root", "time")
    )
    reading = of_entry("counted", "{latest_number}")
    failed = f'IF({{latest_number}}=0,FALSE,{of_entry("judged", "{latest_number}")}="{FAIL}")'
    ahead = "({line_now}-{basis_mean_time})"
    curvature = f"({rate}^2-{{line_widening}}^2)"
    formulas = {
        "due": view.number(f"{side}_bound", "{next_entry}"),
        "gap": f"{sign}(IFERROR({on_scale(tolerance)},-1E+100)-{{basis_mean}})/{{line_width}}",
        "rate": f"{sign}{{basis_slope}}/{{line_width}}",
        "root": f"SQRT(({{line_widening}}*{gap})^2+{curvature})",
        # Of the root's two forms, the one that does not cancel.
        "time": f"""IF({rate}+{{line_widening}}<=0,"",{{basis_mean_time}}
            +IF({gap}*{rate}>0,({gap}^2-1)/({gap}*{rate}+{root}),({gap}*{rate}-{root})/{curvature}))""",
    }
    reached = first_of(
        (f'{tolerance}=""', f'"{NOT_SET}"'),
        (failed, f'IF({sign}({reading}-{tolerance})>0,"{ALREADY}","")'),
        (f'OR({gap}="",{{next_{side}}}="")', '""'),
        (f"{rate}*{ahead}+SQRT(1+({{line_widening}}*{ahead})^2)>={gap}", f'"{ALREADY}"'),
        (f'IF({time}="",FALSE,{time}<{{line_now}}+{HORIZON})', time),
        otherwise=f'"{NOT_IN_SIGHT}"',
    )
    values = [Value(f"{side}_{name}", f'IFERROR({x},"")') for name, x in formulas.items()]
    return [*values, Value(f"{side}_reached", reached)]


def forecast_values(view: View, chart: Chart) -> list[Value]:
    """When the line, as it stands at the NEXT row, reaches each tolerance."""
    later = in_units(f"({{basis_centre}}+{{basis_slope}}*IF({{by_date}},{YEAR},1))")
    start, soonest = chart.own("MIN({~time:all})"), "MIN({lower_reached},{upper_reached})"
    formulas = {
        "line_now": f'IF({{latest_number}}=0,"",{of_entry("given_time", "{latest_number}")})',
        "line_width": "{basis_warning_factor}*SQRT({basis_sd}^2+{basis_se_value}^2)",
        "line_widening": "{basis_warning_factor}*{basis_se_slope}/{line_width}",
        "by_date": f"N({{basis_time}})>{styles.NOT_A_DATE}",
        "drift": f'IF({{basis_slope}}="","",{later}-{{next_expected}})',
        # The chart looks as far as the crossing, or twice as far ahead as it looks back.
        "line_end": f"""IF(COUNT({{lower_reached}},{{upper_reached}})=0,"",
            MIN({soonest},3*{{basis_time}}-2*{start}))""",
    }
    return [
        Value("latest_number", latest(f"ISNUMBER({used('counted')})"), array=True),
        *(Value(name, f'IFERROR({formula},"")') for name, formula in formulas.items()),
        *(value for side, sign in SIDES.items() for value in _crossing(view, side, sign)),
    ]


def add_chart_lines(book: Book, chart: Chart) -> None:
    """The limits ahead, and the tolerance beside them."""
    time = f"{{basis_time}}+({{line_end}}-{{basis_time}})*({{entry}}-1)/{_POINTS - 1}"
    lead = "({ahead_time}-{basis_mean_time})"
    ahead = [
        Column("ahead_time", f'IF({{line_end}}="","",IF({{line_end}}>{{basis_time}},{time},""))')
    ]
    placed = [Column("ahead_x", chart.across.place("{ahead_time}"))]
    for side, sign in SIDES.items():
        width = f"{{line_width}}*SQRT(1+({{line_widening}}*{lead})^2)"
        ahead += [
            Column(
                f"ahead_{side}_scaled",
                f'IFERROR({{basis_mean}}+{{basis_slope}}*{lead}{sign}{width},"")',
            ),
            Column(
                f"ahead_{side}",
                f"""IF(OR({{next_{side}}}="",{{ahead_time}}=""),"",
                IFERROR({in_units(f"{{ahead_{side}_scaled}}")},""))""",
            ),
        ]
        placed += [
            Column(f"ahead_{side}_y", chart.line(f"{{ahead_{side}}}")),
            Column(
                f"ahead_{side}_bound_y",
                f'IF({{ahead_time}}="",NA(),{chart.line(f"{{{side}_due}}")})',
            ),
        ]
    gaps = {each.name: [GAP] * _POINTS for each in placed}
    add_columns(book, "Ahead", ahead + placed, _POINTS, gaps)


def _reached(series: logs.Series, side: Literal["lower", "upper"]) -> Cell:
    """What the cell gives when the file is built."""
    rows, coming = series.judged.rows, max(series.judged.bases)
    if math.isnan(getattr(rows, f"{side}_tolerance")[coming]):
        return NOT_SET
    if (time := reach(series, side)) is None or time == -math.inf:
        return "" if time is None else ALREADY
    return time if time < rows.time[coming] + HORIZON else NOT_IN_SIGHT


def write_forecast(sheet: Sheet, series: logs.Series, figures: Mapping[str, float]) -> None:
    """In the panel: the time of the next reading, a crossing under each limit, and the drift."""
    dated, drift = figures["time"] > styles.NOT_A_DATE, math.nan
    if not figures["is_log"]:
        drift = figures["slope"] * (YEAR if dated else 1)
    heading = styles.HEADING | _WHEN | {"text_wrap": False, "shrink": True}
    coming = figures["time"] if series.has("date") and not math.isnan(figures["time"]) else ""
    sheet.formula("C2", 'IF({undated},"",{basis_time})', heading, cached=coming)
    sheet.put("A5:C5", "Limit reaches the tolerance", styles.LABEL)
    for at, side in zip(("D5:E5", "F5:H5"), SIDES, strict=True):
        style = PLAIN | _WHEN | {"bold": True}
        sheet.formula(at, f"{{{side}_reached}}", style, cached=_reached(series, side))
    sheet.highlight("D5:H5", f'D5="{ALREADY}"', styles.REFUSAL)
    sheet.highlight("D5:H5", "ISTEXT(D5)", styles.QUIET)
    label = f'IF({{by_date}},"{_PER_YEAR}","{_PER_STEP}")'
    sheet.formula(
        "A6:B6", label, styles.LABEL | {"shrink": True}, cached=_PER_YEAR if dated else _PER_STEP
    )
    style = PLAIN | {"num_format": "+0.00E+00;-0.00E+00;0"}
    sheet.formula("C6", "{drift}", style, cached="" if math.isnan(drift) else drift)
