"""Write docs/functions.md from the declarations: python docs/reference.py."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pivot_predict.worksheet.catalogue import FUNCTIONS
from pivot_predict.worksheet.declaration import Function

PAGE = Path(__file__).with_name("functions.md")
QUESTIONS = {
    "PIVOT_PREDICT": "From one reading, what will the next stay below?",
    "PIVOT_INTERVAL": "… between which limits will it fall?",
    "PIVOT_CHECK": "… does a second reading agree?",
    "PIVOT_Z": "… how unusual is it?",
    "PIVOT_DIST": "… how likely is a given value?",
    "PIVOT_ERROR": "… how large may its own error be?",
    "PIVOT_NEXT": "From several readings, what will the next stay below?",
    "PIVOT_NEXT_INTERVAL": "… between which limits will it fall?",
    "PIVOT_NEXT_CHECK": "… does a new reading agree?",
    "PIVOT_NEXT_DIST": "… how likely is a given value?",
    "PIVOT_MEAN_INTERVAL": "… where is the true value?",
    "PIVOT_FUTURE_INTERVAL": "… where will the next few fall, or their mean?",
    "PIVOT_RANK_INTERVAL": "… and with an unknown shape, or non-detects?",
    "PIVOT_COUNT_INTERVAL": "Where will the next count fall?",
    "PIVOT_TREND_INTERVAL": "Where will a drifting standard read on a date?",
    "PIVOT_TREND_REACH": "When must it be recalibrated?",
    "PIVOT_RISK": "Will a re-measurement be out of tolerance?",
    "PIVOT_GUARD": "Which readings can I accept?",
    "PIVOT_LOG": "Which readings of a log are alarms?",
    "PIVOT_SUMMARY": "Does the log fit its settings?",
    "PIVOT_BASIS": "How were its next limits worked out?",
    "PIVOT_BUDGET": "How do I state an uncertainty budget?",
    "PIVOT_NOISE": "… noise whose width is in a cell?",
    "PIVOT_NOISE_TABLE": "… a measured density?",
    "PIVOT_WHY": "Why does a cell show an error?",
    "PIVOT_VERSION": "Which version is this?",
}
LEGEND = """`[x]` is optional, and a blank means its default. [Arguments](#arguments) are explained
at the end, and [Cells](cells.md) covers blanks, text and errors. `{1; 2; 3}` is a column of cells.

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
    signature = re.sub(r"(\[argument1\]).*", r"\1, …", ", ".join(names))
    text = " ".join(f"{function.help} {function.details}".split())
    yield f"## {function.name}\n\n`{function.name}({signature})`\n\n{text}\n"
    formula = f"={function.name}({', '.join(map(constant, function.example))})"
    result = function.call(*function.example)
    if not isinstance(result, list) or len(result) <= 3:  # longer results have their own page
        yield f"```formula\n{formula} → {shown(result)}\n```\n"


def argument_rows(functions: list[Function]) -> Iterator[str]:
    """Each meaning once. A name's rarer meanings say where they hold."""
    users: dict[str, dict[str, list[str]]] = {}
    for function in functions:
        for each in function.arguments:
            name = re.sub(r"^argument\d+", "argument1…", each.name)
            users.setdefault(name, {}).setdefault(each.help, []).append(f"`{function.name}`")
    for name, meanings in sorted(users.items()):
        usual, *others = sorted(meanings, key=lambda help: -len(meanings[help]))
        rarer = (f"<br>In {', '.join(meanings[help])}: {help}" for help in others)
        yield f"| `{name}` | {usual}{''.join(rarer)} |"


def page() -> str:
    questions = QUESTIONS | {name: f.help for name, f in FUNCTIONS.items() if name not in QUESTIONS}
    functions = [FUNCTIONS[name] for name in questions]
    return "\n".join(
        [
            "# Functions\n\n| Your question | Function |\n|---|---|",
            *(f"| {text} | [{name}](#{name.lower()}) |" for name, text in questions.items()),
            f"\n{LEGEND}",
            *(paragraph for function in functions for paragraph in section(function)),
            "## Arguments\n\n[Noise](noise.md) lists the noise texts.\n",
            "| Argument | Meaning |\n|---|---|",
            *argument_rows(functions),
            "",
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
