"""A real call: LibreOffice opens a small workbook, calculates it, and saves the results."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist

import xlsxwriter

from pivot_predict.hosts.libreoffice.program import Program

CALL = "MAX(PIVOT_INTERVAL(10, 0.3, 0.4))"  # an array, which takes the longer way back
EXPECTED = NormalDist(10, 0.5).inv_cdf(0.975)


@dataclass(frozen=True)
class Answers:
    """What the cells showed. An error is empty text."""

    result: object
    version: str
    why: str


def call_through(program: Program, environment: Mapping[str, str]) -> Answers | None:
    """None if the workbook did not even load. An open LibreOffice takes the job over."""
    from python_calamine import CalamineWorkbook  # a DLL, which installing can do without

    with tempfile.TemporaryDirectory() as folder:
        asked, answered = Path(folder, "pivot-predict.xlsx"), Path(folder, "answered")
        with xlsxwriter.Workbook(asked) as workbook:
            sheet = workbook.add_worksheet()
            calls = CALL, "PIVOT_VERSION()", 'PIVOT_WHY("PIVOT_VERSION")'
            for column, call in enumerate(calls):
                sheet.write_formula(0, column, call, value="")  # no cached value to trust
            sheet.write_string(0, len(calls), "end")  # keeps the row whole if all are errors
        conversion = "--headless", "--convert-to", "xlsx", "--outdir", str(answered), str(asked)
        program.run("soffice", *conversion, environment=environment)
        if not (answered / asked.name).exists():
            return None
        with CalamineWorkbook.from_path(answered / asked.name) as saved:
            cells = saved.get_sheet_by_index(0, load_merged_cells=False)
            [[result, version, why, _]] = cells.to_python(skip_empty_area=False)
    return Answers(result, str(version), str(why))
