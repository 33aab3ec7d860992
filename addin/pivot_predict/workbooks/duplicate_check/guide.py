"""What the About sheet of `duplicate_check` says."""

from pivot_predict.workbooks.about import Section

_USE = [
    ("Start", "Choose the criterion, enter its numbers in Settings, and type a pair in each row."),
    (
        "U and k",
        "The expanded uncertainty, such as 0.3 or 1%, and its coverage factor, as on the "
        "certificate. A blank k is 2. Enter a standard uncertainty or an SD with k = 1.",
    ),
    (
        "Shared U",
        "Any part of both U that is one and the same error, such as a common calibrator's, at "
        "k = 2. It cancels in the difference, so it is taken out of both. In %, it is of the "
        "first result.",
    ),
    (
        "Non-detects",
        "Type them as reported, such as <0.5 or ND. Two are OK. Against a number, a non-detect "
        "counts as the nearest value that it allows.",
    ),
    ("Action taken", "An ACTION is counted as an open alarm until this is filled in."),
    (
        "Chart",
        "Each difference divided by its own limit, so OK is from −1 to 1. It runs by date if every "
        "pair on it has one.",
    ),
    (
        "Protection",
        "The cream cells take typing. To insert, delete or sort rows, unprotect the sheet: there "
        "is no password. Paste values only.",
    ),
]
_CRITERIA = [
    (
        "probability",
        "The second result is predicted from the first: x₁ ± z · √(σ₁² + σ₂²), where σ is U / k or "
        "the SD, or the same on the logarithms for a CV. The score is the normal score. A k "
        "such as 2.13 or 4.3 is Student's t for 95%, and z is then t with the effective degrees "
        "of freedom (GUM, G.4).",
    ),
    (
        "repeatability limit",
        "ISO 5725-6: two results under repeatability conditions should differ by no more than "
        "r = 2.8 SD. An r in %, or from a CV, is a share of the pair's mean. With both r and r "
        "in %, the larger holds.",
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
        "An error that both results share cancels in the difference, so a pair can agree and both "
        "be wrong. Apart from Shared U, the two errors are taken as independent.",
    ),
    ("The record", "Verdicts follow the current settings, and this workbook keeps no audit trail."),
]
GUIDE: list[Section] = [
    ("How to use it", _USE),
    ("Criteria", _CRITERIA),
    ("Verdicts", _VERDICTS),
    ("Assumptions", _ASSUMPTIONS),
]
