"""CSV and other delimited text."""

import csv
import locale
import re
import sys
from itertools import pairwise, repeat
from operator import add

import chardet

from pivot_predict.files import limits
from pivot_predict.files.contents import Content, kind_of
from pivot_predict.files.sheet import FileSheet, Row
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import quoted

# A log has too few letters to tell all encodings apart, so only those that labs use compete.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1251", "cp1252", "cp932", locale.getencoding()),
)
_SEPARATORS = ";\t|,"  # the comma loses a tie, since it may be a decimal mark
_NAMED = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "none": ""}
_DECLARED = re.compile(r'"?sep=(.)', re.IGNORECASE)
_NOT_A_TABLE = re.compile(r"\s*(?:<(?:\?xml|!doctype|html|table)|%PDF|\{\\rtf|\[?\s*\{\s*\")", re.I)
_CELLS = re.compile(r"[,;\t|]|\d +[-+]?\d")
_SIGN_APART = re.compile(r"(?<!\S)([-+−<>]) (?=[.,]?\d)")
_SAMPLE_LINES, _SNIFFED_LINES, _SNIFFED_CHARACTERS = 200, 30, 2000


def read_delimited(data: bytes, encoding: str | None, separator: str | None) -> FileSheet:
    text = _decoded(data, encoding)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    line_count = text.count("\n")
    limits.check_count("The file", line_count, limits.ROWS, "rows")
    lines = text.removesuffix("\n").split("\n")
    sample = [line[:_SNIFFED_CHARACTERS] for line in lines[:_SAMPLE_LINES]]
    separator = _separator(sample) if separator is None else _NAMED.get(separator, separator)
    if len(separator) > 1:
        raise UnreadableError(
            f"--separator is {quoted(separator)}, but must be one character or one of "
            f"{', '.join(_NAMED)}."
        )
    if separator == " ":
        text = re.sub(" +", " ", text).replace(" \n", "\n")
        if not re.search(r"(?i)\b(?:sign|qual\w*|flag|prefix)\b", sample[0]):
            text = _SIGN_APART.sub(r"\1", text)  # as a balance prints it
        lines = text.split("\n")
    cell_count = line_count + (text.count(separator) if separator else 0)
    limits.check_count("The file", cell_count, limits.CELLS, "cells")
    return FileSheet(_rows(lines, separator), separator=separator)


def _decoded(data: bytes, encoding: str | None) -> str:
    encoding = encoding or chardet.detect(
        data, max_bytes=len(data), include_encodings=_ENCODINGS, no_match_encoding=None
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
    # The right separator leaves the most text standing as numbers and dates.
    text = "\n".join(lines[-_SNIFFED_LINES:])
    scores = {each: _in_values(text, each) for each in _SEPARATORS if each in text}
    best = max(scores, key=scores.__getitem__, default=" ")
    only_decimal_commas = [*scores] == [","] and " " in text and not re.search(r"\D,|,\D", text)
    may_be_spaced = only_decimal_commas or not (scores.get(best) or "\t" in text)
    return " " if may_be_spaced and _in_values(text, " ") > scores.get(best, 0) else best


def _in_values(text: str, separator: str) -> int:
    rows = csv.reader(text.split("\n"), delimiter=separator, skipinitialspace=True)
    cells = (cell.strip() for row in rows for cell in row)
    return sum(len(cell) for cell in cells if kind_of(cell) in (Content.NUMBER, Content.DATE))


def _one_column(lines: list[str]) -> bool:
    """Whether the lines are single readings, so that "10,2" is 10.2 and not 10 and 2."""
    numbers = [line.strip() for line in lines if kind_of(line) is Content.NUMBER]
    if not numbers:
        return False
    first = list(map(str.strip, lines)).index(numbers[0])
    heading, body = "".join(lines[:first][-1:]), lines[first:]
    separated = [
        line for line in body if kind_of(line) is not Content.NUMBER and _CELLS.search(line)
    ]
    if re.search(r"[;\t|]|,(?! )", heading) or 2 * len(separated) >= len(numbers):
        return False
    if len(heading.split()) == 2 and all(re.fullmatch(r"\d+ \d\S*", line) for line in numbers):
        raise UnreadableError(
            f"{quoted(numbers[0])} might be one number or two. "
            "Add --separator none for one, or --separator space for two."
        )
    # A first column that counts the rows is no whole part of a decimal number.
    counts = [int(count[0]) for line in numbers if (count := re.match(r"\d+(?=[, ]\d)", line))]
    counting = all(later == earlier + 1 for earlier, later in pairwise(counts))
    return not (counting and 2 < len(counts) == len(numbers))


def _rows(lines: list[str], separator: str) -> list[Row]:
    ended = map(add, lines, repeat("\n"))
    reader = csv.reader(ended, delimiter=separator or "\x1f", skipinitialspace=True)
    try:
        # Labels recur in every row, so keeping each once halves a long file's memory.
        rows: list[Row] = [tuple(map(sys.intern, row)) for row in reader]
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
                has_values = any(kind_of(part) in (Content.NUMBER, Content.DATE) for part in parts)
                is_ditto = cell.startswith(separator or "\n")
                if (has_values or is_ditto) and cell.count(separator) >= width - 1:
                    raise UnreadableError(
                        f"Row {number} opens a quotation mark that takes in the rows below it: "
                        f"{quoted(cell)}. Close or remove it."
                    )
