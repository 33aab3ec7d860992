"""Each pair's limits, verdict and note. A non-detect is judged at its limit."""

from pivot_predict.workbooks import checks
from pivot_predict.workbooks.book import Book
from pivot_predict.workbooks.decimals import decimals_in, limit_decimals
from pivot_predict.workbooks.duplicate_check.entries import (
    ORDINALS,
    SECOND_WANTED,
    add_coverage_factors,
    entry_columns,
)
from pivot_predict.workbooks.formulas import as_argument, first_of, first_said, literal
from pivot_predict.workbooks.numerals import trimmed
from pivot_predict.workbooks.settings import LEVELS, numeral
from pivot_predict.workbooks.student import normal_score
from pivot_predict.workbooks.workings import Column, Value, add_array, add_columns

BEYOND_EN = "They differ by more than their U allow."
_VERDICT_NOTES = [
    ('AND({verdict}="OK",{x1_side}&{x2_side}<>"")', "Judged at the non-detect's limit."),
    ('AND({verdict}="OK",{students}>0)', "k is taken as Student's t for 95%."),
    (
        'AND({verdict}="OK",{by_en},OR({at95_1}<>{expanded1},{at95_2}<>{expanded2}))',
        "U was converted to k = 2.",
    ),
    ('AND({verdict}="OK",{certified}=2,{noise2}<>"")', "Judged by U and k, not by Settings."),
    ('{verdict}="OK"', ""),
    (
        "AND({by_en},OR({at95_1}<>{expanded1},{at95_2}<>{expanded2}))",
        "Too far apart, with each U at k = 2.",
    ),
    ("{by_en}", BEYOND_EN),
    ("{by_r}", "Too far apart. Repeat the measurement."),
    ('AND({by_rcv},{verdict}="WARNING")', "Beyond the reference change value."),
    ("{by_rcv}", "Far beyond the reference change value."),
    ('{verdict}="WARNING"', "Outside the limits. Once can be chance."),
    ("TRUE", "Outside the action limits. Check, repeat."),
]


def _prediction_inputs(edition: str) -> list[Column]:
    """Two U give the difference's uncertainty at once, so each result gets half its variance."""
    half = "{u_difference}/SQRT(2)"
    if edition == "addin":
        estimated = f'"normal("&{numeral(half)}&", df="&{{df_difference}}&")"'
        half = f'IF({{df_difference}}="",{half},{estimated})'
    sigmas = {
        f"sigma{i}": first_of(
            ("{certified}=2", half),
            (f'{{standard{i}}}<>""', f"{{standard{i}}}"),
            otherwise=f"{{noise{i}}}",
        )
        for i in ORDINALS
    }
    return [
        Column("first", 'IF(AND({ready},OR({by_probability},{by_rcv})),{x1},"")'),
        *(Column(k, f'IF({{first}}="","",{x})') for k, x in {"second": "{x2}", **sigmas}.items()),
    ]


def _predicted_by_formulas() -> list[Column]:
    """Where the second result should fall, given the first, under normal or cv noise."""

    def limit(sign: str) -> str:
        step = f"{sign}{{warning_factor}}*{{spread}}"
        return f"IF({{logged}},{{first}}*EXP({step}),{{first}}{step})"

    given_first = {
        "spread": "SQRT({sigma1}^2+{sigma2}^2)",
        **{f"{x}_factor": checks.factor(f"{{{x}_level}}", "{df_difference}") for x in LEVELS},
        "predicted_lower": limit("-"),
        "predicted_upper": limit("+"),
    }
    given_both = {
        "t": "IF({logged},LN({second}/{first}),{second}-{first})/{spread}",
        "z": f'IF({{df_difference}}="",{{t}},{normal_score("{t}", "{df_difference}")})',
        "predicted_verdict": first_said(
            ("ABS({t})>{action_factor}", "ACTION"),
            ("ABS({t})>{warning_factor}", "WARNING"),
            ("TRUE", "OK"),
        ),
    }
    return [
        *(Column(name, f'IF({{first}}="","",IFERROR({x},""))') for name, x in given_first.items()),
        *(Column(name, f'IF({{second}}="","",IFERROR({x},""))') for name, x in given_both.items()),
    ]


def _predicted_by_addin(book: Book, rows: int) -> list[Column]:
    """The same columns, from one call of each function on all the pairs."""
    given = "{first:all},{sigma1:all},{sigma2:all}"
    calls = {
        "Limits": (
            ["predicted_lower", "predicted_upper"],
            f"PIVOT_INTERVAL({given},{{warning_level}})",
        ),
        "Scores": (["z"], f"PIVOT_Z({given},{{second:all}})"),
        "Verdicts": (
            ["predicted_verdict"],
            # LibreOffice cannot compare an add-in's text until it has been through a formula.
            f'PIVOT_CHECK({given},{{second:all}},{{warning_level}},{{action_level}})&""',
        ),
    }
    columns = []
    for sheet, (names, call) in calls.items():
        add_array(book, sheet, [f"addin_{name}" for name in names], f'IFERROR({call},"")', rows)
        columns += [
            Column(name, f'IF({{first}}="","",INDEX({{addin_{name}:all}},{{entry}}))')
            for name in names
        ]
    return columns


def _limits() -> list[Column]:
    """`allowed` is the largest difference that passes En or r, the same in both editions."""
    by_r = "MAX(N({r_fixed}),N({r_share})*ABS({x1}+N({x2}))/2)"
    # The second results that differ from the first by r, or by a share of the mean of the two.
    ends = """{x1}-N({r_fixed}),{x1}+N({r_fixed}),
        {x1}*(2-N({r_share}))/(2+N({r_share})),{x1}*(2+N({r_share}))/(2-N({r_share}))"""
    columns = [
        Column(
            "allowed",
            first_of(("NOT({ready})", '""'), ("{by_en}", "2*{u_difference}"), ("{by_r}", by_r)),
        )
    ]
    for name, sign, extreme, side in (("lower", "-", "MIN", "<"), ("upper", "+", "MAX", ">")):
        limit = first_of(
            ('{allowed}=""', f"{{predicted_{name}}}"),
            ("{by_en}", f"{{x1}}{sign}{{allowed}}"),
            otherwise=f"{extreme}({ends})",
        )
        columns += [
            Column(f"{name}_limit", limit),
            Column(name, f'IF({{x1_side}}="{side}","",{{{name}_limit}})'),
        ]
    return columns


def _judged() -> list[Column]:
    # 10.5 − 10.2 is a hair over 0.3 in binary, yet a difference equal to the limit passes.
    within = "ABS({difference})<={allowed}+5E-16*(ABS({x1})+ABS({x2})+{allowed})"
    verdict = first_of(
        ('{fault}<>""', '"INVALID"'),
        ("{overlap}", '"OK"'),
        ("{apart}", '"ACTION"'),
        ('OR({difference}="",{failed})', '""'),
        ('{allowed}<>""', f'IF({within},"OK","ACTION")'),
        otherwise="{predicted_verdict}",
    )
    score = first_of(
        ('OR({difference}="",{failed})', '""'),
        ("{by_en}", "{difference}/{allowed}"),
        ("{by_r}", "ABS({difference})/{allowed}"),
        ("{by_rcv}", "{difference}/{x1}"),
        otherwise="{z}",
    )
    overlap_note = first_said(
        ("{x1_side}={x2_side}", "Both are non-detects."),
        ("TRUE", "The non-detect fits the other result."),
    )
    note = first_of(
        ('{fault}<>""', "{fault}"),
        ("{overlap}", overlap_note),
        ("{apart}", literal("One is below the range, one above it.")),
        ("NOT({ready})", "{missing}"),
        ("{failed}", literal("Not judged: see the notice above.")),
        ('{x2}=""', literal(SECOND_WANTED)),
        otherwise="{verdict_note}",
    )
    unanswered = f'IFERROR({trimmed("{action_taken:cell}")}="",TRUE)'
    return [
        Column(  # in LibreOffice, a verdict's error comes as text
            "failed",
            """AND({first}<>"",OR(COUNT({predicted_lower},{predicted_upper})<2,
            AND({second}<>"",OR({predicted_verdict}="",LEFT({predicted_verdict})="#"))))""",
        ),
        Column("failure", 'IF({failed},{entry},"")'),
        Column("difference", 'IF(AND({ready},{x2}<>""),{x2}-{x1},"")'),
        Column("verdict", verdict),
        Column("score", f'IFERROR({score},"")'),
        Column("verdict_note", f'IF({{score}}="","",{first_said(*_VERDICT_NOTES)})'),
        Column("note", note),
        Column("open", f'IF({{verdict}}="ACTION",IF({unanswered},{{entry}},""),"")'),
        Column("reading_decimals", f"MAX({decimals_in('{x1}')},{decimals_in('{x2}')})"),
        Column("limit_decimals", limit_decimals("({upper_limit}-{lower_limit})/2")),
    ]


def add_pairs(book: Book, rows: int) -> list[Value]:
    """Add the pairs' sheets. Returns the values that go with them.

    `rcv_down` and `rcv_up` are the reference change values, and `unexplained` is why the first
    pair that could not be judged was not.
    """
    if book.edition == "addin":
        predicted = _predicted_by_addin(book, rows)
        change = "PIVOT_PREDICT(1,{noise1},{noise2},(1@{warning_level})/2)-1"
        x1, sigma1, sigma2, x2 = (
            f"INDEX({{{name}:all}},MIN({{failure:all}}))"
            for name in ("first", "sigma1", "sigma2", "second")
        )
        x1, sigma1, x2 = map(as_argument, (x1, sigma1, x2))
        why = f'PIVOT_WHY("PIVOT_CHECK",{x1},{sigma1},{sigma2},IF({x2}="",{x1},{x2}))'
    else:
        predicted = _predicted_by_formulas()
        change = "EXP(NORM.S.INV((1@{warning_level})/2)*SQRT({noise1}^2+{noise2}^2))-1"
        why = literal("Its numbers are too large or too small to calculate with.")
    add_coverage_factors(book)
    columns = [*entry_columns(), *_prediction_inputs(book.edition), *predicted]
    add_columns(book, "Workings", [*columns, *_limits(), *_judged()], rows)
    unexplained = f'"No. "&MIN({{failure:all}})&" is not judged. "&IFERROR({why},"")'
    return [
        *(
            Value(name, f'IF({{by_rcv}},IFERROR({change.replace("@", sign)},""),"")')
            for name, sign in (("rcv_down", "-"), ("rcv_up", "+"))
        ),
        Value("unexplained", f'IF(COUNT({{failure:all}})=0,"",{unexplained})'),
    ]
