"""A log's settings and typed columns, each declared once. Importing this does not load numpy."""

from dataclasses import dataclass

from pivot_predict.stats.log.settings import SETTINGS, Holds, Setting

__all__ = ["COLUMNS", "LIMIT_COLUMNS", "SETTINGS", "EntryColumn", "Holds", "Setting"]


@dataclass(frozen=True)
class EntryColumn:
    """`continues`: a blank continues the value above."""

    name: str
    label: str
    help: str
    holds: Holds = Holds.TEXT
    continues: bool = False


_COLUMNS = (
    EntryColumn("date", "Date", "When the reading was taken.", Holds.DATE),
    EntryColumn("run", "Run", "The run or batch. Blank means that a day is a run."),
    EntryColumn("operator", "Operator", "For the record."),
    EntryColumn("analyte", "Analyte", "What is measured. Each has its own log.", continues=True),
    EntryColumn("level", "Level", "The control material. Each has its own log."),
    EntryColumn("lot", "Lot or calibration", "Each label has its own baseline.", continues=True),
    EntryColumn("target", "Target", "A certified or assigned value.", Holds.NUMBER, continues=True),
    EntryColumn("sigma", "SD or noise", "The SD from this row on.", Holds.NOISE, continues=True),
    EntryColumn(
        "lower_tolerance", "Lower tolerance", "From this row on.", Holds.NUMBER, continues=True
    ),
    EntryColumn(
        "upper_tolerance", "Upper tolerance", "From this row on.", Holds.NUMBER, continues=True
    ),
    EntryColumn("decimals", "Decimals", "As written: 2 for 7.00.", Holds.NUMBER, continues=True),
    EntryColumn("reading", "Reading", "A number, or a non-detect such as <0.002.", Holds.READING),
    EntryColumn(
        "exclusion", "Reason to exclude", "The reading stays on record, but is not judged."
    ),
    EntryColumn("action_taken", "Action taken", "What was done about an alarm."),
    EntryColumn("reviewer", "Reviewer", "For the record."),
)
COLUMNS = {column.name: column for column in _COLUMNS}

_LIMIT_COLUMNS = (
    EntryColumn("analyte", "Analyte", "As in the entries."),
    EntryColumn("level", "Level", "Blank means any level."),
    EntryColumn("lot", "Lot", "Blank means any lot."),
    EntryColumn("since", "From", "The first day that it applies. Blank means always.", Holds.DATE),
    EntryColumn(
        "target", "Target", "A certified or assigned value. Blank is learned.", Holds.NUMBER
    ),
    EntryColumn("sigma", "SD or CV", "Such as 0.2 or 3%. Blank is learned.", Holds.NOISE),
    EntryColumn("tolerance", "Tolerance ±", "Either side of the target, such as 0.5 or 10%."),
    EntryColumn(
        "lower_tolerance", "Lower tolerance", "The lowest acceptable reading.", Holds.NUMBER
    ),
    EntryColumn(
        "upper_tolerance", "Upper tolerance", "The highest acceptable reading.", Holds.NUMBER
    ),
    COLUMNS["decimals"],
    EntryColumn("reason", "Reason", "Why these limits were set."),
    EntryColumn("approver", "Approved by", "For the record."),
)
LIMIT_COLUMNS = {column.name: column for column in _LIMIT_COLUMNS}
