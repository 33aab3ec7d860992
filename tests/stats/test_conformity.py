import math

import numpy as np
import pytest
from scipy import stats

from pivot_predict.stats.conformity import R_PER_SD, Line, en_number, reach_time


def test_en_is_the_difference_over_the_combined_expanded_uncertainty():
    assert en_number(10.0, 0.3, 10.6, 0.4) == pytest.approx(1.2)  # 3, 4, 5


def test_r_holds_95_percent_of_duplicates():
    assert 2 * stats.norm.cdf(R_PER_SD / 2**0.5) - 1 == pytest.approx(0.95, abs=0.003)


@pytest.mark.parametrize(("side", "sign"), [("upper", 1), ("lower", -1)])
def test_reach_time_is_where_a_scan_of_the_limit_finds_it(side, sign):
    random, kinds = np.random.default_rng(1), set()
    times = 100 + np.sinh(np.linspace(-16, 16, 20_001))
    for _ in range(400):
        slope, gap, now = random.normal(0, 0.3), random.normal(3, 4), random.uniform(90, 120)
        line = Line(100, 5, slope, 0.3, random.uniform(0, 0.2), 1, random.choice([4, math.inf]))
        sd = np.sqrt(1 + 0.3**2 + (line.se_slope * (times - 100)) ** 2)
        inside = sign * slope * (times - 100) + stats.t.isf(0.025, line.df) * sd < gap
        time = reach_time(line, 5 + sign * gap, side, 0.025, now)
        if inside[-1] and inside[times > now].all():
            kinds.add("never")
            assert time == math.inf
        elif not inside[times < now].any():
            kinds.add("always")
            assert time == -math.inf
        else:
            kinds.add("ahead" if time > now else "already")
            last = np.flatnonzero(inside)[-1]
            assert times[last] <= time <= times[last + 1]
    assert kinds == {"never", "always", "ahead", "already"}
