"""pivot-predict check: read, judge, write, report. Nothing is printed until all has worked."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from pivot_predict.cli.editions import WORKBOOKS
from pivot_predict.cli.messages import progress, tell, unless_closed
from pivot_predict.cli.outcome import Logs, by_name, fails
from pivot_predict.cli.sources import Options, read_file
from pivot_predict.files.request import NONE, Request
from pivot_predict.files.saving import check_writable, save_all
from pivot_predict.stats.errors import PivotError, UnreadableError
from pivot_predict.stats.log.diagnostics.checks import findings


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
    if len(columns) > 1 and (request.qualifier or NONE).casefold() != NONE:
        raise UnreadableError("--qualifier is for one --column. Check each column by itself.")
    is_split = bool(request.keys) or len(columns) > 1
    if out and not (to_workbook and is_split):
        check_writable([out], force=force, source=file)
    with progress() as step:
        step(f"Reading {file}")
        try:
            logs, notices = read_file(file, request, columns, options)
        except PivotError as error:
            raise PivotError(f"{file}: {error}") from error
        afterwords = []
        for turn, (name, log) in enumerate(by_name(logs), 1):
            step(f"Judging {name}" + f" ({turn} of {len(logs)})" * is_split)
            for finding in findings(log.judged):
                afterwords += [
                    f"Model fit{f' of {name}' * is_split}: {finding.message(log.row_name)}"
                ]
        afterwords += _write(logs, out, file, step, force) if out else []
    for notice in notices:
        tell(notice)
    _print(logs, as_json, every)
    for notice in afterwords:
        tell(notice)
    return int(any(fails(log, every=every) for log in logs.values()))


def _write(
    logs: Logs, out: Path, file: Path, step: Callable[[str], None], force: bool
) -> list[str]:
    if out.suffix.lower() in WORKBOOKS:
        from pivot_predict.cli.logbooks import paths_by_label, write_logbooks

        paths = [out] if () in logs else paths_by_label(out, [name for name, _ in by_name(logs)])
        return write_logbooks([*logs.values()], paths, file, step, force=force)
    from pivot_predict.cli.exports import as_csv

    step(f"Writing {out}")
    save_all({out: lambda: as_csv(logs)}, force=force)
    return [f"Wrote {out}."]


def _print(logs: Logs, as_json: bool, every: bool) -> None:
    with unless_closed(sys.stdout):
        if as_json:
            from pivot_predict.cli import exports

            sys.stdout.writelines(exports.as_json(logs))
            sys.stdout.flush()
        else:
            from pivot_predict.cli import display

            display.show(logs, every=every)
