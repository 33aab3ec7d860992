"""A log's settings and typed columns, each declared once. Importing this does not load numpy."""

from dataclasses import dataclass

from pivot_predict.stats.log.settings import SETTINGS, Holds, Setting

__all__ = ["COLUMNS", "LIMIT_COLUMNS", "SETTINGS", "Column", "Holds", "Setting"]


@dataclass(frozen=True)
class Column:
    """`continues`: a blank continues the value above."""

    name: str
    label: str
    help: str
    holds: Holds = Holds.TEXT
    continues: bool = False


_COLUMNS = (
    Column("date", "Date", "When the reading was taken.", Holds.DATE),
    Column("run", "Run", "The run or batch. Blank means that a day is a run."),
    Column("operator", "Operator", "For the record."),
    Column("analyte", "Analyte", "What is measured. Each has its own log.", continues=True),
    Column("level", "Level", "The control material. Each has its own log."),
    Column("lot", "Lot or calibration", "Each label has its own baseline.", continues=True),
    Column("target", "Target", "A certified or assigned value.", Holds.NUMBER, continues=True),
    Column("sigma", "SD or noise", "The SD from this row on.", Holds.NOISE, continues=True),
    Column("lower_tolerance", "Lower tolerance", "From this row on.", Holds.NUMBER, continues=True),
    Column("upper_tolerance", "Upper tolerance", "From this row on.", Holds.NUMBER, continues=True),
    Column("decimals", "Decimals", "As written: 2 for 7.00.", Holds.NUMBER, continues=True),
    Column("reading", "Reading", "A number, or a non-detect such as <0.002.", Holds.READING),
    Column("exclusion", "Reason to exclude", "The reading stays on record, but is not judged."),
    Column("action_taken", "Action taken", "What was done about an alarm."),
    Column("reviewer", "Reviewer", "For the record."),
)
COLUMNS = {column.name: column for column in _COLUMNS}

_LIMIT_COLUMNS = (
    Column("analyte", "Analyte", "As in the entries."),
    Column("level", "Level", "Blank means any level."),
    Column("lot", "Lot", "Blank means any lot."),
    Column("since", "From", "The first day that it applies. Blank means always.", Holds.DATE),
    Column("target", "Target", "A certified or assigned value. Blank is learned.", Holds.NUMBER),
    Column("sigma", "SD or CV", "Such as 0.2 or 3%. Blank is learned.", Holds.NOISE),
    Column("tolerance", "Tolerance ±", "Either side of the target, such as 0.5 or 10%."),
    Column("lower_tolerance", "Lower tolerance", "The lowest acceptable reading.", Holds.NUMBER),
    Column("upper_tolerance", "Upper tolerance", "The highest acceptable reading.", Holds.NUMBER),
    COLUMNS["decimals"],
    Column("reason", "Reason", "Why these limits were set."),
    Column("approver", "Approved by", "For the record."),
)
LIMIT_COLUMNS = {column.name: column for column in _LIMIT_COLUMNS}
