"""The fixed numbers of the log's rules. The engine and the workbooks' formulas both read them.

Those without a source were chosen on real control series and on simulated ones, by the measures
in the manual's page on false alarms.
"""

import math

# Wander widens the limits once it is this many standard errors, each 1/√n, above zero (Bartlett
# 1946). It must be plainer still to slacken the CUSUM, since a fresh step looks like wander.
WANDER_Z, SLACK_WANDER_Z = 1.645, 2.326  # one-sided 5% and 1%
MOST_WANDER, MOST_UNBIASED_WANDER = 0.8, 0.9
LEAST_WANDER_DF = 3  # with fewer, the limits would be too wide to catch even a typo

# A gross reading is over GROSS_T predictive SDs out, and rarer than GROSS_Z normal ones.
GROSS_T, GROSS_Z = 5.0, 3.0
# Baselines by their count of readings.
FEW, YOUNG, SETTLED = 5, 20, 60
FEW_DEGREES = 4  # with fewer degrees of freedom, the note says that the limits are wide

# Once so many readings have joined, the rest judge the first two, five and twenty. The last review
# asks for more, since a control's ordinary wander may double the SD between its first two months.
REVIEWS, SUSPECTS = (5, 10, 20, 40), (2, 5, 20)
REVIEW_LEVEL = 0.001
REVIEW_SD_RATIO, LAST_REVIEW_SD_RATIO = 2.0, 3.0

# The CUSUM's k and h, in SDs (Montgomery, Introduction to Statistical Quality Control, ch. 9).
# Clipping keeps one typo from signalling; the head start of h/2 is Lucas and Crosier's (1982).
CUSUM_SLACK, CUSUM_LIMIT, CUSUM_CLIP = 0.5, 5.0, 3.0
CUSUM_HEAD_START = CUSUM_LIMIT / 2
JUMP_ALARMS = 4  # the readings for which a gross jump stays an alarm, however the limits widen
CUSUM_WAITS = 10  # readings, where both the centre and the SD are learned

# Non-detects are many from this count and above this share (the US EPA's Unified Guidance, 2009,
# §15.2, draws the same line at 10 to 15%).
NON_DETECT_COUNT, NON_DETECT_SHARE = 2, 0.15
# A detection limit is about 3 SD of a blank, and a quantification limit 10 (IUPAC: Currie 1995).
DETECTION_SDS, QUANTIFICATION_SDS = 3.0, 10.0

# The SD of the difference of two rounding errors, each uniform over one step.
SD_PER_RESOLUTION = 1 / math.sqrt(6)
# The smallest change is the display's step once it has been seen so often: twice if it divides
# COARSEST_STEP units of the last decimal place, as in displays that count in twos or fives.
USUAL_STEP_SEEN, ANY_STEP_SEEN, COARSEST_STEP = 2, 5, 10
ALIKE = 1.01  # changes within this ratio are the same

# (10.4 − 10) / 0.2 comes out a little above 2, so a score must pass a line by more than this.
SCORE_ROUNDING = 1e-9
LARGEST = 1e100  # of a reading or its reciprocal, so that every square can be held
