"""The scale on which noise in proportion to the value is normal."""

import math
from dataclasses import dataclass

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.distribution import Distribution, Remapped


def log_sd(cv: float) -> float:
    """The SD of log x that gives a lognormal x this coefficient of variation."""
    return math.sqrt(math.log1p(cv * cv))


@dataclass(frozen=True)
class LogScale:
    """log x or, where the noise levels off to a floor, asinh(x / knee), with knee = floor / c.

    The second is the generalised logarithm for the two-component model of Rocke and Lorenzato
    (Technometrics 37, 1995).
    """

    knee: float | None = None

    def forward(self, x: float | Floats) -> Floats:
        """NaN where x has no logarithm."""
        if self.knee:
            return np.asarray(np.arcsinh(x / self.knee))
        return np.log(np.where(x > 0, x, np.nan))

    def backward(self, y: float | Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(self.knee * np.sinh(y) if self.knee else np.exp(y))

    def slope(self, x: float | Floats) -> Floats:
        """dy/dx, which converts a small SD in the reading's units to this scale."""
        return np.asarray(1 / np.hypot(x, self.knee or 0.0))

    def slope_at(self, y: float) -> float:
        """The same at one place on this scale."""
        return 1 / (self.knee * math.cosh(y)) if self.knee else math.exp(-y)

    def like(self, other: "LogScale") -> bool:
        return math.isclose(self.knee or 0.0, other.knee or 0.0, rel_tol=1e-12)


@dataclass(eq=False)
class Unlogged(Remapped):
    """A distribution on a LogScale, in the reading's units."""

    inner: Distribution
    scale: LogScale

    def inward(self, x: Floats) -> Floats:
        y = self.scale.forward(x)
        return np.where(np.isnan(y) & (x <= 0), -np.inf, y)

    def outward(self, y: Floats) -> Floats:
        return self.scale.backward(y)

    def logpdf(self, x: Floats) -> Floats:
        y = self.inward(x)
        with np.errstate(all="ignore"):
            stretched = self.inner.logpdf(y) + np.log(self.scale.slope(x))
        return np.where(np.isinf(y), -np.inf, stretched)
