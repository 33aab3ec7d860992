"""Noise text written from numbers, the same in every locale."""

from decimal import Decimal

from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.errors import DomainError, UnreadableError
from pivot_predict.stats.noise.text import check_width, family_name, parse_noise, signature
from pivot_predict.stats.numerals import numeral


def spell_noise(family: str, width: float | None, df: float | None = None) -> str:
    """A width of None is learned. That of cv is a fraction, as a cell showing 3% holds 0.03."""
    family = family_name("".join(family.lower().split()))
    values = ["?" if width is None else numeral(check_width(width, "width"))]
    if family == "cv" and width is not None:
        if width >= 1:
            raise DomainError(
                f"width is {width:g}, but a CV must be below 1. For {width:g}%, enter "
                f"{width:g}% or {width / 100:g}; for 100% or more, type cv({100 * width:g}%)."
            )
        values = [f"{numeral(float(Decimal(values[0]) * 100))}%"]
    takes = signature(family)
    if df is not None:
        if "df" not in takes.shapes + takes.options:
            raise UnreadableError(f"df is {df:g}, but {family} noise has none. Leave it blank.")
        values.append(f"df={numeral(check_width(df, 'df'))}")
    elif takes.shapes:
        raise UnreadableError(f"df is blank, but {family} noise needs its degrees of freedom.")
    text = f"{family}({', '.join(values)})"
    parse_noise(text, "the noise")
    return text


def spell_table(errors: Floats, densities: Floats) -> str:
    order = slice(None, None, -1 if len(errors) and errors[0] > errors[-1] else 1)
    points = (
        f"{numeral(e)}:{numeral(d)}" for e, d in zip(errors[order], densities[order], strict=True)
    )
    text = f"table({'; '.join(points)})"
    parse_noise(text, "the table")
    return text
