import mpmath
import numpy as np
import pytest

from pivot_predict.stats import student

approx = pytest.approx


def log_tail(df, t):
    """log P(T < −|t|) and the log density, in 50 digits."""
    with mpmath.workdps(50):
        df, t = mpmath.mpf(df), mpmath.mpf(float(t))
        x = df / (df + t * t)
        tail = mpmath.betainc(df / 2, 0.5, 0, x, regularized=True) / 2
        density = x ** ((df + 1) / 2) / mpmath.sqrt(df) / mpmath.beta(df / 2, 0.5)
        return float(mpmath.log(tail)), float(mpmath.log(density))


@pytest.mark.parametrize("df", [1.0, 2.0, 2.5, 4.0, 19.0, 59.0, 61.0, 3000.0])
@pytest.mark.parametrize("q", [0.4999, 0.3, 0.025, 1e-15, 1e-31, 1e-200, 1e-290])
def test_quantile_has_its_tail_area_and_density(df, q):
    t = student.quantile(df, q)
    with mpmath.workdps(50):
        tail, density = log_tail(df, t)
    assert tail == approx(np.log(q), rel=1e-12)
    assert student.logcdf(df, t) == approx(tail, rel=1e-12)
    assert student.logpdf(df, t) == approx(density, rel=1e-13)


@pytest.mark.parametrize(("df", "t"), [(3.0, -1e120), (500.0, -400.0), (5000.0, -60.0)])
def test_tail_area_survives_underflow(df, t):
    assert student.logcdf(df, t) == approx(log_tail(df, t)[0], rel=1e-13)


def test_infinite_df_in_an_array_is_normal():
    df = np.array([np.inf, np.inf])
    assert student.quantile(df, 0.975) == approx(1.959963984540054, rel=1e-15)
    assert student.score(df, np.array([-50.0, 1.5])).tolist() == [-50, 1.5]


@pytest.mark.parametrize("df", [49.0, 50.0, 200.0, 999.0, 1000.0, 3000.0, 1e5])
def test_the_series_for_large_df_lose_no_accuracy(df):
    q = np.array([0.4, 0.11, 0.025, 0.00135, 1.01e-4, 1e-8, 1e-22])
    t = student.quantile(np.full(len(q), df), q)
    assert [log_tail(df, each)[0] for each in t] == approx(np.log(q), rel=2e-13)
    with mpmath.workdps(50):
        z = [float(mpmath.sqrt(2) * mpmath.erfinv(2 * mpmath.mpf(each) - 1)) for each in q]
    assert student.score(df, t) == approx(z, rel=2e-13)


@pytest.mark.parametrize("t", [-1e-12, -1e-8, -1e-6, 1e-7])
def test_one_degree_of_freedom_is_the_arctangent_beside_the_median(t):
    area = 0.5 + np.arctan(t) / np.pi
    assert np.exp(student.logcdf(1.0, t)) == approx(area, rel=1e-15, abs=0)
    assert student.quantile(1.0, area) == approx(t, abs=1e-15)
