"""A learned scale by brute force: σ outside and θ inside, the opposite of the engine's order."""

import itertools

import numpy as np
from scipy import integrate, special

_DENSITIES = {
    "laplace": (lambda z: np.exp(-abs(z)) / 2, lambda z: 0.5 - np.sign(z) * np.expm1(-abs(z)) / 2),
    "logistic": (lambda z: special.expit(z) * special.expit(-z), special.expit),
    "cauchy": (lambda z: 1 / (1 + z * z), lambda z: np.arctan2(1, -z) / np.pi),
    "t": (lambda z: (1 + z * z / 4) ** -2.5, lambda z: special.stdtr(4, z)),
    "triangular": (
        lambda z: np.maximum(1 - abs(z), 0),
        lambda z: 0.5 + np.sign(z) * (1 - np.maximum(1 - abs(z), 0) ** 2) / 2,
    ),
    "arcsine": (
        lambda z: (abs(z) < 1) / np.sqrt(np.maximum(1 - z * z, 1e-300)),
        lambda z: np.arccos(-np.clip(z, -1, 1)) / np.pi,
    ),
}
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(60)
# A cosine map crowds the nodes towards both ends of each piece.
_ANGLES = np.pi * (_NODES + 1) / 2
_FRACTIONS, _SHARES = np.sin(_ANGLES / 2) ** 2, _WEIGHTS * np.pi / 4 * np.sin(_ANGLES)


def below(name, readings, x, of="next", target=None):
    """P(next reading ≤ x), or P(θ ≤ x) if `of` is "theta"; t has 4 degrees of freedom."""
    (pdf, cdf), readings = _DENSITIES[name], np.asarray(readings, float)
    low, high = readings.min(), readings.max()
    bounded, size = name in ("triangular", "arcsine"), high - low

    def inner(log_sigma, weigh):
        sigma = np.exp(log_sigma)
        if bounded:
            ends = high - sigma, low + sigma
            edges = np.clip([*ends, *readings, x - sigma, x, x + sigma], *ends)
        else:
            steps = sigma * np.array([0, *(s * 6.0**k for k in range(10) for s in (-1, 1))])
            edges = np.add.outer([*readings, x], steps)
        edges = np.unique(edges)
        theta = edges[:-1, None] + np.diff(edges)[:, None] * _FRACTIONS
        weight = np.prod(pdf((readings[:, None, None] - theta) / sigma) * size / sigma, axis=0)
        return np.diff(edges) @ (weight * weigh(theta, sigma)) @ _SHARES

    def outer(weigh):
        if bounded:
            places = [*readings, x]
            gaps = [abs(a - b) / k for a, b in itertools.combinations(places, 2) for k in (1, 2)]
            gaps += [] if target is None else [abs(x - target)]
            edges = np.log([size / 2, *sorted({g for g in gaps if g > size / 2}), size * 1e13])
        else:
            edges = np.log(size) + np.array([-25, -6, -3, -1, 1, 4, 30])
        pieces = itertools.pairwise(edges)
        return sum(integrate.quad(inner, *p, (weigh,), 1, 0, 1e-10, 60)[0] for p in pieces)

    def area(theta, sigma):
        if of == "theta":
            return theta < x
        return cdf((x - (theta if target is None else target)) / sigma)

    return outer(area) / outer(lambda theta, sigma: 1)
