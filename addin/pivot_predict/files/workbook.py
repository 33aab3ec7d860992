"""Workbooks: .xlsx, .xlsm, .xlsb, .xls and .ods, whatever the file is called."""

import datetime
import io
import pickle
import subprocess
import sys
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from operator import sub
from typing import Any, Self

from pivot_predict.cells.values import plain
from pivot_predict.files import limits
from pivot_predict.files.sheet import FileSheet, Row
from pivot_predict.stats.errors import DomainError, UnreadableError
from pivot_predict.stats.numerals import quoted

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_SAVE_AGAIN = "Copy it again, or open it in a spreadsheet and save it as .xlsx with no password."


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _COMPOUND_FILE))


class Workbook(Mapping[str, list[Row]]):
    """Each sheet's plain cells by its name, read when first asked for. Use it in `with`."""

    def __init__(self, data: bytes) -> None:
        self._memory = limits.workbook_memory(_unpacked_size(data))
        self._data = data
        self._saved: dict[str, list[list[Any]]] = {}

    def __enter__(self) -> Self:
        self._reader = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.workbook_reader", str(self._memory)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        try:
            self._visibility: dict[str, bool] = self._ask(self._data, "The workbook")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError), self._reader:
            self._reader.kill()

    def __iter__(self) -> Iterator[str]:
        return iter(self._visibility)

    def __len__(self) -> int:
        return len(self._visibility)

    def __contains__(self, name: object) -> bool:
        return name in self._visibility

    def __getitem__(self, name: str) -> list[Row]:
        return [[plain(cell) for cell in row] for row in self._as_saved(name)]

    @property
    def visible(self) -> list[str]:
        return [name for name, visible in self._visibility.items() if visible]

    def sheet(self, name: str) -> FileSheet:
        """With dates as text, so that a reading that Excel made into a date is not a number."""
        saved = self._as_saved(name)
        filled = [index for index, row in enumerate(saved) if row.count("") < len(row)]
        gap = max(map(sub, filled[1:], filled), default=1) - 1
        advice = f"{limits.STRAY_CELL} Delete its row."
        limits.check_count(
            f"Sheet {quoted(name)}", gap, limits.EMPTY_ROWS, "empty rows between two cells", advice
        )
        kept = {float, str, bool}
        rows: list[Row] = [
            [cell if type(cell) in kept else _converted(cell) for cell in row] for row in saved
        ]
        return FileSheet(rows, name)

    def _as_saved(self, name: str) -> list[list[Any]]:
        if name not in self:
            raise KeyError(name)
        if name not in self._saved:
            self._saved[name] = self._ask(name, f"Sheet {quoted(name)}")
        return self._saved[name]

    def _ask(self, request: bytes | str, subject: str) -> Any:
        requests, answers = self._reader.stdin, self._reader.stdout
        assert requests is not None
        assert answers is not None
        try:
            pickle.dump(request, requests)
            requests.flush()
            answer = pickle.load(answers)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise _failure(subject, self._reader.wait(), self._memory) from None
        if isinstance(answer, str):
            raise UnreadableError(
                f"{subject} is damaged, locked with a password or not a spreadsheet ({answer}). "
                + _SAVE_AGAIN
            )
        return answer


def _converted(cell: int | datetime.date | datetime.time | datetime.timedelta) -> float | str:
    return float(cell) if isinstance(cell, int) else str(cell)


def _unpacked_size(data: bytes) -> int:
    if data.startswith(_COMPOUND_FILE):
        if _ENCRYPTED in data:
            raise UnreadableError(
                "The workbook is encrypted. Open it and save a copy with no password."
            )
        return len(data)
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise UnreadableError(
            f"The workbook is truncated or damaged, as after a broken download. {_SAVE_AGAIN}"
        ) from error
    unpacked = sum(part.file_size for part in parts)
    limit = limits.UNPACKED_BYTES // limits.MEGABYTE
    limits.check_count("The workbook", unpacked // limits.MEGABYTE, limit, "MB when unpacked")
    return unpacked


def _failure(subject: str, status: int, memory: int) -> DomainError:
    if status == limits.OUT_OF_TIME:
        return DomainError(
            f"{subject} takes more than the limit of {limits.WORKBOOK_SECONDS} seconds to read. "
            + limits.SMALLER
        )
    too_large = (
        f"spans more than the limit of {limits.CELLS:,} cells or "
        f"{memory // limits.MEGABYTE:,} MB of memory"
    )
    cause = too_large if status == limits.OUT_OF_MEMORY else f"is damaged, or {too_large}"
    return DomainError(f"{subject} {cause}. {limits.STRAY_CELL} {limits.SMALLER}")
