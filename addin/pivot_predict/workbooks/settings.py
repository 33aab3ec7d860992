"""What every template makes of its levels, and of an SD or a CV."""

from pivot_predict.stats.verdicts import ACTION_LEVEL, WARNING_LEVEL
from pivot_predict.workbooks import styles
from pivot_predict.workbooks.formulas import first_of
from pivot_predict.workbooks.inputs import LEVEL, Input, given, number_or
from pivot_predict.workbooks.student import log_variance
from pivot_predict.workbooks.workings import Value

LEVELS = {"warning": WARNING_LEVEL, "action": ACTION_LEVEL}
WARNING, ACTION = (
    Input(name, f"{name.capitalize()} level", f"Blank: {100 * level:g}%.", LEVEL, styles.PERCENT)
    for name, level in LEVELS.items()
)
LEVELS_IN_FORCE = [Value(f"{name}_level", number_or(name, level)) for name, level in LEVELS.items()]
LEVELS_CROSSED = (
    "{warning_level}>={action_level}",
    "The warning level must be below the action level. The usual pair is 95% and 99.73%.",
)


def stated_sd(sd: str, cv: str, otherwise: str) -> str:
    """The SD that these cells state, on the scale where the noise is normal."""
    return first_of(
        (f"ISNUMBER({cv})", f"SQRT({log_variance(cv)})"),
        (f"ISNUMBER({sd})", sd),
        otherwise=otherwise,
    )


def numeral(number: str) -> str:
    """A number as text with a decimal point, whatever the locale's mark."""
    return f'SUBSTITUTE({number}&"",",",".")'


def noise_text(sd: str, cv: str, *options: str) -> str:
    """The same as the PIVOT_ functions take it, with those of the named inputs that are filled in.

    Text is passed on: in the SD's cell it is noise text, and in the CV's it is "?".
    """

    end = "".join(f'&IF({given(x)},", {x}="&{numeral(f"{{{x}}}")},"")' for x in options) + '&")"'
    return first_of(
        (f"ISNUMBER({cv})", f'"cv("&{numeral(f"100*{cv}")}&"%"{end}'),
        (f'{cv}<>""', '"cv(?)"'),
        (f"ISNUMBER({sd})", f'"normal("&{numeral(sd)}{end}'),
        otherwise=sd,
    )
