"""A log on the screen: its counts, its flagged rows and the next limits."""

import math
from collections import Counter
from decimal import Decimal

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pivot_predict.cli.drift import drift_lines
from pivot_predict.cli.messages import printable
from pivot_predict.cli.outcome import Logs, by_name, judged_positions, latest, next_row
from pivot_predict.files.dates import as_text
from pivot_predict.files.sheet import text_of
from pivot_predict.logs.series import Series
from pivot_predict.stats.arrays import Ints
from pivot_predict.stats.log.result import LIMITS
from pivot_predict.stats.verdicts import COUNTED, FAILING, LEARNING, NEXT, OK, WARNING
from pivot_predict.worksheet.cells import Cell

_QUIET = ("", OK, LEARNING, NEXT)
_STYLES = {OK: "green", WARNING: "yellow"} | dict.fromkeys(FAILING, "bold red")
_ROWS_SHOWN, _ROWS_SHOWN_WITH_ALL = 20, 1000
_WIDEST_CELL = 24
_PIPE_WIDTH = 200
_NEIGHBOURS, _MOST_DECIMALS = 30, 8  # more decimals come from arithmetic, not from a display


def show(logs: Logs, *, every: bool) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    if console.is_terminal:
        _show_logs(console, logs, every)
        return
    console.width = _PIPE_WIDTH
    with console.capture() as captured:
        _show_logs(console, logs, every)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()), flush=True)


def _show_logs(console: Console, logs: Logs, every: bool) -> None:
    for name, log in by_name(logs):
        console.print()
        _show_log(console, name, log, _ROWS_SHOWN_WITH_ALL if every else _ROWS_SHOWN)
    if len(logs) > 1:
        console.print()
        console.print(_overview(logs))


def _show_log(console: Console, name: str, log: Series, most: int) -> None:
    def line(*parts: str | Text) -> None:
        console.print(Text.assemble(*parts), soft_wrap=not console.is_terminal)

    counts = Counter(log.judged.log.verdict[judged_positions(log)].tolist())
    tally = ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in COUNTED if counts[verdict])
    readings = f"{counts.total():,} reading{'s' * (counts.total() != 1)}"
    line(Text(printable(name), "bold"), f": {readings}", f" ({tally})" * bool(tally))
    flagged = sum(count for verdict, count in counts.items() if verdict not in _QUIET)
    if flagged:
        shown = _most_telling(log, most)
        table, notes = _flagged_rows(log, shown)
        console.print()
        console.print(table)
        if flagged > len(shown):
            line(f"{len(shown):,} of {flagged:,} flagged rows. --out FILE.csv lists every row.")
        console.print()
        for note, number in notes.items():
            line(f"({number}) {note}")
        console.print()
    if (last := latest(log)) is not None:
        reading = _reading(log, last)
        verdict = _verdict(log.judged.log.verdict[last])
        line(f"Latest reading: {reading} in row {log.row_numbers[last]}, ", verdict)
    following, settings = next_row(log), log.judged.settings
    if following["expected"] is not None:
        expected, warning, action = _limits(log, log.count)
        line(f"Next reading: expected {expected}, from a baseline of {following['n']:,}")
        line(f"  warning limits  {warning}  ({settings.warning * 100:.6g}%)")
        line(f"  action limits   {action}  ({settings.action * 100:.6g}%)")
        for text in drift_lines(log) if settings.model == "trend" else ():
            line(f"  {text}")
    if following["note"]:
        line("Next reading: " if following["expected"] is None else "  ", str(following["note"]))


def _most_telling(log: Series, most: int) -> Ints:
    """The latest flagged rows, with those that call for action before the rest."""
    verdicts = log.judged.log.verdict
    flagged = np.flatnonzero(verdicts != OK)
    flagged = flagged[~np.isin(verdicts[flagged], _QUIET)]
    urgent = np.isin(verdicts[flagged], FAILING)
    urgent[-(most // 4) :] = True  # the very latest are always of interest
    return np.sort(flagged[np.argsort(urgent, kind="stable")[-most:]])


def _flagged_rows(log: Series, positions: Ints) -> tuple[Table, dict[str, int]]:
    dated = ["date"] * log.has("date")
    table = _table("row", *dated, "reading", "verdict", "z", "warning limits", "note")
    notes: dict[str, int] = {}
    for position in positions.tolist():
        z, note = log.judged.log.z[position], log.judged.log.note[position]
        table.add_row(
            str(log.row_numbers[position]),
            *(_short(as_text(log.column("date")[position])) for _ in dated),
            _reading(log, position),
            _verdict(log.judged.log.verdict[position]),
            "" if math.isnan(z) else f"{z:+.2f}" if abs(z) < 100 else f"{z:+.3g}",
            _limits(log, position)[1],
            f"({notes.setdefault(note, len(notes) + 1)})" if note else "",
        )
    return table, notes


def _overview(logs: Logs) -> Table:
    table = _table("log", "readings", "failed", "latest", "verdict", "next warning limits")
    for name, log in by_name(logs):
        last = latest(log)
        table.add_row(
            _short(name),
            f"{len(judged_positions(log)):,}",
            f"{sum(verdict in FAILING for verdict in log.judged.log.verdict):,}",
            "" if last is None else _reading(log, last),
            "" if last is None else _verdict(log.judged.log.verdict[last]),
            _limits(log, log.count)[1],
        )
    return table


def _table(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        words = heading in ("log", "date", "verdict", "note")
        table.add_column(heading, justify="left" if words else "right", overflow="fold")
    return table


def _verdict(verdict: str) -> Text:
    return Text(verdict, _STYLES.get(verdict, ""))


def _short(cell: Cell) -> str:
    text = printable(text_of(cell))
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 3] + "..."


def _reading(log: Series, position: int) -> str:
    """With the decimals of the readings round it, since a number has lost its trailing zeros."""
    readings = log.column("reading")
    near = readings[max(position - _NEIGHBOURS, 0) : position + _NEIGHBOURS]
    places = [-int(Decimal(text_of(x)).as_tuple().exponent) for x in near if type(x) is float]
    places.append(int(text_of(log.defaults.get("decimals")) or 0))
    reading = readings[position]
    if type(reading) is float and abs(reading) < 1e15 and 0 < max(places) <= _MOST_DECIMALS:
        return f"{reading:.{max(places)}f}"
    return _short(reading)


def _limits(log: Series, position: int) -> tuple[str, str, str]:
    """The expected value and both pairs of limits, to three figures of the limits' distance."""
    expected, *limits = (float(getattr(log.judged.log, name)[position]) for name in LIMITS)
    distances = [abs(limit - expected) for limit in limits if abs(limit - expected) > 0]
    decimals = 2 - math.floor(math.log10(min(distances))) if distances else 6
    # A flagged reading must not seem to lie on its limit.
    if position < log.count and type(reading := log.column("reading")[position]) is float:
        near = [abs(limit - reading) for limit in limits[:2] if abs(limit - reading) > 0]
        needed = -math.floor(math.log10(2 * min(near))) if near else decimals
        decimals = min(max(decimals, needed), decimals + 3)

    def rounded(value: float) -> str:
        if -9 < decimals < 10 and abs(value) < 1e15:
            return f"{value:.{max(decimals, 0)}f}"
        figures = decimals + math.floor(math.log10(abs(value))) if value else 0
        return f"{value:.{min(max(figures, 2), 15)}e}"

    def pair(lower: float, upper: float) -> str:
        if math.isnan(lower):
            return "" if math.isnan(upper) else f"up to {rounded(upper)}"
        return (
            f"from {rounded(lower)}"
            if math.isnan(upper)
            else f"{rounded(lower)} to {rounded(upper)}"
        )

    return "" if math.isnan(expected) else rounded(expected), pair(*limits[:2]), pair(*limits[2:])
