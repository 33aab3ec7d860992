"""The logbook's settings, as far as all the logs of a bench can share them."""

from collections.abc import Mapping
from dataclasses import replace

from pivot_predict.cells.values import Cell
from pivot_predict.logs.bench import Bench
from pivot_predict.logs.fields import SETTINGS
from pivot_predict.logs.series import Series
from pivot_predict.workbooks.book import Book
from pivot_predict.workbooks.formulas import literal
from pivot_predict.workbooks.inputs import Input
from pivot_predict.workbooks.logbook import faults, settings
from pivot_predict.workbooks.logbook.contents import Contents
from pivot_predict.workbooks.templates import Edition
from pivot_predict.workbooks.workings import Value

_SHARED = ("lower_tolerance", "upper_tolerance", "target_sigma", "resolution")
_LABELS = {"analyte": "a name", "level": "a name", "run": "a label", "lot": "a label"}
_FROZEN = "Freeze after is too small: learned limits take at least 2 readings. 20 is usual."


def inputs(edition: Edition) -> dict[str, Input]:
    logbook = settings.inputs(False, edition)
    present = {name: entry for name, entry in logbook.items() if name in SETTINGS}
    if edition == "formulas":  # only the add-in checks that every log has what it needs
        del present["target_sigma"]
    return {"title": replace(logbook["title"], help="The bench or the instrument."), **present}


def cells_of(bench: Bench) -> dict[str, Cell]:
    cells = Contents.of(Series(bench.name, settings=bench.settings)).inputs
    return {name: cell for name, cell in cells.items() if cell not in (None, "")}


def settings_of(cells: Mapping[str, Cell]) -> Mapping[str, Cell]:
    """The reverse."""
    return Contents(False, cells, {}, {}).series().settings


def add_settings(book: Book, bench: Bench, *conflicts: faults.Conflict) -> list[Value]:
    """The sheet, and `refusal`. `conflicts` are further reasons for it."""
    present = inputs(book.edition)
    rules = [entry for name, entry in present.items() if name not in ("title", *_SHARED)]
    sections = {
        "The bench": [present["title"]],
        "Rules, for every log": rules,
        "Only if all logs share one unit and size. Otherwise, use the Limits sheet": [
            present[name] for name in _SHARED if name in present
        ],
    }
    settings.write_settings(book, sections, cells_of(bench))
    book.names |= {name: '""' for name in ("df", "floor", "target_sigma") if name not in present}
    wanted = _LABELS | {"exclusion": "text"}
    values, errors = faults.found({x: (f"ISERROR({{{x}:typed}})", wanted[x]) for x in wanted})
    if book.edition == "formulas":
        errors += [faults.unknown_rules(), ("{freeze_at}<2", literal(_FROZEN))]
    return [*values, *settings.refusals(present, *errors, *conflicts)]
