"""The process that reads a workbook for workbook.py.

A tiny workbook with one far-away cell asks the reading library for gigabytes, and a damaged one
can abort it. In a process of its own, it can be stopped and the cause reported.
"""

import io
import os
import pickle
import sys
import threading
import time
from typing import Any

import psutil
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from pivot_predict.files import limits
from pivot_predict.files.unsaved import misread_cells

_busy_since: float | None = None


def _watch(memory: int) -> None:
    process = psutil.Process()
    while process.memory_info().rss < memory:
        if (since := _busy_since) and time.monotonic() - since > limits.WORKBOOK_SECONDS:
            os._exit(limits.OUT_OF_TIME)
        time.sleep(0.01)
    os._exit(limits.OUT_OF_MEMORY)


def _rows(workbook: CalamineWorkbook, name: str, data: bytes) -> list[Any]:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    misread = {(row, column): cell for row, column, cell in misread_cells(data, name)}
    height, width = (max(each) + 1 for each in zip(sheet.end or (0, 0), *misread, strict=True))
    if height * width > limits.CELLS:
        raise MemoryError
    rows: list[Any] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (
        index,
        column,
    ), cell in misread.items():  # the library leaves out those beyond the last value
        rows.extend([] for _ in range(len(rows), index + 1))
        rows[index] += [""] * (width - len(rows[index]))
        rows[index][column] = cell
    for row in rows:
        if CellError in map(type, row):
            row[:] = (cell.value if isinstance(cell, CellError) else cell for cell in row)
    return rows


def _serve() -> None:
    """Answer a workbook's bytes with its sheets, and then each sheet's name with its rows."""
    global _busy_since
    threading.Thread(target=_watch, args=[int(sys.argv[1])], daemon=True).start()
    workbook, data, answer = None, b"", object()
    while True:
        request = pickle.load(sys.stdin.buffer)
        _busy_since = time.monotonic()
        try:
            if workbook is None:
                workbook = CalamineWorkbook.from_filelike(io.BytesIO(data := request))
                answer = {
                    sheet.name: sheet.visible == SheetVisibleEnum.Visible
                    for sheet in workbook.sheets_metadata
                    if sheet.typ == SheetTypeEnum.WorkSheet
                }
            else:
                answer = _rows(workbook, request, data)
        except MemoryError:
            os._exit(limits.OUT_OF_MEMORY)
        except CalamineError as error:
            if "limit exceeded" in str(error):
                os._exit(limits.OUT_OF_MEMORY)
            answer = str(error)
        _busy_since = None
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
