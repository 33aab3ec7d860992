"""What the engine needs to know about a noise's density."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pivot_predict.stats.arrays import Bools, Floats
from pivot_predict.stats.distribution import Distribution

# Heavier tails than this keep a noticeable area beyond the largest floating-point number.
HEAVIEST_TAIL = 0.1

# Logs of zero and overflowing squares are expected in the tails, and their infinities are right.
quiet = np.errstate(all="ignore")

Transform = NDArray[np.float64 | np.complex128]


class Landmarks(NamedTuple):
    """The places where a density changes fastest, from which integration works outwards."""

    points: Floats  # in rising order
    widths: Floats  # the distance over which the density changes there
    sharp: Bools  # a kink, an end or a pole, as opposed to a smooth peak or shoulder


class Integrable(Distribution):
    """A distribution that says where it is hard to integrate.

    The `_near` methods evaluate at anchor + step without rounding that sum: next to the end of an
    arcsine, the distance to the end is all that matters, and the sum would lose it.
    """

    scale: float  # a typical width; for a family, its parameter
    symmetric = False  # about 0
    gapless = False  # whether it is known to be positive all the way between its ends
    has_bulk = False  # whether `bulk` can be shorter than the support
    cdf_cost: ClassVar[int] = 0  # of two densities, the engine asks the cheaper for its areas

    @property
    def tail_index(self) -> float:
        """An α such that tail areas fall at least as fast as |x|^−α; infinite for light tails."""
        return math.inf

    @property
    def tail_scale(self) -> float:
        """The distance over which the tails fall off, which can far exceed the peak's `scale`."""
        return self.scale

    @property
    def support(self) -> tuple[float, float]:
        return -math.inf, math.inf

    @property
    def kinks(self) -> tuple[float, ...]:
        """Where the density is not smooth, finite ends included, in rising order."""
        return tuple(end for end in self.support if math.isfinite(end))

    @cached_property
    def cuts(self) -> Floats:
        """Places other than landmarks at which an integral should be split."""
        return np.empty(0)

    @cached_property
    def landmarks(self) -> Landmarks:
        points = self.kinks or (0.0,)
        count = len(points)
        return Landmarks(
            np.array(points), np.full(count, self.scale), np.full(count, bool(self.kinks))
        )

    def logpdf_near(self, anchor: Floats, step: Floats) -> Floats:
        return self.logpdf(anchor + step)

    def logcdf_near(self, anchor: Floats, step: Floats) -> Floats:
        return self.logcdf(anchor + step)

    def logsf_near(self, anchor: Floats, step: Floats) -> Floats:
        return self.logsf(anchor + step)

    def bulk(self, log_area: Floats) -> tuple[float | Floats, float | Floats]:
        """Ends, quickly found, beyond each of which lies at most this area."""
        return self.support

    def rough(self, q: Floats, upper: bool) -> Floats:
        """A quick estimate of isf (if upper) or ppf, from which to start a search."""
        return self.isf(q) if upper else self.ppf(q)

    @cached_property
    def rough_median(self) -> float:
        return 0.0 if self.symmetric else float(self.rough(np.array([0.5]), False)[0])

    def tail(self, x: Floats, upper: bool) -> Floats:
        """Two rows: the logs of the area beyond each x, and of the density there."""
        return np.array([self.logsf(x) if upper else self.logcdf(x), self.logpdf(x)])


class Density(Integrable):
    """The distribution of an error. Instances are frozen and hashable."""

    # Where log f(x) = log f(0) − c·|x|^power, many readings reduce to one sum of powers.
    power: ClassVar[int | None] = None
    has_characteristic = False

    @property
    def parts(self) -> tuple["Density", ...]:
        """The independent errors of which this is the sum."""
        return (self,)

    def characteristic(self, t: Floats) -> Transform:
        """φ(t), the mean of exp(itE), for t > 0; real if the density is symmetric."""
        raise NotImplementedError

    @abstractmethod
    def scaled(self, factor: float) -> "Density":
        """The density of factor · E, for a positive factor."""

    def mirrored(self) -> "Density":
        """The density of −E."""
        return self if self.symmetric else Mirrored(self)

    def standard(self) -> tuple["Density", float]:
        """The same shape at scale 1, and this one's scale."""
        return self, 1.0


ZERO = np.zeros(())


class Anchored(Density):
    """A density whose formulas are written in the `_near` form."""

    @abstractmethod
    def logpdf_near(self, anchor: Floats, step: Floats) -> Floats: ...

    @abstractmethod
    def logcdf_near(self, anchor: Floats, step: Floats) -> Floats: ...

    @abstractmethod
    def logsf_near(self, anchor: Floats, step: Floats) -> Floats: ...

    def logpdf(self, x: Floats) -> Floats:
        return self.logpdf_near(np.asarray(x, float), ZERO)

    def logcdf(self, x: Floats) -> Floats:
        return self.logcdf_near(np.asarray(x, float), ZERO)

    def logsf(self, x: Floats) -> Floats:
        return self.logsf_near(np.asarray(x, float), ZERO)


@dataclass(frozen=True)
class Mirrored(Anchored):
    """The density of −E."""

    original: Density

    @property
    def scale(self) -> float:  # type: ignore[override]
        return self.original.scale

    @property
    def cdf_cost(self) -> int:  # type: ignore[override]
        return self.original.cdf_cost

    @property
    def gapless(self) -> bool:  # type: ignore[override]
        return self.original.gapless

    @property
    def has_characteristic(self) -> bool:  # type: ignore[override]
        return self.original.has_characteristic

    def characteristic(self, t: Floats) -> Transform:
        return np.conj(self.original.characteristic(t))

    @property
    def tail_index(self) -> float:
        return self.original.tail_index

    @property
    def support(self) -> tuple[float, float]:
        lower, upper = self.original.support
        return -upper, -lower

    @property
    def kinks(self) -> tuple[float, ...]:
        return tuple(-kink for kink in reversed(self.original.kinks))

    @cached_property
    def cuts(self) -> Floats:
        return -self.original.cuts[::-1]

    @cached_property
    def landmarks(self) -> Landmarks:
        points, widths, sharp = self.original.landmarks
        return Landmarks(-points[::-1], widths[::-1], sharp[::-1])

    def scaled(self, factor: float) -> Density:
        return Mirrored(self.original.scaled(factor))

    def mirrored(self) -> Density:
        return self.original

    def standard(self) -> tuple[Density, float]:
        shape, scale = self.original.standard()
        return Mirrored(shape), scale

    def logpdf_near(self, anchor: Floats, step: Floats) -> Floats:
        return self.original.logpdf_near(-anchor, -step)

    def logcdf_near(self, anchor: Floats, step: Floats) -> Floats:
        return self.original.logsf_near(-anchor, -step)

    def logsf_near(self, anchor: Floats, step: Floats) -> Floats:
        return self.original.logcdf_near(-anchor, -step)

    def ppf(self, q: Floats) -> Floats:
        return -self.original.isf(q)

    def isf(self, q: Floats) -> Floats:
        return -self.original.ppf(q)

    def rough(self, q: Floats, upper: bool) -> Floats:
        return -self.original.rough(q, not upper)
