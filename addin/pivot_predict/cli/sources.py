"""A file under the command's options: any table, or one of our logbooks with its settings."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pivot_predict.cli.groups import logs_by
from pivot_predict.cli.logs import arranged, read_logs
from pivot_predict.cli.order import Timeline
from pivot_predict.files.columns import DECLINABLE, OPTIONS
from pivot_predict.files.doubts import refuse_unsaved
from pivot_predict.files.entries import Entries
from pivot_predict.files.headings import columns_named, role_of, unit_in
from pivot_predict.files.reading import read_bytes, sheet_in_text, table_in_workbook, table_on
from pivot_predict.files.request import NONE, Request
from pivot_predict.files.sheet import text_of
from pivot_predict.files.table import Table
from pivot_predict.files.workbook import Workbook, is_workbook
from pivot_predict.stats.errors import TooFewError, UnreadableError
from pivot_predict.stats.numerals import number_in, quoted
from pivot_predict.workbooks.logbook.content import Logbook
from pivot_predict.worksheet import readers
from pivot_predict.worksheet.cells import Cell, number
from pivot_predict.worksheet.log_entries import read_settings

ENTRY_COLUMNS = (
    *("date", "operator", "lot", "target", "sigma"),
    *("reading", "exclusion", "action_taken", "reviewer"),
)
Options = Mapping[str, Any]


@dataclass(frozen=True)
class NamedLog:
    name: str
    row_numbers: Sequence[int]
    content: Logbook


def read_file(
    path: Path, request: Request, columns: Sequence[str], options: Options
) -> tuple[list[NamedLog], list[str]]:
    """The logs and any notices."""
    data = read_bytes(path)
    if not is_workbook(data):
        sheet = sheet_in_text(data, request)
        return _from_tables(lambda each: table_on(sheet, each), path, request, columns, options)
    from pivot_predict.workbooks.logbook.log_sheet import SHEET
    from pivot_predict.workbooks.logbook.read import read_logbook

    with Workbook(data) as workbook:
        own_sheet = (request.sheet or SHEET).casefold() == SHEET.casefold()
        if own_sheet and (logbook := read_logbook(workbook)):
            return _from_logbook(logbook, path, request, columns, options)
        return _from_tables(
            lambda each: table_in_workbook(workbook, each), path, request, columns, options
        )


def _from_tables(
    find: Callable[[Request], Table],
    path: Path,
    request: Request,
    columns: Sequence[str],
    options: Options,
) -> tuple[list[NamedLog], list[str]]:
    logs, notices = [], []
    for column in columns or [""]:
        own = replace(request, named={**request.named, **({"reading": column} if column else {})})
        table = find(own)
        own, values = _among(table.headings, own, options)
        found, said = read_logs(table, own)
        _refuse_empty(found)
        blank = Logbook(title=found[0].title or column or path.stem)
        logs += [_named(each, blank, values, len(columns) > 1) for each in found]
        notices += said
    return logs, list(dict.fromkeys(notices))


def _among(headings: list[str], request: Request, options: Options) -> tuple[Request, Options]:
    """--noise and --target may each be a value, or name a column."""
    named = {
        role: text
        for role in ("sigma", "target")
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


def _from_logbook(
    logbook: Logbook, path: Path, request: Request, readings: Sequence[str], options: Options
) -> tuple[list[NamedLog], list[str]]:
    from pivot_predict.workbooks.logbook.read import FIRST_ROW

    columns = {role: cells for role in ENTRY_COLUMNS if (cells := getattr(logbook, role))}
    columns.setdefault("reading", [])
    typed: dict[str, list[Cell]] = {**logbook.other, **columns, logbook.title: columns["reading"]}
    rows = range(FIRST_ROW, FIRST_ROW + len(columns["reading"]))

    def column(option: str, name: str) -> list[Cell]:
        found = [list(typed)[each] for each in columns_named(name, list(typed))]
        if (heading := found[0] if found else role_of(name)) not in typed:
            raise UnreadableError(
                f"{option} is {quoted(name)}, but this logbook has entries only under "
                f"{', '.join(map(quoted, [*columns, *logbook.other]))}."
            )
        return typed[heading]

    request, options = _among(list(typed), request, options)
    if "sigma" in options:
        columns.pop("sigma", None)
    for role, name in request.named.items():
        if name.casefold() == NONE and role in DECLINABLE:
            columns.pop(role, None)
        else:
            columns[role] = column(OPTIONS[role], name)
    for role, cells in columns.items():
        refuse_unsaved(cells, rows, "the logbook")
    groups = logs_by([column("--by", name) for name in request.keys], len(rows))
    # The sheet's own verdicts go by its order.
    trend = request.trend or (logbook.drifts and "model" not in options)
    request = replace(request, order=request.order or "file", trend=trend)
    timeline = Timeline(columns["date"], rows, "the dates", request) if "date" in columns else None
    empty: dict[str, Any] = {role: [] for role in ENTRY_COLUMNS}
    logs = []
    for name in readings or [""]:
        own = columns | ({"reading": column("--column", name)} if name else {})
        title = name if len(readings) > 1 else logbook.title or path.stem
        found = arranged(Entries(rows, own, title, logbook.unit, logbook.other), groups, timeline)
        _refuse_empty(found)
        blank = replace(logbook, title=title, **empty)
        logs += [_named(each, blank, options, len(readings) > 1) for each in found]
    said = "This is a logbook: its entries and settings are used, unless an option differs."
    return logs, [said, *(timeline.notices() if timeline else ())]


def _refuse_empty(logs: Sequence[Entries]) -> None:
    def readings() -> Iterable[Cell]:
        return (cell for log in logs for cell in log.columns["reading"])

    if not any(number_in(text_of(cell)) is not None for cell in readings()):
        first = next(filter(None, readings()), None)
        example = f" Its first entry is {quoted(first)}." if first else ""
        subject = quoted(logs[0].title) if logs[0].title else "It"
        raise TooFewError(f"{subject} holds no numeric reading.{example}")


def _named(log: Entries, blank: Logbook, options: Options, of_several: bool) -> NamedLog:
    """Each setting becomes the cell that a person would type in a logbook."""
    given: dict[str, Any] = {role: log.columns[role] for role in log.columns.keys() & ENTRY_COLUMNS}
    settings = dict(blank.settings)
    for name, text in options.items():
        if name == "sigma":
            readers.noise(text, "--noise")
            given["noise"] = _typed(text.strip())
        elif name == "target":
            given[name] = [number(text, "--target")] * len(log.rows)
        elif name.endswith("tolerance"):
            given[name] = number(text, f"--{name.replace('_', '-')}")
        elif name in ("warning", "action"):
            settings[name] = readers.level(text, f"--{name}")
        else:
            settings[name] = _typed(text.strip().lower()) if isinstance(text, str) else text
    read_settings(settings)
    labels = ", ".join(log.labels)
    title = f"{blank.title}: {labels}" if labels else blank.title
    unit = "" if log.unit == unit_in(blank.title) else log.unit  # the title may have it already
    others = {**log.others, **({"Run": log.columns["run"]} if "run" in log.columns else {})}
    content = replace(blank, title=title, unit=unit, settings=settings, other=others, **given)
    name = ", ".join([blank.title] * (of_several or not labels) + [*log.labels])
    return NamedLog(name, log.rows, content)


def _typed(text: str) -> Cell:
    return text if (value := number_in(text)) is None else value
