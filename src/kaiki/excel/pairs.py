"""Functions of paired values. A pair with a blank, text or a logical value on either side is left out."""

import math
from fractions import Fraction
from typing import Any

from kaiki.excel.arrays import predicted
from kaiki.excel.cells import ExcelError, cell_value, is_range, moments_of, read_range, read_typed
from kaiki.models.linear import residual_unit, to_user_units
from kaiki.models.pair_sums import PairSums
from kaiki.numeric.moments import Moments
from kaiki.numeric.solve import Solution, solve

_KNOWN, _ARRAYS = ("known_y", "known_x"), ("array1", "array2")


def slope(known_y: Any, known_x: Any) -> float:
    """SLOPE: of the least-squares line. As in Excel, y comes first."""
    return _coefficient(_line(known_y, known_x), 1)


def intercept(known_y: Any, known_x: Any) -> float:
    """INTERCEPT: the least-squares line's value at x = 0."""
    return _coefficient(_line(known_y, known_x), 0)


def steyx(known_y: Any, known_x: Any) -> float:
    """STEYX: the standard deviation of the residuals about the line."""
    line = _line(known_y, known_x, needed=3)
    return cell_value(math.sqrt(line.rss / (line.moments.count - 2)) * residual_unit(line.moments))


def forecast(x: Any, known_y: Any, known_x: Any) -> Any:
    """FORECAST or FORECAST.LINEAR: the line's value at x. For a range of x, a 2-D array."""
    if not is_range(x):
        point = read_range(read_typed(x, "x"), "x")
        return cell_value(predicted(_line(known_y, known_x), [point.flat()])[0])
    points = read_range(x, "x")
    values = predicted(_line(known_y, known_x), [points.flat()])
    return values.reshape(points.shape) if len(points.shape) == 2 else values[:, None]


def rsq(known_y: Any, known_x: Any) -> float:
    """RSQ: the square of the correlation coefficient."""
    return float(_correlation(known_y, known_x, _KNOWN) ** 2)


def correl(array1: Any, array2: Any) -> float:
    """CORREL or PEARSON: the correlation coefficient."""
    return float(_correlation(array1, array2, _ARRAYS))


def covariance_p(array1: Any, array2: Any) -> float:
    """COVARIANCE.P or COVAR: the covariance that divides by n."""
    pairs = _pairs(array1, array2, _ARRAYS, 1)
    return cell_value(pairs.comoment(1, 2) / pairs.count)


def covariance_s(array1: Any, array2: Any) -> float:
    """COVARIANCE.S: the covariance that divides by n − 1."""
    pairs = _pairs(array1, array2, _ARRAYS, 2)
    return cell_value(pairs.comoment(1, 2) / (pairs.count - 1))


def _pairs(first: Any, second: Any, names: tuple[str, str], needed: int) -> Moments:
    """The Moments of [1, second, first], so that y is last."""
    ranges = read_range(first, names[0]), read_range(second, names[1])
    sizes = [each.cells.values.size for each in ranges]
    if sizes[0] != sizes[1]:
        raise ExcelError("excel.unequal_sizes", code="#N/A", names=names, sizes=sizes)
    for each in ranges:
        each.pass_on_error()
    moments = moments_of([ranges[1].flat(), ranges[0].flat()])
    if moments.count < needed:
        raise ExcelError("excel.too_few_pairs", code="#DIV/0!", needed=needed, count=moments.count)
    return moments


def _line(known_y: Any, known_x: Any, needed: int = 2) -> Solution:
    line = solve(_pairs(known_y, known_x, _KNOWN, needed))
    if not line.variances[1]:
        raise ExcelError("excel.constant", code="#DIV/0!", name="known_x")
    return line


def _coefficient(line: Solution, place: int) -> float:
    return cell_value(to_user_units(line.moments, line.coefficients, line.variances).item(place))


def _correlation(first: Any, second: Any, names: tuple[str, str]) -> Fraction:
    sums = PairSums.of(_pairs(first, second, names, 2), 1, 2)
    if (r := sums.r) is None:
        raise ExcelError("excel.constant", code="#DIV/0!", name=names[0] if sums.sxx else names[1])
    return r
