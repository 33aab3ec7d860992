"""What the About sheet of `duplicate_check` says."""

from pivot_predict.workbooks.about import Section

_USE = [
    (
        "Start",
        "Choose the criterion, then type one pair in each row. Grey cells are not used by it.",
    ),
    (
        "U and k",
        "The expanded uncertainty, in the result's own unit, and its coverage factor, as on the "
        "certificate. A blank k is 2. For a standard uncertainty or an SD, enter it with k = 1.",
    ),
    (
        "SD or CV",
        "The noise of one result, for the rows that have no U. If it comes from a few earlier "
        "readings, enter its degrees of freedom: one less than their number.",
    ),
    ("Second OK", "The limits for the second result. They appear once the first is typed."),
    (
        "Rows",
        "Insert, delete and sort whole rows freely. Paste values only, into the cream columns.",
    ),
]
_CRITERIA = [
    (
        "probability",
        "The second result is predicted from the first: x₁ ± z · √(σ₁² + σ₂²), where σ is U / k or "
        "the SD, or the same on the logarithms for a CV. The score is the normal score.",
    ),
    (
        "repeatability limit",
        "ISO 5725-6: two results under repeatability conditions should differ by no more than "
        "r = 2.8 SD. An r in %, or from a CV, is a share of the pair's mean.",
    ),
    (
        "En",
        "ISO 13528: (x₂ − x₁) / √(U₁² + U₂²), with each U at about 95%. A U whose k stands for "
        "another probability (under 1.6, 2.58, or a whole number) is first converted to k = 2. "
        "Any other, such as k = 2.13, is used as stated.",
    ),
    (
        "reference change value",
        "The log-normal form (Fokkema and others, 2006): exp(±z · √2 · σ) − 1, with "
        "σ² = ln(1 + CVa²) + ln(1 + CVi²), so a rise must be larger than a fall. z is two-sided, "
        "at the warning level: enter 90% for a one-sided 95%. The score is the change.",
    ),
]
_VERDICTS = [
    ("OK", "Inside the limits, or on one."),
    ("WARNING", "Outside the limits at the warning level. At 95%, one good pair in 20 is."),
    (
        "ACTION",
        "Outside those at the action level; or beyond En or r, which have one limit only. About "
        "one good pair in 20 is beyond En or r.",
    ),
    ("INVALID", "Text, an error or an impossible value where a number should be."),
]
_ASSUMPTIONS = [
    (
        "Shared errors",
        "The two results' errors are taken as independent. One that they share, such as that of a "
        "common calibrator or reference, cancels in the difference, so no pair can reveal it. If "
        "it is part of both U, the limits are too wide: leave it out of both.",
    ),
    ("The record", "Verdicts follow the current settings, and this workbook keeps no audit trail."),
]
GUIDE: list[Section] = [
    ("How to use it", _USE),
    ("Criteria", _CRITERIA),
    ("Verdicts", _VERDICTS),
    ("Assumptions", _ASSUMPTIONS),
]
