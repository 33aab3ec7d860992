"""Every row of the logs, as JSON or as a CSV table."""

import csv
import io
import json
import re
from collections.abc import Sequence
from typing import Any

import msgspec

from pivot_predict.cli.outcome import Logs, by_name, judged_positions, next_row, results
from pivot_predict.files.dates import as_text
from pivot_predict.logs import fields
from pivot_predict.stats.arrays import Ints
from pivot_predict.stats.log.result import COLUMNS
from pivot_predict.worksheet.cells import Cell

_Row = msgspec.defstruct("_Row", ["row", "reading", *COLUMNS], gc=False)
_LIKE_A_FORMULA = re.compile(r"\s*[-=+@\uff1d\uff0b\uff0d\uff20]|[\t\r]")


def _taken(cells: Sequence[Any], positions: Ints) -> Sequence[Any]:
    return cells if len(positions) == len(cells) else [cells[each] for each in positions.tolist()]


def as_json(logs: Logs) -> str:
    """In ASCII, which every console and pipe passes on unchanged."""
    listed = []
    for name, log in by_name(logs):
        positions = judged_positions(log)
        given = (_taken(cells, positions) for cells in (log.row_numbers, log.column("reading")))
        found = (results(log, column, positions) for column in COLUMNS)
        listed.append(
            {"name": name, "rows": list(map(_Row, *given, *found)), "next": next_row(log)}
        )
    text = msgspec.json.encode({"logs": listed}).decode(errors="replace")
    return text if text.isascii() else re.sub("[^\0-~]+", lambda m: json.dumps(m[0])[1:-1], text)


def as_csv(logs: Logs) -> bytes:
    """One table for all logs, each ending in its NEXT row."""
    roles = [role for role in fields.COLUMNS if any(log.column(role) for log in logs.values())]
    is_split, text = () not in logs, io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["log"] * is_split + ["row", *roles, *COLUMNS])
    for name, log in by_name(logs):
        label, positions = _as_text([name]) * is_split, judged_positions(log)
        entries = {**log.entries, "date": list(map(as_text, log.column("date")))}
        columns = (
            *(label * len(positions) for _ in label),
            _taken(log.row_numbers, positions),
            *(
                _as_text(_taken(entries.get(role) or [None] * log.count, positions))
                for role in roles
            ),
            *(results(log, column, positions) for column in COLUMNS),
        )
        writer.writerows(zip(*columns, strict=True))
        writer.writerow([*label, *[None] * (1 + len(roles)), *next_row(log).values()])
    # Excel reads UTF-8 only after a byte-order mark, which some other programs trip over.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig", "replace")


def _as_text(cells: Sequence[Cell]) -> list[Cell]:
    """An apostrophe keeps a spreadsheet from running text such as =1+1."""
    return [
        f"'{cell}" if isinstance(cell, str) and _LIKE_A_FORMULA.match(cell) else cell
        for cell in cells
    ]
