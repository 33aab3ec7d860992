"""Quantiles from a tail area and a density, for many rows at once."""

from collections.abc import Callable

import numpy as np

from pivot_predict.stats.arrays import Floats, Ints
from pivot_predict.stats.densities.base import quiet

Tail = Callable[[Floats, Ints], Floats]
"""(x, the row of each) -> two rows: the logs of the area below x and of the density at x."""

MAX_STEPS = 120
_EPSILON = float(np.finfo(float).eps)


@quiet
def solve(
    tail: Tail,
    target: Floats,
    x: Floats,
    ends: tuple[Floats, Floats],
    scale: Floats,
    close: float,
) -> Floats:
    """The x whose log area below is `target`, starting from the given x; NaN if the search fails.

    This is Newton's method on log F, with Mills' ratio F / f taken to be linear in x. That is
    exact for exponential and power-law tails, and near a bounded end. Where a step leaves the
    bracket or gains too little, as between two modes, bisection takes over. The last step is the
    one taken from within `close` of the target.
    """
    result = np.full(len(x), np.nan)
    rows: Ints = np.arange(len(x))
    low, high = ends
    last_x, last_mills, last_miss = low, np.zeros_like(x), np.full_like(x, np.inf)
    for _ in range(MAX_STEPS):
        area, height = tail(x, rows)
        miss, mills = target - area, np.exp(area - height)
        short = miss > 0
        low, high = np.where(short, x, low), np.where(short, high, x)
        bend = (mills - last_mills) / (x - last_x) * miss
        bend = np.where(np.abs(bend) > 1e-300, np.minimum(bend, 40), 1e-300)
        step, miss = mills * miss * (np.expm1(bend) / bend), np.abs(miss)
        new = x + step
        new = np.where((new == low) & ~short, np.nextafter(low, high), new)
        trusted = (new > low) & (new < high) & (miss < 0.7 * last_miss)
        done = miss <= close
        last_x, last_mills, last_miss = x, mills, miss
        if not trusted.all():
            middle = _between(low, high, scale)
            bracket_closed = (high - low <= 4 * _EPSILON * np.abs(x)) | (middle == x)
            stalled = bracket_closed | ((new == x) & (miss < 0.1) & (mills > 0))
            stalled &= ~trusted
            done &= trusted | (miss <= 1e-4 * close)
            new = np.where(trusted, new, np.where(done | stalled, x, middle))
            failed = np.isnan(miss) | ~np.isfinite(new)
            new[failed] = np.nan
            done |= stalled | failed
            last_miss = np.where(trusted, miss, np.inf)
        x = new
        if done.any():
            result[rows[done]] = x[done]
            if done.all():
                break
            state = np.array([target, x, low, high, scale, last_x, last_mills, last_miss])
            target, x, low, high, scale, last_x, last_mills, last_miss = state[:, ~done]
            rows = rows[~done]
    return result


def _between(low: Floats, high: Floats, scale: Floats) -> Floats:
    """The middle of a bracket: geometric if it spans many scales, a stride out if it is open."""
    start, end = np.arcsinh(low / scale), np.arcsinh(high / scale)
    middle = np.where(end - start > 3, scale * np.sinh((start + end) / 2), (low + high) / 2)
    middle = np.where(np.isinf(low), scale * np.sinh(end - 1 - np.abs(end) / 2), middle)
    return np.where(np.isinf(high), scale * np.sinh(start + 1 + np.abs(start) / 2), middle)
