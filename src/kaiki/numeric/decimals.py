"""Recovers the decimal that was typed from the float64 that it was read into.

Two decimals of at most 15 significant digits never share a float64, so the float names its decimal. A float
that no such decimal gives was written by a program, and means itself.
"""

from fractions import Fraction
from functools import cache

import numpy as np

from kaiki.numeric.double_double import from_fraction, two_product
from kaiki.numeric.kernel import Kernel
from kaiki.numeric.lanes import Floats, Integers, each, where

_ROUNDER = 1.5 * 2.0**52
_FAR = 900  # beyond 2**±900, a remainder would overflow or underflow on the way


def decimal_remainders(values: Floats) -> Floats:
    """decimal − value, for each value."""
    values = np.ascontiguousarray(values)
    remainders = np.empty(len(values))
    return _remainders.pick(len(values) * 4e-8)(values, values.view(np.int64), _powers(), remainders)


@cache
def _powers() -> Floats:
    """For each binary exponent, the power of ten that leaves at most 15 digits before the point."""
    exponents = np.arange(-_FAR, _FAR + 1)
    places = 14 - np.floor(exponents * np.log10(2)).astype(int)
    tens = np.array([from_fraction(Fraction(10) ** k) for k in range(places.min() - 1, places.max() + 1)])
    powers = np.full((4, 2048), np.nan)
    powers[:, exponents + 1023] = np.hstack([tens[places - places.min() + 1], tens[places - places.min()]]).T
    return powers


@Kernel
def _remainders(values: Floats, bits: Integers, powers: Floats, remainders: Floats) -> Floats:
    for row in each(len(values)):
        value = values[row]
        exponent = (bits[row] >> 52) & 2047
        fits = abs(value) * powers[0, exponent] < 1e15
        power = where(fits, powers[0, exponent], powers[2, exponent])
        power_low = where(fits, powers[1, exponent], powers[3, exponent])
        scaled, error = two_product(value, power)
        digits = (scaled + _ROUNDER) - _ROUNDER
        remainder = ((digits - scaled) - (error + value * power_low)) / power
        remainders[row] = where(value + remainder == value, remainder, 0.0)
    return remainders
