"""Weighted least squares, one reading at a time, and the wander about the fit.

Every sum grows by a term formed from differences (Welford 1962), so readings near 1e7 lose no
digits, and tied readings give exactly no scatter.
"""

import math

from pivot_predict.stats.log.constants import (
    LEAST_WANDER_DF,
    MOST_UNBIASED_WANDER,
    MOST_WANDER,
    SCORE_ROUNDING,
    SLACK_WANDER_Z,
    WANDER_Z,
)


def lag_one(steps: float, squares: float) -> float:
    """The lag-1 correlation, from von Neumann's ratio (1941) of these two sums of squares."""
    return 1 - steps / (2 * squares) if squares > 0 else 0.0


class LevelFit:
    """One constant: the weighted mean."""

    parameters = 1

    def __init__(self) -> None:
        self.n = 0
        self.weight = self.mean = 0.0
        self.squares = 0.0  # of the residuals
        self.steps = 0.0  # the squares of the residuals' successive differences
        self.last = math.nan
        self.wander = 0.0  # the lag-1 correlation, if it is beyond chance
        self.slack = 0.0  # what it adds to the CUSUM's
        self.inflation = 1.0  # readings per independent reading
        self.variance, self.df = 0.0, 0

    def at(self, time: float) -> tuple[float, float]:
        """The fitted value, and its variance in units of σ². Both are NaN until there is one."""
        return (self.mean, self.inflation / self.weight) if self.n else (math.nan, math.nan)

    def add(self, y: float, time: float, weight: float) -> None:
        error = y - self.mean
        self.weight += weight
        self.mean += error * (weight / self.weight)
        self.squares += weight * error * (y - self.mean)
        self._count(y, y - self.last, weight)

    def pass_over(self, y: float, weight: float) -> None:
        """Take note of a reading that does not join as it is."""

    def _count(self, y: float, step: float, weight: float) -> None:
        """What wandering readings are worth, for the mean and for the variance, is from Bayley and
        Hammersley (1946).
        """
        n = self.n = self.n + 1
        self.last, parameters = y, self.parameters
        if n > 1:
            self.steps += weight * step * step
        if n <= parameters:
            return
        r = lag_one(self.steps, self.squares)
        if (z := r * math.sqrt(n)) < WANDER_Z or n <= 2 * parameters:
            self.wander = self.slack = 0.0
            self.inflation, self.df = 1.0, n - parameters
        else:
            r = self.wander = min(r, MOST_WANDER)
            self.slack = r if z >= SLACK_WANDER_Z else 0.0
            unbiased = min(r + (1 + 3 * r) / n, MOST_UNBIASED_WANDER)  # Marriott, Pope 1954
            self.inflation = min((1 + unbiased) / (1 - unbiased), n / (2 * parameters))
            df = int(n * (1 - r * r) / (1 + r * r) + SCORE_ROUNDING) - parameters
            self.df = max(df, min(LEAST_WANDER_DF, n - parameters))
        # Readings that wander scatter less about their own fit than about the true value.
        self.variance = self.squares / (n - parameters * self.inflation)


class LineFit(LevelFit):
    """A straight line in time."""

    parameters = 2

    def __init__(self) -> None:
        super().__init__()
        self.mean_time = self.time_squares = self.products = self.slope = self._last_time = 0.0

    def at(self, time: float) -> tuple[float, float]:
        if not self.time_squares:
            return math.nan, math.nan
        lead = time - self.mean_time
        leverage = 1 / self.weight + lead * lead / self.time_squares
        return self.mean + self.slope * lead, self.inflation * leverage

    def add(self, y: float, time: float, weight: float) -> None:
        error, lead = y - self.mean, time - self.mean_time
        if self.n and (self.time_squares or not lead):  # the first other time only sets the slope
            leverage = 1 / self.weight + (lead * lead / self.time_squares if lead else 0.0)
            self.squares += (error - self.slope * lead) ** 2 / (1 / weight + leverage)
        self.weight += weight
        self.mean += error * (weight / self.weight)
        self.mean_time += lead * (weight / self.weight)
        self.time_squares += weight * lead * (time - self.mean_time)
        self.products += weight * lead * (y - self.mean)
        self.slope = self.products / self.time_squares if self.time_squares else 0.0
        gap, self._last_time = time - self._last_time, time
        self._count(y, y - self.last - self.slope * gap, weight)


class PreviousFit(LevelFit):
    """The last reading, whatever its verdict. The scatter is that of the steps."""

    def at(self, time: float) -> tuple[float, float]:
        return (self.mean, 1 / self.weight) if self.n else (math.nan, math.nan)

    def add(self, y: float, time: float, weight: float) -> None:
        if self.n:
            self.squares += (y - self.mean) ** 2 / (1 / weight + 1 / self.weight)
            self.variance = self.squares / self.n
        self.df, self.n = self.n, self.n + 1
        self.pass_over(y, weight)

    def pass_over(self, y: float, weight: float) -> None:
        self.mean, self.weight = y, weight


Fit = LevelFit
FITS: dict[str, type[Fit]] = {"level": LevelFit, "trend": LineFit, "previous": PreviousFit}
