"""Arithmetic on pairs (high, low) whose sum holds about 106 bits. It works on floats, arrays and lanes."""

from fractions import Fraction
from typing import TypeAlias

from kaiki.numeric.lanes import Lanes, fma, get, put

Pair: TypeAlias = tuple[Lanes, Lanes]


def two_sum(a: Lanes, b: Lanes) -> Pair:
    """a + b, exactly."""
    high = a + b
    part = high - a
    return high, (a - (high - part)) + (b - part)


def two_product(a: Lanes, b: Lanes) -> Pair:
    """a·b, exactly."""
    high = a * b
    return high, fma(a, b, -high)


def normalize(high: Lanes, low: Lanes) -> Pair:
    """The same sum with `high` its nearest float. Needs |high| ≥ |low|."""
    rounded = high + low
    return rounded, low - (rounded - high)


def add(a: Pair, b: Pair) -> Pair:
    """Accurate relative to |a| + |b|, which is all that the error bounds assume."""
    high, low = two_sum(a[0], b[0])
    return normalize(high, low + (a[1] + b[1]))


def negate(a: Pair) -> Pair:
    return -a[0], -a[1]


def multiply(a: Pair, b: Pair) -> Pair:
    high, low = two_product(a[0], b[0])
    return normalize(high, low + (a[0] * b[1] + a[1] * b[0]))


def add_product(total: Pair, a: Pair, b: Pair) -> Pair:
    """total + a·b."""
    high, low = two_product(a[0], b[0])
    return add(total, (high, low + (a[0] * b[1] + a[1] * b[0])))


def reciprocal(a: Pair) -> Pair:
    first = 1.0 / a[0]
    return normalize(first, (fma(-first, a[0], 1.0) - first * a[1]) * first)


def divide(a: Pair, b: Pair) -> Pair:
    return multiply(a, reciprocal(b))


def read(matrix: Pair, row: int, column: int) -> Pair:
    """An entry of a matrix that is kept as its highs and its lows."""
    return get(matrix[0], row, column), get(matrix[1], row, column)


def write(matrix: Pair, row: int, column: int, value: Pair) -> None:
    put(matrix[0], row, column, value[0])
    put(matrix[1], row, column, value[1])


def to_fraction(a: Pair) -> Fraction:
    return Fraction(float(a[0])) + Fraction(float(a[1]))


def from_fraction(value: Fraction) -> Pair:
    high = float(value)
    return high, float(value - Fraction(high))
