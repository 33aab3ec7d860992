"""The wording of every note: what happened, then what to do.

A row's note is one sentence pair on the reading, and at most one sentence on the baseline.
Together they stay under 160 characters.
"""

_REPEAT = "Check the entry, then repeat the measurement."
_LOOK = "Check calibration and reagents."

# Rows that are not judged
EXCLUDED = "Excluded: it is not judged and does not change the limits."
NOT_A_NUMBER = "This is not plainly one number. Correct it, or give a reason to exclude it."
ERROR_CELL = "The cell holds an error. Mend it, or give a reason to exclude it."
NOT_POSITIVE = "A CV cannot describe zero or less. Correct the entry, or state an SD in its place."
OUT_OF_RANGE = "This number is too large or too small to calculate with. Check its exponent."
NO_TIME = "A trend needs the date or time of each reading. Enter it."
CENSORED = "A non-detect or over-range result: it does not join the baseline."
NO_LIMITS = "No limits yet: more readings are needed."
NO_INTEGRAL = "This noise gives no limits here. If readings tie, add + resolution(step) to it."

# Outside the limits
ABOVE_TOLERANCE = f"Above the upper tolerance. Hold the results. {_REPEAT}"
BELOW_TOLERANCE = f"Below the lower tolerance. Hold the results. {_REPEAT}"
ABOVE_ACTION = f"Above the action limit. {_REPEAT}"
BELOW_ACTION = f"Below the action limit. {_REPEAT}"
SECOND_ACTION = "Second ACTION in a row. Hold the results and look for the cause."
THIRD_ACTION = "Three or more ACTIONs in a row. Stop, hold the results and tell the supervisor."
IMPOSSIBLE = "The stated noise cannot give this reading. Check the entry and the noise."
DETECTED = "Detected, after nothing but non-detects. Look for contamination, then repeat."
ABOVE_WARNING = "Above the warning limit. That can be chance; if it repeats, look for a cause."
BELOW_WARNING = "Below the warning limit. That can be chance; if it repeats, look for a cause."

# Shifts
RUNS_HIGH = f"Recent readings run high. {_LOOK}"
RUNS_LOW = f"Recent readings run low. {_LOOK}"
BIASED = f"The mean is further from the target than its uncertainty allows. {_LOOK}"
RULE_2_2S = f"Rule 2-2s: two in a row are over 2 SD out on one side. {_LOOK}"
RULE_2_2S_ACROSS = f"Rule 2-2s: two levels of this run are over 2 SD out on one side. {_LOOK}"
RULE_R_4S = "Rule R-4s: two readings are over 2 SD out on opposite sides. Look for a random error."
RULE_4_1S = f"Rule 4-1s: four in a row are over 1 SD out on one side. {_LOOK}"
RULE_10_X = f"Rule 10-x: ten in a row are on one side. {_LOOK}"

# The baseline
NEW_BASELINE = "A new baseline starts here."
RESTARTED = "The baseline restarts from this reading."
REVIEWED = "Earlier readings were far off, and have left the baseline."
LEFT_OUT = "It is left out of the baseline."
FROZEN = "The baseline is now frozen."
PAUSED = "Learning is paused until the level is back, or a new lot."
UPPER_ONLY = "With so many non-detects, only upper limits apply."
WIDE = "The limits are wide because they rest on few readings."
PROVISIONAL = "The limits are provisional until they rest on 60 readings."
