"""Formulas for what each row holds, before any reading is judged."""

from dataclasses import replace

from pivot_predict.stats.log.entries import Kind
from pivot_predict.stats.log.rows import LARGEST
from pivot_predict.workbooks.formulas import first_of
from pivot_predict.workbooks.numerals import bound_sign, digits_of, number_in, trimmed, typed_number
from pivot_predict.workbooks.workings import Column, Value


def holds(*kinds: Kind, row: str = "") -> str:
    """A condition on the kind of this row, or with `row=":above"` of the one above."""
    tests = ",".join(f"{{kind{row}}}={kind:d}" for kind in kinds)
    return f"OR({tests})" if len(kinds) > 1 else f"({tests})"


def in_use(*columns: Column) -> list[Column]:
    """The same columns, idle below the NEXT row, so that spare rows cost next to nothing."""
    return [replace(each, formula=f'IF({{kind}},{each.formula},"")') for each in columns]


def so_far(name: str, since: str = "{lot_start}") -> str:
    """A column's cells from an earlier entry down to this row."""
    return f"INDEX({{{name}:all}},{since}):INDEX({{{name}:all}},{{entry}})"


def on_scale(x: str) -> str:
    """A reading on the scale where its noise is normal."""
    return f"IF({{proportional}},IF({{knee}},ASINH({x}/{{knee}}),LN({x})),{x})"


def off_scale(y: str) -> str:
    return f"IF({{proportional}},IF({{knee}},{{knee}}*SINH({y}),EXP({y})),{y})"


def slope(y: str) -> str:
    """What converts a small SD in the reading's units to the scale, near `y`."""
    return f"IF({{proportional}},IF({{knee}},1/({{knee}}*COSH({y})),EXP(-{y})),1)"


NEXT_ROW = Value("next_row", 'IF({refusal}="",{last}+1,0)')


def _kind(drifts: bool) -> str:
    raw = "{reading:cell}"
    empty = f'IF(ISERROR({raw}),FALSE,{trimmed(raw)}="")'
    error = f'IF(ISERROR({raw}),TRUE,AND(LEFT({raw})="#",EXACT({raw},UPPER({raw}))))'
    size = f"IF(ABS({{x}})<{1 / LARGEST:G},{{x}}<>0,ABS({{x}})>{LARGEST:G})"
    sign = bound_sign(trimmed(raw))

    def first(*kinds: tuple[str, int], otherwise: Kind) -> str:
        return first_of(*((test, f"{kind:d}") for test, kind in kinds), otherwise=f"{otherwise:d}")

    no_number = first(
        ("{entry}>{next_row}", 0),
        ("{entry}={next_row}", Kind.NEXT),
        (empty, Kind.BLANK),
        ("{excluded}", Kind.EXCLUDED),
        (error, Kind.ERROR),
        otherwise=Kind.TEXT,
    )
    number = first_of(
        ("{excluded}", f"{Kind.EXCLUDED:d}"),
        (f"IF(ISTEXT({{cell}}),{sign},0)", f"IF({sign}<0,{Kind.BELOW:d},{Kind.ABOVE:d})"),
        otherwise=first(
            (size, Kind.OUT_OF_RANGE),
            ("IF({proportional},AND({knee}=0,{x}<=0),FALSE)", Kind.NOT_POSITIVE),
            *([('{given_time}=""', Kind.NO_TIME)] if drifts else []),
            otherwise=Kind.NUMBER,
        ),
    )
    return f"IF(ISNUMBER({{x}}),{number},{no_number})"


def _times() -> list[Column]:
    """Entry numbers if no row is dated. An undated NEXT row is one last gap further on."""
    counts = f'AND({{kind}}>{Kind.NEXT:d},{{given_time}}<>"")'
    coming = 'IF({gap:above}="","",{latest:above}+{gap:above})'
    gap = 'IF({latest:above}="","",{given_time}-{latest:above})'
    return [
        *typed_number("date"),
        Column("given_time", "IF({undated},{entry},{date_number})"),
        *in_use(
            Column("latest", f'IF({counts},{{given_time}},IF({{entry}}=1,"",{{latest:above}}))'),
            Column("gap", f'IF({counts},{gap},IF({{entry}}=1,"",{{gap:above}}))'),
            Column(
                "time", f'IF(AND({holds(Kind.NEXT)},{{given_time}}=""),{coming},{{given_time}})'
            ),
        ),
    ]


def entry_columns(drifts: bool) -> list[Column]:
    """`x` is the reading or its bound, `y` the reading on its scale, `kind` 0 below NEXT."""
    raw, reason = "{reading:cell}", f"LOWER({trimmed('{exclusion:cell}')})"
    kept = ",".join(f'{reason}="{word}"' for word in ("", "false", "0", "no"))
    return [
        Column("excluded", f"IFERROR(IF({{exclusion:cell}}=FALSE,FALSE,NOT(OR({kept}))),FALSE)"),
        Column(
            "cell",
            f"""IF({{entry}}>={{next_row}},"",
            IF(ISNUMBER({raw}),{raw},IF(ISTEXT({raw}),{digits_of(raw)},"")))""",
        ),
        Column("x", f'IF(ISNUMBER({{cell}}),{{cell}},IF({{cell}}="","",{number_in("{cell}")}))'),
        Column("kind", _kind(drifts), 0),
        Column("y", f'IF({holds(Kind.NUMBER)},{on_scale("{x}")},"")'),
        *(_times() if drifts else []),
    ]
