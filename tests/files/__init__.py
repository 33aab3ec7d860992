"""Files made on the spot, and what is read from them."""

import io
import textwrap

import xlsxwriter

from pivot_predict.cli.logs import read_logs
from pivot_predict.files.reading import sheet_in_text, table_in_workbook, table_on
from pivot_predict.files.request import Request
from pivot_predict.files.workbook import Workbook, is_workbook


def logs_and_notices(content, column=None, named=None, **options):
    """From text (which may be indented) or bytes."""
    if isinstance(content, str):
        content = textwrap.dedent(content.removeprefix("\n")).encode()
    request = Request(named=(named or {}) | ({"reading": column} if column else {}), **options)
    if not is_workbook(content):
        return read_logs(table_on(sheet_in_text(content, request), request), request)
    with Workbook(content) as workbook:
        return read_logs(table_in_workbook(workbook, request), request)


def read(content, column=None, named=None, **options):
    logs, _ = logs_and_notices(content, column, named, **options)
    return logs[()]


def readings(content, column=None, **options):
    cells = read(content, column, **options).entries["reading"]
    return [cell for cell in cells if cell is not None]


def notices(content, column=None, **options):
    return " ".join(logs_and_notices(content, column, **options)[1])


def xlsx(hidden=(), **sheets):
    """A workbook from rows by sheet name. Text that starts with # is a real error cell."""
    file = io.BytesIO()
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(file, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                for column, cell in enumerate(row):
                    if str(cell).startswith("#"):
                        sheet.write_formula(number, column, "=1/0", None, cell)
                    else:
                        sheet.write(number, column, cell)
            if name in hidden:
                sheet.hide()
    return file.getvalue()
