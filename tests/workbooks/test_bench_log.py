"""The bench_log against the engine, after typing, in Calc and in Formulon."""

from pivot_predict.logs.bench import Bench
from pivot_predict.logs.periods import Period
from pivot_predict.workbooks.bench_log import entries, overview
from pivot_predict.workbooks.bench_log.build import build_bench
from pivot_predict.workbooks.bench_log.figures import lines_of
from pivot_predict.workbooks.bench_log.status import cached_status
from tests.workbooks.benches import Workbook, untidy_bench
from tests.workbooks.test_rules import agree

SIZE = 120


def differences(sheets, bench, period=Period()):  # noqa: B008
    """Between the Entries and the Overview, and what the engine says."""
    wanted = entries.results_of(bench)
    for name, cells in wanted.items():
        shown = sheets.under("Entries", entries.RESULTS[name], len(cells))
        for row, (got, cell) in enumerate(zip(shown, cells, strict=True)):
            # Beyond a z of 34 the sheet has only the leading terms of the tail's series.
            tolerance = 1e-4 if name == "z" and abs(cell or 0) > 34 else 1e-7
            if wanted["verdict"][row] and not agree(got, cell, tolerance):
                yield name, row + 1, got, cell
            if name == "verdict" and got != cell:
                yield name, row + 1, got, cell
    lines = lines_of(bench, period)
    grid = sheets.book.read(f"Overview!A{overview.TOP + 1}:Z{overview.TOP + 1 + len(lines)}")
    assert not any(grid.pop())
    for got, line in zip(grid, lines, strict=True):
        cells = [*line.analyte.values(), *(x for level in line.levels for x in level.values())]
        cells = ["" if cell is None else cell for cell in cells] + [""] * (len(got) - len(cells))
        if not all(agree(x, y, 1e-7) for x, y in zip(got, cells, strict=True)):
            yield got, cells
    if (status := sheets.book.value("Overview!A2")) != cached_status(bench, lines):
        yield status, cached_status(bench, lines)


def test_formulas_equal_the_engine_on_untidy_benches(spreadsheet, tmp_path):
    xlsx = build_bench(Bench(), edition="formulas", rows=SIZE + 5)
    (path := tmp_path / "bench.xlsx").write_bytes(xlsx)
    with spreadsheet.open(path) as book:
        sheets = Workbook(book, xlsx)
        for seed in range(12):
            sheets.type_bench(bench := untidy_bench(seed, SIZE))
            assert next(differences(sheets, bench), None) is None, seed
