"""Tools for the passes that follow a linear fit."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np

from kaiki.models.linear import LinearFit, Residuals, residual_unit
from kaiki.numeric.accumulate import accumulate
from kaiki.numeric.double_double import multiply
from kaiki.numeric.lanes import Floats
from kaiki.numeric.matrices import symmetric
from kaiki.numeric.moments import Moments
from kaiki.numeric.numbers import Numbers
from kaiki.numeric.solve import Solution, solve
from kaiki.tables.table import Batch, Table
from kaiki.tables.view import View

Pass = Callable[[], Iterable[Residuals]]
_CELLS_HELD = 1 << 26  # 512 MB


class Resum:
    """The Moments of a fit's columns under other weights, or with other values for some variables."""

    def __init__(self, fit: LinearFit) -> None:
        self.fit, self._total = fit, list[Moments]()

    def add(self, batch: Batch, weights: Floats | None, replaced: Mapping[int, Floats | Numbers] = {}) -> None:
        rows, basis = self.fit.design.rows(batch, weights)
        variables = list(rows.variables)
        for place, values in replaced.items():
            variables[place] = values if isinstance(values, Numbers) else Numbers(values)
        moments, _ = accumulate(rows._replace(variables=variables), basis)
        self._total = [self._total[0].merge(moments) if self._total else moments]

    def moments(self) -> Moments:
        return self._total[0].select(self.fit.solution.moments.basis.columns)

    def solve(self) -> Solution:
        """With the predictors' ranges as they were, since these say what is an extrapolation."""
        moments, last = self.moments(), len(self.fit.design.variables) - 1
        ranges = np.hstack([self.fit.solution.moments.ranges[:, :last], moments.ranges[:, last:]])
        return solve(moments._replace(ranges=ranges), self.fit.design.intercept)


def repeatable(fit: LinearFit, numbers: Sequence[str] = ()) -> tuple[Pass, bool]:
    """A pass to make many times, and whether its rows are few enough to be held instead of read again."""
    if fit.solution.moments.count * (len(fit.model.numbers) + len(fit.levels) + 4) > _CELLS_HELD:
        return lambda: fit.replay(numbers), False
    parts = list(fit.replay(numbers))
    return lambda: parts, True


def repeats(fit: LinearFit, part: Residuals) -> Floats:
    """How many observations each row stands for, and NaN for one that was not fitted."""
    counts = part.rows.weights if fit.weighting.kind == "counts" else 1.0
    return np.where(np.isnan(part.residuals), np.nan, counts)  # type: ignore[arg-type]


def precisions(fit: LinearFit, part: Residuals) -> Floats | float:
    """The weight of each single observation."""
    return 1.0 if part.rows.weights is None or fit.weighting.kind == "counts" else part.rows.weights


def inverse(solution: Solution) -> Floats:
    """(XᵀWX)⁻¹ as (highs, lows), about the origins."""
    return -symmetric(solution.swept[:, :-1, :-1])


@np.errstate(all="ignore")
def scaled_inverse(solution: Solution, scatter: float) -> Floats:
    """The covariance of the coefficients, if an observation of weight 1 has this standard deviation."""
    scale = scatter / residual_unit(solution.moments)
    return np.array(multiply(tuple(inverse(solution)), (scale * scale, 0.0)))


class Complete(View):
    """Blanks the response where a column that only a later pass reads is blank, so that all passes skip alike."""

    def __init__(self, table: Table, response: str, numbers: Sequence[str], labels: Sequence[str]) -> None:
        super().__init__(table)
        self.response, self.numbers, self.labels = response, numbers, labels

    def batches(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Iterator[Batch]:
        wanted = (list(dict.fromkeys(names)) for names in ([*numbers, *self.numbers], [*labels, *self.labels]))
        for batch in self.table.batches(*wanted):
            blanks = [np.isnan(batch.numbers[name].values) for name in self.numbers]
            blank = np.any(blanks + [batch.labels[name].codes < 0 for name in self.labels], axis=0)
            columns = {name: batch.numbers[name] for name in numbers}
            if blank.any() and (y := columns.get(self.response)) is not None:
                high, low = y.exact()
                columns[self.response] = Numbers(np.where(blank, np.nan, high), low, precision=y.rounding())
            yield Batch(batch.rows, columns, {name: batch.labels[name] for name in labels})
