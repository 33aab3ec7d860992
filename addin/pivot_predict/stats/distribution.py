"""What every distribution offers, under scipy's method names."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np
from scipy.special import ndtri_exp

from pivot_predict.stats.arrays import Bools, Floats, Ints

Side = Literal["both", "upper", "lower"]
SIDES: tuple[Side, ...] = ("both", "upper", "lower")
Level = TypeVar("Level", float, Floats)


def tail_area(level: Level, side: Side) -> Level:
    """The probability beyond each limit."""
    return (1 - level) / 2 if side == "both" else 1 - level


class Distribution(ABC):
    """Each tail is computed directly, never as 1 − the other. NaN is "cannot vouch for it"."""

    @abstractmethod
    def logpdf(self, x: Floats) -> Floats: ...

    @abstractmethod
    def logcdf(self, x: Floats) -> Floats: ...

    @abstractmethod
    def logsf(self, x: Floats) -> Floats: ...

    @abstractmethod
    def ppf(self, q: Floats) -> Floats: ...

    @abstractmethod
    def isf(self, q: Floats) -> Floats: ...

    def pdf(self, x: Floats) -> Floats:
        return np.exp(self.logpdf(x))

    def cdf(self, x: Floats) -> Floats:
        return np.exp(self.logcdf(x))

    def sf(self, x: Floats) -> Floats:
        return np.exp(self.logsf(x))

    def rules_out(self, x: Floats) -> Bools:
        """Where x cannot occur: beyond the support, or in a gap of a measured density."""
        return np.isneginf(self.logpdf(x))

    def interval(self, level: float | Floats) -> tuple[Floats, Floats]:
        return self.limits(level, "both")

    def limits(self, level: float | Floats, side: Side) -> tuple[Floats, Floats]:
        """Lower and upper limit. An open side is infinite."""
        tail = np.asarray(tail_area(np.asarray(level), side))
        if side == "both":
            return self.equal_tails(tail)
        infinite = np.full_like(tail, np.inf)
        return (-infinite, self.isf(tail)) if side == "upper" else (self.ppf(tail), infinite)

    def equal_tails(self, tail: Floats) -> tuple[Floats, Floats]:
        """ppf and isf together, which halves the work for a symmetric distribution."""
        return self.ppf(tail), self.isf(tail)

    def score(self, x: Floats) -> Floats:
        """The normal score Φ⁻¹(cdf(x)), from the nearer tail."""
        below, above = self.logcdf(x), self.logsf(x)
        return np.where(below < above, 1, -1) * np.asarray(ndtri_exp(np.minimum(below, above)))


class Remapped(Distribution):
    """The distribution of a rising function of a variable whose distribution is `inner`."""

    inner: Distribution

    @abstractmethod
    def inward(self, x: Floats) -> Floats: ...

    @abstractmethod
    def outward(self, y: Floats) -> Floats: ...

    def logpdf(self, x: Floats) -> Floats:
        return self.inner.logpdf(self.inward(x))

    def logcdf(self, x: Floats) -> Floats:
        return self.inner.logcdf(self.inward(x))

    def logsf(self, x: Floats) -> Floats:
        return self.inner.logsf(self.inward(x))

    def rules_out(self, x: Floats) -> Bools:
        return self.inner.rules_out(self.inward(x))

    def score(self, x: Floats) -> Floats:
        return self.inner.score(self.inward(x))

    def ppf(self, q: Floats) -> Floats:
        return self.outward(self.inner.ppf(np.asarray(q)))

    def isf(self, q: Floats) -> Floats:
        return self.outward(self.inner.isf(np.asarray(q)))

    def equal_tails(self, tail: Floats) -> tuple[Floats, Floats]:
        lower, upper = self.inner.equal_tails(tail)
        return self.outward(lower), self.outward(upper)


@dataclass(eq=False)
class Shifted(Remapped):
    """A distribution of offsets, put back at its reference: readings near 1e7 lose no digits."""

    inner: Distribution
    by: float | Floats

    def inward(self, x: Floats) -> Floats:
        return np.asarray(x - self.by)

    def outward(self, y: Floats) -> Floats:
        return y + self.by


@dataclass(eq=False)
class Stretched(Remapped):
    """A distribution times a positive factor, which may differ from row to row."""

    inner: Distribution
    by: float | Floats

    def inward(self, x: Floats) -> Floats:
        return np.asarray(x / self.by)

    def outward(self, y: Floats) -> Floats:
        return y * self.by

    def logpdf(self, x: Floats) -> Floats:
        return np.asarray(super().logpdf(x) - np.log(self.by))


@dataclass(eq=False)
class RowWise(Distribution):
    """Different distributions for different rows of one array. A row that has none is NaN."""

    size: int
    parts: Sequence[tuple[Ints, Distribution]]

    def _each(self, method: str, values: Floats) -> Floats:
        values, result = np.broadcast_to(values, self.size), np.full(self.size, np.nan)
        for rows, distribution in self.parts:
            result[rows] = getattr(distribution, method)(values[rows])
        return result

    def logpdf(self, x: Floats) -> Floats:
        return self._each("logpdf", x)

    def logcdf(self, x: Floats) -> Floats:
        return self._each("logcdf", x)

    def logsf(self, x: Floats) -> Floats:
        return self._each("logsf", x)

    def ppf(self, q: Floats) -> Floats:
        return self._each("ppf", q)

    def isf(self, q: Floats) -> Floats:
        return self._each("isf", q)

    def equal_tails(self, tail: Floats) -> tuple[Floats, Floats]:
        tail, limits = np.broadcast_to(tail, self.size), np.full((2, self.size), np.nan)
        for rows, distribution in self.parts:
            limits[:, rows] = distribution.equal_tails(tail[rows])
        return limits[0], limits[1]

    def rules_out(self, x: Floats) -> Bools:
        return np.asarray(self._each("rules_out", x) == 1)

    def score(self, x: Floats) -> Floats:
        return self._each("score", x)
