"""A column of numbers as it came: never copied, and with what float64 alone would lose."""

import math
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kaiki.numeric.block import KINDS
from kaiki.numeric.decimals import decimal_remainders
from kaiki.numeric.lanes import Floats


class Numbers(NamedTuple):
    values: NDArray[Any]
    """1-D, of any real type and stride. NaN is a missing value."""
    low: Floats | None = None
    """What must be added to `values` to give the true numbers, where the source knows it."""
    typed: bool = False
    """The values were read from decimals, and mean those decimals. Without `low`, it is recovered."""
    precision: float | None = None
    """The relative rounding that the values have been through. By default, that of their type."""

    def floats(self) -> Floats:
        """The nearest float64 values, without a copy where they already are."""
        return np.asarray(self.values, np.float64)

    def exact(self) -> tuple[Floats, Floats | None]:
        """The nearest float64 values and their remainders, or None where there are none."""
        high, values = self.floats(), self.values
        if self.low is not None:
            return high, self.low
        if values.dtype.kind in "iu":
            if values.itemsize < 8 or not len(high) or max(-high.min(), high.max()) < 2.0**53:
                return high, None
            tail = values & values.dtype.type(2047)
            return high, ((values - tail).astype(np.float64) - high) + tail
        if values.itemsize > 8:
            with np.errstate(invalid="ignore"):
                return high, np.nan_to_num((values - high).astype(np.float64), posinf=0.0, neginf=0.0)
        return high, decimal_remainders(high) if self.typed else None

    def is_plain(self) -> bool:
        """Whether kernels can read the values where they are. They round integers of over 53 bits."""
        values = self.values
        native = values.dtype in KINDS and values.strides[0] > 0 and values.flags.aligned
        return native and self.low is None and not self.typed

    def rounding(self) -> float:
        if self.precision is not None:
            return self.precision
        return _ROUNDING.get(self.values.dtype.char, 0.0)

    def take(self, rows: Any) -> "Numbers":
        """The rows picked by a slice, a mask or positions."""
        return Numbers(self.values[rows], None if self.low is None else self.low[rows], self.typed, self.precision)


def finite(value: object) -> float:
    """An argument as a float, or NaN, which fails every comparison, if it is not a finite number."""
    try:
        number = float(value) if type(value) is float or isinstance(value, Real) else math.nan
    except OverflowError:
        return math.nan
    return number if math.isfinite(number) else math.nan


_ROUNDING = {code: float(np.finfo(code).eps) / 2 for code in "efdg"}
