"""What `duplicate_check` and `quick_check` share: typed numbers, noise, levels and the notice."""

from collections.abc import Sequence

from pivot_predict.stats.verdicts import ACTION_LEVEL, WARNING_LEVEL
from pivot_predict.workbooks import styles
from pivot_predict.workbooks.book import MOST_DECIMALS, Sheet
from pivot_predict.workbooks.formulas import first_of, literal
from pivot_predict.workbooks.inputs import LEVEL, Input, Rule, number_or, number_rule, refusal
from pivot_predict.workbooks.numerals import number_in, trimmed
from pivot_predict.workbooks.student import t_factor
from pivot_predict.workbooks.templates import Edition
from pivot_predict.workbooks.workings import Column, Value

UNREADABLE = '"?"'  # what `typed_number` gives for a cell that is neither blank nor a number

_WIDTH = "AND(@>=1E-100,@<=1E+100)"  # so that every square can be held
WIDTH = number_rule(_WIDTH, "a number above 0")
SD_RULES: dict[Edition, Rule] = {
    "formulas": Rule(WIDTH.test, "a number above 0 (noise text needs the addin edition)"),
    "addin": Rule(
        f"IF(ISNUMBER(@),{_WIDTH},ISTEXT(@))", "a number above 0, or noise text such as t(0.3, 4)"
    ),
}
SD_LABELS: dict[Edition, str] = {"formulas": "SD", "addin": "SD or noise text"}
DEGREES = Input(
    "df",
    "Degrees of freedom",
    rule=number_rule("AND(@>=1,@<=1E+6,@=INT(@))", "a whole number from 1 to a million, or blank"),
)
WARNING = Input("warning", "Warning level", rule=LEVEL, style=styles.PERCENT)
ACTION = Input("action", "Action level", rule=LEVEL, style=styles.PERCENT)
LEVELS = {"warning": WARNING_LEVEL, "action": ACTION_LEVEL}

# One more than the readings have, but from two to four digits of the limits' half-width.
_TWO_DIGITS = "(1-INT(LOG10(({upper}-{lower})/2)))"
LIMIT_DECIMALS = f"IFERROR(MAX(0,MEDIAN({_TWO_DIGITS},{{reading_decimals}}+1,{_TWO_DIGITS}+2)),-1)"

_LEVEL_ORDER = "The warning level must be below the action level. The usual pair is 95% and 99.73%."
_NO_ADDIN = (
    "This edition needs the pivot-predict add-in, which does not answer. Run: pivot-predict "
    "doctor. The formulas edition needs nothing installed."
)


def typed_number(name: str) -> list[Column]:
    """A typed column as a number, "" for a blank, or UNREADABLE. A bound is no number."""
    cell, text = f"{{{name}:cell}}", f"{{{name}_text}}"
    number = f"{{{name}_number}}"
    in_range = _WIDTH.replace("@", f"ABS({number})")
    return [
        Column(f"{name}_text", f'IF(ISTEXT({cell}),LOWER(SUBSTITUTE({trimmed(cell)},"−","-")),"")'),
        Column(
            f"{name}_number",
            first_of(
                (f"ISLOGICAL({cell})", '""'),
                (f"ISNUMBER({cell})", cell),
                (f'{text}<>""', number_in(text)),
            ),
        ),
        Column(
            name,
            first_of(
                (f'{number}<>""', f"IF(OR({number}=0,{in_range}),{number},{UNREADABLE})"),
                (f'OR(ISBLANK({cell}),AND(ISTEXT({cell}),{text}=""))', '""'),
                otherwise=UNREADABLE,
            ),
        ),
    ]


def settings_values(
    edition: Edition, inputs: Sequence[Input], *conflicts: tuple[str, str]
) -> list[Value]:
    """The levels in force, and `refusal`: why the settings cannot be used, or ""."""
    levels = [Value(f"{name}_level", number_or(name, default)) for name, default in LEVELS.items()]
    conflicts = (("{warning_level}>={action_level}", _LEVEL_ORDER), *conflicts)
    refused = refusal(inputs, *((condition, literal(why)) for condition, why in conflicts))
    if edition == "addin":
        refused = f"IF(ISERROR(PIVOT_VERSION()),{literal(_NO_ADDIN)},{refused})"
    return [*levels, Value("refusal", refused)]


def noise_text(sd: str, cv: str) -> str:
    """An SD or a CV, with its degrees of freedom, as the PIVOT_ functions take it; else ""."""
    return first_of(
        (f'{cv}<>""', f'PIVOT_NOISE("cv",{cv},{{df}})'),
        (f'{sd}=""', '""'),
        ('{df}<>""', f'PIVOT_NOISE("normal",{sd},{{df}})'),
        otherwise=sd,
    )


def factor(level: str, df: str) -> str:
    """How many SDs hold a reading with this probability: t, or normal if `df` is ""."""
    tail = f"(1-{level})/2"
    return f'IF({df}="",-NORM.S.INV({tail}),{t_factor(tail, df)})'


def decimals_in(number: str) -> str:
    places = "{" + ",".join(map(str, range(MOST_DECIMALS + 1))) + "}"
    return f"IF(ISNUMBER({number}),SUMPRODUCT(--(ROUND({number},{places})<>{number})),0)"


def write_notice(sheet: Sheet, at: str, cached: str) -> None:
    """The first of three named values that has something to say, each in its own colour."""
    formula = first_of(('{alarm}<>""', "{alarm}"), ('{notice}<>""', "{notice}"), otherwise="{hint}")
    style = styles.LEFT | styles.WRAP | {"bold": True, "font_color": styles.BLUE}
    sheet.formula(at, formula, style, cached=cached)
    sheet.highlight(at, '{alarm}<>""', styles.REFUSAL)
    sheet.highlight(at, '{notice}<>""', styles.NOTICE)
