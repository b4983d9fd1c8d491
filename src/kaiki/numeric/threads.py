"""One pool of threads for work that releases the interpreter lock."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

T = TypeVar("T")
R = TypeVar("R")


def thread_count() -> int:
    """`KAIKI_THREADS`, or else the processors that this process may use."""
    setting = os.environ.get("KAIKI_THREADS", "")
    if setting.isdecimal() and int(setting):
        return int(setting)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_threads(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """The results in order. Cut `items` by the data alone, so that the thread count can't change an answer."""
    helpers = min(thread_count(), len(items)) - 1 if len(items) > 1 else 0
    if not helpers:
        return [function(item) for item in items]
    pending = list(enumerate(items))[::-1]
    results: dict[int, R] = {}
    errors: dict[int, Exception] = {}

    def work() -> None:
        while not errors:
            try:
                position, item = pending.pop()
            except IndexError:
                return
            try:
                results[position] = function(item)
            except Exception as error:
                errors[position] = error

    # The caller works too, so a nested call never waits for a thread that is waiting for it.
    futures = [_pool(os.getpid(), thread_count()).submit(work) for _ in range(helpers)]
    try:
        work()
    finally:
        pending.clear()
        for future in futures:
            if not future.cancel():
                future.result()
    if errors:
        raise errors[min(errors)]
    return [results[position] for position in range(len(items))]


def cut(size: int, tasks: int) -> list[range]:
    """Equal runs of rows, a power of two of them, at most `tasks`."""
    length = -(-size >> (max(tasks, 1).bit_length() - 1))
    length += -length % 256
    return [range(start, min(start + length, size)) for start in range(0, size, length or 1)]


def in_waves(run: Callable[[range], R], parts: Sequence[range], bytes_each: int) -> Iterator[R]:
    """Each part's result in order, with few enough at a time to bound the memory."""
    wave = max(thread_count(), (1 << 24) // bytes_each)
    for first in range(0, len(parts), wave):
        yield from map_threads(run, parts[first : first + wave])


@cache
def _pool(process: int, size: int) -> "ThreadPoolExecutor":
    """Keyed by process, because threads don't survive a fork."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(size, "kaiki")
