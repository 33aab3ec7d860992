"""What each edition is given for the entries of many logs. Both answer through `cell`."""

from pivot_predict.logs.basis import LABELS
from pivot_predict.stats.log.entries import Kind
from pivot_predict.stats.log.result import COLUMNS
from pivot_predict.workbooks.bench_log.settings import inputs
from pivot_predict.workbooks.bench_log.sorting import by_limits, place_of
from pivot_predict.workbooks.book import Book
from pivot_predict.workbooks.formulas import first_of, in_one_pass
from pivot_predict.workbooks.logbook.calculation import figures_in_workings
from pivot_predict.workbooks.logbook.editions import answers, passed, write_settings_range
from pivot_predict.workbooks.rules import order
from pivot_predict.workbooks.rules.sheets import add_rules, setting_values
from pivot_predict.workbooks.rules.terms import entered, result, word
from pivot_predict.workbooks.templates import Edition
from pivot_predict.workbooks.workings import Column, Value, add_array, add_columns

_STATED = {"target_value": "target", "lower_bound": "lower_bound", "upper_bound": "upper_bound"}
_STATED |= {"decimals_written": "decimals"}


def _stated(name: str, row: str) -> str:
    return f"INDEX({{limits_{name}:all}},{row})"


def cell(edition: Edition, name: str, entry: str) -> str:
    """An entry's result, or its target or a tolerance."""
    if name in _STATED:
        return _stated(_STATED[name], f"INDEX({{limits_row:all}},{entry})")
    return result(name, entry) if edition == "formulas" else f"INDEX({{{name}:all}},{entry})"


def _entered_columns(rows: int) -> list[Column]:
    log = f"IF({{entry}}>{rows},{{entry}}-{rows},INDEX({{log:all}},{{entry}}))"
    return [
        Column(
            "entered_log",
            in_one_pass(log, "{labels_typed}"),
            None,
            "Log",
            "A number for each analyte at each level.",
        ),
        Column(
            "place",
            f"IFERROR({place_of('{entered_log}', '{entry}')},1)",
            heading="Row in Sorted",
            explanation="Where the entry is among those of its log.",
        ),
        Column("lot_key", "INDEX({lot_number:all},{place})", 0, "Lot", "A number for each."),
        Column("first_of_lot", "INDEX({source:all},{lot_key})", 0, "First of its lot", "An entry."),
        Column(
            "limits_row", by_limits("INDEX({applied:all},{place})"), None, "Limits row", "In force."
        ),
    ]


def _next_of_lot() -> str:
    """Among the sorted rows it is mostly the next one. See `labels._next_of_log`."""
    following = "INDEX({lot_number:all},{place}+1)"
    later = f"{following}:INDEX({{lot_number:all}},INDEX({{log_end:all}},{{entered_log}}))"
    step = f"IF({following}={{lot_key}},1,MATCH({{lot_key}},{later},0))"
    found = f"IFERROR(INDEX({{source:all}},{{place}}+{step}),0)"
    return f"IF(INDEX({{typed:all}},{{place}}),{found},0)"


def with_formulas(book: Book, rows: int, logs: int, *, lazy: bool) -> list[Value]:
    coming = "INDEX({log_next_place:all},{entered_log})"
    kind = first_of(
        ('{refusal}<>""', '""'),
        ("{entered_log}>{logs}", '""'),
        (f"{{place}}<{coming}", "{reading_kind}"),
        (f"{{place}}={coming}", word(Kind.NEXT)),
    )
    explanation = "The same, with a NEXT row after each log's last reading and nothing below it."
    own = [*_entered_columns(rows), Column("entered_kind", kind, None, "Kind", explanation)]
    own += [Column("next_of_lot", _next_of_lot(), None, "Next of its lot", "An entry, or 0.")]

    def stated(name: str, heading: str) -> Column:
        return Column(name, _stated(name, "{row_in_force}"), None, heading, "By that row.")

    place = entered("place")
    run = in_one_pass(f'IF({{at}}>{rows},"",{entered("run_number")})', "{dates_typed}")
    run = f'IF({{westgard}},{run},"")'
    in_force = [
        Column(
            "row_in_force",
            by_limits(entered("limits_row")),
            None,
            "Limits row",
            "The one that applies.",
        ),
        stated("proportional", "Noise is a CV"),
        stated("stated", "Stated SD"),
        stated("target_y", "Target judged"),
        Column("knee", "0", None, "Knee", "A bench's CV has no floor."),
        Column("run", run, None, "Run", "For Westgard's rules: one analyte, at all its levels."),
        Column("series", entered("entered_log"), None, "Log", "One analyte at one level."),
    ]
    was = "INDEX({proportional:all},INDEX({position:all},{previous}))"
    book.names |= {
        "previous": f"IF(INDEX({{continues:all}},{place}),INDEX({{source:all}},{place}-1),0)",
        "same_scale": f"({was}={{proportional}})",
        "stated_df": "0",
        "lower_bound": _stated("lower_bound", "{row_in_force}"),
        "upper_bound": _stated("upper_bound", "{row_in_force}"),
        "decimals_written": _stated("decimals", "{row_in_force}"),
    }
    add_rules(book, own, in_force, rows + logs, levels=True, lazy=lazy)
    return [Value("failure", "{refusal}"), *setting_values(), *figures_in_workings(drifts=False)]


def _argument_columns(rows: int) -> list[Column]:
    """PIVOT_LOG's columns under a heading. LibreOffice stops a call at an error inside a range."""
    row = "INDEX({limits_row:all},{entry})"

    def own(name: str) -> str:
        return f"INDEX({{{name}:all}},{{entry}})"

    def typed(formula: str) -> str:
        return f'IF({{entry}}>{rows},"",{formula})'

    def or_none(name: str) -> str:
        stated = _stated(name, row)
        return f'IF({stated}="","none",{stated})'

    log = own("entered_log")
    formulas = {
        "reading": typed(passed("reading").formula),
        "sigma": or_none("noise"),
        "exclusion": typed(f'IF({own("excluded")},"x","")'),
        "lot": own("lot_key"),
        "target": or_none("target"),
        "date": typed(own("taken")),
        "analyte": f'IF({log}>{{logs}},"",INDEX({{log_analyte_first:all}},{log}))',
        "level": f'IF({log}>{{logs}},"",{log})',
        "run": typed(own("run_label")),
        "lower": or_none("lower_bound"),
        "upper": or_none("upper_bound"),
        "decimals": or_none("decimals"),
    }
    # One log's readings for PIVOT_BASIS. Those of other logs are to be excluded.
    formulas["chosen"] = f"AND({log}={{chosen}},{{entry}}<={{next_entry}})"
    formulas["alone"] = 'IF({entry}>={next_entry},"",IF({given_chosen},{given_reading},0))'
    return [
        Column(f"given_{name}", formula, "Reading" if name == "reading" else None)
        for name, formula in formulas.items()
    ]


def _add_calls(book: Book, entries: int) -> list[Value]:
    def given(name: str) -> str:
        return f"{{given_{name}:headed}}"

    def chosen(name: str, otherwise: str = '""') -> str:
        return f"IF({{given_chosen:all}},{{given_{name}:all}},{otherwise})"

    single = ",".join(map(given, ("exclusion", "lot", "target", "date")))
    listed = f"""{given("reading")},{given("sigma")},{{settings}},{single},
        {given("analyte")}:{given("level")},{given("run")},{given("lower")}:{given("upper")},
        {given("decimals")}"""
    call = f'IF({{refusal}}="",PIVOT_LOG({listed}),{{blanks}})'
    add_array(book, "Results", COLUMNS, call, entries, headed=True)
    alone = ["{given_alone:all}", chosen("sigma"), "{settings}", chosen("exclusion", '"x"')]
    alone += [*map(chosen, ("lot", "target", "date")), *['""'] * 3, chosen("decimals")]
    call = f'IF(AND({{failure}}="",{{chosen}}>0),PIVOT_BASIS({",".join(alone)}),{{blanks}})'
    add_array(book, "Figures", ["figure_name", "figure"], call, len(LABELS))
    return answers(listed)


def with_addin(book: Book, rows: int, logs: int, *, lazy: bool) -> list[Value]:
    own = [*order.reading_columns(), *_entered_columns(rows)]
    add_columns(book, "Entered", own, rows + logs, lazy=lazy)
    add_columns(book, "Given", _argument_columns(rows), rows + logs, lazy=lazy)
    write_settings_range(book, inputs("addin"), drifts=False)
    return _add_calls(book, rows + logs)
