"""Sums of independent errors, as in an uncertainty budget."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats
from pivot_predict.stats.densities.base import Anchored, Density, Landmarks, quiet
from pivot_predict.stats.densities.families import Cauchy, Family, Normal, Triangular, Uniform
from pivot_predict.stats.engine.convolution import Convolution, convolve
from pivot_predict.stats.engine.curve import Curve, tabulate
from pivot_predict.stats.engine.fourier import Inversion, Term
from pivot_predict.stats.engine.numerical import Numerical
from pivot_predict.stats.engine.panels import binned
from pivot_predict.stats.engine.quadrature import blocks

MAX_LANDMARKS = 32
_FEW_LANDMARKS = 9  # for a sum whose inner kinks are slight
MAX_KINKS = 3000
MAX_PANELS = 5_000_000  # of all the integrals behind one table
_SMOOTH_ENOUGH = 6  # parts, after which a sum's inner kinks are too slight to be worth listing


def add(*parts: Density) -> Density:
    """The density of the sum. Nothing is integrated until it is asked for a value."""
    merged = merge(*parts)
    return merged[0] if len(merged) == 1 else Sum(merged)


def merge(*parts: Density) -> tuple[Density, ...]:
    """The parts, with closed forms taken, in the order in which they are best added."""
    flat = [one for part in parts for one in part.parts]
    merged = [part for part in flat if type(part) not in (Normal, Cauchy, Uniform)]
    if normals := [part.scale for part in flat if type(part) is Normal]:
        merged.append(Normal(math.hypot(*normals)))
    if cauchys := [part.scale for part in flat if type(part) is Cauchy]:
        merged.append(Cauchy(math.fsum(cauchys)))
    for scale, count in Counter(part.scale for part in flat if type(part) is Uniform).items():
        merged += [Triangular(2 * scale)] * (count // 2) + [Uniform(scale)] * (count % 2)
    # The widest smooth part goes first, so that no partial sum has kinks. The last part is never
    # tabulated, so a measured table or a scipy distribution goes there.
    merged.sort(key=lambda part: (not isinstance(part, Family), bool(part.kinks), -part.scale))
    return tuple(merged)


@dataclass(frozen=True)
class Sum(Anchored):
    """A sum as a density: all parts but the last, convolved with the last, tabulated on first use.

    The tables keep their relative accuracy through the whole of both tails.
    """

    addends: tuple[Density, ...]
    tolerance: float = 3e-12  # of the logs in its tables
    rough_below: float = -math.inf  # the log under which three digits will do
    cdf_cost = 3

    @property
    def parts(self) -> tuple[Density, ...]:
        return self.addends

    @cached_property
    def integrals(self) -> Numerical:
        """The quickest way to a few values. Two parts take only one convolution."""
        if len(self.parts) == 2 or not all(part.has_characteristic for part in self.parts):
            return self.convolution
        return Inversion(
            [Term(part, np.ones(1)) for part in self.parts], lambda _: self.convolution
        )

    @cached_property
    def convolution(self) -> Convolution:
        *others, last = self.parts
        rest = others[0] if len(others) == 1 else Sum(tuple(others))
        return convolve(rest, last)

    @cached_property
    def scale(self) -> float:  # type: ignore[override]
        return math.hypot(*(part.scale for part in self.parts))

    @cached_property
    def symmetric(self) -> bool:  # type: ignore[override]
        return all(part.symmetric for part in self.parts)

    @property
    def gapless(self) -> bool:  # type: ignore[override]
        return all(part.gapless for part in self.parts)

    @property
    def tail_index(self) -> float:
        return min(part.tail_index for part in self.parts)

    @cached_property
    def support(self) -> tuple[float, float]:
        lower, upper = self.convolution.ends
        return float(lower[0]), float(upper[0])

    @cached_property
    def kinks(self) -> tuple[float, ...]:
        first, second = self.convolution.first.kinks, self.convolution.second.kinks
        if len(self.parts) >= _SMOOTH_ENOUGH or len(first) * len(second) > MAX_KINKS:
            return super().kinks
        return tuple(np.unique(np.add.outer(first, second)).tolist())

    @cached_property
    def _smooth(self) -> bool:
        return len(self.parts) >= _SMOOTH_ENOUGH and not any(len(p.cuts) for p in self.parts)

    @cached_property
    def _magnitude(self) -> float:
        return sum(max(map(abs, part.kinks), default=0) for part in self.parts)

    @cached_property
    def _features(self) -> tuple[Landmarks, bool]:
        """Each landmark of one side plus each of the other, and whether they are all there."""
        first, second = self.convolution.first, self.convolution.second
        one, other = first.landmarks, second.landmarks
        points = np.add.outer(one.points, other.points).ravel()
        sharp = np.logical_and.outer(one.sharp, other.sharp).ravel()
        blur = np.maximum.outer(one.widths * ~one.sharp, other.widths * ~other.sharp).ravel()
        widths = np.where(sharp, np.minimum.outer(one.widths, other.widths).ravel(), blur)
        soft, soft_widths = binned(points[~sharp], widths[~sharp])
        inside = (soft > self.support[0]) & (soft < self.support[1])
        marks = Landmarks(
            np.append(points[sharp], soft[inside]),
            np.append(widths[sharp], soft_widths[inside]),
            np.arange(sharp.sum() + inside.sum()) < sharp.sum(),
        )
        marks = _apart(marks, 1e-12 * self._magnitude)
        most = _FEW_LANDMARKS if self._smooth else MAX_LANDMARKS
        if len(marks.points) <= most:
            return marks, not (len(first.cuts) or len(second.cuts))
        gap = np.sort(np.diff(marks.points))[-(most // 3)]
        marks = _apart(marks, 1.01 * gap)
        return marks._replace(sharp=np.isin(marks.points, self.support)), False

    @cached_property
    def landmarks(self) -> Landmarks:
        return self._features[0]

    @cached_property
    def cuts(self) -> Floats:
        """Where landmarks were left out, integrals are split at the edges of the table's pieces."""
        if self._features[1] or self._smooth:
            return np.empty(0)
        edges = _table(self, "density").edges
        return np.append(edges, -edges) if self.symmetric else edges

    def scaled(self, factor: float) -> "Sum":
        return self if factor == 1 else Sum(tuple(part.scaled(factor) for part in self.parts))

    def mirrored(self) -> "Sum":
        return self if self.symmetric else Sum(tuple(part.mirrored() for part in self.parts))

    def logpdf_near(self, anchor: Floats, step: Floats) -> Floats:
        if self.symmetric:
            anchor, step = _folded(anchor, step)
        outside = ((anchor - self.support[0]) + step < 0) | ((self.support[1] - anchor) - step < 0)
        return np.where(outside, -np.inf, _table(self, "density")(anchor, step))

    @quiet
    def logcdf_near(self, anchor: Floats, step: Floats) -> Floats:
        area, upper = self._nearer_tail(anchor, step)
        return np.where(upper, np.log1p(-np.exp(area)), area)

    @quiet
    def logsf_near(self, anchor: Floats, step: Floats) -> Floats:
        area, upper = self._nearer_tail(anchor, step)
        return np.where(upper, area, np.log1p(-np.exp(area)))

    def ppf(self, q: Floats) -> Floats:
        return self.integrals.ppf(q)

    def isf(self, q: Floats) -> Floats:
        return self.integrals.isf(q)

    def rough(self, q: Floats, upper: bool) -> Floats:
        return self.convolution.rough(q, upper)

    @cached_property
    def _middle(self) -> float:
        return float(self.convolution.centre[0])

    def _nearer_tail(self, anchor: Floats, step: Floats) -> tuple[Floats, Bools]:
        upper = anchor + step > self._middle
        if self.symmetric:
            area = _table(self, "lower")(*_folded(anchor, step))
        else:
            tails = (_table(self, kind)(anchor, step) for kind in ("upper", "lower"))
            area = np.where(upper, *tails)
        gap = np.where(upper, (self.support[1] - anchor) - step, (anchor - self.support[0]) + step)
        return np.where((gap <= 0) | np.isinf(anchor), -np.inf, area), upper


@lru_cache(maxsize=1024)
def _table(total: Sum, kind: Literal["density", "lower", "upper"]) -> Curve:
    """The density on the whole line, or half of it if symmetric; a tail's area up to the middle."""
    pair, (lower, upper) = total.convolution, total.support
    # The integrals' real errors are far below their tolerance.
    convolution = Convolution(pair.first, pair.second, tolerance=7 * total.tolerance)
    if {type(pair.first), type(pair.second)} == {Normal, Sum} and np.isinf([lower, upper]).all():
        # The sum's area takes a table too, but the normal's density keeps every integral short.
        convolution.area_of_first = type(pair.first) is Sum
    integral: Callable[[Floats], Floats]
    if kind == "density":
        integral, level = convolution.log_densities, -math.log(total.scale)
        upper = 0 if total.symmetric else upper
    else:
        integral, level = lambda x: convolution.tail(x, kind == "upper")[0], 0
        lower, upper = (total._middle, upper) if kind == "upper" else (lower, total._middle)
    panels = 50 + len(convolution.first.cuts) + len(convolution.second.cuts)

    def logs(anchor: Floats, step: Floats) -> Floats:
        x = (anchor + step).ravel()
        parts = [integral(x[part]) for part in blocks(len(x), convolution.block)]
        return np.concatenate(parts).reshape(step.shape)

    return tabulate(
        logs,
        total,
        (lower, upper),
        level=level,
        magnitude=total._magnitude,
        kinks=total.kinks,
        tolerance=total.tolerance,
        rough_below=total.rough_below,
        max_pieces=MAX_PANELS // (20 * panels),
    )


def _folded(anchor: Floats, step: Floats) -> tuple[Floats, Floats]:
    """The point or its mirror image, whichever is not positive."""
    sign = np.copysign(1, -(anchor + step))
    return sign * anchor, sign * step


def _apart(marks: Landmarks, gap: float) -> Landmarks:
    """In rising order, with only the first of each run closer than the gap, and the very last."""
    order = np.lexsort([~marks.sharp, marks.points])
    points, widths, sharp = marks.points[order], marks.widths[order], marks.sharp[order]
    starts = np.flatnonzero(np.diff(points, prepend=-np.inf) > gap)
    if len(starts) == 1 and points[-1] > points[0]:
        starts = np.array([0, len(points) - 1])
    kept = points[starts]
    kept[-1] = points[-1]
    return Landmarks(
        kept, np.minimum.reduceat(widths, starts), np.logical_or.reduceat(sharp, starts)
    )
