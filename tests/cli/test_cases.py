"""Small files, each with the outcomes of which one must hold."""

import json
from pathlib import Path

import pytest

CASES = [
    json.loads(line)
    for path in sorted(Path(__file__).with_name("cases").glob("*.jsonl"))
    for line in path.read_text("utf-8").splitlines()
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_reference_file_gets_a_right_outcome(run, case):
    result = run("check", "log.csv", *case["args"], "--json", content=case["text"])
    logs = [log["rows"] for log in json.loads(result.stdout or '{"logs": []}')["logs"]]
    alarms = sum(row["verdict"] in ("ACTION", "SHIFT") for rows in logs for row in rows)
    holds = {
        "exit": lambda status: result.exit_code == status,
        "logs": lambda count: len(logs) == count,
        "latest": lambda verdict: verdict in [rows[-1]["verdict"] for rows in logs],
        "reading": lambda reading: reading in [rows[-1]["reading"] for rows in logs],
        "alarms_at_most": lambda most: alarms <= most,
        "says": lambda word: word in result.stderr.lower(),
    }
    outcomes = (all(holds[key](value) for key, value in each.items()) for each in case["right"])
    assert any(outcomes), result.stderr
