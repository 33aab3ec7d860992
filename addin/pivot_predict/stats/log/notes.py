"""The wording of every note. A row's note is those that apply, in this order, joined by spaces.

Each is under 255 characters, the most that a text in a spreadsheet formula may hold.
"""

# The lot
NEW_LOT = "New lot: the baseline starts again."
LOT_RETURNS = "This lot was used before. If lots alternate, keep one log per lot."

# Rows that are not judged
EXCLUDED = "Excluded: it is not judged and does not change the limits."
NOT_A_NUMBER = (
    "This is not a number, or could be read as more than one. Correct it, write a non-detect as a "
    "bound such as <0.002, or give a reason to exclude it."
)
ERROR_CELL = "The cell holds an error. Mend it, or give a reason to exclude it."
NOT_POSITIVE = (
    "A CV cannot describe a reading of zero or less. "
    "Correct it, or state an SD or a floor for the CV."
)
OUT_OF_RANGE = "This number is too large or too small to calculate with. Check its exponent."
NO_TIME = "A trend needs the date or time of each reading. Enter it."
CENSORED = "A bound, not a number: it does not change the limits."
CENSORED_ACTION = (
    "This bound lies wholly beyond an action limit. Find the cause before reporting results."
)

# No limits yet
TOO_FEW = "No limits yet: more readings are needed."
NO_SCATTER = "No limits yet: the readings show no scatter. State the resolution or an SD."
WITHHELD = (
    "No limits: over 15% of this lot's readings are bounds, so limits from the rest would "
    "mislead. Enter the numbers behind the bounds, or state a target and an SD."
)
NO_INTEGRAL = (
    "No limits: they cannot be worked out for these readings and this noise, as when the highest "
    "or lowest tie under arcsine noise. Add the display's step to the noise, as in "
    "+ resolution(0.1)."
)
DIFFERS = (
    "The earlier readings show no scatter and this one differs, so it is left out of the "
    "baseline. Check it, and state the resolution or an SD."
)

# Outside the limits
ABOVE_WARNING = "Above the warning limit. That can be chance; if it repeats, look for a cause."
BELOW_WARNING = "Below the warning limit. That can be chance; if it repeats, look for a cause."
ABOVE_ACTION = "Above the action limit. Check the entry, then repeat the measurement."
BELOW_ACTION = "Below the action limit. Check the entry, then repeat the measurement."
IMPOSSIBLE = "The stated noise cannot give this reading. Check the entry and the noise."

# The run rule
CUSUM_HIGH = "Recent readings run high (CUSUM)."
CUSUM_LOW = "Recent readings run low (CUSUM)."
WESTGARD_2_2S = "Rule 2-2s: two in a row are over 2 SD out on one side."
WESTGARD_R_4S = "Rule R-4s: two in a row are over 2 SD out on opposite sides."
WESTGARD_4_1S = "Rule 4-1s: four in a row are over 1 SD out on one side."
WESTGARD_10_X = "Rule 10-x: ten in a row are on one side."
SHIFT = "Look for a change in calibration, reagents or conditions."

# The baseline
LEFT_OUT = "It is left out of the baseline."
RESTART_ACTION = "With so few readings the baseline itself may be at fault, so it restarts."
RESTART_OUTLIER = (
    "One of the first five readings is far from the other four, so the baseline restarts. "
    "Correct or exclude that reading to keep the rest."
)
CLOSED_BY_SIGNAL = (
    "The baseline is now closed and its limits stay valid; chance alone can do this. If a change "
    "was intended, start a new lot. If readings differ this much from day to day anyway, state "
    "that larger SD."
)
CLOSED_BY_FREEZE = (
    "The baseline now has the readings that freeze asks for, and is closed until the next lot."
)
STAYS_CLOSED = "The baseline is closed until the next lot."

WIDE = "The limits are wide because they rest on few readings. Stating an SD would narrow them."
