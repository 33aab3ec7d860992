"""What a logbook of one series gives the rules: see `workbooks/rules`."""

from pivot_predict.stats.log.entries import Kind
from pivot_predict.workbooks.book import Book
from pivot_predict.workbooks.formulas import first_of
from pivot_predict.workbooks.numerals import typed_number
from pivot_predict.workbooks.rules.order import in_force, label
from pivot_predict.workbooks.rules.sheets import add_rules
from pivot_predict.workbooks.rules.terms import entered, on_scale, word
from pivot_predict.workbooks.settings import stated_sd
from pivot_predict.workbooks.table import unused
from pivot_predict.workbooks.workings import Column, Value


def _noise_columns(sd: str, cv: str) -> list[Column]:
    """The noise of the Settings sheet, until a row states its own."""

    def latest(name: str, heading: str, own: str, setting: str) -> Column:
        formula = f"IF({{noise_typed}},{own},IF({{entry}}=1,{setting},{{{name}:above}}))"
        return Column(name, formula, None, heading, "As last stated, on any lot.")

    learns_cv = 'AND({sd}="",LOWER(TRIM({learn}))="cv")'
    return [
        Column(
            "noise_typed",
            f"OR(ISNUMBER({sd}),ISNUMBER({cv}))",
            heading="New SD",
            explanation="Whether this row states an SD or a CV.",
        ),
        latest("latest_is_cv", "Is a CV", f"ISNUMBER({cv})", f"OR(ISNUMBER({{cv}}),{learns_cv})"),
        latest("latest_sd", "Stated SD", stated_sd(sd, cv, "0"), stated_sd("{sd}", "{cv}", "0")),
        latest("latest_df", "Its df", "0", "N({df})"),
    ]


def _time_columns() -> list[Column]:
    timed = f'AND({{given_time}}<>"",{{reading_kind}}<>{word(Kind.BLANK)})'
    return [
        Column(
            "given_time",
            "IF({undated},{entry},{date_number})",
            heading="Time",
            explanation="The date or, if no row has one, the entry's No.",
        ),
        Column(
            "latest_time",
            f'IF({timed},{{given_time}},IF({{entry}}=1,"",{{latest_time:above}}))',
            heading="Latest time",
            explanation="That of the latest entry that has one.",
        ),
        Column(
            "coming_time",
            f"""IF({{entry}}=1,"",IF({timed},
            IF({{latest_time:above}}="","",2*{{given_time}}-{{latest_time:above}}),
            {{coming_time:above}}))""",
            heading="Coming time",
            explanation="One last gap further on, for a NEXT row without a date.",
        ),
    ]


def _entered_columns(drifts: bool, sd: str, cv: str) -> list[Column]:
    target = [
        *typed_number("target"),
        Column("target_typed", "ISNUMBER({target})", None, "New target", "Whether one is typed."),
        Column(
            "latest_target",
            'IF({target_typed},{target},IF({entry}=1,"",{latest_target:above}))',
            heading="Target",
            explanation="As last typed, on any lot.",
        ),
    ]
    return [
        Column(
            "entered_kind",
            first_of(
                ("{entry}<{next_row}", "{reading_kind}"), ("{entry}={next_row}", word(Kind.NEXT))
            ),
            heading="Kind",
            explanation="The same, with the NEXT row after the last reading and nothing below it.",
        ),
        Column("lot_label", label("{lot:cell}"), None, "Lot typed", "In lower case, trimmed."),
        Column(
            "lot_key",
            'IF(AND({lot_label}="",{entry}>1),{lot_key:above},"lot "&{lot_label})',
            heading="Lot",
            explanation="A blank continues the lot above.",
        ),
        *_noise_columns(sd, cv),
        *([*typed_number("date"), *_time_columns()] if drifts else target),
    ]


def _in_force_columns(drifts: bool) -> list[Column]:
    def noise(name: str, heading: str, source: str) -> Column:
        return in_force(name, "noise_typed", heading, "In force in this lot.", entered(source))

    date = "INDEX({date:column},{at}+1)"
    given, target = entered("given_time"), entered("latest_target")
    coming = f'AND({given}="",{{at}}={{next_row}})'
    return [
        noise("proportional", "Noise is a CV", "latest_is_cv"),
        noise("stated", "Stated SD", "latest_sd"),
        noise("stated_df", "Stated df", "latest_df"),
        Column(
            "knee",
            "IF(AND({proportional},{stated}>0),N({floor})/{stated},0)",
            heading="Knee",
            explanation="A CV's floor, divided by the CV.",
        ),
        Column(
            "run",
            f'IF({{westgard}},IF(ISNUMBER({date}),"day "&INT({date}),""),"")',
            heading="Run",
            explanation="For Westgard's rules, a day is a run.",
        ),
        *(
            [
                Column(
                    "time", f"IF({coming},{entered('coming_time')},{given})", None, "Time", "Days."
                )
            ]
            if drifts
            else [
                in_force("target_value", "target_typed", "Target", "In force in this lot.", target),
                Column(
                    "target_y",
                    f'IF({{target_value}}="","",IFERROR({on_scale("{target_value}")},""))',
                    heading="Target judged",
                    explanation="The target or, under a CV, its logarithm.",
                ),
            ]
        ),
    ]


def add_workings(
    book: Book, rows: int, *, drifts: bool, lazy: bool, sd: str = '""', cv: str = '""'
) -> list[Value]:
    """The rules for `rows` entries and a NEXT row. Returns the values that they need.

    `sd` and `cv` are formulas for what a row of the Entered sheet states of its own.
    """
    was = "INDEX({position:all},{previous})"
    book.names |= {
        "previous": "({at}-1)",
        "same_scale": f"""AND(INDEX({{proportional:all}},{was})={{proportional}},
            INDEX({{knee:all}},{was})={{knee}})""",
        "lower_bound": "{lower_tolerance}",
        "upper_bound": "{upper_tolerance}",
        "decimals_written": "{decimals}",
    }
    if drifts:
        book.names["target_y"] = '""'
    entered_columns = _entered_columns(drifts, sd, cv)
    add_rules(book, entered_columns, _in_force_columns(drifts), rows + 1, drifts=drifts, lazy=lazy)
    undated = [Value("undated", unused("date"))] if drifts else []
    return [Value("next_row", 'IF({refusal}="",{last}+1,0)'), *undated]
