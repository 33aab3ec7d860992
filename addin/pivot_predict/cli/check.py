"""pivot-predict check: read, judge, write, report. Nothing is printed until all has worked."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from pivot_predict.cli.editions import WORKBOOKS
from pivot_predict.cli.judging import Outcome, judge
from pivot_predict.cli.messages import progress, tell, unless_closed
from pivot_predict.cli.sources import Options, read_file
from pivot_predict.files.request import Request
from pivot_predict.files.saving import check_writable, save_all
from pivot_predict.stats.errors import PivotError, UnreadableError


def run_check(
    file: Path,
    request: Request,
    columns: Sequence[str],
    options: Options,
    out: Path | None,
    *,
    as_json: bool,
    every: bool,
    force: bool,
) -> int:
    """Returns the exit status."""
    to_workbook = out is not None and out.suffix.lower() in WORKBOOKS
    if out and not to_workbook and out.suffix.lower() != ".csv":
        raise UnreadableError(f"--out is {out}, but must end in .xlsx, .xlsm or .csv.")
    is_split = bool(request.keys) or len(columns) > 1
    if out and not (to_workbook and is_split):
        check_writable([out], force=force, source=file)
    with progress() as step:
        step(f"Reading {file}")
        try:
            logs, notices = read_file(file, request, columns, options)
        except PivotError as error:
            raise PivotError(f"{file}: {error}") from error
        outcomes = []
        for turn, log in enumerate(logs, 1):
            step(f"Judging {log.name}" + f" ({turn} of {len(logs)})" * is_split)
            outcomes.append(judge(log))
        written = _write(outcomes, out, file, step, is_split, force) if out else []
    for notice in notices:
        tell(notice)
    _print(outcomes, as_json, every)
    for outcome in outcomes:
        for finding in outcome.findings:
            tell(f"Model fit{f' of {outcome.source.name}' * is_split}: {finding}")
    for notice in written:
        tell(notice)
    return int(any(outcome.fails(every=every) for outcome in outcomes))


def _write(
    outcomes: Sequence[Outcome],
    out: Path,
    file: Path,
    step: Callable[[str], None],
    is_split: bool,
    force: bool,
) -> list[str]:
    if out.suffix.lower() in WORKBOOKS:
        from pivot_predict.cli.logbooks import paths_by_label, write_logbooks

        logs = [outcome.source for outcome in outcomes]
        paths = paths_by_label(out, logs) if is_split else [out]
        return write_logbooks(logs, paths, file, step, force=force)
    from pivot_predict.cli.exports import as_csv

    step(f"Writing {out}")
    save_all({out: lambda: as_csv(outcomes, named=is_split)}, force=force)
    return [f"Wrote {out}."]


def _print(outcomes: Sequence[Outcome], as_json: bool, every: bool) -> None:
    with unless_closed(sys.stdout):
        if as_json:
            from pivot_predict.cli import exports

            print(exports.as_json(outcomes), flush=True)
        else:
            from pivot_predict.cli import display

            display.show(outcomes, every=every)
