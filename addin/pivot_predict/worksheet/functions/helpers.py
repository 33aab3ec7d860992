"""Noise text from cells, and the version."""

from typing import Annotated

from pivot_predict.cells import readers
from pivot_predict.cells.values import Cell, Range, number
from pivot_predict.stats.arrays import Floats
from pivot_predict.stats.budget import budget_text
from pivot_predict.stats.noise.spelling import spell_noise, spell_table
from pivot_predict.version import __version__
from pivot_predict.worksheet.budget import budget_lines
from pivot_predict.worksheet.declaration import worksheet_function
from pivot_predict.worksheet.kinds import Beside, Each, Lead, Whole


def _width(cell: Cell, name: str) -> tuple[float | None]:
    """In a tuple, as is df, so that each row of a range is spelled on its own."""
    return (None if str(cell).strip() == "?" else readers.fraction(cell, name),)


Family = Annotated[
    str, Each('The noise family, such as "normal", "uniform", "t" or "cv".', readers.word)
]
Width = Annotated[
    tuple[float | None],
    Each(
        'The SD, half-width, step or scale; for cv, a percentage. "?" means learn it.',
        _width,
        blank_is_unused=True,
    ),
]
Df = Annotated[
    tuple[float | None],
    Each(
        "Degrees of freedom: for t, or for an SD or CV estimated earlier.",
        lambda cell, name: (number(cell, name),),
        zero_is_blank=True,
    ),
]
Errors = Annotated[Floats, Lead("The errors, in order.", readers.numbers_in_use)]
Densities = Annotated[
    Floats,
    Beside("The density at each error, on any scale: counts will do.", readers.numbers_beside),
]
Families = Annotated[Cell | Range, Whole("Each line's noise family, or one for all.")]
Widths = Annotated[Cell | Range, Whole("Each line's SD, half-width, step or scale.")]
Sensitivities = Annotated[
    Cell | Range,
    Whole("Each line's sensitivity coefficient, which may be 0 or negative. Blank means 1."),
]
Dfs = Annotated[
    Cell | Range,
    Whole(
        "Degrees of freedom, for normal, cv and t lines. Blank means infinite.", zero_is_blank=True
    ),
]


@worksheet_function(example=("t", 0.3, 4))
def PIVOT_NOISE(family: Family, width: Width, df: Df = (None,)) -> str:
    """Noise text built from cells, which works with any decimal separator."""
    return spell_noise(family, *width, *df)


@worksheet_function(example=(["normal", "normal", "rectangular"], [0.29, 0.14, 0.5], [2, -3, 1]))
def PIVOT_BUDGET(
    families: Families, widths: Widths, sensitivities: Sensitivities = None, dfs: Dfs = None
) -> str:
    """Noise text for the lines of an uncertainty budget."""
    return budget_text(budget_lines(families, widths, sensitivities, dfs))


@worksheet_function(example=([-1, 0, 0.5, 4], [0, 5, 2, 0]))
def PIVOT_NOISE_TABLE(errors: Errors, densities: Densities) -> str:
    """Noise text for a measured density: straight lines between the points, and zero outside."""
    return spell_table(errors, densities)


@worksheet_function(example=())
def PIVOT_VERSION() -> str:
    """The version of pivot-predict, for a lab's validation record."""
    return __version__
