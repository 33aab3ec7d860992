"""What a user is told about how a file was read."""

from collections.abc import Iterator, Mapping, Sequence

from pivot_predict.files.contents import Kind
from pivot_predict.files.headings import role_of
from pivot_predict.files.margins import HEADING_AGAIN
from pivot_predict.files.sheet import text_of
from pivot_predict.files.table import Table, cell_at
from pivot_predict.stats.numerals import quoted
from pivot_predict.worksheet.cells import Cell
from pivot_predict.worksheet.text import bound_in

_LISTED = 6
_OPTIONS = {"target": "--target", "noise": "--noise", "lot": "--lot", "batch": "--lot"}


def rows_in_words(numbers: Sequence[int]) -> str:
    more = f" and {len(numbers) - _LISTED:,} more" if len(numbers) > _LISTED else ""
    return f"row{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:_LISTED]))}{more}"


def columns_used(table: Table, chosen: Mapping[str, int]) -> str:
    words = {"by": "one log for each", "sigma": "noise", "action_taken": "action taken"}
    sheet = f"sheet {quoted(table.sheet.name)}, " if table.sheet.name else ""
    heading = f"heading in row {table.indices.start}" if table.headings else "no heading"
    others = "".join(
        f"; {words.get(role, role)}: {table.name(column)}"
        for role, column in chosen.items()
        if role != "reading"
    )
    return f"Readings: {table.name(chosen['reading'])} ({sheet}{heading}){others}."


def not_numbers(readings: list[Cell], row_numbers: Sequence[int]) -> Iterator[str]:
    if str not in set(map(type, readings)):
        return
    texts = {
        row: cell
        for row, cell in zip(row_numbers, readings, strict=True)
        if isinstance(cell, str) and not bound_in(cell)
    }
    if texts:
        example = quoted(next(iter(texts.values())))
        yield f"Text such as {example} cannot be judged as a number: {rows_in_words(list(texts))}."


def mixed_units(units: Sequence[str]) -> Iterator[str]:
    if len({unit.casefold() for unit in units}) > 1:
        yield (
            f"The readings are in several units, such as {quoted(units[0])} and "
            f"{quoted(units[1])}, and are judged as they stand. Convert them, or use --by."
        )


def not_read(table: Table, chosen: Mapping[str, int], margins: Mapping[int, str]) -> Iterator[str]:
    """Whatever a user might have expected to count, and did not."""
    if table.other_tables:
        yield (
            f"The numbers at {rows_in_words([index + 1 for index in table.other_tables])} are "
            "outside the table, and were not read. --heading-row chooses another table."
        )
    if again := [table.row_number(each) for each, why in margins.items() if why == HEADING_AGAIN]:
        yield (
            f"The heading comes again in {rows_in_words(again)}, and all the parts are read as one "
            "table. If they are different logs, give each a sheet or a file of its own."
        )
    left_out = [
        f"row {table.row_number(position)}, {quoted(text)} ({why})"
        for position, why in margins.items()
        if (text := text_of(cell_at(table.rows[position], chosen["reading"])))
        and why != HEADING_AGAIN
    ]
    if left_out:
        more = f"; and {len(left_out) - _LISTED:,} more" if len(left_out) > _LISTED else ""
        yield f"Not readings: {'; '.join(left_out[:_LISTED])}{more}."
    for column in range(table.width):
        if column not in chosen.values() and table.kinds[column]:
            yield from _unused(table, column, chosen)


def _unused(table: Table, column: int, chosen: Mapping[str, int]) -> Iterator[str]:
    role, name = role_of(table.heading(column)), table.name(column)
    entries = list(
        dict.fromkeys(filter(None, (text_of(cell_at(row, column)) for row in table.sample)))
    )
    if role in _OPTIONS:
        yield f"{name} is not used. {_OPTIONS[role]} can name it."
    elif (
        role == "series"
        and "by" not in chosen
        and 1 < len(entries) <= (3 if table.kinds[column][Kind.NUMBER] else len(table.sample) / 3)
    ):
        yield (
            f"{name} holds both {quoted(entries[0])} and {quoted(entries[1])}, which are judged "
            f"as one log. For one log each, add --by {name}."
        )
    elif role == "date" and "date" not in chosen and not table.kinds[column][Kind.DATE]:
        yield (
            f"{name} is not used, since {quoted(entries[0])} is not read as a date. "
            "The first row is taken to be the oldest."
        )
