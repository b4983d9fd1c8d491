"""Prints the speed tables: `python benchmarks/run.py [MODULE [WORD]]` runs the cases whose name has WORD."""

import sys
from importlib import import_module
from pathlib import Path

from harness import best_seconds

NOT_SUITES = {"harness", "run"}


def duration(seconds):
    unit, size = next(
        pair for pair in (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9)) if seconds >= pair[1]
    )
    return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def main(only=None, word=""):
    suites = sorted({path.stem for path in Path(__file__).parent.glob("*.py")} - NOT_SUITES)
    for suite in [only] if only else suites:
        print(f"\n### {suite}\n\n| work | kaiki | fastest peer | ratio | others |\n|---|---|---|---|---|")
        for case in import_module(suite).cases():
            if word not in case.name:
                continue
            ours = best_seconds(case.kaiki)
            peers = sorted((best_seconds(job), name) for name, job in case.peers.items())
            limits = [(best_seconds(job), name) for name, job in case.limits.items()]
            fastest, *others = [f"{name} {duration(seconds)}" for seconds, name in peers + limits]
            ratio = (peers + limits)[0][0] / ours
            print(
                f"| {case.name} | {duration(ours)} | {fastest} | {ratio:.2f}× | {'; '.join(others)} |",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
