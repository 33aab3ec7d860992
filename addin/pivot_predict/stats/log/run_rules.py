"""Rules that look at several normal scores together."""

import math
from collections.abc import Collection

from pivot_predict.stats.log import notes
from pivot_predict.stats.log.constants import (
    CUSUM_CLIP,
    CUSUM_LIMIT,
    CUSUM_SLACK,
    JUMP_ALARMS,
    SCORE_ROUNDING,
)


class Cusum:
    """Page's two-sided tabular CUSUM (1954)."""

    __slots__ = ("high", "low")

    def __init__(self) -> None:
        self.high = self.low = 0.0

    def update(self, z: float, more_slack: float) -> int:
        """+1 or −1 if that side signals, and else 0."""
        if abs(z) > CUSUM_CLIP:
            z = math.copysign(CUSUM_CLIP, z)
        slack = CUSUM_SLACK + more_slack
        high, low = self.high + z - slack, self.low - z - slack
        self.high, self.low = high if high > 0 else 0.0, low if low > 0 else 0.0
        limit = CUSUM_LIMIT + SCORE_ROUNDING
        return 1 if high > limit else -1 if low > limit else 0

    def reset(self, side: int = 0, head_start: float = 0.0) -> None:
        self.high, self.low = head_start * (side > 0), head_start * (side < 0)


class Jump:
    """Readings that stay where two gross ones went. Those widen a young baseline's limits."""

    __slots__ = ("_last", "count")

    def __init__(self) -> None:
        self.count, self._last = 0, math.nan  # negative for a jump down

    def stays(self, y: float, centre: float) -> bool:
        """Whether this reading is still over half way out to the last, and the jump is recent."""
        offset = math.copysign(1, self.count) * (y - centre)
        return 2 <= abs(self.count) < JUMP_ALARMS and offset > abs(self._last - centre) / 2

    def update(self, y: float, side: int) -> None:
        """`side` is that of a reading that is gross or stays, and else 0."""
        self.count, self._last = side + self.count * (side * self.count > 0), y


class Westgard:
    """The multirule of Westgard, Barry, Hunt and Groth (1981), without 1-3s, which is ACTION."""

    def __init__(self, rules: Collection[str], sides: Collection[int]) -> None:
        self._rules, self._sides = rules, sides
        self._streaks = {2: 0, 1: 0, 0: 0}  # in a row beyond so many SDs; negative if below

    def update(self, z: float, series: int, run: set[tuple[int, int]] | None) -> str:
        """The note of the first rule that is broken, or "".

        `run` holds the series and side of each of this run's readings beyond 2 SD so far.
        """
        before, streaks = self._streaks[2], self._streaks
        for sds, streak in streaks.items():
            side = int(math.copysign(1, z)) if abs(z) > sds + SCORE_ROUNDING else 0
            streaks[sds] = side + streak * (side * streak > 0)
        far = (streaks[2] > 0) - (streaks[2] < 0)
        across, opposite = False, far * before < 0
        if run is not None and far:
            across = any(side == far and other != series for other, side in run)
            opposite = any(side == -far for _, side in run)
            run.add((series, far))
        if (1 if z > 0 else -1) not in self._sides:
            return ""
        broken = (
            ("2-2s", abs(streaks[2]) >= 2, notes.RULE_2_2S),
            ("2-2s", across, notes.RULE_2_2S_ACROSS),
            ("R-4s", opposite and len(self._sides) == 2, notes.RULE_R_4S),
            ("4-1s", abs(streaks[1]) >= 4, notes.RULE_4_1S),
            ("10-x", abs(streaks[0]) >= 10, notes.RULE_10_X),
        )
        return next((note for rule, holds, note in broken if holds and rule in self._rules), "")
