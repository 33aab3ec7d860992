"""The workings for each pair: what was typed, what is amiss, the limits, and the verdict."""

from pivot_predict.workbooks import checks
from pivot_predict.workbooks.book import Book
from pivot_predict.workbooks.decimals import decimals_in, limit_decimals
from pivot_predict.workbooks.duplicate_check.settings import in_use
from pivot_predict.workbooks.formulas import first_of, literal
from pivot_predict.workbooks.numerals import UNREADABLE, typed_number
from pivot_predict.workbooks.settings import LEVELS
from pivot_predict.workbooks.student import normal_score
from pivot_predict.workbooks.workings import Column, Value, add_array, add_columns

ORDINALS = {1: "first", 2: "second"}
BEYOND_EN = "They differ by more than their uncertainties allow."
_VERDICT_NOTES = [
    ('{verdict}="OK"', ""),
    ("{by_en}", BEYOND_EN),
    ("{by_r}", "They differ by more than r. Repeat the measurement."),
    ('AND({by_rcv},{verdict}="WARNING")', "The change exceeds the reference change value."),
    ("{by_rcv}", "Beyond the reference change value, even at the action level."),
    ('{verdict}="WARNING"', "Outside the limits. One pair alone can be chance."),
    ("TRUE", "Outside the action limits. Check, then repeat."),
]
_REMARKS = [
    ("AND({by_en},OR({at95_1}<>{u1},{at95_2}<>{u2}))", "U was converted to k = 2."),
    ('AND({by_probability},{certified}=2,{noise2}<>"")', "Judged by U and k."),
]


def _said(*cases: tuple[str, str]) -> str:
    return first_of(*((condition, literal(text)) for condition, text in cases))


def _faults() -> list[tuple[str, str]]:
    """What makes a pair INVALID."""
    faults = []
    for i, which in ORDINALS.items():
        x, u, k = (f"{{{name}{i}}}" for name in "xuk")
        faults += [
            (f"{x}={UNREADABLE}", f"The {which} result is not a usable number. Correct it."),
            (
                f"AND({in_use('u')},OR({u}={UNREADABLE},N({u})<0))",
                f"U of the {which} result must be a number, 0 or above.",
            ),
            (
                f'AND({in_use("u")},{k}<>"",N({k})<1)',
                f"k of the {which} result must be a number, 1 or above.",
            ),
        ]
    return [
        *faults,
        (
            "AND({by_en},{certified}=2,N({u1})^2+N({u2})^2=0)",
            "Both U are 0. At most one result can be exact.",
        ),
        (
            'AND({by_probability},{u2}<>"",N({u2})^2=0)',
            "U of the second result is 0. Put an exact value first.",
        ),
        (
            'AND({logged},OR(AND({x1}<>"",N({x1})<=0),AND({x2}<>"",N({x2})<=0)))',
            "A percentage cannot describe a result of zero or less.",
        ),
    ]


_WANTS = [
    ('{x1}=""', "Enter the first result."),
    ("AND({by_en},{certified}<2)", "En needs both U. Enter them, or choose another criterion."),
    (
        'AND({by_probability},{certified}=1,OR({proportional},{noise_df}<>""))',
        "One U cannot join a CV or degrees of freedom. Enter both U.",
    ),
    (
        'AND({by_probability},OR({sigma1}="",{sigma2}=""))',
        "Enter an SD or a CV above, or both U in this row.",
    ),
]


def _typed() -> list[Column]:
    """The numbers as typed, and whether they are enough to set limits by."""
    columns = [part for i in ORDINALS for x in "xuk" for part in typed_number(f"{x}{i}")]
    for i in ORDINALS:
        u, k = f"{{u{i}}}", f"MAX(1,IF(ISNUMBER({{k{i}}}),{{k{i}}},2))"
        # En compares uncertainties at about 95%. A k such as 2.13 is Student's for that, but
        # 1, 2.58 and 3 stand for other probabilities.
        other = f"OR({k}<1.6,{k}=INT({k}),ROUND({k},2)=2.58)"
        columns += [
            Column(f"sigma{i}", f"IF(AND({{by_probability}},ISNUMBER({u})),{u}/{k},{{noise{i}}})"),
            Column(f"at95_{i}", f'IF(ISNUMBER({u}),IF({other},2*{u}/{k},{u}),"")'),
        ]
    idle = 'OR({refusal}<>"",AND({x1}="",{x2}=""))'
    return [
        *columns,
        Column("certified", f"IF({in_use('u')},COUNT({{u1}},{{u2}}),0)"),
        Column("logged", "AND({proportional},{certified}=0)"),
        Column("fault", f'IF({idle},"",{_said(*_faults())})'),
        Column("want", f'IF({idle},"",IF({{fault}}<>"",{{fault}},{_said(*_WANTS)}))'),
        Column("ready", f'IF({idle},FALSE,{{want}}="")'),
        Column("first", 'IF(AND({ready},OR({by_probability},{by_rcv})),{x1},"")'),
        Column("second", 'IF({first}="","",{x2})'),
    ]


def _predicted_by_formulas() -> list[Column]:
    """Where the second result should fall, given the first, under normal or cv noise."""

    def limit(sign: str) -> str:
        step = f"{sign}IF({{own_df}},{{warning_t}},{{warning_z}})*{{spread}}"
        return f"IF({{logged}},{{first}}*EXP({step}),{{first}}{step})"

    def beyond(level: str) -> str:
        return f"ABS({{distance}})>IF({{own_df}},{{{level}_t}},{{{level}_z}})"

    given_first = {
        "spread": "SQRT({sigma1}^2+{sigma2}^2)",
        "predicted_lower": limit("-"),
        "predicted_upper": limit("+"),
    }
    given_both = {
        "distance": "IF({logged},LN({second}/{first}),{second}-{first})/{spread}",
        "z": f"IF({{own_df}},{normal_score('{distance}', '{noise_df}')},{{distance}})",
        "predicted_verdict": first_of(
            (beyond("action"), '"ACTION"'), (beyond("warning"), '"WARNING"'), otherwise='"OK"'
        ),
    }
    return [
        Column("own_df", 'AND({noise_df}<>"",{certified}=0)'),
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


def _judged() -> list[Column]:
    """En and r are plain arithmetic, and so the same in both editions."""
    reach = first_of(
        ("{by_en}", "SQRT({at95_1}^2+{at95_2}^2)"),
        ("{logged}", "{r_share}*({x1}+N({x2}))/2"),
        otherwise="{r_fixed}",
    )

    def limit(name: str, sign: str, opposite: str) -> Column:
        relative = f"{{x1}}*(2{sign}{{r_share}})/(2{opposite}{{r_share}})"
        fixed = f"IF({{logged}},{relative},{{x1}}{sign}{{reach}})"
        return Column(name, f'IF({{reach}}="",{{predicted_{name}}},{fixed})')

    # 10.5 − 10.2 is a hair over 0.3 in binary, yet a difference equal to the limit passes.
    within = "ABS({difference})<={reach}+5E-16*(ABS({x1})+ABS({x2})+{reach})"
    verdict = first_of(
        ('{fault}<>""', '"INVALID"'),
        ('OR({difference}="",{failed})', '""'),
        ('{reach}<>""', f'IF({within},"OK","ACTION")'),
        otherwise="{predicted_verdict}",
    )
    score = first_of(
        ('OR({difference}="",{failed})', '""'),
        ("{by_en}", "{difference}/{reach}"),
        ("{by_r}", "ABS({difference})/{reach}"),
        ("{by_rcv}", "{difference}/{x1}"),
        otherwise="{z}",
    )
    note = first_of(
        ("NOT({ready})", "{want}"),
        ("{failed}", literal("Not judged: see the notice above.")),
        ('{x2}=""', literal("Enter the second result.")),
        otherwise=f'TRIM({_said(*_VERDICT_NOTES)}&" "&{_said(*_REMARKS)})',
    )
    decimals = f"MAX({decimals_in('{x1}')},{decimals_in('{x2}')})"
    return [
        Column("reach", f'IF(AND({{ready}},{{first}}=""),{reach},"")'),
        Column(
            "failed",
            """AND({first}<>"",OR(COUNT({predicted_lower},{predicted_upper})<2,
            AND({second}<>"",{predicted_verdict}="")))""",
        ),
        Column("failure", 'IF({failed},{entry},"")'),
        limit("lower", "-", "+"),
        limit("upper", "+", "-"),
        Column("difference", 'IF(AND({ready},{x2}<>""),{x2}-{x1},"")'),
        Column("verdict", verdict),
        Column("score", f'IFERROR({score},"")'),
        Column("note", note),
        Column("reading_decimals", decimals),
        Column("limit_decimals", limit_decimals()),
    ]


def add_pairs(book: Book, rows: int) -> list[Value]:
    """Add the pairs' sheets. Returns the values that go with them.

    `rcv_down` and `rcv_up` are the reference change values, and `unexplained` is why the first
    pair that could not be judged was not.
    """
    if book.edition == "addin":
        predicted, factors = _predicted_by_addin(book, rows), []
        change = "PIVOT_PREDICT(1,{noise1},{noise2},(1@{warning_level})/2)-1"
        x1, sigma1, sigma2, x2 = (
            f"INDEX({{{name}:all}},MIN({{failure:all}}))"
            for name in ("first", "sigma1", "sigma2", "second")
        )
        why = f'PIVOT_WHY("PIVOT_CHECK",{x1},{sigma1},{sigma2},IF({x2}="",{x1},{x2}))'
    else:
        predicted = _predicted_by_formulas()
        factors = [
            Value(f"{level}_{kind}", f'IFERROR({checks.factor(f"{{{level}_level}}", df)},"")')
            for level in LEVELS
            for kind, df in (("z", '""'), ("t", "{noise_df}"))
        ]
        change = "EXP(@{warning_z}*SQRT({noise1}^2+{noise2}^2))-1"
        why = literal("Its numbers are too large or too small to calculate with.")
    add_columns(book, "Workings", [*_typed(), *predicted, *_judged()], rows)
    unexplained = f'"No. "&MIN({{failure:all}})&" is not judged. "&IFERROR({why},"")'
    return [
        *factors,
        *(
            Value(name, f'IF({{by_rcv}},IFERROR({change.replace("@", sign)},""),"")')
            for name, sign in (("rcv_down", "-"), ("rcv_up", "+"))
        ),
        Value("unexplained", f'IF(COUNT({{failure:all}})=0,"",{unexplained})'),
    ]
