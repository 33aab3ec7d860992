"""From a file's entries to its logs, each in the order to be judged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pivot_predict.files import limits
from pivot_predict.files.entries import Entries
from pivot_predict.files.notices import rows_in_words
from pivot_predict.files.sheet import filled_down, text_of
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import quoted
from pivot_predict.workbooks.logbook.content import Logbook
from pivot_predict.worksheet.cells import Cell

ENTRY_COLUMNS = (
    *("date", "operator", "lot", "target", "sigma"),
    *("reading", "exclusion", "action_taken", "reviewer"),
)
_CONTINUED = ("lot", "target", "sigma")
_MOST_LOGS = 5000


@dataclass(frozen=True)
class NamedLog:
    name: str
    row_numbers: Sequence[int]
    written_dates: list[Cell]  # as the file shows them
    content: Logbook


@dataclass(frozen=True)
class Source:
    """A file's entries, and what goes with them: a logbook's own settings under the options."""

    entries: Entries
    blank: Logbook  # has no entries
    written_dates: Sequence[Cell]
    target: float | None = None

    @property
    def is_split(self) -> bool:
        return "by" in self.entries.columns

    def logs(self, *, dated: bool) -> tuple[list[NamedLog], list[str]]:
        """The logs and any notices. Dates are converted only if `dated`, or for a trend."""
        dates, notices = self.entries.dates, []
        columns = dict(self.entries.columns)
        if self.target is not None:
            columns["target"] = [self.target] * len(columns["reading"])
        if "date" in columns and (dated or self.blank.model == "trend"):
            if not dates.doubt:
                columns["date"] = dates.serials()
                notices += dates.decision
            elif self.blank.model == "trend":
                raise UnreadableError(f"{dates.doubt} A trend depends on that.")
            else:
                notices.append(f"The dates go into the logbook as text. {dates.doubt}")
        groups, grouping_notices = self._groups
        everything = range(len(columns["reading"]))
        backwards = "date" in columns and dates.newest_first(everything)
        logs, turned = [], []
        for name, positions in groups.items():
            turn = backwards or (
                self.is_split and "date" in columns and dates.newest_first(positions)
            )
            logs.append(self._log(name, columns, positions, turn))
            turned += [quoted(name)] * turn
        if turned:
            subject = "The file" if backwards else f"The log of {', '.join(turned)}"
            notices += [
                f"{subject} is dated newest first, so it is judged from its end.",
                *dates.decision,
            ]
        return logs, [*grouping_notices, *dict.fromkeys(notices)]

    def _log(
        self, name: str, columns: Mapping[str, list[Cell]], positions: Sequence[int], turn: bool
    ) -> NamedLog:
        def taken(cells: Sequence[Any], continued: bool = False) -> Any:
            cells = [cells[each] for each in positions] if self.is_split and cells else cells
            # A blank continues the value above it in the file, whichever way the log is judged.
            if turn and continued and cells[0] is not None:
                cells = filled_down(cells)
            return cells[::-1] if turn else cells

        cells = {
            role: taken(columns[role], role in _CONTINUED)
            for role in ENTRY_COLUMNS
            if role in columns
        }
        others = {heading: taken(column) for heading, column in self.entries.others.items()}
        title = f"{self.blank.title}: {name}" if self.is_split else self.blank.title
        content = replace(self.blank, title=title, other=others, **cells)
        return NamedLog(name, taken(self.entries.row_numbers), taken(self.written_dates), content)

    @cached_property
    def _groups(self) -> tuple[Mapping[str, Sequence[int]], list[str]]:
        """Positions by label. As with lots, neither spaces round a label nor letter case count."""
        entries = self.entries
        if not self.is_split:
            return {self.blank.title: range(len(entries.row_numbers))}, []
        labels, notices = entries.columns["by"], []
        if None in labels:
            rows = [
                row for row, label in zip(entries.row_numbers, labels, strict=True) if label is None
            ]
            notices.append(f"--by finds no label in {rows_in_words(rows)}: the one above is used.")
            labels = filled_down(labels)
        names: dict[str, str] = {}
        name_of = {}
        for label in dict.fromkeys(labels):
            text = text_of(label) or "(no label)"
            name_of[label] = names.setdefault(text.casefold(), text)
            if name_of[label] != text:
                notices.append(f"{quoted(text)} and {quoted(name_of[label])} are kept as one log.")
        advice = "Name a column of analytes or instruments."
        limits.check_count("The --by column", len(names), _MOST_LOGS, "labels", advice)
        groups: dict[str, list[int]] = {name: [] for name in names.values()}
        for position, label in enumerate(labels):
            groups[name_of[label]].append(position)
        return groups, notices
