"""What the About sheet of a bench_log says. The verdicts and the method are the logbook's."""

from pivot_predict.workbooks.about import Section
from pivot_predict.workbooks.logbook.guide import guide

(_, _HOW), *_RULES = guide(drifts=False)
_LOGBOOK = dict(_HOW)
_USE = [
    (
        "Enter",
        "Type a row for each reading on the Entries sheet, oldest first. Each analyte at each "
        "level is a log of its own. A blank analyte continues the row above.",
    ),
    (
        "Before a run",
        "A row with no reading yet shows its log's NEXT limits. So does the Overview.",
    ),
    ("Non-detect", _LOGBOOK["Non-detect"]),
    (
        "Runs",
        "An analyte's run is REJECTED if any of its levels has a FAIL, an ACTION, a SHIFT or an "
        "INVALID entry. With no run typed, a day is a run.",
    ),
    ("An alarm", "It stays open, and the Overview stays red, until Action taken is filled in."),
    ("Exclude", _LOGBOOK["Exclude"]),
    (
        "New lot",
        "Type its label once in each log that it concerns. Each lot has its own baseline, and a "
        "blank continues the log's latest.",
    ),
    (
        "Limits",
        "They are learned from the readings, unless the Limits sheet states a target, an SD or a "
        "tolerance. A new lot keeps the rows that name no lot.",
    ),
    ("Review", "Choose a log and a period on the Review sheet, print it and sign it."),
    ("Rows", _LOGBOOK["Rows"]),
]
GUIDE: list[Section] = [("How to use it", _USE), *_RULES]
