"""What is typed in a row: two results with their uncertainties, and whether they can be judged."""

from pivot_predict.workbooks.book import Book
from pivot_predict.workbooks.duplicate_check.settings import in_use
from pivot_predict.workbooks.formulas import first_of, first_said
from pivot_predict.workbooks.numerals import UNREADABLE, typed_number
from pivot_predict.workbooks.workings import Column, add_columns

ORDINALS = {1: "first", 2: "second"}
SECOND_WANTED = "Enter the second result."
_MOST_DF = 60  # where the 95% factor has fallen to 2.00
_K_ROUNDING = 1.002  # certificates print 4.303 as 4.3, and 2.365 as 2.36


def add_coverage_factors(book: Book) -> None:
    """Student's 95% factors, from one degree of freedom on."""
    add_columns(book, "Student", [Column("t95", "T.INV.2T(0.05,{entry})")], _MOST_DF)


def _in_units(u: str, result: str) -> str:
    """A U that may have been typed in % of a result."""
    share = f'IF(ISNUMBER({{{result}}}),{{{u}}}/100*ABS({{{result}}}),"")'
    return f"IF({{{u}_percent}},{share},{{{u}}})"


def _result(i: int) -> list[Column]:
    x, u, k, side = f"{{x{i}}}", f"{{u{i}}}", f"{{coverage{i}}}", f"{{x{i}_side}}"
    expanded, at_95 = f"{{expanded{i}}}", f"{{k{i}_is_95}}"
    stated = first_of(
        (f"NOT({in_use('u')})", '""'),
        (f"ISNUMBER({u})", _in_units(f"u{i}", f"x{i}")),
        (f'AND({side}<>"",{{noise{i}}}="")', "0"),  # a non-detect comes with no U
    )
    df = f"MIN({_MOST_DF},1+SUMPRODUCT(--({{t95:all}}>{_K_ROUNDING}*{k})))"
    return [
        *typed_number(f"x{i}", non_detects=True),
        *typed_number(f"u{i}", percent=True),
        *typed_number(f"k{i}"),
        Column(f"given{i}", f'OR({x}<>"",{side}<>"")'),
        Column(f"coverage{i}", f"MAX(1,IF(ISNUMBER({{k{i}}}),{{k{i}}},2))"),
        # A k such as 2.13 or 4.3 is Student's for 95% (GUM, G.3). 1, 2.58 and 3 are normal factors.
        Column(f"k{i}_is_95", f"AND({k}>=1.6,{k}<>INT({k}),ROUND({k},2)<>2.58)"),
        Column(f"expanded{i}", stated),
        Column(f"standard{i}", f'IF({expanded}="","",{expanded}/{k})'),
        Column(f"at95_{i}", f'IF({expanded}="","",IF({at_95},{expanded},2*{{standard{i}}}))'),
        Column(f"df{i}", f'IF(AND({{by_probability}},N({expanded})>0,{at_95},{k}>2),{df},"")'),
    ]


def _difference() -> list[Column]:
    """The standard uncertainty of the difference, from two U. En takes half of each U at 95%.

    A shared error cancels, so its variance leaves both (GUM, 5.2.2 and F.1.2.3).
    """
    shared = f"IF(AND({in_use('u')},ISNUMBER({{shared}})),N({_in_units('shared', 'x1')})/2,0)"
    own = "SQRT(MAX(0,{part1}^2-{common}^2)+MAX(0,{part2}^2-{common}^2))"
    # Welch and Satterthwaite's formula, cut to a whole number (GUM, G.4.1).
    terms = (f'IF({{df{i}}}="",0,({{part{i}}}/{{u_difference}})^4/{{df{i}}})' for i in ORDINALS)
    effective = f"MEDIAN(1,INT(1E-9+1/MAX(1E-6,{'+'.join(terms)})),1E+6)"
    return [
        Column("certified", "COUNT({expanded1},{expanded2})"),
        Column("students", "COUNT({df1},{df2})"),
        *(
            Column(f"part{i}", f"IF({{by_en}},N({{at95_{i}}})/2,N({{standard{i}}}))")
            for i in ORDINALS
        ),
        Column("common", shared),
        Column("u_difference", f'IF({{certified}}=2,{own},"")'),
        Column(
            "df_difference",
            first_of(
                ("{certified}=0", "{noise_df}"),
                ("AND({students}>0,N({u_difference})>0)", effective),
            ),
        ),
        Column("logged", "AND({proportional},{certified}=0)"),
    ]


# A non-detect stands for every value beyond its limit. Two results overlap if one value suits both.
_OVERLAP = """IF({x1_side}&{x2_side}="",FALSE,IF({x1_side}={x2_side},TRUE,
    IF(COUNT({x1},{x2})<2,FALSE,IF(OR({x1_side}="<",{x2_side}=">"),{x1}>={x2},{x1}<={x2}))))"""
# One below the range and one above it, with no uncertainty to bridge the gap.
_APART = """AND({x1_side}<>"",{x2_side}<>"",NOT({overlap}),COUNT({x1},{x2})=2,
    {certified}=2,N({u_difference})=0)"""


def _unreadable() -> list[tuple[str, str]]:
    cases = []
    for i, which in ORDINALS.items():
        x, k = f"{{x{i}}}", f"{{k{i}}}"
        cases += [
            (f"{x}={UNREADABLE}", f"The {which} result is not a number."),
            (f'AND({in_use("u")},{k}<>"",N({k})<1)', f"k of the {which} must be 1 or above."),
        ]
    for u, label in (("u1", "U of the first"), ("u2", "U of the second"), ("shared", "Shared U")):
        bad = f"AND({in_use('u')},OR({{{u}}}={UNREADABLE},N({{{u}}})<0))"
        cases += [(bad, f"{label} must be like 0.3 or 1%.")]
    return cases


_IMPOSSIBLE = [
    ("OR({overlap},{apart})", ""),
    (
        "AND({certified}=2,{common}>(1+1E-12)*MIN({part1},{part2}))",
        "Shared U cannot be more than either U.",
    ),
    (
        "AND({certified}=2,N({u_difference})<=1E-6*{common})",
        "Both U are 0, or wholly shared.",
    ),
    ('AND({certified}=1,{expanded2}<>"",{part2}=0)', "Put the result whose U is 0 first."),
    (
        'AND({logged},OR(AND({x1}<>"",N({x1})<=0),AND({x2}<>"",N({x2})<=0)))',
        "A limit in % needs results above 0.",
    ),
]
_MISSING = [
    ("NOT({given1})", "Enter the first result."),
    ('OR({x1}="",AND({x2}="",{given2}))', "Enter the non-detect's limit: <0.5."),
    ('AND({x2}="",{u2_percent})', SECOND_WANTED),
    ("AND({by_en},{certified}<2)", "Enter both U, or change the criterion."),
    (
        'AND({certified}=1,OR({proportional},{noise_df}<>"",{students}>0))',
        "Enter both U. An SD is a U with k = 1.",
    ),
    ("AND({common}>0,{certified}<2)", "Enter both U, or clear Shared U."),
    (
        'AND({by_probability},OR({noise1}&{standard1}="",{noise2}&{standard2}=""))',
        "Enter both U, or an SD in Settings.",
    ),
]


def entry_columns() -> list[Column]:
    """`fault` makes a pair INVALID, and `missing` says what it lacks. `ready` is neither."""
    return [
        *(column for i in ORDINALS for column in _result(i)),
        *typed_number("shared", percent=True),
        *_difference(),
        Column("in_hand", 'AND({refusal}="",OR({given1},{given2}))'),
        Column("unreadable", f'IF({{in_hand}},{first_said(*_unreadable())},"")'),
        Column("overlap", f'IF(AND({{in_hand}},{{unreadable}}=""),{_OVERLAP},FALSE)'),
        Column("apart", f'IF(AND({{in_hand}},{{unreadable}}=""),{_APART},FALSE)'),
        Column(
            "fault",
            f'IF(AND({{in_hand}},{{unreadable}}=""),{first_said(*_IMPOSSIBLE)},{{unreadable}})',
        ),
        Column("missing", f'IF({{in_hand}},{first_said(*_MISSING)},"")'),
        Column("ready", 'AND({in_hand},NOT({overlap}),NOT({apart}),{fault}&{missing}="")'),
    ]
