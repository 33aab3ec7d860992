"""Chart axes that fit the points, however the log grows.

A spreadsheet's own axis starts at zero, or leaves its lowest third empty, and no formula can set
its ends. So the chart has a fixed grid, formulas give each point its place on it, and each tick is
an unseen point whose series is named by a cell.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from pivot_predict.cells.values import Cell
from pivot_predict.workbooks import charts
from pivot_predict.workbooks.book import Book
from pivot_predict.workbooks.charts import ChartSeries
from pivot_predict.workbooks.styles import NOT_A_DATE
from pivot_predict.workbooks.workings import GAP, Value

ROUND_STEPS = (10, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150)  # times a power of ten
_DIGITS = 12  # a tick with more than this before or after the point has an exponent
_LAST_DATE = 2_958_465


def date_or(x: str, otherwise: str) -> str:
    """A formula for a serial number as a date. TEXT's codes for one differ by language."""
    date = f'YEAR({x})&"-"&RIGHT("0"&MONTH({x}),2)&"-"&RIGHT("0"&DAY({x}),2)'
    return f"IF(AND({x}>{NOT_A_DATE},{x}<{_LAST_DATE}),{date},{otherwise})"


def as_date(x: float) -> str:
    """The same in Python, or ""."""
    is_date = NOT_A_DATE < x < _LAST_DATE
    return f"{datetime(1899, 12, 30) + timedelta(x):%Y-%m-%d}" if is_date else ""


@dataclass(frozen=True)
class Scale:
    """An axis as the formulas will fit it, for previews. Tick i is at (first + i) · step."""

    first: int
    step: float
    labels: list[str]

    def places(self, cells: Sequence[Cell]) -> list[Cell]:
        return [
            GAP if isinstance(x, str) or x is None else x / self.step - self.first for x in cells
        ]


@dataclass(frozen=True)
class Axis:
    """`whole` keeps the ticks on whole numbers, and `dates` shows large ones as dates."""

    name: str
    intervals: int
    steps: Sequence[int] = ROUND_STEPS
    whole: bool = False
    dates: bool = False

    def place(self, value: str) -> str:
        """A formula for where a value lies on the grid. What is not a number leaves a gap."""
        place = f"{value}/{{{self.name}_step}}-{{{self.name}_first}}"
        return f"IF(ISNUMBER({value}),ROUND({place},9),NA())"

    def values(self, ranges: Sequence[str]) -> list[Value]:
        """The smallest round step that takes in these ranges, which are then centred."""
        listed, steps = ",".join(ranges), "{" + ",".join(map(str, self.steps)) + "}"
        low, high, power, digits, step = (
            f"{{{self.name}_{part}}}" for part in ("low", "high", "power", "digits", "step")
        )

        def needed(step: str) -> str:
            return f"(-INT(-{high}/{step})-INT({low}/{step}))"

        span = f"IF({high}>{low},{high}-{low},IF({high}=0,1,ABS({high})/100))"
        if self.dates:
            span = f"IF({high}>{low},{high}-{low},{self.intervals})"
        fits = f"({needed(f'({steps}*10^{power})')}<={self.intervals})"
        if self.whole:
            span = f"MAX({self.intervals},{high}-{low})"
            fits += f"*(MOD({steps},10^MAX(0,-{power}))=0)"
        centred = f"INT({low}/{step})-INT(({self.intervals}-{needed(step)})/2)"
        formulas = {
            "count": f"COUNT({listed})",
            "low": f"MIN({listed})",
            "high": f"MAX({listed})",
            "power": f"INT(LOG10({span}/{self.intervals}))-1",
            "digits": f"MIN(IF({fits},{steps},{self.steps[-1]}))",
            "step": f"{digits}*10^{power}",
            "first": f"IF({low}<0,{centred},MAX(0,{centred}))",
            "decimals": f"MAX(0,-{power}-(MOD({digits},10)=0)-({digits}=100))",
        }
        return [Value(f"{self.name}_{k}", x, array=k == "digits") for k, x in formulas.items()]

    def _label(self, x: str) -> str:
        decimals = f"{{{self.name}_decimals}}"
        long = f"OR({decimals}>{_DIGITS},ABS({x})>1E+{_DIGITS})"
        label = f'IF({long},{x}&"",FIXED({x},{decimals},TRUE))'
        if self.dates:
            label = date_or(x, label)
        return f'IF({{{self.name}_count}}=0,"",{label})&" "'  # a series with no name is given one

    def fit(self, cells: Sequence[Cell]) -> Scale:
        """The same as the formulas, for these points."""
        if not (points := [float(x) for x in cells if isinstance(x, int | float)]):
            return Scale(0, 1.0, [" "] * (self.intervals + 1))
        low, high = min(points), max(points)

        def needed(step: float) -> int:
            return math.ceil(high / step) - math.floor(low / step)

        span = high - low or (self.intervals if self.dates else abs(high) / 100 or 1)
        if self.whole:
            span = max(self.intervals, high - low)
        power = math.floor(math.log10(span / self.intervals)) - 1
        usable = (x for x in self.steps if not self.whole or x % 10 ** max(0, -power) == 0)
        digits = next(
            (x for x in usable if needed(x * 10.0**power) <= self.intervals), self.steps[-1]
        )
        step = digits * 10.0**power
        first = math.floor(low / step) - (self.intervals - needed(step)) // 2
        first = first if low < 0 else max(0, first)
        decimals = max(0, -power - (digits % 10 == 0) - (digits == 100))

        def label(x: float) -> str:
            if self.dates and (date := as_date(x)):
                return date
            long = decimals > _DIGITS or abs(x) > 10**_DIGITS
            return f"{x:.15G}" if long else f"{x:.{decimals}f}"

        ticks = ((first + index) * step for index in range(self.intervals + 1))
        return Scale(first, step, [f"{label(x)} " for x in ticks])

    @property
    def options(self) -> dict[str, Any]:
        """For XlsxWriter: the fixed grid."""
        grid = {"min": 0, "max": self.intervals, "major_unit": 1}
        return grid | {"label_position": "none", "major_tick_mark": "inside"}

    def ticks(self, *, upright: bool) -> list[ChartSeries]:
        series = []
        for index in range(0 if upright else 1, self.intervals + 1):  # one label in the corner
            label, along, zero = (f"{{{self.name}_{x}_{index}}}" for x in ("label", "at", "zero"))
            x, y = (zero, along) if upright else (along, zero)
            series.append(
                ChartSeries(label, x, y, charts.tick("left" if upright else "below"), False)
            )
        return series

    def add_ticks(self, book: Book, scale: Scale, text: Callable[[str], str] | None = None) -> None:
        """`text` gives the formula for a tick's label from its value, if that is not the number."""
        sheet = book.sheet(self.name.capitalize(), hidden=True)
        for index, label in enumerate(scale.labels):
            row = index + 1
            name = f"{self.name}_label_{index}"
            sheet.formula(f"A{row}", (text or self._label)(f"D{row}"), cached=label, name=name)
            sheet.formula(f"D{row}", f"({{{self.name}_first}}+B{row})*{{{self.name}_step}}")
            sheet.put(f"B{row}", index, name=f"{self.name}_at_{index}")
            sheet.put(f"C{row}", 0, name=f"{self.name}_zero_{index}")
