"""Prints the speed tables, and then the studies of accuracy and memory.

python benchmarks/run.py                     everything
python benchmarks/run.py core                one suite of speed cases
python benchmarks/run.py core 2e6            its cases whose names hold a word
python benchmarks/run.py --chart speed.svg   also draws every ratio
"""

import argparse
import compileall
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from harness import best_seconds

import kaiki

HERE = Path(__file__).parent
SUITES = sorted({path.stem for path in HERE.glob("*.py")} - {"harness", "run"})


def duration(seconds):
    unit, size = next(pair for pair in (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 0)) if seconds >= pair[1])
    return f"{float(f'{seconds / (size or 1e-9):.3g}'):g} {unit}"


def time_suite(suite, word):
    """Prints a suite's table, and yields the name and the ratio of each case that has a peer."""
    print(f"\n### {suite}\n\n| work | kaiki | fastest peer | ratio | beside them |\n|---|---|---|---|---|")
    for case in import_module(suite).cases():
        if word in case.name:
            ours, *theirs = best_seconds(case.kaiki, *case.peers.values(), *case.limits.values())
            peers, limits = sorted(zip(theirs, case.peers)), list(zip(theirs[len(case.peers) :], case.limits))
            times = [f"{name} {duration(seconds)}" for seconds, name in peers + limits]
            fastest = f"{times.pop(0)} | {peers[0][0] / ours:.3g}×" if peers else " | "
            print(f"| {case.name} | {duration(ours)} | {fastest} | {'; '.join(times)} |", flush=True)
            if peers:
                yield f"{suite}: {case.name}", peers[0][0] / ours


def draw(ratios, path):
    from matplotlib.figure import Figure

    names = sorted(ratios, key=ratios.get)
    figure = Figure(figsize=(8, 0.15 * len(names) + 1), layout="constrained")
    axes = figure.subplots()
    colours = ["#0072b2" if ratios[name] >= 1 else "#d55e00" for name in names]
    axes.barh(names, [ratios[name] - 1 for name in names], left=1, color=colours)
    axes.set(xscale="log", xlabel="the fastest peer's time ÷ kaiki's", ylim=(-1, len(names)))
    axes.set_xticks(ticks := [0.01, 0.1, 0.5, 1, 2, 5, 10, 50], [f"{tick}×" for tick in ticks])
    axes.tick_params(labelsize=7)
    axes.grid(axis="x", alpha=0.3)
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", nargs="?", choices=[*SUITES, "speed"], help="'speed' is every suite, and no study")
    parser.add_argument("word", nargs="?", default="")
    parser.add_argument("--chart")
    asked = parser.parse_args()
    compileall.compile_dir(Path(kaiki.__file__).parent, quiet=1)  # as installing does
    suites = [asked.suite] if asked.suite in SUITES else SUITES
    ratios = {name: ratio for suite in suites for name, ratio in time_suite(suite, asked.word)}
    if asked.chart:
        draw(ratios, asked.chart)
    for study in [] if asked.suite else sorted(HERE.glob("studies/*.py")):
        print(f"\n### {study.stem}\n", flush=True)
        subprocess.run([sys.executable, study])


if __name__ == "__main__":
    main()
