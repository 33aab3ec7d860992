"""Where the tables lie on a sheet: each is a run of rows with values, under a row of words."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress, count, groupby, islice, zip_longest
from operator import not_

from pivot_predict.files.contents import Kind, is_unit, kind_of, pattern_of
from pivot_predict.files.headings import GROUP_MARK, columns_named, role_of
from pivot_predict.files.sheet import Row, Sheet, filled_down, text_of
from pivot_predict.files.table import Table
from pivot_predict.stats.errors import DomainError

# A table starts near the top or after an empty row, so only those rows need a close look.
_TOP_ROWS, _ROWS_AFTER_A_GAP, _GAPS, _LEFT_COLUMNS = 300, 12, 300, 100
_WORDY_READING = re.compile(r"(?:^|\s)-?\d+[.,]\d")  # "about 10.2"


class _Line:
    def __init__(self, rows: list[Row], index: int) -> None:
        self.index, self.texts = index, list(map(text_of, rows[index]))
        self.after_gap = index == 0 or not any(map(text_of, rows[index - 1]))
        kinds = enumerate(map(kind_of, rows[index][:_LEFT_COLUMNS]))
        self.kinds = {column: kind for column, kind in kinds if kind is not Kind.BLANK}
        self.shape = frozenset(
            item for item in self.kinds.items() if item[1] in (Kind.NUMBER, Kind.DATE)
        )

    def role(self, column: int) -> str | None:
        return role_of(self.texts[column]) if column in self.kinds else None

    def names(self, wanted: str | None) -> bool:
        return wanted is not None and bool(columns_named(wanted, self.texts))

    def resembles(self, others: Sequence["_Line"]) -> bool:
        """Whether its text is like the entries in the same columns, as in "S5, broken"."""
        return any(
            pattern_of(self.texts[column]) == pattern_of(other.texts[column])
            for other in others
            for column, kind in self.kinds.items()
            if kind is Kind.TEXT and column in other.kinds
        )


class _Block:
    def __init__(self, above: list[_Line], lines: list[_Line], wanted: str | None) -> None:
        self.above, self.lines, self.wanted = above, lines, wanted
        self.measure()
        self.heading = self._heading()
        lost = (line for line in above if Kind.GAP in map(line.kinds.get, self.numeric))
        self.start = self.heading.index + 1 if self.heading else next(lost, lines[0]).index
        self.words = [*filter(None, self.heading.texts)] if self.heading else []

    def measure(self) -> None:
        """Where most of its rows have their numbers and dates."""
        self.shape = Counter(line.shape for line in self.lines).most_common(1)[0][0]
        self.numeric = {column for column, kind in self.shape if kind is Kind.NUMBER}

    def _heading(self) -> _Line | None:
        """Of the rows of words above the values, the one that names their columns."""
        # Numbers beyond an empty column are often sums at the side, with no heading.
        filled = {column for line in self.lines for column in line.kinds}
        columns = self.numeric or {column for column, _ in self.shape}
        edge = next(column for column in count(min(columns)) if column not in filled)
        columns = {column for column in columns if column < edge}
        ranks = {}
        for line in self.above:
            covered = sum(line.kinds.get(each) in (Kind.TEXT, Kind.NUMBER) for each in columns)
            several, named = len(line.kinds) > 1, line.names(self.wanted)
            familiar = any(
                line.role(column) == ("date" if kind is Kind.DATE else "reading")
                for column, kind in self.shape
            )
            spans = 2 * covered > len(columns) or (covered and several)
            is_words = spans and not line.resembles(self.lines[:20])
            if familiar or is_words or (named and (several or covered)):
                units = sum(is_unit(text) for text in line.texts if len(text) > 1)
                entry = not line.after_gap and any(map(_WORDY_READING.search, line.texts))
                clues = named, 2 * units < len(line.kinds), covered, familiar
                ranks[line] = *clues, min(len(line.kinds), len(filled)), not entry, line.index
        return max(ranks, key=ranks.__getitem__, default=None)

    def has_heading_of(self, other: "_Block") -> bool:
        return bool(self.words) and str(self.words).casefold() == str(other.words).casefold()

    def continues(self, above: "_Block") -> bool:
        """Whether the words between two runs of values are an entry, or the same heading again."""
        heading = self.heading
        if not heading or self.has_heading_of(above):
            return True
        roles = set(map(heading.role, heading.kinds)) - {None}
        if heading.names(self.wanted) or "reading" in roles:
            return False
        if heading.resembles(above.lines[-20:]):
            return True
        alike = all(
            one.shape <= frozenset().union(*(line.shape for line in other.lines))
            for one, other in ((self, above), (above, self))
        )
        is_heading = len(heading.kinds) > 1 and (heading.after_gap or roles or not above.heading)
        is_apart = heading.after_gap and min(len(self.lines), len(above.lines)) > 2
        is_parallel = above.heading and above.heading.kinds.keys() == heading.kinds.keys()
        return alike and not (is_heading or (is_apart and is_parallel))

    def promise(self) -> tuple[bool, bool, int]:
        """A log is rather dated than not, and long; a list of settings has no heading."""
        size = self.lines[-1].index - self.lines[0].index + 1
        is_dated = Kind.DATE in dict(self.shape).values() and size > 2
        familiar = any(map(role_of, self.words))
        return bool(self.numeric), is_dated, size * min(len(self.shape), 2) * (1 + 2 * familiar)

    def rivals(self, log: "_Block") -> bool:
        """Whether it too might be the log, and is no short list of limits or settings."""
        is_long = self.promise()[1] or len(self.lines) >= min(8, len(log.lines) / 2 + 1)
        headed = self.heading and self.numeric <= self.heading.kinds.keys()
        alike = self.promise()[:2] == log.promise()[:2] or len(self.lines) > len(log.lines)
        return bool(headed and self.numeric and len(self.lines) > 2 and is_long and alike)

    def headings(self) -> list[str]:
        """The row above may hold a missing name, or "Cu" and "Zn" each over a "Result"."""
        if not (heading := self.heading):
            return []
        upper = next((line for line in self.above if line.index == heading.index - 1), None)
        if not upper or len(upper.kinds) < 2 or upper.kinds.keys() == heading.kinds.keys():
            return heading.texts
        pairs = list(zip_longest(heading.texts, upper.texts, fillvalue=""))
        groups, counts = filled_down(over for _, over in pairs), Counter(self.words)
        return [
            f"{group}{GROUP_MARK}{own}"
            if group and counts[own] > 1
            else own or over * bool(role_of(over))
            for (own, over), group in zip(pairs, groups, strict=True)
        ]


def find_table(sheet: Sheet, wanted: str | None, heading_row: int | None) -> Table | None:
    """The likeliest table, of those with a column called `wanted` if there are any."""
    if heading_row is not None and not 0 <= heading_row <= len(sheet.rows):
        raise DomainError(f"--heading-row is {heading_row}, but there are {len(sheet.rows)} rows.")
    blocks = _blocks(_lines(sheet.rows, heading_row or 0), wanted)
    if heading_row is not None:
        later = [block.heading.index for block in blocks[1:] if block.heading]
        headings = [text_of(cell) for cell in sheet.rows[heading_row - 1]] if heading_row else []
        return Table(sheet, headings, range(heading_row, min(later, default=len(sheet.rows))))
    if not blocks:
        return None
    named = [block for block in blocks if wanted and columns_named(wanted, block.headings())]
    best = max(reversed(named or blocks), key=_Block.promise)
    pages = [block for block in blocks if block is best or block.has_heading_of(best)]
    others = [block for block in blocks if block not in pages]
    start, last = pages[0].start, pages[-1].start
    stop = min((other.start - 1 for other in others if other.start > last), default=len(sheet.rows))
    between = [
        index - start
        for other in others
        if start < other.start < last
        for index in range(other.start - bool(other.heading), other.lines[-1].index + 1)
    ]
    outside = [other.lines[0].index for other in others if other.numeric]
    rivals = [
        f"row {block.start} ({', '.join(block.words[:6])})"
        for block in named or blocks
        if block is pages[0] or (block in others and block.rivals(best))
    ]
    return Table(sheet, pages[0].headings(), range(start, stop), outside, rivals, between)


def _lines(rows: list[Row], top: int) -> list[_Line]:
    chosen = {*range(top, top + _TOP_ROWS), *range(max(top, len(rows) - 3), len(rows))}
    gaps = compress(count(), map(not_, map(any, rows)))
    ends = (gap for gap in gaps if gap >= top and any(map(any, rows[gap + 1 : gap + 2])))
    for gap in islice(ends, _GAPS):
        chosen.update(range(max(gap - 1, top), gap + _ROWS_AFTER_A_GAP))
    lines = (_Line(rows, index) for index in sorted(chosen) if index < len(rows))
    return [line for line in lines if line.kinds]


def _blocks(lines: list[_Line], wanted: str | None) -> list[_Block]:
    valued = {line for at, line in enumerate(lines) if _has_values(lines, at, wanted)}
    blocks: list[_Block] = []
    above: list[_Line] = []
    for has_values, run in groupby(lines, valued.__contains__):
        if not has_values:
            above = list(run)
            continue
        block = _Block(above, list(run), wanted)
        if blocks and block.continues(blocks[-1]):
            blocks[-1].lines += block.lines
            blocks[-1].measure()
        else:
            blocks.append(block)
    return blocks


def _has_values(lines: list[_Line], place: int, wanted: str | None) -> bool:
    """A heading may hold numbers too, as in "Sample, 260, 280", or have a sum beside it."""
    line, below = lines[place], lines[place + 1 : place + 3]
    starts = line.after_gap or not lines[place - 1].shape
    if not (line.shape and starts and below) or Kind.DATE in line.kinds.values():
        return bool(line.shape)
    roles = list(map(line.role, line.kinds))
    familiar = roles[0] in ("date", "time", "label", "run") or {"date", "reading"} <= {*roles}
    is_heading = (familiar or line.names(wanted)) and line.shape <= below[0].shape
    return not is_heading or line.resembles(below)
