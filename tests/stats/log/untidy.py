"""Seeded logs with all that real ones hold: wander, steps, typos, ties, lots and non-detects."""

from dataclasses import dataclass, field

import numpy as np

from pivot_predict.logs.series import Series


@dataclass
class Untidy:
    """`noise` has the cells sd, cv, df, floor and learn; `columns` also has row_sd and row_cv."""

    columns: dict
    settings: dict = field(default_factory=dict)
    noise: dict = field(default_factory=dict)
    decimals: float | None = None

    def sigma(self, sd=None, cv=None, df=None, floor=None, learn=None):
        options = f", df={df}" * bool(df)
        if cv:
            return f"cv({100 * cv}%{options}" + f", floor={floor}" * bool(floor) + ")"
        return f"normal({sd}{options})" if sd else "cv(?)" if learn else None

    def series(self):
        entries = {k: v for k, v in self.columns.items() if not k.startswith("row_")}
        blank, floor = [None] * len(entries["reading"]), self.noise.get("floor")
        own = zip(*(self.columns.get(x, blank) for x in ("row_sd", "row_cv")), strict=True)
        entries["sigma"] = [self.sigma(sd, cv, floor=floor) for sd, cv in own]
        defaults = {"sigma": self.sigma(**self.noise), "decimals": self.decimals}
        return Series("", entries, self.settings, defaults)


class Dice:
    def __init__(self, seed, size):
        self.rng, self.size = np.random.default_rng(seed), size

    def chance(self, p):
        return self.rng.random() < p

    def pick(self, *options):
        return options[self.rng.integers(len(options))]

    def sprinkled(self, share, *options):
        return [self.pick(*options) if self.chance(share) else None for _ in range(self.size)]


def untidy_readings(dice, drifts):
    rng, size, chance, pick = dice.rng, dice.size, dice.chance, dice.pick
    errors, wander = rng.normal(size=size), pick(0, 0, 0.6, 0.9)
    for row in range(1, size):
        errors[row] = wander * errors[row - 1] + (1 - wander**2) ** 0.5 * errors[row]
    for _ in range(pick(0, 1, 2)):
        start = rng.integers(size)
        errors[start : start + pick(2, 3, 12, size)] += pick(-12, -3, 2, 8)
    errors[: pick(0, 0, 1, 2, 4)] += pick(9, 30, -40)
    if chance(0.15):
        errors[:22] /= 20  # replicates
    errors += pick(0, 0, 0, 30) * np.exp(-np.arange(size) / 4)  # a long warm-up
    errors[rng.random(size) < pick(0, 0.05)] += pick(7, 500)
    values = np.round(10 + 0.1 * errors + 0.01 * drifts * np.arange(size), pick(0, 1, 2, 3, 3))
    if chance(0.1):
        values = np.round(values * 4) / 4
    readings = values.tolist()
    if chance(0.3):
        limit, word = pick(9.85, 10.0, 10.2), pick("<@", "<@", "ND", "nd<@")
        readings = [word.replace("@", str(limit)) if x < limit else x for x in readings]
    for row in np.flatnonzero(rng.random(size - 1) < pick(0, 0.1)):
        readings[row] = pick(None, None, "lost", "10,1", "<5", ">20", ">9", "BDL", 0.0, 1e120)
    if chance(0.1):  # a blank that starts contaminated
        readings[pick(1, 2) : 9] = [pick("<0.5", "<0.5", "ND")] * 7 + [">ULOQ"]
        readings = [*readings, 10.0][:size]
    return readings


def untidy_log(seed, size, drifts=False):
    dice = Dice([seed, drifts], size)
    rng, chance, pick, sprinkled = dice.rng, dice.chance, dice.pick, dice.sprinkled
    readings = untidy_readings(dice, drifts)
    days = 45000 + np.cumsum(rng.choice([0, 0.25, 1, 1, 7], size))
    columns = {"reading": readings, "exclusion": sprinkled(pick(0, 0.05), "x", "no", "N", "leak")}
    if chance(0.6):
        columns["date"] = [None if chance(0.02) else day for day in days.tolist()]
    if chance(0.4):
        columns["lot"] = sprinkled(pick(0.03, 0.5), "A", " a", "B*", "B1", 7.0)
    noise = pick(
        *[{}] * 5,
        *[{"sd": 0.1}] * 2,
        {"sd": 0.12, "df": pick(2, 9.5)},
        {"cv": 0.01},
        {"cv": 0.01, "floor": 0.05},
        {"cv": 0.02, "df": 4},
        {"learn": "CV"},
    )
    if chance(0.2):
        columns[pick("row_sd", "row_sd", "row_cv")] = sprinkled(0.04, 0.05, 0.2)
    options = {
        "side": pick("upper", "lower"),
        "rules": pick("westgard", "westgard", "none", "2-2s, 4-1s", "cusum, R-4s"),
        "freeze": pick(4.0, 10.0, 30.0),
        "resolution": pick(0.1, 0.5),
        "carry_sd": True,
        "warning": 0.9,
        "action": 0.99,
        "lower_tolerance": 9.8,
        "upper_tolerance": 10.3,
    }
    settings = {name: value for name, value in options.items() if chance(0.2)}
    if drifts:
        settings["model"] = "trend"
    elif chance(0.35):
        columns["target"] = sprinkled(0.03, 10.0, 10.1, 11.0)
        columns["target"][pick(0, 0, 8)] = 10.0
        if ("sd" in noise or "cv" in noise) and "df" not in noise and chance(0.6):
            settings["target_sigma"] = pick(0.03, 1.0)
    return Untidy(columns, settings, noise, pick(None, None, 2.0))
