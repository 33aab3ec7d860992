"""Chebyshev interpolation: many values of a costly smooth function for the price of a few."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from pivot_predict.stats.arrays import Floats, Ints

DEGREE = 20
_HIGHEST_DEGREE = 4 * DEGREE


@cache
def transform(points: int) -> tuple[Floats, Floats]:
    """Chebyshev points on −1..1, and the matrix that turns values there into a series.

    Both ends are among the points, so that a kink beside an end shows in the series (Trefethen,
    Approximation Theory and Approximation Practice, 2013).
    """
    nodes = np.asarray(chebyshev.chebpts2(points), float)
    return nodes, np.asarray(np.linalg.inv(chebyshev.chebvander(nodes, points - 1)), float)


NODES, TO_SERIES = transform(DEGREE + 1)
TO_POWERS = np.array(
    [np.pad(chebyshev.cheb2poly(row), (0, DEGREE - k)) for k, row in enumerate(np.eye(DEGREE + 1))]
).T
_ONE = np.ones((1, 1))


def remainder(series: Floats, axis: int = 0) -> Floats:
    """The size of the last coefficients, which estimates the interpolation's error."""
    return np.asarray(np.abs(series.take([-3, -2, -1], axis)).max(axis))


def polynomials(powers: Floats, piece: Ints, t: Floats) -> Floats:
    """At each t, the polynomial of its own piece, by Horner's rule."""
    value = powers[-1].take(piece)
    for coefficients in powers[-2::-1]:
        value *= t
        value += coefficients.take(piece)
    return np.asarray(value)


class _Box(NamedTuple):
    """Some of the points. Along a line, `known` holds the values at every second node."""

    points: Ints
    degree: int = DEGREE
    known: Floats = np.empty(0)
    repay: float = 1.5  # points for each new node, with fewer of which it is not worth trying


def interpolated(
    function: Callable[[Floats, Floats], Floats], x: Floats, y: Floats, tolerance: float
) -> Floats:
    """function(x, y) at each of many points; either coordinate may be constant.

    A box of points is interpolated once its series has converged, is refined while it holds enough
    points to repay that, and is otherwise left to the function itself. A line whose series falls
    fast gets twice the degree, which keeps all of its values; any other box is halved.
    """
    result = np.empty(len(x))
    boxes, direct = [_Box(np.arange(len(x)))], [np.empty(0, np.intp)]
    while boxes:
        tried = []
        for box in boxes:
            axes = [_nodes_over(axis[box.points], box.degree) for axis in (x, y)]
            grid = np.reshape(np.meshgrid(*axes, indexing="ij"), (2, -1))
            new = grid[:, 1::2] if len(box.known) else grid
            if len(box.points) >= box.repay * new.shape[1]:
                tried.append((box, [len(axis) for axis in axes], new))
            else:
                direct.append(box.points)
        if not tried:
            break
        values = function(*np.hstack([new for _, _, new in tried]))
        boxes = []
        for (points, degree, known, _), shape, new in tried:
            own, values = np.split(values, [new.shape[1]])
            own = np.insert(known, np.arange(1, len(known)), own) if len(known) else own
            errors, series = _fit(own.reshape(shape))
            if max(errors) <= tolerance:
                across = _basis(x[points], len(series)) @ series
                result[points] = (across * _basis(y[points], series.shape[1])).sum(axis=1)
            elif own.size == 1:
                result[points] = own
            elif 1 in shape and degree < _HIGHEST_DEGREE and _falls_fast(series.ravel()):
                boxes.append(_Box(points, 2 * degree, own))
            else:
                parts = [points]
                for error, axis in zip(errors, (x, y), strict=True):
                    if error > max(tolerance, 1e-3 * max(errors)) or error == np.inf:
                        parts = [half for part in parts for half in _halves(part, axis[part])]
                # Half of a line with kinks will likely fail too.
                repay = 5 if 1 in shape and not _falls_fast(series.ravel()) else 1.5
                boxes += [_Box(part, repay=repay) for part in parts if len(part)]
    rest = np.concatenate(direct)
    if len(rest):
        result[rest] = function(x[rest], y[rest])
    return result


def _falls_fast(series: Floats) -> bool:
    """Faster than a kink would let it."""
    return bool(remainder(series) < remainder(series[: len(series) // 2 + 2]) / 20)


def _nodes_over(values: Floats, degree: int) -> Floats:
    low, high = values.min(), values.max()
    # A range of a few roundings, such as that of 0.3 · k / (0.1 · k), is one value.
    if high - low < 1e-14:
        return values[:1]
    return np.asarray((low + high) / 2 + (high - low) / 2 * transform(degree + 1)[0])


def _fit(values: Floats) -> tuple[list[float], Floats]:
    """The error along each axis, relative to the values' size, and the series."""
    across, down = (transform(size)[1] if size > 1 else _ONE for size in values.shape)
    series = across @ values @ down.T
    size = max(np.abs(values).min(), 1)
    errors = [
        float(np.nan_to_num(remainder(series, axis).max() / size, nan=np.inf)) if count > 1 else 0.0
        for axis, count in enumerate(values.shape)
    ]
    return errors, series


def _basis(values: Floats, terms: int) -> Floats:
    if terms == 1:
        return _ONE
    low, high = values.min(), values.max()
    return np.asarray(
        chebyshev.chebvander((2 * values - low - high) / (high - low), terms - 1), float
    )


def _halves(box: Ints, values: Floats) -> list[Ints]:
    lower = values < (values.min() + values.max()) / 2
    return [box[lower], box[~lower]]
