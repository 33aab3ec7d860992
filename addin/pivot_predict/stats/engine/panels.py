"""Cutting the line into panels on which an integrand is smooth, for many rows at once.

Each stretch of the line belongs to its nearest landmark and is measured outwards from it, so that a
feature 10⁻⁹ wide is resolved wherever it lies. A point is kept as that landmark, its anchor, and a
step from it.
"""

from typing import NamedTuple

import numpy as np

from pivot_predict.stats.arrays import Floats, Ints
from pivot_predict.stats.densities.base import Landmarks

_SIDES = np.array([-1.0, 1.0])
# Distances from a landmark, in its widths, at which the first panels end.
_GRADING = np.array([0, 0.9, 3.2, 8, 25, 400, 1e5, 1e8, 1e12, 1e17, np.inf])


class Stretches(NamedTuple):
    """Each runs from anchor + near · sign(arm) to anchor + far · sign(arm); |arm| is the width."""

    row: Ints
    anchor: Floats
    arm: Floats
    near: Floats
    far: Floats


class Panels(NamedTuple):
    """Each is x = anchor + arm · sinh²(u), for u from start to end.

    The map is quadratic at the anchor, which smooths a square-root end, and logarithmic far from
    it, which makes a heavy tail short.
    """

    row: Ints
    anchor: Floats
    arm: Floats
    start: Floats
    end: Floats

    def take(self, index: Ints | slice) -> "Panels":
        row, anchor, arm, start, end = self
        return Panels(row[index], anchor[index], arm[index], start[index], end[index])

    def edges(self) -> Floats:
        """Each panel's lower and upper x."""
        ends: Floats = self.anchor + self.arm * np.sinh([self.start, self.end]) ** 2
        return np.sort(ends, axis=0)


def stretches(
    landmarks: Landmarks, cuts: Floats | None, lower: Floats, upper: Floats, grading: Floats
) -> Stretches:
    """Cover lower..upper in each row. Landmarks and cuts have a line for each row."""
    points, widths, sharp = landmarks
    # A neighbour that is narrower, or singular, sets the scale at a landmark too.
    apart = np.abs(points[:, :, None] - points[:, None, :])
    widths = np.where(sharp & (apart > 0), apart, apart + widths[..., None, :]).min(axis=2)
    lines, order = np.arange(len(points))[:, None], points.argsort(axis=1)
    lower, upper = lower[:, None], upper[:, None]
    points, widths = (
        np.minimum(np.maximum(points[lines, order], lower), upper),
        widths[lines, order],
    )
    lengths = np.empty((*points.shape, 2, 1))
    lengths[:, 1:, 0, 0] = lengths[:, :-1, 1, 0] = (points[:, 1:] - points[:, :-1]) / 2
    lengths[:, :1, 0, 0], lengths[:, -1:, 1, 0] = points[:, :1] - lower, upper - points[:, -1:]
    edges = np.minimum((widths[:, :, None] * grading)[:, :, None], lengths)
    if cuts is not None:
        beyond = (cuts[:, None, None, :] - points[:, :, None, None]) * _SIDES[:, None]
        edges = np.concatenate([edges, np.minimum(np.maximum(beyond, 0), lengths)], axis=3)
        edges.sort(axis=3)
    near, far = edges[..., :-1], edges[..., 1:]
    row, landmark, side, _ = index = np.nonzero(far > near)
    arm = widths[row, landmark] * _SIDES[side]
    return Stretches(row, points[row, landmark], arm, near[index], far[index])


def lay_panels(landmarks: Landmarks, cuts: Floats | None, lower: Floats, upper: Floats) -> Panels:
    row, anchor, arm, near, far = stretches(landmarks, cuts, lower, upper, _GRADING)
    root = np.sqrt(np.abs(arm))
    return Panels(
        row, anchor, arm, np.arcsinh(np.sqrt(near) / root), np.arcsinh(np.sqrt(far) / root)
    )


def span(points: Floats, tail_scale: float | Floats, tail_index: float) -> tuple[Floats, Floats]:
    """For each row of landmarks, ends beyond which such a tail holds under 1e-14 of the area.

    The quadrature's error estimate does not see what is cut off here, so `tail_scale` must be that
    of the widest factor in the integrand, not the width of its peak.
    """
    first, last = points.min(axis=1), points.max(axis=1)
    reach = (last - first + tail_scale) * (50 * 10 ** (14 / tail_index))
    return first - reach, last + reach


def binned(points: Floats, widths: Floats) -> tuple[Floats, Floats]:
    """Fewer landmarks: those within a few widths of each other become one, on a common grid."""
    grid = np.exp2(np.ceil(np.log2(2 * widths)))
    order = widths.argsort(kind="stable")
    points, first = np.unique((np.round(points / grid) * grid)[order], return_index=True)
    return points, widths[order][first]
