"""Running sums and minima that start afresh at given rows."""

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats, Ints


class Stretches:
    """Rows cut into stretches: one starts at the first row, and one wherever `fresh` is set.

    Subtracting from one long running sum would let a typo of 1e9 spoil every later stretch. So
    stretches of like length are laid out as the lines of a table, and summed along the lines.
    """

    def __init__(self, fresh: Bools) -> None:
        self._tables: list[tuple[Ints, Bools, Ints]] = []
        if not fresh[1:].any():
            return
        starts = np.append(0, np.flatnonzero(fresh[1:]) + 1)
        lengths = np.diff(starts, append=len(fresh))
        sizes = np.frexp(lengths)[1]
        for size in np.unique(sizes):
            start, length = starts[sizes == size, None], lengths[sizes == size, None]
            place = np.arange(length.max())
            rows, used = start + np.minimum(place, length - 1), place < length
            self._tables.append((rows, used, rows[used]))

    def running(self, operation: np.ufunc, values: Floats) -> Floats:
        """The result so far, with each row's own value."""
        if not self._tables:
            return operation.accumulate(values)
        result = np.empty_like(values)
        for rows, used, places in self._tables:
            result[places] = operation.accumulate(values[rows], axis=1)[used]
        return result


def latest(where: Bools) -> Ints:
    """For each row, the last row so far that is marked; −1 before the first."""
    return np.maximum.accumulate(np.where(where, np.arange(len(where)), -1))


def continued(values: Floats) -> Floats:
    """Each NaN replaced by the value above it."""
    return np.append(values, np.nan)[latest(~np.isnan(values))]


def above(values: Floats, fresh: Bools, empty: float) -> Floats:
    """The value in the row above, or `empty` where a stretch starts."""
    return np.where(fresh, empty, np.append(empty, values[:-1]))
