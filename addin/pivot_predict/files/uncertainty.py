"""A column of noise: SDs, CVs, or expanded uncertainties with their coverage factor."""

import re

from pivot_predict.cells.values import Cell
from pivot_predict.files.headings import key, role_of, unit_in
from pivot_predict.files.sheet import text_of
from pivot_predict.files.table import DataTable
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.stats.numerals import number_in, numeral

# The GUM writes u for a standard uncertainty, and U = k·u for an expanded one (JCGM 100, 6.2.1).
_EXPANDED = re.compile(
    r"(?<![^\W_])(?-i:U|MU)(?:c?|9\d|e|exp|rel)(?![^\W_])(?!/)|(?<![^\W_])u_?(?:9\d|exp)|expand"
    r"|erweitert|élargie|\bk ?=|±|\+/-|9[59] ?%|unc_?9\d|\bci\b|\b[23] ?(?:sd?|σ|sigma)\b"
    r"|^(?!.*(?:standard|std|combined)).*(?:[ui]ncert|\bunc\b|unsicher|onzeker)"
    r"|^(?-i:U(?![a-z]{2})|EU$|CMC\b)",
    re.IGNORECASE,
)
_STATED_K = re.compile(r"\bk ?= ?(\d+(?:[.,]\d+)?)", re.IGNORECASE)
_RELATIVE = re.compile(r"\b(?:cv|rsd)\b|\bu?rel(?:ative)?\b")
_LARGEST_K = 14  # 13.97 for one degree of freedom (JCGM 100, table G.2)


def coverage_factors(
    table: DataTable, column: int, given: float | None
) -> list[float | None] | None:
    """One for each of the table's rows, or None if the column holds standard uncertainties."""
    heading = table.heading(column)
    if stated := _STATED_K.search(heading):
        given = given or float(stated[1].replace(",", "."))
    if given:
        return [given] * len(table.rows)
    if not _EXPANDED.search(heading) or (role_of(heading) == "noise" and "unc" not in key(heading)):
        return None
    found = [each for each in range(table.width) if role_of(table.heading(each)) == "coverage"]
    if len(found) == 1:
        factors = [number_in(text_of(cell)) for cell in table.cells(found[0])]
        largest = 3.5 if table.heading(found[0]) == "K" else _LARGEST_K  # or it is potassium
        if any(factors) and all(1 <= k <= largest for k in factors if k is not None):
            above = None
            return [above := k or above for k in factors]
    raise UnreadableError(
        f"{table.name(column)} seems to hold expanded uncertainties, which are not SDs. Give the "
        "certificate's coverage factor, as in --coverage-factor 2, or a column headed k. "
        "If they are SDs, add --coverage-factor 1."
    )


def is_in_percent(table: DataTable, column: int, cells: list[Cell], reading_unit: str) -> bool:
    """Whether numbers are CVs, which must not be taken for SDs."""
    heading, numbers = key(table.heading(column)), [cell for cell in cells if type(cell) is float]
    heading = re.sub("9[59] %", "", heading)  # a coverage probability
    is_expanded_percent = "%" in heading and _EXPANDED.search(table.heading(column))
    if not (
        numbers and (_RELATIVE.search(heading) or (is_expanded_percent and reading_unit != "%"))
    ):
        unit = re.sub(r"[ ,;]*k ?=.*", "", unit_in(table.heading(column)))
        if unit and reading_unit and key(unit) != key(reading_unit) and not unit[0].isdigit():
            raise UnreadableError(
                f"{table.name(column)} is not in the readings' unit, {reading_unit}. Convert it."
            )
        return False
    # A cell that shows 3% holds 0.03, and its format is not seen.
    if max(numbers) >= 0.5 or ("%" in heading and not table.sheet.name):
        return True
    raise UnreadableError(
        f"{table.name(column)} holds {numeral(numbers[0])}, which might be a CV of "
        f"{numbers[0]:g}% or of {100 * numbers[0]:g}%. Give one CV for all rows, as in "
        f'--noise "cv({100 * numbers[0]:g}%)", or a column of text like that.'
    )
