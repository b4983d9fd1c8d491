"""Recovers the decimal that was typed from the float64 that it was read into.

Two decimals of at most 15 significant digits never share a float64, so the float names its decimal. A float
that no such decimal gives was written by a program, and means itself.
"""

import math
from fractions import Fraction
from functools import cache

import numpy as np

from kaiki.numeric.double_double import from_fraction, two_product
from kaiki.numeric.kernel import InPlaceKernel
from kaiki.numeric.lanes import (
    WIDTH,
    Floats,
    Integers,
    Lanes,
    each,
    greatest,
    load,
    spread,
    step,
    store,
    total,
    where,
)

_ROUNDER = 1.5 * 2.0**52
_FAR = 900  # beyond 2**±900, a remainder would overflow or underflow on the way
_RUN = 512


def decimal_remainders(values: Floats) -> Floats:
    """decimal − value, for each value."""
    values = np.ascontiguousarray(values)
    remainders = np.empty(len(values))
    _remainders.pick(len(values) * 4e-8)(values, values.view(np.int64), _powers(), remainders)
    return remainders


@cache
def _powers() -> Floats:
    """For each binary exponent, (high, low) of the two powers of ten that may leave 15 digits before the point."""
    exponents = np.arange(-_FAR, _FAR + 1)
    places = 14 - np.floor(exponents * np.log10(2)).astype(int)
    tens = np.array([from_fraction(Fraction(10) ** k) for k in range(places.min() - 1, places.max() + 1)])
    powers = np.full((4, 2048), np.nan)
    powers[:, exponents + 1023] = np.hstack([tens[places - places.min() + 1], tens[places - places.min()]]).T
    return powers


@InPlaceKernel
def _remainders(values: Floats, bits: Integers, powers: Floats, remainders: Floats) -> None:
    run = max(_RUN, step(16 * _RUN))
    for start in range(0, len(values), run):
        some, their_bits, theirs = values[start : start + run], bits[start:], remainders[start:]
        if len(some) % WIDTH or not _one_power_serves(some, powers, theirs):
            for row in each(len(some)):
                value, exponent = some[row], (their_bits[row] >> 52) & 2047
                fits = abs(value) * powers[0, exponent] < 1e15
                power = where(fits, powers[0, exponent], powers[2, exponent])
                remainder = _remainder(value, power, where(fits, powers[1, exponent], powers[3, exponent]))
                theirs[row] = where(value + remainder == value, remainder, 0.0)


def _one_power_serves(values: Floats, powers: Floats, remainders: Floats) -> bool:
    """Neighbours mostly have few decimals, so that the power of the largest does for all, with no look-up."""
    width, largest, failures = step(len(values)), spread(0.0), spread(0.0)
    for row in range(0, len(values), width):
        size = abs(load(values, row, width))
        largest = where(size > largest, size, largest)
    exponent = math.frexp(greatest(largest))[1] + 1022
    if exponent < 0 or greatest(largest) == np.inf:
        return False
    for row in range(0, len(values), width):
        value = load(values, row, width)
        remainder = _remainder(value, powers[2, exponent], powers[3, exponent])
        found = value + remainder == value
        store(remainders, row, width, where(found, remainder, 0.0))
        failures = failures + where(found | (value != value), 0.0, 1.0)
    return total(failures) == 0


def _remainder(value: Lanes, power: Lanes, power_low: Lanes) -> Lanes:
    """The way from the value to the nearest multiple of 1/power."""
    scaled, error = two_product(value, power)
    digits = (scaled + _ROUNDER) - _ROUNDER
    return ((digits - scaled) - (error + value * power_low)) * (1.0 / power)
