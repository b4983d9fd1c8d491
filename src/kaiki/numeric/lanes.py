"""The primitives that kernels are written in, as they run interpreted. `compiler` gives each a compiled twin.

A "lanes" value is several floats handled as one. Compiled, it is a vector register of `WIDTH` floats;
interpreted, it is a NumPy array as long as the work allows. It has + - * / abs and comparisons (combine these
with & and |), and mixes with plain floats. So one function serves floats, arrays and registers alike.
"""

import ctypes
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Lanes: TypeAlias = Any

WIDTH = 8
_SPLITTER = 2.0**27 + 1


def each(length: int) -> Any:
    """The positions of a loop whose turns are independent: one at a time compiled, all at once interpreted."""
    return (slice(0, length),)


def span(start: int, stop: int) -> Any:
    """As `each`, from `start`."""
    return (slice(start, stop),)


def step(length: int) -> int:
    """How many of `length` values one `load` takes. `length` must be a multiple of `WIDTH`."""
    return length


def has_many_registers() -> bool:
    """Whether the processor holds 32 lanes values at once, as with AVX-512, and not 8, as with AVX2 or NEON."""
    return True


def load(array: Floats, start: int, count: int) -> Lanes:
    """`count` (which is `step(...)`) neighbours from a contiguous 1-D array. Bounds are not checked."""
    return array[start : start + count]


def load_apart(array: Floats, start: int, count: int) -> Lanes:
    """As `load`, from an array of any stride."""
    return array[start : start + count]


def store(array: Floats, start: int, count: int, value: Lanes) -> None:
    array[start : start + count] = value


def spread(value: float) -> Lanes:
    """`value` in every lane: the start of a running sum."""
    return np.float64(value)


def get(matrix: Floats, row: int, column: int) -> Lanes:
    """A float from a 2-D array, or the lanes along the last axis of a 3-D one (`WIDTH` long, if compiled)."""
    return matrix[row, column].copy()


def put(matrix: Floats, row: int, column: int, value: Lanes) -> None:
    matrix[row, column] = value


def view(address: int, length: int, stride: int, kind: Any) -> Any:
    """Numbers of a NumPy type, `stride` bytes apart, so that one compiled kernel serves any columns in any layout."""
    memory = (ctypes.c_char * int((length - 1) * stride + kind().itemsize)).from_address(int(address))
    return np.ndarray(length, kind, memoryview(memory), strides=(stride,))


def prefetch(address: int) -> None:
    """Hints that the memory at an address is needed soon."""


def fma(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    """a·b + c with the product unrounded. Emulated by Dekker's split, which overflows above 1e300."""
    a_big, b_big = a * _SPLITTER, b * _SPLITTER
    a_high, b_high = a_big - (a_big - a), b_big - (b_big - b)
    a_low, b_low = a - a_high, b - b_high
    product = a * b
    product_error = ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low
    rounded = product + c
    part = rounded - product
    return rounded + (((product - (rounded - part)) + (c - part)) + product_error)


def sqrt(a: Lanes) -> Lanes:
    return np.sqrt(a)


def where(condition: Lanes, a: Lanes, b: Lanes) -> Lanes:
    chosen: Any = np.where(condition, a, b)
    return chosen[()]


def total(a: Lanes) -> float:
    """The sum of the lanes."""
    return a.sum()


def least(a: Lanes) -> float:
    return a.min()


def greatest(a: Lanes) -> float:
    return a.max()
