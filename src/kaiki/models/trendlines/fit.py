"""A fitted trendline: a linear fit, brought back to the scale of y."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kaiki.errors import FitError, UsageError
from kaiki.messages import Message
from kaiki.models.fold import fold
from kaiki.models.inference import Estimate, Prediction, Regression, checked_level
from kaiki.models.linear import LinearFit, Residuals, fit_linear
from kaiki.models.linear_model import LinearModel, Sums
from kaiki.models.pair_sums import PairSums
from kaiki.models.trendlines.design import Form, TrendDesign
from kaiki.models.weights import Weighting
from kaiki.numeric.accumulate import accumulate
from kaiki.numeric.distributions import t_critical
from kaiki.numeric.lanes import Floats
from kaiki.numeric.numbers import Numbers
from kaiki.numeric.rows import Rows
from kaiki.tables.table import Batch, Table


class ScoresInY(NamedTuple):
    """How well the curve gives y itself, whatever scale it was fitted on."""

    r_squared: float
    """1 − Σ(y − ŷ)² / Σ(y − ȳ)², which can be negative."""
    squared_correlation: float
    """Of y and ŷ."""


def line_model(form: Form, weighting: Weighting, level: float) -> LinearModel:
    return LinearModel(TrendDesign(form, weighting.kind == "sigma"), weighting, level)


def fit_trend(form: Form, weighting: Weighting, level: float, table: Table) -> "Trendline":
    if trouble := form.intercept_trouble():
        raise UsageError(trouble)
    try:
        line = fit_linear(line_model(form, weighting, level), table)
    except FitError as error:
        refused = error.message.arguments["name"] if error.message.code == "not_positive" else None
        if refused == form.x and table.time_axis(form.x):
            raise FitError("trend.dates_not_positive", **error.message.arguments) from None
        raise
    if form.log_y or form.intercept is not None:
        return Trendline(form, line, _scores_in_y(form, line, table))
    return Trendline(form, line, ScoresInY(line.goodness.r_squared, line.goodness.r_squared))


class Trendline(Regression):
    """`goodness` is that of the line, so for an exponential or a power it is on the scale of ln y."""

    def __init__(self, form: Form, line: LinearFit, in_y: ScoresInY) -> None:
        self.form, self.line, self.in_y = form, line, in_y
        self.response, self.predictors, self.axes = form.y, [form.x], line.axes
        self.weighting, self.level, self.table = line.weighting, line.level, line.table
        self.goodness = line.goodness
        least, greatest = line.solution.moments.ranges[:, 0].tolist()
        self.ranges = {form.x: (math.exp(least), math.exp(greatest)) if form.log_x else (least, greatest)}
        self.names = ["a", "b"] if form.log_y else [each.name for each in line.layout]
        self.coefficients, self.std_errors = line.coefficients, line.std_errors
        if form.intercept is not None:
            self.coefficients = np.append(form.intercept, line.coefficients)
            self.std_errors = np.append(np.nan, line.std_errors)
        elif form.log_y:
            with np.errstate(all="ignore"):
                a = np.exp(line.coefficients[0])
                self.coefficients = np.array([a, line.coefficients[1]])
                self.std_errors = line.std_errors * (a, 1)

    @cached_property
    def notices(self) -> list[Message]:  # type: ignore[override]
        beyond_floats = self.form.log_y and not 0 < self.coefficients[0] < math.inf
        return [
            *self.line.notices,
            *[Message("trend.a_out_of_range", log=self.line.coefficients[0])] * beyond_floats,
        ]

    def terms(self) -> list[Estimate]:
        """The interval of a is that of ln a. It has no test, since a curve fitted on logs can't have a = 0."""
        terms = super().terms()
        if self.form.log_y and self.form.intercept is None:
            low, high = _to_y(self.form, np.array(self.line.terms()[0][-2:])).tolist()
            terms[0] = terms[0]._replace(t=math.nan, p=math.nan, ci_low=low, ci_high=high)
        return terms

    def mean_at(self, batch: Batch, errors: bool = True) -> tuple[Floats, Floats]:
        fitted, error = self.line.mean_at(batch, errors)
        fitted = _to_y(self.form, fitted)
        with np.errstate(all="ignore"):
            return fitted, error * fitted if self.form.log_y else error

    def predict(
        self,
        batch: Batch,
        level: float | None = None,
        new_weight: Any = None,
        new_sigma: Any = None,
        replicates: float = 1,
    ) -> Prediction:
        """On logs, each limit is that of ln y, so the intervals are not symmetric and never reach 0."""
        if not self.form.log_y:
            return super().predict(batch, level, new_weight, new_sigma, replicates)
        logarithm, error = self.line.mean_at(batch)
        fit = _to_y(self.form, logarithm)
        known = {self.response: fit} | {name: column.floats() for name, column in batch.numbers.items()}
        weight = self.weighting.at(known, new_weight, new_sigma) * replicates
        critical = t_critical(self.level if level is None else checked_level(level), self.df)
        with np.errstate(all="ignore"):
            scatter = self.scatter / np.sqrt(weight) / (fit if self.weighting.kind == "sigma" else 1)
            mean, single = critical * error, critical * np.hypot(error, scatter)
        return Prediction(fit, *(_to_y(self.form, logarithm + reach) for reach in (-mean, mean, -single, single)))

    def outside(self, batch: Batch) -> np.ndarray:
        return self.line.outside(batch) | (self.form.log_x & (batch.numbers[self.form.x].values <= 0))

    def replay(self) -> Iterator[Residuals]:
        """As for a linear fit, with x, y, the weights, the fitted values and the residuals all in their own units."""
        form, table = self.form, self.rows_again()
        for part in self.line.replay():
            x, y = part.batch.numbers[form.x], part.batch.numbers[form.y]
            with np.errstate(all="ignore"):
                residuals = 0.0 - y.floats() * np.expm1(-part.residuals) if form.log_y else part.residuals
            rows = Rows([x, y], self.weighting.read(part.batch, table))
            yield part._replace(rows=rows, fitted=_to_y(form, part.fitted), residuals=residuals)


def _to_y(form: Form, values: Floats) -> Floats:
    """From the scale of the line."""
    if not form.log_y:
        return values + (form.intercept or 0.0)
    with np.errstate(over="ignore"):
        return np.exp(values) * form.intercept if form.intercept else np.exp(values)


def _scores_in_y(form: Form, line: LinearFit, table: Table) -> ScoresInY:
    def sum_batch(batch: Batch, source: Table) -> Sums:
        fitted = Numbers(_to_y(form, line.mean_at(batch, errors=False)[0]))
        return Sums(*accumulate(Rows([fitted, batch.numbers[form.y]], line.weighting.read(batch, source))))

    sums = fold(table, sum_batch, line.model.numbers)
    if sums is None or sums.tally.infinite is not None:
        return ScoresInY(math.nan, math.nan)
    pair = PairSums.of(sums.moments, 1, 2)
    if not pair.syy:
        return ScoresInY(math.nan, math.nan)
    rss = pair.sxx - 2 * pair.sxy + pair.syy + pair.n * (pair.mean_y - pair.mean_x) ** 2
    r_squared = float(max(1 - rss / pair.syy, Fraction(-1e308)))
    return ScoresInY(r_squared, math.nan if pair.r is None else float(pair.r**2))
