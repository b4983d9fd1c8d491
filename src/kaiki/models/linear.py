"""A linear fit: its record, read from Moments in one solve."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from kaiki.errors import DataError, FitError
from kaiki.formula.design import Coefficient, label
from kaiki.messages import Message
from kaiki.models.inference import Regression, goodness, ratio
from kaiki.models.linear_model import LinearModel, Sums
from kaiki.models.skipped import refuse_infinite, skipped_notices
from kaiki.numeric.evaluate import evaluate
from kaiki.numeric.lanes import Floats
from kaiki.numeric.moments import Moments
from kaiki.numeric.rows import Rows
from kaiki.numeric.solve import Solution, solve
from kaiki.tables.table import Batch, Table

if TYPE_CHECKING:
    from kaiki.models.adjusted import Adjustment

PRINTED_DIGITS = 7
WHOLE_LEVERAGE = 1 - 1e-12
"""A row with more is fitted exactly, whatever its y."""
_ROWS_AT_ONCE = 1 << 20


class Residuals(NamedTuple):
    """One batch of a second pass. A row that was not fitted has a NaN residual."""

    batch: Batch
    rows: Rows
    """The variables (y last) and the weights, in the fit's basis."""
    fitted: Floats
    residuals: Floats
    leverage: Floats
    """With counts, that of each one of the row's repeats."""


def fit_linear(model: LinearModel, table: Table) -> "LinearFit":
    return LinearFit(model, model.sum_table(table), table)


class LinearFit(Regression):
    """Never changed once made. What few callers need is worked out on first use."""

    adjustment: "Adjustment | None" = None
    is_least_squares = True
    """Whether the coefficients minimise the weighted sum of squared residuals in y."""

    def __init__(
        self,
        model: LinearModel,
        sums: Sums | None,
        table: Table | None,
        declared: Sequence[Any] | None = None,
        levels: Mapping[str, Sequence[Any]] | None = None,
    ) -> None:
        """With no table to ask, `declared` is each category's order of levels, or `levels` are those fitted."""
        if sums is None or not sums.moments.count:
            raise FitError("linear.no_rows", skipped=sums.tally.missing + sums.tally.weightless if sums else 0)
        design, moments = model.design, sums.moments
        self.model, self.sums, self.table, self.design = model, sums, table, design
        self.weighting, self.level = model.weighting, model.level
        self.response, self.predictors = design.response, design.predictors
        if levels is not None:
            self.levels = levels
        elif design.categories:
            declared = declared or [table and table.categories(name) for name in design.categories]
            self.levels = dict(zip(design.categories, model.levels(moments, declared)))
        self.layout: Sequence[Coefficient] = design.coefficients(list(self.levels.values()))
        """The columns solved for, the constant first even where the model has none."""
        self.first = 0 if design.intercept else 1
        """Where the model's own coefficients start in `layout`, and in the solution's arrays."""
        self.n = round(moments.weight()) if self.weighting.kind == "counts" else moments.count
        if self.n < len(self.layout) - self.first:
            needed, skipped = len(self.layout) - self.first, sums.tally.missing
            raise FitError("linear.too_few_rows", n=self.n, needed=needed, skipped=skipped)
        if design.categories:
            moments = moments.select(design.columns(self.layout))
        self.solution = self.errors = solve(moments, design.intercept)
        """`errors` times the square of `scaled_scatter` holds the covariance. It differs in an adjusted fit."""
        self.rank = int(np.count_nonzero(self.solution.variances))
        if self.rank == design.intercept and design.pieces:
            raise FitError("linear.constant_x", names=[*design.predictors, *design.categories])
        if design.degree > 2:
            # A power that drops out where the digits are running out is not redundant, but beyond the arithmetic.
            dropped = self.rank < len(self.layout) - self.first
            if self._trusted_digits() < PRINTED_DIGITS + (2 if dropped and design.degree > 5 else 0):
                raise FitError("linear.beyond_precision", degree=design.degree)

    @property
    def ordinary(self) -> "LinearFit":
        """The fit before any adjustment."""
        return self

    @cached_property
    def names(self) -> list[str]:  # type: ignore[override]
        return [coefficient.name for coefficient in self.layout[self.first :]]

    @cached_property
    def coefficients(self) -> Floats:  # type: ignore[override]
        return self._in_user_units(self.solution.coefficients)

    @cached_property
    def std_errors(self) -> Floats:  # type: ignore[override]
        return self._in_user_units(np.sqrt(self.errors.variances) * self.scaled_scatter)

    @cached_property
    def goodness(self) -> Any:  # type: ignore[override]
        solution, skipped = self.solution, self.sums.tally.missing
        centred, unit = self.design.intercept, residual_unit(solution.moments)
        return goodness(self.n, skipped, self.rank, solution.rss, solution.regression, centred, unit)

    @property
    def scaled_scatter(self) -> float:
        """`scatter` in the solution's scaled units."""
        if self.weighting.kind == "sigma":
            return 1 / residual_unit(self.solution.moments)
        return math.sqrt(ratio(self.solution.rss, self.n - self.rank))

    @property
    def r_squared(self) -> float:
        solution = self.solution
        return ratio(solution.regression, solution.regression + solution.rss) if self.is_least_squares else math.nan

    @property
    def regression_ss(self) -> float:
        unit = residual_unit(self.solution.moments)
        return self.solution.regression * unit * unit

    @cached_property
    def r(self) -> float:
        """A line's correlation coefficient, whether or not the line has an intercept."""
        line = self.solution if self.design.intercept else solve(self.sums.moments)
        size = math.sqrt(ratio(line.regression, line.regression + line.rss))
        return math.copysign(size, line.coefficients[1]) if line.variances[1] else math.nan

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:  # type: ignore[override]
        limits = zip(self.design.variables[:-1], self.solution.moments.ranges.T.tolist())
        return {tree.text: (least, greatest) for tree, (least, greatest) in limits if tree.op == "name"}

    @cached_property
    def axes(self) -> dict[str, Any]:  # type: ignore[override]
        return {name: axis for name in self.predictors if self.table and (axis := self.table.time_axis(name))}

    @cached_property
    def notices(self) -> list[Message]:  # type: ignore[override]
        solution = self.solution
        notices = [*(self.table.notices() if self.table else ()), *skipped_notices(self.sums.tally)]
        redundant = [name for name, variance in zip(self.names, solution.variances[self.first :]) if not variance]
        if redundant:
            notices.append(Message("linear.redundant", names=redundant))
        if self.n == self.rank:
            notices.append(Message("linear.no_freedom"))
        elif solution.rss == 0:
            key = "linear.perfect_fit" if solution.regression else "linear.constant_y"
            notices.append(Message(key, name=self.response))
        if (digits := self._trusted_digits()) < 13:
            notices.append(Message("linear.few_digits", digits=digits))
        return notices

    def _trusted_digits(self) -> int:
        solution = self.solution
        sizes = np.fmax(abs(solution.coefficients), np.sqrt(self.errors.variances) * self.scaled_scatter)
        counted = (sizes > 0) & (solution.bounds > 0) & (solution.variances > 0)
        digits = np.log10(sizes[counted]) - np.log10(solution.bounds[counted])
        # The bound is a worst case: measured errors are over a thousand times smaller.
        return int(max(3 + digits.min(initial=20), 0))

    def _in_user_units(self, values: Floats) -> Floats:
        values = to_user_units(self.solution.moments, values, self.solution.variances)[self.first :]
        values.flags.writeable = False
        return values

    def mean_at(self, batch: Batch, errors: bool = True) -> tuple[Floats, Floats]:
        for name, levels in self.levels.items():
            if unseen := set(batch.labels[name].levels).difference(levels):
                raise DataError(
                    "linear.unseen_level", name=name, level=str(unseen.pop()), levels=list(map(str, levels))
                )
        moments = self.solution.moments
        rows, _ = self.design.rows(batch, None, moments.basis, response=False)
        fitted, _, forms = evaluate(self.errors, rows, errors)
        if np.isnan(fitted).any():
            infinite = np.any([np.isinf(column.values) for column in rows.variables], axis=0)
            if infinite.any():
                named = dict(zip(map(label, self.design.variables), rows.variables))
                refuse_infinite(int(infinite.argmax()), batch, None, named)
        return fitted, np.sqrt(forms) * (self.scaled_scatter * 2.0 ** moments.exponents[-2])

    def along(self, x: Floats) -> Batch:
        variables = self.design.values(super().along(x), response=False)
        return super().along(np.where(np.isfinite([each.values for each in variables]).all(axis=0), x, np.nan))

    def outside(self, batch: Batch) -> np.ndarray:
        """Judged on the variables, since only their ranges are known: for log(x), that of the logarithm."""
        outside = np.zeros(len(batch.rows), bool)
        variables = self.design.values(batch, response=False)[:-1]
        for variable, (least, greatest) in zip(variables, self.solution.moments.ranges.T):
            outside |= (variable.values < least) | (variable.values > greatest)
        return outside

    def replay(
        self, numbers: Sequence[str] = (), labels: Sequence[str] = (), leverage: bool = False
    ) -> Iterator[Residuals]:
        """A second pass, which may read more columns. Use nothing from it until it has ended.

        It sums the rows again as it goes, and ends in an error if they are not those that were fitted.
        """
        table, again = self.rows_again(), None
        numbers = list(dict.fromkeys([*self.model.numbers, *numbers]))
        for batch in table.batches(numbers, list(dict.fromkeys([*self.levels, *labels]))):
            sums = self.model.sum_batch(batch, table)
            again = sums if again is None else again.merge(sums)
            for start in range(0, len(batch.rows), _ROWS_AT_ONCE):
                some = batch.take(slice(start, start + _ROWS_AT_ONCE))
                rows, _ = self.model.rows(some, table, self.solution.moments.basis)
                part = self.residuals_of(some, rows, self.solution, leverage)
                perfect = self.is_least_squares and not self.solution.rss
                yield part._replace(residuals=part.residuals * 0.0 + 0.0) if perfect else part
        if again is None or not again.moments.matches(self.sums.moments):
            raise DataError("linear.data_changed")

    def unchanged_rows(self) -> Table:
        for _ in self.replay():
            pass
        return self.rows_again()

    def residuals_of(self, batch: Batch, rows: Rows, solution: Solution, leverage: bool = False) -> Residuals:
        fitted, residuals, forms = evaluate(solution, rows, leverage)
        if rows.weights is not None:
            residuals[~(rows.weights > 0)] = np.nan
            each = 1.0 if self.weighting.kind == "counts" else rows.weights
            forms *= np.ldexp(each, -solution.moments.exponents[-1])
        return Residuals(batch, rows, fitted, residuals, forms)


def residual_unit(moments: Moments) -> float:
    """What 1 in the scaled units of a weighted residual is in the user's."""
    return 2.0 ** (moments.exponents[-2] + moments.exponents[-1] / 2)


def to_user_units(moments: Moments, values: Floats, variances: Floats) -> Floats:
    """Coefficients or their errors, unscaled, with NaN for redundant columns."""
    if any(moments.exponents):
        exponents = moments.column_exponents()
        with np.errstate(over="ignore"):
            values = np.ldexp(values, exponents[-1] - exponents[:-1])
    return np.where(variances, values, np.nan)
