"""Whether a lot's level has moved by more than its wander explains, and in what shape."""

import math
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from scipy import special

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.log.models.fits import lag_one

FEWEST_READINGS = 12
SHORTEST = 3  # readings at a level of their own; fewer are outliers
NOTABLE = 2.0  # SDs. Real controls move by less all the time, and the limits allow for that.
CLEARLY_BETTER = 6.0  # twice the log likelihood ratio: "strong" in Kass and Raftery (1995)


class ChangeShape(Enum):
    STEP = auto()
    EXCURSION = auto()  # a step, and a step back
    STEADY_DRIFT = auto()
    UNEVEN_DRIFT = auto()  # or a step that the readings cannot tell from a drift


@dataclass(frozen=True, eq=False)
class Change:
    shape: ChangeShape
    first: int  # the places of the first and last reading concerned
    last: int
    fitted: Floats

    @property
    def levels(self) -> tuple[float, float]:
        """Before and after."""
        return float(self.fitted[0]), float(self.fitted[self.last])


def line_through(y: Floats, time: Floats) -> Floats:
    return np.asarray(y.mean() + _slope(y, time) * (time - time.mean()))


def wander_of(errors: Floats) -> float:
    return lag_one(_squares(np.diff(errors)), _squares(errors))


def find_change(y: Floats, time: Floats, resolution: float, chance: float) -> Change | None:
    """The best of a step, an excursion and a line, if it is both large and beyond this chance."""
    n = len(y)
    if n < FEWEST_READINGS or not np.ptp(y):
        return None
    # The best step is where the cumulative sum strays furthest for its place (Hinkley 1970), and
    # the best excursion lies between the sum's extremes (Levin and Kline 1985).
    sums, before = np.cumsum(y - y.mean()), np.arange(SHORTEST, n - SHORTEST + 1)
    sums = sums[before - 1]
    cut = int(before[np.argmax(sums**2 / (before * (n - before)))])
    start, stop = sorted(before[[sums.argmin(), sums.argmax()]].tolist())
    step, line = _moved(y, ChangeShape.STEP, cut, n), line_through(y, time)

    def misfit(fitted: Floats) -> float:
        return n * math.log(_squares(y - fitted) + 1e-12 * _squares(y - y.mean()))

    if misfit(step.fitted) < misfit(line) - CLEARLY_BETTER:
        best, places = step, n
    else:
        # A step is level on both sides, and a late drift on one. A steady drift goes on in both.
        slope = _slope(y, time)
        sides = (_slope(y[side], time[side]) for side in (slice(cut), slice(cut, n)))
        steady = misfit(line) < misfit(step.fitted) - CLEARLY_BETTER
        steady &= all(side * slope > slope**2 / 2 for side in sides)
        best, places = (
            Change(
                ChangeShape.STEADY_DRIFT if steady else ChangeShape.UNEVEN_DRIFT, 0, n - 1, line
            ),
            1,
        )
    if stop - start >= SHORTEST:
        excursion = _moved(y, ChangeShape.EXCURSION, start, stop)
        if misfit(excursion.fitted) < misfit(best.fitted) - CLEARLY_BETTER - math.log(n):
            best, places = excursion, n * n // 2
    left, size = _squares(y - best.fitted), float(np.ptp(best.fitted))
    if size <= max(NOTABLE * math.sqrt(left / (n - 2)), 1.5 * resolution):
        return None
    # Readings that wander count as fewer. Any fit takes some of the wander with it.
    wander = min(max(wander_of(y - best.fitted) + 4 / n, 0), 0.999)
    df = (n - 2) * (1 - wander) / (1 + wander)
    explained = _squares(best.fitted - y.mean())
    return (
        best if not left or special.fdtrc(1, df, df * explained / left) < chance / places else None
    )


def _moved(y: Floats, shape: ChangeShape, start: int, stop: int) -> Change:
    inside = (np.arange(len(y)) >= start) & (np.arange(len(y)) < stop)
    return Change(shape, start, stop - 1, np.where(inside, y[inside].mean(), y[~inside].mean()))


def _slope(y: Floats, time: Floats) -> float:
    lead = time - time.mean()
    return float((lead * (y - y.mean())).sum()) / _squares(lead) if np.ptp(time) else 0.0


def _squares(values: Floats) -> float:
    return float(np.square(values).sum())
