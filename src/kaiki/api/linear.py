"""kaiki.fit and kaiki.fit_formula."""

from typing import TYPE_CHECKING, Any, NamedTuple

from kaiki.api.inputs import chosen_rows, named_columns, read_data, read_xy, take_weighting
from kaiki.errors import UsageError
from kaiki.formula.design import check_degree, plain_design
from kaiki.models.inference import checked_level
from kaiki.models.linear import fit_linear
from kaiki.models.linear_model import LinearModel
from kaiki.results.linear import Fit
from kaiki.results.regression import Questions
from kaiki.tables import Table

if TYPE_CHECKING:
    from collections.abc import Sequence


class Options(NamedTuple):
    """What every linear fit accepts by keyword."""

    weights: Any = None
    sigma: Any = None
    counts: Any = None
    level: float = 0.95
    where: str | None = None
    exclude: Any = None
    predict: Any = None
    new_weight: float | None = None
    new_sigma: float | None = None
    invert: Any = None
    replicates: int | None = None

    @classmethod
    def of(cls, given: dict[str, Any]) -> "Options":
        for name in given.keys() - cls._fields:
            raise UsageError("linear.unknown_option", name=name, known=", ".join(cls._fields))
        return cls(**given)

    def roles(self) -> dict[str, Any]:
        """The options that are a column, or a vector that becomes one."""
        return {"weights": self.weights, "sigma": self.sigma, "counts": self.counts}

    def beyond_sums(self) -> list[str]:
        """The options in use that Moments alone can't serve for many fits at once."""
        plain = ("weights", "sigma", "counts", "level", "where", "exclude")
        defaults = self._field_defaults
        return [
            name
            for name, value in zip(self._fields, self)
            if name not in plain and _differs(value, defaults[name])
        ]


class Job(NamedTuple):
    """A fit that is ready to run, on its table or on any group of it."""

    model: LinearModel
    table: Table
    options: Options
    roles: dict[str, Any]
    """The column, or columns, of each role other than the weights."""

    def run(self, table: Table) -> Fit:
        options = self.options
        return Fit(fit_linear(self.model, table), Questions.take(options._asdict()))

    def columns(self) -> "tuple[Sequence[str], Sequence[str]]":
        """The numbers and the labels that `run` reads."""
        return self.model.numbers, self.model.design.categories


def fit(
    x: Any = None, y: Any = None, *, data: Any = None, degree: int = 1, intercept: bool = True, **options: Any
) -> Fit:
    """The least-squares line, polynomial, or regression on several predictors.

    `x` is a vector or an n×p array. With `data` (a frame, a dict, a path or a glob), `x` and `y` name columns.
    Rows with a missing value are skipped and counted. The options:

    - `weights` (proportional to 1/variance), `sigma` (known standard deviations) or `counts` (repeated rows):
      a vector, a column, or an expression such as "1/x^2".
    - `where` ("year >= 2000") and `exclude` (1-based rows) choose rows.
    - `level` is that of every interval, 0.95 by default.
    - `predict`: points for the summary and the JSON, with `new_weight` or `new_sigma` if the fit is weighted.
    """
    job = xy_job(x, y, data, degree, intercept, options)
    return job.run(job.table)


def fit_formula(formula: str, data: Any, **options: Any) -> Fit:
    """The fit of a formula such as "log(y) ~ a + b*C(g)". The options are those of `fit`."""
    job = formula_job(formula, data, options)
    return job.run(job.table)


def xy_job(
    x: Any, y: Any, data: Any, degree: int, intercept: bool, given: dict[str, Any], by: Any = None
) -> Job:
    if type(degree) is not int:
        check_degree(degree)
    options = Options.of(given)
    roles = options.roles() | {"by": by}
    table, xs, y, weighting, roles = read_xy(x, y, data, roles, options.where, options.exclude)
    design = plain_design(tuple(xs), y, int(degree), bool(intercept))
    return Job(LinearModel(design, weighting, checked_level(options.level)), table, options, roles)


def formula_job(formula: str, data: Any, given: dict[str, Any], by: Any = None) -> Job:
    from kaiki.formula.terms import formula_design

    options = Options.of(given)
    table, roles = read_data(data, options.roles() | {"by": by})
    design = formula_design(formula, table, named_columns(table, roles))
    aliases = {"y": design.numbers[-1]} | ({"x": design.predictors[0]} if len(design.predictors) == 1 else {})
    model = LinearModel(design, take_weighting(table, roles, aliases), checked_level(options.level))
    return Job(model, chosen_rows(table, options.where, options.exclude), options, roles)


def _differs(value: Any, default: Any) -> bool:
    return value is not default and not (isinstance(value, str) and value == default)
