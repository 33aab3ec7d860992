"""The commands and their options. The work is imported only when a command runs."""

import gc
import io
import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from pivot_predict.cli import hosts
from pivot_predict.cli.messages import BAD_INPUT, refusing, tell
from pivot_predict.version import __version__
from pivot_predict.workbooks.templates import TEMPLATES

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)

COLUMNS, SETTINGS, LAYOUT = "Columns", "The log's settings", "If the file is ambiguous"


class Engine(StrEnum):
    formulas = "formulas"
    addin = "addin"


class Decimal(StrEnum):
    point = "point"
    comma = "comma"


class DateOrder(StrEnum):
    dmy = "dmy"
    mdy = "mdy"
    ymd = "ymd"


def option(metavar: str, help: str, panel: str | None = None) -> Any:
    return typer.Option(
        metavar=metavar, help=help, rich_help_panel=panel, show_default=False, case_sensitive=False
    )


def flag(name: str, help: str, panel: str | None = None) -> Any:
    return typer.Option(name, metavar=" ", help=help, rich_help_panel=panel, show_default=False)


Text = str | None
Force = Annotated[bool, flag("--force", "Replace a file that exists.")]


def show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"pivot-predict {__version__}")
        raise typer.Exit


@app.callback()
def pivot_predict(
    version: Annotated[
        bool,
        typer.Option("--version", callback=show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Where will the next reading fall, and did it?"""


@app.command()
def check(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV file, workbook or logbook.")],
    out: Annotated[
        Path | None, option("FILE", "Write a live logbook (.xlsx, .xlsm) or a table (.csv).")
    ] = None,
    as_json: Annotated[bool, flag("--json", "Print every row as JSON.")] = False,
    every: Annotated[
        bool,
        flag("--all", "Let any reading set the exit status, not just the latest."),
    ] = False,
    force: Force = False,
    column: Annotated[Text, option("NAME", "The readings: a heading or a letter.", COLUMNS)] = None,
    sheet: Annotated[Text, option("NAME", "The workbook's sheet.", COLUMNS)] = None,
    by: Annotated[Text, option("NAME", "Keep one log for each label here.", COLUMNS)] = None,
    date: Annotated[Text, option("NAME", "The dates or times, or none.", COLUMNS)] = None,
    lot: Annotated[Text, option("NAME", "The lot labels, or none.", COLUMNS)] = None,
    exclude: Annotated[Text, option("NAME", "The reasons to exclude, or none.", COLUMNS)] = None,
    noise: Annotated[
        Text, option("TEXT", 'An SD, noise text such as "cv(3%)", or a column.', SETTINGS)
    ] = None,
    target: Annotated[Text, option("VALUE", "The true value, or a column.", SETTINGS)] = None,
    target_sigma: Annotated[Text, option("TEXT", "The target's own SD.", SETTINGS)] = None,
    warning: Annotated[Text, option("LEVEL", "The warning level: 95%.", SETTINGS)] = None,
    action: Annotated[Text, option("LEVEL", "The action level: 99.73%.", SETTINGS)] = None,
    side: Annotated[Text, option("WORD", "both, upper or lower.", SETTINGS)] = None,
    model: Annotated[Text, option("WORD", "level, trend or previous.", SETTINGS)] = None,
    rules: Annotated[Text, option("WORD", "cusum, westgard or none.", SETTINGS)] = None,
    freeze: Annotated[Text, option("N", "Close the baseline at N readings.", SETTINGS)] = None,
    resolution: Annotated[Text, option("STEP", "The display's smallest step.", SETTINGS)] = None,
    carry_sd: Annotated[
        bool | None,
        flag("--carry-sd/--no-carry-sd", "Pool earlier lots' scatter into a new lot.", SETTINGS),
    ] = None,
    decimal: Annotated[Decimal | None, option("MARK", "point or comma.", LAYOUT)] = None,
    dates: Annotated[DateOrder | None, option("ORDER", "dmy, mdy or ymd.", LAYOUT)] = None,
    separator: Annotated[Text, option("SIGN", "One character, tab, space or none.", LAYOUT)] = None,
    encoding: Annotated[Text, option("NAME", "Such as utf-8 or cp1252.", LAYOUT)] = None,
    heading_row: Annotated[int | None, option("N", "The headings' row, or 0.", LAYOUT)] = None,
) -> None:
    """Judge a file of readings as a log, and show the flagged rows and the next limits.

    The exit status is 1 if the latest reading is ACTION, SHIFT or INVALID, and 2 for bad input.
    """
    from pivot_predict.cli.check import run_check
    from pivot_predict.cli.sources import Choices
    from pivot_predict.files.entries import Request
    from pivot_predict.files.numbers import MARKS

    named = {"reading": column, "by": by, "date": date, "lot": lot, "exclusion": exclude}
    settings = {
        "warning": warning,
        "action": action,
        "side": side,
        "model": model,
        "rules": rules,
        "freeze": freeze,
        "target_sigma": target_sigma,
        "resolution": resolution,
        "carry_sd": carry_sd,
    }
    request = Request(
        named={role: name for role, name in named.items() if name is not None},
        sheet=sheet,
        heading_row=heading_row,
        encoding=encoding,
        separator=separator,
        decimal=decimal and MARKS[decimal],
        date_order=dates and dates.value,
    )
    with refusing():
        choices = Choices.of(request, noise, target, settings)
        status = run_check(file, choices, out, as_json=as_json, every=every, force=force)
    raise typer.Exit(status)


@app.command(epilog="\n\n".join(f"{name}: {each.purpose}." for name, each in TEMPLATES.items()))
def new(
    template: Annotated[str, typer.Argument(metavar="TEMPLATE", help="One of those below.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The .xlsx or .xlsm to write.")],
    engine: Annotated[
        Engine | None,
        option(
            "WORD",
            "formulas (the default) needs nothing installed. addin takes any noise: "
            "name it .xlsm for Excel, or .xlsx for LibreOffice.",
        ),
    ] = None,
    rows: Annotated[int | None, option("N", "How many entries it has room for.")] = None,
    force: Force = False,
) -> None:
    """Write an empty workbook from a template."""
    from pivot_predict.cli.new import run_new

    with refusing():
        run_new(template, file, engine and engine.value, rows, force=force)


for command in (hosts.install, hosts.uninstall, hosts.doctor):
    app.command()(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe lacks most of Unicode
            stream.reconfigure(errors="backslashreplace")
    # A large file is a million small lists with no cycles, and no work here uses BLAS's threads.
    gc.set_threshold(2_000_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="pivot-predict")
    except Exception as error:  # Python's own status, 1, would read as a verdict
        tell(f"Error: pivot-predict failed unexpectedly ({error!r}). Please report this fault.")
        sys.exit(BAD_INPUT)
    finally:
        gc.freeze()  # or Python searches everything for cycles on its way out
