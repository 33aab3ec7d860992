"""Formulas for what the baseline says of the next reading: a centre, and an SD about it.

`count` is the size of the baseline before a row. The running sums stand as they are after it, and
grow by Welford's update, so that readings near 1e7 lose no digits and ties give no scatter at all.
"""

from dataclasses import dataclass

from pivot_predict.stats.log.entries import Kind
from pivot_predict.stats.log.resolution import ROUNDING
from pivot_predict.stats.log.settings import YOUNG
from pivot_predict.workbooks.logbook.entries import holds, in_use, on_scale, slope, so_far
from pivot_predict.workbooks.numerals import typed_number
from pivot_predict.workbooks.workings import Column


@dataclass(frozen=True)
class Model:
    """Each model has the same terms, which the rules use:

    fitted        there is a centre
    centre_of_sd  that centre, once the SD is known; `anchor` is near enough to it before
    doubt         the centre's variance, over the SD squared
    error         the reading less the centre; `residual` is the same with no regard to a target
    own_df        the baseline's degrees of freedom after the row above
    step          the resolution, or what stands in for it
    fixed         a known target and SD fix the limits
    outlier       this reading completes five, of which one is far out
    """

    terms: dict[str, str]
    columns: list[Column]


def _mean(name: str, value: str) -> Column:
    mean = f"{{{name}:above}}"
    update = f"IF({{count}}=0,{value},{mean}+({value}-{mean})/({{count}}+1))"
    return Column(name, f"IF({{joins}},{update},{mean})", 0)


def _sum(name: str, term: str) -> Column:
    return Column(name, f"IF({{count}},{{{name}:above}}+IF({{joins}},{term},0),0)", 0)


def _in_lot(name: str) -> str:
    return f"IF({{fresh}},0,{{{name}:above}})"


def _steps() -> list[Column]:
    """The lot's smallest step and finest decimal place, which stand in for a resolution."""
    numeric, step, places = holds(Kind.NUMBER), "{least_step:above}", _in_lot("places")
    change = "ABS({x}-{previous:above})"
    zeros = "MAX(0,-INT(LOG10(ABS({x}))))"
    digits = "{" + ",".join(map(str, range(16))) + "}"
    return [
        Column("previous", f'IF({numeric},{{x}},IF({{fresh}},"",{{previous:above}}))'),
        Column(
            "least_step",
            f"""IF({{fresh}},0,IF(AND({numeric},{{previous:above}}<>""),
            IF({change}>{ROUNDING:G}*ABS({{x}}),IF({step}=0,{change},MIN({step},{change})),{step}),
            {step}))""",
            0,
        ),
        Column(
            "places",
            f"""IF({numeric},IF(ROUND({{x}},{places})={{x}},{places},
            {zeros}+SUMPRODUCT(--(ROUND({{x}},{zeros}+{digits})<>{{x}}))),{places})""",
            0,
        ),
    ]


def _step(least: str, places: str) -> str:
    return f"IF(N({{resolution}})+{{stated}}>0,N({{resolution}}),MIN({least},10^(1-{places})))"


def _outlier() -> dict[str, str]:
    """Take the farthest of the five back out of the sums, and judge it by the other four.

    They are the lot's latest five numbers, since any that did not join started the baseline anew.
    """
    rest = YOUNG - 1
    first = f"{{lot_start}}-1+MATCH({{numbers}}-{rest},{so_far('numbers')},1)"
    five = so_far("y", since=first)
    df = f"({rest - 1}+{{carried_df}})"
    squares = f"MAX(0,{{squares}}-{{farthest}}^2*{YOUNG}/{rest})+{{carried_squares}}"
    floor = f"{{step_after}}/SQRT(6)*{slope(f'({{mean}}-{{farthest}}/{rest})')}"
    spread = f"MAX(SQRT(({squares})/{df}),{floor})*SQRT(1+1/{rest})"
    return {
        "step_after": _step("{least_step}", "{places}"),
        "farthest": f"""IF(MAX({five})-{{mean}}>{{mean}}-MIN({five}),MAX({five}),MIN({five}))
            -{{mean}}""",
        "outlier": f"""IF(AND({{count}}={rest},{{stated}}=0),AND({{step_after}}>0,
            ABS({{farthest}})*{YOUNG}/{rest}>T.INV.2T(1-{{action_level}},{df})*{spread}),FALSE)""",
    }


def level() -> Model:
    """One constant: the baseline's mean, or the target, or the two weighted by their precision."""

    def centre(sd: str) -> str:
        share = f"{{count}}/({{count}}+({sd}/{{prior}})^2)"
        return f"""IF({{aim}}="",{{mean:above}},
            IF({{prior}}=0,{{aim}},{{aim}}+{share}*({{mean:above}}-{{aim}})))"""

    terms = {
        "fitted": 'OR({count}>0,{aim}<>"")',
        "centre_of_sd": centre("{sd_used}"),
        "anchor": centre("{stated}"),
        "doubt": 'IF({aim}="",1/{count},IF({prior}=0,0,1/({count}+({sd_used}/{prior})^2)))',
        "residual": "{y}-{mean:above}",
        "error": "{y}-{centre}",
        "own_df": "MAX(0,{count:above}+{joins:above}-1)",
        "step": _step(_in_lot("least_step"), _in_lot("places")),
        "fixed": 'AND({known},{aim}<>"",N({target_sigma})=0)',
    }
    aim = f"""IF({{target_number}}="",IF({{entry}}=1,"",{{aim:above}}),
        IFERROR({on_scale("{target_number}")},""))"""
    columns = [
        *typed_number("target"),
        Column("aim", aim),
        Column("prior", f'IF({{aim}}="",0,N({{target_sigma}})*{slope("{aim}")})'),
        *in_use(
            _mean("mean", "{y}"),
            _sum("squares", "{residual}^2*{count}/({count}+1)"),
            *_steps(),
        ),
    ]
    return Model(terms | _outlier(), columns)


LINE_TERMS = {"lead": "{time}-{mean_time:above}", "gain": "{count}/({count}+1)"}


def line_columns() -> list[Column]:
    """The least-squares line through the readings that have joined."""
    return in_use(
        _mean("mean", "{y}"),
        _mean("mean_time", "{time}"),
        _sum("time_squares", "{gain}*{lead}^2"),
        _sum("products", "{gain}*{lead}*({y}-{mean:above})"),
    )


def trend() -> Model:
    """A straight line in time. Readings at one time add scatter before there is a line."""
    rounding = f"{4 * ROUNDING:G}*(ABS({{mean:above}})+ABS({{rate}}*{{time}}))*(1+SQRT({{reach}}))"
    terms = LINE_TERMS | {
        "rate": "IF({time_squares:above}>0,{products:above}/{time_squares:above},0)",
        "reach": "IF({time_squares:above}>0,{lead}^2/{time_squares:above},0)",
        "predicted": "OR({time_squares:above}>0,{lead}=0)",
        "miss": "{y}-{anchor}",
        "fitted": 'AND({count}>0,{time_squares:above}>0,{time}<>"")',
        "centre_of_sd": "{anchor}",
        "anchor": "{mean:above}+{rate}*{lead}",
        "doubt": "1/{count}+{reach}",
        "error": "{residual}",
        "own_df": "{line_df:above}",
        "step": "N({resolution})",
        "fixed": "FALSE",
        "outlier": "FALSE",
    }
    residual = f"IF(ABS({{miss}})>{rounding},{{miss}},0)"
    columns = in_use(
        Column("residual", f"IF(AND({holds(Kind.NUMBER)},{{count}}>0),{residual},0)"),
        _sum("squares", "IF({predicted},{residual}^2/(1+{doubt}),0)"),
        _sum("line_df", "IF({predicted},1,0)"),
    )
    return Model(terms, line_columns() + columns)
