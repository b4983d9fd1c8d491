"""A fitted curve: its record, and the steps from a table to it."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kaiki.errors import DataError, FitError
from kaiki.formula.expression import arithmetic, derivative, evaluate
from kaiki.formula.syntax import parse
from kaiki.messages import Message
from kaiki.models.curves.catalogue import BUILT_INS
from kaiki.models.curves.curve import Curve, equation_curve, read_equation
from kaiki.models.curves.minimum import Minimum, Problem, Undefined
from kaiki.models.curves.rows import Rows, columns_of, usable_rows
from kaiki.models.curves.sample import Sample
from kaiki.models.curves.steering import Steering
from kaiki.models.inference import Estimate, Goodness, Regression, estimates, goodness
from kaiki.models.skipped import skipped_notices
from kaiki.models.weights import Weighting
from kaiki.numeric.iteration import EPSILON
from kaiki.numeric.lanes import Floats
from kaiki.tables.combine import gather
from kaiki.tables.table import Batch, Table


class CurveModel(NamedTuple):
    """All that a fit needs, apart from its rows."""

    curve: Curve
    start: Floats
    bounds: Floats
    weighting: Weighting
    level: float

    @property
    def columns(self) -> list[str]:
        return columns_of(self.curve, self.weighting)


class Source(NamedTuple):
    """Where a fit came from. A loaded model has none."""

    table: Table
    rows: Rows
    minimum: Minimum


def fit_equation(
    table: Table,
    equation: str,
    x: str,
    y: str,
    weighting: Weighting,
    level: float,
    start: Mapping[str, float] | None = None,
    fix: Mapping[str, float] | None = None,
) -> "CurveFit":
    """For other models that have an equation in x, whose every other name is a parameter."""
    steering = Steering.of(start, None, fix)
    curve = equation_curve(read_equation(equation, ()), (), [x], y, steering.fixed)
    return fit_table(CurveModel(curve, *steering.arrays(curve.parameters), weighting, level), table)


def fit_table(model: CurveModel, table: Table) -> "CurveFit":
    curve, batch = model.curve, gather(table, model.columns)
    with np.errstate(all="ignore"):
        rows = usable_rows(curve, model.weighting, batch, table)
        count, free = len(rows.sample.y), curve.model.parameters
        if count < len(free):
            raise FitError("curves.too_few_rows", n=count, names=list(free), skipped=rows.tally.missing)
        problem = Problem(*curve.model.studied_on(rows.sample), model.start, model.bounds)
        try:
            minimum = problem.solve()
        except Undefined:
            raise _undefined(problem, rows) from problem.model.complaint
        return _record(model, Source(table, rows, minimum))


def _record(model: CurveModel, source: Source) -> "CurveFit":
    (curve, _, _, weighting, level), (table, rows, minimum) = model, source
    summary, spread = _goodness(rows, minimum), minimum.spread
    unknown = [curve.model.parameters[position] for position in (*spread.inseparable, *spread.at_bound)]
    solution = Solution(minimum.descent.point, spread.factor, unknown)
    variables = zip(curve.variables.values(), rows.sample.variables)
    ranges = {name: (x.item(x.argmin()), x.item(x.argmax())) for name, x in variables}
    axes = {name: axis for name in ranges if (axis := table.time_axis(name))}
    notices = [*table.notices(), *skipped_notices(rows.tally), *_notices(curve, minimum, summary)]
    return CurveFit(curve, solution, summary, weighting, level, ranges, axes, notices, source)


class Solution(NamedTuple):
    """For the parameters that are not fixed."""

    point: Floats
    factor: Floats
    """F, where F·Fᵀ times the variance of an observation of weight 1 is the covariance."""
    undetermined: Sequence[str]
    """Those that have no standard error."""


class CurveFit(Regression):
    def __init__(
        self,
        curve: Curve,
        solution: Solution,
        goodness: Goodness,
        weighting: Weighting,
        level: float,
        ranges: Mapping[str, tuple[float, float]],
        axes: Mapping[str, Any],
        notices: Sequence[Message],
        source: Source | None = None,
    ) -> None:
        self.curve, self.solution, self.goodness, self.weighting = curve, solution, goodness, weighting
        self.level, self.ranges, self.axes, self.notices, self.source = level, ranges, axes, notices, source
        self.response, self.predictors, self.names = curve.response, list(ranges), curve.parameters
        self.table = source and source.table
        free, errors = curve.model.parameters, _lengths(solution.factor) * self.scatter
        if solution.undetermined:
            errors[[name in solution.undetermined for name in free]] = np.nan
        self.coefficients = self._with_fixed(solution.point, curve.fixed)
        self.std_errors = self._with_fixed(errors, dict.fromkeys(curve.fixed, np.nan))

    def _with_fixed(self, free: Floats, fixed: Mapping[str, float]) -> Floats:
        if fixed:
            values = {**dict(zip(self.curve.model.parameters, free)), **fixed}
            free = np.array([values[name] for name in self.names])
        free.flags.writeable = False
        return free

    @property
    def values(self) -> dict[str, float]:
        return dict(zip(self.names, self.coefficients.tolist()))

    @property
    def covariance(self) -> Floats:
        """NaN in the row and column of a parameter that has no standard error."""
        factor = np.full((len(self.names), self.solution.factor.shape[1]), np.nan)
        factor[[name not in self.curve.fixed for name in self.names]] = self.solution.factor * self.scatter
        factor[np.isnan(self.std_errors)] = np.nan
        with np.errstate(all="ignore"):
            return factor @ factor.T

    @cached_property
    def derived(self) -> list[Estimate]:
        """A built-in's further values, such as a half-life, with errors by the delta method."""
        formulas = BUILT_INS[self.curve.built_in].derived if self.curve.built_in else {}
        free, values, errors = self.curve.model.parameters, [], []
        for formula in formulas.values():
            tree = arithmetic(parse(formula))
            slopes = np.array([evaluate(derivative(tree, name), self.values) for name in free])
            known = slopes.any() and not any(slopes[free.index(name)] for name in self.solution.undetermined)
            values.append(evaluate(tree, self.values))
            errors.append(self._error(slopes[None])[0] if known else np.nan)
        return estimates(list(formulas), values, errors, self.df, self.level)

    def mean_at(self, batch: Batch, errors: bool = True) -> tuple[Floats, Floats]:
        model = self.curve.model
        variables = [batch.numbers[column].floats() for column in self.curve.variables.values()]
        with np.errstate(all="ignore"):
            columns = model.columns(model.everything if errors else (), self.solution.point[None], variables)[0]
        fit = np.where(np.isfinite(columns[-1]), columns[-1], np.nan)
        return fit, self._error(columns[:-1].T) + 0 * fit if errors else fit * np.nan

    def _error(self, slopes: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return _lengths(slopes @ self.solution.factor) * self.scatter

    def replay(self) -> tuple[Rows, Floats]:
        """The rows and their fitted values, unless the caller has changed its arrays since the fit."""
        if self.source is None:
            raise DataError("linear.no_rows_kept")
        rows, fitted = self.source.rows, self.mean_at(self.source.rows.batch, errors=False)[0]
        misfit, size = (_lengths(rows.sample.weigh(y)) for y in (rows.sample.y - fitted, fitted))
        if not abs(misfit - self.source.minimum.descent.misfit) <= 1e-6 * misfit + 1e-9 * size:
            raise DataError("linear.data_changed")
        return rows, fitted


def _lengths(vectors: Floats) -> Floats:
    """Along the last axis, with no square that could overflow."""
    return np.hypot.reduce(vectors, axis=-1, initial=0.0)


def _goodness(rows: Rows, minimum: Minimum) -> Goodness:
    """R² compares the curve with the mean of y."""
    sample, descent = rows.sample, minimum.descent
    scale, rss = descent.scales.item(-1), descent.normal.item(-1)
    total = _total_squares(sample, scale)
    rss = 0.0 if rss < len(sample.y) * (2 * EPSILON) ** 2 else rss
    return goodness(rows.n, rows.tally.missing, minimum.spread.rank, rss, total - rss, unit=1 / scale)


def _total_squares(sample: Sample, scale: float) -> float:
    deviations = sample.y - sample.y[0]  # so that a constant y gives exactly 0
    if sample.roots is None:
        deviations -= np.add.reduce(deviations) / len(deviations)
    else:
        deviations -= np.average(deviations, weights=(sample.roots / sample.roots.max()) ** 2)
        deviations *= sample.roots
    deviations *= scale
    return float(np.add.reduce(np.square(deviations, out=deviations)))


def _notices(curve: Curve, minimum: Minimum, summary: Goodness) -> list[Message]:
    free, spread, notices = curve.model.parameters, minimum.spread, []
    if spread.inseparable:
        key = "curves.inseparable" if len(spread.inseparable) > 1 else "curves.undetermined"
        notices.append(Message(key, names=[free[position] for position in spread.inseparable]))
    if spread.at_bound:
        notices.append(Message("curves.at_bound", names=[free[position] for position in spread.at_bound]))
    if minimum.left_start:
        notices.append(Message("curves.start_abandoned"))
    if minimum.beaten:
        notices.append(Message("curves.local_minimum"))
    if summary.df_residual == 0:
        notices.append(Message("curves.no_freedom"))
    elif math.isnan(summary.r_squared):
        notices.append(Message("linear.constant_y", name=curve.response))
    elif summary.residual_sd == 0:
        notices.append(Message("linear.perfect_fit", name=curve.response))
    return notices


def _undefined(problem: Problem, rows: Rows) -> FitError:
    """Names the rows where the curve has no value, for whichever of some ordinary parameters leaves fewest."""
    curve, (variables, _, _), start, bounds = problem
    sizes = (1.0, abs(variables[0]).max(), 1 / abs(variables[0]).max())
    trials = [np.linspace(0.7, 0.9, len(start)) * size * sign for size in sizes for sign in (1, -1)]
    masks = [~np.isfinite(curve.values(np.clip(point, *bounds), variables)) for point in trials]
    failing = min((mask for mask in masks if mask.any()), key=np.count_nonzero, default=slice(None))
    if curve.complaint is not None:
        return FitError("curves.function_failed", reason=repr(curve.complaint))
    return FitError("curves.undefined_on_data", rows=(rows.batch.positions()[failing] + 1).tolist())
