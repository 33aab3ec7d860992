import datetime
import math

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pivot_predict import trend_interval
from pivot_predict.stats.errors import DomainError, MismatchError, TooFewError, UnreadableError

READINGS = [27.868, 27.873, 27.871, 27.88, 27.879, 27.888]
DAYS = [0, 31, 59, 95, 120, 158]
NEW_YEAR = datetime.datetime(2024, 1, 1)


@mpmath.workdps(80)
def by_matrices(readings, times, time, sds=None, prior=(0, 0)):
    """The centre and SD of the reading, from the normal equations in 80 digits."""
    each = sds or [1] * len(times)
    x = mpmath.matrix(
        [[1 / mpmath.mpf(s), mpmath.mpf(t) / s] for t, s in zip(times, each, strict=True)]
    )
    y = mpmath.matrix([mpmath.mpf(r) / s for r, s in zip(readings, each, strict=True)])
    inverse, at = (x.T * x) ** -1, mpmath.matrix([[1, time]])
    line = inverse * x.T * y
    ss = mpmath.norm(y - x * line) ** 2 + prior[0] ** 2 * prior[1]
    variance = 1 if sds else ss / (prior[1] + len(times) - 2)
    spread = mpmath.sqrt(variance * (each[-1] ** 2 + (at * inverse * at.T)[0]))
    return float((at * line)[0]), float(spread)


@given(
    origin=st.sampled_from([0, 45_292.37, 1.7e9, 1.7e15, -1e12]),
    level=st.sampled_from([0, 1e7]),
    ahead=st.floats(-1e4, 1e4),
)
def test_large_offsets_cost_no_digits(origin, level, ahead):
    readings, times = [level + r for r in READINGS], [origin + d for d in DAYS]
    centre, spread = by_matrices(readings, times, origin + ahead)
    error = 1e-11 * spread + 2 * math.ulp(centre)
    assert trend_interval(readings, times, origin + ahead) == pytest.approx(
        stats.t.interval(0.95, 4, centre, spread), abs=error, rel=0
    )


def test_one_sd_per_reading_weights_the_fit():
    sds = [0.002, 0.02, 0.001, 0.004, 0.3, 0.003]
    expected = stats.norm.interval(0.99, *by_matrices(READINGS, DAYS, 200, sds))
    assert trend_interval(READINGS, DAYS, 200, 0.99, sds) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize("n", [2, 6])
def test_a_pooled_sd_has_df0_plus_n_minus_2(n):
    fit = by_matrices(READINGS[:n], DAYS[:n], 200, prior=(0.003, 2.5))
    limits = trend_interval(READINGS[:n], DAYS[:n], 200, noise="normal(0.003, df=2.5)")
    assert limits == pytest.approx(stats.t.interval(0.95, 0.5 + n, *fit), rel=1e-13)


def test_under_cv_noise_the_logarithm_drifts():
    readings = [100, 82, 66, 55, 44]
    expected = stats.t.interval(0.95, 3, *by_matrices(np.log(readings), range(5), 9))
    assert trend_interval(readings, range(5), 9, noise="cv(?)") == pytest.approx(np.exp(expected))


def test_a_sequence_of_times_gives_arrays():
    lower, upper = trend_interval(READINGS, DAYS, [200, 300], side="upper")
    assert lower.tolist() == [-math.inf] * 2
    assert upper.tolist() == [
        trend_interval(READINGS, DAYS, t, side="upper")[1] for t in (200, 300)
    ]


def moment(days):
    return NEW_YEAR + datetime.timedelta(days=days)


def zoned(days, hours):
    zone = datetime.timezone(datetime.timedelta(hours=hours))
    return moment(days).replace(tzinfo=datetime.UTC).astimezone(zone)


@pytest.mark.parametrize(
    ("times", "time"),
    [
        ([moment(d).date() for d in DAYS], moment(200.5)),
        ([f"{moment(d):%Y-%m-%d}" for d in DAYS], "2024-07-19 12:00"),
        (np.array([moment(d) for d in DAYS], "datetime64[ns]"), moment(200.5)),
        (np.array([moment(d) for d in DAYS], "datetime64[D]"), np.datetime64("2024-07-19T12")),
        ([zoned(d, d % 5) for d in DAYS], zoned(200.5, -7)),
        (np.array(DAYS, "timedelta64[D]"), datetime.timedelta(hours=4812)),
    ],
)
def test_dates_and_durations_in_any_unit_are_times(times, time):
    expected = trend_interval(READINGS, DAYS, 200.5)
    assert trend_interval(READINGS, times, time) == pytest.approx(expected, rel=1e-13)


def test_a_blank_reading_takes_its_time_with_it():
    times = [None, moment(999), *map(moment, DAYS)]
    limits = trend_interval([None, math.nan, *READINGS], times, moment(200))
    assert limits == pytest.approx(trend_interval(READINGS, DAYS, 200), rel=1e-13)


@pytest.mark.parametrize(
    ("readings", "times", "time", "error", "words"),
    [
        ([1, 2, 4], [1, 2], 3, MismatchError, "one time for each of the 3"),
        ([1, 2, 4], [7, 7, 7], 3, TooFewError, "same time"),
        ([1, 2, 4], [0.3, 0.1 + 0.2, 0.3], 3, TooFewError, "same time"),
        ([1, 2], [1, 2], 3, TooFewError, "at least 3"),
        ([], [], 3, TooFewError, "no number"),
        ([10.1, 10.2, 10.3], [1, 2, 3], 4, TooFewError, "exactly on a line"),
        ([1, 2, 3, 4], [45292.1, 45292.2, 45292.3, 45292.4], 4, TooFewError, "exactly on a line"),
        ([1, 2, 4], [1, None, 3], 4, DomainError, r"times\[1\] is blank"),
        ([1, 2, 4], [1, 2, 3], None, DomainError, "time holds a blank"),
        ([1, 2, 4], [1, 2, 3], NEW_YEAR, UnreadableError, "dates and numbers"),
        ([1, 2, 4], [NEW_YEAR, 45_300, moment(9)], moment(20), UnreadableError, "one kind"),
        ([1, 2, 4], [*map(moment, range(3))], zoned(5, 1), UnreadableError, "time zone"),
        ([1, 2, 4], [*map(moment, range(3))], "3/4/2025", UnreadableError, "2025-01-31"),
    ],
)
def test_bad_input_is_named(readings, times, time, error, words):
    with pytest.raises(error, match=words):
        trend_interval(readings, times, time)
