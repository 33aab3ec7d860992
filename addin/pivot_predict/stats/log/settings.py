"""The log's settings, each declared once. The command and the workbooks are made from these."""

import math
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, Literal, get_args

from pivot_predict.stats.errors import DomainError, UnreadableError
from pivot_predict.stats.numerals import quoted

if TYPE_CHECKING:  # the command's help starts without numpy
    from pivot_predict.stats.distribution import Side
    from pivot_predict.stats.noise.kinds import Noise

ModelName = Literal["level", "trend", "previous"]
WESTGARD_RULES = ("2-2s", "R-4s", "4-1s", "10-x")
RULE_SETS = {"cusum": ("cusum",), "westgard": WESTGARD_RULES, "none": ()}


class Holds(Enum):
    """What a setting or a column takes. Each interface has one way to ask for each."""

    TEXT = auto()
    NUMBER = auto()
    POSITIVE = auto()
    COUNT = auto()  # a whole number from 1
    LEVEL = auto()  # a probability such as 95%
    CHOICE = auto()
    RULES = auto()  # one of the choices, or a list of single rules
    FLAG = auto()
    NOISE = auto()  # an SD or noise text
    DATE = auto()
    READING = auto()


@dataclass(frozen=True)
class Setting:
    name: str
    label: str
    help: str
    holds: Holds
    choices: tuple[str, ...] = ()


def setting(default: object, label: str, help: str, holds: Holds, *choices: str) -> Any:
    return field(default=default, metadata={"about": (label, help, holds, choices)})


@dataclass(frozen=True)
class Settings:
    lower_tolerance: float | None = setting(
        None, "Lower tolerance", "The lowest acceptable reading: 99.997, not −0.003.", Holds.NUMBER
    )
    upper_tolerance: float | None = setting(
        None, "Upper tolerance", "The highest acceptable reading: 100.003, not 0.003.", Holds.NUMBER
    )
    target_sigma: "Noise | None" = setting(
        None,
        "Uncertainty of the target",
        "As an SD: a certificate's U divided by its k. It needs a known SD or CV. "
        "Default: the target is exact.",
        Holds.NOISE,
    )
    resolution: float | None = setting(
        None,
        "Resolution",
        "The display's smallest step, in the readings' unit: 0.0001 for 0.1 mg when weighing in g. "
        "It matters when most readings tie.",
        Holds.POSITIVE,
    )
    warning: float = setting(
        0.95,
        "Warning level",
        "The share of good readings inside the warning limits. Default: 95%.",
        Holds.LEVEL,
    )
    action: float = setting(
        0.9973,
        "Action level",
        "The share of good readings inside the action limits. Default: 99.73%.",
        Holds.LEVEL,
    )
    side: "Side" = setting(
        "both",
        "Side",
        "Watch only the upper or the lower limits. Default: both.",
        Holds.CHOICE,
        *("both", "upper", "lower"),
    )
    model: ModelName = setting(
        "level",
        "Model",
        "trend follows a straight line, and previous the reading before. Default: level.",
        Holds.CHOICE,
        *get_args(ModelName),
    )
    rules: str | None = setting(
        None,
        "Run rules",
        "What gives SHIFT. westgard is 2-2s, R-4s, 4-1s and 10-x, or list some: 2-2s, 4-1s. "
        "Default: cusum.",
        Holds.RULES,
        *RULE_SETS,
    )
    freeze: float | None = setting(
        None, "Freeze after", "Fix the limits once they rest on this many readings.", Holds.COUNT
    )
    carry_sd: bool = setting(
        False,
        "Carry the SD over",
        "Pool the scatter of earlier lots into a new one. Default: no.",
        Holds.FLAG,
    )

    def __post_init__(self) -> None:
        for each in SETTINGS.values():
            if (value := getattr(self, each.name)) is not None:
                _check(each, value)
        if self.run_rules and self.model == "previous":
            raise _not_with_previous("rules")
        if self.freeze and self.model == "previous":
            raise _not_with_previous("freeze")

    @property
    def run_rules(self) -> frozenset[str]:
        """The single rules in force, from "cusum" and WESTGARD_RULES."""
        if not self.rules:
            return frozenset(() if self.model == "previous" else RULE_SETS["cusum"])
        known = RULE_SETS | {rule.lower().replace("-", ""): (rule,) for rule in WESTGARD_RULES}
        words = str(self.rules).lower().replace("-", "").replace(",", " ").split()
        if not words or not known.keys() >= set(words):
            raise UnreadableError(
                f"rules is {quoted(self.rules)}, but must be cusum, westgard or none, or a list "
                f"from {', '.join(WESTGARD_RULES)}."
            )
        return frozenset(rule for word in words for rule in known[word])


SETTINGS = {each.name: Setting(each.name, *each.metadata["about"]) for each in fields(Settings)}


def _check(setting: Setting, value: Any) -> None:
    name, choices = setting.name, setting.choices
    match setting.holds:
        case Holds.CHOICE if value not in choices:
            raise UnreadableError(
                f"{name} is {quoted(value)}, but must be {', '.join(choices[:-1])} or "
                f"{choices[-1]}."
            )
        case Holds.FLAG if value not in (True, False):
            raise UnreadableError(f"{name} is {quoted(value)}, but must be True or False.")
        case Holds.COUNT if not (value >= 1 and value % 1 == 0):
            raise DomainError(f"{name} is {value:g}, but must be a whole number, such as 20.")
        case Holds.POSITIVE if not 0 < value < math.inf:
            raise DomainError(f"{name} is {value:g}, but must be above 0. {setting.help}")


def _not_with_previous(name: str) -> UnreadableError:
    return UnreadableError(
        f"{name} does not go with the previous model, whose centre moves with every reading. "
        f"Leave {name} blank, or use the level model."
    )
