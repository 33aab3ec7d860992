"""Each function as a cell formula in real LibreOffice, beside the built-in formula if there is one.

A time is that of a hard recalculation of a sheet that holds nothing else, with the engine running.
"""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import xlsxwriter

from benchmarks.harness import Comparison, timed
from pivot_predict.worksheet.catalogue import FUNCTIONS
from tests.rigs.office import Office, start_office

BUILT_IN = "built-in formula"
SPREAD = "STDEV.S({x})*SQRT(1+1/COUNT({x}))"
T = f"(10.5-AVERAGE({{x}}))/({SPREAD})"
HALF_WIDTH = "{{-1,1}}*T.INV(0.975,COUNT({x})-1)"
VERDICT = 'IF({0}<0.0027,"ACTION",IF({0}<0.05,"WARNING","OK"))'

# Our arguments, the columns of the result, and the peer. x and y are readings, and t their times.
ROW_BY_ROW = {
    "PIVOT_PREDICT": ("{x},0.3,0.4,0.9", 1, "NORM.INV(0.9,{x},SQRT(0.3^2+0.4^2))"),
    "PIVOT_INTERVAL": ("{x},0.3,0.4", 2, "NORM.INV({{0.025,0.975}},{x},SQRT(0.3^2+0.4^2))"),
    "PIVOT_DIST": ("{x},0.3,0.4,{y}", 1, "NORM.DIST({y},{x},SQRT(0.3^2+0.4^2),TRUE)"),
    "PIVOT_Z": ("{x},0.3,0.4,{y}", 1, "({y}-{x})/SQRT(0.3^2+0.4^2)"),
    "PIVOT_CHECK": ("{x},0.3,0.4,{y}", 1, VERDICT.format("2*NORMSDIST(-ABS({y}-{x})/0.5)")),
    "PIVOT_ERROR": ("{x},0.3,0.9,10,0.4", 1, "NORM.INV(0.9,0.36*({x}-10),0.24)"),
    "PIVOT_NOISE": ('"normal",{x}', 1, '"normal("&{x}&")"'),
    "PIVOT_LOG": ("{x}", 9, None),
}
ONE_ROW = {
    "PIVOT_NEXT": ("{x},0.9", 1, f"AVERAGE({{x}})+T.INV(0.9,COUNT({{x}})-1)*{SPREAD}"),
    "PIVOT_NEXT_INTERVAL": ("{x}", 2, f"AVERAGE({{x}})+{HALF_WIDTH}*{SPREAD}"),
    "PIVOT_NEXT_DIST": ("{x},10.5", 1, f"T.DIST({T},COUNT({{x}})-1,TRUE)"),
    "PIVOT_NEXT_CHECK": ("{x},10.5", 1, VERDICT.format(f"T.DIST.2T(ABS({T}),COUNT({{x}})-1)")),
    "PIVOT_MEAN_INTERVAL": (
        "{x}",
        2,
        "AVERAGE({x})+{{-1,1}}*CONFIDENCE.T(0.05,STDEV.S({x}),COUNT({x}))",
    ),
    "PIVOT_TREND_INTERVAL": (
        "{x},{t},0",
        2,
        "FORECAST(0,{x},{t})+{{-1,1}}*T.INV(0.975,COUNT({x})-2)*STEYX({x},{t})"
        "*SQRT(1+1/COUNT({x})+AVERAGE({t})^2/DEVSQ({t}))",
    ),
    "PIVOT_FUTURE_INTERVAL": ("{x},10", 2, None),
    "PIVOT_RANK_INTERVAL": ("{x},1,1,0.7", 3, None),
    "PIVOT_SUMMARY": ("{x}", 2, None),
    "PIVOT_NOISE_TABLE": ("{t},{x}", 1, None),
    "PIVOT_WHY": ('"PIVOT_NEXT",{x},0.9', 1, None),
    "PIVOT_VERSION": ("", 1, None),
}
LARGE = {"PIVOT_NOISE_TABLE": 500, "PIVOT_VERSION": 6}  # its text must fit a cell; it takes nothing


def columns(rows: int) -> dict[str, list[list[float]]]:
    x, y = np.random.default_rng(rows).normal(10, 0.35, (2, rows, 1)).round(4).tolist()
    return {"x": x, "y": y, "t": [[float(time)] for time in range(rows)]}


def seconds(office: Office, data: dict, formulas: dict[tuple[int, ...], str]) -> float:
    """Formulas are given by the corners of their cells. The data are in columns A to C."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "timed.xlsx")
        with xlsxwriter.Workbook(path, {"use_future_functions": True}) as workbook:
            sheet = workbook.add_worksheet()
            for index, column in enumerate(data.values()):
                sheet.write_column(0, index, np.ravel(column))
            for corners, formula in formulas.items():
                write = sheet.write_formula if len(corners) == 2 else sheet.write_array_formula
                write(*corners, formula, value="")
        with office.open(path) as book:
            times = [book.recalculate().seconds for _ in range(6)]
            if errors := book.errors("Sheet1!"):
                raise AssertionError(f"{formula} gave an error in {errors[0]}")
    return statistics.median(times[1:])


def in_python(name: str, arguments: str, data: dict) -> float:
    """The same call without LibreOffice, which shows what the trip through the host costs."""
    words = (word.strip("{}") for word in arguments.split(",") if word)
    cells = [data.get(word) or (word[1:-1] if word[0] == '"' else float(word)) for word in words]
    return timed(lambda _: FUNCTIONS[name].call(*cells))


def compare(office: Office, name: str, rows: int) -> Comparison:
    arguments, width, peer = (ROW_BY_ROW | ONE_ROW)[name]
    data = columns(rows)
    ranges = {key: f"{letter}1:{letter}{rows}" for key, letter in zip(data, "ABC", strict=True)}
    corners = 0, 4, rows - 1 if name in ROW_BY_ROW else 0, 3 + width
    work = f"`{name}`, {rows:,} rows in" if arguments else f"`{name}`"
    ours = seconds(office, data, {corners: f"{name}({arguments.format(**ranges)})"})
    if peer is None:
        return Comparison(work, ours, "the same call in Python", in_python(name, arguments, data))
    return Comparison(work, ours, BUILT_IN, seconds(office, data, {corners: peer.format(**ranges)}))


def separate_cells(office: Office, count: int) -> Comparison:
    arguments, _, peer = ROW_BY_ROW["PIVOT_PREDICT"]
    ours, theirs = (
        seconds(office, columns(count), {(i, 4): each.format(x=f"A{i + 1}") for i in range(count)})
        for each in (f"PIVOT_PREDICT({arguments})", peer)
    )
    return Comparison(f"{count:,} separate `PIVOT_PREDICT` cells", ours, BUILT_IN, theirs)


def whole_column(office: Office) -> Comparison:
    whole, used = (
        seconds(office, columns(100), {(0, 4): f"PIVOT_NEXT({cells},0.9)"})
        for cells in ("A:A", "A1:A100")
    )
    return Comparison("`PIVOT_NEXT` of a whole column", whole, "its 100 used rows", used)


def measure() -> Iterator[Comparison]:
    with start_office() as office:
        yield separate_cells(office, 1_000)
        yield separate_cells(office, 10_000)
        yield whole_column(office)
        for name in ROW_BY_ROW | ONE_ROW:
            for rows in sorted({6, LARGE.get(name, 10_000)}):
                yield compare(office, name, rows)
