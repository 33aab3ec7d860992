"""The ways in which an argument takes its cells. `arguments` has the arguments themselves."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from pivot_predict.cells.values import Cell, Range
from pivot_predict.stats.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class ArgumentKind:
    """`zero_is_blank`: 0 cannot be meant, so where a host passes a blank as 0, it was a blank."""

    help: str
    _: KW_ONLY
    zero_is_blank: bool = False


@dataclass(frozen=True, eq=False)
class Single(ArgumentKind):
    """One cell, read by `read(cell, name)`. A range is refused.

    `columns` gives the result's width for a value, so that rows of blanks are as wide as others.
    """

    read: Callable[[Cell, str], Any]
    columns: Callable[[Any], int] | None = None


@dataclass(frozen=True, eq=False)
class Each(ArgumentKind):
    """One cell, or a range taken element by element.

    Rows that read as floats reach the body together as one array, as do the scales of rows that
    read as `Scaled` noise of one kind. Rows with any other value are grouped by that value.
    `accepts` says of a whole array which numbers `read` would take, and `numeric` what it would
    make of them. `skim` may read text more quickly than `read`, or return None. With
    `blank_is_unused`, a blank within a range gives a blank result, though one alone is refused.
    """

    read: Callable[[Cell, str], Any]
    accepts: Callable[[Floats], Bools] | None = None
    numeric: Any = float
    skim: Callable[[str], tuple[Any, Any] | None] | None = None
    blank_is_unused: bool = False


@dataclass(frozen=True, eq=False)
class Whole(ArgumentKind):
    """A cell or a range as it is given, read by `read(value, name)`."""

    read: Callable[[Cell | Range, str], Any] = lambda value, _: value


@dataclass(frozen=True, eq=False)
class Lead(ArgumentKind):
    """The range whose filled cells are the rows in use: `read` gives its value and those rows."""

    read: Callable[[Range, str], tuple[Any, Ints]]


@dataclass(frozen=True, eq=False)
class Beside(ArgumentKind):
    """A range aligned with the Lead. `read(cells, rows, name)` gets all cells and the rows in use.

    With `shared`, one cell stands for all rows and is read by that instead.
    """

    read: Callable[[Sequence[Any], Ints, str], Any]
    shared: Callable[[Cell, str], Any] | None = None
