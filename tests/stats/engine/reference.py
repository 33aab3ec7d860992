"""The families and their integrals in mpmath, written without the product, at 25 digits."""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import mpmath

mp = mpmath.mp.clone()
mp.dps = 25


class Exact(NamedTuple):
    pdf: Callable
    cdf: Callable
    marks: tuple  # the kinks, or the peak
    scale: float


def _t_cdf(z, df):
    tail = mp.betainc(df / 2, 0.5, 0, df / (df + z * z), regularized=True) / 2
    return tail if z < 0 else 1 - tail


def _clip(z):
    return min(max(z, -1), 1)


_STANDARD = {
    "normal": (mp.npdf, lambda z: mp.ncdf(max(min(z, 1e9), -1e9)), (0,)),
    "uniform": (lambda z: mp.mpf(abs(z) < 1) / 2, lambda z: mp.mpf(_clip(z) + 1) / 2, (-1, 1)),
    "triangular": (
        lambda z: max(1 - abs(z), 0),
        lambda z: (1 + _clip(z)) ** 2 / 2 if z < 0 else 1 - (1 - _clip(z)) ** 2 / 2,
        (-1, 0, 1),
    ),
    "arcsine": (
        lambda z: 1 / mp.pi / mp.sqrt(1 - z * z) if abs(z) < 1 else 0,
        lambda z: mp.acos(-_clip(z)) / mp.pi,
        (-1, 1),
    ),
    "laplace": (
        lambda z: mp.exp(-abs(z)) / 2,
        lambda z: mp.exp(z) / 2 if z < 0 else 1 - mp.exp(-z) / 2,
        (0,),
    ),
    "logistic": (lambda z: mp.sech(z / 2) ** 2 / 4, lambda z: 1 / (1 + mp.exp(-z)), (0,)),
    "cauchy": (lambda z: 1 / mp.pi / (1 + z * z), lambda z: mp.atan2(1, -z) / mp.pi, (0,)),
    "t": (
        lambda z, df: (1 + z * z / df) ** (-(df + 1) / 2) / mp.sqrt(df) / mp.beta(df / 2, 0.5),
        _t_cdf,
        (0,),
    ),
    "exponential": (
        lambda z: mp.exp(-z) if z > 0 else 0,
        lambda z: -mp.expm1(-z) if z > 0 else 0,
        (0,),
    ),
}


def exact(family):
    """The mpmath twin of one of the product's families, by its name and parameters."""
    pdf, cdf, marks = _STANDARD[family.name]
    scale, shape = mp.mpf(family.scale), [mp.mpf(family.df)] if family.name == "t" else []
    return Exact(
        lambda x: pdf(x / scale, *shape) / scale,
        lambda x: cdf(x / scale, *shape),
        tuple(mark * scale for mark in marks),
        scale,
    )


def integral(function, marks, scale, lower=-mp.inf, upper=mp.inf):
    """Tanh-sinh quadrature, split at each mark and at widening distances from it."""
    marks = sorted(set(marks))
    reach = 100 * (marks[-1] - marks[0] + scale)
    steps = list(itertools.takewhile(lambda d: d < reach, (scale * 8**k for k in range(99))))
    steps += [reach * 100**k for k in range(8)]
    points = set(marks)
    for left, right in itertools.pairwise([-mp.inf, *marks, mp.inf]):
        points |= {p for d in steps if 2 * d < right - left for p in (left + d, right - d)}
    points = [lower, *sorted(p for p in points if lower < p < upper), upper]
    # mpmath's tolerance is absolute, so a rough value goes first.
    rough = mp.quad(function, points, maxdegree=1) or 1
    return mp.quad(lambda t: function(t) / rough, points, maxdegree=5) * rough


def pair(first, second, x, what="cdf"):
    """P(E2 − E1 ≤ x), or the density there."""
    one, other, x = exact(first), exact(second), mp.mpf(float(x))
    then = getattr(other, what)
    return integral(
        lambda t: (height := one.pdf(t)) and height * then(x + t),
        [*one.marks, *(mark - x for mark in other.marks)],
        min(one.scale, other.scale),
    )


def several(readings, noises, x, next_noise=None):
    """P(θ ≤ x), or P(next reading ≤ x) if its noise is given."""
    twins, x = [exact(noise) for noise in noises], mp.mpf(float(x))
    each = list(zip(readings, twins, strict=True))
    marks = [reading - mark for reading, twin in each for mark in twin.marks]
    scale = min(twin.scale for twin in twins)

    def weight(theta):
        return mp.fprod(twin.pdf(reading - theta) for reading, twin in each)

    if next_noise is None:
        return integral(weight, marks, scale, upper=x) / integral(weight, marks, scale)
    coming = exact(next_noise)
    below = integral(
        lambda theta: weight(theta) * coming.cdf(x - theta),
        [*marks, *(x - mark for mark in coming.marks)],
        min(scale, coming.scale),
    )
    return below / integral(weight, marks, scale)
