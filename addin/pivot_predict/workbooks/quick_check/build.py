"""The `quick_check` workbook. Results lie above the readings, where deleting rows spares them."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import stdev

from pivot_predict.stats.conformity import RISK
from pivot_predict.stats.log import notes
from pivot_predict.workbooks import checks, styles
from pivot_predict.workbooks.about import Section, add_about
from pivot_predict.workbooks.book import Book, Sheet
from pivot_predict.workbooks.formulas import first_of, literal, sentence
from pivot_predict.workbooks.inputs import ANY_NUMBER, Input, add_input
from pivot_predict.workbooks.notice import typed_over, write_notice
from pivot_predict.workbooks.numerals import add_numerals
from pivot_predict.workbooks.quick_check import plot, prediction, tolerance
from pivot_predict.workbooks.settings import LEVELS
from pivot_predict.workbooks.table import NUMBERING, Field, Table
from pivot_predict.workbooks.templates import Edition
from pivot_predict.workbooks.workings import Value, add_columns, add_values
from pivot_predict.worksheet.catalogue import FUNCTIONS

ROWS = 100
_WIDTHS = [44, 126, 12, 166, 62, 108, 108, 12, 152, 130, 12, 152, 124]
_READINGS, _NEXT = [12.3471, 12.3474, 12.3470], 12.3478  # a crucible on a 0.1 mg balance, in g
_TITLE = "Quick check"
_PROMISE = "From a few readings of one thing: where the next should fall, and whether it did."
_START = "Type or paste your readings below, under Readings so far. Nothing else is needed."
_EXAMPLE = "These readings are an example. Type or paste yours over them, then type your next."
_NOT_A_LIMIT = "Not a limit for readings: it holds the next only {percent}% of the time."
_OVERFLOW = (
    "There are readings past No. {rows}, and this sheet takes no more. For a larger one, run: "
    "pivot-predict new quick_check NEW_FILE --rows {more}"
)
_BESIDE = (
    "Something is entered to the right of the readings, perhaps under the chart. Readings go in "
    "the one cream column: move it there, or delete it."
)
_SCATTERED = (
    "The readings scatter more than the SD or CV entered allows, so the limits may mislead. "
    "Look for a mistyped reading, and check the SD or CV."
)
_OUTSIDE = "At least one of the readings so far is outside the tolerance."
_CHANCE = {"num_format": '[<0.0001]"under 0.01%";[<0.1]0.00%;0%'}
_GUIDE: list[Section] = [
    (
        "How to use it",
        [
            ("Readings", "Type or paste them in one column, in any order. Blanks are skipped."),
            (
                "SD or CV",
                "Optional. Left blank, the SD is learned from the readings, which takes two. Type "
                "? as the CV to learn a CV instead. A known SD or CV gives much narrower limits, "
                "and from one reading.",
            ),
            (
                "Degrees of freedom",
                "If the SD or CV comes from earlier readings, one less than their number. It is "
                "then pooled with the scatter of these readings.",
            ),
            ("Tolerance", "Optional. Enter either limit or both. A limit itself is inside."),
            ("Over time", "To judge every reading in turn, use the measurement_log template."),
        ],
    ),
    (
        "Verdicts",
        [
            ("OK", "Inside the warning limits."),
            ("WARNING", "Outside the warning limits. At 95%, one good reading in 20 is."),
            ("ACTION", "Outside the action limits, as one good reading in 370 is."),
            ("FAIL", "Outside the tolerance."),
            ("INVALID", "The next reading cannot be judged. The line under the verdict says why."),
        ],
    ),
    (
        "Method",
        [
            (
                "Limits",
                "A prediction interval for one more reading. With a learned SD it is "
                "mean ± t · s · √(1 + 1/n); with a CV, the same on the logarithms.",
            ),
            (
                "Confidence interval",
                "For the constant behind the readings, at the warning level: mean ± t · s / √n. It "
                "is narrower than the limits, so good readings often fall outside it.",
            ),
            ("Chance", "How often a good reading would lie this far into a tail, on either side."),
            (
                "Risk",
                "The chance that the next reading is out of tolerance, given the readings so far. "
                "It is not the risk of JCGM 106, which is about the true value.",
            ),
            (
                "Guard band",
                "Acceptance limits for one reading. Inside them, a second reading with the same SD "
                "is out of tolerance with at most the risk entered, both limits counted.",
            ),
            (
                "Assumptions",
                "The readings are independent, and of one unchanging thing. An error that they all "
                "share, such as that of a calibration, is left out of both intervals.",
            ),
        ],
    ),
]
_PLAIN = styles.LABEL | styles.CENTRE | {"indent": 0, "shrink": True}


def _write_readings(sheet: Sheet) -> None:
    sheet.put("A3:B3", "1   Enter the readings", styles.SECTION)
    sheet.put("A4:B6", "Type or paste them in the cream column below.", styles.LABEL | styles.WRAP)
    sheet.put("A7", "n", styles.LABEL)
    sheet.formula("B7", "{n}", _PLAIN, cached=len(_READINGS))
    sheet.put("A8", "SD", styles.LABEL)
    sheet.formula("B8", "{scatter}", _PLAIN, cached=stdev(_READINGS))
    sheet.show_decimals("B8", "limit_decimals")


def _write_sd(sheet: Sheet, inputs: Mapping[str, Input]) -> None:
    sheet.put("L3:M3", "Optional: the SD, if you know it", styles.LABEL | {"bold": True})
    labels = [checks.SD_LABELS[sheet.book.edition], "or CV", "Its degrees of freedom"]
    for row, (name, label) in enumerate(zip(("sd", "cv", "df"), labels, strict=True), 4):
        sheet.put(f"L{row}", label, styles.LABEL)
        add_input(sheet, f"M{row}", inputs[name])
    sheet.put("L7:M8", "Left blank, the SD is learned from the readings.", styles.HELP)


def _write_limits(sheet: Sheet, inputs: Mapping[str, Input], limits: Mapping[str, float]) -> None:
    def show(at: str, name: str, style: styles.Style) -> None:
        sheet.formula(at, f"{{{name}}}", style, cached=limits[name])

    sheet.put("D3:E3", "2   See where the next should fall", styles.SECTION)
    sheet.put("F3", "Lower", styles.HEADING)
    sheet.put("G3", "Upper", styles.HEADING)
    for row, level, prefix in ((4, "warning", ""), (5, "action", "action_")):
        sheet.put(f"D{row}", f"{level.capitalize()} limits", styles.LABEL)
        add_input(sheet, f"E{row}", inputs[level], LEVELS[level])
        show(f"F{row}", f"{prefix}lower", styles.FIGURE)
        show(f"G{row}", f"{prefix}upper", styles.FIGURE)
    sheet.put("D6:E6", "Expected", styles.LABEL)
    show("F6:G6", "expected", _PLAIN)

    aside = styles.SUBTITLE | {"shrink": True}
    label = "True value, {percent}% confidence interval"
    sheet.formula(
        "D7:E7",
        sentence(label, percent="ROUND(100*{warning_level},8)"),
        aside | styles.LEFT,
        cached=label.format(percent=f"{100 * LEVELS['warning']:g}"),
    )
    show("F7", "mean_lower", aside | styles.CENTRE)
    show("G7", "mean_upper", aside | styles.CENTRE)
    ends = [limits["mean_lower"], limits["mean_upper"]]
    low, high = prediction.engine("PIVOT_NEXT_DIST", _READINGS, ends)
    sheet.formula(
        "D8:G8",
        f'IF({{held}}="","",{sentence(_NOT_A_LIMIT, percent="ROUND(100*{held},0)")})',
        styles.HELP | {"italic": True, "valign": "top"},
        cached=_NOT_A_LIMIT.format(percent=round(100 * (high - low))),
    )
    sheet.show_decimals("F4:G7", "limit_decimals")


def _write_verdict(sheet: Sheet) -> None:
    large = {"font_size": 13, "bold": True, "shrink": True}
    sheet.put("I3:J3", "3   Type it, and read the verdict", styles.SECTION)
    for row, label in enumerate(("Next reading", "Verdict", "Chance of one so far out"), 4):
        sheet.put(f"I{row}", label, styles.LABEL)
    add_input(sheet, "J4", Input("next_typed", "The next reading", "", ANY_NUMBER, large), _NEXT)
    sheet.book.names["next:cell"] = "{next_typed}"
    sheet.show_decimals("J4", "reading_decimals", never_round=True)
    verdict = str(FUNCTIONS["PIVOT_NEXT_CHECK"].call(_READINGS, _NEXT))
    sheet.formula("J5", "{verdict}", styles.VERDICT | large, cached=verdict)
    sheet.colour_verdicts("J5")
    [below] = prediction.engine("PIVOT_NEXT_DIST", _READINGS, _NEXT)
    sheet.formula("J6", "{chance}", _PLAIN | _CHANCE, cached=2 * min(below, 1 - below))
    style = styles.LEFT | styles.WRAP | {"font_size": 9}
    sheet.formula("I7:J8", "{explanation}", style, cached=prediction.INSIDE)


def _write_tolerance(sheet: Sheet, inputs: Mapping[str, Input]) -> None:
    bold = _PLAIN | {"bold": True}
    sheet.put("A9:B10", "Optional: a tolerance", styles.LABEL | {"bold": True})
    sheet.put("D9:E9", "Tolerance", styles.LABEL)
    sheet.put("D10", "Guard band, for a risk of", styles.LABEL)
    add_input(sheet, "E10", inputs["risk"], RISK)
    for column, side in zip("FG", tolerance.SIGNS, strict=True):
        add_input(sheet, f"{column}9", inputs[f"{side}_tolerance"])
        sheet.formula(f"{column}10", f"{{{side}_guard}}", bold)
    sheet.show_decimals("F10:G10", "limit_decimals")
    sheet.put("I9:I10", "Risk that the next is out of tolerance", styles.LABEL | styles.WRAP)
    sheet.formula("J9:J10", "{risk_outside}", styles.FIGURE | _CHANCE)
    sheet.highlight("J9:J10", "N({risk_outside})>{risk_level}", styles.NOTICE)
    sheet.formula(
        "L9:M10", "{guard_note}", styles.HELP | {"font_size": 9}, cached=tolerance.NONE_SET
    )


def _notices(sheet: Sheet, table: Table) -> list[Value]:
    beside = sheet.reference(f"C{table.top}:M{table.top + table.rows + ROWS}")
    misplaced = first_of(
        ("{overflow}>0", literal(_OVERFLOW.format(rows=table.rows, more=table.rows + ROWS))),
        (f"COUNTA({beside})>0", literal(_BESIDE)),
    )
    scattered = """IF(AND({ready},{n}>1,{stated}<>"",NOT(ISNUMBER({df}))),
        IFERROR(CHISQ.DIST.RT({squares}/{stated}^2,{n}-1),0)<1-{action_level},FALSE)"""
    hint = first_of(
        ("{n}=0", literal(_START)),
        (f"INDEX({{reading:all}},{len(_READINGS)})={_READINGS[-1]}", literal(_EXAMPLE)),
        ("AND({learned},{n}<5)", literal(notes.WIDE)),
    )
    low = tolerance.breaks("lower", "MIN({reading:all})")
    high = tolerance.breaks("upper", "MAX({reading:all})")
    notice = first_of(
        ('{want}<>""', "{want}"),
        (scattered, literal(_SCATTERED)),
        (f"AND({{n}}>0,OR({low},{high}))", literal(_OUTSIDE)),
    )
    return [
        Value("misplaced", misplaced),
        Value("alarm", first_of(typed_over(sheet), otherwise="{fault}&{failure}")),
        Value("notice", notice),
        Value("hint", hint),
    ]


def quick_check(edition: Edition, rows: int | None) -> bytes:
    book = Book("quick_check", edition)
    fields = [NUMBERING, Field("typed", "Readings so far", _WIDTHS[1], styles.NUMBER)]
    table = Table(fields, 12, ROWS if rows is None else rows, frozen=False)
    table = replace(table, rows=max(table.rows, len(_READINGS)))
    limits = prediction.from_engine(_READINGS)
    inputs = {each.name: each for each in prediction.inputs(edition)}

    sheet = book.sheet("Check", _WIDTHS)
    sheet.heights(28, 19, 22, 26, 26, 21, 21, 26, 22, 22, 32)
    sheet.put("A1:M1", _TITLE, styles.TITLE)
    sheet.put("A2:M2", _PROMISE, styles.SUBTITLE | {"valign": "top"})
    _write_readings(sheet)
    _write_limits(sheet, inputs, limits)
    _write_verdict(sheet)
    _write_sd(sheet, inputs)
    _write_tolerance(sheet, inputs)
    notices = _notices(sheet, table)
    write_notice(sheet, "A11:M11", _EXAMPLE)
    table.write(sheet, {"typed": _READINGS})
    sheet.show_decimals(table.cells("typed"), "reading_decimals", never_round=True)
    rule = {"validate": "decimal", "criteria": ">=", "value": -1e100}
    sheet.xlsx.data_validation(
        table.cells("typed"), rule | {"error_message": "A reading must be a number."}
    )
    sheet.xlsx.set_selection(table.top, 1, table.top, 1)
    plot.draw(sheet, f"D{table.top}", (sum(_WIDTHS[3:]) - 12, 284))
    table.print_entries(sheet, 20, "To print others, select them.", "M")
    add_about(book, _TITLE, _GUIDE)

    add_columns(book, "Workings", prediction.columns(), table.rows)
    plotted = plot.add_plot(book, _READINGS, _NEXT, limits, table.rows)
    extent = table.values("typed", len(_READINGS))
    judged = [*prediction.values(edition), *tolerance.add_tolerance(book)]
    add_values(book, [*judged, *plotted, *notices, *extent])
    add_numerals(book)
    return book.finish()
