"""Writing VBA source: text, signatures, and the modules kept beside this file."""

import re
from array import array
from importlib.resources import files
from string import Template

from pivot_predict.worksheet.declaration import Function

# VBA takes 1,023 characters in a line, and 25 lines in a statement.
_PIECES_PER_LINE = 16


def literal(text: str) -> str:
    """An expression for `text`. Source is read in the PC's code page, so only ASCII is spelt."""
    pieces = []
    for plain, other in re.findall(r"([ -~]+)|(.)", text, re.DOTALL):
        if plain:
            pieces.append('"' + plain.replace('"', '""') + '"')
        pieces += (f"ChrW({unit})" for unit in array("H", other.encode("utf-16-le")))
    starts = range(0, len(pieces), _PIECES_PER_LINE)
    lines = (" & ".join(pieces[start : start + _PIECES_PER_LINE]) for start in starts)
    return " & _\n        ".join(lines) or '""'


def text_of(expression: str) -> str:
    """The inverse of `literal`."""
    units = "".join(
        chr(int(unit)) if unit else plain.replace('""', '"')
        for plain, unit in re.findall(r'"((?:[^"]|"")*)"|ChrW\((\d+)\)', expression)
    )
    return units.encode("utf-16", "surrogatepass").decode("utf-16")


def procedure(function: Function, *statements: str) -> str:
    """A cell function. Any argument may be left out, as in (10, 0.3, , 0.975): Python decides."""
    parameters = ", ".join(f"Optional {each.name} As Variant" for each in function.arguments)
    body = "".join(f"    {statement}\n" for statement in statements)
    return f"\nPublic Function {function.name}({parameters}) As Variant\n{body}End Function\n"


def module(name: str, **blanks: str) -> str:
    """The source of modules/NAME.bas, with its $blanks filled in."""
    source = files(__package__).joinpath("modules", f"{name}.bas").read_text("ascii")
    return Template(source).substitute(blanks)
