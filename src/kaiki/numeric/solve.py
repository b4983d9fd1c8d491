"""The least-squares solution that Moments hold: the last column regressed on the others."""

from typing import NamedTuple

import numpy as np

from kaiki.numeric.lanes import WIDTH, Floats
from kaiki.numeric.moments import Moments
from kaiki.numeric.sweep import COEFFICIENT, EXPLAINED, LINES, VARIANCE, Problem, solve_many, solve_one
from kaiki.numeric.threads import cut, map_threads


class Solution(NamedTuple):
    """In the Moments' scaled units. Arrays have an entry for the constant and each column but the last."""

    moments: Moments
    coefficients: Floats
    """Of the plain columns, about zero. A redundant column's is 0."""
    variances: Floats
    """The diagonal of the inverse, for those coefficients. 0 marks a redundant column."""
    rss: float
    """Exactly 0 where the residuals are only rounding."""
    regression: float
    """The sum of squares that the columns after the constant explain."""
    bounds: Floats
    """How far the arithmetic may have moved each coefficient."""
    explained: Floats
    """Each column's sequential sum of squares."""
    swept: Floats
    """(highs, lows) of a lower triangle, about the origins: −inverse, with the coefficients as its last row."""
    plain: Floats
    """The same, symmetric and about zero."""


def solve(moments: Moments, intercept: bool = True) -> Solution:
    """The last column must be a variable that no other column holds."""
    if not intercept:
        moments = moments.moved(np.zeros_like(moments.origins))
    last = len(moments.basis.columns) - 1
    kernel = solve_one.pick((last + 1) ** 2 * 6e-5)
    work, results = _space(moments)
    kernel(moments.sums, _scaled_origins(moments), _problem(moments, intercept), work, results)
    coefficients, variances, bounds, explained = results[: EXPLAINED + 1, :last]
    if (origins := _mended_origins(moments, variances)) is not None:
        return solve(moments.moved(origins), intercept)
    rss, regression = results.item(COEFFICIENT, last), results.item(VARIANCE, last)
    return Solution(moments, coefficients, variances, rss, regression, bounds, explained, work[:2], work[2:])


def solve_groups(moments: Moments, intercept: bool = True) -> tuple[Floats, Floats, Floats, Floats]:
    """The coefficients, variances, rss and regression of `Solution`, with a leading axis of groups."""
    if not intercept:
        moments = moments.moved(np.zeros_like(moments.origins), moments.exponents)
    groups, size = len(moments.sums), len(moments.basis.columns)
    solved, origins, problem = (
        np.empty((groups, 2, size)),
        _scaled_origins(moments),
        _problem(moments, intercept),
    )
    kernel = solve_many.pick(size * size * (1e-4 + groups * size * 6e-8))

    def run(part: range) -> None:
        some = slice(part.start, part.stop)
        width = len(part) if kernel == solve_many.interpreted else WIDTH
        kernel(moments.sums[some], origins[some], problem, *_space(moments, width), solved[some])

    map_threads(run, cut(groups, groups * size**3 >> 19))
    coefficients, variances = solved[:, COEFFICIENT, :-1], solved[:, VARIANCE, :-1]
    if (mended := _mended_origins(moments, variances)) is not None:
        return solve_groups(moments.moved(mended, moments.exponents), intercept)
    return coefficients, variances, solved[:, COEFFICIENT, -1], solved[:, VARIANCE, -1]


def _space(moments: Moments, *lanes: int) -> tuple[Floats, Floats]:
    size = len(moments.basis.columns)
    return np.zeros((4, size, size, *lanes)), np.zeros((LINES, max(size, moments.basis.variables), *lanes))


def _scaled_origins(moments: Moments) -> Floats:
    if any(moments.exponents):
        return np.ldexp(moments.origins, np.negative(moments.exponents[:-1]))
    return moments.origins


def _problem(moments: Moments, intercept: bool) -> Problem:
    basis = moments.basis
    return basis.steps, moments.rounding, basis.powers @ moments.rounding, bool(intercept), moments.error


def _mended_origins(moments: Moments, variances: Floats) -> Floats | None:
    """A shift is invalid once a lower term has dropped out from under a higher one. None if no shift is."""
    steps = moments.basis.steps
    if moments.basis.is_plain or variances.all():
        return None
    origins = moments.origins.copy()
    for lower, higher, variable in steps[steps[:, 1] < variances.shape[-1]]:
        stranded = (variances[..., lower] == 0) & (variances[..., higher] != 0)
        origins[..., variable] = np.where(stranded, 0.0, origins[..., variable])
    return None if np.array_equal(origins, moments.origins) else origins
