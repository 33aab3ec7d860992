"""The sheet made for printing: one page of pairs, with the chart and lines to sign on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from xlsxwriter.utility import xl_col_to_name

from pivot_predict.cells.values import Cell
from pivot_predict.workbooks import styles
from pivot_predict.workbooks.book import Book
from pivot_predict.workbooks.duplicate_check import plot
from pivot_predict.workbooks.duplicate_check.settings import EN_RULE, format_scores
from pivot_predict.workbooks.formulas import sentence
from pivot_predict.workbooks.inputs import Input, add_input, number_rule
from pivot_predict.workbooks.notice import write_notice
from pivot_predict.workbooks.table import NUMBERING, Table
from pivot_predict.workbooks.workings import Value

PAGE = 20  # pairs
_FROM = Input("report_from", "From No.", rule=number_rule("@>=1", "a pair's number, or blank"))
_TOP = 6  # the row of headings
_WIDER = {"sample": 130, "action_taken": 230}
_SPAN = "No. {first} to {last} of {count}. Type another number to print another page."
VALUES = [Value("report_first", "IF(ISNUMBER({report_from}),MAX(1,INT({report_from})),1)")]


def add_report(
    book: Book, table: Table, title: str, example: Mapping[str, Sequence[Cell]], status: Cell
) -> None:
    """Previews show the `example` and its `status`."""
    fields = [replace(each, width=_WIDER.get(each.name, each.width)) for each in table.fields]
    page = Table(fields, _TOP, PAGE)
    sheet = book.sheet("Report", [each.width for each in fields])
    sheet.xlsx.fit_to_pages(1, 1)
    sheet.heights(34, 24, 50, 28, 50, 32, *[29] * PAGE, 44)
    edge = page.letter("verdict")
    sheet.put("A1:D1", title, styles.TITLE)
    sheet.put("A2:B2", _FROM.label, styles.LABEL)
    add_input(sheet, "C2", _FROM)
    last = f"MIN({{last}},{{report_first}}+{PAGE - 1})"
    span = sentence(_SPAN, first="{report_first}", last=last, count="{last}")
    sheet.formula(f"D2:{edge}2", f'IF({{report_first}}>{{last}},"No pairs.",{span})', styles.HELP)
    sheet.formula(f"A3:{edge}3", "{rule}", styles.LEFT | styles.WRAP, cached=EN_RULE)
    sheet.formula(f"A4:{edge}4", "{status}", styles.LABEL | {"bold": True}, cached=status)
    write_notice(sheet, f"A5:{edge}5", "")
    plot.draw(sheet, f"{page.letter('score')}1", (page.width("score") - 24, 178))

    for index, each in enumerate(fields):
        letter = xl_col_to_name(index)
        sheet.put(f"{letter}{_TOP}", each.heading, styles.HEADING)
        style = styles.RESULT | dict(each.style)
        if each.name in _WIDER:
            style |= styles.WRAP | {"font_size": 9, "shrink": False}
        if style.get("num_format") == "@":  # Excel would show the formula as text
            del style["num_format"]
        known = example.get(each.name, ())
        for row, cached in enumerate([*known, *[""] * (PAGE - len(known))], _TOP + 1):
            if each.name == NUMBERING.name:
                number = f"({{report_first}}+{row - _TOP - 1})"
                formula = f'IF({number}>{{last}},"",{number})'
            else:
                cell = f"INDEX({{{each.name}:column}},$A{row}+1)"
                formula = f'IF($A{row}="","",IFERROR(IF(ISBLANK({cell}),"",{cell}),"error"))'
            sheet.formula(f"{letter}{row}", formula, style, cached=cached)
    sheet.colour_verdicts(page.cells("verdict"))
    format_scores(sheet, page.cells("score"))
    for name in ("reading_decimals", "limit_decimals"):
        book.term(f"report_{name}", f"INDEX({{{name}:all}},$A{_TOP + 1})")
    for name in ("x1", "x2"):
        sheet.show_decimals(page.cells(name), "report_reading_decimals", never_round=True)
    sheet.show_decimals(page.cells("difference"), "report_reading_decimals")
    sheet.show_decimals(page.cells("lower", "upper"), "report_limit_decimals")
    line = "_" * 36
    signatures = f"Reviewed by {line}    Signature {line}    Date {line[:18]}"
    sheet.put(f"A{_TOP + PAGE + 1}", signatures, {"valign": "bottom"})
