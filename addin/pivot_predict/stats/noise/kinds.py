"""The three kinds of noise, and a column of them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pivot_predict.stats.arrays import Floats, Ints
from pivot_predict.stats.densities.base import Density
from pivot_predict.stats.densities.families import EstimatedNormal, Normal, Rounding
from pivot_predict.stats.noise.scale import LogScale


@dataclass(frozen=True)
class NormalNoise:
    """Normal noise. Its SD is known, estimated earlier (finite `df`) or learned (None)."""

    sd: float | None = None
    df: float = math.inf

    @property
    def learned(self) -> bool:
        return self.sd is None

    @property
    def known(self) -> bool:
        return self.sd is not None and self.df == math.inf

    @property
    def density(self) -> Density:
        """The error's own distribution: a scaled t if the SD is an estimate."""
        assert self.sd is not None
        return Normal(self.sd) if self.known else EstimatedNormal(self.sd, self.df)

    def scaled(self, factor: float) -> "NormalNoise":
        return self if self.sd is None else NormalNoise(self.sd * factor, self.df)

    def standard(self) -> tuple["NormalNoise", float]:
        """The same kind at scale 1, and the scale."""
        return (NormalNoise(1.0, self.df), self.sd) if self.sd else (self, 1.0)


@dataclass(frozen=True)
class ShapedNoise:
    """Additive noise of any other shape. If its scale is `learned`, `density` has scale 1."""

    density: Density
    learned: bool = False

    @property
    def rounding_only(self) -> bool:
        return all(isinstance(part, Rounding) for part in self.density.parts)

    @property
    def known(self) -> bool:
        return not self.learned

    def scaled(self, factor: float) -> "ShapedNoise":
        return self if factor == 1 else replace(self, density=self.density.scaled(factor))

    def standard(self) -> tuple["ShapedNoise", float]:
        shape, scale = self.density.standard()
        return replace(self, density=shape), scale


@dataclass(frozen=True)
class ProportionalNoise:
    """Noise in proportion to the value: `normal` on a transformed `scale`."""

    normal: NormalNoise
    scale: LogScale

    @property
    def learned(self) -> bool:
        return self.normal.learned

    @property
    def known(self) -> bool:
        return self.normal.known

    def scaled(self, factor: float) -> "ProportionalNoise":
        return ProportionalNoise(self.normal.scaled(factor), self.scale)

    def standard(self) -> tuple["ProportionalNoise", float]:
        normal, sd = self.normal.standard()
        return ProportionalNoise(normal, self.scale), sd


Additive = NormalNoise | ShapedNoise
Noise = Additive | ProportionalNoise

LEARNED = NormalNoise()
UNIT_NORMAL = NormalNoise(1.0)
EXACT = NormalNoise(0.0)


@dataclass(frozen=True, eq=False)
class ReadingNoises:
    """One noise per reading: that of reading i is kinds[index[i]].scaled(scales[i])."""

    kinds: tuple[Noise, ...]
    index: Ints
    scales: Floats

    @classmethod
    def of(cls, noises: Iterable[Noise]) -> Self:
        kinds: dict[Noise, int] = {}
        rows = [(kinds.setdefault(k, len(kinds)), s) for k, s in (n.standard() for n in noises)]
        index, scales = np.array(rows, float).reshape(-1, 2).T
        return cls(tuple(kinds), index.astype(np.intp), scales)

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, row: int) -> Noise:
        return self.kinds[int(self.index[row])].scaled(float(self.scales[row]))
