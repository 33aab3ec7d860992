"""The settings that `duplicate_check` and `quick_check` share."""

from collections.abc import Sequence

from pivot_predict.workbooks.formulas import literal
from pivot_predict.workbooks.inputs import Input, Rule, number_rule, refusal
from pivot_predict.workbooks.notice import NO_ADDIN
from pivot_predict.workbooks.numerals import IN_RANGE
from pivot_predict.workbooks.settings import LEVELS_CROSSED, LEVELS_IN_FORCE
from pivot_predict.workbooks.student import t_factor
from pivot_predict.workbooks.templates import Edition
from pivot_predict.workbooks.workings import Value

WIDTH = number_rule(IN_RANGE, "a number above 0")
SD_RULES: dict[Edition, Rule] = {
    "formulas": Rule(WIDTH.test, "a number above 0 (noise text needs the addin edition)"),
    "addin": Rule(
        f"IF(ISNUMBER(@),{IN_RANGE},ISTEXT(@))", "a number above 0, or noise text such as t(0.3, 4)"
    ),
}
SD_LABELS: dict[Edition, str] = {"formulas": "SD", "addin": "SD or noise text"}
DEGREES = Input(
    "df",
    "Degrees of freedom",
    rule=number_rule("AND(@>=1,@<=1E+6,@=INT(@))", "a whole number from 1 to a million, or blank"),
)


def settings_values(
    edition: Edition, inputs: Sequence[Input], *conflicts: tuple[str, str]
) -> list[Value]:
    """The levels in force, and `refusal`: why the settings cannot be used, or ""."""
    said = ((condition, literal(why)) for condition, why in (LEVELS_CROSSED, *conflicts))
    refused = refusal(inputs, *said)
    if edition == "addin":
        refused = f"IF(ISERROR(PIVOT_VERSION()),{literal(NO_ADDIN)},{refused})"
    return [*LEVELS_IN_FORCE, Value("refusal", refused)]


def factor(level: str, df: str) -> str:
    """How many SDs hold a reading with this probability: t, or normal if `df` is ""."""
    tail = f"(1-{level})/2"
    return f'IF({df}="",-NORM.S.INV({tail}),{t_factor(tail, df)})'
