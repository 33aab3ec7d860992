"""Which log and which run each entry belongs to. See `stats/log/rows.py`."""

from pivot_predict.stats.log.rows import LONGEST_PAUSE
from pivot_predict.stats.verdicts import FAILING, NEXT
from pivot_predict.workbooks.book import Book
from pivot_predict.workbooks.formulas import first_of, in_one_pass
from pivot_predict.workbooks.logbook.record import among
from pivot_predict.workbooks.rules.order import ENTRIES, first_like, label
from pivot_predict.workbooks.rules.terms import of_entry
from pivot_predict.workbooks.table import count_of
from pivot_predict.workbooks.workings import Column, Value, add_columns

LATEST = 9_000_000  # a date by which every Limits row has come into force
_NEAR = 250  # entries, within which a bench mostly comes back to a log
ACCEPTED, REJECTED = "accepted", "REJECTED"


def typed_label(name: str) -> Column:
    cell = f"{{{name}:cell}}"
    return Column(f"{name}_label", f'IF(ISBLANK({cell}),"",{label(cell)})')


def _next_of_log(rows: int) -> str:
    """The log's next entry, or 0.

    LibreOffice takes time as the square of the rows to find what a change affects, if each row
    names a range of its own, or gives one to MATCH. So the ranges are cut from the whole column,
    and the rows just ahead are searched as an array.
    """

    def ahead(last: str) -> str:
        return f"{of_entry('log', '{entry_number}+1')}:{of_entry('log', last)}"

    near = f"SUMPRODUCT(MATCH({{log}},{ahead(f'MIN({rows},{{entry_number}}+{_NEAR})')}+0,0))"
    far = f"IFERROR({{entry}}+MATCH({{log}},{ahead(str(rows))},0),0)"
    return f"IF({{log:below}}={{log}},{{entry}}+1,IFERROR({{entry}}+{near},{far}))"


def _log_columns(rows: int) -> list[Column]:
    """A blank analyte continues the one above, with its level unless another is given.

    Keys start with a bar, so that MATCH takes none for a number, and finds an empty one.
    """
    return [
        *map(typed_label, ("analyte", "level", "lot")),
        Column(
            "analyte_key", 'IF({analyte_label}="",{analyte_key:above},"|"&{analyte_label})', "|"
        ),
        Column(
            "level_key",
            'IF({analyte_label}&{level_label}="",{level_key:above},"|"&{level_label})',
            "|",
        ),
        Column("log_key", "{analyte_key}&{level_key}"),
        Column("first_of_log", first_like("log_key", "first_of_log")),
        Column("first_of_analyte", "MATCH({analyte_key},{analyte_key:all},0)"),
        Column("logs_so_far", "{logs_so_far:above}+({first_of_log}={entry})", 0),
        Column("log", "INDEX({logs_so_far:all},{first_of_log})"),
        Column("entry_number", "{entry}"),
        Column("next_of_log", _next_of_log(rows)),
    ]


def _run_columns() -> list[Column]:
    """A run is a label on one day, or else a day. A labelled run may go on past midnight."""
    goes_on = f"""IF(OR({{run_label}}="",{{run_label}}<>{{run_label:above}},{{taken:above}}=""),
        FALSE,ABS({{taken}}-{{taken:above}})<{LONGEST_PAUSE})"""
    return [
        typed_label("run"),
        Column("taken", 'IF(ISNUMBER({date:cell}),{date:cell},"")'),
        Column("last_taken", 'IF({taken}="",{last_taken:above},{taken})', LATEST),
        Column("run_day", f'IF({{taken}}="","",IF({goes_on},{{run_day:above}},INT({{taken}})))'),
        Column("batch_key", '{run_label}&"|"&{run_day}'),
        Column("batch", first_like("batch_key", "batch")),
        Column("run_number", f'IF({{batch_key}}="|","",{{batch}}*{ENTRIES}+{{first_of_analyte}})'),
    ]


def add_labels(book: Book, rows: int, *, lazy: bool) -> list[Value]:
    add_columns(book, "Labels", [*_log_columns(rows), *_run_columns()], rows, lazy=lazy)
    return [
        Value("logs", f"INDEX({{logs_so_far:all}},{rows})"),
        count_of("labels_typed", "analyte", "level", "lot"),
        count_of("dates_typed", "date", "run"),
    ]


def add_acceptance(book: Book, rows: int, *, lazy: bool) -> None:
    """Whether each entry's run stands, over all its levels.

    The failed runs are gathered into a short list, so that no entry searches a whole column.
    """
    run, verdict, count = (
        of_entry("run_number"),
        of_entry("judged"),
        f"INDEX({{failures:all}},{rows})",
    )
    nth = "IFERROR(MATCH({entry}-0.5,{failures:all},1),0)+1"
    book.names["failed_runs"] = (
        f"INDEX({{failed_run:all}},1):{of_entry('failed_run', f'MAX(1,{count})')}"
    )
    acceptance = first_of(
        (among(verdict, ("", NEXT)), '""'),
        ("{failures}>{failures:above}", f'"{REJECTED}"'),
        (f'{run}=""', f'"{ACCEPTED}"'),
        ("ISNUMBER(MATCH(" + run + ",{failed_list},0))", f'"{REJECTED}"'),
        otherwise=f'"{ACCEPTED}"',
    )
    failures = f"{{failures:above}}+{among(verdict, FAILING)}"
    columns = [
        Column("failures", in_one_pass(failures, "{last}+{labels_typed}"), 0),
        Column("failed_run", f'IF({{entry}}>{count},"",{of_entry("run_number", nth)})'),
        Column("acceptance", acceptance),
    ]
    add_columns(book, "Runs", columns, rows, lazy=lazy)
    book.names["failed_list"] = book.define("failed_runs")  # so that the column can be shared
