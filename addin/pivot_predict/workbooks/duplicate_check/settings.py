"""The criteria, the settings above the pairs, and which criterion uses which."""

from collections.abc import Mapping
from dataclasses import dataclass

from pivot_predict.workbooks import checks, styles
from pivot_predict.workbooks.formulas import first_of
from pivot_predict.workbooks.inputs import CV, Input, choice, number_rule
from pivot_predict.workbooks.settings import ACTION, WARNING, noise_text, stated_sd
from pivot_predict.workbooks.student import log_variance
from pivot_predict.workbooks.templates import Edition
from pivot_predict.workbooks.workings import Value

R_FACTOR = 2.8  # ISO 5725-6's rounding of 1.96·√2


@dataclass(frozen=True)
class Criterion:
    """Formulas ask for it as `{by_<key>}`. `uses` names its settings, and "u" the U and k."""

    label: str
    uses: tuple[str, ...]
    score_format: str
    rule: str


_NOISE = ("sd1", "sd2", "cv1", "cv2")
CRITERIA: Mapping[str, Criterion] = {
    "probability": Criterion(
        "probability",
        ("u", *_NOISE, "df", "warning", "action"),
        '"z = "0.00;"z = "-0.00',
        "How unusual is the difference, given the noise? Enter an SD or a CV below, or each "
        "result's U and k in its row.",
    ),
    "r": Criterion(
        "repeatability limit",
        ("sd1", "cv1", "r", "r_percent"),
        '0.00" × r"',
        f"OK if two repeats differ by no more than r. Enter the method's r below, or else its "
        f"repeatability SD or CV, and r is {R_FACTOR} times that.",
    ),
    "en": Criterion(
        "En",
        ("u",),
        '"En = "0.00;"En = "-0.00',
        "En = difference / √(U₁² + U₂²), and OK from −1 to 1. Enter each result with the expanded "
        "uncertainty U and the coverage factor k from its certificate.",
    ),
    "rcv": Criterion(
        "reference change value",
        ("cv1", "cv2", "cvi", "warning", "action"),
        "+0.0%;-0.0%;0.0%",
        "Has a patient's result changed by more than analysis and biology explain? Enter the "
        "analytical CV and the within-subject CV below, and the earlier result first.",
    ),
}


def inputs(edition: Edition) -> dict[str, Input]:
    sd = checks.SD_RULES[edition]
    share = number_rule("AND(@>0,@<2)", "above 0% and under 200%, such as 10%")
    listed = [
        Input(
            "criterion",
            "Criterion",
            rule=choice(*(each.label for each in CRITERIA.values())),
            style={"bold": True, "font_size": 12},
        ),
        Input("sd1", "The first SD", rule=sd, style={"shrink": True}),
        Input("sd2", "The second SD", rule=sd, style={"shrink": True}),
        Input("cv1", "The first CV", rule=CV, style=styles.PERCENT),
        Input("cv2", "The second CV", rule=CV, style=styles.PERCENT),
        checks.DEGREES,
        Input("cvi", "Within-subject CV", rule=CV, style=styles.PERCENT),
        Input("r", "Repeatability limit r", rule=checks.WIDTH),
        Input("r_percent", "r in % of the pair's mean", rule=share, style=styles.PERCENT),
        WARNING,
        ACTION,
    ]
    return {each.name: each for each in listed}


def in_use(name: str) -> str:
    """Whether the chosen criterion uses this setting."""
    users = (f"{{by_{key}}}" for key, each in CRITERIA.items() if name in each.uses)
    return f"OR({','.join(users)})"


_R_FROM_NOISE = '{by_r},{r}&{r_percent}=""'
_CONFLICTS = [
    (
        f"""OR(AND({{by_probability}},{{sd1}}&{{sd2}}<>"",{{cv1}}&{{cv2}}<>""),
        AND({_R_FROM_NOISE},{{sd1}}<>"",{{cv1}}<>""))""",
        "Both an SD and a CV are entered. Keep one, and delete the other.",
    ),
    (
        'AND({by_probability},{df}<>"",OR(COUNT({sd1},{cv1})=0,{sd2}&{cv2}<>""))',
        "Degrees of freedom go with one SD or CV, entered as a number under First result, that "
        "serves both results. Enter it so, or delete the degrees of freedom.",
    ),
    (
        'AND({by_r},{r}<>"",{r_percent}<>"")',
        "r is entered both as a number and in %. Keep one, and delete the other.",
    ),
    (
        f"AND({_R_FROM_NOISE},COUNT({{sd1}},{{cv1}})=0)",
        "Enter the repeatability limit r, or the repeatability SD or CV as a number under First "
        "result.",
    ),
    (
        f"AND({_R_FROM_NOISE},{R_FACTOR}*N({{cv1}})>=2)",
        "With this CV, r is over 200% of the mean, and no pair could fail. Choose probability.",
    ),
    (
        "AND({by_rcv},COUNT({cv1},{cvi})<2)",
        "Enter the analytical CV under First result, and the within-subject CV.",
    ),
]


def _noise(edition: Edition, sd: str, cv: str) -> str:
    """One result's noise: as the PIVOT_ functions take it, or as an SD on its normal scale."""
    if edition == "addin":
        serial = f'PIVOT_NOISE("cv",{cv})&" + "&PIVOT_NOISE("cv",{{cvi}})'
        alone = noise_text(sd, cv, "df")
    else:
        serial = f"SQRT({log_variance(cv)}+{log_variance('{cvi}')})"
        alone = stated_sd(sd, cv, '""')
    return f'IF({{by_rcv}},IF({cv}="","",{serial}),IF({{by_probability}},{alone},""))'


def values(edition: Edition) -> list[Value]:
    """What the settings come to. None is an error, whatever was typed."""
    default = next(iter(CRITERIA.values())).label
    chosen = f'IF(TRIM({{criterion}})="","{default}",LOWER(TRIM({{criterion}})))'
    usable = {
        "noise1": _noise(edition, "{sd1}", "{cv1}"),
        "other_noise": _noise(edition, "{sd2}", "{cv2}"),
        "noise2": 'IF({other_noise}="",{noise1},{other_noise})',
        "noise_df": 'IF(AND({by_probability},{df}<>""),{df},"")',
        "r_fixed": first_of(
            ('{r}<>""', "{r}"), ('AND({r_percent}="",ISNUMBER({sd1}))', f"{R_FACTOR}*{{sd1}}")
        ),
        "r_share": f'IF({{r_fixed}}<>"","",IF({{r_percent}}<>"",{{r_percent}},{R_FACTOR}*{{cv1}}))',
    }
    proportional = first_of(
        ('OR({refusal}<>"",{by_en})', "FALSE"),
        ("{by_r}", '{r_fixed}=""'),
        otherwise="COUNT({cv1},{cv2})>0",
    )
    return [
        *(Value(f"by_{key}", f'{chosen}="{each.label.lower()}"') for key, each in CRITERIA.items()),
        *checks.settings_values(edition, list(inputs(edition).values()), *_CONFLICTS),
        *(Value(name, f'IF({{refusal}}="",IFERROR({x},""),"")') for name, x in usable.items()),
        Value("proportional", proportional),
    ]
