"""A column of noise texts: the form that its rows share, and the widths that are each row's own."""

import re
from dataclasses import dataclass
from functools import lru_cache
from operator import mul
from typing import Self

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.densities.base import Density
from pivot_predict.stats.engine.sums import Sum, add
from pivot_predict.stats.errors import PivotError
from pivot_predict.stats.noise.kinds import Additive, Noise, ProportionalNoise, ShapedNoise
from pivot_predict.stats.noise.syntax import MAX_LENGTH
from pivot_predict.stats.noise.text import MAX_WIDTH, MIN_WIDTH, parse_noise, parse_parts

Shapes = tuple[Density, ...]  # the parts of a sum, each at scale 1
RowForm = tuple[Noise, float] | tuple[Shapes, tuple[float, ...]]

# A number that opens a bracket. Before a comma it needs a point, as in t(0.3, 4): not t(0,3; 4).
_WIDTH = re.compile(r"\((\d+\.\d+(?:[eE]-?\d+)?(?=[,)])|\d+(?=\)))", re.ASCII)


@dataclass(frozen=True, eq=False, kw_only=True)
class RowSums(ShapedNoise):
    """Sums of the same shapes, with a line of `widths` for each row. `density` is the first's."""

    shapes: Shapes
    widths: Floats

    @classmethod
    def of(cls, shapes: Shapes, widths: Floats) -> Self:
        return cls(sum_noise(shapes, widths[0]).density, shapes=shapes, widths=widths)


def sum_noise(shapes: Shapes, widths: Floats) -> ShapedNoise:
    return ShapedNoise(add(*(s.scaled(w) for s, w in zip(shapes, widths.tolist(), strict=True))))


def noise_in_row(noise: Additive, row: int) -> Additive:
    return sum_noise(noise.shapes, noise.widths[row]) if isinstance(noise, RowSums) else noise


def row_form(noise: Noise) -> RowForm:
    """The noise at scale 1 and its scale; for a sum, those of each part."""
    if not (isinstance(noise, ShapedNoise) and isinstance(noise.density, Sum)):
        return noise.standard()
    shapes, widths = zip(*(part.standard() for part in noise.density.parts), strict=True)
    return shapes, widths


def read_row_form(text: str) -> RowForm | None:
    """The same from text, or None. Texts that differ only in their widths are parsed once.

    Parsing 10,000 texts one by one takes several times as long as working out their limits.
    """
    pieces = _WIDTH.split(text)
    widths = list(map(float, pieces[1::2]))
    if not widths or min(widths) < MIN_WIDTH or max(widths) > MAX_WIDTH or len(text) > MAX_LENGTH:
        return None
    match _unit_form(*pieces[::2]):
        case (tuple(shapes), tuple(units)):
            return shapes, tuple(map(mul, units, widths))
        case (kind, unit):
            return kind, unit * widths[0]
    return None


@lru_cache(maxsize=256)
def _unit_form(*between: str) -> RowForm | None:
    """The form of the text that has a width of 1 between each two of these, if every part has."""
    text = "(1.0".join(between)
    try:
        noise, parts = parse_noise(text), parse_parts(text)
    except PivotError:
        return None
    if len(parts) != len(between) - 1:
        return None
    if len(parts) == 1:
        return noise.standard()
    if not isinstance(noise, ShapedNoise):
        return None
    forms = [part.density.standard() for part in parts if not isinstance(part, ProportionalNoise)]
    shapes, units = zip(*forms, strict=True)
    return shapes, units
