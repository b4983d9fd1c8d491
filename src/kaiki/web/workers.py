"""Runs each fit in a process of its own, because only a process can be stopped in the middle of one."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from kaiki.errors import FitError

T = TypeVar("T")

_KEPT = 2  # one for a slow fit, and one for the next
_GRACE_SECONDS = 2.0  # a fit that nobody waits for may finish within this, which saves a warm worker
_POLL_SECONDS = 0.05


class Workers:
    """A job never waits for another: if no worker is idle, a new one starts."""

    def __init__(self, seconds: float, warm_up: Callable[[], None]) -> None:
        self.seconds, self._warm_up = seconds, warm_up
        self._lock = threading.RLock()
        self._all: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._is_warming = self._is_closed = False

    def start(self) -> None:
        """A cold worker serves until a warm one is ready."""
        self._release(self._new())
        self._replenish()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for worker in list(self._all):
                self._retire(worker)

    @property
    def is_warm(self) -> bool:
        with self._lock:
            return sum(worker.is_warm for worker in self._all) >= _KEPT

    def run(self, job: Callable[[], T], abandoned: threading.Event) -> T:
        """Raises FitError if the job outlasts its time, or if its process dies."""
        with self._lock:
            worker = self._idle.pop() if self._idle else self._new()
        start = time.monotonic()

        def is_over() -> bool:
            return time.monotonic() - start > (
                min(_GRACE_SECONDS, self.seconds) if abandoned.is_set() else self.seconds
            )

        try:
            outcome = worker.do(job, is_over)
        except (EOFError, OSError) as error:
            self._retire(worker)
            self._replenish()
            if isinstance(error, TimeoutError):
                raise FitError("web.too_slow", seconds=self.seconds) from None
            raise FitError("web.failed") from None
        self._release(worker)
        return outcome

    def _new(self) -> "_Worker":
        with self._lock:
            if self._is_closed:
                raise FitError("web.no_server")
            self._all.add(worker := _Worker())
            return worker

    def _release(self, worker: "_Worker") -> None:
        with self._lock:
            self._idle = sorted([*self._idle, worker], key=lambda idle: idle.is_warm)
            while len(self._idle) > _KEPT:
                self._retire(self._idle.pop(0))

    def _retire(self, worker: "_Worker") -> None:
        with self._lock:
            self._all.discard(worker)
            worker.stop()

    def _replenish(self) -> None:
        with self._lock:
            if not self._is_warming:
                self._is_warming = True
                threading.Thread(target=self._warm, daemon=True).start()

    def _warm(self) -> None:
        """One at a time, so that the second finds in the cache what the first has compiled."""
        with suppress(EOFError, OSError, FitError):
            while not self.is_warm:
                worker = self._new()
                worker.do(self._warm_up, lambda: False)
                worker.is_warm = True
                self._release(worker)
        self._is_warming = False


class _Worker:
    is_warm = False

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")  # Polars hangs after a fork
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()

    def do(self, job: Callable[[], T], is_over: Callable[[], bool]) -> T:
        self._pipe.send(job)
        while not self._pipe.poll(_POLL_SECONDS):
            if is_over():
                raise TimeoutError
        return self._pipe.recv()

    def stop(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server, which stops its workers
    threading.Thread(target=_end_with_server, daemon=True).start()
    with suppress(EOFError, ConnectionError, MemoryError):
        while True:
            pipe.send(pipe.recv()())


def _end_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)
