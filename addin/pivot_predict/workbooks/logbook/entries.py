"""What a logbook of one series gives the rules: see `workbooks/rules`."""

from collections.abc import Collection

from pivot_predict.logs.reading import NONE
from pivot_predict.stats.log.entries import Kind
from pivot_predict.stats.log.rows import LONGEST_PAUSE
from pivot_predict.workbooks.book import Book
from pivot_predict.workbooks.formulas import first_of
from pivot_predict.workbooks.logbook.columns import HEADINGS, PER_ROW
from pivot_predict.workbooks.logbook.contents import USUAL_K
from pivot_predict.workbooks.numerals import typed_number
from pivot_predict.workbooks.rules.order import in_force, label
from pivot_predict.workbooks.rules.sheets import add_rules
from pivot_predict.workbooks.rules.terms import entered, on_scale, word
from pivot_predict.workbooks.settings import stated_sd
from pivot_predict.workbooks.workings import Column

# For each typed column in which a blank continues: its value in force, and the setting it outranks.
CONTINUED = {
    "target": ("target_value", '""'),
    PER_ROW["lower_tolerance"]: ("lower_bound", "{lower_tolerance}"),
    PER_ROW["upper_tolerance"]: ("upper_bound", "{upper_tolerance}"),
    PER_ROW["decimals"]: ("decimals_written", "{decimals}"),
}
ROW_CV = "{row_cv:cell}"


def row_sd(drifts: bool) -> Column:
    sd, expanded, k = "{sigma:cell}", "{expanded:cell}", "{coverage:cell}"
    certificate = f"ISNUMBER({expanded})", f"{expanded}/IF(IFERROR(N({k}),0)>0,{k},{USUAL_K:g})"
    formula = first_of(*[certificate] * drifts, (f"ISNUMBER({sd})", sd))
    return Column("row_sd", formula, None, "New SD", "As typed, or a certificate's U / k.")


def _noise_columns(drifts: bool) -> list[Column]:
    """The noise of the Settings sheet, until a row states its own."""

    def latest(name: str, heading: str, own: str, setting: str) -> Column:
        formula = f"IF({{noise_typed}},{own},IF({{entry}}=1,{setting},{{{name}:above}}))"
        return Column(name, formula, None, heading, "As last stated, on any lot.")

    is_cv = 'OR(ISNUMBER({cv}),AND({sd}="",LOWER(TRIM({learn}))="cv"))'
    stated = stated_sd("{row_sd}", ROW_CV, "0"), stated_sd("{sd}", "{cv}", "0")
    return [
        row_sd(drifts),
        Column(
            "noise_typed",
            f"OR(ISNUMBER({{row_sd}}),ISNUMBER({ROW_CV}))",
            heading="States an SD",
            explanation="Whether this row states an SD or a CV.",
        ),
        latest("latest_is_cv", "Is a CV", f"ISNUMBER({ROW_CV})", is_cv),
        latest("latest_sd", "Stated SD", *stated),
        latest("latest_df", "Its df", "0", "N({df})"),
    ]


def time_columns() -> list[Column]:
    timed = f'AND({{given_time}}<>"",{{reading_kind}}<>{word(Kind.BLANK)})'
    return [
        *typed_number("date"),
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


def lot_columns() -> list[Column]:
    return [
        Column("lot_label", label("{lot:cell}"), None, "Lot typed", "In lower case, trimmed."),
        Column(
            "lot_key",
            'IF(AND({lot_label}="",{entry}>1),{lot_key:above},"lot "&{lot_label})',
            heading="Lot",
            explanation="A blank continues the lot above.",
        ),
    ]


def continued_columns(name: str) -> list[Column]:
    """One of CONTINUED, as it was last typed."""
    own, setting = f"{{{name}}}", CONTINUED[name][1]
    return [
        *typed_number(name),
        Column(
            f"{name}_typed",
            f'OR(ISNUMBER({own}),{{{name}_text}}="{NONE}")',
            heading=f"{HEADINGS[name]} typed",
            explanation=f"Whether this row has one, or the word {NONE}.",
        ),
        Column(
            f"latest_{name}",
            first_of(
                (f"ISNUMBER({own})", own),
                (f"OR({{{name}_typed}},{{entry}}=1)", setting),
                otherwise=f"{{latest_{name}:above}}",
            ),
            heading=HEADINGS[name],
            explanation="As last typed, on any lot.",
        ),
    ]


def _run_columns() -> list[Column]:
    date = "{date:cell}"
    goes_on = f"""IFERROR(AND({{run_label}}<>"",{{run_label}}={{run_label:above}},
        ABS({{run_time}}-{{run_time:above}})<{LONGEST_PAUSE}),FALSE)"""
    return [
        Column("run_label", label("{run:cell}"), None, "Run typed", "In lower case, trimmed."),
        Column("run_time", f'IF(ISNUMBER({date}),{date},"")', None, "Its time", "Days."),
        Column(
            "run_key",
            f"""IF({goes_on},{{run_key:above}},IF({{run_label}}&{{run_time}}="","",
            "run "&{{run_label}}&" on "&INT(N({{run_time}}))))""",
            heading="Run",
            explanation="A label on one day, or else a day. A run may go on past midnight.",
        ),
    ]


def _in_force_columns(drifts: bool, names: Collection[str]) -> list[Column]:
    def of_lot(name: str, typed: str, heading: str, source: str) -> Column:
        return in_force(name, typed, heading, "In force in this lot.", entered(source))

    date, given = "INDEX({date:column},{at}+1)", entered("given_time")
    run = entered("run_key") if "run" in names else f'IF(ISNUMBER({date}),"day "&INT({date}),"")'
    time = f'IF(AND({given}="",{{at}}={{next_row}}),{entered("coming_time")},{given})'
    target = f'IF({{target_value}}="","",IFERROR({on_scale("{target_value}")},""))'
    return [
        of_lot("proportional", "noise_typed", "Is a CV", "latest_is_cv"),
        of_lot("stated", "noise_typed", "Stated SD", "latest_sd"),
        of_lot("stated_df", "noise_typed", "Stated df", "latest_df"),
        Column(
            "knee",
            "IF(AND({proportional},{stated}>0),N({floor})/{stated},0)",
            heading="Knee",
            explanation="A CV's floor, divided by the CV.",
        ),
        Column("run", f'IF({{westgard}},{run},"")', None, "Run", "For Westgard's rules."),
        *(
            of_lot(value, f"{name}_typed", HEADINGS[name], f"latest_{name}")
            for name, (value, _) in CONTINUED.items()
            if name in names
        ),
        Column("time", time, None, "Time", "Days.")
        if drifts
        else Column("target_y", target, None, "Target judged", "Under a CV, its logarithm."),
    ]


def add_workings(book: Book, rows: int, names: Collection[str], drifts: bool, lazy: bool) -> None:
    """The rules for `rows` entries and a NEXT row. `names` are those of the table's columns."""
    was = "INDEX({position:all},{previous})"
    book.names |= {
        "previous": "({at}-1)",
        "same_scale": f"""AND(INDEX({{proportional:all}},{was})={{proportional}},
            INDEX({{knee:all}},{was})={{knee}})""",
    }
    if drifts:
        book.names["target_y"] = '""'
    columns = [
        Column(
            "entered_kind",
            first_of(
                ("{entry}<{next_row}", "{reading_kind}"), ("{entry}={next_row}", word(Kind.NEXT))
            ),
            heading="Kind",
            explanation="The same, with the NEXT row after the last reading and nothing below it.",
        ),
        *lot_columns(),
        *_noise_columns(drifts),
        *(time_columns() if drifts else []),
        *(_run_columns() if "run" in names else []),
        *(column for name in CONTINUED if name in names for column in continued_columns(name)),
    ]
    add_rules(book, columns, _in_force_columns(drifts, names), rows + 1, drifts=drifts, lazy=lazy)
