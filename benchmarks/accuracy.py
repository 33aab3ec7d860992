"""The worst error for each kind of reference case: python -m benchmarks.accuracy."""

from collections import defaultdict

import numpy as np

from pivot_predict import udfs
from tests.cases import load

KINDS = {
    "pair": "Two noises: quantiles",
    "sum": "Sums of noises",
    "probability": "Probabilities, densities, z and intervals",
    "table": "Measured tables",
    "error": "The error in a reading",
    "several": "Several readings",
    "scale": "A learned scale",
    "df": "SDs with degrees of freedom",
    "cv": "Noise in proportion to the value",
}


def result(case):
    arguments = (result(each) if isinstance(each, dict) else each for each in case["args"])
    return getattr(udfs, case["call"])(*arguments)


def share_of_tolerance(case) -> float:
    got, expected = result(case), case["expect"]
    if got == expected:
        return 0.0
    if isinstance(got, str) or isinstance(expected, str) or not case["tol"]:
        return np.inf
    return float(np.abs(np.subtract(got, expected)).max() / case["tol"])


def main() -> None:
    shares = defaultdict(list)
    for case in load("any_noise"):
        shares[case["id"].split("-")[1]].append(share_of_tolerance(case))
    print("| Kind | Cases | Error allowed | Worst error |\n|---|---|---|---|")
    for kind, values in shares.items():
        allowed = 1e-8 if kind in ("scale", "probability") else 1e-10  # the loosest of its kind
        print(f"| {KINDS[kind]} | {len(values)} | {allowed:.0e} | {max(values) * allowed:.0e} |")


if __name__ == "__main__":
    main()
