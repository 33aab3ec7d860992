"""The commands and their options. The work is imported only when a command runs."""

import gc
import io
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click import Choice, argument, option

from pivot_predict.cli import hosts
from pivot_predict.cli.messages import BAD_INPUT, refusing, tell
from pivot_predict.files.request import DECLINABLE, VALUE_OR_COLUMN, Request, option_for
from pivot_predict.logs.fields import COLUMNS, SETTINGS, Holds
from pivot_predict.version import __version__
from pivot_predict.workbooks.templates import TEMPLATES, Edition

_FORCE = option("--force", is_flag=True, help="Replace a file that exists.")
_DAY = click.DateTime(["%Y-%m-%d"])
_LAYOUT = (
    *("by", "qualifier", "coverage_factor", "order"),
    *("sheet", "heading_row", "encoding", "separator", "decimal", "date_order"),
)


def _log_options(command: Callable[..., None]) -> Callable[..., None]:
    """One for each column that can be named, and for each setting."""
    options = [
        option(option_for(name), name, metavar="NAME|none", help=COLUMNS[name].help)
        for name in DECLINABLE
    ]
    noise = "An SD, a CV such as 3%, or other noise text. Default: learned from the readings."
    for name, text in (("sigma", noise), ("target", COLUMNS["target"].help)):
        options.append(option(option_for(name), name, metavar="VALUE|NAME", help=text))
    for name, setting in SETTINGS.items():
        flag = option_for(name)
        if setting.holds is Holds.FLAG:
            options.append(option(f"{flag}/--no{flag[1:]}", default=None, help=setting.help))
        else:
            metavar = "|".join(setting.choices) or "VALUE" + "|NAME" * (name in VALUE_OR_COLUMN)
            options.append(option(flag, metavar=metavar, help=setting.help))
    for each in reversed(options):
        command = each(command)
    return command


@click.group(
    commands=[hosts.install, hosts.uninstall, hosts.doctor],
    context_settings={
        "help_option_names": ["--help", "-h"],
        # A setting may be spelt as in PIVOT_LOG: --carry_sd.
        "token_normalize_func": lambda word: word.lower().replace("_", "-"),
    },
)
@click.version_option(__version__, message="pivot-predict %(version)s")
def app() -> None:
    """Where will the next reading fall, and did it?"""


@app.command(short_help="Judge a file of readings as a log.")
@argument("file", type=Path)
@argument("exports", type=Path, nargs=-1)
@option(
    "--column",
    "columns",
    multiple=True,
    metavar="NAME",
    help="The readings: a heading or a letter. Repeat it for more logs.",
)
@option("--sheet", metavar="NAME", help="The workbook's sheet.")
@option(
    "--by",
    multiple=True,
    metavar="NAME",
    help="Keep one log for each label in this column. Repeat it for more; none pools.",
)
@option("--limits", type=Path, metavar="FILE", help="Targets, SDs and tolerances by analyte.")
@option(
    "--out",
    type=Path,
    metavar="FILE",
    help="Write a logbook (.xlsx, .xlsm), a table (.csv) or a report (.html).",
)
@option("--split", is_flag=True, help="Write a logbook for each log, not one for all.")
@option("--from", "first", type=_DAY, metavar="YYYY-MM-DD", help="The report's first day.")
@option("--to", "last", type=_DAY, metavar="YYYY-MM-DD", help="The report's last day.")
@option("--json", "as_json", is_flag=True, help="Print every row as JSON.")
@option(
    "--all",
    "every",
    is_flag=True,
    help="Show every log in full, and let any reading set the exit status.",
)
@_FORCE
@_log_options
@option(
    "--coverage-factor",
    type=click.FloatRange(1, 14),
    metavar="K",
    help="Divide the --noise column, an expanded uncertainty, by K.",
)
@option(
    "--order", type=Choice(["time", "file"]), help="Judge by the dates, or as the file has them."
)
@option("--qualifier", metavar="NAME", help="The column of signs and non-detects, or none.")
@option("--decimal", type=Choice(["point", "comma"]), help="The decimal mark, if in doubt.")
@option("--dates", "date_order", type=Choice(["dmy", "mdy", "ymd"]), help="The order, if in doubt.")
@option("--separator", metavar="SIGN", help="One character, tab, space or none, if in doubt.")
@option("--encoding", metavar="NAME", help="Such as cp1250, if accents come out wrong.")
@option("--heading-row", type=int, metavar="N", help="The headings' row, or 0 if there is none.")
def check(
    file: Path, exports: tuple[Path, ...], as_json: bool, every: bool, **options: Any
) -> None:
    """Judge FILE, a CSV file, workbook or logbook. Show the flagged rows and the next limits.

    If FILE is a logbook, the readings in EXPORTS that it lacks are added below its own.

    The exit status is 1 if the latest reading is FAIL, ACTION, SHIFT or INVALID. It is 2 for bad
    input, and for a file that can be read in two ways.
    """
    from pivot_predict.cli.check import Inputs, Output, run_check
    from pivot_predict.logs.periods import Period

    out, split, force, limits = map(options.pop, ("out", "split", "force", "limits"))
    days = [day and day.date() for day in map(options.pop, ("first", "last"))]
    named = {role: name for role in DECLINABLE if (name := options.pop(role)) is not None}
    trend = (options["model"] or "").strip().lower() == "trend"
    request = Request(named, trend=trend, **{name: options.pop(name) for name in _LAYOUT})
    columns = list(dict.fromkeys(options.pop("columns")))
    given = {name: value for name, value in options.items() if value is not None}
    with refusing():
        inputs = Inputs(file, exports, limits, request, columns, given)
        output = Output(out, Period(*days), split, force)
        status = run_check(inputs, output, as_json=as_json, every=every)
    sys.exit(status)


@app.command(
    no_args_is_help=True,
    epilog="\n\n".join(f"{name}: {each.purpose}." for name, each in TEMPLATES.items()),
)
@argument("template")
@argument("file", type=Path)
@option(
    "--engine",
    type=Choice(["formulas", "addin"]),
    help="formulas (the default) needs nothing installed. addin takes any noise: "
    "name it .xlsm for Excel, or .xlsx for LibreOffice.",
)
@option("--rows", type=int, metavar="N", help="How many entries it has room for.")
@_FORCE
def new(template: str, file: Path, engine: Edition | None, rows: int | None, force: bool) -> None:
    """Write an empty workbook from a template."""
    from pivot_predict.cli.new import run_new

    with refusing():
        run_new(template, file, engine, rows, force=force)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe lacks most of Unicode
            stream.reconfigure(errors="backslashreplace")
    # A large file is a million small lists with no cycles, and no work here uses BLAS's threads.
    gc.set_threshold(2_000_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="pivot-predict", windows_expand_args=False)  # cv(?) is no file pattern
    except Exception as error:  # Python's own status, 1, would read as a verdict
        tell(f"Error: pivot-predict failed unexpectedly ({error!r}). Please report this fault.")
        sys.exit(BAD_INPUT)
    finally:
        gc.freeze()  # or Python searches everything for cycles on its way out
