"""Times kaiki beside its peers, in one run.

Each other module here has `cases()`, which yields `Case`s. Build a case's data just before yielding it, so that
only one is in memory at a time. `python benchmarks/run.py [MODULE [WORD]]` runs them.
"""

import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple


class Case(NamedTuple):
    name: str
    kaiki: Callable[[], object]
    peers: Mapping[str, Callable[[], object]]
    """Tools that do the same job. The ratio is taken to the fastest."""
    limits: Mapping[str, Callable[[], object]] = {}
    """Not rivals but floors, such as reading the data once."""


def best_seconds(job: Callable[[], object], budget: float = 1.0) -> float:
    """The fastest call within `budget` seconds, after calls for half as long that load and compile."""
    for allowed in (budget / 2, budget):
        times = []
        deadline = time.perf_counter() + allowed
        while not times or time.perf_counter() < deadline:
            start = time.perf_counter()
            job()
            times.append(time.perf_counter() - start)
    return min(times)


def python(*arguments: object) -> Callable[[], object]:
    """A job that runs a whole new Python process."""
    return lambda: subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
