"""The templates by name. Importing this loads no builder, so the command line starts quickly."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Literal

from pivot_predict.stats.errors import UnreadableError

Edition = Literal["formulas", "addin"]


@dataclass(frozen=True)
class Template:
    """`builder` is "module:function" in this package: (edition, rows or None) -> .xlsx bytes."""

    purpose: str
    builder: str
    editions: tuple[Edition, ...] = ("formulas", "addin")


TEMPLATES: Mapping[str, Template] = {
    "measurement_log": Template(
        "a check standard or control sample over time", "logbook.build:measurement_log"
    ),
    "bench_log": Template(
        "every analyte and level of a bench, in one table", "bench_log.build:bench_log"
    ),
    "duplicate_check": Template(
        "pairs: repeats, two instruments, two labs or serial results",
        "duplicate_check.build:duplicate_check",
    ),
    "quick_check": Template(
        "a few readings, and whether the next is all right", "quick_check.build:quick_check"
    ),
    "drift_log": Template(
        "a standard that ages, and when it will cross a tolerance", "logbook.build:drift_log"
    ),
    "validation": Template(
        "a lab's acceptance test of its own installation", "validation.build:validation", ("addin",)
    ),
}


def build(name: str, *, edition: Edition = "formulas", rows: int | None = None) -> bytes:
    """A template as the bytes of an .xlsx file, with room for `rows` entries."""
    if name not in TEMPLATES:
        raise UnreadableError(f"There is no template {name!r}. Choose from {', '.join(TEMPLATES)}.")
    template = TEMPLATES[name]
    if edition not in template.editions:
        raise UnreadableError(
            f"{name} has no {edition} edition. Choose {' or '.join(template.editions)}."
        )
    workbook: bytes = resolve_name(f"{__package__}.{template.builder}")(edition, rows)
    return workbook
