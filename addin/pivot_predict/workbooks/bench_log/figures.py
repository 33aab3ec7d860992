"""What the Overview says of each log, and where on its grid. See `logs/periods.py`."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from pivot_predict.cells.values import Cell
from pivot_predict.logs.alarms import open_alarms
from pivot_predict.logs.bench import Bench, Key
from pivot_predict.logs.periods import Period, statistics
from pivot_predict.stats.log.entries import Kind
from pivot_predict.stats.verdicts import INVALID
from pivot_predict.workbooks.bench_log.labels import ACCEPTED, LATEST, REJECTED
from pivot_predict.workbooks.bench_log.sorting import log_column, of_source
from pivot_predict.workbooks.decimals import decimals_in
from pivot_predict.workbooks.rules.order import ENTRIES
from pivot_predict.workbooks.rules.terms import word
from pivot_predict.workbooks.workings import Column

ACROSS = 3  # levels in a line of the grid. An analyte with more goes on in the next line.
NO_ANALYTE = "(no analyte)"
Results = Callable[[str, str], str]  # a formula for an entry's result, by its name


def counted_columns(cell: Results) -> list[Column]:
    """For the Sorted sheet: the numeric readings of the period, with the lot of each."""
    day, target = of_source("last_taken"), cell("target_value", "{source}")
    counts = f"""AND({of_source("reading_kind")}={word(Kind.NUMBER)},
        {of_source("judged")}<>"{INVALID}",{day}>={{overview_start}},{day}<{{overview_end}})"""
    on_logs = "INDEX({limits_proportional:all},{applied})"
    return [
        Column("counted_lot", f"IF({{typed}},IF({counts},2*{{lot_number}}+{on_logs},0),0)"),
        Column("counted_value", f"IF({{counted_lot}}=0,0,{of_source('reading')})"),
        Column("counted_target", f'IF({{counted_lot}}=0,"",{target})'),
    ]


def period_terms() -> dict[str, str]:
    """An entry with no date has the date LATEST, and counts only in a period with no ends."""
    end = f'IF({{overview_from}}="",{LATEST + 1},{LATEST})'
    return {
        "overview_start": "IF(ISNUMBER({overview_from}),INT({overview_from}),-1E+9)",
        "overview_end": f"IF(ISNUMBER({{overview_to}}),INT({{overview_to}})+1,{end})",
    }


def _statistics() -> dict[str, str]:
    """Of the lot that was used last in the period, since lots differ in their means."""

    def block(name: str) -> str:
        column = f"{{counted_{name}:all}}"
        return f"INDEX({column},{{log_start}}):INDEX({column},{{log_start}}+MAX(0,{{log_size}}-1))"

    lots, values, targets = map(block, ("lot", "value", "target"))
    last = f"SUMPRODUCT(MAX(({lots}>0)*ROW({lots})))-ROW(INDEX({{counted_lot:all}},1))+1"
    ours, aimed = f"({lots}={{log_lot}})", f"ISNUMBER({targets})"
    return {
        "last_counted": last,
        "lot": "IF({log_last_counted}>0,INDEX({counted_lot:all},{log_last_counted}),-1)",
        "n": f"COUNTIF({lots},{{log_lot}})",
        "mean": f"IF({{log_n}}=0,0,SUMPRODUCT({ours}*{values})/{{log_n}})",
        "squares": f"SUMPRODUCT({ours}*({values}-{{log_mean}})^2)",
        "cv": 'IF(AND({log_n}>1,{log_mean}>0),SQRT({log_squares}/({log_n}-1))/{log_mean},"")',
        "targets": f"SUMIF({lots},{{log_lot}},{targets})",
        "aimed": f"SUMPRODUCT({ours}*{aimed}*{values})",
        "bias": 'IF({log_targets}=0,"",({log_aimed}-{log_targets})/ABS({log_targets}))',
    }


def _standing(cell: Results) -> dict[str, str]:
    def coming(name: str) -> str:
        limit = cell(name, "{log_next}")
        return f'IF(ISNUMBER({limit}),{limit},"")'

    analyte = "({limits_analyte:all}={log_analyte_key})"
    level = '(({limits_level:all}="|")+({limits_level:all}={log_level_key})>0)'
    with_unit = f'{analyte}*{level}*({{limits_unit:all}}<>"")*{{limits_number:all}}'
    newest = "SUMPRODUCT(MAX(({log_analyte_first:all}={log_analyte_first})*{log_recency:all}))"
    half_width = "(MAX({log_upper},{log_expected})-MIN({log_lower},{log_expected}))/2"
    digits = f"(1-INT(LOG10({half_width})))"
    reading = "INDEX({reading:all},MAX(1,{log_latest}))"
    return {
        "verdict": 'IF({log_latest}=0,"",INDEX({judged:all},{log_latest}))',
        "open": 'COUNTIFS({entered_log:all},{entry},{open:all},">0")',
        "expected": coming("expected"),
        "lower": coming("action_lower"),
        "upper": coming("action_upper"),
        "written": f"{decimals_in(reading)}+1",
        "decimals": f"IFERROR(MAX(0,MEDIAN({digits},{{log_written}},{digits}+1)),{{log_written}})",
        "newest": newest,
        "run": 'IF({log_newest}=0,"",INDEX({acceptance:all},{log_newest}))',
        "unit_row": f"SUMPRODUCT(MAX({with_unit}))",
        "unit": 'IF({log_unit_row}>0,INDEX({limits_unit:all},{log_unit_row}),"")',
    }


def _slots() -> dict[str, str]:
    """Analytes and levels are in the order of their first entries.

    Each level has a place of its own in the line, unless there are too many for that.
    """
    order, start = "{log_order}", f"{{log_analyte_first}}*{ENTRIES}"
    before = f'COUNTIFS({{log_order:all}},">"&{start},{{log_order:all}},"<"&{order})'
    aligned = 'COUNTIF({log_new_level:all},"<"&{log_level_first})'
    line = f'COUNTIF({{log_leading:all}},"<="&{order})'
    return {
        "order": f'IF(AND({{log_name}}="",{{log_size}}=0),"",{start}+{{log_level_first}})',
        "new_level": 'IF({log_level_first}={log_first},{log_first},"")',
        "packed": f'IF({order}="","",MOD({before},{ACROSS}))',
        "across": f"IF(COUNT({{log_new_level:all}})<={ACROSS},{aligned},{{log_packed}})",
        "leading": f'IF({{log_packed}}=0,{order},"")',
        "slot": f'IF({order}="","",{ACROSS}*{line}+{{log_across}})',
        "label": f'IF({{log_analyte}}="","{NO_ANALYTE}",{{log_analyte}})',
    }


def figure_columns(cell: Results) -> list[Column]:
    """For the Logs sheet. `grid_0` and so on hold the log in that place of line `{entry}`."""
    leading = "MATCH(SMALL({log_leading:all},{entry}),{log_order:all},0)"
    formulas = _standing(cell) | _statistics() | _slots()
    return [
        Column("grid_line", f'IFERROR({leading},"")'),
        Column("log_recency", "N({log_latest})"),
        *(log_column(name, formula) for name, formula in formulas.items()),
        *(
            Column(f"grid_{x}", f'IFERROR(MATCH({ACROSS}*{{entry}}+{x},{{log_slot:all}},0),"")')
            for x in range(ACROSS)
        ),
    ]


@dataclass(frozen=True)
class OverviewLine:
    """A line of the grid as the engine gives it, for previews. Both are by the columns' names."""

    analyte: dict[str, Cell]
    levels: dict[int, dict[str, Cell]]  # by their places in the line


def lines_of(bench: Bench, period: Period) -> list[OverviewLine]:
    if not len(bench):
        return []
    levels = list(dict.fromkeys(key.level for key in bench.places))
    by_analyte: dict[str, list[Key]] = {}
    for key, series in bench.series.items():
        if any(key) or series.count:
            by_analyte.setdefault(key.analyte, []).append(key)
    lines = []
    for analyte, keys in by_analyte.items():
        keys.sort(key=lambda key: levels.index(key.level))
        read = [bench.places[x][n - 1] for x in keys if (n := bench.series[x].count)]
        run = (REJECTED if bench.judged.rejected[max(read)] else ACCEPTED) if read else ""
        for start in range(0, len(keys), ACROSS):
            shown = {
                levels.index(key.level) if len(levels) <= ACROSS else at: _figures(
                    bench, key, period
                )
                for at, key in enumerate(keys[start : start + ACROSS])
            }
            lines.append(OverviewLine({"label": analyte or NO_ANALYTE, "run": run}, shown))
    return lines


def _figures(bench: Bench, key: Key, period: Period) -> dict[str, Cell]:
    series = bench.series[key]
    found = statistics(series, period)
    ratios = {"cv": found.cv, "bias": found.relative_bias}
    return {
        "level": key.level,
        "verdict": series.results("verdict")[-2] if series.count else "",
        "open": len(open_alarms(series)),
        "lower": series.results("action_lower")[-1],
        "upper": series.results("action_upper")[-1],
        "n": found.n,
        **{name: None if math.isnan(x) else x for name, x in ratios.items()},
    }
