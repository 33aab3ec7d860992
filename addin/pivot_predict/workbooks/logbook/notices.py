"""The line above the entries: where to start, or what needs attention in the log as a whole."""

from itertools import pairwise

import numpy as np

from pivot_predict.workbooks.book import Sheet
from pivot_predict.workbooks.formulas import first_of, literal, sentence
from pivot_predict.workbooks.logbook.content import Logbook, Results
from pivot_predict.workbooks.logbook.log_sheet import NOTICE_ROW
from pivot_predict.workbooks.notice import UNJUDGED_CASE, write_notice
from pivot_predict.workbooks.table import Table
from pivot_predict.workbooks.workings import Column, Value

START = (
    "Type your first reading in cell {cell}, under Reading. The other cream cells, and all those "
    "on the Settings sheet, are optional."
)
_MOVE = "To move everything into a larger one, run: pivot-predict check THIS_FILE --out NEW_FILE"
OVERFLOW = "Readings past No. {rows} are not judged: this logbook is full. " + _MOVE
NEARLY_FULL = "This logbook ends at No. {rows}. " + _MOVE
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
        UNJUDGED_CASE,
        ("{backwards}>0", sentence(BACKWARDS, entry="{backwards}")),
        (correlated, literal(CORRELATED)),
    ]
    joined = "&".join(f'IF({holds},{text}&" ","")' for holds, text in raised)
    start = sentence(START, cell=f'"{table.letter("reading")}"&({{heading_row}}+1)')
    overflow = literal(OVERFLOW.format(rows=table.rows))
    return [
        Value("backwards", "IFERROR(MATCH(1,--({dated:later}<{dated:earlier}),0)+1,0)", array=True),
        Value("alarm", first_of(("{overflow}>0", overflow), otherwise="{failure}")),
        Value("notice", f"TRIM({joined})", _notices(table, content, results)),
        Value("hint", first_of(("{last}=0", start))),
        table.unjudged("reading"),
    ]


def write_notices(sheet: Sheet, table: Table, content: Logbook, results: Results) -> None:
    start = (
        "" if content.entries else START.format(cell=f"{table.letter('reading')}{table.top + 1}")
    )
    at = f"A{NOTICE_ROW}:{table.letter('note')}{NOTICE_ROW}"
    write_notice(sheet, at, _notices(table, content, results) or start)
    sheet.heights(36, first=NOTICE_ROW)
