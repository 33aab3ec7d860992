"""check --out: a live logbook for each log."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from pivot_predict.cli.editions import as_named, is_for_excel_addin, requirement
from pivot_predict.files import limits
from pivot_predict.files.saving import check_writable, save_all
from pivot_predict.logs.series import Series
from pivot_predict.stats.numerals import quoted
from pivot_predict.workbooks.logbook.build import MAX_ROWS, build_logbook, needs_addin
from pivot_predict.workbooks.templates import Edition

_MOST_WORKBOOKS = 500
_LONGEST_LABEL = 50
_TABLE_INSTEAD = "Write a table instead, with --out FILE.csv."


def write_logbooks(
    logs: Sequence[Series],
    paths: Sequence[Path],
    source: Path,
    step: Callable[[str], None],
    *,
    force: bool,
) -> list[str]:
    """Returns what to tell the user."""
    limits.check_count("--by", len(logs), _MOST_WORKBOOKS, "workbooks to write", _TABLE_INSTEAD)
    for log in logs:
        size = len(log.column("reading"))
        limits.check_count(quoted(log.name), size, MAX_ROWS, "rows for its logbook", _TABLE_INSTEAD)
    check_writable(paths, force=force, source=source)
    reasons = [needs_addin(log) for log in logs]
    editions: list[Edition] = [
        "addin" if reason or is_for_excel_addin(paths[0]) else "formulas" for reason in reasons
    ]

    def build(turn: int) -> bytes:
        step(f"Writing {paths[turn]}" + f" ({turn + 1} of {len(paths)})" * (len(paths) > 1))
        return as_named(build_logbook(logs[turn], edition=editions[turn]), paths[turn])

    save_all({path: partial(build, turn) for turn, path in enumerate(paths)}, force=force)
    written: dict[tuple[str | None, Edition], list[str]] = {}
    for path, reason, edition in zip(paths, reasons, editions, strict=True):
        written.setdefault((reason, edition), []).append(str(path))
    return [
        f"Wrote {', '.join(names)}. "
        + f"Formulas alone will not do, since {reason}. " * bool(reason)
        + requirement(edition, paths[0])
        for (reason, edition), names in written.items()
    ]


def paths_by_label(out: Path, names: Sequence[str]) -> list[Path]:
    """logbook.xlsx becomes logbook_Cu.xlsx and so on, in names that any system takes."""
    paths: dict[str, Path] = {}
    for name in names:
        label = re.sub(r"[^\w+-]+", "_", name)[:_LONGEST_LABEL].strip("_") or "log"
        while label.casefold() in paths:
            label += f"_{len(paths) + 1}"
        paths[label.casefold()] = out.with_stem(f"{out.stem}_{label}")
    return list(paths.values())
