"""A file under the command's options: any table, or one of our logbooks with its settings."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from pivot_predict.cli.logs import ENTRY_COLUMNS, Source
from pivot_predict.files.columns import DECLINABLE, NO_COLUMN, OPTIONS
from pivot_predict.files.dates import Dates, as_text
from pivot_predict.files.doubts import refuse_unsaved
from pivot_predict.files.entries import Entries, Request, read_entries
from pivot_predict.files.headings import columns_named, role_of, unit_in
from pivot_predict.files.reading import read_bytes, table_in_text, table_in_workbook
from pivot_predict.files.sheet import text_of
from pivot_predict.files.table import Table
from pivot_predict.files.workbook import Workbook, is_workbook
from pivot_predict.stats.errors import TooFewError, UnreadableError
from pivot_predict.stats.numerals import number_in, quoted
from pivot_predict.workbooks.logbook.content import Logbook
from pivot_predict.worksheet import readers
from pivot_predict.worksheet.cells import Cell, number
from pivot_predict.worksheet.log_entries import read_settings


@dataclass(frozen=True)
class Choices:
    """The command's options. `noise` and `target` may each be a value or a column's name."""

    request: Request
    noise: str | None
    target: str | None
    tolerances: Mapping[str, str | None]  # by side
    settings: Mapping[str, Cell]

    @classmethod
    def of(
        cls,
        request: Request,
        noise: str | None,
        target: str | None,
        tolerances: Mapping[str, str | None],
        flags: Mapping[str, Cell],
    ) -> Self:
        """Each setting becomes the cell that a person would type in a logbook."""
        settings: dict[str, Cell] = {}
        for name, flag in flags.items():
            if isinstance(flag, str) and name in ("warning", "action"):
                settings[name] = readers.level(flag, f"--{name}")
            elif flag is not None:
                settings[name] = _typed(flag.strip().lower()) if isinstance(flag, str) else flag
        trend = settings.get("model") == "trend"
        return cls(replace(request, trend=trend), noise, target, tolerances, settings)

    def among(self, headings: list[str]) -> Self:
        """With `noise` and `target` left only as values, and else added to the named columns."""
        given = {"sigma": self.noise, "target": self.target}
        named = {
            role: text for role, text in given.items() if text and _names_a_column(text, headings)
        }
        return replace(
            self,
            request=replace(self.request, named={**self.request.named, **named}),
            noise=None if "sigma" in named else self.noise,
            target=None if "target" in named else self.target,
        )


def read_source(path: Path, choices: Choices) -> Source:
    data, request = read_bytes(path), choices.request
    if not is_workbook(data):
        source = _from_table(table_in_text(data, request), path, choices)
    else:
        from pivot_predict.workbooks.logbook.log_sheet import SHEET
        from pivot_predict.workbooks.logbook.read import read_logbook

        with Workbook(data) as workbook:
            own_sheet = (request.sheet or SHEET).casefold() == SHEET.casefold()
            if own_sheet and (logbook := read_logbook(workbook)):
                source = _from_logbook(logbook, path, choices)
            else:
                source = _from_table(table_in_workbook(workbook, request), path, choices)
    read_settings(source.blank.settings)
    readings = source.entries.columns["reading"]
    if not any(number_in(text_of(cell)) is not None for cell in readings):
        first = next(filter(None, readings), None)
        example = f" Its first entry is {quoted(first)}." if first else ""
        raise TooFewError(f"{quoted(source.blank.title)} holds no numeric reading.{example}")
    return source


def _from_table(table: Table, path: Path, choices: Choices) -> Source:
    choices = choices.among(table.headings)
    entries = read_entries(table, choices.request)
    # A logbook shows the unit after the title, which may have it already.
    unit = "" if entries.unit == unit_in(entries.title) else entries.unit
    blank = Logbook(title=entries.title or path.stem, unit=unit, settings=choices.settings)
    return _with_values(Source(entries, blank, entries.dates.cells), choices)


def _names_a_column(text: str, headings: list[str]) -> bool:
    """A word that is no value is taken for a column too, so that the columns get listed."""
    if number_in(text.rstrip("%")) is not None:
        return False
    return bool(columns_named(text, headings) or re.fullmatch(r"[^\W\d][^(]*", text))


def _from_logbook(logbook: Logbook, path: Path, choices: Choices) -> Source:
    from pivot_predict.workbooks.logbook.read import FIRST_ROW

    columns = {role: cells for role in ENTRY_COLUMNS if (cells := getattr(logbook, role))}
    columns.setdefault("reading", [])
    typed = {**logbook.other, **columns, logbook.title: columns["reading"]}
    choices = choices.among(list(typed))
    for role, name in choices.request.named.items():
        found = [list(typed)[each] for each in columns_named(name, list(typed))]
        if name.casefold() == NO_COLUMN and role in DECLINABLE:
            columns.pop(role, None)
        elif (heading := found[0] if found else role_of(name)) in typed:
            columns[role] = typed[heading]
        else:
            raise UnreadableError(
                f"{OPTIONS[role]} is {quoted(name)}, but this logbook has entries only under "
                f"{', '.join(map(quoted, [*columns, *logbook.other]))}."
            )
    if choices.noise is not None:
        columns.pop("sigma", None)
    rows = range(FIRST_ROW, FIRST_ROW + len(columns["reading"]))

    def where(position: int) -> str:
        return f"Row {rows[position]}"

    for cells in columns.values():
        refuse_unsaved(cells, where)
    dates = Dates(columns.get("date", []), choices.request.date_order, where)
    notices = ["This is a logbook: its entries and settings are used, unless an option differs."]
    empty: dict[str, Any] = {role: [] for role in ENTRY_COLUMNS}
    settings = {**logbook.settings, **choices.settings}
    blank = replace(logbook, title=logbook.title or path.stem, settings=settings, **empty)
    entries = Entries(rows, columns, logbook.other, dates, blank.title, blank.unit, notices)
    source = Source(entries, blank, list(map(as_text, dates.cells)))
    return _with_values(source, choices)


def _with_values(source: Source, choices: Choices) -> Source:
    noise, target = choices.noise, choices.target
    if noise is not None:
        readers.noise(noise, "--noise")
        source = replace(source, blank=replace(source.blank, noise=_typed(noise.strip())))
    for side, text in choices.tolerances.items():
        if text is not None:
            if not source.blank.drifts:
                raise UnreadableError(f"--{side}-tolerance is for a trend. Add --model trend.")
            tolerance: dict[str, Any] = {f"{side}_tolerance": number(text, f"--{side}-tolerance")}
            source = replace(source, blank=replace(source.blank, **tolerance))
    return source if target is None else replace(source, target=number(target, "--target"))


def _typed(text: str) -> Cell:
    return text if (value := number_in(text)) is None else value
