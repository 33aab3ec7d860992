"""Pieces of formula that several columns use."""

from pivot_predict.stats.log.entries import Kind
from pivot_predict.workbooks.workings import Column


def word(kind: Kind) -> str:
    """What the column `kind` holds in such a row."""
    return f'"{kind.name.lower().replace("_", " ")}"'


def holds(kind: Kind) -> str:
    return f"{{kind}}={word(kind)}"


def column(name: str, heading: str, explanation: str, formula: str) -> Column:
    return Column(name, formula, None, heading, explanation)


def before(name: str, start: str = "0") -> str:
    """What a running column held before this row."""
    return f"IF({{starts}},{start},{{{name}:above}})"


def of_entry(name: str, entry: str = "{entry}") -> str:
    """A hidden column's cell in this row, counted from 1."""
    return f"INDEX({{{name}:all}},{entry})"


def entered(name: str) -> str:
    """This row's cell in a column of the Entered sheet."""
    return of_entry(name, "{at}")


def result(name: str, entry: str) -> str:
    """An entry's cell in a column of the workings."""
    return of_entry(name, of_entry("position", entry))


def on_scale(x: str) -> str:
    """A value on the scale where its noise is normal. One with no logarithm is an error."""
    return f"IF({{proportional}},IF({{knee}},ASINH({x}/{{knee}}),LN({x})),{x})"


def in_units(y: str) -> str:
    return f"IF({{proportional}},IF({{knee}},{{knee}}*SINH({y}),EXP({y})),{y})"


def slope(y: str) -> str:
    """What converts a small SD in the readings' unit to the scale, near `y`."""
    return f"IF({{proportional}},IF({{knee}},1/({{knee}}*COSH({y})),EXP(-{y})),1)"
