"""Everything that was typed in one of our logbooks, of any format, whichever program saved it."""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from pivot_predict.cells.values import Cell, plain
from pivot_predict.logs.series import Series
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import numeral, quoted
from pivot_predict.workbooks.about import format_of, labelled, template_of
from pivot_predict.workbooks.logbook.columns import HEADINGS, PER_ROW, RESULT_HEADINGS, order
from pivot_predict.workbooks.logbook.contents import Contents
from pivot_predict.workbooks.logbook.settings import INPUTS
from pivot_predict.workbooks.table import NUMBERING

Grid = Sequence[Sequence[Cell]]
LOGBOOKS = ("measurement_log", "drift_log")
_FORMAT_1_LABELS = {"learn": "Learn the noise as", "noise": "Other noise", "rules": "Run rule"}
_FORMAT_1_ORDER = (
    *("date", "operator", "lot", "target", "sigma", "reading", "verdict", "expected", "lower"),
    *(
        "upper",
        "action_lower",
        "action_upper",
        "z",
        "note",
        "exclusion",
        "action_taken",
        "reviewer",
    ),
)
# How formulas refer to a column of the table: from its heading to the sheet's end.
_WHOLE_COLUMN = re.compile(rb"\$([A-Z]{1,3})\$\d+:\$\1\$10[34]\d{4}")
_FIRST_ROWS = 400_000  # bytes of a sheet, which hold each of its formulas
_OFTEN_ABSENT = ("run", "sigma", *PER_ROW.values())
_TOP = 200  # rows, among which are the headings


@dataclass(frozen=True)
class Layout:
    """Where the table is, counted from 0: its own columns by name, and people's by heading."""

    sheet: str
    top: int
    own: Mapping[str, int]
    added: Mapping[str, int]

    @classmethod
    def of(cls, sheets: Mapping[str, Grid], names: Mapping[str, str], xlsx: bytes) -> Self:
        """`names` has the usual heading of each column, in their order."""
        for sheet in sheets:
            grid = sheets[sheet]
            for top, row in enumerate(grid[:_TOP]):
                if 2 * len(set(row).intersection(RESULT_HEADINGS.values())) > len(RESULT_HEADINGS):
                    headings = [numeral(x) if isinstance(x, float) else x for x in map(plain, row)]
                    headings += [None] * (max(map(len, grid)) - len(row))
                    own = _own_columns(headings, names, _columns_in_formulas(xlsx))
                    if "reading" in own:
                        return cls(sheet, top, own, _added_columns(headings, own))
        raise UnreadableError("This logbook has lost its headings. Type them back in.")


def _columns_in_formulas(xlsx: bytes) -> set[int]:
    """Those that the workbook's formulas use, whatever their headings. None in other formats."""
    if not zipfile.is_zipfile(io.BytesIO(xlsx)):
        return set()
    letters: set[bytes] = set()
    with zipfile.ZipFile(io.BytesIO(xlsx)) as archive:
        for name in filter(
            re.compile(r"xl/(workbook|worksheets/\w+)\.xml").match, archive.namelist()
        ):
            with archive.open(name) as part:
                letters.update(_WHOLE_COLUMN.findall(part.read(_FIRST_ROWS)))
    return {xl_cell_to_rowcol(f"{letter.decode()}1")[1] for letter in letters}


def _own_columns(
    headings: Sequence[Cell], names: Mapping[str, str], in_formulas: set[int]
) -> dict[str, int]:
    """By heading. A column that formulas use under another heading is known by its neighbours."""
    own = {}
    for name, label in names.items():
        found = [index for index, each in enumerate(headings) if each == label]
        if name in _OFTEN_ABSENT and in_formulas:  # else it is a column of someone's own
            found = [index for index in found if index in in_formulas]
        if found:
            own[name] = next((index for index in found if index in in_formulas), found[0])
    listed = list(names)
    for index, heading in enumerate(headings):
        if index in own.values() or (in_formulas and index not in in_formulas):
            continue
        before = [name for name in listed if own.get(name, index) < index]
        start = listed.index(max(before, key=own.__getitem__)) + 1 if before else 0
        end = next((i for i in range(start, len(listed)) if listed[i] in own), len(listed))
        missing = [name for name in listed[start:end] if name not in _OFTEN_ABSENT]
        missing = missing or (listed[start:end] if in_formulas else [])
        if len(missing) > 1:  # as many renamed as are missing, or else some are not used
            right = own[listed[end]] if end < len(listed) else len(headings)
            if sum(index <= each < right for each in in_formulas) != len(missing):
                missing = [name for name in missing if name not in ("operator", "reviewer")]
            if sum(index <= each < right for each in in_formulas) == len(missing):
                missing = missing[:1]
        if in_formulas and len(missing) == 1:
            own[missing[0]] = index
        elif missing and heading is not None:
            usual = " or ".join(quoted(names[name]) for name in missing)
            raise UnreadableError(
                f"Column {xl_col_to_name(index)} of this logbook is headed {quoted(heading)}, and "
                f"may have been {usual}. Type that back in, or move the column to the far right."
            )
    return own


def _added_columns(headings: Sequence[Cell], own: Mapping[str, int]) -> dict[str, int]:
    added: dict[str, int] = {}
    taken = {HEADINGS.get(name) for name in own}
    for index, heading in enumerate(headings):
        if index not in own.values():
            name = str(heading or "")
            if not name or name in added or name in taken:
                name = f"{name or 'Column'} {xl_col_to_name(index)}"
            added[name] = index
    return added


def layout_of(sheets: Mapping[str, Grid], xlsx: bytes) -> Layout:
    drifts, headings = template_of(sheets) == "drift_log", HEADINGS | RESULT_HEADINGS
    names = order(drifts)
    if format_of(sheets) == 1:
        names = [name for name in _FORMAT_1_ORDER if name in names]
        headings["sigma"] = "SD or noise"
    usual = {NUMBERING.name: NUMBERING.heading} | {name: headings[name] for name in names}
    return Layout.of(sheets, usual, xlsx)


def read_logbook(sheets: Mapping[str, Grid], xlsx: bytes = b"") -> Series | None:
    """None if the sheets are not a logbook. With the file too, headings may have been renamed."""
    if (template := template_of(sheets)) not in LOGBOOKS:
        return None
    layout = layout_of(sheets, xlsx)
    rows = sheets[layout.sheet][layout.top + 1 :]
    places = {name: index for name, index in layout.own.items() if name in HEADINGS}
    typed, other = columns_in(rows, places, layout.added)
    size = len(next(iter({**typed, **other}.values()), ()))
    typed.setdefault("reading", [None] * size)
    contents = Contents(template == "drift_log", _inputs(sheets), typed, other)
    return contents.series(range(layout.top + 2, layout.top + 2 + size))


def columns_in(rows: Grid, *groups: Mapping[str, int]) -> list[dict[str, list[Cell]]]:
    """Each group's columns that are in use, down to the last row in which anything is typed."""
    found: list[dict[str, list[Cell]]] = [{} for _ in groups]
    size = 0
    for columns, group in zip(found, groups, strict=True):
        for name, index in group.items():
            cells = [plain(row[index]) if index < len(row) else None for row in rows]
            if filled := [row for row, cell in enumerate(cells, 1) if cell is not None]:
                columns[name], size = cells, max(size, filled[-1])
    return [{name: cells[:size] for name, cells in columns.items()} for columns in found]


def _inputs(sheets: Mapping[str, Grid]) -> dict[str, Cell]:
    labels = {name: entry.label for name, entry in INPUTS.items()}
    labels |= _FORMAT_1_LABELS if format_of(sheets) == 1 else {}
    for grid in sheets.values():
        if labels["floor"] in (cells := labelled(grid)):
            for label, value, explanation in (row[:3] for row in grid if len(row) > 2):
                if None not in (value, explanation) and label not in labels.values():
                    raise UnreadableError(
                        f"{quoted(label or '')} is filled in on the Settings sheet, but no setting "
                        "has that label. If it was renamed, type its old label back in."
                    )
            return {name: plain(cells.get(label)) for name, label in labels.items()}
    raise UnreadableError("This logbook has lost its Settings sheet. Restore it from a copy.")
