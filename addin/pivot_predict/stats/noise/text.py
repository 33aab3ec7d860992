"""What noise text means: "normal(0.3) + resolution(0.1)", "cv(5%)", "t(?, 4)"."""

import difflib
import math
import re
from dataclasses import dataclass, fields, replace
from functools import lru_cache

from pivot_predict.stats.densities.families import FAMILIES, Rounding
from pivot_predict.stats.densities.measured import MeasuredDensity
from pivot_predict.stats.engine.sums import add
from pivot_predict.stats.errors import DomainError, PivotError, UnreadableError
from pivot_predict.stats.noise.kinds import (
    EXACT,
    Noise,
    NormalNoise,
    ProportionalNoise,
    ShapedNoise,
)
from pivot_predict.stats.noise.scale import LogScale, log_sd
from pivot_predict.stats.noise.syntax import Part, split_parts, split_values
from pivot_predict.stats.numerals import number_in, quoted

# Beyond these a width's square, which every variance needs, leaves the range of a float.
MIN_WIDTH, MAX_WIDTH = 1e-150, 1e150

_KNOWN = (*FAMILIES, "resolution", "cv")
_SYNONYMS = {"rectangular": "uniform", "rect": "uniform", "u-shaped": "arcsine"}
_NEAREST = {
    **dict.fromkeys(("gauss", "gaussian", "n", "sd", "sigma"), "normal"),
    **dict.fromkeys(("student", "students", "student-t", "student_t"), "t"),
    **dict.fromkeys(("rsd", "lognormal", "percent"), "cv"),
    **dict.fromkeys(("u", "ushaped"), "arcsine"),
    "lorentz": "cauchy",
    "exp": "exponential",
    "res": "resolution",
}
# What each family's width is, and may be called. uniform(sd=0.3) must not pass for uniform(0.3).
_SCALE = "scale", ("s", "scale")
_WIDTHS = {
    "normal": ("SD", ("sd", "sigma", "s", "scale")),
    "cv": ("percentage", ("cv",)),
    "resolution": ("step", ("step",)),
    "exponential": ("mean", ("s", "scale", "mean")),
    **dict.fromkeys(("uniform", "triangular", "arcsine"), ("half-width", ("a", "±"))),
}
_OPTIONS = {"normal": ("df",), "cv": ("df", "floor")}
_CERTIFICATE = " For a certificate's U and k, the SD is U / k."


@dataclass(frozen=True)
class Signature:
    """What a family takes after its width: `shapes` always, `options` only by name."""

    shapes: tuple[str, ...]
    options: tuple[str, ...]

    def spelling(self, name: str) -> str:
        width = "5%" if name == "cv" else "0.3"
        shapes = [f"{name}({', '.join([width, *['4'] * len(self.shapes)])})"]
        shown = {"df": "df=19", "floor": "floor=0.005"}
        return " or ".join(shapes + [f"{name}({width}, {shown[each]})" for each in self.options])


def family_name(name: str) -> str:
    """The family's own name, or a message that offers the nearest."""
    if (name := _SYNONYMS.get(name, name)) in _KNOWN:
        return name
    raise UnreadableError(
        f"{quoted(name)} is not a noise family. {_offer(name[:40])}"
        f"The families are {', '.join(_KNOWN)}."
    )


@lru_cache(maxsize=256)  # a column may repeat one slip in every row
def _offer(name: str) -> str:
    nearest = difflib.get_close_matches(name, [*_KNOWN, *_SYNONYMS, *_NEAREST], 1, 0.7)
    return f"Did you mean {_NEAREST.get(nearest[0], nearest[0])}? " if nearest else ""


def signature(family: str) -> Signature:
    shapes = [each.name for each in fields(FAMILIES[family])][1:] if family in FAMILIES else []
    return Signature(tuple(shapes), _OPTIONS.get(family, ()))


def check_width(value: float, name: str) -> float:
    if MIN_WIDTH <= value <= MAX_WIDTH:
        return value
    rule = "be above 0" if value <= 0 else f"lie between {MIN_WIDTH:g} and {MAX_WIDTH:g}"
    raise DomainError(f"{name} is {value:g}, but must {rule}.")


def _number(text: str, name: str) -> float:
    if (value := number_in(text)) is None or "," in text:
        raise UnreadableError(
            f"{name} is {quoted(text)}, but must be a number, with no unit or arithmetic."
        )
    return value


def _named_values(part: Part, family: str) -> dict[str, str]:
    takes = signature(family)
    positions = ("width", *takes.shapes)
    meaning, width_names = _WIDTHS.get(family, _SCALE)
    named: dict[str, str] = {}
    values = split_values(part, len(positions), located=family in FAMILIES)
    for place, value in enumerate(values):
        name, _, text = value.rpartition("=")
        if name in width_names:
            name = "width"
        elif name and name not in takes.shapes + takes.options:
            raise UnreadableError(
                f"{family} takes no {quoted(name)}. Give its {meaning}, "
                f"as in {takes.spelling(family)}.{_CERTIFICATE * (name in ('u', 'k', '±'))}"
            )
        named[name or (positions[place] if place < len(positions) else "")] = text
    if len(named) < len(values) or not set(positions) <= set(named) <= {*positions, *takes.options}:
        raise UnreadableError(
            f"{quoted(part.text)} does not have the values that {family} takes. "
            f"Write it like {takes.spelling(family)}."
        )
    return named


def _proportional(width: str, df: float, floor: float | None) -> ProportionalNoise:
    if width == "?":
        if floor is not None:
            raise UnreadableError("a floor needs a stated CV, as in cv(5%, floor=0.005).")
        return ProportionalNoise(NormalNoise(), LogScale())
    value = _number(width.removesuffix("%"), "the CV")
    if not width.endswith("%"):
        offers = [value * 100, value] if 0 < value < 1 else [value]
        spellings = " or ".join(f"cv({offer:.10g}%)" for offer in offers)
        raise UnreadableError(f"a CV needs its percent sign. Write {spellings}.")
    sd = log_sd(check_width(value, "the CV") / 100)
    return ProportionalNoise(NormalNoise(sd, df), LogScale(floor and floor / sd))


def _table(part: Part) -> ShapedNoise:
    points = [point.partition(":") for point in part.inside.split(";")]
    errors = tuple(_number(error, "an error in the table") for error, _, _ in points)
    densities = tuple(_number(density, "a density in the table") for _, _, density in points)
    return ShapedNoise(MeasuredDensity(errors, densities))


def _bare(part: Part) -> Noise:
    if part.text.endswith("%"):
        return _term(Part(part.text, "cv", part.text))
    if part.text == "?":
        return NormalNoise()
    if (sd := number_in(part.text)) is not None:
        return NormalNoise(sd and check_width(sd, "the SD"))
    if word := re.match(r"[a-z]+", part.text):
        family = family_name(word[0])
        raise UnreadableError(f"write it like {signature(family).spelling(family)}.")
    raise UnreadableError("enter an SD as a number, or noise text such as normal(0.3) or cv(5%).")


def _term(part: Part) -> Noise:
    if part.name in ("", "table"):
        return _table(part) if part.name else _bare(part)
    family = family_name(part.name)
    named = _named_values(part, family)
    width = named.pop("width")
    others = {name: check_width(_number(text, name), name) for name, text in named.items()}
    df = others.get("df", math.inf)
    if learned := width == "?":
        if family == "resolution" or ("df" in others and family in _OPTIONS):
            raise UnreadableError(f"{quoted(part.text)} needs a number in place of the ?.")
    elif width.endswith("%") and family != "cv":
        raise UnreadableError(f"only cv takes a percentage. Did you mean cv({width[:20]})?")
    if family == "cv":
        return _proportional(width, df, others.get("floor"))
    scale = 1.0 if learned else _number(width, f"the width of {family}")
    if family == "normal":
        if scale == 0 and df == math.inf:
            return EXACT
        return NormalNoise(None if learned else check_width(scale, "the SD"), df)
    check_width(scale, f"the width of {family}")
    if family == "resolution":
        return ShapedNoise(Rounding(scale / 2))
    return ShapedNoise(FAMILIES[family](scale, **others), learned)


def _signed(part: Part) -> Noise:
    """A minus mirrors a skewed part, as a budget's negative sensitivity does."""
    noise = _term(part)
    if not part.negated:
        return noise
    if isinstance(noise, ShapedNoise) and noise.known and not noise.density.symmetric:
        return replace(noise, density=noise.density.mirrored())
    raise UnreadableError(
        f"{quoted(part.text)} has a minus, but errors do not cancel. Join parts with +. "
        "A minus only mirrors skewed noise of a stated width, as in -exponential(2)."
    )


def _sum(terms: list[Noise]) -> Noise:
    if any(term.learned for term in terms):
        raise UnreadableError("? does not go in a sum. State the width of every part.")
    additive = [term for term in terms if not isinstance(term, ProportionalNoise)]
    proportional = [term for term in terms if isinstance(term, ProportionalNoise)]
    if proportional:
        scale = proportional[0].scale
        if additive or not all(term.known and term.scale.like(scale) for term in proportional):
            raise UnreadableError(
                "cv noise adds only to cv noise on the same scale, without df. For noise that "
                "levels off near zero, write it like cv(5%, floor=0.005), where the floor is the "
                "SD of the parts that do not grow with the value."
            )
        return ProportionalNoise(
            NormalNoise(_in_quadrature([t.normal for t in proportional])), scale
        )
    normal = [term for term in additive if isinstance(term, NormalNoise)]
    for term in normal:
        check_width(term.sd or 0.0, "the SD of a part")
    if len(normal) == len(terms) and all(term.known for term in normal):
        return NormalNoise(_in_quadrature(normal))
    return ShapedNoise(add(*(term.density for term in additive)))


def _in_quadrature(parts: list[NormalNoise]) -> float:
    return math.hypot(*(part.sd or 0.0 for part in parts))


def parse_parts(text: str) -> list[Noise]:
    return [_signed(part) for part in split_parts(text)]


@lru_cache(maxsize=256)
def parse_noise(text: str, name: str = "sigma") -> Noise:
    """The noise that the text describes. An SD of 0 is left for the caller to allow or refuse."""
    try:
        terms = parse_parts(text)
        return terms[0] if len(terms) == 1 else _sum(terms)
    except PivotError as error:
        raise type(error)(f"{name} is {quoted(text)}: {error}") from None
