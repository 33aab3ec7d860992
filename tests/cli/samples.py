"""Small logs for the command's tests."""

from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "resistivity.csv"
STEADY = [10.02, 9.95, 10.08, 9.91, 10.04, 9.98, 10.06, 10.01]


def table(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def days(count):
    return [f"2024-03-{day:02}" for day in range(1, count + 1)]


def column(log, name):
    return [row[name] for row in log["rows"]]
