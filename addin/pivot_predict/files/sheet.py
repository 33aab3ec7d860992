"""A file's cells as they were saved, before anything is known of their layout."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pivot_predict.cells.values import Cell

Row = Sequence[Cell]
LISTED = 6  # rows, in a message


@dataclass(frozen=True)
class FileSheet:
    """Rows from A1 on. A blank is "", an error is its text, and a date cell is ISO text."""

    rows: list[Row]
    name: str = ""
    separator: str = ""  # of a text file


def filled_down(cells: Iterable[Cell]) -> list[Cell]:
    """A blank continues the value before it."""
    before: Cell = None
    return [before := before if cell in (None, "") else cell for cell in cells]


def rows_in_words(numbers: Sequence[int]) -> str:
    more = f" and {len(numbers) - LISTED:,} more" if len(numbers) > LISTED else ""
    return f"row{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:LISTED]))}{more}"


def letter(column: int) -> str:
    """A column's letter, counting from 0."""
    return (letter(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def text_of(cell: Cell) -> str:
    """A cell as a label: lot 7 is "7", whether it was saved as text or as a number."""
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return "" if cell is None else str(cell).strip()
