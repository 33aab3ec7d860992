"""Every row of the logs, as JSON or as a CSV table."""

import csv
import io
import json
import re
from collections.abc import Sequence
from typing import Any

import msgspec

from pivot_predict.cli.judging import Outcome
from pivot_predict.cli.sources import ENTRY_COLUMNS
from pivot_predict.files.dates import as_text
from pivot_predict.stats.log.result import COLUMNS
from pivot_predict.worksheet.cells import Cell

_Row = msgspec.defstruct("_Row", ["row", "reading", *COLUMNS], gc=False)
_LIKE_A_FORMULA = re.compile(r"\s*[-=+@\uff1d\uff0b\uff0d\uff20]|[\t\r]")


def _taken(cells: Sequence[Any], outcome: Outcome) -> Sequence[Any]:
    positions = outcome.positions
    return cells if len(positions) == len(cells) else [cells[each] for each in positions.tolist()]


def as_json(outcomes: Sequence[Outcome]) -> str:
    """In ASCII, which every console and pipe passes on unchanged."""
    logs = []
    for outcome in outcomes:
        log = outcome.source
        given = (_taken(cells, outcome) for cells in (log.row_numbers, log.content.reading))
        found = (outcome.cells(name, outcome.positions) for name in COLUMNS)
        logs.append(
            {"name": log.name, "rows": list(map(_Row, *given, *found)), "next": outcome.next}
        )
    text = msgspec.json.encode({"logs": logs}).decode(errors="replace")
    return text if text.isascii() else re.sub("[^\0-~]+", lambda m: json.dumps(m[0])[1:-1], text)


def as_csv(outcomes: Sequence[Outcome], *, named: bool) -> bytes:
    """One table for all logs, each ending in its NEXT row."""
    roles = [role for role in ENTRY_COLUMNS if getattr(outcomes[0].source.content, role)]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["log"] * named + ["row", *roles, *COLUMNS])
    for outcome in outcomes:
        log = outcome.source
        name = _as_text([log.name]) * named
        entries = {role: getattr(log.content, role) for role in roles} | {
            "date": list(map(as_text, log.content.date))
        }
        columns = (
            *(name * len(outcome.positions) for _ in name),
            _taken(log.row_numbers, outcome),
            *(_as_text(_taken(entries[role], outcome)) for role in roles),
            *(outcome.cells(column, outcome.positions) for column in COLUMNS),
        )
        writer.writerows(zip(*columns, strict=True))
        writer.writerow([*name, *[None] * (1 + len(roles)), *outcome.next.values()])
    # Excel reads UTF-8 only after a byte-order mark, which some other programs trip over.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig", "replace")


def _as_text(cells: Sequence[Cell]) -> list[Cell]:
    """An apostrophe keeps a spreadsheet from running text such as =1+1."""
    return [
        f"'{cell}" if isinstance(cell, str) and _LIKE_A_FORMULA.match(cell) else cell
        for cell in cells
    ]
