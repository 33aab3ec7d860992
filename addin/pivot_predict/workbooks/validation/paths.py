"""Checks of the ways between a cell and Python on which versions of Excel are known to differ."""

from xlsxwriter.utility import xl_col_to_name

from pivot_predict.stats.log import notes
from pivot_predict.stats.log.result import COLUMNS
from pivot_predict.workbooks import styles
from pivot_predict.workbooks.book import Book
from pivot_predict.workbooks.validation.references import Reference

_READINGS = 9.8, 9.96, 10.44, 10.26, 10.31
# The longest note that a short log has been found to give.
LONGEST_NOTE = f"{notes.RULE_4_1S} {notes.REVIEWED}"
# A triangle on ±2, in so many points that its noise text is over 255 characters.
TRIANGLE = {step / 10: 20 - abs(step) for step in range(-20, 21)}

PATHS = (
    Reference(
        "PIVOT_NEXT(whole_column,0.975,0.1)",
        10.3687032972,
        "A whole column: mean + z(0.975) × 0.1 × √(1 + 1/5)",
    ),
    Reference(
        "INDEX(log_in_cells,2,7)",
        1.1313708499,
        "A result of many cells: (9.96 − 9.8) / (0.1 × √2)",
    ),
    Reference(
        "LEN(INDEX(log_in_cells,5,9))", len(LONGEST_NOTE), "The longest note arrives with no cut"
    ),
    Reference(
        "PIVOT_ERROR(0,PIVOT_NOISE_TABLE(long_errors,long_densities),0.975)",
        1.5527864045,
        "Noise text over 255 characters, a triangle: 2 − √(8 × 0.025)",
    ),
)


def add_paths(book: Book, cached: str) -> None:
    """A sheet of its own, since a whole column may hold nothing but its heading and readings."""
    sheet = book.sheet("Paths", [110, *[100] * 8, 380, 20, 110, 110])
    sheet.heights(24, *[56] * len(_READINGS))
    figure = styles.RESULT | styles.NUMBER
    for column, heading in enumerate(COLUMNS, 1):
        sheet.put(f"{xl_col_to_name(column)}1", heading, styles.HEADING)
    ranges = {
        "whole_column": ("A", _READINGS),
        "long_errors": ("L", TRIANGLE),
        "long_densities": ("M", TRIANGLE.values()),
    }
    for name, (letter, values) in ranges.items():
        sheet.put(f"{letter}1", name, styles.HEADING)
        for row, value in enumerate(values, 2):
            sheet.put(f"{letter}{row}", value, figure)
        cells = "$A:$A" if letter == "A" else f"${letter}$2:${letter}${len(values) + 1}"
        book.xlsx.define_name(name, f"{sheet.name}!{cells}")

    last = len(_READINGS) + 1
    log = f'PIVOT_LOG(A2:A{last},0.1,{{"rules","westgard"}})'
    look = book.format(styles.CALCULATED | figure | styles.WRAP)
    sheet.xlsx.write_array_formula(f"B2:J{last}", log, look, cached)
    book.xlsx.define_name("log_in_cells", sheet.reference(f"B2:J{last}"))
