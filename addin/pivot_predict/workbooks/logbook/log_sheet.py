"""The sheet that people type on: the entries, under a band that keeps the next limits in view."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from xlsxwriter.utility import xl_col_to_name

from pivot_predict.stats.log.settings import Settings
from pivot_predict.workbooks import styles
from pivot_predict.workbooks.book import Sheet
from pivot_predict.workbooks.formulas import literal, on_demand, sentence
from pivot_predict.workbooks.logbook.content import LIMITS, Logbook, Results
from pivot_predict.workbooks.styles import Style
from pivot_predict.workbooks.table import NUMBERING, Field, Table, result
from pivot_predict.workbooks.workings import Value
from pivot_predict.worksheet.cells import Cell

SHEET = "Log"
HEADINGS = {
    "date": "Date",
    "operator": "Operator",
    "lot": "Lot or calibration",
    "target": "Target",
    "sigma": "SD or noise",
    "reading": "Reading",
    "exclusion": "Reason to exclude",
    "action_taken": "Action taken",
    "reviewer": "Reviewer",
}
LAZY_ROWS = 5_000
NOTICE_ROW = 9
BAND = 7  # columns wide; the chart lies to its right
GUTTER = 8  # pixels between the two
BAND_HEIGHTS = (32, 22, 22, 28, 28, 24, 24, 22)
_LONGEST_HEADING = 240
_ROWS_IN_VIEW = 10  # above the NEXT row, on a laptop
_COUNTED = ("OK", "WARNING", "ACTION", "SHIFT", "LEARNING", "CENSORED", "INVALID", "EXCLUDED")
_ALWAYS_COUNTED = 3  # the rest are named only once given
_UNTITLED = {False: "Measurement log", True: "Drift log"}
_PROMISE = "Each reading is judged against limits from earlier readings only."
PLAIN = styles.LABEL | styles.CENTRE | {"indent": 0, "shrink": True}
_FIGURES = styles.CENTRE | {"shrink": True}
_TEXT = styles.LEFT | styles.WRAP


def is_lazy(rows: int) -> bool:
    """Whether LibreOffice is to leave spare rows uncalculated, which rules out its threads.

    A long logbook is mostly full, and gains more from the threads.
    """
    return rows <= LAZY_ROWS


def entry_table(content: Logbook, rows: int) -> Table:
    def typed(name: str, width: int, style: Style) -> Field:
        return Field(name, HEADINGS[name], width, style)

    def shown(name: str, heading: str, width: int, style: Style, *, text: bool = False) -> Field:
        field = result(name, heading, width, style, text=text)
        lazy = on_demand(f'IF(ROW()>{{end_row}},"",{field.formula})')
        return replace(field, formula=lazy) if is_lazy(rows) else field

    dates = date_style(content.date)
    limits = 84 if content.drifts else 76  # a standard that ages is read to many digits
    fields = [
        NUMBERING,
        typed("date", 112 if ":" in str(dates["num_format"]) else 80, dates),
        typed("operator", 66, styles.AS_TYPED | styles.CENTRE | styles.WRAP),
        typed("lot", 76, styles.AS_TYPED | styles.CENTRE | styles.WRAP),
        *([] if content.drifts else [typed("target", 74, _FIGURES)]),
        *([typed("sigma", 80, _FIGURES)] if content.has("sigma") else []),
        typed("reading", 88, _FIGURES | {"bold": True}),
        shown("verdict", "Verdict", 80, styles.VERDICT, text=True),
        shown("expected", "Expected", limits, _FIGURES),
        shown("lower", "Lower warning", limits, _FIGURES),
        shown("upper", "Upper warning", limits, _FIGURES),
        shown("action_lower", "Lower action", limits, _FIGURES),
        shown("action_upper", "Upper action", limits, _FIGURES),
        shown("z", "z", 46, styles.NUMBER | {"num_format": "0.00_)"}),
        shown("note", "Note", 340, _TEXT | {"font_size": 9}, text=True),
        typed("exclusion", 110, _TEXT),
        typed("action_taken", 130, _TEXT),
        typed("reviewer", 68, styles.CENTRE | styles.WRAP),
    ]
    for index, name in enumerate(content.other):
        # Excel will not open a table whose heading is long, or holds a control character.
        heading = "".join(x if x.isprintable() else " " for x in name)[:_LONGEST_HEADING]
        while heading.casefold() in {each.heading.casefold() for each in fields}:
            heading += "*"  # a table's headings must differ
        fields.append(Field(f"other_{index}", heading, 100, styles.WRAP))
    return Table(fields, NOTICE_ROW + 1, rows)


def date_style(dates: Sequence[Cell]) -> dict[str, object]:
    """Dates, with the time of day if they have one; or plain numbers, such as hours in service."""
    serials = [cell for cell in dates if isinstance(cell, int | float)]
    shown = styles.DATE["num_format"]
    if serials and max(serials) <= styles.NOT_A_DATE:
        shown = "General"
    elif any(serial % 1 for serial in serials):
        shown += " hh:mm"
    return styles.CENTRE | {"num_format": shown, "shrink": True}


def write_log(
    sheet: Sheet, table: Table, content: Logbook, settings: Settings, results: Results
) -> None:
    typed = {name: getattr(content, name) for name in HEADINGS}
    typed |= {f"other_{index}": cells for index, cells in enumerate(content.other.values())}
    table.write(sheet, typed | dict(results))
    sheet.colour_verdicts(table.cells("verdict"))
    sheet.show_decimals(table.cells("reading"), "reading_decimals", never_round=True)
    sheet.show_decimals(table.cells("expected", "action_upper"), "limit_decimals")
    sheet.heights(*BAND_HEIGHTS)
    write_title(sheet, "A1:G1", content)
    _write_next_limits(sheet, settings, results)
    if not content.drifts:  # a drift log has its forecast there
        sheet.put("A2:G2", _PROMISE, styles.SUBTITLE | {"valign": "top"})
        _write_expected(sheet, results)
    _write_record(sheet, results)
    coming = table.top + min(content.entries, table.rows - 1)
    column = [each.name for each in table.fields].index("reading")
    if content.entries > _ROWS_IN_VIEW:  # open at the end of the log
        sheet.xlsx.freeze_panes(table.top, 0, coming - _ROWS_IN_VIEW, 0)
    sheet.xlsx.set_selection(coming, column, coming, column)
    table.print_entries(sheet, max(content.entries, 20), "Print others from the Review sheet.")


def chart_place(table: Table) -> tuple[str, tuple[int, int]]:
    """The corner and the size of the space beside the band, as far as the end of the notes."""
    end = [each.name for each in table.fields].index("note") + 1
    width = sum(each.width for each in table.fields[BAND:end])
    return f"{xl_col_to_name(BAND)}1", (width - GUTTER, sum(BAND_HEIGHTS) - GUTTER)


def write_title(sheet: Sheet, at: str, content: Logbook) -> None:
    untitled = _UNTITLED[content.drifts]
    formula = f'IF({{title}}="",{literal(untitled)},{{title}})&IF({{unit}}="",""," ("&{{unit}}&")")'
    cached = (content.title or untitled) + (f" ({content.unit})" if content.unit else "")
    sheet.formula(at, formula, styles.TITLE | {"shrink": True}, cached=cached)


def next_values() -> list[Value]:
    """The NEXT row, which the band shows. It is out of date once readings overflow."""
    cells = {name: f"INDEX({{{name}:all}},{{last}}+1)" for name in ("n", *LIMITS)}
    return [Value("end_row", "{heading_row}+{last}+1")] + [
        Value(f"next_{name}", f'IF(AND({{overflow}}=0,ISNUMBER({cell})),{cell},"")')
        for name, cell in cells.items()
    ]


def _write_next_limits(sheet: Sheet, settings: Settings, results: Results) -> None:
    sheet.put("A3:B3", "Next reading", styles.SECTION)
    sheet.put("C3", None, styles.SECTION)
    sheet.put("D3:E3", "Lower", styles.HEADING)
    sheet.put("F3:G3", "Upper", styles.HEADING)
    for row, name, prefix in ((4, "warning", ""), (5, "action", "action_")):
        label = f"{name.capitalize()} limits, {{percent}}%"
        formula = sentence(label, percent=f"ROUND(100*{{{name}_level}},8)")
        cached = label.format(percent=f"{100 * getattr(settings, name):.10g}")
        sheet.formula(f"A{row}:C{row}", formula, styles.LABEL, cached=cached)
        for at, limit in (
            (f"D{row}:E{row}", f"{prefix}lower"),
            (f"F{row}:G{row}", f"{prefix}upper"),
        ):
            sheet.formula(at, f"{{next_{limit}}}", styles.FIGURE, cached=results[limit][-1])
    sheet.show_decimals("D4:G5", "limit_decimals")


def _write_expected(sheet: Sheet, results: Results) -> None:
    sheet.put("A6:C6", "Expected", styles.LABEL)
    sheet.formula("D6:E6", "{next_expected}", PLAIN, cached=results["expected"][-1])
    sheet.show_decimals("D6:E6", "limit_decimals")
    basis = "{n} in the baseline"
    formula = f'IF({{next_n}}="","",{sentence(basis, n="{next_n}")})'
    cached = basis.format(n=f"{results['n'][-1]:.0f}")
    sheet.formula("F6:G6", formula, PLAIN | styles.SUBTITLE, cached=cached)


def _write_record(sheet: Sheet, results: Results) -> None:
    """The latest verdict, and how often each has been given."""
    verdicts = results["verdict"][:-1]
    sheet.put("A7:C7", "Latest verdict", styles.LABEL)
    latest = 'IF({last}=0,"",IFERROR(INDEX({verdict:all},{last})&"",""))'
    shown = PLAIN | {"bold": True}
    sheet.formula("D7:G7", latest, shown, cached=verdicts[-1] if verdicts else "")
    sheet.colour_verdicts("D7:G7")
    counts = Counter(verdicts)
    given = "INDEX({verdict:column},1):INDEX({verdict:column},{last}+1)"
    parts, cached = [], ""
    for index, verdict in enumerate(_COUNTED):
        count, lead = f'COUNTIF({given},"{verdict}")', "  ·  " * (index > 0)
        always, part = index < _ALWAYS_COUNTED, f'"{lead}"&{count}&" {verdict}"'
        parts.append(part if always else f'SUBSTITUTE({part},"{lead}0 {verdict}","")')
        cached += f"{lead}{counts[verdict]} {verdict}" if always or counts[verdict] else ""
    style = styles.SUBTITLE | styles.CENTRE | {"font_size": 9, "shrink": True}
    sheet.formula("A8:G8", "&".join(parts), style, cached=cached)
