"""Several readings of known noise: θ has the weight Π fᵢ(xᵢ − θ)."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.densities.base import Density, Landmarks, quiet
from pivot_predict.stats.densities.families import Arcsine, Family, Laplace
from pivot_predict.stats.engine.convolution import Convolution, convolve, errors_at
from pivot_predict.stats.engine.panels import binned
from pivot_predict.stats.engine.posterior import LogWeight, Posterior, no_integral, no_room, summed
from pivot_predict.stats.engine.quadrature import TOLERANCE
from pivot_predict.stats.errors import DomainError

MAX_SHAPES = 300
_FEW = 24
_MAX_MODES = 200


def location(
    offsets: Floats,
    noises: Density | Sequence[Density],
    slack: float = 0.0,
    counts: Floats | None = None,
    tolerance: float = TOLERANCE,
) -> Posterior:
    """The distribution of θ. `slack` is the offsets' rounding error; `counts` are their weights."""
    groups = _grouped(offsets, np.ones(len(offsets)) if counts is None else counts, noises)

    @quiet
    def log_weight(anchor: Floats, step: Floats) -> Floats:
        logs = [group.log_likelihood(anchor, step) for group in groups]
        return sum(logs[1:], logs[0])

    lower = max(float(group.places(group.shape.support[1:]).max()) for group in groups)
    upper = min(float(group.places(group.shape.support[:1]).min()) for group in groups)
    if upper - lower <= slack:
        raise no_room()
    if max(_poles_at(groups, lower, 1, slack), _poles_at(groups, upper, 0, slack)) > 1:
        raise no_integral()
    kinks = np.unique(np.concatenate([group.places(group.kinks).ravel() for group in groups]))
    tail_scale = max(group.shape.scale * group.scales.max() for group in groups)
    finest = min(group.shape.scale * group.scales.min() for group in groups)
    # Rounded readings and a table's even steps give the same kink many times, a rounding apart.
    kinks = kinks[np.diff(kinks, prepend=-np.inf) > 1e-14 * np.abs(kinks) + 1e-13 * finest]
    theta = Posterior(
        log_weight,
        _landmarks(groups, log_weight, lower, upper),
        kinks[(kinks > lower) & (kinks < upper)],
        ends=(lower, upper),
        tail_index=sum((group.shape.tail_index + 1) * group.counts.sum() for group in groups) - 1,
        tolerance=tolerance,
        cost=sum(group.cost for group in groups),
        tail_scale=tail_scale,
    )
    if math.isfinite(upper - lower) and not all(group.shape.gapless for group in groups):
        # Measured densities with gaps may leave θ only a stretch as short as the rounding error.
        edges = theta.leaves.edges()[:, theta.shares > -30]
        if (np.diff(edges, axis=0) <= slack + 2 * np.spacing(np.abs(edges).max())).all():
            raise no_room()
    return theta


def plus_noise(theta: Posterior, noise: Density) -> Convolution:
    """The distribution of the next reading: θ plus the next noise."""
    return convolve(theta, noise, tolerance=theta.tolerance)


@dataclass(eq=False)
class _Group:
    """The distinct readings, in rising order, whose noises have one shape."""

    shape: Density
    values: Floats
    scales: Floats
    counts: Floats

    @property
    def kinks(self) -> Floats:
        return np.append(self.shape.kinks, self.shape.cuts)

    @property
    def cost(self) -> int:
        """The work in one likelihood, where a family's density counts as 1."""
        if self._by_running_sums:
            return 1
        return len(self.values) * (1 if isinstance(self.shape, Family) else 8)

    def places(self, errors: Floats | Sequence[float]) -> Floats:
        """For each reading, the θ that would give it each of these errors."""
        return np.asarray(self.values[:, None] - self.scales[:, None] * np.asarray(errors))

    def log_likelihood(self, anchor: Floats, step: Floats) -> Floats:
        if self._by_running_sums:
            return -self._absolute_deviation(anchor, step)
        values, scales = self.values[:, None, None], self.scales[:, None, None]
        alike = self.scales.min() == self.scales.max()

        def logs(some: slice) -> Floats:
            scale = scales[0] if alike else scales[some]
            base, offset = errors_at(self.shape, values[some], anchor, scale)
            return self.shape.logpdf_near(base, offset - step / scale)

        return summed(logs, self.counts, step.size).reshape(step.shape)

    @cached_property
    def _by_running_sums(self) -> bool:
        """Running sums cancel where one reading outweighs the rest, so the scales must be alike."""
        alike = self.scales.max() < 100 * self.scales.min()
        return bool(type(self.shape) is Laplace and self.counts.sum() > _FEW and alike)

    @cached_property
    def _running_sums(self) -> tuple[float, Floats, Floats]:
        """The weighted median m, the readings less m, and the slope and offset between them.

        They are summed outwards from m, so that an outlier costs no digits.
        """
        unit = self.scales[0]  # equal scales then give whole numbers, and a plateau stays level
        weights = self.counts * (unit / self.scales)
        below = np.append(0, weights.cumsum())
        middle = np.searchsorted(below, below[-1] / 2) - 1
        values = self.values - self.values[middle]
        moments = 2 * weights * values
        outwards = -moments[:middle][::-1].cumsum()[::-1], [0], moments[middle:].cumsum()
        lines = np.array([2 * below - below[-1], np.concatenate(outwards)]) / unit
        return float(self.values[middle]), values, lines

    def _absolute_deviation(self, anchor: Floats, step: Floats) -> Floats:
        """Σ (|xᵢ − θ| − |xᵢ − m|) / sᵢ: with a kink at each reading, one by one is too slow."""
        median, values, lines = self._running_sums
        theta = (anchor - median) + step
        slope, offset = lines[:, np.searchsorted(values, theta)]
        return np.asarray(slope * theta - offset)


def _grouped(offsets: Floats, counts: Floats, noises: Density | Sequence[Density]) -> list[_Group]:
    if isinstance(noises, Density):
        shape, scale = noises.standard()
        values, index = np.unique(offsets, return_inverse=True)
        counts = np.bincount(index, counts).astype(float)
        return [_Group(shape, values, np.full(len(values), scale), counts)]
    members: dict[Density, Counter[tuple[float, float]]] = defaultdict(Counter)
    for offset, count, noise in zip(offsets.tolist(), counts.tolist(), noises, strict=True):
        shape, scale = noise.standard()
        members[shape][offset, scale] += count
    if len(members) > MAX_SHAPES:
        raise DomainError(
            f"The readings have {len(members)} different noise shapes, but at most {MAX_SHAPES} "
            "can be combined. Round their widths to two digits, so that readings share them."
        )
    return [
        _Group(shape, *np.transpose([(*reading, count) for reading, count in sorted(own.items())]))
        for shape, own in members.items()
    ]


def _poles_at(groups: list[_Group], end: float, side: int, slack: float) -> float:
    """How many readings have an arcsine's pole at this end of θ's range, to within rounding."""
    near = slack + 2 * math.ulp(end)
    return sum(
        group.counts[abs(group.places(group.shape.support)[:, side] - end) <= near].sum()
        for group in groups
        if type(group.shape) is Arcsine
    )


def _landmarks(
    groups: list[_Group], log_weight: LogWeight, lower: float, upper: float
) -> Landmarks:
    """The ends, any poles, and one landmark for each cluster of readings that could hold a mode."""
    columns: list[list[Floats]] = []
    for group in groups:
        marks = group.shape.landmarks
        places = group.places(marks.points)
        # A family's inner kinks are plain corners, but those of other densities may be poles.
        kind = marks.sharp * (1 if isinstance(group.shape, Family) else 2)
        widths = group.scales[:, None] * marks.widths
        columns.append([places.ravel(), widths.ravel(), np.tile(kind, len(places))])
    places, widths, kind = np.hstack(columns)
    inside = (places > lower) & (places < upper)
    poles = inside & (kind == 2)
    poles &= poles.sum() <= _FEW
    points, sizes = binned(places[inside & ~poles], widths[inside & ~poles])
    if len(points) > _FEW:
        if len(points) > 50 * _MAX_MODES:
            every = len(points) // (25 * _MAX_MODES)
            points, sizes = points[::every], sizes[::every]
        masses = log_weight(points, np.zeros((1, len(points))))[0] + np.log(sizes)
        count = np.clip((masses > np.nanmax(masses) - 45).sum(), _FEW, _MAX_MODES)
        best = np.argsort(-masses, kind="stable")[:count]
        points, sizes = points[best], sizes[best]
    ends = [end for end in (lower, upper) if math.isfinite(end)]
    # The scale at an end is the distance to the next kink or peak, which may lie beyond it.
    end_widths = [
        (np.abs(places - end) + np.where((kind > 0) & (places != end), 0, widths)).min()
        for end in ends
    ]
    return Landmarks(
        np.concatenate([points, places[poles], ends]),
        np.concatenate([sizes, widths[poles], end_widths]),
        np.arange(len(points) + poles.sum() + len(ends)) >= len(points),
    )
