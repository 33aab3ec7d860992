"""What a check found."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

CHANCE = 0.002  # each test's own false-alarm rate, which leaves room under 1% for approximations


class Check(Enum):
    """In the summary's order, with causes before their effects."""

    BOUNDS = "Bounds"
    DRIFT = "Drift"
    RUNS = "Runs"
    AUTOCORRELATION = "Autocorrelation"
    FIRST_READINGS = "First readings"
    TARGET = "Target"
    SD = "SD"
    COVERAGE = "Coverage"


class Status(Enum):
    OK = auto()
    NOT_CHECKED = auto()
    DOUBTFUL = auto()


@dataclass(frozen=True)
class Finding:
    """`text` has a {} for each of `rows`, which only the caller can name as the user sees them."""

    status: Status
    text: str = ""
    rows: tuple[int, ...] = ()

    def message(self, row_name: Callable[[int], str] | None = None) -> str:
        text = self.text.format(*map(row_name or self._place_in_column, self.rows))
        if self.status is Status.OK:
            return f"OK. {text}" if text else "OK"
        return f"Not checked: {text}" if self.status is Status.NOT_CHECKED else text

    def _place_in_column(self, index: int) -> str:
        return f"row {index + 1}" + (" of the readings" if index == self.rows[-1] else "")


PASSED = Finding(Status.OK)
TOO_FEW = Finding(Status.NOT_CHECKED, "too few readings, or no scatter.")


def doubtful(text: str, *rows: int) -> Finding:
    return Finding(Status.DOUBTFUL, text, tuple(map(int, rows)))


def not_checked(reason: str) -> Finding:
    return Finding(Status.NOT_CHECKED, reason)
