"""The validation workbook's numbers, in its order, from their formulas and without the product."""

import numpy as np
from scipy import integrate, optimize, stats

from pivot_predict.workbooks.validation.references import DATA

z, t, phi = stats.norm.ppf, stats.t.ppf, stats.norm.cdf
readings, times, logged = (np.array(DATA[name], float) for name in ("readings", "times", "logged"))
mean, s = readings.mean(), readings.std(ddof=1)
spread = s * np.sqrt(1 + 1 / 6)
tidy = np.array([10.1, 9.9, 10.05, 10.2, 9.8])


def root(function, low, high):
    return optimize.brentq(function, low, high, xtol=1e-13)


def rounded_normal_cdf(x):
    return integrate.quad(lambda e: phi((x - e) / 0.3) / 0.5, -0.25, 0.25)[0]


def two_within(k):
    """P(both of the next two readings lie within mean ± k s), over the mean and s of six."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    centre, weights = nodes / np.sqrt(6), weights / weights.sum()

    def given(ratio):
        inside = phi(centre + k * ratio) - phi(centre - k * ratio)
        return weights @ inside**2 * stats.chi.pdf(ratio, 5, scale=5**-0.5)

    return integrate.quad(given, 0, 6, epsabs=1e-13, epsrel=1e-13)[0]


def trend_upper(time):
    line, (scatter,), *_ = np.polyfit(times, readings, 1, full=True)
    leverage = 1 / 6 + (time - times.mean()) ** 2 / ((times - times.mean()) ** 2).sum()
    return np.polyval(line, time) + t(0.975, 4) * np.sqrt(scatter / 4 * (1 + leverage))


def numbers():
    return [
        10 + 0.5 * z(0.975),
        12 - np.sqrt(8 * 0.025),
        10 + root(lambda d: (2 + d) * np.exp(-d) / 4 - 0.025, 0, 20),
        10 + 0.3 * np.tan(0.4 * np.pi),
        100 * np.exp(z(0.975) * np.sqrt(2 * np.log1p(0.05**2))),
        10 + t(0.975, 19) * 0.3 * np.sqrt(2),
        10 + root(lambda x: rounded_normal_cdf(x) - 0.975, 0, 2),
        10 - 0.5 * z(0.975),
        10 + 0.5 * z(0.99),
        phi(1.2),
        stats.norm.pdf(1.2) / 0.5,
        -6 / 0.5,
        1 + 2.4 + 4,
        0.8 * 0.36 + z(0.975) * 0.24,
        mean + t(0.975, 5) * spread,
        mean + z(0.975) * 5 * np.sqrt(1 + 1 / 6),
        43.6 - np.sqrt(2 * 0.025 * 20 * 5.1),
        mean - t(0.975, 5) * spread,
        tidy.mean() + t(0.975, 4) * tidy.std(ddof=1) * np.sqrt(1.2),
        stats.t.cdf((40 - mean) / spread, 5),
        mean + t(0.975, 5) * s / np.sqrt(6),
        mean + t(0.975, 5) * s * np.sqrt(1 / 4 + 1 / 6),
        mean + s * root(lambda k: two_within(k) - 0.99, 4, 6),
        5 / 7,
        trend_upper(10),
        8,
        root(lambda time: trend_upper(time) - 60, 8, 1000),
        max(k for k in range(99) if stats.binom.sf(k - 1, 52 + k, 1 / 9) > 0.025),
        phi(-2.8) + phi(-1.2),
        root(lambda x: phi((9 - x) / 0.5) + phi((x - 11) / 0.5) - 0.05, 10, 11),
        z(0.975) * 0.5,
        logged[:6].mean() + z(0.975) * 0.1 * np.sqrt(1 + 1 / 6),
        (logged[6] - logged[:6].mean()) / (0.1 * np.sqrt(1 + 1 / 6)),
        z(
            stats.t.cdf(
                (logged[7] - logged[:6].mean()) / logged[:6].std(ddof=1) / np.sqrt(7 / 6), 5
            )
        ),
        z(0.975),
        8 - 2,
        10 + 0.3 * t(0.975, 4),
        2 - np.sqrt(3),
        6,
        7,
    ]
