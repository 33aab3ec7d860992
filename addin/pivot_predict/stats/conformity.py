"""From a prediction to a decision: risk, guard bands, En, r, and when a trend reaches a tolerance.

The risk here is about the next reading. JCGM 106's is about the true value, given a prior.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats
from pivot_predict.stats.distribution import Distribution, Shifted, Side
from pivot_predict.stats.errors import DomainError, UnreadableError
from pivot_predict.stats.noise.scale import LogScale
from pivot_predict.stats.predictive.pair import Scaled, display_of, pivot_of
from pivot_predict.stats.predictive.rounded import Rounded, edge_of
from pivot_predict.stats.student import Student, Values

RISK = 0.05
R_PER_SD = 2.8  # 1.96 · √2, rounded as in ISO 5725-6, 4.1
_SHARES = np.arange(1, 33) / 32  # of the risk, that one tail may take
_STEPS_IN = np.arange(64)  # of a coarse display, over which a risk falls off from either edge


class Tolerance(NamedTuple):
    """An open side is infinite."""

    lower: float
    upper: float

    @classmethod
    def of(cls, lower: float | None, upper: float | None) -> Self:
        if lower is None and upper is None:
            raise UnreadableError("lower and upper are both blank. Enter a tolerance limit.")
        if lower is not None and upper is not None and lower >= upper:
            raise DomainError(f"lower is {lower:.15g}, but must be below upper, {upper:.15g}.")
        return cls(-math.inf if lower is None else lower, math.inf if upper is None else upper)

    @property
    def side(self) -> Side:
        return "upper" if self.lower == -math.inf else "lower" if self.upper == math.inf else "both"


def check_risk(name: str, value: float) -> float:
    """At most 0.5, which catches a level typed in its place."""
    if 0 < value <= 0.5:
        return value
    raise DomainError(
        f"{name} is {value:g}, but must be above 0 and at most 0.5. For 5%, enter 5% or 0.05."
    )


def risk_outside(predicted: Distribution, tolerance: Tolerance) -> Floats:
    """The chance that the reading is out of tolerance."""

    def beyond(limit: float, outward: int) -> Values:
        if math.isinf(limit):
            return 0.0
        if isinstance(predicted, Rounded) and predicted.is_coarse:
            return predicted.shown_beyond(limit, outward)
        return (predicted.sf if outward > 0 else predicted.cdf)(np.asarray(limit))

    return np.asarray(np.minimum(beyond(tolerance.lower, -1) + beyond(tolerance.upper, 1), 1.0))


def acceptance_limits(
    first: Scaled, second: Scaled | None, tolerance: Tolerance, risk: float
) -> tuple[Floats, Floats]:
    """The first readings after which the second is out of tolerance with at most this risk."""
    pivot, scale = pivot_of(first, second)
    display = display_of(first, second)
    if display is None or not Rounded(pivot, None, display.step, 0.0).is_coarse:
        return _smooth_limits(pivot, scale, tolerance, risk)
    if display.is_shared:
        return _in_whole_steps(display.pivot(), float(display.step), tolerance, risk)
    lower, upper = (float(x) for x in _edges(tolerance, float(display.step), 0.0))
    if lower >= upper:
        raise _no_room(risk)
    return _smooth_limits(display.pivot(), None, Tolerance(lower, upper), risk)


def _edges(tolerance: Tolerance, step: float, origin: Values) -> tuple[Floats, Floats]:
    """The tolerance for the value before it is rounded."""
    lower, upper = (
        edge_of(limit, outward, step, origin) if math.isfinite(limit) else np.asarray(limit)
        for limit, outward in zip(tolerance, (-1, 1), strict=True)
    )
    return lower, upper


def _in_whole_steps(
    unrounded: Distribution, step: float, tolerance: Tolerance, risk: float
) -> tuple[Floats, Floats]:
    """Both readings are on one display, so the risk jumps at whole steps from either limit."""
    widest = Tolerance(tolerance.lower - step / 2, tolerance.upper + step / 2)
    outer = _smooth_limits(unrounded, None, widest, risk)
    if np.isnan(outer).any():
        return outer
    jumps = np.unique(
        [
            limit + step * (np.round((bound - limit) / step) + inward * (_STEPS_IN - 1))
            for limit in filter(math.isfinite, tolerance)
            for bound, inward in zip(outer, (1, -1), strict=True)
            if math.isfinite(bound)
        ]
    )
    trials = np.unique([*jumps, *(jumps[1:] + jumps[:-1]) / 2])
    lower, upper = _edges(tolerance, step, trials)
    risks = np.zeros_like(trials)
    if tolerance.side != "upper":
        risks += unrounded.cdf(lower - trials)
    if tolerance.side != "lower":
        risks += unrounded.sf(upper - trials)
    if not risks[safest := risks.argmin()] <= risk:
        raise _no_room(risk)
    stretch = np.cumsum(~(risks <= risk))
    inside = trials[(stretch == stretch[safest]) & (risks <= risk)]
    # A reading of 10.1 must count as inside a limit of 10.3 − 0.2, whichever way that rounds.
    size = max(map(abs, filter(math.isfinite, tolerance))) + step
    ends = np.round(inside[[0, -1]], 14 - math.floor(math.log10(size))) + 0.0
    ends = np.where(np.isinf(tolerance), tolerance, ends)
    return ends[0], ends[1]


def _no_room(risk: float) -> DomainError:
    return DomainError(
        f"The tolerance leaves no room: wherever a reading lies, the risk is above "
        f"{100 * risk:g}%. Measure more precisely, or accept a higher risk."
    )


def _smooth_limits(
    pivot: Distribution, scale: LogScale | None, tolerance: Tolerance, risk: float
) -> tuple[Floats, Floats]:
    if scale is not None:
        moved = np.nan_to_num(scale.forward(np.array(tolerance)), True, -np.inf, np.inf, -np.inf)
        if moved[1] == -np.inf:
            raise DomainError(f"upper is {tolerance.upper:g}, but must be above 0 under cv noise.")
        limits = scale.backward(np.array(_smooth_limits(pivot, None, Tolerance(*moved), risk)))
        return np.where(tolerance.side == "upper", -np.inf, limits[0]), limits[1]
    if tolerance.side == "both":
        return _two_tailed(pivot, tolerance, risk)
    tail = np.asarray(risk)
    return tolerance.lower - pivot.ppf(tail), tolerance.upper - pivot.isf(tail)


def _two_tailed(pivot: Distribution, tolerance: Tolerance, risk: float) -> tuple[Floats, Floats]:
    """The stretch around the safest reading. Noise with several modes may have others."""
    from scipy import optimize  # slow to load

    def excess(x1: Floats) -> Floats:
        return risk_outside(Shifted(pivot, x1), tolerance) - risk

    # Each tail alone sets an outer bound. Between neighbouring trials, neither tail changes by
    # more than one share of the risk.
    by_lower = tolerance.lower - pivot.ppf(risk * _SHARES)
    by_upper = tolerance.upper - pivot.isf(risk * _SHARES)
    trials = np.unique(np.clip([by_lower, by_upper], by_lower[-1], by_upper[-1]))
    if np.isnan(trials).any():
        return np.asarray(np.nan), np.asarray(np.nan)
    excesses = excess(trials)
    best = int(excesses.argmin())
    safest = trials[best]
    if excesses[best] >= 0 and len(trials) > 1:  # any room lies between two trials
        left, right = trials[max(best - 1, 0)], trials[min(best + 1, len(trials) - 1)]
        found = optimize.minimize_scalar(
            lambda part: float(excess(left + part * (right - left))), bounds=(0, 1)
        )
        safest = left + found.x * (right - left)
    if not excess(safest) <= 0:
        raise _no_room(risk)

    def edge(outward: Floats, too_risky: Bools) -> Floats:
        if not too_risky.any():
            return np.asarray(outward[-1] if len(outward) else safest)
        first = int(too_risky.argmax())
        inner, outer = outward[first - 1] if first else safest, outward[first]
        if not excess(inner) <= 0 < excess(outer):  # one of them is the edge, up to rounding
            return np.asarray(min(inner, outer, key=lambda x1: abs(float(excess(x1)))))
        step = 1e-13 * abs(outer - inner)
        return np.asarray(optimize.brentq(lambda x1: float(excess(x1)), inner, outer, xtol=step))

    below, above = trials < safest, trials > safest
    return (
        edge(trials[below][::-1], excesses[below][::-1] > 0),
        edge(trials[above], excesses[above] > 0),
    )


def en_number(x1: Values, expanded1: Values, x2: Values, expanded2: Values) -> Floats:
    """En of ISO 13528, 9.7, from expanded uncertainties at about 95%. |En| ≤ 1 passes."""
    return np.asarray((x2 - x1) / np.hypot(expanded1, expanded2))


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
    width = k * math.hypot(line.sd_next, line.se_value)  # the unit of what follows
    gap, rate = sign * (tolerance - line.value) / width, sign * line.slope / width
    widening = k * line.se_slope / width

    # At a time u after the centre, the limit is rate·u + hypot(1, widening·u). That is convex,
    # so it rises through the gap at most once, at a root of a quadratic.
    ahead = now - line.centre
    already = rate * ahead + math.hypot(1, widening * ahead) >= gap
    curvature = (rate - widening) * (rate + widening)
    discriminant = np.square(widening * gap) + curvature
    if not math.isfinite(discriminant):
        return math.nan
    if rate + widening <= 0 or discriminant < 0 or (curvature <= 0 and gap <= 0):
        return -math.inf if already else math.inf
    root = math.sqrt(discriminant)
    if gap * rate > 0:  # of the root's two forms, the one that does not cancel
        time = line.centre + (gap - 1) * (gap + 1) / (gap * rate + root)
    else:
        time = line.centre + (gap * rate - root) / curvature
    if not already:
        return max(time, now)
    rising = rate + np.square(widening) * ahead / math.hypot(1, widening * ahead) > 0
    return min(time, now) if rising else -math.inf
