"""Noise from what a caller has: nothing, a number, text, or a scipy distribution."""

import numbers

from pivot_predict.stats.densities.frozen import Frozen
from pivot_predict.stats.errors import DomainError, UnreadableError
from pivot_predict.stats.noise.kinds import EXACT, LEARNED, Noise, NormalNoise, ShapedNoise
from pivot_predict.stats.noise.text import check_width, parse_noise
from pivot_predict.stats.numerals import as_float, quoted


def as_noise(value: object, name: str, *, may_be_exact: bool = False) -> Noise:
    """None is normal noise with a learned SD. An SD of 0 is refused unless `may_be_exact`."""
    if type(value) is float and value:
        return NormalNoise(check_width(value, name))
    noise = _convert(value, name)
    if noise == EXACT and not may_be_exact:
        raise DomainError(
            f"{name} is 0, but must be above 0. An exactly known value goes in x1 with a sigma1 "
            "of 0, or in target with no target_sigma."
        )
    return noise


def _convert(value: object, name: str) -> Noise:
    if value is None:
        return LEARNED
    if isinstance(value, Noise):
        return value
    if isinstance(value, str):
        return parse_noise(value, name)
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return NormalNoise(check_width(as_float(value), name)) if value else EXACT
    if hasattr(value, "dist") and hasattr(value, "logpdf") and hasattr(value.dist, "pdf"):
        return ShapedNoise(Frozen(value))
    raise UnreadableError(
        f"{name} is {quoted(value)}, but must be an SD, noise text such as normal(0.3) or, "
        "in Python, a frozen continuous scipy.stats distribution."
    )
