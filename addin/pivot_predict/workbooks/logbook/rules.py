"""The formulas edition: the log's rules as columns. The tests hold them equal to PIVOT_LOG."""

from pivot_predict.stats.log.entries import Kind
from pivot_predict.stats.log.run_rules import ALLOWANCE, CLIP, SLACK, THRESHOLD, Signal
from pivot_predict.stats.log.settings import CENSORED_COUNT, CENSORED_PERCENT, MATURE, YOUNG
from pivot_predict.workbooks.formulas import first_of, literal, sentence
from pivot_predict.workbooks.inputs import chosen, given
from pivot_predict.workbooks.logbook.entries import holds, in_use, off_scale, slope
from pivot_predict.workbooks.numerals import UNREADABLE, trimmed
from pivot_predict.workbooks.student import normal_score, t_factor
from pivot_predict.workbooks.workings import Column, Value

TERMS = {
    "anew": "{fresh}+{restart:above}",
    "df_used": "{learned_df}+N({df})",
    "withheld": f"""IF({{bounds}}<{CENSORED_COUNT},FALSE,
        AND(100*{{bounds}}>{CENSORED_PERCENT}*({{bounds}}+{{numbers}}),NOT({{fixed}})))""",
    "differs": f"IF(AND({{sd_used}}=0,{{count}}>={YOUNG}),{{residual}}<>0,FALSE)",
    "far_bound": f"""IF({holds(Kind.BELOW)},IF({{action_lower}}="",FALSE,{{x}}<={{action_lower}}),
        IF({holds(Kind.ABOVE)},IF({{action_upper}}="",FALSE,{{x}}>={{action_upper}}),FALSE))""",
    "is_open": "IF({closed},FALSE,{count}<{fullest})",
    "acted": 'AND({verdict}="ACTION",{z}<>"")',
}
_NOT_A = "{field} of No. {entry} is not {wanted}. Correct or clear it."
_FAILED = "The formulas cannot calculate with these entries. Look for a number far out of range."


def _watched(signed: str) -> str:
    return f"IF({{one_side}},{{one_side}}*{signed},ABS({signed}))"


def rule_values() -> list[Value]:
    values = [
        Value("one_side", f"IF({chosen('side', 'upper')},1,IF({chosen('side', 'lower')},-1,0))"),
        Value("known", "AND({stated}>0,NOT(ISNUMBER({df})))"),
        Value("westgard", chosen("rules", "westgard")),
        Value("cusum", f"NOT(OR({{westgard}},{chosen('rules', 'none')}))"),
        Value("carries", chosen("carry_sd", "yes")),
        Value(
            "failure",
            first_of(
                ('{refusal}<>""', "{refusal}"),
                ("ISERROR(INDEX({note:all},{next_row}))", literal(_FAILED)),
            ),
        ),
    ]
    for name in ("warning", "action"):
        values.append(Value(f"{name}_tail", f"(1-{{{name}_level}})/IF({{one_side}},1,2)"))
        values.append(Value(f"{name}_z", f"-NORM.S.INV({{{name}_tail}})"))
    return values


def _faults(drifts: bool) -> dict[str, tuple[str, str, str]]:
    """By name: the rows with a fault, its column, and what that column takes."""
    faults = {
        "bad_lot": ("ISERROR({lot:typed})", "The lot", "a label"),
        "bad_reason": ("ISERROR({exclusion:typed})", "The reason to exclude", "text"),
    }
    if drifts:
        unread = f"{{date:all}}={UNREADABLE}"
        return faults | {"bad_date": (unread, "The date", "a date or a number")}
    unread = f'({{target:all}}={UNREADABLE})+({{target:all}}<>"")*({{aim:all}}="")>0'
    return faults | {"bad_target": (unread, "The target", "a number (above 0, with a CV)")}


def fault_values(drifts: bool) -> list[Value]:
    return [
        Value(name, f"IFERROR(MATCH(1,--({rows}),0),0)", array=True)
        for name, (rows, _, _) in _faults(drifts).items()
    ]


def conflicts(drifts: bool) -> list[tuple[str, str]]:
    """What the add-in would refuse: (condition, formula for the sentence)."""
    least = f"({1 + drifts}+({{stated}}=0))"
    short = "Freeze after is too small: these limits take at least {least} readings. 20 is usual."
    refused = [(f"{{fullest}}<{least}", sentence(short, least=least))]
    for name, (_, field, wanted) in _faults(drifts).items():
        said = sentence(_NOT_A, field=literal(field), entry=f"{{{name}}}", wanted=literal(wanted))
        refused.append((f"{{{name}}}>0", said))
    if not drifts:
        needs = {
            "COUNT({aim:all})=0": "a target, in the Target column of the Log sheet.",
            "NOT({known})": "an SD or a CV that is known: one with no degrees of freedom.",
        }
        for lacking, wanted in needs.items():
            said = literal(f"Uncertainty of the target is filled in, but it needs {wanted}")
            refused.append((f"AND({given('target_sigma')},{lacking})", said))
    return refused


def _lots() -> list[Column]:
    label = f'IFERROR(LOWER({trimmed("{lot:cell}")}),"")'

    def earlier(name: str, *kinds: Kind) -> Column:
        return Column(name, f"IF({{fresh}},0,{{{name}:above}}+{holds(*kinds, row=':above')})", 0)

    def carried(name: str, ended: str) -> Column:
        added = f"IF(AND({{carries}},NOT({{restart:above}})),{ended},0)"
        return Column(name, f"IF({{fresh}},{{{name}:above}}+{added},{{{name}:above}})", 0)

    return [
        Column("lot", f'IF({label}="",{{lot:above}}&"",{label})'),
        Column("fresh", "OR({entry}=1,NOT(EXACT({lot},{lot:above})))"),
        Column("lot_start", "IF({fresh},{entry},{lot_start:above})"),
        *in_use(
            earlier("numbers", Kind.NUMBER),
            earlier("bounds", Kind.BELOW, Kind.ABOVE),
            carried("carried_squares", "{squares:above}"),
            carried("carried_df", "{own_df}"),
        ),
    ]


def _limits() -> list[Column]:
    """The t factors are a table by degrees of freedom, since T.INV is slow."""
    squares = "IF({count},{squares:above},0)+{carried_squares}+N({df})*{stated}^2"
    sd = f"IF({{known}},{{stated}},SQRT(({squares})/{{df_used}}))"
    floor = f"{{step}}/SQRT(6)*{slope('{anchor}')}"
    columns = in_use(
        Column("count", "IF({anew},0,{count:above}+{joins:above})", 0),
        Column("learned_df", "IF({count},{own_df},0)+{carried_df}"),
        Column(
            "sd_used",
            f"""IF(AND({{kind}}>{Kind.BLANK:d},{{fitted}},OR({{known}},{{df_used}}>0),
            NOT({{withheld}})),MAX({sd},{floor}),"")""",
        ),
    )
    columns += [
        Column("centre", 'IF(N({sd_used}),{centre_of_sd},"")'),
        Column("spread", 'IF({centre}="","",{sd_used}*SQRT(1+{doubt}))'),
        Column("expected", f'IF({{centre}}="","",{off_scale("{centre}")})'),
    ]
    for level, prefix in (("warning", ""), ("action", "action_")):
        df = "({entry}-1+N({df}))"
        factor = f'IF({{known}},{{{level}_z}},IF({df}>0,{t_factor(f"{{{level}_tail}}", df)},""))'
        columns.append(Column(f"{level}_t", factor))
        for name, sign, other in (("lower", "-", 1), ("upper", "+", -1)):
            limit = f"({{centre}}{sign}INDEX({{{level}_t:all}},{{learned_df}}+1)*{{spread}})"
            shown = f'IF({{one_side}}={other},"",IFERROR({off_scale(limit)},""))'
            columns.append(Column(prefix + name, f'IF({{centre}}="","",{shown})'))
    return columns


def _run_rules() -> list[Column]:
    """Westgard keeps the signed length of the run beyond 0, 1 and 2 SD.

    CUSUM keeps its high and low sums in the first two of those columns: every column adds to the
    time that each entry takes.
    """

    def cusum(name: str, sign: int) -> str:
        before = f"IF({{anew}}+{{signal:above}},0,{{{name}:above}})"
        clipped = f"IF(ABS({{z}})<{CLIP},{{z}},SIGN({{z}})*{CLIP})"
        after = f"MAX(0,{before}{'+' if sign > 0 else '-'}{clipped}-{ALLOWANCE})"
        return f'IF(AND({{cusum}},{{one_side}}<>{-sign}),IF({{z}}="",{before},{after}),0)'

    def run(beyond: int, otherwise: str) -> Column:
        before = f"IF({{anew}},0,{{run_{beyond}:above}})"
        side = f"SIGN({{z}})*(ABS({{z}})>{beyond}+{SLACK:G})"
        after = f'IF({{z}}="",{before},{side}+IF({side}*{before}>0,{before},0))'
        return Column(f"run_{beyond}", f"IF({{westgard}},{after},{otherwise})", 0)

    westgard = {
        Signal.WESTGARD_2_2S: f"{_watched('{run_2}')}>=2",
        Signal.WESTGARD_R_4S: "AND({one_side}=0,NOT({anew}),{run_2}*{run_2:above}<0)",
        Signal.WESTGARD_4_1S: f"{_watched('{run_1}')}>=4",
        Signal.WESTGARD_10_X: f"{_watched('{run_0}')}>=10",
    }
    signal = first_of(
        ('{z}=""', "0"),
        ("{westgard}", "+".join(f"{flag:d}*({test})" for flag, test in westgard.items())),
        (f"{{run_0}}>{THRESHOLD}+{SLACK:G}", f"{Signal.CUSUM_HIGH:d}"),
        (f"{{run_1}}>{THRESHOLD}+{SLACK:G}", f"{Signal.CUSUM_LOW:d}"),
        otherwise="0",
    )
    runs = run(0, cusum("run_0", 1)), run(1, cusum("run_1", -1)), run(2, "0")
    return in_use(*runs, Column("signal", signal, 0))


def _verdicts(drifts: bool) -> list[Column]:
    t = "({error}/{spread})"
    stays = "IF({fresh},0,{closed:above})"
    closed = f"IF({{signal}},IF({{count}}>={MATURE},1,{stays}),{stays})"
    scored = first_of(
        (f"{_watched('{z}')}>{{action_z}}+{SLACK:G}", '"ACTION"'),
        ("{signal}", '"SHIFT"'),
        (f"{_watched('{z}')}>{{warning_z}}+{SLACK:G}", '"WARNING"'),
        otherwise='"OK"',
    )
    verdict = first_of(
        ("ISNUMBER({z})", scored),
        (holds(Kind.NUMBER), 'IF({differs},"WARNING","LEARNING")'),
        (holds(Kind.BLANK), '""'),
        (holds(Kind.NEXT), '"NEXT"'),
        (holds(Kind.EXCLUDED), '"EXCLUDED"'),
        (f"{{kind}}>={Kind.TEXT:d}", '"INVALID"'),
        ("{far_bound}", '"ACTION"'),
        otherwise='"CENSORED"',
    )
    score = f"IF({{known}},{t},{normal_score(t, '{df_used}')})"
    joins = 'IF({z}="",{verdict}="LEARNING",{verdict}<>"ACTION")'
    restart = "IF({joins},{outlier},AND({acted},{is_open},NOT({fixed})))"
    return [
        Column("z", f'IF({{y}}="","",IF({{centre}}="","",{score}))'),
        *in_use(
            Column("verdict", verdict),
            Column("closed", "0" if drifts else closed, 0),
            Column("joins", f"IF({{is_open}},--{joins},0)", 0),
            Column("restart", f"IF({{count}}>={YOUNG},0,--{restart})", 0),
        ),
    ]


def rule_columns(drifts: bool) -> list[Column]:
    return [*_lots(), *_limits(), *_run_rules(), *_verdicts(drifts)]
