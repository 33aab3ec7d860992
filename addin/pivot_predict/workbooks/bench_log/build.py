"""A bench as a workbook. The Overview and the Entries carry the engine's results for previews."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Self

from pivot_predict.logs.bench import Bench
from pivot_predict.logs.periods import Period
from pivot_predict.stats.errors import DomainError, UnreadableError
from pivot_predict.workbooks.about import add_about
from pivot_predict.workbooks.bench_log import (
    editions,
    entries,
    figures,
    labels,
    limits,
    overview,
    sorting,
    spelling,
    status,
)
from pivot_predict.workbooks.book import Book
from pivot_predict.workbooks.logbook import columns, settings
from pivot_predict.workbooks.logbook.record import View, add_record
from pivot_predict.workbooks.numerals import add_numerals
from pivot_predict.workbooks.rules.sheets import setting_values
from pivot_predict.workbooks.table import MAX_ROWS
from pivot_predict.workbooks.templates import Edition
from pivot_predict.workbooks.workings import add_columns, add_values, Value

TEMPLATE = "bench_log"
DEFAULT_ROWS = 2_000


@dataclass(frozen=True)
class Room:
    """How many entries, logs and Limits rows a workbook holds."""

    rows: int
    logs: int
    limits: int

    @classmethod
    def of(cls, bench: Bench, rows: int | None) -> Self:
        """Half as many again as are in use, in round numbers, unless `rows` are asked for."""

        def ample(used: int, least: int, step: int) -> int:
            return max(least, step * math.ceil(1.5 * used / step))

        if rows is None:
            rows = min(ample(len(bench), DEFAULT_ROWS, 1_000), max(MAX_ROWS, len(bench)))
        if 0 < rows < len(bench):
            raise DomainError(
                f"{rows:,} rows are asked for, but there are {len(bench):,} entries to hold."
            )
        logs = ample(len(bench.places), 100, 50)
        return cls(rows, logs, ample(len(limits.listed_rows(bench)), 200, 100))


def bench_log(edition: Edition, rows: int | None) -> bytes:
    return build_bench(Bench(), edition=edition, rows=rows)


def build_bench(bench: Bench, *, edition: Edition, rows: int | None = None) -> bytes:
    room = Room.of(bench, rows)
    lazy, total = columns.is_lazy(room.rows), room.rows + room.logs
    view = View(partial(editions.cell, edition))
    lines = figures.lines_of(bench, Period()) if len(bench) else []
    cached = {
        "title_shown": bench.name or status.UNTITLED,
        "status": status.cached_status(bench, lines),
        "notice": "" if len(bench) else status.START,
    }
    book = Book(TEMPLATE, edition)
    grid, sheet = book.sheet(overview.SHEET, overview.WIDTHS), book.sheet(entries.SHEET)
    table = entries.entry_table(bench, view, room.rows, lazy)
    part, listed = book.scoped("limits"), limits.limits_table(room.limits)
    limits.write_limits(part.sheet(limits.SHEET), listed, limits.listed_rows(bench))
    entries.write_entries(sheet, table, bench, cached)
    values = status.status_values(table, [sheet])
    entries.write_entries_notice(sheet, table, cached["notice"])
    overview.write_overview(grid, lines, room.logs, cached)
    present = {k: v for k, v in settings.inputs(False, edition).items() if k not in ("unit","sd","cv","df","floor","learn","noise","decimals")}
    settings.write_settings(book, settings.sections_of(present), {**bench.settings, "title": bench.name})
    book.names |= {"df": '""', "floor": '""'}
    add_about(book, "About", [])
    values += labels.add_labels(book, room.rows, lazy=lazy)
    values += limits.add_workings(book, part, listed)
    add_columns(book, "Sorted", [*sorting.sorted_columns(room.rows), *figures.counted_columns(view.cell)], total, lazy=lazy)
    add_columns(book, "Logs", [*sorting.log_columns(), *figures.figure_columns(view.cell), *spelling.doubt_columns()], room.logs)
    book.names |= figures.period_terms()
    values += editions.with_formulas(book, room.rows, room.logs, lazy=lazy) + setting_values()
    values += add_record(book, view, total, lazy)
    values += [Value(x, "0") for x in "next_entry period_first period_last before_first lists_all".split()]
    labels.add_acceptance(book, room.rows, lazy=lazy)
    spelling.add_lists(book, room.logs, room.limits)
    values += entries.last_values(table, len(bench)) + entries.latest_values(view)
    values += settings.refusals(present, *status.conflicts(room.logs))
    add_values(book, values)
    add_numerals(book)
    return book.finish()
