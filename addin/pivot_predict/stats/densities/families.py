"""The named noise shapes. A family is its formulas; declaring the class gives it its noise text."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy import special

from pivot_predict.stats import student
from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.densities.base import HEAVIEST_TAIL, Anchored, Density, Transform, quiet
from pivot_predict.stats.errors import DomainError

_TINY = 1e-100  # in place of 0, in ratios such as sin(x) / x
_declared: dict[str, type["Family"]] = {}
FAMILIES: Mapping[str, type["Family"]] = _declared


@dataclass(frozen=True)
class Family(Density):
    """A shape with a scale. `class Name(Family, name="…")` adds it to FAMILIES."""

    scale: float
    name: ClassVar[str]
    gapless = True
    has_characteristic = True

    @abstractmethod
    def characteristic(self, t: Floats) -> Transform: ...

    def __init_subclass__(cls, name: str = "") -> None:
        super().__init_subclass__()
        if name:
            cls.name = name
            _declared[name] = cls

    def scaled(self, factor: float) -> Self:
        return replace(self, scale=self.scale * factor)

    def standard(self) -> tuple[Self, float]:
        return replace(self, scale=1.0), self.scale


class Symmetric(Family):
    """A family whose upper tail mirrors its lower."""

    symmetric = True

    def logsf(self, x: Floats) -> Floats:
        return self.logcdf(-x)

    def isf(self, q: Floats) -> Floats:
        return -self.ppf(q)


class Bounded(Anchored, Symmetric):
    """A family on ±scale, written in the gap to the nearer end: 0 there, 1 at the centre."""

    @abstractmethod
    def log_height(self, gap: Floats) -> Floats:
        """The log density at scale 1."""

    @abstractmethod
    def area(self, gap: Floats) -> Floats:
        """The probability within this gap of one end."""

    @abstractmethod
    def gap(self, area: Floats) -> Floats:
        """The inverse of `area`."""

    @property
    def support(self) -> tuple[float, float]:
        return -self.scale, self.scale

    def _gaps(self, anchor: Floats, step: Floats) -> tuple[Floats, Floats]:
        return (self.scale + anchor) + step, (self.scale - anchor) - step

    @quiet
    def logpdf_near(self, anchor: Floats, step: Floats) -> Floats:
        gap = np.minimum(*self._gaps(anchor, step)) / self.scale
        return np.where(gap < 0, -np.inf, self.log_height(gap) - math.log(self.scale))

    @quiet
    def logcdf_near(self, anchor: Floats, step: Floats) -> Floats:
        below, above = self._gaps(anchor, step)
        area = self.area(np.maximum(np.minimum(below, above), 0) / self.scale)
        return np.log(np.where(below < above, area, 1 - area))

    def logsf_near(self, anchor: Floats, step: Floats) -> Floats:
        return self.logcdf_near(-anchor, -step)

    def ppf(self, q: Floats) -> Floats:
        return np.copysign(self.scale * (1 - self.gap(np.minimum(q, 1 - q))), q - 0.5)


class Normal(Symmetric, name="normal"):
    """The bell curve; its scale is the SD."""

    power = 2
    has_bulk = True

    def bulk(self, log_area: Floats) -> tuple[Floats, Floats]:
        reach = self.scale * np.sqrt(-2 * log_area)
        return -reach, reach

    @quiet
    def logpdf(self, x: Floats) -> Floats:
        return -0.5 * np.square(x / self.scale) - math.log(self.scale * math.sqrt(2 * math.pi))

    def logcdf(self, x: Floats) -> Floats:
        return special.log_ndtr(x / self.scale)

    def ppf(self, q: Floats) -> Floats:
        return self.scale * special.ndtri(q)

    def characteristic(self, t: Floats) -> Floats:
        return np.exp(-0.5 * np.square(self.scale * t))


class Uniform(Bounded, name="uniform"):
    """Anywhere within ±scale alike: a tolerance, or a display's rounding."""

    power = 0

    def log_height(self, gap: Floats) -> Floats:
        return 0 * gap - math.log(2)

    def area(self, gap: Floats) -> Floats:
        return gap / 2

    def gap(self, area: Floats) -> Floats:
        return 2 * area

    def characteristic(self, t: Floats) -> Floats:
        return _sinc(self.scale * t)


class Rounding(Uniform):
    """resolution(step): the error of a display that shows whole steps."""

    @property
    def step(self) -> float:
        return 2 * self.scale


class Triangular(Bounded, name="triangular"):
    """Within ±scale, and likelier near 0."""

    @property
    def kinks(self) -> tuple[float, ...]:
        return -self.scale, 0.0, self.scale

    def log_height(self, gap: Floats) -> Floats:
        return np.log(gap)

    def area(self, gap: Floats) -> Floats:
        return gap * gap / 2

    def gap(self, area: Floats) -> Floats:
        return np.sqrt(2 * area)

    def characteristic(self, t: Floats) -> Floats:
        return np.square(_sinc(self.scale / 2 * t))


class Arcsine(Bounded, name="arcsine"):
    """A sine wave of amplitude `scale` read at a random time, such as a thermostat's cycle."""

    def log_height(self, gap: Floats) -> Floats:
        return -0.5 * np.log(gap * (2 - gap)) - math.log(math.pi)

    def area(self, gap: Floats) -> Floats:
        return np.asarray(2 / np.pi * np.arcsin(np.sqrt(gap / 2)))

    def gap(self, area: Floats) -> Floats:
        return 1 - np.sin(np.pi * (0.5 - area))

    def characteristic(self, t: Floats) -> Floats:
        return special.j0(self.scale * t)


class Laplace(Symmetric, name="laplace"):
    """Two-sided exponential noise: more outliers than normal noise has."""

    kinks = (0.0,)
    power = 1

    def logpdf(self, x: Floats) -> Floats:
        return np.abs(x) / -self.scale - math.log(2 * self.scale)

    def logcdf(self, x: Floats) -> Floats:
        tail = np.abs(x) / -self.scale - math.log(2)
        return np.where(x < 0, tail, np.log1p(-np.exp(tail)))

    @quiet
    def ppf(self, q: Floats) -> Floats:
        return np.asarray(np.copysign(self.scale * np.log(2 * np.minimum(q, 1 - q)), q - 0.5))

    def characteristic(self, t: Floats) -> Floats:
        return np.asarray(1 / (1 + np.square(self.scale * t)))


class Logistic(Symmetric, name="logistic"):
    """A bell with exponential tails."""

    def logpdf(self, x: Floats) -> Floats:
        fall = np.abs(x) / -self.scale
        return np.asarray(fall - 2 * np.log1p(np.exp(fall)) - math.log(self.scale))

    def logcdf(self, x: Floats) -> Floats:
        return special.log_expit(x / self.scale)

    def ppf(self, q: Floats) -> Floats:
        return self.scale * special.logit(q)

    def characteristic(self, t: Floats) -> Floats:
        angle = np.clip(np.pi * self.scale * t, _TINY, 700)
        return np.asarray(angle / np.sinh(angle))


class Cauchy(Symmetric, name="cauchy"):
    """Tails so heavy that there is no SD; half of the errors lie within ±scale."""

    tail_index = 1.0

    @quiet
    def logpdf(self, x: Floats) -> Floats:
        return -_log1p_square(x / self.scale) - math.log(math.pi * self.scale)

    @quiet
    def logcdf(self, x: Floats) -> Floats:
        return np.asarray(np.log(np.arctan2(self.scale, -x) / np.pi))

    @quiet
    def ppf(self, q: Floats) -> Floats:
        tail = np.minimum(q, 1 - q)
        size = np.sin(np.pi * (0.5 - tail)) / np.sin(np.pi * tail)
        return np.asarray(np.copysign(self.scale * size, q - 0.5))

    def characteristic(self, t: Floats) -> Floats:
        return np.exp(-self.scale * t)


@dataclass(frozen=True)
class StudentT(Symmetric, name="t"):
    """scale · T: a bell with outliers, the more the fewer its degrees of freedom."""

    df: float
    cdf_cost = 1

    def __post_init__(self) -> None:
        if not HEAVIEST_TAIL <= self.df < math.inf:
            raise DomainError(
                f"t noise has df = {self.df:g}, but needs a finite df of at least {HEAVIEST_TAIL}. "
                "It is the number of readings behind the SD, less one."
            )

    @property
    def tail_index(self) -> float:
        return self.df

    @cached_property
    def _log_peak(self) -> float:
        return float(student.logpdf(self.df, 0.0)) - math.log(self.scale)

    @quiet
    def logpdf(self, x: Floats) -> Floats:
        spread = _log1p_square(x / (self.scale * math.sqrt(self.df)))
        return self._log_peak - (self.df + 1) / 2 * spread

    def logcdf(self, x: Floats) -> Floats:
        return student.logcdf(self.df, x / self.scale)

    def ppf(self, q: Floats) -> Floats:
        return self.scale * student.quantile(self.df, q)

    def characteristic(self, t: Floats) -> Floats:
        return student.characteristic(self.df, self.scale * t)


class EstimatedNormal(StudentT):
    """normal(s, df=ν): t noise for one reading, but all readings share the one unknown SD."""


class Exponential(Family, name="exponential"):
    """A one-sided error with mean `scale`, such as a delay."""

    support = (0.0, math.inf)
    power = 1

    def logpdf(self, x: Floats) -> Floats:
        return np.where(x < 0, -np.inf, x / -self.scale - math.log(self.scale))

    @quiet
    def logcdf(self, x: Floats) -> Floats:
        return np.asarray(np.log(-np.expm1(self.logsf(x))))

    def logsf(self, x: Floats) -> Floats:
        return np.maximum(x, 0) / -self.scale

    @quiet
    def ppf(self, q: Floats) -> Floats:
        return -self.scale * np.log1p(-q)

    @quiet
    def isf(self, q: Floats) -> Floats:
        return -self.scale * np.log(q)

    def characteristic(self, t: Floats) -> Transform:
        return 1 / (1 - 1j * self.scale * t)


def _sinc(x: Floats) -> Floats:
    x = np.maximum(x, _TINY)
    return np.sin(x) / x


def _log1p_square(x: Floats) -> Floats:
    """log(1 + x²), also where x² overflows."""
    result = np.log1p(x * x)
    if result.max(initial=0) < np.inf:
        return result
    return np.where(result == np.inf, 2 * np.log(np.abs(x)), result)
