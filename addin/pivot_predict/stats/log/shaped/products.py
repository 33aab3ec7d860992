"""Matrix products that stay on one core.

BLAS shares a large product among threads. For ones as thin as these that gains nothing, and on a
busy machine waiting for the other threads doubles a log's time.
"""

import numpy as np
from numpy.typing import NDArray

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.engine.quadrature import blocks

_UNSHARED = 400_000  # multiplications


def product(small: NDArray[np.floating], wide: Floats) -> Floats:
    """small @ wide, some columns at a time. Either may be a stack of matrices, or both."""
    columns = _UNSHARED // (small.shape[-2] * small.shape[-1] or 1)
    if wide.shape[-1] <= columns:
        return np.asarray(small @ wide)
    return np.concatenate([small @ wide[..., part] for part in blocks(wide.shape[-1], columns)], -1)
