"""Run the benchmarks and print Markdown tables: python -m benchmarks [NAME ...]."""

import compileall
import importlib
import pkgutil
import sys
from pathlib import Path

import benchmarks
import pivot_predict
from benchmarks.harness import Comparison


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def row(result: Comparison) -> str:
    ratio = result.peer_seconds / result.seconds
    goal = (
        f"{result.goal:.3g}× {'met' if ratio >= result.goal else 'MISSED'}" if result.goal else ""
    )
    work = f"{result.work} ({result.remark})" if result.remark else result.work
    times = duration(result.seconds), result.peer, duration(result.peer_seconds)
    return f"| {' | '.join((work, *times, f'{ratio:,.{2 if ratio < 10 else 0}f}×', goal))} |"


def main(names: list[str]) -> None:
    # As pip does on installing: a checkout may have no bytecode, while the peers have theirs.
    compileall.compile_dir(Path(pivot_predict.__file__).parent, quiet=1)
    found = [each.name for each in pkgutil.iter_modules(benchmarks.__path__) if each.name[0] != "_"]
    for name in names or found:
        module = importlib.import_module(f"benchmarks.{name}")
        if hasattr(module, "measure"):
            print(
                f"\n### {name}\n\n| Work | Time | Peer | Its time | Speed | Goal |\n{'|---' * 6}|"
            )
            for result in module.measure():
                print(row(result), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
