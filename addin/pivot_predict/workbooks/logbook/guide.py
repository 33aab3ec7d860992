"""What the About sheet of a logbook says."""

from pivot_predict.workbooks.about import Section

_USE = [
    ("Enter", "Type each reading on the Log sheet, oldest first. Cream cells are yours to fill."),
    ("A bound", "Type a reading below or above the method's range as <0.002 or >50."),
    (
        "Exclude",
        "Give a reason in that column. The reading stays on record, but no longer counts.",
    ),
    (
        "New lot",
        "Type a new label when the material or the calibration changes, and the baseline starts "
        "again. A blank lot continues the one above.",
    ),
    (
        "Rows",
        "Insert, delete and sort whole rows freely. Paste values only, into the cream columns.",
    ),
]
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
    ("ACTION", "Outside the action limits. It does not join the baseline, so cannot widen them."),
    ("SHIFT", "The run rule fired: recent readings, taken together, have moved."),
    ("EXCLUDED", "A reason to exclude it was given."),
    ("CENSORED", "A bound, not a number."),
    ("INVALID", "Text or an error where a number should be."),
    ("NEXT", "The limits for the reading about to be taken."),
]
_LIMITS = {
    False: "The limits are a prediction interval for one more reading, from the earlier readings "
    "of the lot (the baseline). With a learned SD they are mean ± t · s · √(1 + 1/n).",
    True: "The limits are a prediction interval for one more reading about a straight line through "
    "the earlier readings of the lot (the baseline), with n − 2 degrees of freedom.",
}
_METHOD = [
    ("z", "How far out the reading is, as a standard normal score: beyond ±1.96 one time in 20."),
    (
        "Assumptions",
        "Readings are independent, and the noise is as stated on the Settings sheet. The limits "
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
        ("How to use it", [*_USE, _DATES if drifts else _TARGET]),
        ("Verdicts", _VERDICTS),
        ("Method", [("Limits", _LIMITS[drifts]), *([_TOLERANCE] if drifts else []), *_METHOD]),
    ]
