"""Which column holds what."""

import re
from collections.abc import Mapping
from itertools import groupby

from pivot_predict.files.contents import Kind
from pivot_predict.files.dates import is_time_of_day
from pivot_predict.files.headings import key, role_of
from pivot_predict.files.sheet import text_of
from pivot_predict.files.table import Table, cell_at
from pivot_predict.stats.errors import TooFewError, UnreadableError
from pivot_predict.stats.numerals import number_in

OPTIONS = {
    "reading": "--column",
    "by": "--by",
    "date": "--date",
    "lot": "--lot",
    "exclusion": "--exclude",
    "target": "--target",
    "sigma": "--noise",
}
NO_COLUMN, DECLINABLE = "none", {"date", "lot", "exclusion"}
_RECOGNISED = ("operator", "lot", "exclusion", "action_taken", "reviewer", "comment")
_OTHER_DATE = re.compile(r"\bexp(?!er|ort)|birth|\bd(?:ob|ue)\b|valid", re.IGNORECASE)
_SHORTEST_BATCH = 5
SIGNS = ("<", ">", "<=", ">=", "≤", "≥")


class SeveralColumnsError(UnreadableError):
    """The table holds numbers, but in more columns than one."""


def choose_columns(table: Table, named: Mapping[str, str], *, trend: bool) -> dict[str, int]:
    """Each role's column: the one that the user named, or else the one that is recognised."""
    declined = {role for role, name in named.items() if name.casefold() == NO_COLUMN}
    declined &= DECLINABLE
    columns = {
        role: table.column(OPTIONS[role], name)
        for role, name in named.items()
        if role not in declined
    }
    for role, column in columns.items():
        if role != "reading" and column == columns.get("reading"):
            raise UnreadableError(
                f"--column and {OPTIONS[role]} both name {table.name(column)}, "
                "but must name different columns."
            )
    declined |= {"time", "month", "year"} if "date" in declined else set()
    free = [column for column in range(table.width) if column != columns.get("reading")]
    recognised = _dates(table, free, columns.get("date"))
    for role in _RECOGNISED:
        if found := _headed(table, free, role):
            recognised[role] = found[0]
    if "lot" not in recognised and "by" not in columns:
        recognised |= _batch(table, free)
    columns = {
        role: column for role, column in recognised.items() if role not in declined
    } | columns
    if "reading" not in columns:
        columns["reading"] = _reading(table, {*columns.values(), *recognised.values()})
    columns |= _companions(
        table, [each for each in free if each not in columns.values()], columns["reading"]
    )
    if trend and "date" not in columns.keys() | declined:
        columns |= _elapsed(table, [column for column in free if column not in columns.values()])
    return columns


def _companions(table: Table, free: list[int], reading: int) -> dict[str, int]:
    """The columns that complete a reading: "<" in a cell of its own, and its unit."""
    signs = [
        column
        for column in free
        if (
            column == reading - 1
            or (column == reading + 1 and role_of(table.heading(column)) == "qualifier")
        )
        and not table.words(column).isdisjoint(SIGNS)
    ]
    units = [column for column in _headed(table, free, "unit") if column == reading + 1]
    found = {"qualifier": signs, "unit": units}
    return {role: columns[0] for role, columns in found.items() if columns}


def _headed(table: Table, columns: list[int], *roles: str) -> list[int]:
    """The columns with such a heading and something under it, however seldom."""
    headed = [column for column in columns if role_of(table.heading(column)) in roles]
    return [each for each in headed if table.kinds[each] or any(map(text_of, table.cells(each)))]


def _dates(table: Table, free: list[int], named: int | None) -> dict[str, int]:
    """The date, and any parts of it that have columns of their own."""
    dated = [each for each in free if 2 * table.kinds[each][Kind.DATE] > table.kinds[each].total()]
    clocks = [
        column
        for column in dated
        if any(is_time_of_day(text_of(cell_at(row, column))) for row in table.sample[:5])
    ]
    days = [column for column in dated if column not in clocks] + [
        column
        for column in _headed(table, free, "date")
        if key(table.heading(column)) != "data" and min(_numbers(table, column), default=0) > 20_000
    ]
    days = [column for column in days if not _OTHER_DATE.search(table.heading(column))]
    # "Date" comes before "Calibration date", and that before a heading with no such word.
    days.sort(
        key=lambda each: (not role_of(table.heading(each)), len(key(table.heading(each)).split()))
    )
    parts = {key(table.heading(column)): column for column in free}
    if named is not None or days:
        found = {"date": days[0] if named is None else named}
    elif {"year", "month", "day"} <= parts.keys():
        found = {"date": parts["day"], "month": parts["month"], "year": parts["year"]}
    else:
        return {}
    has_clock = any(":" in text_of(cell_at(row, found["date"])) for row in table.sample)
    clocks = [each for each in clocks if not table.heading(each)] + _headed(table, clocks, "time")
    return found | ({"time": clocks[0]} if clocks and not has_clock else {})


def _numbers(table: Table, column: int) -> list[float]:
    values = (number_in(text_of(cell_at(row, column))) for row in table.rows[:200])
    return [value for value in values if value is not None]


def _batch(table: Table, free: list[int]) -> dict[str, int]:
    """A batch may be a lot of material, or each day's run, which would restart the log daily."""
    for column in _headed(table, free, "batch"):
        labels = list(filter(None, map(text_of, table.cells(column))))
        runs = sum(1 for _ in groupby(labels))
        if len(table.rows) >= _SHORTEST_BATCH * runs:
            return {"lot": column}
    return {}


def _elapsed(table: Table, free: list[int]) -> dict[str, int]:
    """For a trend in an undated table: a column of days or years that only ever rise."""
    for column in _headed(table, free, "time", "elapsed"):
        values = _numbers(table, column)
        if len(set(values)) > 1 and values == sorted(values):
            return {"date": column}
    return {}


def _reading(table: Table, taken: set[int]) -> int:
    free = [column for column in range(table.width) if column not in taken]
    numeric = [
        column
        for column in free
        if (kinds := table.kinds[column])[Kind.NUMBER]
        and 3 * (kinds[Kind.NUMBER] + kinds[Kind.GAP]) >= kinds.total()
    ]
    # A column headed "Value" with no number in it is still the one meant.
    familiar = [column for column in free if role_of(table.heading(column)) == "reading"]
    familiar = [column for column in familiar if table.kinds[column][Kind.NUMBER]] or [
        column for column in familiar if not table.kinds[column][Kind.TEXT]
    ]
    measured = [column for column in numeric if not _is_bookkeeping(table, column)]
    # "Reading" may number the rows, and "Result" may be 1 for a pass.
    if any(not _is_code(table, column) for column in measured):
        familiar = [column for column in familiar if not _is_code(table, column)]
    headed = [column for column in measured if table.heading(column)]
    candidates = familiar or headed or measured or numeric
    if not candidates:
        raise TooFewError(
            f"No column holds numeric readings. It has {table.names(range(table.width))}."
        )
    if len(candidates) > 1:
        raise SeveralColumnsError(
            f"The readings might be in any of {table.names(candidates)}. "
            f"Choose one with --column {'NAME' if table.headings else 'LETTER'}."
        )
    return candidates[0]


def _is_bookkeeping(table: Table, column: int) -> bool:
    """Whether numbers count rows, name samples, keep time or state what a reading should be."""
    role, values = role_of(table.heading(column)), _numbers(table, column)
    if role in ("date", "time", "elapsed"):
        in_order = values == sorted(values, reverse=role == "elapsed" and values[:1] > values[-1:])
        return in_order or key(table.heading(column)) in ("day", "hour")
    is_whole = role not in (None, "reading", "series") and all(
        value.is_integer() for value in values
    )
    return role in ("target", "noise") or is_whole or _counts_rows(values)


def _is_code(table: Table, column: int) -> bool:
    values = _numbers(table, column)
    return _counts_rows(values) or (len(values) > 2 and set(values) <= {0, 1})


def _counts_rows(values: list[float]) -> bool:
    return len(values) > 2 and values in ([*range(len(values))], [*range(1, len(values) + 1)])
