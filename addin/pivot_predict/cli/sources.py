"""A file under the command's options: any table, or one of our logbooks with its settings."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pivot_predict.cells import readers
from pivot_predict.cells.values import Cell, number
from pivot_predict.cells.words import non_detect
from pivot_predict.cli.groups import logs_by
from pivot_predict.cli.logs import arranged, read_logs
from pivot_predict.cli.order import Timeline
from pivot_predict.cli.outcome import Logs
from pivot_predict.cli.subject import Subject
from pivot_predict.files.headings import columns_named, role_of, unit_in, without_unit
from pivot_predict.files.reading import read_bytes, sheet_in_text, table_in_workbook, table_on
from pivot_predict.files.refusals import refuse_unsaved
from pivot_predict.files.request import DECLINABLE, NONE, VALUE_OR_COLUMN, Request, option_for
from pivot_predict.files.table import DataTable
from pivot_predict.files.workbook import Workbook, is_workbook
from pivot_predict.logs.bench import Bench, taken
from pivot_predict.logs.fields import COLUMNS, SETTINGS, Holds
from pivot_predict.logs.reading import read_settings
from pivot_predict.logs.series import Series
from pivot_predict.stats.errors import TooFewError, UnreadableError
from pivot_predict.stats.log.entries import label
from pivot_predict.stats.numerals import number_in, quoted

Options = Mapping[str, Any]  # the settings, noise and target, as typed
_IS_A_LOGBOOK = "This is a logbook: its entries and settings are used, unless an option differs."


def read_file(
    path: Path, request: Request, columns: Sequence[str], options: Options
) -> tuple[Logs | Bench, list[str]]:
    """The logs of each of the columns, or of the only one, and any notices."""
    with _opened(path, request) as (logbook, find):
        if isinstance(logbook, Bench):
            return _in_bench(logbook, request, columns, options), [_IS_A_LOGBOOK]
        if logbook:
            return _from_each(
                lambda own: _in_logbook(logbook, own, options), path, request, columns
            )
        return _from_each(lambda own: _in_table(find(own), own, options), path, request, columns)


def read_logbook_file(path: Path) -> Logs | Bench:
    """Just as it was saved."""
    with _opened(path, Request()) as (logbook, _):
        if logbook is None:
            raise UnreadableError(
                "It is no logbook, so no export can be added to it. Name the logbook first, or "
                "make one with --out FILE.xlsx."
            )
        return logbook if isinstance(logbook, Bench) else {(): logbook}


def read_export(
    path: Path,
    held: Subject,
    request: Request,
    columns: Sequence[str],
    options: Options,
    *,
    every_column: bool,
) -> tuple[Logs, list[str], list[str]]:
    """The logs, their --by columns, and notices. Unless told, it is read as the logbook's names
    suggest: analytes as headings, and columns of analytes or levels."""
    with _opened(path, request) as (logbook, find):
        if logbook is not None:
            raise UnreadableError("It is a logbook too. Only the first file may be one.")
        first = (
            replace(request, named={**request.named, "reading": columns[0]}) if columns else request
        )
        table, keys = find(first), held.keys.values()
        analytes, levels = ({label(key[part]) for key in keys} - {""} for part in (0, 1))
        named = [each for each in table.headings if label(without_unit(each)) in analytes]
        columns = columns or named
        if not (request.by or held.is_one_log):
            wanted = [levels] if named else [analytes, levels]
            by = [name for labels in wanted if (name := _column_with(labels, table))]
            request = replace(request, by=list(dict.fromkeys(by)))
        logs, said = _from_each(
            lambda own: _in_table(find(own), own, options), path, request, columns
        )
        if every_column:
            logs = {labels: _with_every_column(log, table) for labels, log in logs.items()}
    if named and len(columns) == 1 and request.keys:  # as if among several, to name the analyte
        logs = {(columns[0], *labels): log for labels, log in logs.items()}
    return logs, request.keys, said


def _with_every_column(log: Series, table: DataTable) -> Series:
    columns = {heading: table.cells(at) for at, heading in enumerate(table.headings)}
    return replace(log, other=taken(columns, [x - table.row_number(0) for x in log.row_numbers]))


def _column_with(labels: set[str], table: DataTable) -> str | None:
    """The heading of the column that holds the largest share of such labels, if half or more."""
    shares = {}
    for column, heading in enumerate(table.headings):
        cells = list(filter(None, map(label, table.cells(column))))
        share = sum(cell in labels for cell in cells) / max(len(cells), 1)
        shares[heading] = share + 0.5 * (share > 0 and role_of(heading) == "series")
    best = max(shares, key=shares.__getitem__, default=None)
    return best if best and shares[best] >= 0.5 else None


@contextmanager
def _opened(
    path: Path, request: Request
) -> Iterator[tuple[Series | Bench | None, Callable[[Request], DataTable]]]:
    """The logbook, if it is one of ours, and a way to find its table."""
    data = read_bytes(path)
    if not is_workbook(data):
        yield None, partial(table_on, sheet_in_text(data, request))
        return
    from pivot_predict.workbooks.bench_log.read import read_bench
    from pivot_predict.workbooks.logbook.log_sheet import SHEET
    from pivot_predict.workbooks.logbook.read import read_logbook

    with Workbook(data) as workbook:
        own_sheet = (request.sheet or SHEET).casefold() == SHEET.casefold()
        logbook = (
            (read_logbook(workbook, data) or read_bench(workbook, data)) if own_sheet else None
        )
        yield logbook, partial(table_in_workbook, workbook)


def _from_each(
    read: Callable[[Request], tuple[Logs, Options, list[str]]],
    path: Path,
    request: Request,
    columns: Sequence[str],
) -> tuple[Logs, list[str]]:
    logs: dict[tuple[str, ...], Series] = {}
    notices = []
    for column in columns or [""]:
        named = {**request.named, **({"reading": column} if column else {})}
        found, values, said = read(replace(request, named=named))
        title = next(iter(found.values())).name or column or path.stem
        title = column if any(title in labels[:1] for labels in logs) else title
        _refuse_empty(found, title)
        for labels, log in found.items():
            log = replace(log, name=f"{title}: {', '.join(labels)}" if labels else title)
            logs[(title,) * (len(columns) > 1) + labels] = _under(log, values)
        notices += said
    return logs, list(dict.fromkeys(notices))


def _in_bench(bench: Bench, request: Request, columns: Sequence[str], options: Options) -> Bench:
    given = [*request.named, *(options.keys() - SETTINGS.keys()), *["by"] * bool(request.by)]
    if given := given + ["reading"] * bool(columns):
        raise UnreadableError(
            f"It is a bench_log, which has its own columns and Limits. Leave out "
            f"{option_for(given[0])}."
        )
    _refuse_empty({(): Series(entries=bench.entries)}, bench.name or "Entries")
    return replace(bench, settings=_under(Series(settings=bench.settings), options).settings)


def _in_table(
    table: DataTable, request: Request, options: Options
) -> tuple[Logs, Options, list[str]]:
    request, values = _among(table.headings, request, options)
    logs, notices = read_logs(table, request)
    return logs, values, notices


def _in_logbook(
    logbook: Series, request: Request, options: Options
) -> tuple[Logs, Options, list[str]]:
    entries = {"reading": [], **{role: list(cells) for role, cells in logbook.entries.items()}}
    others = {heading: list(cells) for heading, cells in logbook.other.items()}
    typed: dict[str, list[Cell]] = {**others, **entries, logbook.name: entries["reading"]}
    headings, rows = list(typed), logbook.row_numbers

    def column(option: str, name: str) -> list[Cell]:
        found = [headings[each] for each in columns_named(name, headings)]
        if (heading := found[0] if found else role_of(name)) not in typed:
            raise UnreadableError(
                f"{option} is {quoted(name)}, but this logbook has entries only under "
                f"{', '.join(map(quoted, [*logbook.entries, *others]))}."
            )
        return typed[heading]

    request, values = _among(headings, request, options)
    for role, name in request.named.items():
        if name.casefold() == NONE and role in DECLINABLE:
            entries.pop(role, None)
        else:
            entries[role] = column(option_for(role), name)
    for role, cells in entries.items():
        refuse_unsaved(cells, rows, quoted(COLUMNS[role].label))
    groups = logs_by([column("--by", name) for name in request.keys], len(entries["reading"]))
    trend = request.trend or (logbook.drifts and "model" not in options)
    # The sheet's own verdicts go by its order.
    request = replace(request, order=request.order or "file", trend=trend)
    timeline = Timeline(entries["date"], rows, '"Date"', request) if entries.get("date") else None
    is_other = entries["reading"] is not typed[logbook.name]
    log = replace(logbook, entries=entries, name="" if is_other else logbook.name)
    logs = arranged(log, groups, timeline)
    return logs, values, [_IS_A_LOGBOOK, *(timeline.notices() if timeline else ())]


def _among(headings: list[str], request: Request, options: Options) -> tuple[Request, Options]:
    """The request with the options that name a column, and the other options."""
    named = {
        role: text
        for role in VALUE_OR_COLUMN
        if (text := options.get(role)) and _names_a_column(text, headings)
    }
    if request.coverage_factor and "sigma" not in named:
        raise UnreadableError("--coverage-factor is for a column. Name that with --noise.")
    values = {name: value for name, value in options.items() if name not in named}
    return replace(request, named={**request.named, **named}), values


def _names_a_column(text: str, headings: list[str]) -> bool:
    """A word that is no value is taken for a column too, so that the columns get listed."""
    if number_in(text.rstrip("%")) is not None:
        return False
    return bool(columns_named(text, headings) or re.fullmatch(r"[^\W\d][^(]*", text))


def _refuse_empty(logs: Logs, title: str) -> None:
    first = None
    for cell in (cell for log in logs.values() for cell in log.column("reading")):
        if type(cell) is float or (isinstance(cell, str) and number_in(cell) is not None):
            return
        if isinstance(cell, str) and non_detect(cell):
            return
        first = first or cell
    example = f" Its first entry is {quoted(first)}." if first else ""
    raise TooFewError(f"{quoted(title)} holds no numeric reading.{example}")


def _under(log: Series, options: Options) -> Series:
    """Each option becomes the cell that a person would type, and outranks a logbook's own."""
    settings, defaults = dict(log.settings), dict(log.defaults)
    for name, typed in options.items():
        holds = (SETTINGS.get(name) or COLUMNS[name]).holds
        cell: Cell = typed
        if holds is Holds.LEVEL:
            cell = readers.level(typed, option_for(name))
        elif holds is Holds.NUMBER:
            cell = number(typed, option_for(name))
        elif holds is not Holds.FLAG:
            cell = typed.strip().lower() if (value := number_in(typed)) is None else value
        if holds is Holds.NOISE:
            readers.noise(cell, option_for(name))
        (settings if name in SETTINGS else defaults)[name] = cell
    read_settings(settings)
    entries = {role: cells for role, cells in log.entries.items() if role not in options}
    unit = "" if log.unit and log.unit in unit_in(log.name.partition(": ")[0]) else log.unit
    return replace(log, entries=entries, settings=settings, defaults=defaults, unit=unit)
