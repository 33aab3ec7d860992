"""From a file to the one table in it that holds the log."""

from pathlib import Path

from pivot_predict.files import limits
from pivot_predict.files.columns import SeveralColumnsError, choose_columns
from pivot_predict.files.contents import Kind
from pivot_predict.files.delimited import read_delimited
from pivot_predict.files.headings import columns_named, role_of
from pivot_predict.files.layout import find_table
from pivot_predict.files.margins import find_margins
from pivot_predict.files.request import Request
from pivot_predict.files.sheet import Sheet, text_of
from pivot_predict.files.table import Table
from pivot_predict.files.workbook import Workbook
from pivot_predict.stats.errors import DomainError, PivotError, TooFewError, UnreadableError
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


def sheet_in_text(data: bytes, request: Request) -> Sheet:
    if request.sheet is not None:
        raise UnreadableError("It is a text file, which has no sheets. Leave out --sheet.")
    return read_delimited(data, request.encoding, request.separator)


def table_in_workbook(workbook: Workbook, request: Request) -> Table:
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
    if len(tables) == 1:
        return tables[0]
    promise = [_promise(table, request) for table in tables]
    best = [table for table, each in zip(tables, promise, strict=True) if each == max(promise)]
    if len(best) > 1 and max(promise):
        raise UnreadableError(
            f"Sheets {', '.join(quoted(table.sheet.name) for table in best)} each hold readings. "
            f'Choose one with --sheet, such as --sheet "{best[0].sheet.name}".'
        )
    return best[0]


def _promise(table: Table, request: Request) -> int:
    """How much a sheet's table looks like a log, and not like a cover page."""
    try:
        chosen = choose_columns(
            table, request, [table.column("--by", name) for name in request.keys]
        )
    except SeveralColumnsError:
        return 2
    except PivotError:
        return 0
    if not table.kinds[chosen["reading"]][Kind.NUMBER]:
        return 0
    size = len(table.rows) - len(find_margins(table, chosen))  # a sheet of limits has no entries
    familiar = "reading" in request.named or role_of(table.heading(chosen["reading"])) == "reading"
    return 2 if "date" in chosen or (size >= (3 if familiar else 10)) else 1


def table_on(sheet: Sheet, request: Request) -> Table:
    if table := find_table(sheet, request.named.get("reading"), request.heading_row):
        return table
    subject = f"Sheet {quoted(sheet.name)}" if sheet.name else "It"
    filled = (texts for row in sheet.rows if (texts := list(filter(None, map(text_of, row)))))
    start = f"It starts with {quoted(' '.join(first))}." if (first := next(filled, None)) else ""
    raise TooFewError(f"{subject} holds no numeric reading. {start or 'It is empty.'}")
