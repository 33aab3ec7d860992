"""The workings: the readings as numbers, where the next should fall, and its verdict."""

from collections.abc import Mapping, Sequence

from pivot_predict.stats.log import notes
from pivot_predict.workbooks import checks, styles
from pivot_predict.workbooks.decimals import decimals_in, limit_decimals
from pivot_predict.workbooks.formulas import as_argument, first_of, literal, sentence
from pivot_predict.workbooks.inputs import CV, Input, Rule
from pivot_predict.workbooks.numerals import UNREADABLE, typed_number
from pivot_predict.workbooks.quick_check import tolerance
from pivot_predict.workbooks.quick_check.formulas import beyond, in_units, quantile
from pivot_predict.workbooks.settings import ACTION, LEVELS, WARNING, noise_text, stated_sd
from pivot_predict.workbooks.templates import Edition
from pivot_predict.workbooks.workings import Column, Value
from pivot_predict.worksheet.catalogue import FUNCTIONS

# Each pair of limits: the prefix of its names, its level, and the function that gives it.
INTERVALS = [
    ("", "warning", "PIVOT_NEXT_INTERVAL"),
    ("action_", "action", "PIVOT_NEXT_INTERVAL"),
    ("mean_", "warning", "PIVOT_MEAN_INTERVAL"),
]
TOO_FEW = "One reading has no scatter to learn from. Add another, or enter the SD or the CV."
NO_SCATTER = (
    "The readings are all the same, so their SD cannot be learned. Enter the SD or the CV. If you "
    "have neither, use 0.41 times the display's smallest step as the SD, as the logbook does."
)
INSIDE = "Inside the warning limits: it agrees with the readings so far."
_TYPE_NEXT = "Type the next reading in the cream cell above."
_NOT_A_NUMBER = (
    "Reading No. {entry} is not a usable number. Correct it. This sheet takes no non-detects."
)
_OUT_OF_TOLERANCE = "{side} tolerance. Hold the result. Check the entry, then repeat."
_NOT_POSITIVE = "A CV cannot describe a reading of zero or less. Correct it, or use an SD."
_TOO_LARGE = "The limits are too wide to calculate. Check the readings, or enter the SD or the CV."
_CONFLICTS = [
    ('AND({sd}<>"",{cv}<>"")', "Both an SD and a CV are entered. Keep one, and delete the other."),
    (
        'AND({df}<>"",COUNT({sd},{cv})=0)',
        "Degrees of freedom go with an SD or a CV entered as a number. Enter one, or delete them.",
    ),
]


def inputs(edition: Edition) -> list[Input]:
    learnable = Rule(f'OR({CV.test},@="?")', f"{CV.demand}, or ? to learn it from the readings")
    return [
        Input("sd", "SD", rule=checks.SD_RULES[edition], style=styles.WRAP | {"font_size": 9}),
        Input("cv", "CV", rule=learnable, style=styles.PERCENT),
        checks.DEGREES,
        WARNING,
        ACTION,
        *tolerance.INPUTS,
    ]


def columns() -> list[Column]:
    """`{reading:all}` holds the numbers. Text is never taken for a heading: the table has one."""
    return [
        *typed_number("typed"),
        Column("reading", 'IF(ISNUMBER({typed}),{typed},"")'),
        Column("unreadable", f'IF({{typed}}={UNREADABLE},{{entry}},"")'),
        Column(
            "on_scale",
            'IF({reading}="","",IF({proportional},IFERROR(LN({reading}),""),{reading}))',
        ),
        Column("decimals", decimals_in("{reading}")),
    ]


def _standardised(x: str) -> str:
    return f"(IF({{proportional}},LN({x}),{x})-{{mean}})/{{spread}}"


def density(x: str) -> str:
    """The next reading's density, in the formulas edition."""
    t = _standardised(x)
    standard = f'IF({{sd_df}}="",NORM.S.DIST({t},FALSE),T.DIST({t},{{sd_df}},FALSE))'
    return f"{standard}/{{spread}}/IF({{proportional}},{x},1)"


def _below(edition: Edition, x: str) -> str:
    """The probability that the next reading is at most x."""
    if edition == "addin":
        return f"PIVOT_NEXT_DIST({{reading:all}},{as_argument(x)},TRUE,{{noise}})"
    return beyond(f"(-{_standardised(x)})")


def _by_formulas() -> dict[str, str]:
    found = {
        "mean": "AVERAGE({on_scale:all})",
        "spread": "{sd_used}*SQRT(1+1/{n})",
        "found_expected": in_units("{mean}"),
    }
    for prefix, level, _ in INTERVALS:
        scale = "{sd_used}/SQRT({n})" if prefix == "mean_" else "{spread}"
        reach = f"{quantile(f'((1-{{{level}_level}})/2)')}*{scale}"
        found[f"found_{prefix}lower"] = in_units(f"{{mean}}-{reach}")
        found[f"found_{prefix}upper"] = in_units(f"{{mean}}+{reach}")
    return found


def _by_addin() -> dict[str, str]:
    found = {
        "noise": noise_text("{sd}", "{cv}", "df"),
        "found_expected": "PIVOT_NEXT({reading:all},0.5,{noise})",
    }
    for prefix, level, function in INTERVALS:
        call = f"{function}({{reading:all}},{{{level}_level}},{{noise}})"
        found |= {f"found_{prefix}lower": f"INDEX({call},1,1)"}
        found |= {f"found_{prefix}upper": f"INDEX({call},1,2)"}
    return found


def _readings() -> list[Value]:
    """`fault` is what is wrong with the sheet, and `want` what it still needs."""
    fault = first_of(
        ('{refusal}<>""', "{refusal}"),
        ('{misplaced}<>""', "{misplaced}"),
        ("COUNT({unreadable:all})>0", sentence(_NOT_A_NUMBER, entry="MIN({unreadable:all})")),
        ("COUNT({on_scale:all})<{n}", literal(_NOT_POSITIVE)),
    )
    ties = "MAX({reading:all})-MIN({reading:all})<=4E-16*ABS(MAX({reading:all}))"
    want = first_of(
        ("OR({n}=0,NOT({learned}))", '""'),
        ("{n}=1", literal(TOO_FEW)),
        (f"OR({ties},{{squares}}=0)", literal(NO_SCATTER)),
    )
    stated = stated_sd("{sd}", "{cv}", '""')
    pooled = "SQRT((N({df})*N({stated})^2+{squares})/{sd_df})"
    return [
        Value("proportional", '{cv}<>""'),
        Value("stated", f'IF({{refusal}}="",{stated},"")'),
        Value("learned", 'AND({sd}="",{stated}="")'),
        Value("n", "COUNT({reading:all})"),
        Value("squares", "IFERROR(DEVSQ({on_scale:all}),0)"),
        Value("fault", fault),
        Value("want", want),
        Value("usable", 'AND({n}>0,{fault}="",{want}="")'),
        Value("sd_df", 'IF({stated}="",{n}-1,IF(ISNUMBER({df}),{df}+{n}-1,""))'),
        Value("sd_used", f'IF({{sd_df}}="",{{stated}},IFERROR({pooled},""))'),
        Value("scatter", 'IF(AND({n}>1,{fault}=""),STDEV.S({reading:all}),"")'),
    ]


def _verdict(edition: Edition) -> list[Value]:
    """`{next}` is the typed reading as `typed_number` reads it."""
    if edition == "addin":
        levels = "{warning_level},{action_level}"
        arguments = f'{{reading:all}},{as_argument("{next}")},{{noise}},"",{levels}'
        checked = f'PIVOT_NEXT_CHECK({arguments})&""'
        invalid = f'IFERROR(PIVOT_WHY("PIVOT_NEXT_CHECK",{arguments}),"")'
    else:
        checked = first_of(
            ("AND({proportional},{next}<=0)", '"INVALID"'),
            ("OR({next}<{action_lower},{next}>{action_upper})", '"ACTION"'),
            ("OR({next}<{lower},{next}>{upper})", '"WARNING"'),
            otherwise='"OK"',
        )
        invalid = '""'
    broken = {
        side: f'AND({{fault}}="",{tolerance.breaks(side, "{next}")})' for side in ("lower", "upper")
    }
    verdict = first_of(
        (f"{{next}}={UNREADABLE}", '"INVALID"'),
        (f"OR({broken['lower']},{broken['upper']})", '"FAIL"'),
        ('OR({next}="",NOT({ready}))', '""'),
        otherwise=f'IFERROR({checked},"INVALID")',
    )
    explanation = first_of(
        (f"{{next}}={UNREADABLE}", literal("The next reading is not a usable number. Correct it.")),
        (broken["lower"], literal(_OUT_OF_TOLERANCE.format(side="Below the lower"))),
        (broken["upper"], literal(_OUT_OF_TOLERANCE.format(side="Above the upper"))),
        ("NOT({ready})", '""'),
        ('{next}=""', literal(_TYPE_NEXT)),
        ("AND({proportional},{next}<=0)", literal(_NOT_POSITIVE)),
        ('{verdict}="INVALID"', invalid),
        ('{verdict}="OK"', literal(INSIDE)),
        ("{next}>{action_upper}", literal(notes.ABOVE_ACTION)),
        ("{next}<{action_lower}", literal(notes.BELOW_ACTION)),
        ('{verdict}="ACTION"', literal(notes.IMPOSSIBLE)),
        ("{next}>{upper}", literal(notes.ABOVE_WARNING)),
        otherwise=literal(notes.BELOW_WARNING),
    )
    judged = 'AND({ready},ISNUMBER({next}),{verdict}<>"INVALID")'
    below = f'IF({judged},{_below(edition, "{next}")},"")'
    held = f"{_below(edition, '{mean_upper}')}-{_below(edition, '{mean_lower}')}"
    return [
        Value("verdict", verdict),
        Value("explanation", explanation),
        Value("below", f'IFERROR({below},"")'),
        Value("chance", 'IF({below}="","",2*MIN({below},1-{below}))'),
        Value("held", f'IF({{ready}},IFERROR({held},""),"")'),
    ]


def values(edition: Edition) -> list[Value]:
    """Limits are shown only if all of them were found. If not, `failure` says why."""
    found = _by_addin() if edition == "addin" else _by_formulas()
    shown = [name.removeprefix("found_") for name in found if name.startswith("found_")]
    why = literal(_TOO_LARGE)
    if edition == "addin":
        asked = 'PIVOT_WHY("PIVOT_NEXT_INTERVAL",{reading:all},{action_level},{noise})'
        why = f'IFERROR(IF({asked}&""="OK",{why},{asked}),{why})'
    every = ",".join(f"{{found_{name}}}" for name in shown)
    return [
        *checks.settings_values(edition, inputs(edition), *_CONFLICTS, *tolerance.CONFLICTS),
        *_readings(),
        *(Value(name, f'IF({{usable}},IFERROR({x},""),"")') for name, x in found.items()),
        Value("ready", f"COUNT({every})={len(shown)}"),
        Value("failure", f'IF(AND({{usable}},NOT({{ready}})),{why},"")'),
        *(Value(name, f'IF({{ready}},{{found_{name}}},"")') for name in shown),
        *(Value(each.name, each.formula) for each in typed_number("next")),
        *_verdict(edition),
        Value("reading_decimals", f"MAX({{decimals:all}},{decimals_in('{next}')})"),
        Value("limit_decimals", limit_decimals()),
    ]


def engine(name: str, *cells: object) -> list[float]:
    """The numbers that a worksheet function returns."""
    result = FUNCTIONS[name].call(*cells)
    rows = result if isinstance(result, list) else [[result]]
    return [float(cell or 0) for row in rows for cell in row]


def from_engine(readings: Sequence[float]) -> Mapping[str, float]:
    """The limits that previews show, by the names that the formulas use."""
    [expected] = engine("PIVOT_NEXT", readings, 0.5)
    limits = {"expected": expected}
    for prefix, level, function in INTERVALS:
        ends = engine(function, readings, LEVELS[level])
        limits[f"{prefix}lower"], limits[f"{prefix}upper"] = ends
    return limits
