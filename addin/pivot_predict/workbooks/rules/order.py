"""What each entry holds, and the sorting of the entries by lot."""

from pivot_predict.cells.words import NOT_EXCLUDED
from pivot_predict.stats.log.entries import Kind
from pivot_predict.workbooks.formulas import first_of, in_one_pass
from pivot_predict.workbooks.numerals import UNREADABLE, replaced, trimmed, typed_number
from pivot_predict.workbooks.rules.terms import entered, word
from pivot_predict.workbooks.workings import Column

NOT_EXCLUDING = "|" + "|".join(NOT_EXCLUDED) + "|"
ENTRIES = 100_000  # more than a workbook holds, so that two numbers can make one key


def label(cell: str) -> str:
    """A label as text that MATCH and COUNTIFS can look for: neither sees a wildcard in it."""
    look_alikes = {"~": "\u223c", "*": "\u2217", "?": "\uff1f"}
    return f'IFERROR(LEFT(LOWER({replaced(trimmed(cell), look_alikes)}),80),"")'


def reading_columns() -> list[Column]:
    cell, reason = "{reading:cell}", "{exclusion:cell}"
    listed = f'FIND("|"&LOWER({trimmed(reason)})&"|",{{not_excluding}})'
    return [
        *typed_number("reading", non_detects=True),
        Column(
            "excluded",
            f"IF(ISERROR({reason}),FALSE,IF({reason}=FALSE,FALSE,ISERROR({listed})))",
            heading="Excluded",
            explanation="Whether a reason to exclude the reading is given.",
        ),
        Column(
            "reading_kind",
            first_of(
                ('AND({reading}="",{reading_side}="")', word(Kind.BLANK)),
                ("{excluded}", word(Kind.EXCLUDED)),
                (f"ISERROR({cell})", word(Kind.ERROR)),
                (
                    f"{{reading}}={UNREADABLE}",
                    f'IF({{reading_number}}="",{word(Kind.TEXT)},{word(Kind.OUT_OF_RANGE)})',
                ),
                ('{reading_side}=""', word(Kind.NUMBER)),
                otherwise=f'IF({{reading_side}}="<",{word(Kind.BELOW)},{word(Kind.ABOVE)})',
            ),
            heading="Reading is",
            explanation="A number, a non-detect (below), over range (above), or why it is neither.",
        ),
    ]


def first_like(key: str, name: str) -> str:
    """For the column `name`: the first entry with the same key."""
    same = f"{{{key}}}={{{key}:above}}"
    return f"IF({same},{{{name}:above}},MATCH({{{key}}},{{{key}:all}},0))"


def link_columns() -> list[Column]:
    """For the Entered sheet. None depends on a reading, and each search is short."""
    return [
        Column(
            "first_of_lot",
            first_like("lot_key", "first_of_lot"),
            heading="First of its lot",
            explanation="The first entry of the same series and lot.",
        ),
        Column(
            "lots",
            "{lots:above}+({first_of_lot}={entry})",
            0,
            "Lots so far",
            "How many different lots have begun.",
        ),
        Column(
            "next_of_lot",
            """IF({first_of_lot:below}={first_of_lot},{entry}+1,
            IFERROR({entry}+MATCH({first_of_lot},{first_of_lot:after},0),0))""",
            heading="Next of its lot",
            explanation="The next entry of the same series and lot, or 0.",
        ),
        Column(
            "position",
            f"MATCH({{first_of_lot}}+{{entry}}/{ENTRIES},{{sort_key:all}},1)",
            heading="Row in the workings",
            explanation="Where this entry is worked out, counted from the first row of Workings.",
        ),
    ]


def order_columns(labels: str) -> list[Column]:
    """The first columns of the Workings sheet. `labels` counts the labels that decide the order."""
    following = "INDEX({next_of_lot:all},{at:above})"
    next_lot = "MATCH(INDEX({lots:all},{lot_start:above})+1,{lots:all},0)"
    return [
        Column(
            "at",
            in_one_pass(f"IF({{at:above}}=0,1,IF({following}>0,{following},{next_lot}))", labels),
            0,
            "No.",
            "The entry worked out in this row. Each lot's entries follow one another.",
        ),
        Column("lot_start", entered("first_of_lot"), 0, "Lot began at", "The lot's first entry."),
        Column(
            "sort_key",
            f"{{lot_start}}+{{at}}/{ENTRIES}",
            heading="Sort key",
            explanation="Rises down the sheet, so that an entry can look up its row.",
        ),
    ]


def in_force(name: str, typed: str, heading: str, explanation: str, source: str) -> Column:
    """A value that a blank continues within its lot. A new lot starts with the series' latest.

    `source` is a formula for that, and `typed` the Entered column that says that a row has its own.
    """
    own = f"OR({{at}}={{lot_start}},{entered(typed)})"
    return Column(name, f"IF({own},{source},{{{name}:above}})", None, heading, explanation)
