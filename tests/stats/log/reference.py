"""The rules of docs/log.md, a row at a time, sharing no code with the product.

Every row refits its baseline from the readings themselves, with scipy.stats for the t.
"""

import math
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from statistics import fmean

import numpy as np
from scipy import special, stats

TINY = 1e-9  # a score must pass a line by this much


@dataclass
class Case:
    """`sd` is on the log scale under `cv`. Columns hold None for a blank."""

    readings: list
    sd: float | list | None = None
    df: float = math.inf
    cv: bool = False
    knee: float | None = None
    settings: dict = field(default_factory=dict)
    exclude: list | None = None
    lot: list | None = None
    target: list | None = None
    times: list | None = None

    def noise(self, sd):
        if not self.cv:
            return sd if self.df == math.inf else f"normal({sd!r}, df={self.df})"
        if sd is None:
            return "cv(?)"
        floor = f", floor={self.knee * sd!r}" if self.knee else ""
        df = "" if self.df == math.inf else f", df={self.df}"
        return f"cv({100 * math.sqrt(math.expm1(sd * sd))!r}%{floor}{df})"

    def arguments(self):
        """The same log as PIVOT_LOG takes it."""
        per_row = isinstance(self.sd, list)
        sigma = [sd and self.noise(sd) for sd in self.sd] if per_row else self.noise(self.sd)
        settings = [list(pair) for pair in self.settings.items()] or None
        return self.readings, sigma, settings, self.exclude, self.lot, self.target, self.times


@cache
def t_quantile(tail, df):
    return stats.norm.isf(tail) if df == math.inf else stats.t.isf(tail, df)


def normal_score(t, df):
    if df == math.inf or t == 0:
        return t
    return math.copysign(special.ndtri(special.stdtr(df, -abs(t))), t)


def filled(column, size):
    last, result = None, []
    for cell in column if isinstance(column, list) else [column] * size:
        last = last if cell is None else cell
        result.append(last)
    return result


@dataclass
class Point:
    y: float
    time: float
    sd: float | None  # where each row has its own
    step: float | None = None  # from the reading before


class Reference:
    def __init__(self, case):
        self.case, get = case, case.settings.get
        self.model, self.side = get("model", "level"), get("side", "both")
        self.rules = get("rules", "none" if self.model == "previous" else "cusum")
        self.freeze = get("freeze", math.inf)
        self.known = case.sd is not None and case.df == math.inf
        self.per_row = isinstance(case.sd, list)
        self.carried_ss = self.carried_df = 0
        self.baseline = []
        self.new_lot()

    def forward(self, x):
        knee = self.case.knee
        return x if not self.case.cv else math.asinh(x / knee) if knee else math.log(x)

    def backward(self, y):
        knee = self.case.knee
        with np.errstate(over="ignore"):
            return y if not self.case.cv else knee * np.sinh(y) if knee else np.exp(y)

    def converted(self, sd, y):
        return sd / math.hypot(self.backward(y), self.case.knee or 0) if self.case.cv else sd

    def tail(self, name, side=None):
        level = self.case.settings.get(name, {"warning": 0.95, "action": 0.9973}[name])
        return (1 - level) / (2 if (side or self.side) == "both" else 1)

    def new_lot(self):
        if self.case.settings.get("carry_sd"):
            ss, df = self.scatter(self.baseline)
            self.carried_ss, self.carried_df = self.carried_ss + ss, self.carried_df + df
        self.numbers, self.bounds, self.last, self.closed = [], 0, None, False
        self.restart()

    def restart(self):
        self.baseline, self.scores, self.high, self.low = [], [], 0, 0

    def line(self, points, time):
        """Weighted least squares: the value at `time`, its variance factor, and the residual SS."""
        t, y = np.array([(p.time - time, p.y - points[0].y) for p in points]).T
        root = np.array([1 / p.sd if self.per_row else 1 for p in points])
        design = np.column_stack([root, root * (t - t.mean())])
        inverse = np.linalg.pinv(design)
        residuals = root * y - design @ (inverse @ (root * y))
        at = np.array([1, -t.mean()]) @ inverse
        ss = residuals @ residuals
        return points[0].y + at @ (root * y), at @ at, ss if ss > 1e-24 else 0.0

    def scatter(self, points):
        if len(points) < 2:
            return 0, 0
        if self.model == "previous":
            return sum(p.step**2 for p in points[1:]) / 2, len(points) - 1
        if self.model == "trend" and len({p.time for p in points}) > 1:
            return self.line(points, points[0].time)[2], len(points) - 2
        mean = fmean(p.y - points[0].y for p in points)
        return sum((p.y - points[0].y - mean) ** 2 for p in points), len(points) - 1

    def floor(self):
        if "resolution" in self.case.settings:
            return self.case.settings["resolution"] / math.sqrt(6)
        steps = [abs(b - a) for a, b in zip(self.numbers, self.numbers[1:], strict=False) if a != b]
        if self.case.sd is not None or self.model == "trend" or not steps:
            return 0
        place = min(0, *(Decimal(repr(x)).normalize().as_tuple().exponent for x in self.numbers))
        return min(*steps, 10 * 10.0**place) / math.sqrt(6)

    def centre(self, time):
        """The baseline's estimate and its variance: in units of σ², unless each row has an SD."""
        points = self.baseline
        if self.model == "previous":
            return self.last and (self.last.y, self.last.sd**2 if self.per_row else 1)
        if self.model == "trend":
            spread = time is not None and len({p.time for p in points}) > 1
            return self.line(points, time)[:2] if spread else None
        if not points:
            return None
        weights = [p.sd**-2 if self.per_row else 1 for p in points]
        return points[0].y + fmean([p.y - points[0].y for p in points], weights), 1 / sum(weights)

    def theta(self, estimate, sd, target):
        """θ and its variance, with the target if there is one."""
        estimate = estimate and (estimate[0], estimate[1] * (1 if self.per_row else sd**2))
        if target is None:
            return estimate
        aim = self.forward(target)
        prior = self.converted(self.case.settings.get("target_sigma", 0), aim) ** 2
        if not estimate or not prior:
            return aim, prior
        variance = 1 / (1 / prior + 1 / estimate[1])
        return variance * (aim / prior + estimate[0] / estimate[1]), variance

    def predict(self, sd, target, time):
        """Centre, scale and degrees of freedom; or None."""
        df = math.inf
        if not self.known:
            ss, df = self.scatter(self.baseline)
            ss, df = ss + self.carried_ss, df + self.carried_df
            if sd is not None:
                ss, df = ss + self.case.df * sd**2, df + self.case.df
            if not df:
                return None
            sd = math.sqrt(ss / df)
        estimate = self.centre(time)
        if not (theta := self.theta(estimate, sd, target)):
            return None
        sd = max(sd, self.converted(self.floor(), theta[0]))
        centre, variance = self.theta(estimate, sd, target)
        return centre, math.sqrt(sd**2 + variance), df

    def limits(self, predicted):
        if not predicted:
            return [math.nan] * 5
        centre, scale, df = predicted
        cells = [self.backward(centre)]
        for name in ("warning", "action"):
            half = t_quantile(self.tail(name), df) * scale
            cells.append(math.nan if self.side == "upper" else self.backward(centre - half))
            cells.append(math.nan if self.side == "lower" else self.backward(centre + half))
        return cells

    def fires(self, z):
        signs = {"both": (1, -1), "upper": (1,), "lower": (-1,)}[self.side]
        if self.rules == "cusum":
            z = max(-3, min(3, z))
            self.high = max(0, self.high + z - 0.5) if 1 in signs else 0
            self.low = max(0, self.low - z - 0.5) if -1 in signs else 0
            if fired := max(self.high, self.low) > 5 + TINY:
                self.high = self.low = 0
            return fired
        self.scores.append(z)
        runs = (
            len(self.scores) >= count and all(sign * s > line + TINY for s in self.scores[-count:])
            for count, line in ((2, 2), (4, 1), (10, 0))
            for sign in signs
        )
        pair = self.scores[-2:]
        opposite = self.side == "both" and max(pair) > 2 + TINY and min(pair) < -2 - TINY
        return self.rules == "westgard" and (opposite or any(runs))

    def has_outlier(self):
        mean = fmean(p.y for p in self.baseline)
        *rest, far = sorted(self.baseline, key=lambda p: abs(p.y - mean))
        centre, df = fmean(p.y for p in rest), 3 + self.carried_df
        sd = math.sqrt((self.scatter(rest)[0] + self.carried_ss) / df)
        sd = max(sd, self.converted(self.floor(), centre))
        half = t_quantile(self.tail("action", "both"), df) * sd * math.sqrt(1.25)
        return sd > 0 and abs(far.y - centre) > half

    def number(self, x, sd, time, predicted, limits, flat, fixed):
        """Judge a numeric reading and apply the baseline rules. Returns z and the verdict."""
        n, y, z, fired = len(self.baseline), self.forward(x), math.nan, False
        verdict, joins = "LEARNING", True
        if predicted:
            error = y - predicted[0]
            z = normal_score(error / predicted[1] * (abs(error) > 1e-15 * abs(y)), predicted[2])
            fired = self.fires(z)
            verdict = "SHIFT" if fired else "WARNING" if x < limits[1] or x > limits[2] else "OK"
            if x < limits[3] or x > limits[4]:
                verdict, joins = "ACTION", False
        elif flat and n >= 5 and not math.isclose(y, self.centre(time)[0], abs_tol=1e-12):
            verdict, joins = "WARNING", False
        self.closed |= n >= self.freeze or (fired and n >= 20 and self.model == "level")
        own = max(sd, self.converted(self.floor(), y)) if self.per_row else None
        self.last = Point(y, time, own, self.last and y - self.last.y)
        self.numbers.append(x)
        if joins and not self.closed:
            self.baseline.append(self.last)
            if n == 4 and self.model == "level" and sd is None and self.has_outlier():
                self.restart()
        elif (
            verdict == "ACTION" and n < 5 and not (self.closed or fixed or self.model == "previous")
        ):
            self.restart()
        return z, verdict

    def row(self, x, sd, target, time, excluded):
        n, z = len(self.baseline), math.nan
        fixed = target is not None and self.known and "target_sigma" not in self.case.settings
        withheld = self.bounds >= 2 and self.bounds / (self.bounds + len(self.numbers)) > 0.15
        predicted = None if withheld and not fixed else self.predict(sd, target, time)
        flat = bool(predicted) and predicted[1] == 0
        predicted = None if flat else predicted
        limits = self.limits(predicted)
        if x is None:
            verdict = "NEXT"
        elif excluded:
            verdict = "EXCLUDED"
        elif isinstance(x, str) and x[0] in "<>":
            self.bounds += 1
            beyond = float(x[1:]) <= limits[3] if x[0] == "<" else float(x[1:]) >= limits[4]
            verdict = "ACTION" if beyond else "CENSORED"
        elif isinstance(x, str) or (self.case.cv and not self.case.knee and x <= 0) or time is None:
            verdict = "INVALID"
        else:
            z, verdict = self.number(x, sd, time, predicted, limits, flat, fixed)
        return [n, *limits, z, verdict]

    def times(self, last):
        case = self.case
        if self.model != "trend" or not any(t is not None for t in case.times or []):
            return range(len(case.readings))
        times = list(case.times)
        dated = [t for t, x in zip(times, case.readings, strict=True) if None not in (t, x)]
        if last + 1 < len(times) and times[last + 1] is None and len(dated) > 1:
            times[last + 1] = dated[-1] + (dated[-1] - dated[-2])
        return times

    def rows(self):
        """The first eight columns, with NaN for an empty number."""
        case, size, label, rows = self.case, len(self.case.readings), None, []
        last = max((row for row, x in enumerate(case.readings) if x is not None), default=-1)
        sds, targets, lots = (filled(each, size) for each in (case.sd, case.target, case.lot))
        times = self.times(last)
        for row, x in enumerate(case.readings):
            if lots[row] is not None and lots[row].strip().lower() != label:
                label = lots[row].strip().lower()
                self.new_lot()
            if x is None and row != last + 1:
                rows.append([math.nan] * 7 + [""])
            else:
                excluded = case.exclude and case.exclude[row] not in (None, False, 0, "no")
                rows.append(self.row(x, sds[row], targets[row], times[row], excluded))
        return rows
