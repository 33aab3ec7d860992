"""The arguments that functions share. Each type carries its conversion, domain and help."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import numpy as np

from pivot_predict.cells import readers
from pivot_predict.cells.values import Cell, number
from pivot_predict.stats import distribution
from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.noise.columns import read_row_form
from pivot_predict.stats.noise.kinds import UNIT_NORMAL, Noise, ReadingNoises
from pivot_predict.stats.predictive.pair import Scaled
from pivot_predict.stats.verdicts import check_side
from pivot_predict.worksheet.kinds import Beside, Each, Lead, Single


def each_reading(help: str) -> Each:
    """A number or a range of them, where a blank gives a blank result."""
    return Each(help, readers.reading, np.isfinite)


def _each_level(help: str) -> Each:
    return Each(help, readers.level, lambda v: (v >= 0.5) & (v < 1), zero_is_blank=True)


def _each_noise(help: str, read: Callable[[Cell, str], object], zero_is_blank: bool) -> Each:
    return Each(
        help, read, readers.is_width, UNIT_NORMAL, read_row_form, zero_is_blank=zero_is_blank
    )


_NOISE = 'an SD, or noise text such as "uniform(0.5)" or "cv(3%)"'
FIRST_SIGMA = f"The first reading's noise: {_NOISE}. 0 means an exact reference value."
SECOND_SIGMA = f"The next reading's noise: {_NOISE}. Blank means the same as sigma1."
_LEVEL = "The probability that the limits hold, from 0.5 to below 1. Blank means 95%."
_PROBABILITY = Each(
    "A probability between 0 and 1, such as 0.975.",
    readers.probability,
    lambda q: (q > 0) & (q < 1),
)

FirstReading = Annotated[Floats, each_reading("The first reading.")]
NextReading = Annotated[Floats, each_reading("The next reading.")]
FirstSigma = Annotated[
    Scaled,
    _each_noise(
        FIRST_SIGMA,
        readers.first_noise,
        zero_is_blank=False,
    ),
]
SecondSigma = Annotated[
    Scaled | None,
    _each_noise(
        SECOND_SIGMA,
        readers.second_noise,
        zero_is_blank=True,
    ),
]
Probability = Annotated[Floats, _PROBABILITY]
Probabilities = Annotated[Floats, replace(_PROBABILITY, blank_is_unused=True)]
EachLevel = Annotated[float, _each_level(_LEVEL)]
Level = Annotated[float, Single(_LEVEL, readers.level, zero_is_blank=True)]
WarningLevel = Annotated[float, _each_level("The level of the warning limits. Blank means 95%.")]
ActionLevel = Annotated[float, _each_level("The level of the action limits. Blank means 99.73%.")]
_SIDE = Single('"both" (the default), "upper" or "lower".', check_side, zero_is_blank=True)
CheckedSide = Annotated[distribution.Side, _SIDE]
Side = Annotated[distribution.Side, replace(_SIDE, columns=lambda side: 2 if side == "both" else 1)]
Cumulative = Annotated[
    bool, Each("TRUE (the default) for a probability; FALSE for the density.", readers.flag)
]

Readings = Annotated[
    Floats, Lead("The readings so far. Blanks and a heading are skipped.", readers.numbers_in_use)
]
Sigma = Annotated[
    Noise | ReadingNoises,
    Beside(
        f"The readings' noise: {_NOISE}; or a range with one for each reading. "
        "Blank means normal noise whose SD is learned from the readings.",
        readers.noises_beside,
        readers.noise,
        zero_is_blank=True,
    ),
]
Times = Annotated[
    Floats, Beside("Each reading's date or time, or any other number.", readers.numbers_beside)
]
NextSigma = Annotated[
    Noise | None,
    Single(
        "The next reading's noise. Blank means that of the (last) reading.",
        readers.noise,
        zero_is_blank=True,
    ),
]
Target = Annotated[
    float | None,
    Single("The true value, if it is known, such as a certified value.", number),
]
TargetSigma = Annotated[
    Noise | None,
    Single(
        "The target's own uncertainty, as an SD or noise text. It makes the target a prior.",
        readers.noise,
        zero_is_blank=True,
    ),
]
