"""Kernels: Python functions that run interpreted on small work and are compiled when that pays.

Loading Numba takes longer than a small job. So each call says how long it would take interpreted, and a
kernel is compiled once the time spent, or about to be spent, passes the cost of loading it. A kernel may call
any plain function of kaiki by its bare name; those are compiled with it.
"""

import os
import threading
from collections.abc import Callable
from typing import Generic, ParamSpec, TypeVar

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")

_SECONDS_TO_LOAD_NUMBA = 0.4
_SECONDS_TO_LOAD_KERNEL = 0.03
_lock = threading.Lock()


class Kernel(Generic[P, R]):
    """Decorates a function. Call it as `function.pick(seconds)(arguments)`."""

    _allocates = True
    _numba_loaded = False
    _spent_by_all = 0.0

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        self._compiled: Callable[P, R] | None = None
        self._spent = 0.0

    @staticmethod
    def expect(seconds: float) -> None:
        """Says that many small calls are coming, which would take about `seconds` interpreted."""
        Kernel._spent_by_all += seconds if seconds > _SECONDS_TO_LOAD_NUMBA else 0

    def pick(self, seconds: float) -> Callable[P, R]:
        """The faster form for a job that would take about `seconds` interpreted."""
        if self._compiled is not None:
            return self._compiled
        if Kernel._numba_loaded:
            pays = self._spent + seconds > _SECONDS_TO_LOAD_KERNEL
        else:
            pays = Kernel._spent_by_all + seconds > _SECONDS_TO_LOAD_NUMBA
        if pays:
            return self.compiled
        # Counted by estimate and not by the clock, so that a program takes the same forms, and bits, on every run.
        self._spent += seconds
        Kernel._spent_by_all += seconds
        return self.interpreted

    @property
    def compiled(self) -> Callable[P, R]:
        with _lock:
            if self._compiled is None:
                from kaiki.numeric.compiler import compile_kernel

                self._compiled = compile_kernel(self.function, self._allocates)
                Kernel._numba_loaded = True
        return self._compiled

    def interpreted(self, *args: P.args, **kwargs: P.kwargs) -> R:
        with np.errstate(all="ignore"):  # as compiled code does, give inf and NaN in silence
            return self.function(*args, **kwargs)


class InPlaceKernel(Kernel[P, R]):
    """A kernel that makes and returns no arrays. It compiles without reference counts, which can triple its time."""

    _allocates = False


def _renew_lock() -> None:
    global _lock
    _lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)
