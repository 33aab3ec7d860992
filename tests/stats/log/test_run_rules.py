"""The CUSUM skips rows that cannot signal, and still signals where a plain loop does."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pivot_predict.stats.log.run_rules import Cusum, Signal


def plain_cusum(scores, origins, side):
    high = low = 0.0
    for row, z in enumerate(np.clip(scores, -3, 3)):
        if row and origins[row] != origins[row - 1]:
            high = low = 0.0
        high = 0.0 if side == "lower" else max(0.0, high + z - 0.5)
        low = 0.0 if side == "upper" else max(0.0, low - z - 0.5)
        if max(high, low) > 5 + 1e-9:
            yield Signal.CUSUM_HIGH if high > low else Signal.CUSUM_LOW
            high = low = 0.0
        else:
            yield 0


@given(
    seed=st.integers(0, 1000),
    bias=st.sampled_from([0, 0.5, -1]),
    sd=st.sampled_from([1, 2, 10]),
    restarts=st.sampled_from([0, 0.03, 0.5]),
    side=st.sampled_from(["both", "upper", "lower"]),
    cut=st.integers(1, 299),
)
def test_signals_are_those_of_a_plain_loop_wherever_it_is_cut(seed, bias, sd, restarts, side, cut):
    generator = np.random.default_rng(seed)
    z = generator.normal(bias, sd, 300).round(1)  # so that sums often land on the threshold
    origin = np.cumsum(generator.random(300) < restarts)
    first, rule = Cusum(side).watch(z[:cut], origin[:cut])
    second, _ = rule.watch(z[cut:], origin[cut:])
    assert [*first, *second] == list(plain_cusum(z, origin, side))
