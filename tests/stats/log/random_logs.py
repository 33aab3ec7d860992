"""Untidy logs under every combination of settings."""

import numpy as np

from tests.stats.log.reference import Case


def random_case(seed, size=None):
    random = np.random.default_rng(seed)
    size = size or int(random.integers(2, 70))

    def chance(p):
        return random.random() < p

    def pick(*options):
        return options[random.integers(len(options))]

    def sparse(p, make):
        return [make() if chance(p) else None for _ in range(size)]

    case = Case(_readings(random, size, pick))
    model = case.settings["model"] = pick("level", "level", "level", "trend", "previous")
    case.cv = chance(0.25)
    unit = 0.01 if case.cv else 0.1
    case.sd = pick(None, None, None, unit, unit, unit / 3, [unit])
    if isinstance(case.sd, list):
        case.sd += sparse(0.2, lambda: unit * pick(0.5, 1, 3))[1:]
    elif case.sd:
        case.df = pick(case.df, 2, 9)
        case.knee = pick(None, 5.0) if case.cv else None
    options = {
        "side": (0.3, pick("upper", "lower")),
        "warning": (0.1, 0.8),
        "action": (0.2, pick(0.98, 0.9999)),
        "resolution": (0.2, pick(0.01, 0.1, 0.5)),
        "carry_sd": (0.4, True),
        "rules": (0.5 * (model != "previous"), pick("westgard", "none")),
        "freeze": (0.2 * (model != "previous"), pick(3, 4, 5, 8, 25)),
    }
    case.settings |= {name: value for name, (p, value) in options.items() if chance(p)}
    if chance(0.5):
        case.lot = sparse(pick(0.03, 0.3), lambda: pick("A", " a", "B", "c"))
    if chance(0.3):
        case.exclude = sparse(0.2, lambda: pick("spilt", True, False, "no", 0))
    if model == "level" and chance(0.4):
        case.target = [pick(10.0, 10.0, None), *sparse(0.05, lambda: pick(10.0, 10.1))[1:]]
        if case.sd and case.df == np.inf and any(case.target) and chance(0.5):
            case.settings["target_sigma"] = 0.07
    if model == "trend" and chance(0.7):
        days = 45_000.0 + np.cumsum(random.integers(-1, 6, size))
        case.times = [None if chance(0.05) else day for day in days.tolist()]
        case.times[-1] = pick(None, case.times[-1])
    return case


def _readings(random, size, pick):
    values = 10 + random.normal(0, pick(0.1, 0.1, 0.02), size)
    values += pick(0, 0, 0.15, 0.3, 5) * (np.arange(size) > random.integers(size))
    values += pick(0, 0, 0, 0.01) * np.arange(size)
    values *= np.where(random.random(size) < pick(0, 0.03, 0.2), pick(10, 0.9, -1), 1)
    digits = pick(3, 3, 2, 1, 0)
    cells = [round(value, digits) for value in values.tolist()]
    for share, others in (
        (pick(0, 0.1), (None, "n/a", "#N/A")),
        (pick(0, 0, 0.05, 0.2), ("<9.9", "<2", ">10.1", ">30")),
    ):
        for row in np.flatnonzero(random.random(size) < share):
            cells[row] = pick(*others)
    cells[-1] = pick(None, None, cells[-1])
    return cells
