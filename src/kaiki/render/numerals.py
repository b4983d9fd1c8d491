"""How a number is written, in every format. This is the only place where one is rounded."""

import math
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

from kaiki.report.document import Number, is_short_fraction

_DIGITS = 7
_SPARE_DIGITS = 4  # a decimal that ends within these is shown whole


def is_number(value: Any) -> bool:
    """Whether `numeral` can write it. None and NaN are undefined, and no numbers."""
    if isinstance(value, Number):
        value = value.value
    return isinstance(value, Real) and not isinstance(value, bool) and value == value


def numeral(value: Any) -> str:
    """The number in ASCII, such as 12,345 or -1/7 or 9.6 or 1.25e-08."""
    if isinstance(value, Number):
        return _styled(value)
    if isinstance(value, Integral):
        return f"{int(value):,}" if abs(int(value)) >= 10_000 else str(value)
    if isinstance(value, Fraction) and is_short_fraction(value):
        return str(value)
    return _decimal(value, _DIGITS)


def _styled(number: Number) -> str:
    value, digits, style = number
    assert value is not None
    if style == "percent":
        return _decimal(value * 100, digits) + "%"
    if style == "p":
        return "<1e-300" if value < 1e-300 else _decimal(value, min(digits, 4))
    return _decimal(value, digits)


def _decimal(value: Any, digits: int) -> str:
    """Trailing zeros are dropped only from an exact value, so that 1.000000 is never mistaken for 1."""
    if isinstance(value, Fraction):
        exact = Decimal(value.numerator) / value.denominator
    elif math.isinf(value):
        return "inf" if value > 0 else "-inf"
    else:
        exact = Decimal(float(value))
    if not exact:
        return "0"
    shown = Decimal(f"{exact:.{max(digits, 15) - 1}e}").normalize()
    if len(shown.as_tuple().digits) > (max(digits, _DIGITS + _SPARE_DIGITS) if digits >= _DIGITS else digits):
        whole_digits = exact.adjusted() + 1
        kept = max(digits, whole_digits) if whole_digits <= digits + _SPARE_DIGITS else digits
        shown = Decimal(f"{exact:.{kept - 1}e}")
    if -4 <= shown.adjusted() < max(digits, _DIGITS) + _SPARE_DIGITS:
        return f"{shown:f}"
    mantissa, exponent = f"{shown:e}".split("e")
    return f"{mantissa}e{int(exponent):+03}"
