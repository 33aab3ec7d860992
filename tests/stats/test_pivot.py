"""The paper's equations, integrated as they are written. The noises are skewed, so signs show."""

import pytest
from scipy import integrate, stats

from pivot_predict import udfs
from pivot_predict.stats.noise.text import parse_noise
from pivot_predict.stats.pivot import difference, error_given, next_given

X1 = 0.8
NOISES = {
    "exponential(0.5)": stats.expon(scale=0.5).pdf,
    "normal(0.3)": stats.norm(scale=0.3).pdf,
    "exponential(2)": stats.expon(scale=2).pdf,
}
PAIRS = [(a, b) for a in NOISES for b in NOISES if a != b]


def integral(f, *kinks):
    return integrate.quad(f, -60, 60, points=[-3, 0, 3, *kinks], epsabs=1e-13, limit=200)[0]


@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_equations_9_and_10(first, second):
    f1, f2 = NOISES[first], NOISES[second]
    pivot = difference(parse_noise(first).density, parse_noise(second).density)
    for x2 in (0.1, 1.5):
        d = x2 - X1
        expected = pytest.approx(integral(lambda xi, d=d: f1(xi) * f2(d + xi), -d), rel=1e-9)
        assert pivot.pdf(d) == expected
        assert next_given(X1, pivot).pdf(x2) == expected
        assert udfs.PIVOT_DIST(X1, first, second, x2, False) == expected


@pytest.mark.parametrize(("noise", "prior"), PAIRS)
def test_equations_6_and_7(noise, prior):
    f1, pi = NOISES[noise], NOISES[prior]
    error = error_given(X1, parse_noise(noise).density, parse_noise(prior).density)
    evidence = integral(lambda t: f1(X1 - t) * pi(t), X1)  # over θ, as Eq. 6 has it
    for e in (0.1, 0.6):
        assert error.pdf(e) == pytest.approx(pi(X1 - e) * f1(e) / evidence, rel=1e-9)
    median = udfs.PIVOT_ERROR(X1, noise, 0.5, 0, prior)
    below = integral(lambda e: (e < median) * pi(X1 - e) * f1(e), X1, median)
    assert below / evidence == pytest.approx(0.5, rel=1e-9)
