"""The line above the entries, and the sentences that more than one template puts in it."""

from pivot_predict.workbooks import styles
from pivot_predict.workbooks.book import Sheet
from pivot_predict.workbooks.formulas import first_of, sentence

NO_ADDIN = (
    "This edition needs the pivot-predict add-in, which does not answer. Run: pivot-predict "
    "doctor. The formulas edition needs nothing installed."
)
UNJUDGED = (
    "Row {row} has lost formulas, so its results may be missing or out of date. Copy the cells "
    "from Verdict to Note from another row."
)
UNJUDGED_CASE = "{unjudged}>0", sentence(UNJUDGED, row="({unjudged}+{heading_row})")


def write_notice(sheet: Sheet, at: str, cached: str) -> None:
    """The first of three named values that has something to say, each in its own colour."""
    formula = first_of(('{alarm}<>""', "{alarm}"), ('{notice}<>""', "{notice}"), otherwise="{hint}")
    style = styles.LEFT | styles.WRAP | {"bold": True, "font_color": styles.BLUE}
    sheet.formula(at, formula, style, cached=cached)
    sheet.highlight(at, '{alarm}<>""', styles.REFUSAL)
    sheet.highlight(at, '{notice}<>""', styles.NOTICE)
