"""What the chart, the Review and the top of the sheet need to know of each entry.

All of it is in the order typed, and the same in both editions. See `logs/alarms.py`.
"""

from collections.abc import Callable
from dataclasses import dataclass

from pivot_predict.logs.alarms import LONGEST_MARK
from pivot_predict.stats.verdicts import ACTION, ALARMS, EXCLUDED, FAIL, INVALID, NEXT
from pivot_predict.workbooks.book import Book
from pivot_predict.workbooks.formulas import first_of, literal
from pivot_predict.workbooks.rules.terms import of_entry
from pivot_predict.workbooks.workings import Column, Value, add_columns

THIS_PERIOD, PERIOD_BEFORE = 1, 2


@dataclass(frozen=True)
class View:
    """How to reach the series on show, which is all of a logbook and part of a bench.

    `cell(name, entry)` is a formula for one of an entry's results, or for its `target_value`,
    `lower_bound` or `upper_bound`. `member` is a condition on `{entry}`.
    """

    cell: Callable[[str, str], str]
    member: str = "TRUE"

    def number(self, name: str, entry: str) -> str:
        """The same, with "" for all that is not a number."""
        return f'IF(ISNUMBER({self.cell(name, entry)}),{self.cell(name, entry)},"")'


def typed_in(name: str, entry: str = "{entry}") -> str:
    """An entry's cell in the table."""
    return f"INDEX({{{name}:column}},{entry}+1)"


def used(name: str) -> str:
    """Such a hidden column without its spare rows, which LibreOffice then need not calculate."""
    return f"{of_entry(name, '1')}:{of_entry(name, '{rows_used}')}"


def nth(rank: str, k: str) -> str:
    """The entry at which a running count reaches k."""
    return f"(IFERROR(MATCH({k}-0.5,{used(rank)},1),0)+1)"


def total(rank: str) -> str:
    return f"N({of_entry(rank, '{rows_used}')})"


def latest(condition: str) -> str:
    """For an array formula: the last entry for which a condition on `used` columns holds, or 0."""
    return f"MAX({condition}*(ROW({used('day')})-ROW({of_entry('day', '1')})+1))"


def among(cell: str, words: tuple[str, ...]) -> str:
    return "OR(" + ",".join(f'{cell}="{each}"' for each in words) + ")"


def _column(name: str, heading: str, explanation: str, formula: str) -> Column:
    return Column(name, f'IF({{entry}}>{{rows_used}},"",{formula})', 0, heading, explanation)


def _alarm_columns(view: View) -> list[Column]:
    def outside(lower: str, upper: str) -> str:
        low, high = (view.cell(name, "{entry}") for name in (lower, upper))
        below = f"IF(ISNUMBER({low}),{{set_aside}}<{low},FALSE)"
        above = f"IF(ISNUMBER({high}),{{set_aside}}>{high},FALSE)"
        return f'IF({{set_aside}}="",FALSE,OR({below},{above}))'

    reason, action = typed_in("exclusion"), typed_in("action_taken")
    words = f"""IFERROR(AND(ISTEXT({reason}),LEN(TRIM({reason}))>{LONGEST_MARK},
        LOWER(TRIM({reason}))<>"true"),FALSE)"""
    return [
        _column(
            "set_aside",
            "Excluded reading",
            "It is still an alarm if it is outside the tolerance or the action limits.",
            f"""IF({{judged}}<>"{EXCLUDED}","",
            {of_entry("reading_number")})""",
        ),
        _column(
            "aside_fails",
            "Excluded FAIL",
            "Whether that is outside the tolerance.",
            outside("lower_bound", "upper_bound"),
        ),
        _column(
            "alarm_raised",
            "Alarm",
            "The verdict of an alarm, or that which an excluded reading would have had.",
            first_of(
                (among("{judged}", ALARMS), "{judged}"),
                ("{aside_fails}", literal(FAIL)),
                (outside("action_lower", "action_upper"), literal(ACTION)),
            ),
        ),
        _column(
            "open",
            "Open",
            "1 until Action taken is filled in, or the reading is excluded with a reason in words.",
            first_of(
                ('{alarm_raised}=""', "0"),
                (f'IFERROR(TRIM({action})<>"",FALSE)', "0"),
                ('{set_aside}=""', "1"),
                otherwise=f"1-{words}",
            ),
        ),
    ]


def _period_columns(view: View) -> list[Column]:
    reading = of_entry("reading")
    now, before = (
        f"AND({{day}}>={{{first}}},{{day}}<{end})"
        for first, end in (("period_first", "{period_last}+1"), ("before_first", "{period_first}"))
    )
    return [
        _column(
            "shown_rank",
            "On the chart",
            "A running count of the rows that the chart can show.",
            f'{{shown_rank:above}}+IF({{judged}}="",0,IF({view.member},1,0))',
        ),
        _column(
            "counted",
            "Counted",
            "A reading of the series on show that is a number and is not excluded.",
            f"""IF(OR({{shown_rank}}={{shown_rank:above}},{among("{judged}", (EXCLUDED, INVALID))}),
            "",IF({of_entry("reading_side")}="",{reading},""))""",
        ),
        _column(
            "part",
            "Period",
            f"{THIS_PERIOD} in the period under review, and {PERIOD_BEFORE} in the one before.",
            first_of(
                (f'OR({{shown_rank}}={{shown_rank:above}},{{judged}}="{NEXT}")', "0"),
                (now, str(THIS_PERIOD)),
                (before, str(PERIOD_BEFORE)),
                otherwise="0",
            ),
        ),
        _column(
            "aimed_at",
            "Target",
            "That of a counted reading in either period, for the bias.",
            f'IF(OR({{part}}=0,{{counted}}=""),"",{view.number("target_value", "{entry}")})',
        ),
        _column(
            "period_rank",
            "In the period",
            "A running count.",
            f"{{period_rank:above}}+({{part}}={THIS_PERIOD})",
        ),
        _column(
            "listed_rank",
            "Listed",
            "A running count of the entries that the Review lists.",
            f"""{{listed_rank:above}}
            +AND({{part}}={THIS_PERIOD},OR({{lists_all}},{{alarm_raised}}<>""))""",
        ),
    ]


def add_record(book: Book, view: View, rows: int, lazy: bool) -> list[Value]:
    """`rows` counts the NEXT rows too. The period's values come from the Review."""
    date = "{date:cell}"
    columns = [
        Column(
            "day",
            f"IF({{no_dates}},{{entry}},IF(ISNUMBER({date}),{date},{{day:above}}))",
            0,
            "Date",
            "A blank has the date above. With no dates at all, it is the entry's No.",
        ),
        _column(
            "judged",
            "Verdict",
            "As the Log sheet shows it.",
            f'IFERROR({view.cell("verdict", "{entry}")}&"","")',
        ),
        *_alarm_columns(view),
        *_period_columns(view),
    ]
    add_columns(book, "Record", columns, rows, lazy=lazy)
    return [
        Value("no_dates", "IFERROR(COUNT({date:typed}),0)=0"),
        Value("rows_used", "MAX({last}+1,{next_entry})"),
        Value("open_alarms", f"SUM({used('open')})"),
        Value("first_open", f"IF({{open_alarms}}=0,0,MATCH(1,{used('open')},0))"),
    ]
