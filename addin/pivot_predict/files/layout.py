"""Where the tables lie on a sheet: each is a run of rows with values, under a row of words."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, compress, count, groupby, islice, zip_longest
from operator import not_

from pivot_predict.files.contents import Content, is_unit, kind_of, pattern_of
from pivot_predict.files.headings import GROUP_MARK, columns_named, role_of
from pivot_predict.files.sheet import FileSheet, Row, filled_down, text_of
from pivot_predict.files.table import DataTable
from pivot_predict.stats.errors import DomainError

# A table starts near the top or after an empty row, so only those rows need a close look.
_TOP_ROWS, _ROWS_AFTER_A_GAP, _GAPS, _LEFT_COLUMNS = 300, 12, 300, 100
_WORDY_READING = re.compile(r"(?:^|\s)-?\d+[.,]\d")  # "about 10.2"


class _Line:
    def __init__(self, rows: list[Row], index: int, wanted: str | None) -> None:
        self.index, self.texts = index, list(map(text_of, rows[index]))
        self.after_gap = index == 0 or not any(map(text_of, rows[index - 1]))
        kinds = enumerate(map(kind_of, rows[index][:_LEFT_COLUMNS]))
        self.kinds = {column: kind for column, kind in kinds if kind is not Content.BLANK}
        self.values = {
            item for item in self.kinds.items() if item[1] in (Content.NUMBER, Content.DATE)
        }
        self.roles = [role_of(self.texts[column]) for column in self.kinds]
        self.is_wanted = bool(wanted and columns_named(wanted, self.texts))

    def resembles(self, others: Sequence["_Line"]) -> bool:
        """Whether its text is like the entries in the same columns, as in "S5, broken"."""
        return any(
            pattern_of(self.texts[column]) == pattern_of(other.texts[column])
            for other in others
            for column, kind in self.kinds.items()
            if kind is Content.TEXT and column in other.kinds
        )


class _Block:
    """A run of rows with values, and the rows of words above it."""

    def __init__(self, above: list[_Line], lines: list[_Line]) -> None:
        self.above, self.lines = above, lines
        self.values = Counter(frozenset(line.values) for line in lines).most_common(1)[0][0]
        self.numeric = {column for column, kind in self.values if kind is Content.NUMBER}
        self.is_dated = Content.DATE in dict(self.values).values()
        self.heading = self._heading()
        lost = (line for line in above if Content.PLACEHOLDER in map(line.kinds.get, self.numeric))
        self.start = self.heading.index + 1 if self.heading else next(lost, lines[0]).index
        self.words = [*filter(None, self.heading.texts)] if self.heading else []

    def _heading(self) -> _Line | None:
        """The row of words that covers most columns of values. Of equals, the nearest."""
        columns = self.numeric or {column for column, _ in self.values}
        ranks = {}
        for line in self.above:
            covered = sum(
                line.kinds.get(each) in (Content.TEXT, Content.NUMBER) for each in columns
            )
            familiar = (
                line.is_wanted
                or "reading" in line.roles
                or (self.is_dated and "date" in line.roles)
            )
            spans = covered if len(line.kinds) == 1 else covered or familiar
            if spans and (familiar or not line.resembles(self.lines[:20])):
                is_units = 2 * sum(is_unit(x) for x in line.texts if len(x) > 1) >= len(line.kinds)
                is_entry = not line.after_gap and any(map(_WORDY_READING.search, line.texts))
                width = min(len(line.kinds), len(self.lines[0].texts))
                ranks[line] = line.is_wanted, not is_units, covered, familiar, width, not is_entry
        return max(reversed(ranks), key=ranks.__getitem__, default=None)

    def has_heading_of(self, other: "_Block") -> bool:
        return bool(self.words) and str(self.words).casefold() == str(other.words).casefold()

    def continues(self, above: "_Block") -> bool:
        """Whether the words between two runs of values are an entry, or the same heading again."""
        if not (heading := self.heading):  # a log with no heading may follow a list of settings
            return not (
                self.lines[0].after_gap and self.is_dated and above.numeric and not above.is_series
            )
        if self.has_heading_of(above):
            return True
        if heading.is_wanted or "reading" in heading.roles:
            return False
        if heading.resembles(above.lines[-20:]):
            return True
        if len(heading.kinds) > 1 and (heading.after_gap or any(heading.roles) or not above.words):
            return False
        is_apart = heading.after_gap and min(len(self.lines), len(above.lines)) > 2
        is_parallel = above.heading and above.heading.kinds.keys() == heading.kinds.keys()
        return self.values == above.values and not (is_apart and is_parallel)

    @property
    def size(self) -> int:
        return self.lines[-1].index - self.lines[0].index + 1

    @property
    def is_series(self) -> bool:
        """A list of settings has no dates, and gives each row a name of its own."""
        names = [pattern_of(line.texts[min(line.kinds)]) for line in self.lines]
        return self.is_dated or len({*names}) < len(names) or names[0][0] == "0"

    def rank(self) -> tuple[int, ...]:
        is_long = self.size > 2
        return (
            bool(self.numeric),
            is_long,
            self.is_dated,
            bool(self.heading),
            self.is_series,
            self.size,
        )

    def might_replace(self, log: "_Block") -> bool:
        is_headed = self.heading and self.numeric and self.numeric <= self.heading.kinds.keys()
        is_long = self.size > 2 and (self.is_dated or self.size >= min(6, log.size / 2))
        return bool(
            is_headed and is_long and (self.is_series >= log.is_series or self.size > log.size)
        )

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


def find_table(sheet: FileSheet, wanted: str | None, heading_row: int | None) -> DataTable | None:
    """The likeliest table, of those with a column called `wanted` if there are any."""
    if heading_row is not None and not 0 <= heading_row <= len(sheet.rows):
        raise DomainError(f"--heading-row is {heading_row}, but there are {len(sheet.rows)} rows.")
    blocks = _blocks(_lines(sheet.rows, heading_row or 0, wanted))
    if heading_row is not None:
        later = [block.heading.index for block in blocks[1:] if block.heading]
        headings = [text_of(cell) for cell in sheet.rows[heading_row - 1]] if heading_row else []
        return DataTable(sheet, headings, range(heading_row, min(later, default=len(sheet.rows))))
    if not blocks:
        return None
    named = [block for block in blocks if wanted and columns_named(wanted, block.headings())]
    best = max(reversed(named or blocks), key=_Block.rank)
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
    candidates = [
        f"row {block.start} ({', '.join(block.words[:6])})"
        for block in named or blocks
        if block is pages[0] or (block in others and block.might_replace(best))
    ]
    return DataTable(sheet, pages[0].headings(), range(start, stop), outside, candidates, between)


def _lines(rows: list[Row], top: int, wanted: str | None) -> list[_Line]:
    chosen = {*range(top, top + _TOP_ROWS), *range(max(top, len(rows) - 3), len(rows))}
    gaps = compress(count(), map(not_, map(any, rows)))
    ends = (gap for gap in gaps if gap >= top and any(map(any, rows[gap + 1 : gap + 2])))
    for gap in islice(ends, _GAPS):
        chosen.update(range(max(gap - 1, top), gap + _ROWS_AFTER_A_GAP))
    lines = (_Line(rows, index, wanted) for index in sorted(chosen) if index < len(rows))
    return [line for line in lines if line.kinds]


def _blocks(lines: list[_Line]) -> list[_Block]:
    valued = (_has_values(lines, at) for at in range(len(lines)))
    gaps_above = accumulate(line.after_gap for line in lines)
    runs = dict(zip(lines, zip(valued, gaps_above, strict=True), strict=True))
    blocks: list[_Block] = []
    above: list[_Line] = []
    for (has_values, _), run in groupby(lines, runs.__getitem__):
        if not has_values:
            above += run
            continue
        block, above = _Block(above, list(run)), []
        if blocks and block.continues(blocks[-1]):
            blocks[-1].lines += block.lines
            blocks[-1].is_dated |= block.is_dated
            blocks[-1].numeric = blocks[-1].numeric or block.numeric
        else:
            blocks.append(block)
    return blocks


def _has_values(lines: list[_Line], place: int) -> bool:
    """A heading may hold numbers too, as in "Sample, 260, 280", or have a sum beside it."""
    line, below = lines[place], lines[place + 1 : place + 3]
    starts = line.after_gap or not lines[place - 1].values
    if not (line.values and starts and below) or Content.DATE in line.kinds.values():
        return bool(line.values)
    familiar = line.roles[0] in ("date", "time", "label", "run")
    familiar |= {"date", "reading"} <= {*line.roles}
    is_heading = (familiar or line.is_wanted) and line.values <= below[0].values
    return not is_heading or line.resembles(below)
