"""Where the table lies on a sheet, among titles, preambles and other tables."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, count, groupby, islice, pairwise, zip_longest
from operator import not_

from pivot_predict.files.contents import Kind, is_unit, kind_of, pattern_of
from pivot_predict.files.headings import GROUP_MARK, columns_named, role_of
from pivot_predict.files.sheet import Row, Sheet, filled_down, text_of
from pivot_predict.files.table import Table
from pivot_predict.stats.errors import DomainError

# A table starts near the top or after an empty row, so only those rows need a close look.
_TOP_ROWS, _ROWS_AFTER_A_GAP, _GAPS = 300, 8, 300

_LEFT_COLUMNS = 100
_WORDY_READING = re.compile(r"(?:^|\s)-?\d+[.,]\d")  # "about 10.2"

Shape = frozenset[tuple[int, Kind]]


@dataclass(frozen=True)
class _Line:
    index: int
    cells: Row
    after_gap: bool

    @cached_property
    def kinds(self) -> dict[int, Kind]:
        kinds = enumerate(map(kind_of, self.cells[:_LEFT_COLUMNS]))
        return {column: kind for column, kind in kinds if kind is not Kind.BLANK}

    @cached_property
    def shape(self) -> Shape:
        """Where its numbers and dates are."""
        return frozenset(item for item in self.kinds.items() if item[1] in (Kind.NUMBER, Kind.DATE))

    @cached_property
    def texts(self) -> list[str]:
        return [text_of(cell) for cell in self.cells]

    @cached_property
    def roles(self) -> dict[int, str]:
        return {column: role for column in self.kinds if (role := role_of(self.texts[column]))}

    def names(self, wanted: str | None) -> bool:
        return wanted is not None and bool(columns_named(wanted, self.texts))

    def resembles(self, others: Sequence["_Line"]) -> bool:
        """Whether its text is like the entries in the same columns, as in "S5, broken"."""
        return any(
            pattern_of(self.cells[column]) == pattern_of(other.cells[column])
            for other in others
            for column, kind in self.kinds.items()
            if kind is Kind.TEXT and column in other.kinds
        )


@dataclass
class _Block:
    """A run of rows with values, and the rows of words above it."""

    labels: list[_Line]
    lines: list[_Line]
    heading: _Line | None = field(default=None)

    @property
    def shape(self) -> Shape:
        return Counter(line.shape for line in self.lines).most_common(1)[0][0]

    def has(self, shape: Shape) -> bool:
        return shape <= frozenset().union(*(line.shape for line in self.lines))

    @property
    def numeric(self) -> set[int]:
        return {column for column, kind in self.shape if kind is Kind.NUMBER}

    @property
    def start(self) -> int:
        if self.heading:
            return self.heading.index + 1
        lost = (line for line in self.labels if Kind.GAP in map(line.kinds.get, self.numeric))
        return next(lost, self.lines[0]).index

    @property
    def weight(self) -> float:
        """How much it looks like the log, and not like a list of an instrument's settings."""
        rows = self.lines[-1].index - self.lines[0].index + 1
        familiar = self.heading is not None and bool(self.heading.roles)
        return (
            rows * min(len(self.shape), 2) * (3 if familiar else 1) * (1 if self.numeric else 0.1)
        )


def find_table(sheet: Sheet, wanted: str | None, heading_row: int | None) -> Table | None:
    """The largest table with a column called `wanted`, or else the largest."""
    if heading_row is not None and not 0 <= heading_row <= len(sheet.rows):
        raise DomainError(f"--heading-row is {heading_row}, but there are {len(sheet.rows)} rows.")
    blocks = _blocks(_lines(sheet.rows, heading_row or 0), wanted)
    if heading_row is not None:
        later = [block.heading.index for block in blocks[1:] if block.heading]
        headings = [text_of(cell) for cell in sheet.rows[heading_row - 1]] if heading_row else []
        return Table(sheet, headings, range(heading_row, min(later, default=len(sheet.rows))))
    if not blocks:
        return None
    named = [block for block in blocks if block.heading and block.heading.names(wanted)]
    block = max(reversed(named or blocks), key=lambda block: block.weight)
    pages = [each for each in blocks if each is block or _same_heading(each, block)]
    start, last = pages[0].start, pages[-1].start
    stop = min((other.start - 1 for other in blocks if other.start > last), default=len(sheet.rows))
    others = [other for other in blocks if all(other is not page for page in pages)]
    between = [
        index - start
        for other in others
        if start < other.start < last
        for index in range(other.start - bool(other.heading), other.lines[-1].index + 1)
    ]
    outside = [
        each.lines[0].index for each in others if each.numeric and not start < each.start < last
    ]
    return Table(sheet, _headings(pages[0]), range(start, stop), outside, between)


def _lines(rows: list[Row], top: int) -> list[_Line]:
    chosen = {*range(top, top + _TOP_ROWS), *range(max(top, len(rows) - 3), len(rows))}
    gaps = compress(count(), map(not_, map(any, rows)))
    for gap in islice(
        (gap for gap in gaps if gap >= top and any(map(any, rows[gap + 1 : gap + 2]))), _GAPS
    ):
        chosen.update(range(gap - 1 if gap > top else gap, gap + _ROWS_AFTER_A_GAP))
    lines = (
        _Line(index, rows[index], index == 0 or not any(map(text_of, rows[index - 1])))
        for index in sorted(chosen)
        if index < len(rows)
    )
    return [line for line in lines if line.kinds]


def _blocks(lines: list[_Line], wanted: str | None) -> list[_Block]:
    has_values = {
        line.index: bool(line.shape) and not _is_numbered_heading(lines, place, wanted)
        for place, line in enumerate(lines)
    }
    blocks: list[_Block] = []
    labels: list[_Line] = []
    for valued, run in groupby(lines, lambda line: has_values[line.index]):
        if not valued:
            labels = _with_groups(list(run))
            continue
        block = _Block(labels, list(run))
        block.heading = _heading(block, wanted)
        if blocks and not _is_new_table(blocks[-1], block, wanted):
            blocks[-1].lines += block.lines
        else:
            blocks.append(block)
    return blocks


def _with_groups(labels: list[_Line]) -> list[_Line]:
    """Two rows as one heading, where "Cu" and "Zn" each stand over a "Result" and a "Flag"."""
    for place, (upper, lower) in enumerate(pairwise(labels)):
        counts = Counter(lower.texts[column] for column in lower.kinds)
        repeated = [
            column
            for column, kind in lower.kinds.items()
            if kind is Kind.TEXT
            and counts[lower.texts[column]] > 1
            and not is_unit(lower.texts[column])
        ]
        if not repeated or lower.after_gap or upper.kinds.keys() == lower.kinds.keys():
            continue
        groups = filled_down([*upper.texts, *[""] * len(lower.texts)])
        cells: Row = [
            own or over for own, over in zip_longest(lower.texts, upper.texts, fillvalue="")
        ]
        for column in repeated:
            cells[column] = text_of(groups[column]) + GROUP_MARK + lower.texts[column]
        if len({cells[column] for column in repeated}) == len(repeated):
            return [
                *labels[:place],
                _Line(lower.index, cells, upper.after_gap),
                *labels[place + 2 :],
            ]
    return labels


def _is_numbered_heading(lines: list[_Line], place: int, wanted: str | None) -> bool:
    """Headings may be numbers, as in "Sample, 260, 280", or have a sum beside them."""
    line, below = lines[place], lines[place + 1 : place + 3]
    return (
        (line.after_gap or not lines[place - 1].shape)
        and Kind.DATE not in line.kinds.values()
        and (
            line.roles.get(min(line.kinds)) in ("date", "time", "label")
            or {"date", "reading"} <= {*line.roles.values()}
            or line.names(wanted)
        )
        and bool(below)
        and line.shape <= below[0].shape
        and not line.resembles(below)
    )


def _heading(block: _Block, wanted: str | None) -> _Line | None:
    """Of the rows of words above some values, the one that names their columns."""
    # Numbers beyond an empty column are often sums at the side, with no heading.
    filled = {column for line in block.lines for column in line.kinds}
    columns = block.numeric or {column for column, _ in block.shape}
    edge = next(column for column in count(min(columns)) if column not in filled)
    columns = {column for column in columns if column < edge}

    def covered(line: _Line) -> int:
        return sum(line.kinds.get(column) in (Kind.TEXT, Kind.NUMBER) for column in columns)

    def fitting(line: _Line) -> bool:
        """A familiar heading stands over values of its kind."""
        return any(
            line.roles.get(column) == ("date" if kind is Kind.DATE else "reading")
            for column, kind in block.shape
        )

    def rank(line: _Line) -> tuple[int, ...]:
        units = 2 * sum(is_unit(text) for text in line.texts if len(text) > 1) >= len(line.kinds)
        width = min(len(line.kinds), max(len(entry.kinds) for entry in block.lines))
        entry = not line.after_gap and any(map(_WORDY_READING.search, line.texts))
        clues = line.names(wanted), not units, covered(line), fitting(line), width, not entry
        return *clues, line.index

    candidates = [
        line
        for line in block.labels
        if fitting(line)
        or (line.names(wanted) and (len(line.kinds) > 1 or covered(line)))
        or (
            (2 * covered(line) > len(columns) or (covered(line) and len(line.kinds) > 1))
            and not line.resembles(block.lines[:20])
        )
    ]
    return max(candidates, key=rank, default=None)


def _is_new_table(above: _Block, block: _Block, wanted: str | None) -> bool:
    """Whether words among values head a new table, or are an entry or a repeated heading."""
    heading = block.heading
    if not heading or _same_heading(above, block):
        return False
    if heading.names(wanted) or "reading" in heading.roles.values():
        return True
    if heading.resembles(above.lines[-20:]):
        return False
    if not (above.has(block.shape) and block.has(above.shape)):
        return True
    return len(heading.kinds) > 1 and bool(heading.after_gap or heading.roles or not above.heading)


def _same_heading(one: _Block, other: _Block) -> bool:
    return bool(one.heading and other.heading and _filled(one.heading) == _filled(other.heading))


def _filled(line: _Line) -> dict[int, str]:
    return {column: line.texts[column].casefold() for column in line.kinds}


def _headings(block: _Block) -> list[str]:
    """A heading that spans two rows may leave a column's name in the upper one."""
    if not (heading := block.heading):
        return []
    headings = list(heading.texts)
    for line in block.labels:
        if line.index == heading.index - 1 and len(line.kinds) > 1:
            for column in line.roles.keys() - heading.kinds.keys():
                if column < len(headings):
                    headings[column] = line.texts[column]
    return headings
