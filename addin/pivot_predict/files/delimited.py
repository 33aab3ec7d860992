"""CSV and other delimited text."""

import csv
import io
import locale
import re
from itertools import islice, pairwise

import chardet

from pivot_predict.files import limits
from pivot_predict.files.contents import Kind, kind_of
from pivot_predict.files.sheet import Row, Sheet
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import quoted

# A log has too few letters to tell all encodings apart, so only those that labs use compete.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = ("cp1250", "cp1251", "cp1252", "cp932", "gb18030")
_SEPARATORS = ",;\t|"
_NAMED = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "none": ""}
_DECLARED = re.compile(r'"?sep=(.)', re.IGNORECASE)
_NOT_A_TABLE = re.compile(r"\s*(?:<(?:\?xml|!doctype|html|table)|%PDF|\{\\rtf|\[?\s*\{\s*\")", re.I)
_SAMPLE_LINES = 200
_SNIFFED_CHARACTERS = 4000


def read_delimited(data: bytes, encoding: str | None, separator: str | None) -> Sheet:
    text = _decoded(data, encoding)
    lines = io.StringIO(text, newline=None)
    sample = [line.rstrip("\n")[:_SNIFFED_CHARACTERS] for line in islice(lines, _SAMPLE_LINES)]
    separator = _separator(sample) if separator is None else _NAMED.get(separator, separator)
    if len(separator) > 1:
        raise UnreadableError(
            f"--separator is {quoted(separator)}, but must be one character or one of "
            f"{', '.join(_NAMED)}."
        )
    line_count = max(text.count("\n"), text.count("\r"))
    limits.check_count("The file", line_count, limits.ROWS, "rows")
    if separator.strip(" "):
        limits.check_count("The file", text.count(separator) + line_count, limits.CELLS, "cells")
    lines.seek(0)
    return Sheet(_rows(lines, separator), separator=separator)


def _decoded(data: bytes, encoding: str | None) -> str:
    candidates = (*_ENCODINGS, *_CODE_PAGES, locale.getencoding())
    encoding = encoding or chardet.detect(
        data, max_bytes=len(data), include_encodings=candidates
    ).get("encoding")
    if not encoding:
        raise UnreadableError("It is neither text nor a workbook. Save the log as CSV or .xlsx.")
    try:
        text = data.decode(encoding).removeprefix("\ufeff").rstrip("\x1a")
    except (LookupError, UnicodeError) as error:
        raise UnreadableError(
            f"It cannot be read as {encoding} text ({error}). "
            "Name its encoding with --encoding, such as --encoding cp1252."
        ) from error
    if _NOT_A_TABLE.match(text):
        raise UnreadableError(
            f"It starts with {quoted(text.strip().splitlines()[0])}, so it is a document and not "
            "a table. Open it in a spreadsheet, and save it as CSV or .xlsx."
        )
    return text


def _separator(sample: list[str]) -> str:
    lines = [line for line in sample if line.strip()]
    if lines and (declared := _DECLARED.match(lines[0])):
        return declared[1]
    if _one_column(lines):
        return ""
    # The later lines are the table's own, and the earlier ones may be a preamble.
    text = "\n".join(lines)[-_SNIFFED_CHARACTERS:]
    text = text.partition("\n")[2] if len(text) == _SNIFFED_CHARACTERS and "\n" in text else text
    present = [separator for separator in _SEPARATORS if separator in text]
    if len(present) > 1:
        import clevercsv  # slow to load, and needed only when there is a choice

        dialect = clevercsv.Detector().detect(text, delimiters=present)
        if not (dialect and dialect.delimiter):
            raise UnreadableError("Its separator is not clear. Name it with --separator.")
        return dialect.delimiter
    return present[0] if present else " "


def _one_column(lines: list[str]) -> bool:
    """Whether the lines are single readings, so that "10,2" is 10.2 and not 10 and 2."""
    kinds = [kind_of(line) for line in lines]
    numbers = [line for line, kind in zip(lines, kinds, strict=True) if kind is Kind.NUMBER]
    if 2 * len(numbers) < len(lines) - kinds.count(Kind.GAP) - 3 or not numbers:
        return False
    heading = lines[: kinds.index(Kind.NUMBER)][-1:]
    if any(re.search(r"[;\t|]|,(?! )", line) for line in heading) or "\t" in "".join(numbers):
        return False
    if not all(re.fullmatch(r"\s*\d+,.*", line) for line in numbers):
        return True
    counts = [int(line.partition(",")[0]) for line in numbers]
    return len(counts) < 3 or any(later != earlier + 1 for earlier, later in pairwise(counts))


def _rows(lines: io.StringIO, separator: str) -> list[Row]:
    if separator == " ":
        lines = io.StringIO("".join(line.strip() + "\n" for line in lines))
    reader = csv.reader(lines, delimiter=separator or "\x1f", skipinitialspace=True)
    try:
        rows: list[Row] = list(reader)  # type: ignore[arg-type]
    except csv.Error as error:
        raise UnreadableError(
            f"Line {reader.line_num} cannot be read ({error}). Look for an unclosed quotation mark."
        ) from error
    limits.check_count("A row", max(map(len, rows), default=0), limits.COLUMNS, "cells")
    if reader.line_num > len(rows):
        _refuse_swallowed_rows(rows, separator)
    return rows


def _refuse_swallowed_rows(rows: list[Row], separator: str) -> None:
    """A cell may hold line breaks, but a stray quotation mark turns whole rows into one cell."""
    width = sorted(map(len, rows))[len(rows) // 2]
    for number, row in enumerate(rows, 1):
        for cell in row:
            if isinstance(cell, str) and "\n" in cell:
                parts = cell.partition("\n")[2].replace(separator or "\n", "\n").split("\n")
                has_values = any(kind_of(part) in (Kind.NUMBER, Kind.DATE) for part in parts)
                if has_values and cell.count(separator) >= width - 1:
                    raise UnreadableError(
                        f"Row {number} opens a quotation mark that takes in the rows below it: "
                        f"{quoted(cell)}. Close or remove it."
                    )
