"""LINEST, LOGEST, TREND and GROWTH: their orientation, their choice among redundant columns, and their block."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from kaiki.excel.cells import ExcelError, Range, moments_of, read_range, read_switch
from kaiki.formula.design import MOST_COLUMNS
from kaiki.models.inference import goodness
from kaiki.models.linear import residual_unit, to_user_units
from kaiki.numeric.evaluate import evaluate
from kaiki.numeric.lanes import Floats
from kaiki.numeric.moments import Moments
from kaiki.numeric.numbers import Numbers
from kaiki.numeric.rows import Rows
from kaiki.numeric.solve import Solution, solve

_TIE = 1e-9
_USED_UP = 1e-13


def linest(known_y: Any, known_x: Any = None, const: Any = True, stats: Any = False) -> Floats:
    """LINEST: one row of coefficients, from the last predictor's back to the intercept. `stats` adds four rows:

    their standard errors; R² and the residual SD; F and the residual df; the regression and residual sums of
    squares. A redundant predictor has the coefficient 0 and the standard error 0.
    """
    return _finite(_block(_Known.of(known_y, known_x), const, stats, on_logs=False))


def logest(known_y: Any, known_x: Any = None, const: Any = True, stats: Any = False) -> Floats:
    """LOGEST: each m, then b, of y = b·m^x, fitted on ln y. The statistics are those of LINEST on ln y."""
    block = _block(_Known.of(known_y, known_x), const, stats, on_logs=True)
    block[0] = _exp(block[0])
    return _finite(block)


def trend(known_y: Any, known_x: Any = None, new_x: Any = None, const: Any = True) -> Floats:
    """TREND: the linear fit's values at `new_x`, or else at `known_x`."""
    return _trend(_Known.of(known_y, known_x), new_x, const, on_logs=False)


def growth(known_y: Any, known_x: Any = None, new_x: Any = None, const: Any = True) -> Floats:
    """GROWTH: the values of LOGEST's curve at `new_x`, or else at `known_x`."""
    return _finite(_exp(_trend(_Known.of(known_y, known_x), new_x, const, on_logs=True)))


def predicted(solution: Solution, predictors: Sequence[Numbers]) -> Floats:
    """NaN where a predictor is not a number, or the value is too large for a cell."""
    rows = Rows([*predictors, Numbers(np.zeros(len(predictors[0].values)))])
    return _finite(evaluate(solution, rows, forms=False).fitted)


class _Known(NamedTuple):
    """The known values, both as rows of cells."""

    y: Range
    x: Range
    axis: int | None
    """The axis of x along which predictors lie, or None if all its cells are one predictor."""

    @classmethod
    def of(cls, known_y: Any, known_x: Any) -> "_Known":
        """A flat run is a column, unless only a row matches the other range."""
        y = read_range(known_y, "known_y")
        size = y.cells.values.size
        if known_y is None or not size:
            raise ExcelError("excel.too_few_numbers", code="#VALUE!", needed=1, count=0)
        x = read_range(np.arange(1.0, size + 1).reshape(y.shape) if known_x is None else known_x, "known_x")
        if len(y.shape) == 1:
            y = y.shaped(1, -1) if x.shape[0] != size and x.shape[1:] == (size,) else y.shaped(-1, 1)
        if len(x.shape) == 1:
            x = x.shaped(*y.shape) if x.shape == (size,) else x.shaped(len(x.cells.values), 1)
        if x.shape == y.shape:
            return cls(y, x, None)
        for axis in (1, 0):
            if y.shape[axis] == 1 and x.shape[1 - axis] == size and x.shape[axis]:
                return cls(y, x, axis)
        raise ExcelError("excel.shapes_differ", code="#REF!", y=_size(y), x=_size(x))

    def new_points(self, new_x: Any) -> Range:
        points = read_range(new_x, "new_x")
        if self.axis is None:
            across = self.y.shape[0] == 1 < self.y.shape[1]
            size = points.cells.values.size
            return points if len(points.shape) == 2 else points.shaped(*((1, size) if across else (size, 1)))
        count = self.x.shape[self.axis]
        if points.shape == (count,):
            return points.shaped(*((1, count) if self.axis else (count, 1)))
        if len(points.shape) == 1 or points.shape[self.axis] != count:
            raise ExcelError("excel.new_shape_differs", code="#REF!", count=count, x=_size(self.x), new=_size(points))
        return points

    def predictors(self, x: Range) -> list[Numbers]:
        if self.axis is None:
            return [x.flat()]
        places = range(x.shape[self.axis])
        return [x.cells.take(np.s_[:, place] if self.axis else place) for place in places]

    def solved(self, const: bool, on_logs: bool) -> Solution:
        predictors, y = self.predictors(self.x), self.y.flat()
        if len(predictors) > MOST_COLUMNS:
            raise ExcelError("excel.too_many_predictors", code="#REF!", count=len(predictors), limit=MOST_COLUMNS)
        moments = moments_of([*predictors, self._logarithms() if on_logs else y])
        if moments.count < len(y.values):
            _require_numbers(self.y, self.x)
        solution = solve(moments, const)
        if solution.variances[1:].all() or len(predictors) == 1:
            return solution
        columns = moments.basis.columns
        order = [0, *_excel_order(solution.moments, const), -1]
        return solve(moments.select([columns[place] for place in order]), const)

    def _logarithms(self) -> Numbers:
        y = self.y.flat()
        if len(bad := np.flatnonzero(y.values <= 0)):
            _require_numbers(self.y, self.x)
            raise ExcelError("excel.not_positive", code="#NUM!", rows=(bad + 1).tolist())
        return Numbers(np.log(y.floats()), precision=max(y.rounding(), 2.0**-52))


def _excel_order(moments: Moments, const: bool) -> list[int]:
    """The predictors as Excel takes them: always the one with the most variation left, and the leftmost of equals.

    Of columns that depend on each other, the solve drops the last. So this order decides only which that is.
    """
    products = moments.matrix()[0][:-1, :-1]
    if const:
        products -= np.outer(products[0], products[0] / products[0, 0])
    floor, exponents = _USED_UP * products.diagonal(), 2 * moments.column_exponents()[:-1]
    order, left = [], np.arange(len(products)) > 0
    while (open_ := left & (products.diagonal() > abs(floor))).any():
        sizes = np.log2(products.diagonal(), out=np.full(len(left), -np.inf), where=open_) + exponents
        best = int(np.argmax(sizes >= sizes.max() - _TIE))
        products -= np.outer(products[best], products[best] / products[best, best])
        order.append(best)
        left[best] = False
    return [*order, *np.flatnonzero(left)]


def _block(known: _Known, const: Any, stats: Any, on_logs: bool) -> Floats:
    const, stats = read_switch(const, "const", True), read_switch(stats, "stats", False)
    solution = known.solved(const, on_logs)
    moments, rss, rank = solution.moments, solution.rss, int(np.count_nonzero(solution.variances))
    # Where each solved column goes: the first predictor stands next to the intercept, at the right.
    places = [-1, *(-2 - column.factors[0] for column in moments.basis.columns[1:-1])]
    block = np.full((5 if stats else 1, len(places)), np.nan)

    def fill(row: int, values: Floats) -> None:
        block[row, places] = np.where(values, to_user_units(moments, values, solution.variances), 0.0)

    fill(0, solution.coefficients)
    if stats:
        unit = residual_unit(moments)
        fit = goodness(moments.count, 0, rank, rss, solution.regression, const, unit)
        scatter = math.sqrt(rss / fit.df_residual) if rss and fit.df_residual else 0.0
        fill(1, np.sqrt(solution.variances) * scatter)
        block[1, -1] = block[1, -1] if const else np.nan
        block[2, :2] = fit.r_squared if scatter else 1.0, scatter * unit
        block[3, :2] = fit.f, fit.df_residual
        block[4, :2] = solution.regression * unit * unit, fit.rss
    return block


def _trend(known: _Known, new_x: Any, const: Any, on_logs: bool) -> Floats:
    points = known.x if new_x is None else known.new_points(new_x)
    solution = known.solved(read_switch(const, "const", True), on_logs)
    _require_numbers(points)
    shape = [1 if axis == known.axis else size for axis, size in enumerate(points.shape)]
    return predicted(solution, known.predictors(points)).reshape(shape)


def _require_numbers(*ranges: Range) -> None:
    for each in ranges:
        for row, column in np.argwhere(np.isnan(each.cells.values))[:1].tolist():
            raise ExcelError("excel.needs_numbers", code="#VALUE!", name=each.name, row=row + 1, column=column + 1)


def _size(cells: Range) -> str:
    return "×".join(map(str, cells.shape))


def _exp(values: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.exp(values)


def _finite(values: Floats) -> Floats:
    """What overflows is #NUM!."""
    values[np.isinf(values)] = np.nan
    return values
