"""The order in which a log's readings were taken."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from pivot_predict.cells.values import Cell
from pivot_predict.files.dates import ORDERS, figures_in, possible_orders, read_two_ways, serials
from pivot_predict.files.request import Request
from pivot_predict.files.sheet import rows_in_words, text_of
from pivot_predict.stats.arrays import Floats, Ints
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import quoted

_YEAR, _LIKE_A_WRONG_YEAR = 365, 300  # days
_KEEP = "--order file to keep the file's order"


@dataclass
class Timeline:
    """A table's dates. A row without one stays behind the row above it."""

    cells: Sequence[Cell]
    rows: Sequence[int]
    name: str
    request: Request
    in_years: bool = False
    moved: list[int] = field(default_factory=list)  # rows
    repeats: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        given = self.request.date_order
        self.orders = [given] if given else possible_orders(self.cells)
        self._dates = [serials(self.cells, each, in_years=self.in_years) for each in self.orders]
        self._undated: list[int] = np.flatnonzero(np.isnan(self._dates[0])).tolist()
        self._unread = [at for at in self._undated if self.cells[at]]
        self._times = list(map(_continued, self._dates))
        self.times = self._times[0]
        if len(self.orders) > 1 and self.request.trend:
            raise UnreadableError(f"{self._doubt()} A trend depends on that.")

    def dates(self) -> list[Cell]:
        """Serial numbers. What is no date, or is one in two ways, stays as it was written."""
        if len(self.orders) > 1:
            return list(self.cells)
        dates: list[Cell] = self._dates[0].tolist()
        for at in self._undated:
            dates[at] = self.cells[at] or None
        return dates

    def ordered(self, positions: Ints, values: Floats) -> Ints:
        """By time, with ties in the file's order."""
        by_time, *others = (
            positions[np.argsort(times[positions], kind="stable")] for times in self._times
        )
        self._note_repeats(by_time, values)
        if self.request.order == "file" or not self.times[by_time[-1]] >= 1:  # clock times alone
            return positions
        if any((other != by_time).any() for other in others):
            raise UnreadableError(f"{self._doubt()} That decides the order of the readings.")
        if (by_time != positions).any():
            self._refuse_doubtful(positions, by_time)
            self.moved += [self.rows[at] for at in positions[by_time != positions]]
        return by_time

    def notices(self) -> Iterator[str]:
        if self.moved:
            yield (
                f"The readings are judged in order of {self.name}, which moves "
                f"{rows_in_words(sorted(self.moved))}. Add {_KEEP}."
            )
        if self.repeats:
            yield (
                f"An earlier time and value are repeated in {rows_in_words(sorted(self.repeats))}. "
                "If exports overlap, delete or exclude the copies: each counts as a reading."
            )
        first = next(filter(None, self.cells), None)
        if len(self.orders) > 1:
            yield f"The dates stay as text. {self._doubt()}"
        elif read_two_ways(first) and not self.request.date_order and "." not in str(first):
            yield f"{quoted(first)} is read {ORDERS[self.orders[0]]}. --dates changes that."

    def _where(self, position: int) -> str:
        cell = quoted(text_of(self.cells[position]))
        return f"Row {self.rows[position]} of {self.name} holds {cell}"

    def _doubt(self) -> str:
        first = np.flatnonzero(np.abs(self._dates[0] - self._dates[1]) > 0)[0]
        choices = " or ".join(f"--dates {order} ({ORDERS[order]})" for order in self.orders)
        return (
            f"{self._where(first)}, and the other dates do not show whether the day or the month "
            f"comes first. Add {choices}."
        )

    def _refuse_doubtful(self, positions: Ints, by_time: Ints) -> None:
        """Sorting must not bury the latest reading on the strength of a mistyped date."""
        if self.request.order == "time":
            return
        way_out = f"Correct the date, or add --order time to sort as it stands, or {_KEEP}."
        lost = [
            *np.intersect1d(self._unread, positions),
            *positions[np.isinf(self.times[positions])],
        ]
        if lost:
            raise UnreadableError(
                f"{self._where(lost[0])}, which is no date, and the rows are not in order of time. "
                + way_out
            )
        times = self.times[by_time]
        if len(times) < 4 or (np.diff(self.times[positions]) <= 0).all():
            return
        self._refuse_wrong_year(positions, by_time[-1], way_out)
        for end, gap in ((0, times[1] - times[0]), (-1, times[-1] - times[-2])):
            if gap > max(_LIKE_A_WRONG_YEAR, times[-2] - times[1]):
                raise UnreadableError(
                    f"{self._where(by_time[end])}, which is out of order and far from every other "
                    f"date. {way_out}"
                )

    def _refuse_wrong_year(self, positions: Ints, latest: int, way_out: str) -> None:
        """A file that is in order but for a step of a year, which changes the latest reading."""
        if np.sign(np.diff(self.times[positions])).sum() < 0:
            positions = positions[::-1]
        steps = np.diff(self.times[positions])
        back = np.flatnonzero(steps < 0)
        if len(back) > 2 or self.times[latest] == self.times[positions[-1]]:
            return
        for at in back:
            if abs(steps[at] + _YEAR) <= min(3 * np.quantile(np.abs(steps), 0.5) + 14, _YEAR / 2):
                raise UnreadableError(
                    f"{self._where(positions[at + 1])}, nearly a year before the date in row "
                    f"{self.rows[positions[at]]}. One of the years may be mistyped. {way_out}"
                )

    def _note_repeats(self, positions: Ints, values: Floats) -> None:
        times = self._dates[0][positions]
        ranked = np.lexsort((values[positions], times))
        same = (np.diff(times[ranked]) == 0) & (np.diff(values[positions][ranked]) == 0)
        self.repeats += [self.rows[at] for at in positions[ranked[1:][same]]]


def refuse_unread_order(cells: Sequence[Cell], name: str, *, are_days: bool) -> None:
    """Times that cannot be sorted, such as "18-Mar" or 14:30, may show a file out of order."""
    figures = [found for cell in cells if (found := figures_in(text_of(cell)))]
    pairs = [(a, b) for a, b in pairwise(figures) if a != b]
    falls = sum(b < a for a, b in pairs)
    allowed = max(1, len(pairs) - 1)  # a clock falls every night
    if are_days:  # the day may come first, and without a year it falls every January
        falls = min(falls, sum(b[::-1] < a[::-1] for a, b in pairs))
        allowed = (
            0 if any(len(each) > 2 or each[0] > 53 for each in figures) else 1 + len(pairs) // 12
        )
    if falls > allowed:
        raise UnreadableError(
            f"The rows seem out of order by {name}, but it holds no dates to sort them by. "
            f"Write dates such as 2024-03-15, put the oldest row first, or add {_KEEP}."
        )


def _continued(dates: Floats) -> Floats:
    known = ~np.isnan(dates)
    above = np.maximum.accumulate(np.where(known, np.arange(len(dates)), 0))
    return np.where(known[above], dates[above], -np.inf)
