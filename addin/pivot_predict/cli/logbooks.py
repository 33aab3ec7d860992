"""check --out: a live logbook for each log, or one for the whole bench."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from pivot_predict.cli.editions import as_named, is_for_excel_addin, requirement
from pivot_predict.files import limits
from pivot_predict.files.reading import read_bytes
from pivot_predict.files.saving import check_writable, save_all
from pivot_predict.files.workbook import Workbook, is_workbook
from pivot_predict.logs.bench import Bench
from pivot_predict.logs.series import Series
from pivot_predict.stats.numerals import quoted
from pivot_predict.workbooks.bench_log import build as bench_log
from pivot_predict.workbooks.bench_log.read import bench_belongings
from pivot_predict.workbooks.logbook.build import MAX_ROWS, build_logbook, needs_addin
from pivot_predict.workbooks.logbook.log_sheet import SHEET
from pivot_predict.workbooks.logbook.moving import Belongings, logbook_belongings
from pivot_predict.workbooks.templates import Edition

_MOST_WORKBOOKS = 500
_LONGEST_LABEL = 50
_TABLE_INSTEAD = "Write a table instead, with --out FILE.csv."


def write_logbooks(
    logs: Sequence[Series],
    paths: Sequence[Path],
    sources: Sequence[Path],
    step: Callable[[str], None],
    kept: Belongings | None,
    *,
    force: bool,
) -> list[str]:
    """Returns what to tell the user."""
    limits.check_count("--by", len(logs), _MOST_WORKBOOKS, "workbooks to write", _TABLE_INSTEAD)
    for log in logs:
        size = len(log.column("reading"))
        limits.check_count(quoted(log.name), size, MAX_ROWS, "rows for its logbook", _TABLE_INSTEAD)
    check_writable(paths, force=force, sources=sources)
    reasons = [needs_addin(log) for log in logs]
    editions: list[Edition] = [
        "addin" if reason or is_for_excel_addin(paths[0]) else "formulas" for reason in reasons
    ]

    def build(turn: int) -> bytes:
        step(f"Writing {paths[turn]}" + f" ({turn + 1} of {len(paths)})" * (len(paths) > 1))
        return as_named(build_logbook(logs[turn], edition=editions[turn], kept=kept), paths[turn])

    save_all({path: partial(build, turn) for turn, path in enumerate(paths)}, force=force)
    written: dict[tuple[str | None, Edition], list[str]] = {}
    for path, reason, edition in zip(paths, reasons, editions, strict=True):
        written.setdefault((reason, edition), []).append(str(path))
    return [_wrote(names, *how, paths[0]) for how, names in written.items()]


def write_bench(
    bench: Bench, path: Path, sources: Sequence[Path], kept: Belongings | None, *, force: bool
) -> list[str]:
    """Returns what to tell the user."""
    if kept and "analyte" not in kept.layout.own:  # it was a logbook of one series
        kept.refuse_all()
        kept = None
    advice = f"Add --split for a logbook each. {_TABLE_INSTEAD}"
    limits.check_count("The bench", len(bench), MAX_ROWS, "entries for one workbook", advice)
    bench = bench.with_limits_only(f"As stated with {', '.join(each.name for each in sources)}")
    reason = bench_log.needs_addin(bench)
    edition: Edition = "addin" if reason or is_for_excel_addin(path) else "formulas"
    build = partial(bench_log.build_bench, bench, edition=edition, kept=kept)
    save_all({path: lambda: as_named(build(), path)}, force=force)
    return [_wrote([str(path)], reason, edition, path)]


def _wrote(names: Sequence[str], reason: str | None, edition: Edition, path: Path) -> str:
    why = f"Formulas alone will not do, since {reason}. " * bool(reason)
    return f"Wrote {', '.join(names)}. {why}{requirement(edition, path)}"


def belongings_in(source: Path, sheet: str | None) -> Belongings | None:
    """What else people have put in the source, if it was read as a logbook."""
    if (sheet or SHEET).casefold() != SHEET.casefold() or not source.is_file():
        return None
    if not is_workbook(data := read_bytes(source)):
        return None
    with Workbook(data) as workbook:
        return logbook_belongings(workbook, data) or bench_belongings(workbook, data)


def paths_by_label(out: Path, names: Sequence[str]) -> list[Path]:
    """logbook.xlsx becomes logbook_Cu.xlsx and so on, in names that any system takes."""
    paths: dict[str, Path] = {}
    for name in names:
        label = re.sub(r"[^\w+-]+", "_", name)[:_LONGEST_LABEL].strip("_") or "log"
        while label.casefold() in paths:
            label += f"_{len(paths) + 1}"
        paths[label.casefold()] = out.with_stem(f"{out.stem}_{label}")
    return list(paths.values())
