"""The running posterior, against the main engine and against sums that share none of its code."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.polynomial.legendre import leggauss
from scipy import integrate, stats
from scipy.special import ndtr

from pivot_predict import udfs
from pivot_predict.stats.log.models.posterior.running import RunningPosterior
from pivot_predict.stats.log.models.posterior.shape import RowNoise
from pivot_predict.stats.noise.convert import as_noise
from tests.stats.engine.test_location import predictive

LEVELS = [0.00135, 0.025, 0.5, 0.975, 0.99865]
TWO_MODES = udfs.PIVOT_NOISE_TABLE([-3, -2, -1, 1, 1.5, 3], [0, 1, 0.05, 0.05, 2, 0])
GAP = udfs.PIVOT_NOISE_TABLE([-3, -2, -1, 1, 1.5, 3], [0, 1, 0, 0, 2, 0])
SMOOTH = ["t(1, 4)", "cauchy(1)", "logistic(1)", "normal(1) + uniform(1)", "t(1, 4) + uniform(2)"]
KINKED = ["laplace(1)", "uniform(1)", "triangular(1)", "exponential(1)", TWO_MODES, GAP]
OTHERS = [
    "arcsine(1)",
    "t(1, 0.5)",
    "uniform(1) + uniform(0.3) + triangular(0.3)",
    "arcsine(1) + arcsine(0.5)",
    stats.gamma(2.5),
    stats.gamma(0.3),
    stats.beta(0.7, 2),
    stats.lognorm(0.8),
    stats.gumbel_r(50, 2),
    stats.triang(0.2, -1, 3),
    stats.dweibull(2),
]


def density(noise):
    return as_noise(noise, "sigma").density


def row_noise(noise):
    return RowNoise.of(density(noise))


def errors(noise, count, seed=0):
    whole, generator = density(noise), np.random.default_rng(seed)
    return sum(part.ppf(generator.random(count)) for part in getattr(whole, "parts", [whole]))


def posterior_of(readings, noise, levels=LEVELS):
    posterior = RunningPosterior(levels)
    for x in readings:
        assert posterior.add(float(x), row_noise(noise))
    return posterior


def assert_limits(found, expected):
    """To 10⁻⁶ of the width of the pair that each limit belongs to."""
    expected = np.asarray(expected)
    width = expected[[4, 3, 3, 3, 4]] - expected[[0, 1, 1, 1, 0]]
    assert (found - expected) / width == pytest.approx(np.zeros(5), abs=1e-6)


def assert_engine_agrees(found, readings, noises, x, prior=None):
    """`noises` has one more than `readings`: the last is that of x."""
    *densities, coming = map(density, noises)
    if prior:
        readings, densities = [*readings, prior[0]], [*densities, density(prior[1]).mirrored()]
    reference = np.median(readings)
    exact = predictive(np.array(readings) - reference, densities, coming)
    assert_limits(np.array(found.quantiles) - reference, exact.ppf(np.array(LEVELS)))
    offset = np.array([x - reference])
    if exact.rules_out(offset)[0]:
        assert math.isinf(found.z(x))
    else:  # the score of a reading within 10⁻⁶ widths of this one, to five digits
        low, high = exact.score(offset + np.array([-1e-6, 1e-6]) * np.ptp(found.quantiles[1:4]))
        assert low - 1e-5 * abs(low) <= found.z(x) <= high + 1e-5 * abs(high)


def assert_rows_agree(readings, noise, rows):
    """Run as a log does, with a prediction on every row."""
    noises = noise if isinstance(noise, list) else [noise] * len(readings)
    posterior, made = RunningPosterior(LEVELS), {id(each): each for each in noises}
    made = {key: row_noise(each) for key, each in made.items()}
    for row, x in enumerate(readings.tolist()[: max(rows) + 1]):
        found = posterior.predict(made[id(noises[row])])
        if row in rows:
            assert_engine_agrees(found, readings[:row], noises[: row + 1], x)
        assert posterior.add(x, made[id(noises[row])])


@pytest.mark.parametrize("noise", SMOOTH + KINKED + OTHERS)
def test_short_logs_match_the_engine(noise):
    assert_rows_agree(10 + errors(noise, 60), noise, [1, 2, 6, 14, 59])


@pytest.mark.parametrize("noise", ["t(1, 4)", "laplace(1)", "logistic(1)"])
def test_long_logs_with_typos_a_step_and_a_drift_match_the_engine(noise):
    readings = 1e7 + errors(noise, 2000)
    readings[[0, 3, 50, 700]] += [1e4, 300, -40, 25]
    readings[1000:] += np.linspace(1.5, 10, 1000)
    # Not row 2: between two equal modes so far apart, every point is a median to 14 digits.
    assert_rows_agree(readings, noise, [1, 3, 4, 50, 700, 1999])


@pytest.mark.parametrize(("early", "late"), [(3, 40), (600, 900)])
def test_a_distant_mode_takes_over_when_readings_go_there(early, late):
    readings = errors("cauchy(1)", early + late) + np.repeat([0, 150], [early, late])
    assert_rows_agree(
        readings, "cauchy(1)", [*range(2 * early - 2, 2 * early + 3), early + late - 1]
    )


@pytest.mark.parametrize("noise", ["laplace(0.1)", "t(0.1, 3)", "normal(0.1) + uniform(0.05)"])
def test_rounded_readings_match_the_engine(noise):
    assert_rows_agree((7 + errors(noise, 400)).round(1), noise, [1, 5, 99, 399])


@pytest.mark.parametrize("spread", [1, 4])
def test_each_row_may_have_its_own_shape_and_scale(spread):
    generator = np.random.default_rng(spread)
    shapes = generator.choice(["t({}, 4)", "laplace({})", "normal({})", "uniform({})"], 100)
    noises = [shape.format(10 ** generator.uniform(0, spread)) for shape in shapes]
    readings = np.array([errors(each, 1, seed)[0] for seed, each in enumerate(noises)])
    assert_rows_agree(readings, noises, [*range(1, 9), 40, 98, 99])


@pytest.mark.parametrize(
    ("noise", "prior"),
    [
        ("t(1, 4)", "normal(0.5)"),
        ("normal(1)", "uniform(0.4)"),
        ("normal(1)", "arcsine(0.4)"),
        ("laplace(1)", "exponential(2)"),
        ("logistic(1)", "t(0.001, 4)"),
        ("uniform(3)", GAP),
    ],
)
def test_a_prior_may_have_any_shape_and_move_on_every_row(noise, prior):
    readings, posterior = 100 + errors(noise, 120), RunningPosterior(LEVELS)
    targets = (101.5 if prior is GAP else 99.8) + 0.002 * np.arange(120)
    for row, (x, target) in enumerate(zip(readings.tolist(), targets.tolist(), strict=True)):
        found = posterior.predict(row_noise(noise), prior=(target, row_noise(prior)))
        if row in (0, 1, 24, 119):
            assert_engine_agrees(found, readings[:row], [noise] * (row + 1), x, (target, prior))
        posterior.add(x, row_noise(noise))


def test_a_cauchy_prior_and_cauchy_noise_add_their_scales():
    found = RunningPosterior(LEVELS).predict(row_noise("cauchy(1)"), 1, (4, row_noise("cauchy(2)")))
    assert_limits(found.quantiles, stats.cauchy(4, 3).ppf(LEVELS))
    assert ndtr(found.z(5)) == pytest.approx(stats.cauchy(4, 3).cdf(5))
    assert found.centre == pytest.approx(4, abs=0.5)


@pytest.mark.parametrize("noise", ["t(1, 4)", "laplace(1)", "exponential(1)", TWO_MODES])
def test_each_reading_twice_at_half_the_weight_is_each_reading_once(noise):
    *readings, x = errors(noise, 13)
    found = posterior_of(readings * 2, noise).predict(row_noise(noise), 0.5)
    assert_engine_agrees(found, readings, [noise] * 13, x)


def test_normal_readings_count_as_weight_times_n_and_the_prior_in_full():
    readings, posterior, noise = errors("normal(2)", 200), RunningPosterior(LEVELS), row_noise(2.0)
    for n, x in enumerate(readings.tolist(), 1):
        posterior.add(x, noise)
        weight = (1, 1 / n, 0.3)[n % 3]
        precision = weight * n / 4 + 1 / 9
        mean = (weight * readings[:n].sum() / 4 + 5 / 9) / precision
        found = posterior.predict(noise, weight, (5.0, row_noise(3.0)))
        assert_limits(found.quantiles, stats.norm(mean, math.sqrt(4 + 1 / precision)).ppf(LEVELS))
        assert found.centre == pytest.approx(mean, abs=1e-3)


@pytest.mark.parametrize("z", [-3000, -40, -6, 4.5, 12, 700])
def test_a_reading_far_out_keeps_its_score(z):
    found = posterior_of([0.3, -0.5, 0.2], "normal(1)").predict(row_noise("normal(1)"))
    assert found.z(z * math.sqrt(4 / 3)) == pytest.approx(z, rel=1e-6)


@pytest.mark.parametrize("noise", ["exponential(1) + normal(0.3)", "cauchy(1)", "laplace(1)"])
@pytest.mark.parametrize("x", [-700, 9, 1e6])
def test_a_typo_is_scored_where_it_would_drag_the_true_value(noise, x):
    readings = errors(noise, 6)
    found = posterior_of(readings, noise).predict(row_noise(noise))
    assert_engine_agrees(found, readings, [noise] * 7, x)


def test_extreme_levels_keep_their_digits():
    readings, levels = errors("exponential(1)", 30), [1 - 1e-9, 1e-9]
    found = posterior_of(readings, "exponential(1)", levels).predict(row_noise("exponential(1)"))
    # Below the least reading the tail is exp(n·d) / (n + 1), and above it n·exp(−d) / (n + 1).
    exact = readings.min() + np.array([math.log(30 / 31 / 1e-9), math.log(31e-9) / 30])
    assert found.quantiles == pytest.approx(exact, abs=2e-5)


@pytest.mark.parametrize(
    ("noise", "readings", "x", "z"),
    [
        ("uniform(1)", [0, 0.5, -0.5], 1.6, math.inf),
        ("uniform(1)", [0, 0.5, -0.5], -1.6, -math.inf),
        ("uniform(0.1)", [10.1, 10.2], 10.3, math.inf),
        ("uniform(0.1)", [10.2, 10.1], 10.0, -math.inf),
        (GAP, [-2.8, 2.8, 1.5], 0, None),
    ],
)
def test_an_impossible_reading_has_an_infinite_score_and_changes_nothing(noise, readings, x, z):
    posterior = posterior_of(readings, noise)
    before = posterior.predict(row_noise(noise))
    assert before.z(x) in ([z] if z else [math.inf, -math.inf])
    assert not posterior.add(x, row_noise(noise))
    assert_limits(posterior.predict(row_noise(noise)).quantiles, before.quantiles)


def test_there_are_no_limits_without_readings_or_with_a_prior_that_they_rule_out():
    noise = row_noise("uniform(1)")
    assert RunningPosterior(LEVELS).predict(noise) is None
    posterior = posterior_of([0, 0.5], "uniform(1)")
    assert posterior.predict(noise, prior=(5.0, noise)) is None
    assert_engine_agrees(posterior.predict(noise), [0, 0.5], ["uniform(1)"] * 3, 0.2)


def test_tied_extremes_under_arcsine_have_no_limits_until_a_reading_goes_further():
    readings, noise = [0.1, 0.3, 0.1 + 0.2, 0.2, 0.7, 0.4], "arcsine(1)"
    assert posterior_of(readings[:3], noise).predict(row_noise(noise)) is None
    assert posterior_of(readings[:4], noise).predict(row_noise(noise)) is None
    assert_rows_agree(np.array(readings), noise, [2, 5])


@pytest.mark.parametrize("unit", [1e-60, 1e60])
def test_the_unit_does_not_matter(unit):
    assert_rows_agree(unit * errors("laplace(1)", 9), f"laplace({unit})", [1, 8])


def test_t_noise_matches_quadpack():
    noise, readings = stats.t(4, scale=0.1), np.array([10.1, 9.9, 10.6, 10.0, 10.05])
    found = posterior_of(readings, "t(0.1, 4)").predict(row_noise("t(0.1, 4)"), 0.7)
    x = np.array([*found.quantiles, 9.7, np.inf])

    def weight(theta):
        return noise.pdf(readings - theta).prod() ** 0.7 * noise.cdf(x - theta)

    *areas, total = integrate.quad_vec(weight, 0, 20, points=readings, epsabs=0, epsrel=1e-10)[0]
    assert np.array(areas) / total == pytest.approx([*LEVELS, ndtr(found.z(9.7))], rel=1e-6)


def test_a_scipy_distribution_whose_formula_cancels_at_its_ends_matches_quadpack():
    noise = stats.semicircular()
    limits = posterior_of([0], noise).predict(row_noise(noise)).quantiles
    areas = [
        integrate.quad(lambda e, x=x: noise.pdf(e) * noise.cdf(x + e), -1, 1)[0] for x in limits
    ]
    assert areas == pytest.approx(LEVELS, rel=1e-5)


def test_uniform_noise_gives_the_trapezoid_at_every_row():
    """θ is uniform over the room that the extremes leave, and the error is uniform too."""
    readings, noise = errors("uniform(1)", 1000), row_noise("uniform(1)")
    posterior, found = RunningPosterior(LEVELS), []
    for x in readings.tolist():
        posterior.add(x, noise)
        found.append(posterior.predict(noise).quantiles)
    low, high = np.maximum.accumulate(readings) - 1, np.minimum.accumulate(readings) + 1
    top = (high - low) / (high - low + 2)
    exact = stats.trapezoid(top, 1 - top, low - 1, high - low + 2).ppf(np.array(LEVELS)[:, None])
    assert np.transpose(found) == pytest.approx(exact, abs=2e-6)


KNOTS = np.linspace(-4, 4, 41)
JAGGED = KNOTS, np.exp(-(KNOTS**2) / 2) * np.random.default_rng(2).uniform(0.7, 1.3, 41)
SPIKED = np.array([-4, 0.999, 1, 1.001, 4]), np.array([1, 1, 1.5, 1, 1])


@pytest.mark.parametrize(
    ("table", "n"), [(JAGGED, 1), (JAGGED, 3), (JAGGED, 150), (SPIKED, 5), (SPIKED, 400)]
)
def test_a_table_matches_gauss_rules_between_all_its_kinks(table, n):
    knots, heights = table[0], table[1] / np.trapezoid(table[1], table[0])
    noise = udfs.PIVOT_NOISE_TABLE(knots.tolist(), heights.tolist())
    readings = errors(noise, n)
    limits = posterior_of(readings, noise).predict(row_noise(noise)).quantiles

    def area(error):
        ends = np.clip(error[:, None], knots[:-1], knots[1:])
        return ((ends - knots[:-1]) * (heights[:-1] + np.interp(ends, knots, heights)) / 2).sum(1)

    room = readings.max() - 4, readings.min() + 4
    edges = np.unique(np.clip(np.append(readings, limits)[:, None] - knots, *room))
    points, rule = leggauss(4)
    theta = (edges[:-1, None] + np.diff(edges)[:, None] * (points + 1) / 2).ravel()
    logs = sum(np.log(np.interp(x - theta, knots, heights)) for x in readings)
    weights = np.exp(logs - logs.max()) * np.outer(np.diff(edges), rule).ravel()
    areas = [weights @ area(x - theta) / weights.sum() for x in limits]
    assert stats.norm.ppf(areas) == pytest.approx(stats.norm.ppf(LEVELS), abs=4e-6)


@settings(max_examples=40)
@given(
    noise=st.sampled_from(SMOOTH + KINKED),
    seed=st.integers(0, 1000),
    count=st.integers(1, 40),
    typos=st.dictionaries(st.integers(0, 40), st.integers(-300, 300), max_size=4),
)
def test_any_log_with_typos_matches_the_engine(noise, seed, count, typos):
    readings, posterior = errors(noise, 41, seed), RunningPosterior(LEVELS)
    readings[list(typos)] += np.array(list(typos.values())) / 10
    joined = [x for x in readings[:count].tolist() if posterior.add(x, row_noise(noise))]
    found = posterior.predict(row_noise(noise))
    assert_engine_agrees(found, joined, [noise] * (len(joined) + 1), readings[count])
