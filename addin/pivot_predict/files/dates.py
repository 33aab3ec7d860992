"""A column's dates. The column settles what one cell cannot: 01/02/2024 beside 13/02/2024."""

import datetime
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import number_in, quoted
from pivot_predict.worksheet.cells import Cell, serial

if TYPE_CHECKING:
    from dateutil.parser import parser

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}

_CLOCK = re.compile(
    r"(?:^|[T_ ,]{1,3})"
    r"(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?[ a-z.]{0,10}(?:[-+][\d:]{1,5})?|\d\d? ?[ap]m)$",
    re.IGNORECASE,
)
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)[T_ -](\d\d)(\d\d)(\d\d)?Z?")
_OTHER_CLOCK = re.compile(
    r"(?<=\d{4})[ :](\d\d?)(?:[.h](?=\d\d$)|:(?=\d\d:))"
)  # 10.30, 10h30, SAS's
_ISO_CLOCK = re.compile(r"(?:[01]\d|2[0-3])(?::[0-5]\d){1,2}(?:\.\d+)?")
_IN_FIGURES = re.compile(
    r"(?:[^\W\d]{2,10}[.,]? )?(\d{1,4})(?:([-/.]) ?|年)(\d{1,2})(?:\2 ?|月)(\d{1,4})[.日]?"
)
_WITH_A_MONTH = re.compile(r"(?=.*[^\W\d]{3}).*(?:\d{4}|\d\D+\d\d)|\d{4}[-/]\d\d|\d\d/\d{4}")
_LATEST_SERIAL = 2_958_465  # 31 December 9999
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
            if len(parts["y"]) in (2, 4):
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
        if _ISO_CLOCK.fullmatch(text):
            clock = datetime.time.fromisoformat(text)
        else:
            clock = _parser().parse(text, tzinfos=lambda _, offset: offset or 0).timetz()
        seconds = clock.hour * 3600 + clock.minute * 60 + clock.second + clock.microsecond / 1e6
        return seconds / 86400, (clock.utcoffset() or datetime.timedelta()).total_seconds() / 86400
    return None


def _parts(text: str) -> tuple[str, str]:
    text = text.strip().replace("\u202f", " ")
    if compact := _COMPACT.fullmatch(text):
        return "-".join(compact.group(1, 2, 3)), ":".join(filter(None, compact.group(4, 5, 6)))
    day, *clock = _CLOCK.split(_OTHER_CLOCK.sub(r" \1:", text))
    return day, clock[0] if clock else ""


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


def _steps(times: Iterable[float | None]) -> Iterator[float]:
    known = (time for time in times if time is not None)
    return (later - earlier for earlier, later in pairwise(known) if later != earlier)


def _backwards(times: Iterable[float | None]) -> bool:
    steps = _steps(times)
    return next(steps, 0) < 0 and all(step < 0 for step in steps)


@dataclass(frozen=True)
class Dates:
    """Dates are read only as far as a question needs, since most logs need few of them."""

    cells: Sequence[Cell]
    order: str | None  # the user's word for it
    where: Callable[[int], str]
    in_years: bool = False  # numbers such as 1975.884

    def newest_first(self, positions: Sequence[int]) -> bool:
        """Whether these rows are dated wholly newest first."""
        # An order that reads none of the first dates would be tried on every row in vain.
        likely = [order for order in ORDERS if any(self._times(positions[:100], order))]
        if not any(next(_steps(self._times(positions, order)), 0) < 0 for order in likely):
            return False
        answers = {_backwards(self._times(positions, order)) for order in self.orders}
        if len(answers) > 1:
            raise UnreadableError(f"{self.doubt} That decides which reading is the latest.")
        return answers.pop()

    def serials(self) -> list[Cell]:
        """Excel serial numbers. Text that is no date stays as it is. See `doubt` first."""
        times = self._times(range(len(self.cells)), self.orders[0])
        return [
            cell if time is None else time for cell, time in zip(self.cells, times, strict=True)
        ]

    @property
    def doubt(self) -> str | None:
        """A message, if the dates can be read in more than one way."""
        if len(self.orders) == 1:
            return None
        position, text = next(
            (position, cell)
            for position, cell in enumerate(self.cells)
            if isinstance(cell, str) and len({_moment(cell, order) for order in self.orders}) > 1
        )
        choices = " or ".join(f"--dates {order} ({ORDERS[order]})" for order in self.orders)
        return (
            f"{self.where(position)} holds {quoted(text)}, and the other dates do not show "
            f"whether the day or the month comes first. Add {choices}."
        )

    @property
    def decision(self) -> list[str]:
        """A notice, if the first date could have been read another way."""
        first = next((cell for cell in self.cells if isinstance(cell, str)), "")
        if self.order or len({_moment(first, order) for order in ORDERS} - {None}) < 2:
            return []
        return [f"{quoted(first)} is read {ORDERS[self.orders[0]]}. --dates changes that."]

    @cached_property
    def orders(self) -> list[str]:
        """The orders of day, month and year that the column leaves open."""
        if self.order:
            return [self.order]
        days = list(dict.fromkeys(_parts(cell)[0] for cell in self.cells if isinstance(cell, str)))
        read = {order: [_day(day, order) for day in days] for order in ORDERS}
        fewest = min(times.count(None) for times in read.values())
        orders = [order for order, times in read.items() if times.count(None) == fewest]
        if all(read[order] == read[orders[0]] for order in orders):
            return orders[:1]
        # A log is kept in order of time, nobody writes the month first with points, and a year of
        # two figures comes first only if nothing else fits.
        in_order = [each for each in orders if len({step > 0 for step in _steps(read[each])}) < 2]
        if "dmy" in orders and any("." in day for day in days):
            return ["dmy"]
        orders = [order for order in in_order or orders if order != "ymd"] or ["ymd"]
        return orders[:1] if read[orders[0]] == read[orders[-1]] else orders

    def _times(self, positions: Iterable[int], order: str) -> Iterator[float | None]:
        home = None  # other zones are converted to the first one
        for position in positions:
            cell = self.cells[position]
            if isinstance(cell, str) and (moment := _moment(cell, order)):
                home = moment[1] if home is None else home
                yield moment[0] + (home - moment[1])
            else:
                value = number_in(cell) if isinstance(cell, str) else cell
                yield _from_year(value) if self.in_years else _from_number(value)


def as_text(cell: Cell) -> Cell:
    """A serial number as the date that a spreadsheet shows, to the second."""
    if type(cell) is not float or not 0 < cell <= _LATEST_SERIAL:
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
