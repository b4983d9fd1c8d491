"""Functions of one sample.

Ranges skip blanks, text and logical values. A logical value or a numeric string given directly counts.
"""

from fractions import Fraction
from functools import reduce
from typing import Any

from kaiki.excel.cells import ExcelError, cell_value, is_range, moments_of, read_range, read_typed
from kaiki.models.pair_sums import root
from kaiki.numeric.moments import Moments


def average(*values: Any) -> float:
    """AVERAGE: the mean."""
    return cell_value(_sample(values, 1).mean(1))


def devsq(*values: Any) -> float:
    """DEVSQ: the sum of squared deviations from the mean."""
    return cell_value(_sample(values, 1, "#NUM!").comoment(1, 1))


def var_p(*values: Any) -> float:
    """VAR.P or VARP: the variance that divides by n."""
    return cell_value(_variance(values, 0))


def var_s(*values: Any) -> float:
    """VAR.S or VAR: the variance that divides by n − 1."""
    return cell_value(_variance(values, 1))


def stdev_p(*values: Any) -> float:
    """STDEV.P or STDEVP: the standard deviation that divides by n."""
    return cell_value(root(_variance(values, 0)))


def stdev_s(*values: Any) -> float:
    """STDEV.S or STDEV: the standard deviation that divides by n − 1."""
    return cell_value(root(_variance(values, 1)))


def _variance(values: tuple[Any, ...], lost: int) -> Fraction:
    sample = _sample(values, lost + 1)
    return sample.comoment(1, 1) / (sample.count - lost)


def _sample(values: tuple[Any, ...], needed: int, code: str = "#DIV/0!") -> Moments:
    """`code` is the error for fewer than `needed` numbers."""
    ranges, typed = [], []
    for place, value in enumerate(values, 1):
        if is_range(value):
            ranges.append(read_range(value, f"number{place}"))
            ranges[-1].pass_on_error()
        else:
            typed.append(read_typed(value, f"number{place}"))
    if typed:
        ranges.append(read_range(typed, "number"))
    parts = [moments for each in ranges if (moments := moments_of([each.flat()])).count]
    if (count := sum(part.count for part in parts)) < needed:
        raise ExcelError("excel.too_few_numbers", code=code, needed=needed, count=count)
    return reduce(Moments.merge, parts)
