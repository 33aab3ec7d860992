"""The chance that limits fail, by plain double integrals that share nothing with the product.

There are three random quantities: the mean's error Z, the SD ratio S, and the share B of all
readings that limits must hold to hold k of m. Each method takes one of them in closed form and
sums over an even grid in the normal scores of the other two.
"""

import math

import numpy as np
from scipy import special, stats


def normal_grid(points):
    scores = np.linspace(-9, 9, points)
    weights = np.exp(-(scores**2) / 2)
    return scores, weights / weights.sum()


def at_scores(distribution, scores):
    tail = special.ndtr(-np.abs(scores))
    return np.where(scores < 0, distribution.ppf(tail), distribution.isf(tail))


def sd_ratios(df, points):
    if df == math.inf:
        return np.ones(1), np.ones(1)
    scores, weights = normal_grid(points)
    return np.sqrt(at_scores(stats.chi2(df), scores) / df), weights


def outside(w, z, two_sided):
    return special.ndtr(-w - z) + (special.ndtr(z - w) if two_sided else 0)


def binomial_method(n, df, m, k, two_sided, z_points=600, s_points=200):
    """The textbook form: given Z and S, the count outside is binomial."""
    z, z_weights = normal_grid(z_points)
    s, s_weights = sd_ratios(df, s_points)

    def chance(factor):
        q = outside(factor * s, z[:, None] / math.sqrt(n), two_sided)
        return z_weights @ special.betainc(m - k + 1, k, np.minimum(q, 1)) @ s_weights

    return chance


def chi_square_method(n, df, m, k, two_sided, z_points=300, b_points=80):
    """Given Z and B, limits must reach a fixed distance, and χ² gives the chance that they do.

    For few degrees of freedom and many future readings, where the binomial is a sharp step.
    """
    z, z_weights = normal_grid(z_points)
    scores, b_weights = normal_grid(b_points)
    q = at_scores(stats.beta(m - k + 1, k), -scores)
    w, step = np.zeros((z_points, b_points)), 16.0
    for _ in range(62):
        w += np.where(outside(w, z[:, None] / math.sqrt(n), two_sided) > q, step, -step)
        step /= 2

    def chance(factor):
        ratio = np.maximum(w / factor, 0)
        tail = special.chdtr if factor > 0 else special.chdtrc
        return z_weights @ tail(df, df * ratio**2) @ b_weights

    return chance


def normal_method(n, df, m, k, two_sided, b_points=120, s_points=600):
    """For one limit: given B and S, it fails when Z is large enough. For few readings."""
    assert not two_sided
    scores, b_weights = normal_grid(b_points)
    needed = -special.ndtri(at_scores(stats.beta(m - k + 1, k), scores))
    s, s_weights = sd_ratios(df, s_points)

    def chance(factor):
        return b_weights @ special.ndtr((needed[:, None] - factor * s) * math.sqrt(n)) @ s_weights

    return chance
