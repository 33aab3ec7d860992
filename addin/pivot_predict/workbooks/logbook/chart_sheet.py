"""The chart on a page of its own, with the cells that choose its stretch."""

from pivot_predict.workbooks import styles
from pivot_predict.workbooks.book import Book, Sheet
from pivot_predict.workbooks.inputs import Input, add_input, number_or, number_rule
from pivot_predict.workbooks.logbook.plot import SLOTS, Chart, Extra
from pivot_predict.workbooks.logbook.record import View
from pivot_predict.workbooks.rules.terms import of_entry

_SHOWN = Input(
    "chart_entries",
    "Entries shown",
    rule=number_rule(f"AND(@>=2,@<={SLOTS})", f"a number from 2 to {SLOTS}"),
)
_UP_TO = Input("chart_end", "Up to No.", rule=number_rule("@>=1", "an entry's number, or blank"))


def chart_of(view: View, drifts: bool, extra: Extra) -> Chart:
    end = f"MAX(1,INT(MIN({{rows_used}},{number_or(_UP_TO.name, 1e9)})))"
    count = number_or(_SHOWN.name, SLOTS)
    return Chart("plot", view, "shown_rank", of_entry("shown_rank", end), count, drifts, extra)


def add_chart_sheet(book: Book, chart: Chart, title: str, shows: str, free_row: int = 8) -> Sheet:
    """`shows` completes the hint. Row 3 is empty, and `free_row` pixels high."""
    sheet = book.sheet("Chart", [110, 70, 110, 70, 800])
    sheet.xlsx.fit_to_pages(1, 1)
    sheet.heights(34, 24, free_row, *[21] * 21)
    sheet.formula("A1:E1", "{heading}", styles.TITLE | {"shrink": True}, cached=title)
    for label, cell, entry in (("A2", "B2", _SHOWN), ("C2", "D2", _UP_TO)):
        sheet.put(label, entry.label, styles.LABEL)
        add_input(sheet, cell, entry)
    sheet.put("E2", f"Left blank, {shows} the latest {SLOTS}.", styles.HELP)
    chart.draw(sheet, "A4", (1150, 416), (0, 4))
    return sheet
