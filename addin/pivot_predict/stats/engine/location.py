"""Several readings of known noise: θ has the weight Π fᵢ(xᵢ − θ)."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.densities.base import Density, Landmarks, quiet
from pivot_predict.stats.densities.families import Family, Laplace
from pivot_predict.stats.distribution import Distribution
from pivot_predict.stats.engine.convolution import convolve, errors_at
from pivot_predict.stats.engine.panels import binned
from pivot_predict.stats.engine.posterior import LogWeight, Posterior, no_room, summed
from pivot_predict.stats.engine.quadrature import TOLERANCE
from pivot_predict.stats.errors import DomainError

MAX_SHAPES = 300
_FEW = 24
_MAX_MODES = 200


def location(offsets: Floats, noises: Density | Sequence[Density], slack: float = 0.0) -> Posterior:
    """The distribution of θ. `slack` is the rounding error of the offsets."""
    groups = _grouped(offsets, noises)

    @quiet
    def log_weight(anchor: Floats, step: Floats) -> Floats:
        logs = [group.log_likelihood(anchor, step) for group in groups]
        return sum(logs[1:], logs[0])

    lower = max(float(group.places(group.shape.support[1:]).max()) for group in groups)
    upper = min(float(group.places(group.shape.support[:1]).min()) for group in groups)
    if upper - lower <= slack:
        raise no_room()
    kinks = np.unique(np.concatenate([group.places(group.kinks).ravel() for group in groups]))
    return Posterior(
        log_weight,
        _landmarks(groups, log_weight, lower, upper),
        kinks[(kinks > lower) & (kinks < upper)],
        ends=(lower, upper),
        tail_index=sum((group.shape.tail_index + 1) * group.counts.sum() for group in groups) - 1,
        tolerance=TOLERANCE,
        cost=sum(1 if type(group.shape) is Laplace else len(group.values) for group in groups),
        breadth=max(group.shape.scale * group.scales.max() for group in groups),
    )


def predictive(
    offsets: Floats, noises: Density | Sequence[Density], next_noise: Density, slack: float = 0.0
) -> Distribution:
    """The distribution of the next reading: θ plus the next noise."""
    theta = location(offsets, noises, slack)
    return convolve(theta, next_noise, tolerance=theta.tolerance)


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

    def places(self, errors: Floats | Sequence[float]) -> Floats:
        """For each reading, the θ that would give it each of these errors."""
        return np.asarray(self.values[:, None] - self.scales[:, None] * np.asarray(errors))

    def log_likelihood(self, anchor: Floats, step: Floats) -> Floats:
        if type(self.shape) is Laplace:
            return -self._absolute_deviation(anchor + step)
        values, scales = self.values[:, None, None], self.scales[:, None, None]
        alike = self.scales.min() == self.scales.max()

        def logs(some: slice) -> Floats:
            scale = scales[0] if alike else scales[some]
            base, offset = errors_at(self.shape, values[some], anchor, scale)
            return self.shape.logpdf_near(base, offset - step / scale)

        return summed(logs, self.counts, step.size).reshape(step.shape)

    @cached_property
    def _running_sums(self) -> Floats:
        weights = self.counts / self.scales
        sums = np.pad(np.cumsum([weights, weights * self.values], axis=1), ((0, 0), (1, 0)))
        return np.asarray(2 * sums - sums[:, -1:])

    def _absolute_deviation(self, theta: Floats) -> Floats:
        """Σ |xᵢ − θ| / sᵢ by running sums: with a kink at each reading, one by one is too slow."""
        weight, moment = self._running_sums[:, np.searchsorted(self.values, theta)]
        return np.asarray(weight * theta - moment)


def _grouped(offsets: Floats, noises: Density | Sequence[Density]) -> list[_Group]:
    if isinstance(noises, Density):
        shape, scale = noises.standard()
        values, counts = np.unique(offsets, return_counts=True)
        return [_Group(shape, values, np.full(len(values), scale), counts.astype(float))]
    standards = {id(noise): noise for noise in noises}
    forms = {key: noise.standard() for key, noise in standards.items()}
    members = defaultdict(list)
    for offset, noise in zip(offsets, noises, strict=True):
        shape, scale = forms[id(noise)]
        members[shape].append(complex(offset, scale))
    if len(members) > MAX_SHAPES:
        raise DomainError(
            f"The readings have {len(members)} different noise shapes, but at most {MAX_SHAPES} "
            "can be combined. Round their widths to two digits, so that readings share them."
        )
    distinct = {shape: np.unique(pairs, return_counts=True) for shape, pairs in members.items()}
    return [
        _Group(shape, pairs.real, pairs.imag, counts.astype(float))
        for shape, (pairs, counts) in distinct.items()
    ]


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
    # The next kink beyond an end can be a pole close by, and many readings make the weight steep.
    end_widths = [
        (np.abs(places - end) + np.where((kind > 0) & (places != end), 0, widths)).min()
        for end in ends
    ]
    return Landmarks(
        np.concatenate([points, places[poles], ends]),
        np.concatenate([sizes, widths[poles], end_widths]),
        np.arange(len(points) + poles.sum() + len(ends)) >= len(points),
    )
