"""Reference cases: a call, its arguments, and a result obtained without the product.

A flat list is a column, a list of lists is a range by rows, null is a blank, and an object is a
nested call. A null in `expect` is not checked; `tol` is absolute.
"""

import json
from pathlib import Path

FOLDER = Path(__file__).parent
NAMES = sorted(path.stem for path in FOLDER.glob("*.jsonl"))


def load(name):
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_text("utf-8").splitlines()]


def difference(got, expect, tol, place=()):
    """The first disagreement in words, or None."""
    match expect, got:
        case None, _:
            return None
        case list(), list() | tuple() if len(got) == len(expect):
            for index, pair in enumerate(zip(got, expect, strict=True)):
                if found := difference(*pair, tol, (*place, index)):
                    return found
            return None
        case str(), str() if got == expect:
            return None
        case int() | float(), int() | float() if not isinstance(got, bool):
            if abs(got - expect) <= tol:
                return None
    return f"at {place}: {got!r:.200} instead of {expect!r:.200}"
