"""Whatever a file holds, the command gives verdicts or a message."""

import json
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

CELLS = [
    *("", " ", "10.1", "10,2", "9.9", "1,234", "1.234", "-3", "1e400", "0", "<0.5", "5 mg", "2%"),
    *("2024-01-02", "01/02/2024", "13/02/2024", "3 Mar 24", "12:30", "25:61", "45366", "2024"),
    *("date", "time", "value", "lot", "exclude", "operator", "Cu", "day", "year", "batch", "mg/L"),
    *("Total", "Mean", "SD", "n/a", "#N/A", "-", "# note", '"', "a b c", "S1", "end", "²", "٣"),
]
OPTIONS = [
    [],
    ["--column", "value"],
    ["--column", "B", "--by", "A"],
    ["--column", "A", "--model", "trend"],
    ["--column", "A", "--heading-row", "1", "--date", "B", "--noise", "C"],
    ["--heading-row", "0", "--target", "A", "--out", "out.csv", "--force"],
]


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    rows=st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=8),
    separator=st.sampled_from(",;\t"),
    options=st.sampled_from(OPTIONS),
    as_json=st.booleans(),
)
def test_no_file_gives_a_traceback(run, rows, separator, options, as_json):
    Path("log.csv").write_text("\n".join(map(separator.join, rows)), "utf-8")
    result = run("check", "log.csv", *options, *["--json"] * as_json)
    if result.exit_code == 2:
        assert result.stderr.startswith("Error: ")
    elif as_json:
        assert any(log["rows"] for log in json.loads(result.stdout)["logs"])
