"""Which column holds what."""

import re
from collections.abc import Sequence
from itertools import pairwise

from pivot_predict.files.contents import Kind, is_unit
from pivot_predict.files.dates import EARLIEST_SERIAL, is_time_of_day
from pivot_predict.files.headings import key, role_of
from pivot_predict.files.request import DECLINABLE, NONE, Request, option_for
from pivot_predict.files.sheet import text_of
from pivot_predict.files.table import Table, cell_at
from pivot_predict.logs.fields import COLUMNS, Holds
from pivot_predict.logs.words import MISSING
from pivot_predict.stats.errors import TooFewError, UnreadableError
from pivot_predict.stats.numerals import number_in

_RECOGNISED = ["comment", *(name for name, each in COLUMNS.items() if each.holds is Holds.TEXT)]
_OTHER_DATE = re.compile(r"\bexp(?!er|ort)|birth|\bd(?:ob|ue)\b|valid", re.IGNORECASE)


class SeveralColumnsError(UnreadableError):
    """The table holds numbers, but in more columns than one."""


def choose_columns(table: Table, request: Request, keys: Sequence[int]) -> dict[str, int]:
    """Each role's column: the one that the user named, or else the one that is recognised."""
    declined = {role for role, name in request.named.items() if name.casefold() == NONE}
    declined &= set(DECLINABLE)
    columns = {
        role: table.column(option_for(role), name)
        for role, name in request.named.items()
        if role not in declined
    }
    others = {column: option_for(role) for role, column in columns.items() if role != "reading"}
    others |= dict.fromkeys(keys, "--by")
    reading = columns.get("reading")
    if reading in others:
        raise UnreadableError(
            f"--column and {others[reading]} both name {table.name(reading)}, "
            "but must name different columns."
        )
    free = [column for column in range(table.width) if column != reading]
    if reading is None:
        dates = _dates(table, free, columns.get("date")).values()
        labels = _headed(table, free, "lot", "run", "exclusion", "operator")
        reading = columns["reading"] = _reading(table, {*others, *dates, *labels})
        free.remove(reading)
    # Of tables side by side, each has its own dates and lots.
    own = [column for column in free if table.is_joined(column, reading)]
    recognised = _dates(table, own, columns.get("date")) or _dates(table, free, None)
    for role in _RECOGNISED:
        if found := _headed(table, own + free, role):
            recognised[role] = found[0]
    declined |= {"time", "month", "year"} if "date" in declined else set()
    columns |= {
        role: column
        for role, column in recognised.items()
        if role not in declined | columns.keys() and (column not in others or role == "date")
    }
    unused = [column for column in own if column not in columns.values()]
    if request.trend and "date" not in columns.keys() | declined:
        columns |= _elapsed(table, unused)
    return columns | _unit(table, unused, reading)


def _unit(table: Table, free: list[int], reading: int) -> dict[str, int]:
    """The units that follow the readings, or else the table's only ones."""
    measured = [*measured_columns(table), table.width]
    end = next(column for column in measured if column > reading)
    headed = _headed(table, free, "unit")
    found = [column for column in headed if reading < column < end]
    if reading + 1 in found and table.kinds[reading + 1][Kind.TEXT]:
        return {"unit": reading + 1}
    if not found and len(headed) == 1:
        about = key(table.heading(headed[0])).split()[:-1]
        is_main = len(measured) <= 2 or role_of(table.heading(reading)) == "reading"
        found = headed if is_main and set(about) <= {*key(table.heading(reading)).split()} else []
    if not found and reading + 1 in free and not table.heading(reading + 1):
        found = [reading + 1]
    with_units = [column for column in found if any(map(is_unit, table.words(column)))]
    return {"unit": with_units[0]} if with_units else {}


def _headed(table: Table, columns: list[int], *roles: str) -> list[int]:
    """The columns with such a heading and something under it, however seldom."""
    headed = [column for column in columns if role_of(table.heading(column)) in roles]
    return [
        each
        for each in headed
        if any(text_of(cell).lower() not in MISSING for cell in table.cells(each))
    ]


def dated_columns(table: Table, free: list[int]) -> tuple[list[int], list[int]]:
    """Those with days, the likeliest first, and those with clock times alone."""
    dated = [each for each in free if 2 * table.kinds[each][Kind.DATE] > table.kinds[each].total()]
    clocks = [
        column
        for column in dated
        if any(is_time_of_day(text_of(cell_at(row, column))) for row in table.sample[:5])
    ]
    days = [column for column in dated if column not in clocks] + [
        column
        for column in _headed(table, free, "date")
        if key(table.heading(column)) != "data"
        and min(_numbers(table, column), default=0) > EARLIEST_SERIAL
    ]
    days = [column for column in days if not _OTHER_DATE.search(table.heading(column))]
    # "Date" comes before "Calibration date", and that before a heading with no such word.
    days.sort(
        key=lambda each: (not role_of(table.heading(each)), len(key(table.heading(each)).split()))
    )
    return days, clocks


def _dates(table: Table, free: list[int], named: int | None) -> dict[str, int]:
    """The date, and any parts of it that have columns of their own."""
    days, clocks = dated_columns(table, free)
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


def _elapsed(table: Table, free: list[int]) -> dict[str, int]:
    """For a trend in an undated table: a column of days or years that only ever rise."""
    for column in _headed(table, free, "time", "elapsed"):
        values = _numbers(table, column)
        if len(set(values)) > 1 and values == sorted(values):
            return {"date": column}
    return {}


def _numeric_columns(table: Table) -> list[int]:
    return [
        column
        for column, kinds in enumerate(table.kinds)
        if kinds[Kind.NUMBER] and 3 * (kinds[Kind.NUMBER] + kinds[Kind.GAP]) >= kinds.total()
    ]


def measured_columns(table: Table) -> list[int]:
    return [column for column in _numeric_columns(table) if not _is_bookkeeping(table, column)]


def _reading(table: Table, taken: set[int]) -> int:
    free = [column for column in range(table.width) if column not in taken]
    measured = [column for column in measured_columns(table) if column in free]
    usual = [column for column in measured if 2 * table.kinds[column].total() > len(table.sample)]
    measured = [column for column in measured if table.heading(column)] or usual or measured
    # A column headed "Value" with no number in it is still the one meant.
    familiar = [column for column in free if role_of(table.heading(column)) == "reading"]
    familiar = [column for column in familiar if table.kinds[column][Kind.NUMBER]] or [
        column for column in familiar if not table.kinds[column][Kind.TEXT]
    ]
    if measured:
        familiar = [column for column in familiar if not _counts_rows(_numbers(table, column))]
    if len(familiar) == 1:
        rivals = [column for column in measured if _rivals(table, column, familiar[0])]
        familiar = sorted({*familiar, *rivals})
    candidates = familiar or measured or [each for each in _numeric_columns(table) if each in free]
    if not candidates:
        raise TooFewError(
            f"No column holds numeric readings. It has {table.names(range(table.width))}."
        )
    if len(candidates) > 1:
        raise SeveralColumnsError(
            f"The readings might be in any of {table.names(candidates)}. "
            f"Choose with --column {'NAME' if table.headings else 'LETTER'}, once for each log."
        )
    return candidates[0]


def _rivals(table: Table, column: int, familiar: int) -> bool:
    """A "Value" may be in a block beside the log, a "Reading" a count, and a "Result" a code."""
    ends = [
        next((at for at in range(len(cells), 0, -1) if cells[at - 1] != ""), 0)
        for cells in map(table.cells, (column, familiar))
    ]
    if ends[0] >= ends[1] + (3 if table.is_joined(column, familiar) else 0):
        return True
    values = _numbers(table, familiar)
    steps = [later - earlier for earlier, later in pairwise(values) if later != earlier]
    is_count = 2 * max(steps.count(1), steps.count(-1)) >= len(steps)
    return len(values) > 2 and is_count and all(value.is_integer() for value in values)


def _is_bookkeeping(table: Table, column: int) -> bool:
    """Whether numbers count rows, name samples, keep time or state what a reading should be."""
    role, values = role_of(table.heading(column)), _numbers(table, column)
    if role in ("date", "time", "elapsed"):
        in_order = values == sorted(values, reverse=role == "elapsed" and values[:1] > values[-1:])
        return in_order or key(table.heading(column)) in ("day", "hour")
    is_whole = all(value.is_integer() for value in values)
    if role in ("series", "coverage"):  # a level may be measured, and K is potassium
        return is_whole and len(set(values)) <= min(4, len(values) / 2)
    is_label = role not in (None, "reading") and is_whole
    return role in ("target", "noise", "limit") or is_label or _counts_rows(values)


def _counts_rows(values: list[float]) -> bool:
    """1, 2, 3 and so on, perhaps from 1 again for each day."""
    counts = all(later in (earlier + 1, 1) for earlier, later in pairwise(values))
    return len(values) > 2 and values[:2] in ([0, 1], [1, 2]) and counts and max(values) > 1
