"""The rules' formulas against the engine, in Calc and in Formulon."""

import pytest

from pivot_predict.stats.log.result import COLUMNS
from tests.stats.log.untidy import untidy_log
from tests.workbooks.bare_log import INPUTS, TYPED, bare_log

SIZE = 90


def agree(got, wanted, tolerance):
    if isinstance(got, str) or isinstance(wanted, str):
        return got == wanted
    return got == pytest.approx(wanted, rel=tolerance, abs=tolerance)


def differences(book, log):
    size, series = len(log.columns["reading"]), log.series()
    cells = log.settings | log.noise | {"decimals": log.decimals}
    cells["carry_sd"] = "yes" if cells.get("carry_sd") else None
    book.write("Settings!B2", [[cells.get(name)] for name in INPUTS])
    typed = [log.columns.get(name, [None] * size) for name in TYPED]
    book.write("Log!A2", [list(row) for row in zip(*typed, strict=True)])
    shown = book.read(f"Log!H2:P{series.count + 2}")
    expected = zip(*map(series.results, COLUMNS), strict=True)
    for number, (got, row) in enumerate(zip(shown, expected, strict=True), 1):
        wanted = ["" if cell is None else cell for cell in row]
        if wanted[-2] == "":
            got, wanted = got[-2:], wanted[-2:]
        # Beyond a z of 34 the sheet has only the leading terms of the tail's series.
        tolerances = [1e-7] * 6 + [1e-4 if abs(row[6] or 0) > 34 else 1e-7, 0, 0]
        if not all(map(agree, got, wanted, tolerances)):
            yield number, typed[-1][number - 1 : number], got, wanted


@pytest.mark.parametrize("drifts", [False, True])
def test_formulas_equal_the_engine_on_untidy_logs(spreadsheet, drifts, tmp_path):
    (path := tmp_path / "bare.xlsx").write_bytes(bare_log(SIZE + 1, drifts))
    with spreadsheet.open(path) as book:
        for seed in range(60):
            assert next(differences(book, untidy_log(seed, SIZE, drifts)), None) is None, seed
