"""Chebyshev interpolation: many values of a costly smooth function for the price of a few."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from pivot_predict.stats.arrays import Floats, Ints

DEGREE = 20


def transform(points: int) -> tuple[Floats, Floats]:
    """Chebyshev points on −1..1, and the matrix that turns values there into a series.

    Both ends are among the points, so that a kink beside an end shows in the series (Trefethen,
    Approximation Theory and Approximation Practice, 2013, chapters 2 to 4).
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


def interpolated(
    function: Callable[[Floats, Floats], Floats], x: Floats, y: Floats, tolerance: float
) -> Floats:
    """function(x, y) at each of many points; either coordinate may be constant.

    A box of points is interpolated once its series has converged, is halved while it holds enough
    points to repay that, and is otherwise left to the function itself.
    """
    result = np.empty(len(x))
    boxes, direct = [np.arange(len(x))], [np.empty(0, np.intp)]
    while boxes:
        tried = []
        for box in boxes:
            grid = np.meshgrid(_nodes_over(x[box]), _nodes_over(y[box]), indexing="ij")
            if len(box) >= 1.5 * grid[0].size:
                tried.append((box, grid))
            else:
                direct.append(box)
        if not tried:
            break
        values = function(*np.hstack([np.reshape(grid, (2, -1)) for _, grid in tried]))
        boxes = []
        for box, grid in tried:
            own, values = np.split(values, [grid[0].size])
            errors, series = _fit(own.reshape(grid[0].shape))
            if max(errors) <= tolerance:
                across = _basis(x[box], len(series)) @ series
                result[box] = (across * _basis(y[box], series.shape[1])).sum(axis=1)
            elif own.size == 1:
                result[box] = own
            else:
                parts = [box]
                for error, axis in zip(errors, (x, y), strict=True):
                    if error > max(tolerance, 1e-3 * max(errors)) or error == np.inf:
                        parts = [half for part in parts for half in _halves(part, axis[part])]
                boxes += [part for part in parts if len(part)]
    rest = np.concatenate(direct)
    if len(rest):
        result[rest] = function(x[rest], y[rest])
    return result


def _nodes_over(values: Floats) -> Floats:
    low, high = values.min(), values.max()
    # A range of a few roundings, such as that of 0.3 · k / (0.1 · k), is one value.
    return values[:1] if high - low < 1e-14 else (low + high) / 2 + (high - low) / 2 * NODES


def _fit(values: Floats) -> tuple[list[float], Floats]:
    """The error along each axis, relative to the values' size, and the series."""
    across, down = (TO_SERIES if size > 1 else _ONE for size in values.shape)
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
    return np.asarray(chebyshev.chebvander((2 * values - low - high) / (high - low), DEGREE), float)


def _halves(box: Ints, values: Floats) -> list[Ints]:
    lower = values < (values.min() + values.max()) / 2
    return [box[lower], box[~lower]]
