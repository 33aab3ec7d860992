"""Where Excel, before dynamic arrays, takes one cell of a range though an array is meant.

Outside an array formula, an operator or a function of single values takes the range's cell in the
formula's own row. SUMPRODUCT evaluates its arguments as arrays, but not those of IF and IFERROR.
"""

import re
from dataclasses import dataclass

from openpyxl.formula.tokenizer import Token, Tokenizer

TAKE_RANGES = {
    *("AND", "AVERAGE", "COUNT", "COUNTA", "COUNTIF", "COUNTIFS", "DEVSQ", "FORECAST", "INDEX"),
    *("ISREF", "LARGE", "LOOKUP", "MATCH", "MAX", "MEDIAN", "MIN", "OR", "ROWS", "SMALL", "STEYX"),
    *("STDEV.S", "SUM", "SUMIF", "SUMIFS", "SUMPRODUCT", "SUMSQ", "VAR.S", "VLOOKUP", "COLUMNS"),
}
CHOOSERS = {"IF", "IFERROR", "CHOOSE"}


@dataclass
class Call:
    name: str
    is_array: bool  # its arguments are evaluated as arrays
    has_range: bool = False  # the argument so far
    has_operator: bool = False
    place: int = 0
    gives_range: bool = False


def is_range(text, ranges):
    first, colon, last = text.rpartition("!")[2].partition(":")
    return text in ranges or bool(colon and first != last)


def intersects(formula, ranges):
    """`ranges` are the defined names of more than one cell."""
    calls = [Call("", False)]

    def misuses(call):
        if not call.has_range:
            return False
        if call.name in CHOOSERS:  # it hands a reference on, but is no array function
            call.gives_range = True
            return call.has_operator or call.place == 0
        if call.name == "(" or (call.is_array and call.name not in TAKE_RANGES):
            call.gives_range = True
            return call.has_operator and not call.is_array
        takes = call.name in TAKE_RANGES or call.name.startswith("PIVOT_")
        return not call.is_array and (call.has_operator or not takes)

    for token in Tokenizer(f"={formula}").items:
        call = calls[-1]
        if token.subtype == Token.OPEN:
            call.has_range |= ":" in token.value  # as in INDEX(…):INDEX(…)
            name = re.sub(r".*:|_xlfn\.|(?<=.)\($", "", token.value)
            always = name in ("SUMPRODUCT", "LOOKUP", "{")
            calls.append(Call(name, always or (call.is_array and name not in CHOOSERS)))
        elif token.subtype == Token.CLOSE or token.type == Token.SEP:
            if misuses(call):
                return True
            call.has_range, call.has_operator, call.place = False, False, call.place + 1
            if token.subtype == Token.CLOSE:
                calls[-2].has_range |= call.gives_range
                calls.pop()
        elif token.type == Token.OPERAND:
            call.has_range |= token.subtype == Token.RANGE and is_range(token.value, ranges)
        elif token.type != Token.WSPACE:
            call.has_operator = True
    return misuses(calls[0])
