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
from pivot_predict.stats.log.models.base import Model, Prediction
from pivot_predict.stats.log.rows import Row


def are_many(count: int, numbers: int) -> bool:
    return count >= NON_DETECT_COUNT and count > NON_DETECT_SHARE * (count + numbers)


class NonDetects:
    """Those that raised no alarm, so that a failed control cannot switch its lower limit off."""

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

    def predict(self, model: Model, row: Row, floor: float) -> Prediction | None:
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
        in_units = float(row.scale.backward(limit)) if row.scale else limit
        return model.predict(row, max(floor, in_units / DETECTION_SDS), self.count)


def is_far_below(row: Row, predicted: Prediction) -> bool:
    """Whether a non-detect lies wholly below the action limit.

    With no limit stated, it is taken to be below 10 SD: readings that precise would be quantified.
    """
    action_lower = predicted.limits[3]
    if not math.isnan(row.value):
        return not row.y > action_lower
    sd = predicted.sd
    if row.scale:
        sd /= row.scale.slope_at(predicted.centre)
        action_lower = float(row.scale.backward(action_lower))
    return QUANTIFICATION_SDS * sd <= action_lower
