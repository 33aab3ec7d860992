"""Write docs/functions.md from the declarations: python docs/reference.py."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pivot_predict.worksheet.catalogue import FUNCTIONS
from pivot_predict.worksheet.declaration import Function

PAGE = Path(__file__).with_name("functions.md")
OPENING = """# Functions

`[x]` is optional, and a blank cell means the default. [Noise](noise.md) lists what a `sigma` can
be, and [Cells](cells.md) says how blanks, text and errors are treated. In the examples `{1; 2; 3}`
stands for a column of cells, and `;` between results starts a new row.

<!-- Written by docs/reference.py from the declarations. -->
"""


def constant(value: Any) -> str:
    """A cell or range as it is typed in a formula."""
    if isinstance(value, list):
        rows = (row if isinstance(row, list) else [row] for row in value)
        return "{" + "; ".join(", ".join(constant(c) or '""' for c in row) for row in rows) + "}"
    if isinstance(value, str):
        return '"' + value.replace('"', '""') + '"'
    return "" if value is None else str(value).upper()


def shown(result: Any) -> str:
    if isinstance(result, list):
        return "; ".join(", ".join(map(shown, row)) for row in result)
    return f"{result:.6g}" if isinstance(result, float) else str(result)


def section(function: Function) -> Iterator[str]:
    names = (f"[{each.name}]" if each.optional else each.name for each in function.arguments)
    yield f"## {function.name}\n\n`{function.name}({', '.join(names)})`\n\n{function.help}\n"
    if function.details:
        yield f"{function.details}\n"
    if function.arguments:
        yield "| Argument | Meaning |\n|---|---|"
        yield "".join(f"| `{each.name}` | {each.help} |\n" for each in function.arguments)
    formula = f"={function.name}({', '.join(map(constant, function.example))})"
    result = function.call(*function.example)
    if isinstance(result, list) and len(result) > 3:
        yield f"```text\n{formula}\n```\n"
        yield f"{'| ' * len(result[0])}|\n{'|---' * len(result[0])}|"
        yield "".join(f"| {' | '.join(map(shown, row))} |\n" for row in result)
    else:
        yield f"```formula\n{formula} → {shown(result)}\n```\n"


def page() -> str:
    index = " · ".join(f"[{name}](#{name.lower()})" for name in FUNCTIONS)
    return "\n".join([OPENING, f"{index}\n", *(p for f in FUNCTIONS.values() for p in section(f))])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
