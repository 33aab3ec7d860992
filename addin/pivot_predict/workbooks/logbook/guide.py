"""What the About sheet of a logbook says."""

from pivot_predict.workbooks.about import Section

_USE = [
    ("Enter", "Type each reading on the Log sheet, oldest first. Cream cells are yours to fill."),
    ("Non-detect", "Type it as <0.002 or ND, and a reading over the range as >50."),
    (
        "An alarm",
        "It stays open, and the top of the Log sheet stays red, until Action taken is filled in.",
    ),
    (
        "Exclude",
        "Give a reason in words. The reading stays on record, but no longer counts. A bare x does "
        "not close its alarm.",
    ),
    (
        "New lot",
        "Type a label when the material or the calibration changes. Each has its own baseline, "
        "also when it returns. A blank continues the lot above.",
    ),
    (
        "New SD",
        "Type it, or a new CV, with a reason at the right of the row where it starts. Earlier "
        "verdicts stay as they were.",
    ),
    ("Review", "Choose a period on the Review sheet, print it and sign it."),
    (
        "Rows",
        "To insert, delete or sort whole rows, or add a column, unprotect the sheet: it has no "
        "password. Paste values only.",
    ),
]
_CERTIFICATE = (
    "U and k",
    "Optional: each certificate's expanded uncertainty and coverage factor (blank: 2). The "
    "reading's SD is U / k. A blank U continues the one above.",
)
_TARGET = (
    "Target",
    "Optional: a certified or assigned value, on which the limits then centre. A blank continues "
    "the one above, so give a new lot its own.",
)
_DATES = (
    "Dates",
    "Date every reading, or none: with no dates, the readings count as evenly spaced.",
)
_VERDICTS = [
    ("LEARNING", "No limits yet: too few readings, or no scatter among them."),
    ("OK", "Inside the warning limits."),
    ("WARNING", "Outside the warning limits. At 95%, one good reading in 20 is."),
    ("ACTION", "Outside the action limits. Only a gross reading stays out of the baseline."),
    ("FAIL", "Outside the tolerance."),
    ("SHIFT", "A run rule fired: recent readings, taken together, have moved."),
    ("EXCLUDED", "A reason to exclude it was given."),
    ("CENSORED", "A non-detect, or over the range."),
    ("INVALID", "Text or an error where a number should be."),
    ("NEXT", "The limits for the reading about to be taken."),
]
_LIMITS = {
    False: "The limits are a prediction interval for one more reading, from the earlier readings "
    "of the lot (the baseline). The Calculation sheet shows how they were worked out.",
    True: "The limits are a prediction interval for one more reading about a straight line through "
    "the earlier readings of the lot (the baseline). The Calculation sheet has the figures.",
}
_METHOD = [
    ("z", "How far out the reading is, as a standard normal score: beyond ±1.96 one time in 20."),
    (
        "Assumptions",
        "Errors are normal, unless stated otherwise. Readings that wander widen the limits. These "
        "are for readings: they are not an uncertainty of the true value.",
    ),
    (
        "The record",
        "A verdict never changes when later readings arrive. It does if an earlier row or a "
        "setting is edited, and this workbook keeps no audit trail of such edits.",
    ),
]
_TOLERANCE = (
    "Tolerance",
    "The date shown is when a warning limit, carried along the line, first reaches a tolerance. "
    "It holds only while the drift stays straight.",
)


def guide(drifts: bool) -> list[Section]:
    return [
        ("How to use it", [*_USE, *([_DATES, _CERTIFICATE] if drifts else [_TARGET])]),
        ("Verdicts", _VERDICTS),
        ("Method", [("Limits", _LIMITS[drifts]), *([_TOLERANCE] if drifts else []), *_METHOD]),
    ]
