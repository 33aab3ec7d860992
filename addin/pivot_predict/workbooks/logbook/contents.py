"""What a logbook's cells hold for a series, and the series that those cells give."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from pivot_predict.cells import readers
from pivot_predict.cells.values import Cell, number, plain
from pivot_predict.logs.fields import COLUMNS, SETTINGS
from pivot_predict.logs.reading import NONE, read_settings, setting_name
from pivot_predict.logs.series import Series
from pivot_predict.stats.errors import DomainError, UnreadableError
from pivot_predict.stats.noise.kinds import NormalNoise, ProportionalNoise
from pivot_predict.stats.numerals import numeral, quoted
from pivot_predict.workbooks.inputs import CV
from pivot_predict.workbooks.logbook.columns import HEADINGS, PER_ROW, order
from pivot_predict.workbooks.logbook.settings import INPUTS, NEEDS, ONE_OF, STATED_TWICE

USUAL_K = 2.0
Columns = Mapping[str, Sequence[Cell]]
_KEPT = ("change_reason", "expanded", "coverage")  # a series holds these among its other columns


@dataclass(frozen=True)
class Contents:
    drifts: bool
    inputs: Mapping[str, Cell]  # the Settings sheet, by the names of INPUTS
    typed: Columns  # the table's columns that are in use, by name
    other: Columns  # people's own, by heading

    @classmethod
    def of(cls, series: Series) -> Self:
        inputs, other, names = _inputs(series), dict(series.other), order(series.drifts)
        typed = {PER_ROW.get(x, x): list(series.column(x)) for x in series.entries if series.has(x)}
        if (target := series.defaults.get("target")) is not None:
            targets = typed.setdefault("target", [None])
            targets[0] = target if plain(targets[0]) is None else targets[0]
        for name in set(typed).difference(names):
            other[COLUMNS[name].label] = typed.pop(name)
        if HEADINGS["change_reason"] in other:
            typed["change_reason"] = list(other.pop(HEADINGS["change_reason"]))
        if series.drifts and _has_certificates(typed.get("sigma", []), other):
            typed |= {x: list(other.pop(HEADINGS[x])) for x in _KEPT[1:] if HEADINGS[x] in other}
            pairs = zip(typed["sigma"], typed["expanded"], strict=True)
            typed["sigma"] = [sd if expanded is None else None for sd, expanded in pairs]
        if stated := typed.get("sigma"):
            own = [_row_noise(plain(cell), inputs.get("floor")) for cell in stated]
            typed["sigma"], typed["row_cv"] = map(list, zip(*own, strict=True))
        return cls(series.drifts, inputs, typed, other)

    def series(self, row_numbers: Sequence[int] = ()) -> Series:
        cells, names = self.inputs, {column: name for name, column in PER_ROW.items()}
        settings = {name: cells[name] for name in SETTINGS if cells.get(name) is not None}
        if "carry_sd" in settings:
            settings["carry_sd"] = _picked(cells, "carry_sd") == "yes"
        defaults = {"sigma": _noise_of(cells), "decimals": cells.get("decimals")}
        entries = {names.get(x, x): own for x, own in self.typed.items()}
        kept = {HEADINGS[name]: entries.pop(name) for name in _KEPT if name in entries}
        if entries.pop("row_cv", None) or "expanded" in self.typed:
            entries["sigma"] = [self._noise_in(*each) for each in enumerate(row_numbers)]
        return Series(
            str(cells.get("title") or ""),
            entries,
            settings | ({"model": "trend"} if self.drifts else {}),
            {name: cell for name, cell in defaults.items() if cell is not None},
            str(cells.get("unit") or ""),
            {**kept, **self.other},
            row_numbers,
        )

    def _noise_in(self, index: int, row: int) -> Cell:
        """What one row states, from whichever of its cells."""
        names = ("sigma", "row_cv", "expanded", "coverage")
        own = {x: self.typed[x][index] for x in names if x in self.typed}
        own = {name: cell for name, cell in own.items() if cell is not None}
        if len(own.keys() - {"coverage"}) > 1:
            raise UnreadableError(f"Row {row} states its SD twice. Keep one of New SD, CV and U.")
        if "row_cv" in own:
            cv = number(own["row_cv"], f"New CV in row {row}")
            return _noise_of({"cv": cv, "floor": self.inputs.get("floor")})
        if "expanded" not in own:
            return own.get("sigma")
        expanded, k = (
            number(own.get(x, USUAL_K), f"{HEADINGS[x]} in row {row}") for x in names[2:]
        )
        if min(expanded, k) <= 0:
            raise DomainError(f"U and k in row {row} must be above 0.")
        return expanded / k

    @property
    def needs_addin(self) -> str | None:
        if "noise" in self.inputs or any(isinstance(x, str) for x in self.typed.get("sigma", ())):
            return "the noise is not a plain SD or CV"
        if isinstance(self.inputs.get("target_sigma"), str):
            return "the target's uncertainty is not a plain SD"
        return "the model is previous" if self.inputs.get("model") == "previous" else None


def _has_certificates(sds: Sequence[Cell], other: Columns) -> bool:
    """Whether the columns U and k are still what gives the SDs."""
    if not (sds and (expanded := other.get(HEADINGS["expanded"]))):
        return False
    factors = [USUAL_K if k is None else k for k in other.get("k", [None] * len(sds))]
    return all(
        u is None or (isinstance(u, float) and isinstance(k, float) and k > 0 and u / k == sd)
        for sd, u, k in zip(sds, expanded, factors, strict=True)
    )


def _noise_cells(cell: Cell) -> dict[str, Cell]:
    """The inputs that state this noise. Only the addin edition has the one called `noise`."""
    if plain(cell) is None:
        return {}
    match readers.noise(plain(cell), "sigma"):
        case NormalNoise(sd, df):
            return {"sd": sd, "df": df if df < math.inf else None}
        case ProportionalNoise(NormalNoise(None)):
            return {"learn": "CV"}
        case ProportionalNoise(NormalNoise(float(sd), df), scale) if sd * sd < math.log(2):
            # Twelve digits give back the 3% that was typed, without its rounding error.
            cv, floor = (
                float(f"{x:.12g}") for x in (math.expm1(sd * sd) ** 0.5, sd * (scale.knee or 0))
            )
            return {"cv": cv, "df": df if df < math.inf else None, "floor": floor or None}
    return {"noise": cell}


@lru_cache(maxsize=1024, typed=True)
def _row_noise(cell: Cell, floor: Cell) -> tuple[Cell, Cell]:
    """New SD and New CV. What is neither stays as text in the first."""
    cells = {} if str(cell).strip().lower() == NONE else _noise_cells(cell)
    if cells.get("df") is None:
        if cells.get("sd"):
            return cells["sd"], None
        if "cv" in cells and cells["floor"] == floor:
            return None, cells["cv"]
    return cell, None


def _inputs(series: Series) -> dict[str, Cell]:
    settings = read_settings(series.settings)
    typed = {
        setting_name(x): cell for x, cell in series.settings.items() if plain(cell) is not None
    }
    cells: dict[str, Cell] = {name: getattr(settings, name) for name in typed}
    if "carry_sd" in typed:
        cells["carry_sd"] = "yes" if settings.carry_sd else "no"
    if prior := settings.target_sigma:
        is_sd = isinstance(prior, NormalNoise) and prior.known
        cells["target_sigma"] = getattr(prior, "sd", None) if is_sd else typed["target_sigma"]
    cells |= {name: series.defaults[name] for name in PER_ROW if name in series.defaults}
    cells |= {"title": series.name, "unit": series.unit}
    return cells | _noise_cells(series.defaults.get("sigma"))


def _noise_of(cells: Mapping[str, Cell]) -> Cell:
    stated = {name for name, cell in cells.items() if cell is not None}
    faults = [STATED_TWICE] if len(stated.intersection(ONE_OF)) > 1 else []
    faults += [
        why for x, (one_of, why) in NEEDS.items() if x in stated and stated.isdisjoint(one_of)
    ]
    if faults:
        raise UnreadableError(f"On the Settings sheet: {faults[0]}")
    value = {x: number(cells[x], INPUTS[x].label) for x in stated & {"sd", "cv", *NEEDS}}
    options = "".join(f", {name}={numeral(value[name])}" for name in NEEDS if name in value)
    if "cv" in value:
        if not 0 < value["cv"] < 1:
            raise UnreadableError(f"CV is {value['cv']:g}, but must be {CV.demand}.")
        return f"cv({100 * value['cv']:.15g}%{options})"
    if "sd" in value:
        return f"normal({numeral(value['sd'])}{options})" if options else value["sd"]
    if "noise" in stated:
        return cells["noise"]
    return "cv(?)" if _picked(cells, "learn") == "cv" else None


def _picked(cells: Mapping[str, Cell], name: str) -> str | None:
    """The choice in a cell whose words are the sheet's own, which the log does not check."""
    if (cell := cells.get(name)) is None:
        return None
    rule, word = INPUTS[name].rule, str(cell).strip().lower()
    if rule and word not in map(str.lower, rule.choices):
        raise UnreadableError(f"{INPUTS[name].label} is {quoted(cell)}, but must be {rule.demand}.")
    return word
