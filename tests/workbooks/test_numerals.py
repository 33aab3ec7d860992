"""The formulas read a number typed as text exactly as the engine does."""

import random
import re

import pytest

from pivot_predict.cells import words
from pivot_predict.stats import numerals
from pivot_predict.workbooks.book import Book
from pivot_predict.workbooks.numerals import add_numerals, typed_number
from pivot_predict.workbooks.table import Field, Table
from pivot_predict.workbooks.workings import add_columns

PIECES = [
    *("0", "1", "07", "25", "000", "100", "345", "678", "1234", "3141592653589793238"),
    *".,.,.,' ’+-−eE<>≤≥=",
    *("<=", "e-", "%", "*", "?", "~", "_", "m", "z", "/", ":", "\t"),
]


def untidy_texts(count, seed=0):
    generator = random.Random(seed)
    for _ in range(count):
        yield "".join(generator.choices(PIECES, k=generator.randint(1, 5)))
        marks = generator.choices(".,' ’", k=2) if generator.random() < 0.3 else [",", ","]
        groups = [generator.choice(marks) + generator.choice(PIECES[3:9]) for _ in range(3)]
        lead, end = generator.choice(PIECES[:9]), generator.choice(["", "", ".5", ",25", ".", "e2"])
        yield lead + "".join(groups[: generator.randint(1, 3)]) + end


def read(spreadsheet, folder, texts, *wanted, **options):
    """For each text, these columns of `typed_number`."""
    book, table = Book("texts", "formulas"), Table([Field("x", "Text", 99)], 1, len(texts))
    table.write(book.sheet("Texts"), {"x": texts})
    add_columns(book, "Workings", typed_number("x", **options), len(texts))
    add_numerals(book)
    (folder / "texts.xlsx").write_bytes(book.finish())
    with spreadsheet.open(folder / "texts.xlsx") as opened:
        names, _, _, *rows = opened.read("Workings!")
    names = [str(heading).lower().replace(" ", "_") for heading in names]
    return [tuple(row[names.index(name)] for name in wanted) for row in rows]


def engine(text):
    if found := words.non_detect(text):
        return "" if found.limit is None else found.limit, found.side
    number = numerals.number_in(text)
    return ("?" if text.strip() else "") if number is None else number, ""


def test_any_text_is_read_as_the_engine_reads_it(spreadsheet, tmp_path):
    # An exponent of three digits is past a workbook's range.
    texts = [x for x in untidy_texts(300) if not re.search(r"[eE]\D?\d{3}", x)]
    texts += ["1.234.567", "1'000", "10.200 100.300", "12,34,567.8", "12.03.2024", "-+5", "< <1"]
    texts += ["1\xa0234", "1\u202f234,5", "\xa01 200", "1\t234", "1\xa02", "<\xa05", "()", "(5)"]
    openings = (*words.BELOW_OPENINGS, *words.ABOVE_OPENINGS)[::7]
    texts += [each.upper() + end for each in openings for end in ("", " (0,5)", "x")]
    found = read(spreadsheet, tmp_path, texts, "x", "x_side", non_detects=True)
    expected = [engine(text) for text in texts]
    assert sum(isinstance(x, float) for x, _ in expected) > 100
    expected = [(x if isinstance(x, str) else pytest.approx(x, 1e-14, 0), y) for x, y in expected]
    assert [
        (text, x, side)
        for text, (x, side), right in zip(texts, found, expected, strict=True)
        if (x, "" if x == "?" else side) != right
    ] == []


def test_a_percentage_or_a_non_detect_is_read_only_where_it_is_asked_for(spreadsheet, tmp_path):
    texts = ["1,5 %", "2", "%", "<1", 3.0, None]
    assert read(spreadsheet, tmp_path, texts, "x") == [(x,) for x in ("?", 2, "?", "?", 3, "")]
    assert read(spreadsheet, tmp_path, texts[:3], "x", "x_percent", percent=True) == [
        (1.5, True),
        (2, False),
        ("?", True),
    ]
