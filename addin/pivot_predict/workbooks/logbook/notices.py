"""The line above the entries: where to start, or what needs attention in the log as a whole."""

from itertools import pairwise

import numpy as np

from pivot_predict.workbooks import styles
from pivot_predict.workbooks.book import Sheet
from pivot_predict.workbooks.formulas import first_of, literal, sentence
from pivot_predict.workbooks.logbook.content import Logbook, Results
from pivot_predict.workbooks.logbook.log_sheet import NOTICE_ROW
from pivot_predict.workbooks.table import Table
from pivot_predict.workbooks.workings import Column, Value

START = (
    "Type your first reading in cell {cell}, under Reading. The other cream cells, and all those "
    "on the Settings sheet, are optional."
)
_MOVE = "To move everything into a larger one, run: pivot-predict check THIS_FILE --out NEW_FILE"
OVERFLOW = "Readings past No. {rows} are not judged: this logbook is full. " + _MOVE
NEARLY_FULL = "This logbook ends at No. {rows}. " + _MOVE
UNJUDGED = (
    "The reading in row {row} has no formulas beside it. Copy the cells from Verdict to Note "
    "from another row."
)
BACKWARDS = (
    "The date of No. {entry} is before the one above it. Readings are judged in row order, so "
    "correct the date or sort by it."
)
CORRELATED = (
    "Each reading tends to follow the one before (autocorrelation), so the limits may be too "
    "narrow. Look for drift, a step, or repeats within one run."
)
LAST_ROWS = 10  # the logbook says that it is nearly full with fewer than this left
STRONG, FEWEST, STANDARD_ERRORS = 0.5, 20, 3  # a lag-1 correlation of z that raises the notice

LATEST_DATE = Column("dated", "IF(ISNUMBER({date:cell}),{date:cell},{dated:above})", -1e300)


def _first_backwards(content: Logbook) -> int:
    dated = [(x, row) for row, x in enumerate(content.date, 1) if isinstance(x, int | float)]
    return next((row for (before, _), (x, row) in pairwise(dated) if x < before), 0)


def _correlated(results: Results) -> bool:
    pairs = [pair for pair in pairwise(results["z"]) if "" not in pair]
    scores = sum(z != "" for z in results["z"])
    if scores < FEWEST or len(pairs) < 2:
        return False
    with np.errstate(invalid="ignore", divide="ignore"):
        correlation = np.corrcoef(np.array(pairs).T)[0, 1]
    return bool(correlation > max(STRONG, STANDARD_ERRORS / np.sqrt(scores)))


def _notices(table: Table, content: Logbook, results: Results) -> str:
    backwards = _first_backwards(content)
    raised = [
        (content.entries > table.rows - LAST_ROWS, NEARLY_FULL.format(rows=table.rows)),
        (backwards, BACKWARDS.format(entry=backwards)),
        (_correlated(results), CORRELATED),
    ]
    return " ".join(text for holds, text in raised if holds)


def notice_values(table: Table, content: Logbook, results: Results) -> list[Value]:
    # Spare rows stay out of these ranges, so that LibreOffice need not calculate them.
    scores = "COUNT(INDEX({z:all},1):INDEX({z:all},{last}+1))"
    pairs = "INDEX({z:all},1):INDEX({z:all},{last}-1),INDEX({z:all},2):INDEX({z:all},{last})"
    correlated = f"""IF({scores}<{FEWEST},FALSE,
        IFERROR(CORREL({pairs}),0)>MAX({STRONG},{STANDARD_ERRORS}/SQRT({scores})))"""
    raised = [
        (f"{{last}}>{table.rows - LAST_ROWS}", literal(NEARLY_FULL.format(rows=table.rows))),
        ("{unjudged}>0", sentence(UNJUDGED, row="({unjudged}+{heading_row})")),
        ("{backwards}>0", sentence(BACKWARDS, entry="{backwards}")),
        (correlated, literal(CORRELATED)),
    ]
    joined = "&".join(f'IF({holds},{text}&" ","")' for holds, text in raised)
    overflow = literal(OVERFLOW.format(rows=table.rows))
    return [
        Value("backwards", "IFERROR(MATCH(1,--({dated:later}<{dated:earlier}),0)+1,0)", array=True),
        Value("alarm", first_of(("{overflow}>0", overflow), otherwise="{failure}")),
        Value("notices", f"TRIM({joined})", _notices(table, content, results)),
    ]


def write_notice(sheet: Sheet, table: Table, content: Logbook, results: Results) -> None:
    at, letter = f"A{NOTICE_ROW}:{table.letter('note')}{NOTICE_ROW}", table.letter("reading")
    formula = first_of(
        ('{alarm}<>""', "{alarm}"),
        ('{notices}<>""', "{notices}"),
        ("{last}=0", sentence(START, cell=f'"{letter}"&({{heading_row}}+1)')),
    )
    start = "" if content.entries else START.format(cell=f"{letter}{table.top + 1}")
    style = styles.LEFT | styles.WRAP | {"bold": True, "font_color": styles.BLUE}
    sheet.formula(at, formula, style, cached=_notices(table, content, results) or start)
    sheet.highlight(at, '{alarm}<>""', styles.REFUSAL)
    sheet.highlight(at, '{notices}<>""', styles.NOTICE)
    sheet.heights(36, first=NOTICE_ROW)
