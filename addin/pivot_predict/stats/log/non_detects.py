"""What a lot's non-detects say about its limits."""

import math
from dataclasses import replace

from pivot_predict.stats.log.constants import (
    DETECTION_SDS,
    FEW,
    NON_DETECT_COUNT,
    NON_DETECT_SHARE,
    QUANTIFICATION_SDS,
)
from pivot_predict.stats.log.models.base import Model, RowPrediction
from pivot_predict.stats.log.rows import Row


def are_many(count: int, numbers: int) -> bool:
    return count >= NON_DETECT_COUNT and count > NON_DETECT_SHARE * (count + numbers)


class NonDetects:
    """Not those that raised an alarm, or a failed control would switch its lower limit off."""

    def __init__(self) -> None:
        self.count = 0
        self._limit = math.nan  # the latest that was stated, on the noise's scale

    def add(self, row: Row) -> None:
        self.count += 1
        if not math.isnan(row.y):
            self._limit = row.y

    def are_many(self, numbers: int) -> bool:
        return are_many(self.count, numbers)

    def forbid_any_number(self, model: Model) -> bool:
        """Whether the lot has shown only words such as ND, so that any detection is news."""
        return self.count >= FEW and math.isnan(self._limit) and not model.fit.n

    def outvote(self, model: Model, row: Row) -> bool:
        """Whether this is the fifth, and shows the few numbers before it to be contaminated: their
        mean is above the quantification limit. They joined unjudged, and would hide the next.
        """
        if self.count != FEW or not 0 < model.fit.n < FEW:
            return False
        return _in_units(model.fit.mean, row) / QUANTIFICATION_SDS > row.value / DETECTION_SDS

    def predict(self, model: Model, row: Row, floor: float) -> RowPrediction | None:
        """For the upper limits alone. The numbers are too high a sample and too narrow, so the
        centre is at least the detection limit, and the SD at least a third of it.
        """
        fit = model.fit
        centre = fit.at(row.time)[0]
        if math.isnan(centre) and fit.n:
            centre = fit.mean
        limit = centre if math.isnan(self._limit) else self._limit
        if math.isnan(limit):
            return None
        if math.isnan(row.target):
            row = replace(row, target=centre if centre > limit else limit)
        return model.predict(row, max(floor, _in_units(limit, row) / DETECTION_SDS), self.count)


def _in_units(y: float, row: Row) -> float:
    return float(row.scale.backward(y)) if row.scale else y


def is_far_below(row: Row, predicted: RowPrediction) -> bool:
    """Whether a non-detect lies wholly below the action limit.

    With no limit stated, it is taken to be below 10 SD: readings that precise would be quantified.
    """
    action_lower = predicted.limits[3]
    if not math.isnan(row.value):
        return not row.y > action_lower
    sd = predicted.sd / (row.scale.slope_at(predicted.centre) if row.scale else 1)
    return QUANTIFICATION_SDS * sd <= _in_units(action_lower, row)
