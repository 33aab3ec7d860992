"""A column's dates. The column settles what one cell cannot: 01/02/2024 beside 13/02/2024."""

import datetime
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from pivot_predict.cells.values import Cell, serial
from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.numerals import number_in

if TYPE_CHECKING:
    from dateutil.parser import parser

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}

_CLOCK = re.compile(
    r"(?<![\d:])\d\d?(?:[:h]\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?|\ ?[ap]m$)"
    r"(?:\ ?(?-i:[A-Z]{1,4}|Uhr|h))?(?:\ ?[-+]\d\d?:?(?:\d\d)?)?(?![\w/.-])",
    re.IGNORECASE,
)
_COMPACT_DAY = re.compile(r"^((?:19|20)\d\d)(\d\d)(\d\d)(?=[T_ -]\d)")
_COMPACT_CLOCK = re.compile(r"^(\d+[-/.]\d+[-/.]\d+)[T_ -](\d\d?)[-.]?(\d\d)(?:[-.]?(\d\d))?Z?$")
_USUAL_CLOCK = re.compile(r"(\d\d?)((?::\d\d){1,2}(?:\.\d+)?(?:Z|[-+]\d\d:?\d\d)?)(?: ?([AP])M)?")
_IN_FIGURES = re.compile(
    r"(?:[^\W\d]{2,10}[.,]? )?(\d{1,4})(?:([-/._]) ?|年)(\d{1,2})(?:\2 ?|月)(\d{1,4})[.日]?"
)
_WITH_A_MONTH = re.compile(r"(?=.*[^\W\d]{3}).*(?:\d{4}|\d\D+\d\d)|\d{4}[-/]\d\d|\d\d/\d{4}")
_SHORT_FIRST = re.compile(
    r"^(?:\d\d?:\S+ )?[^\d\n]*(\d\d?[-/.] ?\d\d?[-/.] ?\d{2,4})", re.MULTILINE
)
EARLIEST_SERIAL, _LATEST_SERIAL = 20_000, 2_958_465  # 1954 and 9999; less is elapsed time
# In English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTHS = (
    "jan january januar janv janvier ene enero gen gennaio janeiro januari",
    "feb february februar févr février febrero febbraio fev fevereiro februari",
    "mar march mär mrz märz mars marzo março mrt maart",
    "apr april avr avril abr abril aprile",
    "may mai mayo mag maggio maio mei",
    "jun june juni juin junio giu giugno junho",
    "jul july juli juil juillet julio lug luglio julho",
    "aug august août ago agosto augustus",
    "sep sept september septembre septiembre set settembre setembro",
    "oct october okt oktober octobre octubre ott ottobre out outubro",
    "nov november novembre noviembre novembro",
    "dec december dez dezember déc décembre dic diciembre dicembre dezembro",
)


@cache
def _parser() -> "parser":
    from dateutil.parser import parser, parserinfo  # most logs are dated in figures alone

    words = {
        "MONTHS": [tuple(names.split()) for names in _MONTHS],
        "JUMP": [*parserinfo.JUMP, "de"],
    }
    return parser(type("Words", (parserinfo,), words)())


@lru_cache(maxsize=2**16)
def _day(text: str, order: str) -> float | None:
    with suppress(ValueError, OverflowError):
        if figures := _IN_FIGURES.fullmatch(text):
            # dateutil would swap day and month unasked, which hides the order that a file uses.
            order = "ymd" if len(figures[1]) == 4 else order
            parts = dict(zip(order, figures.group(1, 3, 4), strict=True))
            if len(parts["y"]) == 2 or 1800 < int(parts["y"]) < 2200:
                year = int(parts["y"])
                year += 0 if year > 99 else 1900 if year > 68 else 2000  # as POSIX has it
                return serial(datetime.date(year, int(parts["m"]), int(parts["d"])))
        elif len(text) < 40 and _WITH_A_MONTH.fullmatch(text):
            first, second = (
                _parser().parse(text, datetime.datetime(2000 + turn, turn, 1), dayfirst=True)
                for turn in (1, 2)
            )
            return serial(first) if first == second else None  # the text gave year and month
    return None


@lru_cache(maxsize=2**17)
def _clock(text: str) -> tuple[float, float] | None:
    """The time of day and its zone's offset, in days."""
    with suppress(ValueError, OverflowError):
        if usual := _USUAL_CLOCK.fullmatch(text.upper()):  # dateutil takes ten times as long
            hour = int(usual[1]) % 12 + 12 * (usual[3] == "P") if usual[3] else int(usual[1])
            clock = datetime.time.fromisoformat(f"{hour:02}{usual[2]}")
        else:
            clock = _parser().parse(text, tzinfos=lambda _, offset: offset or 0).timetz()
        seconds = clock.hour * 3600 + clock.minute * 60 + clock.second + clock.microsecond / 1e6
        return seconds / 86400, (clock.utcoffset() or datetime.timedelta()).total_seconds() / 86400
    return None


def _parts(text: str) -> tuple[str, str]:
    """The day and the clock time, of which either may be empty."""
    text = _COMPACT_DAY.sub(r"\1-\2-\3", text.strip().replace("\u202f", " "))
    if compact := _COMPACT_CLOCK.match(text):
        return compact[1], ":".join(filter(None, compact.group(2, 3, 4)))
    text = re.sub(r"(?<=\d{4}):(?=\d\d:)", " ", text)  # as SAS writes it
    if not (clock := _CLOCK.search(text)):
        return text, ""
    day = text[: clock.start()].rstrip("T_-, ") + text[clock.end() :]
    return day.strip(), re.sub(r"(?<=\d)h(?=\d)", ":", re.sub(" ?(Uhr|h)$", "", clock[0]))


@lru_cache(maxsize=2**16)
def _moment(text: str, order: str) -> tuple[float, float] | None:
    """An Excel serial number, and its zone's offset."""
    day_text, clock_text = _parts(text)
    day = _day(day_text, order) if day_text else 0.0 if clock_text else None
    clock = _clock(clock_text) if clock_text else (0.0, 0.0)
    return None if day is None or clock is None else (day + clock[0], clock[1])


def is_date(text: str) -> bool:
    return any(_moment(text, order) for order in ORDERS)


def is_time_of_day(text: str) -> bool:
    return not _parts(text)[0] and is_date(text)


def figures_in(text: str) -> list[int]:
    """The numbers in a text, with a month's name as its number."""
    text = re.sub(r"^(\d\d?)(\d\d)(20\d\d|\d\d)$", r"\1 \2 \3", text)  # 150324
    parts = re.findall(r"\d{1,15}|[^\W\d_]{3,}", text)
    figures = (int(part) if part.isdecimal() else _parser().info.month(part) for part in parts)
    return [each for each in figures if each is not None]


def _is_monotonic(days: Iterable[float | None]) -> bool:
    known = (day for day in days if day is not None)
    return len({later > earlier for earlier, later in pairwise(known) if later != earlier}) < 2


def possible_orders(cells: Sequence[Cell]) -> list[str]:
    """The orders of day, month and year that a column leaves open."""
    text = "\n".join(cell for cell in cells if isinstance(cell, str))
    days = [*dict.fromkeys(_SHORT_FIRST.findall(text))]
    read = {order: [_day(day, order) for day in days] for order in ORDERS}
    fewest = min(times.count(None) for times in read.values())
    orders = [order for order, times in read.items() if times.count(None) == fewest]
    # A log is kept in order of time, nobody writes the month first with points, and a year of
    # two figures comes first only if nothing else fits.
    if "dmy" in orders and any("." in day for day in days):
        return ["dmy"]
    in_order = [order for order in orders if _is_monotonic(read[order])]
    orders = [order for order in in_order or orders if order != "ymd"] or ["ymd"]
    return orders[:1] if read[orders[0]] == read[orders[-1]] else orders


def read_two_ways(cell: Cell) -> bool:
    return isinstance(cell, str) and len({_moment(cell, order) for order in ORDERS} - {None}) > 1


def serials(cells: Sequence[Cell], order: str, *, in_years: bool = False) -> Floats:
    """Excel serial numbers, with NaN for what is no date. Other zones become the first one."""
    day_of = cache(partial(_day, order=order))
    clock_of = cache(lambda text: _clock(text) if _USUAL_CLOCK.fullmatch(text) else None)
    home: float | None = None

    def serial_of(cell: Cell) -> float | None:
        nonlocal home
        if isinstance(cell, str):
            # Days and clock times recur far more often than their pairs do.
            first, _, rest = cell.replace("T", " ", 1).partition(" ")
            if rest and (day := day_of(first)) and (clock := clock_of(rest)):
                moment: tuple[float, float] | None = day + clock[0], clock[1]
            else:
                moment = _moment(cell, order)
            if moment:
                home = moment[1] if home is None else home
                return moment[0] + (home - moment[1])
            cell = number_in(cell)
        return _from_year(cell) if in_years else _from_number(cell)

    return np.array(list(map(serial_of, cells)), float)


def are_serials(values: Sequence[float]) -> bool:
    """Whether all are Excel's, Unix or 20240131 dates of this age. 31012024 is none."""
    return bool(values) and all(EARLIEST_SERIAL < (_from_number(x) or 0) < 80_000 for x in values)


def as_text(cell: Cell) -> Cell:
    """A serial number as the date that a spreadsheet shows, to the second."""
    if type(cell) is not float or not EARLIEST_SERIAL < cell <= _LATEST_SERIAL:
        return cell
    moment = datetime.datetime(1899, 12, 30) + datetime.timedelta(seconds=round(cell * 86400))
    return str(moment).removesuffix(" 00:00:00")


def _from_year(value: float | None) -> float | None:
    """With years of equal length, so that a straight line stays straight."""
    if value is None or value < 1900:
        return value
    return serial(datetime.date(2000, 1, 1)) + (value - 2000) * 365.2425


def _from_number(value: float | None) -> float | None:
    """A serial number or elapsed time as it is; 20240131 and Unix time as the dates they are."""
    if value is None or value <= _LATEST_SERIAL:
        return value
    for seconds in (value, value / 1000):
        if 1e9 <= seconds < 5e9:
            return serial(datetime.datetime.fromtimestamp(seconds, datetime.UTC))
    digits = f"{value:.15g}"
    moment = _moment(f"{digits[:8]}T{digits[8:] or '0000'}", "ymd")
    return moment[0] if moment else value
