"""From a prediction to a decision: En, r, and when a trend's limit reaches a tolerance."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.student import Student, Values

R_PER_SD = 2.8  # 1.96 · √2, rounded as in ISO 5725-6, 4.1


def en_number(x1: Values, expanded1: Values, x2: Values, expanded2: Values) -> Floats:
    """En of ISO 13528, 9.7, from expanded uncertainties at about 95%. |En| ≤ 1 passes."""
    return np.asarray((x2 - x1) / np.hypot(expanded1, expanded2))


def repeatability_limit(sd: Values) -> Floats:
    """r of ISO 5725-6, 4.1: 95% of duplicates with this SD differ by no more."""
    return np.asarray(R_PER_SD * sd)


@dataclass(frozen=True)
class Line:
    """A fitted line, about the (weighted) mean time, where value and slope are uncorrelated."""

    centre: float
    value: float
    slope: float
    se_value: float
    se_slope: float
    sd_next: float  # of the reading to come
    df: float = math.inf  # infinite for a known SD

    def reading_at(self, time: Values) -> Student:
        ahead = time - self.centre
        sd = np.hypot(math.hypot(self.sd_next, self.se_value), self.se_slope * ahead)
        return Student(self.value + self.slope * ahead, sd, self.df)


def reach_time(
    line: Line, tolerance: float, side: Literal["lower", "upper"], tail: float, now: float
) -> float:
    """When the limit with `tail` beyond it (0.025 for a 95% pair) passes the tolerance.

    The time is after `now` if the limit is still inside then, and infinite if it stays inside.
    Otherwise it is `now` or earlier: when the limit passed, or −∞ if it has never been inside.
    """
    sign = 1 if side == "upper" else -1
    k = float(Student(0.0, 1.0, line.df).isf(np.asarray(tail)))
    gap, rate = sign * (tolerance - line.value), sign * line.slope
    width, widening = k * math.hypot(line.sd_next, line.se_value), k * line.se_slope

    # At a time u after the centre, the limit is rate·u + hypot(width, widening·u). That is convex,
    # so it rises through the gap at most once, at a root of a quadratic.
    ahead = now - line.centre
    already = rate * ahead + math.hypot(width, widening * ahead) >= gap
    curvature = (rate - widening) * (rate + widening)
    discriminant = (widening * gap) ** 2 + curvature * width**2
    if rate + widening <= 0 or discriminant < 0 or (curvature <= 0 and gap <= 0):
        return -math.inf if already else math.inf
    root = math.sqrt(discriminant)
    if gap * rate > 0:  # of the root's two forms, the one that does not cancel
        time = line.centre + (gap - width) * (gap + width) / (gap * rate + root)
    else:
        time = line.centre + (gap * rate - root) / curvature
    if not already:
        return max(time, now)
    rising = rate + widening**2 * ahead / math.hypot(width, widening * ahead) > 0
    return min(time, now) if rising else -math.inf
