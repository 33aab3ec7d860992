"""What the rules ask of a model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol

from pivot_predict.stats.log.models.fits import Fit
from pivot_predict.stats.log.rows import Row


class RowPrediction(Protocol):
    """The next reading's distribution, on the noise's scale."""

    centre: float  # the estimate of the true value
    scale: float  # the predictive SD, or what stands for it
    sd: float  # the same for one reading about the true value
    df: float
    # The median, the lower and upper warning limit, and the lower and upper action limit.
    limits: Sequence[float]

    def z(self, y: float) -> float:
        """The normal score; infinite if the noise rules this value out."""


class Model(ABC):
    """One baseline's readings, and what they say of the next."""

    fit: Fit
    members: list[int]  # the rows in the baseline
    joined: int  # how many have joined since the start, those that a review took out included
    carried: tuple[float, float]  # a sum of squares and its df, from earlier lots

    @abstractmethod
    def predict(self, row: Row, floor: float, more_df: int = 0) -> RowPrediction | None:
        """None if there are no limits yet.

        No SD is below `floor`, in the readings' unit. `more_df` counts non-detects towards its df.
        """

    @abstractmethod
    def without_target(self, row: Row, predicted: RowPrediction) -> RowPrediction | None:
        """The same prediction about the baseline's own fit."""

    @abstractmethod
    def add(self, row: Row, y: float) -> bool:
        """Let the row join with the value `y`. False if the noise rules that out."""

    @abstractmethod
    def review(self, row: Row, floor: float) -> bool:
        """Judge the earlier readings with hindsight. True if they have left the baseline."""

    @abstractmethod
    def restart(self) -> None:
        """Forget every reading."""
