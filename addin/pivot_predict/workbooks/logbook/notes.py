"""The formulas edition's notes: the log's own sentences, under the same conditions."""

from pivot_predict.stats.log import notes
from pivot_predict.stats.log.entries import Kind
from pivot_predict.stats.log.run_rules import Signal
from pivot_predict.stats.log.settings import FEW_DEGREES
from pivot_predict.workbooks.formulas import first_of, literal
from pivot_predict.workbooks.logbook.entries import holds, so_far
from pivot_predict.workbooks.numerals import replaced
from pivot_predict.workbooks.workings import Column, Value

_BLANK_SO_FAR = f"""IF({{numbers}}+{{bounds}},FALSE,
    COUNTIF({so_far("kind")},{Kind.BLANK:d})={{entry}}-{{lot_start}})"""
TERMS = {
    # The first entry with a verdict in its lot, if an earlier lot has one.
    "opens": first_of(
        ("{lot_start}<={first_filled}", "FALSE"),
        (holds(Kind.BLANK, row=":above"), _BLANK_SO_FAR),
        otherwise="{fresh}",
    ),
    "waiting": f'AND({{kind}}<={Kind.NUMBER:d},{{centre}}="",{{verdict}}<>"WARNING")',
    "was_closed": "OR(AND({closed:above},NOT({fresh})),{count}>={fullest})",
    "wide": f'IF({{df_used}}<{FEW_DEGREES},AND({{centre}}<>"",NOT({{known}})),FALSE)',
}
FIRST_FILLED = Value("first_filled", f"MATCH(1,--({{kind:all}}<>{Kind.BLANK:d}),0)", array=True)


def _sentences(drifts: bool) -> list[tuple[str, str]]:
    label = replaced("{lot}", {"~": "~~", "*": "~*", "?": "~?"})  # MATCH reads wildcards
    untimed = 'AND({time}="",{count}>1)' if drifts else "FALSE"
    warned, acted = '{verdict}="WARNING"', "{acted}"
    return [
        (notes.NEW_LOT, "{opens}"),
        (
            notes.LOT_RETURNS,
            f"IF({{opens}},IFERROR(MATCH({label},{{lot:all}},0)<{{lot_start}},0),0)",
        ),
        (notes.EXCLUDED, holds(Kind.EXCLUDED)),
        (notes.NOT_A_NUMBER, holds(Kind.TEXT)),
        (notes.ERROR_CELL, holds(Kind.ERROR)),
        (notes.NOT_POSITIVE, holds(Kind.NOT_POSITIVE)),
        (notes.OUT_OF_RANGE, holds(Kind.OUT_OF_RANGE)),
        (notes.CENSORED, '{verdict}="CENSORED"'),
        (notes.CENSORED_ACTION, "{far_bound}"),
        (notes.WITHHELD, "AND({waiting},{withheld})"),
        (notes.NO_TIME, f"OR({holds(Kind.NO_TIME)},AND({{waiting}},NOT({{withheld}}),{untimed}))"),
        (notes.TOO_FEW, f'AND({{waiting}},NOT({{withheld}}),{{sd_used}}="",NOT({untimed}))'),
        (notes.NO_SCATTER, "AND({waiting},{sd_used}=0)"),
        (notes.DIFFERS, f'AND({warned},{{z}}="")'),
        (notes.ABOVE_WARNING, f"AND({warned},N({{z}})>0)"),
        (notes.BELOW_WARNING, f"AND({warned},N({{z}})<0)"),
        (notes.ABOVE_ACTION, f"AND({acted},N({{z}})>0)"),
        (notes.BELOW_ACTION, f"AND({acted},N({{z}})<0)"),
        *(
            (getattr(notes, name), f"ISODD(INT({{signal}}/{flag:d}))")
            for name, flag in Signal.__members__.items()
        ),
        (notes.SHIFT, "{signal}"),
        (notes.LEFT_OUT, f"AND({acted},NOT({{restart}}),{{is_open}})"),
        (notes.RESTART_ACTION, f"AND({{restart}},{acted})"),
        (notes.RESTART_OUTLIER, "AND({restart},{joins})"),
        (notes.CLOSED_BY_SIGNAL, "AND({closed},NOT({was_closed}))"),
        (notes.CLOSED_BY_FREEZE, "AND({joins},NOT({restart}),{count}+1={fullest})"),
        (notes.STAYS_CLOSED, f"AND({{was_closed}},OR({{signal}},{holds(Kind.NEXT)}))"),
        (notes.WIDE, "{wide}"),
    ]


def note_columns(drifts: bool) -> list[Column]:
    """Most rows are plainly OK, and are quick."""
    said = "&".join(f'IF({test},{literal(f"{text} ")},"")' for text, test in _sentences(drifts))
    remarkable = "OR({opens},{restart},{wide},{count}+1={fullest})"
    noted = f'IF({{verdict}}="OK",{remarkable},{{verdict}}<>"")'
    return [Column("note", f'IF({noted},TRIM({said}),"")')]
