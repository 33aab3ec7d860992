"""The validation workbook: every function against its reference value, and one verdict."""

import re

from xlsxwriter.utility import xl_col_to_name

from pivot_predict.stats.errors import UnreadableError
from pivot_predict.version import __version__
from pivot_predict.workbooks import styles
from pivot_predict.workbooks.about import add_about
from pivot_predict.workbooks.book import Book, Sheet
from pivot_predict.workbooks.formulas import first_of, literal
from pivot_predict.workbooks.templates import Edition
from pivot_predict.workbooks.validation.paths import PATHS, add_paths
from pivot_predict.workbooks.validation.references import DATA, REFERENCES, Reference

CHECKS = (*REFERENCES, *PATHS)
TOLERANCE = 1e-8  # relative; it stands in the formulas, so that no cell can widen it
NOT_RUN = "NOT RUN"
HEADING_ROW = 11
FIRST, LAST = HEADING_ROW + 1, HEADING_ROW + len(CHECKS)

_TITLE = "Validation of this installation"
_OUTCOMES = {
    "PASS": styles.VERDICTS["OK"],
    "FAIL": styles.VERDICTS["ACTION"],
    NOT_RUN: styles.VERDICTS["WARNING"],
}
_COLUMNS = {
    "No.": 36,
    "Formula": 440,
    "Where the reference comes from": 360,
    "Reference": 110,
    "Result here": 110,
    "Outcome": 80,
}
_NO_ADD_IN = (
    "The PIVOT_ functions have not answered. Allow editing and macros if asked; "
    "if this stays, choose Check my installation in the Start menu, or run: pivot-predict doctor"
)
_GUIDE = (
    (
        "How to use it",
        (
            ("When", "After installing or upgrading pivot-predict, Excel or LibreOffice."),
            (
                "Run it",
                "On the computer to be checked, open it from the Start menu, or make a new copy "
                "with pivot-predict new validation. A copy saved earlier may show old results.",
            ),
            ("Keep it", "Fill in the sign-off, then print the Validation sheet or save it as PDF."),
        ),
    ),
    (
        "What the result means",
        (
            (
                "PASS",
                f"All agree: text exactly, and numbers to 1 part in {1 / TOLERANCE:,.0f}.",
            ),
            ("FAIL", "A result differs, or the checks were changed. Do not use the functions."),
            (NOT_RUN, "The workbook has not been calculated, or the add-in is not working."),
            (
                "Its scope",
                "It shows that this installation calculates as designed. It does not show that "
                "a noise model suits your measurements, and it is not an audit trail.",
            ),
        ),
    ),
)


def validation(edition: Edition, rows: int | None) -> bytes:
    if rows is not None:
        raise UnreadableError("validation has one row for each check. Leave out the rows.")
    book = Book("validation", edition)
    sheet = book.sheet("Validation", list(_COLUMNS.values()))
    _add_verdict(sheet)
    _add_sign_off(sheet)
    for column, heading in enumerate(_COLUMNS):
        sheet.put(f"{xl_col_to_name(column)}{HEADING_ROW}", heading, styles.HEADING)
    sheet.xlsx.repeat_rows(HEADING_ROW - 1)
    for row, reference in enumerate(CHECKS, FIRST):
        _add_check(sheet, row, reference)
    sheet.colour_verdicts(f"F{FIRST}:F{LAST}", _OUTCOMES)
    _add_data(book)
    add_paths(book, cached=NOT_RUN)
    add_about(book, _TITLE, _GUIDE)
    return book.finish()


def _add_verdict(sheet: Sheet) -> None:
    book, count = sheet.book, len(CHECKS)
    book.names["results"] = sheet.reference(f"E{FIRST}:E{LAST}")
    book.names["outcomes"] = sheet.reference(f"F{FIRST}:F{LAST}")
    book.term("passed", 'COUNTIF({outcomes},"PASS")')
    book.term("formulas", "SUMPRODUCT(ISFORMULA({results})*ISFORMULA({outcomes}))")
    book.term("intact", f"IFERROR({{formulas}}={count},FALSE)")
    book.term("silent", f'{{version}}="{NOT_RUN}"')
    book.term("other_version", f"{{version}}<>{literal(__version__)}")
    sheet.heights(36, 22, 40, 10, 24, 10, 26, 26, 26, 10, 24)
    sheet.put("A1:F1", _TITLE, styles.TITLE)
    promise = "Every PIVOT_ function, calculated here and now, against an independent reference."
    sheet.put("A2:F2", promise, styles.SUBTITLE | {"valign": "top"})

    verdict = first_of(
        ("{silent}", literal(NOT_RUN)),
        ("OR(NOT({intact}),{other_version})", '"FAIL"'),
        (f"{{passed}}={count}", '"PASS"'),
        otherwise='"FAIL"',
    )
    big = styles.VERDICT | {"font_size": 18}
    sheet.formula("A3:B3", verdict, big, cached=NOT_RUN, name="verdict")
    sheet.colour_verdicts("A3:B3", _OUTCOMES)
    book.define("verdict")
    reason = first_of(
        ("{silent}", literal(_NO_ADD_IN)),
        (
            "{other_version}",
            literal(f"This workbook is for version {__version__}. Make a new copy."),
        ),
        ("NOT({intact})", literal("A check was deleted or typed over. Make a new copy.")),
        otherwise=f'{{passed}}&" of {count} checks agree with their reference."',
    )
    sheet.formula("C3:F3", reason, styles.LEFT | styles.WRAP, cached=_NO_ADD_IN)

    sheet.put("A5:B5", "Version of pivot-predict that answered", styles.LABEL)
    # TODAY makes the host ask again at every opening. Without it, a copy saved with PASS would
    # show PASS on a computer that has no add-in.
    version = f'IFERROR(IF(TODAY()>0,PIVOT_VERSION()),"{NOT_RUN}")'
    sheet.formula("C5:F5", version, styles.RESULT | styles.LEFT, cached=NOT_RUN, name="version")


def _add_sign_off(sheet: Sheet) -> None:
    labels = (
        "Computer, and version of Excel or LibreOffice",
        "Run by, and date",
        "Approved by, and date",
    )
    for row, label in enumerate(labels, 7):
        sheet.put(f"A{row}:B{row}", label, styles.LABEL)
        sheet.put(f"C{row}:F{row}", None, styles.INPUT | styles.LEFT | styles.AS_TYPED)


def _add_check(sheet: Sheet, row: int, reference: Reference) -> None:
    text, figure = styles.RESULT | styles.LEFT, styles.RESULT | styles.NUMBER
    if isinstance(reference.value, float):
        figure |= {"num_format": "0.000000000"}
    sheet.put(f"A{row}", row - HEADING_ROW, styles.RESULT | styles.CENTRE)
    sheet.put(f"B{row}", re.sub(",(?=[^ ])", ", ", reference.call), text | {"shrink": True})
    sheet.put(f"C{row}", reference.source, text | {"font_color": styles.GREY, "shrink": True})
    sheet.put(f"D{row}", reference.value, figure)
    # As an array formula, it means the same in Excel with and without dynamic arrays.
    sheet.formula(f"E{row}", reference.call, figure, cached=NOT_RUN, array=True)
    if isinstance(reference.value, str):
        agrees = f"EXACT(E{row},D{row})"
    else:
        agrees = f"ABS(E{row}-D{row})<={TOLERANCE:.0E}*ABS(D{row})"
    outcome = f'IF({{silent}},"{NOT_RUN}",IF(IFERROR({agrees},FALSE),"PASS","FAIL"))'
    sheet.formula(f"F{row}", outcome, styles.VERDICT, cached=NOT_RUN)


def _add_data(book: Book) -> None:
    sheet = book.sheet("Data", [110] * len(DATA))
    sheet.heights(36, 24)
    sheet.put("A1", "The ranges that the checks use", styles.TITLE)
    for column, (name, cells) in enumerate(DATA.items()):
        letter = xl_col_to_name(column)
        sheet.put(f"{letter}2", name, styles.HEADING)
        for row, cell in enumerate(cells, 3):
            sheet.put(f"{letter}{row}", cell, styles.RESULT | styles.NUMBER)
        book.xlsx.define_name(name, sheet.reference(f"{letter}3:{letter}{len(cells) + 2}"))
