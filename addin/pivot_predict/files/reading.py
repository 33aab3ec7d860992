"""From a file to the one table in it that holds the log."""

from pathlib import Path

from pivot_predict.files import limits
from pivot_predict.files.columns import dated_columns, measured_columns
from pivot_predict.files.delimited import read_delimited
from pivot_predict.files.headings import columns_named, role_of
from pivot_predict.files.layout import find_table
from pivot_predict.files.non_entries import find_non_entries
from pivot_predict.files.request import NONE, Request
from pivot_predict.files.sheet import FileSheet, text_of
from pivot_predict.files.table import DataTable
from pivot_predict.files.workbook import Workbook
from pivot_predict.stats.errors import DomainError, TooFewError, UnreadableError
from pivot_predict.stats.numerals import quoted


def read_bytes(path: Path) -> bytes:
    if path.is_dir():
        raise UnreadableError("It is a folder. Name a file in it.")
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        advice = " If it is open in another program, close it there." * path.exists()
        raise UnreadableError(f"It cannot be opened: {error.strerror}.{advice}") from error
    if len(data) > limits.FILE_BYTES:
        raise DomainError(
            f"It is larger than the limit of {limits.FILE_BYTES // limits.MEGABYTE} MB. "
            + limits.SMALLER
        )
    if not data:
        raise TooFewError("It is empty. Save or export it again.")
    return data


def sheet_in_text(data: bytes, request: Request) -> FileSheet:
    if request.sheet is not None:
        raise UnreadableError("It is a text file, which has no sheets. Leave out --sheet.")
    return read_delimited(data, request.encoding, request.separator)


def table_in_workbook(workbook: Workbook, request: Request) -> DataTable:
    """The table on the sheet that was named, or on the only sheet that holds a log."""
    names = list(workbook)
    if request.sheet is not None:
        if not (found := columns_named(request.sheet, names)):
            raise UnreadableError(
                f"--sheet is {quoted(request.sheet)}, but the sheets are "
                f"{', '.join(map(quoted, names))}."
            )
        return table_on(workbook.sheet(names[found[0]]), request)
    sheets = [workbook.sheet(name) for name in workbook.visible]
    if len(sheets) == 1:
        return table_on(sheets[0], request)
    wanted = request.named.get("reading")
    tables = [table for each in sheets if (table := find_table(each, wanted, request.heading_row))]
    if not tables:
        raise TooFewError("No visible sheet holds a numeric reading.")
    ranks = [_rank(table, request) for table in tables]
    best = [table for table, rank in zip(tables, ranks, strict=True) if rank == max(ranks)]
    if len(best) > 1:
        raise UnreadableError(
            f"Sheets {', '.join(quoted(table.sheet.name) for table in best)} each hold readings. "
            f'Choose one with --sheet, such as --sheet "{best[0].sheet.name}".'
        )
    return best[0]


def _rank(table: DataTable, request: Request) -> tuple[bool, bool]:
    """Whether a table has the columns asked for, and is a log and not a cover page or limits."""
    names = [name for name in (*request.named.values(), *request.keys) if name.casefold() != NONE]
    is_log = False
    if measured := measured_columns(table):
        entries = len(table.rows) - len(find_non_entries(table, {"reading": measured[0]}))
        is_familiar = "reading" in request.named or "reading" in map(role_of, table.headings)
        is_dated = bool(dated_columns(table, range(table.width))[0])
        is_log = is_dated or entries >= (3 if is_familiar else 10)
    return all(columns_named(name, table.headings) for name in names), is_log


def table_on(sheet: FileSheet, request: Request) -> DataTable:
    if table := find_table(sheet, request.named.get("reading"), request.heading_row):
        return table
    subject = f"Sheet {quoted(sheet.name)}" if sheet.name else "It"
    filled = (texts for row in sheet.rows if (texts := list(filter(None, map(text_of, row)))))
    start = f"It starts with {quoted(' '.join(first))}." if (first := next(filled, None)) else ""
    raise TooFewError(f"{subject} holds no numeric reading. {start or 'It is empty.'}")
