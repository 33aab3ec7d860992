"""The log's settings, and the fixed numbers of its rules."""

import math
from dataclasses import dataclass, fields
from typing import Literal, get_args

from pivot_predict.stats.distribution import Side
from pivot_predict.stats.errors import DomainError, UnreadableError
from pivot_predict.stats.noise.kinds import Noise
from pivot_predict.stats.numerals import quoted
from pivot_predict.stats.verdicts import ACTION_LEVEL, WARNING_LEVEL, check_levels

Model = Literal["level", "trend", "previous"]
Rules = Literal["cusum", "westgard", "none"]
CHOICES: dict[str, tuple[str, ...]] = {"model": get_args(Model), "rules": get_args(Rules)}

YOUNG = 5  # a baseline with fewer readings may itself be at fault
MATURE = 20  # from this many, a run-rule signal closes the baseline
FEW_DEGREES = 4  # with fewer degrees of freedom, the note says that the limits are wide
CENSORED_COUNT, CENSORED_PERCENT = 2, 15  # at least this many, and over this share


@dataclass(frozen=True)
class Settings:
    warning: float = WARNING_LEVEL
    action: float = ACTION_LEVEL
    side: Side = "both"
    model: Model = "level"
    rules: Rules | None = None  # None is the model's default: see `run_rule`
    freeze: float | None = None
    target_sigma: Noise | None = None
    resolution: float | None = None
    carry_sd: bool = False

    def __post_init__(self) -> None:
        for name, value in ("model", self.model), ("rules", self.run_rule):
            if value not in (choices := CHOICES[name]):
                raise UnreadableError(
                    f"{name} is {quoted(value)}, but must be {', '.join(choices[:-1])} or "
                    f"{choices[-1]}."
                )
        check_levels(self.warning, self.action)
        if self.model == "previous" and (self.freeze is not None or self.run_rule != "none"):
            setting = "freeze" if self.freeze is not None else "rules"
            raise UnreadableError(
                f"{setting} does not go with the previous model, whose centre moves with every "
                f"reading. Leave {setting} blank, or use the level model."
            )
        if self.freeze is not None and not (self.freeze >= 1 and self.freeze % 1 == 0):
            raise DomainError(
                f"freeze is {self.freeze:g}, but must be a whole number of readings, such as 20. "
                "Leave it blank to let the baseline grow."
            )
        if self.resolution is not None and not 0 < self.resolution < math.inf:
            raise DomainError(
                f"resolution is {self.resolution:g}, but must be above 0. "
                "It is the display's smallest step, such as 0.01."
            )

    @property
    def run_rule(self) -> Rules:
        return self.rules or ("none" if self.model == "previous" else "cusum")


NAMES = tuple(setting.name for setting in fields(Settings))
