"""An estimated SD with small parts added to it, as in normal(0.05, df=4) + resolution(0.001)."""

import math

import numpy as np

from pivot_predict.stats.noise.kinds import Noise, NormalNoise, ShapedNoise
from pivot_predict.stats.predictive.several import split_estimate

SMALL = 0.5  # of the estimate, for the other parts' SD: the sum is then all but normal
_PROBABILITIES = (np.arange(2000) + 0.5) / 2000


def poolable(noise: Noise) -> Noise:
    """Such a sum as one estimate, which the log then pools with the readings' own scatter.

    Its df is by the Welch–Satterthwaite formula (JCGM 100, G.4.1). Other noise is left as it is.
    """
    if not (isinstance(noise, ShapedNoise) and (split := split_estimate(noise))):
        return noise
    estimate, others = split
    if not all(part.symmetric and part.tail_index == math.inf for part in others):
        return noise
    variance = sum(float(np.mean(part.ppf(_PROBABILITIES) ** 2)) for part in others)
    if (ratio := variance / estimate.scale**2) > SMALL**2:
        return noise
    return NormalNoise(estimate.scale * math.sqrt(1 + ratio), estimate.df * (1 + ratio) ** 2)
