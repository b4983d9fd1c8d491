"""Times kaiki beside its peers, in one run.

Each other module here has `cases()`, which yields `Case`s. Build a case's data just before yielding it, so that
only one is in memory at a time. `python benchmarks/run.py [MODULE [WORD]]` runs them.
"""

import math
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

_TURNS, _SECONDS_A_TURN = 2, 0.6
_CALLS_A_TURN = 3  # at least: the first calls pay for fresh memory, which would count against a peer that uses much


class Case(NamedTuple):
    name: str
    kaiki: Callable[[], object]
    peers: Mapping[str, Callable[[], object]]
    """Tools that do the same job. The ratio is taken to the fastest."""
    limits: Mapping[str, Callable[[], object]] = {}
    """Not rivals but floors, such as reading the data once."""


def best_seconds(*jobs: Callable[[], object]) -> list[float]:
    """Each job's fastest call. They take turns, so that a busy spell of the machine falls on all alike."""
    best = [math.inf] * len(jobs)
    for _ in range(_TURNS):
        for place, job in enumerate(jobs):
            calls, deadline = 0, time.perf_counter() + _SECONDS_A_TURN
            while (start := time.perf_counter()) < deadline or calls < _CALLS_A_TURN:
                job()
                calls += 1
                best[place] = min(best[place], time.perf_counter() - start)
    return best


def python(*arguments: object) -> Callable[[], object]:
    """A job that runs a whole new Python process."""
    return lambda: subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
