"""The `duplicate_check` workbook: the pairs, under the criterion and its settings."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pivot_predict.workbooks import checks, styles
from pivot_predict.workbooks.about import add_about
from pivot_predict.workbooks.book import Book, Sheet
from pivot_predict.workbooks.duplicate_check import pairs, settings
from pivot_predict.workbooks.duplicate_check.guide import GUIDE
from pivot_predict.workbooks.duplicate_check.settings import CRITERIA, in_use
from pivot_predict.workbooks.formulas import first_of, literal, sentence
from pivot_predict.workbooks.inputs import add_input
from pivot_predict.workbooks.notice import UNJUDGED_CASE, write_notice
from pivot_predict.workbooks.numerals import add_numerals
from pivot_predict.workbooks.settings import LEVELS
from pivot_predict.workbooks.table import NUMBERING, Field, Table, result
from pivot_predict.workbooks.templates import Edition
from pivot_predict.workbooks.workings import Value, add_values
from pivot_predict.worksheet.cells import Cell

ROWS = 200
_TITLE = "Duplicate check"
_SHARED = (
    "Errors that both results share, such as a common calibrator's, are left out: "
    "a pair can agree and both be wrong."
)
_EXAMPLE_HINT = (
    "The rows marked Example show two labs' certificates. Type over them, or clear them."
)
_START = "Type your first pair under First result and Second result."
_OVERFLOW = (
    "Pairs past No. {rows} are not judged: this sheet is full. For a larger one, run: "
    "pivot-predict new duplicate_check NEW_FILE --rows {more}"
)
_RCV = " The reference change value is {down}% for a fall and +{up}% for a rise."
_UNUSED = {"bg_color": "#E4E7EB", "font_color": "#8A939E"}


class Certificates(NamedTuple):
    sample: str
    x1: float
    u1: float
    k1: float
    x2: float
    u2: float
    k2: float


_EXAMPLE = [
    Certificates("Example: 100 g weight", 100.00021, 0.00016, 2, 100.00034, 0.00012, 2),
    Certificates("Example: lead, µg/L", 24.1, 1.2, 2, 26.6, 1.6, 2),
]


def _table(rows: int) -> Table:
    fields = [NUMBERING, Field("sample", "Sample", 150, styles.LEFT | {"shrink": True})]
    for i, which in pairs.ORDINALS.items():
        fields += [
            Field(f"x{i}", f"{which.capitalize()} result", 98, styles.NUMBER | {"bold": True}),
            Field(f"u{i}", f"U of {which}", 70, styles.NUMBER),
            Field(f"k{i}", f"k of {which}", 52, styles.CENTRE | {"shrink": True}),
        ]
    score = {"num_format": CRITERIA["en"].score_format}
    fields += [
        result("verdict", "Verdict", 80, styles.VERDICT),
        result("score", "Score", 84, styles.NUMBER | score),
        result("difference", "Second − first", 76),
        result("lower", "Second OK from", 84),
        result("upper", "Second OK to", 84),
        result("note", "Note", 390, styles.LEFT | {"font_size": 9, "shrink": True}),
    ]
    return Table(fields, 10, rows)


def _example(rows: int) -> dict[str, Sequence[Cell]]:
    """The example's columns, with the results that previews show."""
    judged: list[dict[str, Cell]] = []
    for pair in _EXAMPLE[:rows]:
        difference, reach = pair.x2 - pair.x1, math.hypot(pair.u1, pair.u2)
        verdict, note = ("OK", "") if abs(difference) <= reach else ("ACTION", pairs.BEYOND_EN)
        row = pair._asdict()
        row.update(verdict=verdict, score=difference / reach, difference=difference, note=note)
        judged.append(row | {"lower": pair.x1 - reach, "upper": pair.x1 + reach})
    return {name: [row[name] for row in judged] for name in judged[0]}


def _write_settings(sheet: Sheet) -> None:
    edition = sheet.book.edition
    inputs = settings.inputs(edition)
    sheet.put("A3:B3", "Choose the criterion", styles.LABEL | {"bold": True, "font_size": 12})
    add_input(sheet, "C3:E3", inputs["criterion"], CRITERIA["en"].label)
    rule = first_of(*((f"{{by_{key}}}", literal(each.rule)) for key, each in CRITERIA.items()))
    rcv = sentence(_RCV, down="ROUND(100*{rcv_down},1)", up="ROUND(100*{rcv_up},1)")
    formula = f'{rule}&IF({{rcv_up}}="","",{rcv})'
    sheet.formula("F3:N3", formula, styles.LEFT | styles.WRAP, cached=CRITERIA["en"].rule)

    sheet.put("A4:B4", "Noise of one result", styles.SECTION)
    sheet.put("C4:E4", "First result", styles.HEADING)
    sheet.put("F4:H4", "Second, if it differs", styles.HEADING)
    sheet.put("J4:M4", "Limits", styles.SECTION)
    labels = [checks.SD_LABELS[edition], "or CV", "Its degrees of freedom", "Within-subject CV"]
    places = {"sd2": "F5:H5", "cv2": "F6:H6"}
    noises, limits = ("sd1", "cv1", "df", "cvi"), ("r", "r_percent", "warning", "action")
    for row, (label, noise, limit) in enumerate(zip(labels, noises, limits, strict=True), 5):
        sheet.put(f"A{row}:B{row}", label, styles.LABEL)
        sheet.put(f"J{row}:L{row}", inputs[limit].label, styles.LABEL)
        places |= {noise: f"C{row}:E{row}", limit: f"M{row}"}
    for name, at in places.items():
        add_input(sheet, at, inputs[name], LEVELS.get(name))
        sheet.highlight(at, f"NOT({in_use(name)})", _UNUSED)
    sheet.put("F7:I7", "Leave blank if the SD or CV is well known", styles.HELP)
    sheet.put("F8:I8", "The patient's own biological variation", styles.HELP)


def _write_counts(sheet: Sheet, verdicts: Sequence[Cell]) -> None:
    style = styles.LEFT | {"indent": 3}
    sheet.put("N4", "Pairs so far", style | {"bold": True, "font_color": styles.NAVY})
    for row, verdict in enumerate(("OK", "WARNING", "ACTION"), 5):
        formula = f'COUNTIF({{verdict:all}},"{verdict}")&" {verdict}"'
        sheet.formula(f"N{row}", formula, style, cached=f"{verdicts.count(verdict)} {verdict}")
    entered = 'SUMPRODUCT(--({x1:all}&{x2:all}<>""))'
    judged = 'SUMPRODUCT(COUNTIF({verdict:all},{"OK","WARNING","ACTION"}))'
    sheet.formula("N8", f'({entered}-{judged})&" not judged"', style, cached="0 not judged")


def _format_pairs(sheet: Sheet, table: Table) -> None:
    sheet.colour_verdicts(table.cells("verdict"))
    for key, each in CRITERIA.items():
        sheet.highlight(table.cells("score"), f"{{by_{key}}}", {"num_format": each.score_format})
    sheet.show_decimals(table.cells("difference"), "reading_decimals", by_row=True)
    sheet.show_decimals(table.cells("lower", "upper"), "limit_decimals", by_row=True)
    for i in pairs.ORDINALS:
        x, u, k = (table.cells(f"{name}{i}") for name in "xuk")
        sheet.show_decimals(x, "reading_decimals", never_round=True, by_row=True)
        for cells in (u, k):
            sheet.highlight(cells, f"NOT({in_use('u')})", _UNUSED)
        # A U typed as 5% is 0.05 in the result's unit, and must be seen to be.
        first = u.partition(":")[0]
        sheet.highlight(u, f"AND({first}<1,{first}>1E-9)", {"num_format": "0.0###########"})
        sheet.xlsx.data_validation(x, {"validate": "decimal"} | _at_least(-1e100, "A result", ""))
        sheet.xlsx.data_validation(
            u,
            {"validate": "decimal", "input_message": "In the result's own unit, not in %."}
            | _at_least(0, "U", ", 0 or above"),
        )
        sheet.xlsx.data_validation(
            k,
            {"validate": "decimal", "input_message": "The coverage factor. Blank means 2."}
            | _at_least(1, "k", ", 1 or above"),
        )


def _at_least(least: float, what: str, rule: str) -> dict[str, object]:
    return {"criteria": ">=", "value": least, "error_message": f"{what} must be a number{rule}."}


def _notices(table: Table) -> list[Value]:
    overflow = literal(_OVERFLOW.format(rows=table.rows, more=table.rows + ROWS))
    alarm = first_of(
        ('{refusal}<>""', "{refusal}"), ("{overflow}>0", overflow), otherwise="{unexplained}"
    )
    hint = first_of(
        ("{last}=0", literal(_START)),
        ('COUNTIF({sample:typed},"Example:*")>0', literal(_EXAMPLE_HINT)),
    )
    return [
        Value("alarm", alarm),
        Value("notice", first_of(UNJUDGED_CASE)),
        Value("hint", hint),
    ]


def duplicate_check(edition: Edition, rows: int | None) -> bytes:
    book, table = Book("duplicate_check", edition), _table(ROWS if rows is None else rows)
    example = _example(table.rows)
    sheet = book.sheet("Pairs")
    sheet.heights(32, 22, 38, 22, 21, 21, 21, 21, 34)
    sheet.put("A1:N1", _TITLE, styles.TITLE)
    sheet.put("A2:N2", _SHARED, styles.SUBTITLE | {"valign": "top"})
    _write_settings(sheet)
    _write_counts(sheet, example["verdict"])
    write_notice(sheet, "A9:N9", _EXAMPLE_HINT)
    table.write(sheet, example)
    table.print_entries(sheet, 20, "Print others from the Report sheet.")
    _format_pairs(sheet, table)
    sheet.xlsx.set_selection(table.top, 1, table.top, 1)
    add_about(book, _TITLE, GUIDE)

    values = [*settings.values(edition), *pairs.add_pairs(book, table.rows), *_notices(table)]
    add_values(book, [*values, *table.values("x1", len(example["x1"])), table.unjudged("x1")])
    add_numerals(book)
    return book.finish()
