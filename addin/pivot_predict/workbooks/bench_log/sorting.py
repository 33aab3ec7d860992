"""The entries sorted by log, so that what a log continues comes from the row above.

After the table's `rows` entries come as many more as there is room for logs: entry `rows + k` is
blank, belongs to log k, and holds its next limits unless a row of the table does.
"""

from pivot_predict.stats.log.entries import Kind
from pivot_predict.workbooks.bench_log.labels import LATEST
from pivot_predict.workbooks.formulas import first_of, in_one_pass
from pivot_predict.workbooks.rules.order import ENTRIES
from pivot_predict.workbooks.rules.terms import word
from pivot_predict.workbooks.workings import Column

_MARGIN = 1e-6  # of a day, for the rounding of a From that has been subtracted from LATEST


def of_source(name: str) -> str:
    """This row's cell in a column that is in the order typed."""
    return f"INDEX({{{name}:all}},{{source}})"


def place_of(log: str, entry: str) -> str:
    """An entry's row among the sorted ones."""
    return f"MATCH({log}+{entry}/{ENTRIES},{{sorted_key:all}},1)"


def by_limits(formula: str) -> str:
    """For a column that a date can change only if there are Limits rows."""
    return in_one_pass(formula, "IF({limits_used}>0,{dates_typed},0)")


def _order_columns(rows: int) -> list[Column]:
    following = "INDEX({next_of_log:all},{source:above})"
    coming = "{sorted_log:above}+1"
    source = first_of(
        (f"{{source:above}}<={rows}", f"IF({following}>0,{following},{rows}+{{sorted_log:above}})"),
        (f"{coming}>{{logs}}", f"{rows}+{coming}"),
        otherwise=f"MATCH({coming},{{logs_so_far:all}},0)",
    )
    last_read = f"""IF(IF({{typed}},{of_source("reading_kind")}<>{word(Kind.BLANK)},FALSE),
        {{entry}},IF({{continues}},{{last_read:above}},{{entry}}-1))"""
    return [
        Column(
            "source",
            in_one_pass(source, "{labels_typed}"),
            ENTRIES,
            "No.",
            "Each log's entries follow one another.",
        ),
        Column("typed", f"{{source}}<={rows}"),
        Column("sorted_log", f"IF({{typed}},{of_source('log')},{{source}}-{rows})", 0),
        Column("sorted_key", f"{{sorted_log}}+{{source}}/{ENTRIES}"),
        Column("continues", "{sorted_log}={sorted_log:above}"),
        Column(
            "last_read",
            in_one_pass(last_read, "{last}"),
            explanation="The row here of the log's latest reading.",
        ),
    ]


def _lot_columns() -> list[Column]:
    own = of_source("lot_label")
    return [
        Column(
            "lot_in_force",
            f'IF(IF({{typed}},{own}="",TRUE),IF({{continues}},{{lot_in_force:above}},"|"),"|"&{own})',
            explanation="A blank continues the log's latest lot.",
        ),
        Column("log_and_lot", "{sorted_log}&{lot_in_force}"),
        Column(
            "lot_number",
            """IF({continues},IF({lot_in_force}={lot_in_force:above},{lot_number:above},
            MATCH({log_and_lot},{log_and_lot:all},0)),{entry})""",
            explanation="The row here of the lot's first entry.",
        ),
    ]


def _limits_columns() -> list[Column]:
    """The Limits table is searched only where the lot changes, or a From has been passed."""
    analyte, level = (f"INDEX({{log_{x}_key:all}},{{sorted_log}})" for x in ("analyte", "level"))
    matches = f"""({{limits_analyte:all}}={analyte})
        *(({{limits_level:all}}="|")+({{limits_level:all}}={level})>0)
        *(({{limits_lot:all}}="|")+({{limits_lot:all}}={{lot_in_force}})>0)"""
    rank = f"SUMPRODUCT(MAX({matches}*({{limits_from:all}}<={{as_of}})*{{limits_rank:all}}))"
    ahead = f"""SUMPRODUCT(MAX(({{limits_analyte:all}}={analyte})*({{limits_from:all}}>{{as_of}})
        *({2 * LATEST}-{{limits_from:all}})))"""
    taken, ended = of_source("taken"), "{entry}>=INDEX({log_next_place:all},{sorted_log})"
    return [
        Column(
            "as_of",
            first_of(
                (in_one_pass("NOT({typed})", "{dates_typed}"), str(LATEST)),
                (f'{taken}<>""', taken),
                (ended, str(LATEST)),
                otherwise=of_source("last_taken"),
            ),
            explanation="The date, or that of the entry above. For NEXT, every From is reached.",
        ),
        Column(
            "searches",
            """IF({limits_used}=0,FALSE,AND({sorted_log}<={logs},
            OR({lot_number}<>{lot_number:above},{as_of}<{as_of:above},{as_of}>={until:above})))""",
        ),
        Column(
            "until",
            f"IF({{searches}},{2 * LATEST}-{ahead}-{_MARGIN:G},{{until:above}})",
            0,
            explanation="The analyte's next From.",
        ),
        Column("rank", f"IF({{searches}},{rank},{{rank:above}})", 0),
        Column(
            "applied",
            f"IF({{rank}}=0,{{no_limits}},MOD({{rank}},{ENTRIES}))",
            explanation="The Limits row that applies, or the blank one after the table.",
        ),
    ]


def sorted_columns(rows: int) -> list[Column]:
    return [*_order_columns(rows), *_lot_columns(), *_limits_columns()]


def log_column(name: str, formula: str) -> Column:
    """A column of the Logs sheet, which is idle in the rows that have no log."""
    return Column(f"log_{name}", f'IF({{entry}}>{{logs}},"",{formula})')


def log_columns() -> list[Column]:
    """Where each log lies among the sorted rows, and its latest and its NEXT entry."""

    def spelt(name: str, entry: str) -> str:
        return f'IFERROR(TRIM(INDEX({{{name}:column}},{entry}+1)&""),"")'

    formulas = {
        "first": "MATCH({entry},{logs_so_far:all},0)",
        "analyte_key": "INDEX({analyte_key:all},{log_first})",
        "level_key": "INDEX({level_key:all},{log_first})",
        "analyte_first": "INDEX({first_of_analyte:all},{log_first})",
        "level_first": "INDEX({log_first:all},MATCH({log_level_key},{log_level_key:all},0))",
        "analyte": spelt("analyte", "{log_analyte_first}"),
        "level": spelt("level", "{log_level_first}"),
        "name": '{log_analyte}&IF(OR({log_analyte}="",{log_level}=""),"",", ")&{log_level}',
        "start": place_of("{entry}", "{log_first}"),
        "end": place_of("{entry}", str(ENTRIES - 1)),
        "next_place": "INDEX({last_read:all},{log_end})+1",
        "next": "INDEX({source:all},{log_next_place})",
        "size": "{log_next_place}-{log_start}",
        "latest": "IF({log_size}=0,0,INDEX({source:all},{log_next_place}-1))",
    }
    return [log_column(name, formula) for name, formula in formulas.items()]
