"""Kernel code that solves the normal equations in double-double, by sweeping one column at a time.

It runs on one matrix (2-D arrays) or on several side by side (3-D), so it chooses with `where` and never with `if`.
"""

from typing import TypeAlias

import numpy as np

from kaiki.numeric.basis import packed
from kaiki.numeric.double_double import Pair, add, add_product, multiply, negate, read, reciprocal, write
from kaiki.numeric.kernel import InPlaceKernel
from kaiki.numeric.lanes import Floats, Integers, Lanes, each, get, put, span, sqrt, where
from kaiki.numeric.moments import shear

# The lines of the results. Each has an entry a column; the last column is the response.
# For it, COEFFICIENT holds the residual sum of squares, and VARIANCE the regression's.
COEFFICIENT, VARIANCE, BOUND, EXPLAINED = range(4)
_NORM, _NOISE, _ORIGIN, _PIVOT_HIGH, _PIVOT_LOW, _PLAIN_NORM = range(4, 10)
LINES = 10
_PIVOT_MARGIN = 100.0  # a pivot must be known to some digits, not merely differ from 0

# steps: see Basis.  rounding: each variable's, then each column's.  Whether there is an intercept.  Moments.error.
Problem: TypeAlias = tuple[Integers, Floats, Floats, bool, float]


@InPlaceKernel
def solve_one(sums: Floats, origins: Floats, problem: Problem, work: Floats, results: Floats) -> None:
    """Leaves in `work` the highs and lows of the swept matrix about the origins, then about zero."""
    size = len(problem[2])
    for row in range(size):
        line = sums[packed(row, 0) :]
        for column in each(row + 1):
            work[0, row, column], work[1, row, column] = line[column, 0], line[column, 1]
    for variable in each(len(origins)):
        results[_ORIGIN, variable] = origins[variable]
    _regress((work[0], work[1]), (work[2], work[3]), results, problem)


@InPlaceKernel
def solve_many(sums: Floats, origins: Floats, problem: Problem, work: Floats, results: Floats, solved: Floats) -> None:
    """Writes each group's COEFFICIENT and VARIANCE lines to `solved`."""
    size, width = len(problem[2]), work.shape[3]
    swept, plain = (work[0], work[1]), (work[2], work[3])
    for start in range(0, len(sums), width):
        some, their_origins, theirs = sums[start : start + width], origins[start:], solved[start:]
        for lane in each(len(some)):
            for row in range(size):
                for column in range(row + 1):
                    place = np.uint64(packed(row, column))
                    work[0, row, column, lane], work[1, row, column, lane] = (
                        some[lane, place, 0],
                        some[lane, place, 1],
                    )
            for variable in range(origins.shape[1]):
                results[_ORIGIN, variable, lane] = their_origins[lane, variable]
        _regress(swept, plain, results, problem)
        for lane in each(len(some)):
            for column in range(size):
                theirs[lane, COEFFICIENT, column] = results[COEFFICIENT, column, lane]
                theirs[lane, VARIANCE, column] = results[VARIANCE, column, lane]


def _regress(swept: Pair, plain: Pair, results: Floats, problem: Problem) -> None:
    """Regresses the last column on the others. A redundant column's variance is left as 0."""
    steps, _, _, intercept, error = problem
    response = len(swept[0]) - 1
    _measure_columns(swept, results, problem)
    for column in range(response):
        size, noise = _reach(swept, results, column)
        squares = get(swept[0], column, column) * (1.0 if intercept or column > 0 else 0.0)
        usable = _stands_out(squares, size, noise, error * _PIVOT_MARGIN)
        _sweep(swept, results, column, usable, error * size * get(results, _NORM, response))
    size, noise = _reach(swept, results, response)
    imperfect = _stands_out(get(swept[0], response, response), size, noise, error)
    regression = size * 0.0
    for column in range(1, response):
        regression = regression + get(results, EXPLAINED, column)
    put(results, COEFFICIENT, response, where(imperfect, get(swept[0], response, response), 0.0))
    put(
        results,
        VARIANCE,
        response,
        where(imperfect | _stands_out(regression, size, noise, error), regression, 0.0),
    )
    _bound_errors(swept, plain, results, error * size)
    _restore_origins(plain, results, steps)
    _read_coefficients(swept, plain, results, where(imperfect, 0.0, noise))


def _measure_columns(matrix: Pair, results: Floats, problem: Problem) -> None:
    """Each column's length, and how far the rounding of the inputs may have moved it."""
    steps, variable_rounding, column_rounding, _, _ = problem
    for column in range(len(column_rounding)):
        norm = sqrt(abs(get(matrix[0], column, column)))
        put(results, _NORM, column, norm)
        put(results, _PLAIN_NORM, column, norm)
        put(results, _NOISE, column, norm * column_rounding[column])
    for index in range(len(steps) - 1, -1, -1):
        lower, higher, variable = steps[index, 0], steps[index, 1], steps[index, 2]
        origin = abs(get(results, _ORIGIN, variable))
        _increase(results, _NOISE, higher, origin * variable_rounding[variable] * get(results, _NORM, lower))
        _increase(results, _PLAIN_NORM, higher, origin * get(results, _PLAIN_NORM, lower))


def _increase(results: Floats, line: int, column: int, by: Lanes) -> None:
    put(results, line, column, get(results, line, column) + by)


def _reach(matrix: Pair, results: Floats, column: int) -> tuple[Lanes, Lanes]:
    """The lengths, and the noise, of all that cancels when a column is regressed on those before it."""
    size, noise = get(results, _NORM, column), get(results, _NOISE, column)
    for earlier in range(column):
        share = abs(get(matrix[0], column, earlier))
        size = size + share * get(results, _NORM, earlier)
        noise = noise + share * get(results, _NOISE, earlier)
    return size, noise


def _stands_out(squares: Lanes, size: Lanes, noise: Lanes, error: float) -> Lanes:
    """Whether a sum of squares exceeds what rounding alone could leave. This alone decides rank and perfect fits."""
    return squares > error * size * size + noise * noise


def _sweep(matrix: Pair, results: Floats, pivot: int, usable: Lanes, negligible: Lanes) -> None:
    """Brings a column into the regression. The lower triangle then holds −inverse, coefficients and residual sums."""
    size = len(matrix[0])
    inverse = reciprocal(read(matrix, pivot, pivot))
    inverse = where(usable, inverse[0], 0.0), where(usable, inverse[1], 0.0)
    for other in range(size):
        entry = read(matrix, max(pivot, other), min(pivot, other))
        put(results, _PIVOT_HIGH, other, entry[0])
        put(results, _PIVOT_LOW, other, entry[1])
    for row in range(size):
        if row != pivot:
            factor = multiply((get(results, _PIVOT_HIGH, row), get(results, _PIVOT_LOW, row)), inverse)
            minus = negate(factor)
            for column in each(row + 1):
                above = get(results, _PIVOT_HIGH, column), get(results, _PIVOT_LOW, column)
                write(matrix, row, column, add_product(read(matrix, row, column), minus, above))
            write(matrix, max(pivot, row), min(pivot, row), factor)
    write(matrix, pivot, pivot, negate(inverse))
    shared = get(results, _PIVOT_HIGH, size - 1)
    put(
        results,
        EXPLAINED,
        pivot,
        where(abs(shared) > negligible, shared * get(matrix[0], size - 1, pivot), 0.0),
    )


def _bound_errors(swept: Pair, plain: Pair, results: Floats, error: Lanes) -> None:
    """How far the errors in the sums may have moved each coefficient. Also mirrors the triangle into `plain`."""
    size = len(swept[0])
    for row in range(size):
        for column in span(0, row + 1):
            write(plain, row, column, read(swept, row, column))
            write(plain, column, row, read(swept, row, column))
    for row in range(size - 1):
        bound = error * 0.0
        for column in range(size - 1):
            bound = bound + abs(get(plain[0], row, column)) * get(results, _NORM, column)
        put(results, BOUND, row, bound * error)


def _restore_origins(plain: Pair, results: Floats, steps: Integers) -> None:
    response = len(plain[0]) - 1
    for index in range(len(steps)):
        lower, higher, origin = steps[index, 0], steps[index, 1], get(results, _ORIGIN, steps[index, 2])
        if higher == response:
            intercept = add(read(plain, response, 0), (origin, origin * 0.0))
            write(plain, response, 0, intercept)
            write(plain, 0, response, intercept)
        else:
            shear(plain, lower, higher, (-origin, origin * 0.0))
            _increase(results, BOUND, lower, abs(origin) * get(results, BOUND, higher))


def _read_coefficients(swept: Pair, plain: Pair, results: Floats, noise: Lanes) -> None:
    """A coefficient is 0 below its error bound or, in a perfect fit, if it only follows the inputs' rounding."""
    response = len(plain[0]) - 1
    for column in range(response):
        value, variance = get(plain[0], response, column), 0.0 - get(plain[0], column, column)
        above_noise = (abs(value) > sqrt(variance) * noise) | (
            abs(value) * get(results, _PLAIN_NORM, column) > 16 * noise
        )
        put(
            results,
            COEFFICIENT,
            column,
            where(above_noise & (abs(value) > get(results, BOUND, column)), value, 0.0),
        )
        put(results, VARIANCE, column, where(get(swept[0], column, column) == 0.0, 0.0, variance))
