"""kaiki.fit and kaiki.fit_formula."""

from typing import TYPE_CHECKING, Any, NamedTuple

from kaiki.api.inputs import chosen_rows, named_columns, read_data, read_xy, spread, take_weighting
from kaiki.errors import UsageError
from kaiki.formula.design import check_degree, plain_design
from kaiki.models.inference import checked_level
from kaiki.models.linear import fit_linear
from kaiki.models.linear_model import LinearModel
from kaiki.results.linear import NO_REQUESTS, Fit, Requests
from kaiki.results.regression import NO_QUESTIONS, Questions
from kaiki.tables import Table

if TYPE_CHECKING:
    from collections.abc import Sequence

    from kaiki.api.methods import Method


class Options(NamedTuple):
    """What every linear fit accepts by keyword."""

    weights: Any = None
    sigma: Any = None
    counts: Any = None
    level: float = 0.95
    where: str | None = None
    exclude: Any = None
    scheduler: Any = None
    se: str | None = None
    cluster: Any = None
    lags: int | None = None
    robust: bool | str = False
    sigma_x: Any = None
    deming: float | None = None
    questions: Questions = NO_QUESTIONS
    requests: Requests = NO_REQUESTS

    @classmethod
    def of(cls, given: dict[str, Any]) -> "Options":
        if not given:
            return _DEFAULTS
        for name in given.keys() - _NAMES:
            raise UsageError("linear.unknown_option", name=name, known=", ".join(_NAMES))
        given = {name: value for name, value in given.items() if value is not None}
        if str(given.get("se")).lower() == "classical" and given.keys().isdisjoint(("cluster", "lags")):
            del given["se"]
        requests = Requests(**{name: given.pop(name) for name in Requests._fields if name in given})
        questions = Questions.take(given)
        return cls(**given, questions=questions, requests=requests)

    def roles(self) -> dict[str, Any]:
        """The options that are a column, or a vector that becomes one."""
        weights = {"weights": self.weights, "sigma": self.sigma, "counts": self.counts}
        return weights | {"cluster": self.cluster, "sigma_x": self.sigma_x}

    def beyond_sums(self) -> list[str]:
        """The options in use that Moments alone can't serve for many fits at once."""
        values = self._asdict() | self.questions._asdict() | self.requests._asdict()
        return [name for name in (*_METHODS, *Questions._fields, *Requests._fields) if _is_set(values[name])]


_DEFAULTS = Options()
_NAMES = (*Options._fields[:-2], *Questions._fields, *Requests._fields)
_METHODS = _NAMES[_NAMES.index("se") : _NAMES.index("predict")]


class Job(NamedTuple):
    """A fit that is ready to run, on its table or on any group of it."""

    model: LinearModel
    table: Table
    options: Options
    roles: dict[str, Any]
    """The column, or columns, of each role other than the weights."""
    method: "Method | None" = None

    def run(self, table: Table) -> Fit:
        record = self.method.fit(self.model, table) if self.method else fit_linear(self.model, table)
        result = Fit(record, self.options.questions, self.options.requests)
        if self.options is not _DEFAULTS and result.asked:
            result.answers_document()  # now, while the data is as it was, and an error is this fit's alone
        return result

    def columns(self) -> "tuple[Sequence[str], Sequence[str]]":
        """The numbers and the labels that `run` reads."""
        numbers, labels = self.method[1:] if self.method else ((), ())
        return [*self.model.numbers, *numbers], [*self.model.design.categories, *labels]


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
    - `se`: "classical", "hc0" to "hc3", "cluster" with `cluster`, or "hac" with `lags`.
    - `robust` (True, "huber" or "bisquare") resists outliers. `sigma_x` with `sigma` gives York's line, and
      `deming` (y's error variance ÷ x's) Deming's.
    - `predict` and `invert` (with `replicates`): values for the summary and the JSON. A weighted fit may need
      `new_weight` or `new_sigma`.
    - `anova`, `compare`, `test`, `standardised`, `aic`, `diagnostics` and `calibration` add to the summary and
      the JSON what the fit's attributes of the same names give.
    - `scheduler` is the address of a Dask cluster.
    """
    job = xy_job(x, y, data, degree, intercept, options)
    return job.run(job.table)


def fit_formula(formula: str, data: Any, **options: Any) -> Fit:
    """The fit of a formula such as "log(y) ~ a + b*C(g)". The options are those of `fit`."""
    job = formula_job(formula, data, options)
    return job.run(job.table)


def xy_job(x: Any, y: Any, data: Any, degree: int, intercept: bool, given: dict[str, Any], by: Any = None) -> Job:
    if type(degree) is not int:
        check_degree(degree)
    options = Options.of(given)
    roles = options.roles() | {"by": by}
    table, xs, y, weighting, roles = read_xy(x, y, data, roles, options.where, options.exclude)
    design = plain_design(tuple(xs), y, int(degree), bool(intercept))
    return _job(LinearModel(design, weighting, checked_level(options.level)), table, options, roles)


def formula_job(formula: str, data: Any, given: dict[str, Any], by: Any = None) -> Job:
    from kaiki.formula.terms import formula_design

    options = Options.of(given)
    table, roles = read_data(data, options.roles() | {"by": by})
    design = formula_design(formula, table, named_columns(table, roles))
    aliases = {"y": design.numbers[-1]} | ({"x": design.predictors[0]} if len(design.predictors) == 1 else {})
    model = LinearModel(design, take_weighting(table, roles, aliases), checked_level(options.level))
    return _job(model, chosen_rows(table, options.where, options.exclude), options, roles)


def _job(model: LinearModel, table: Table, options: Options, roles: dict[str, Any]) -> Job:
    method = None
    if options is not _DEFAULTS and any(_is_set(getattr(options, name)) for name in _METHODS):
        from kaiki.api.methods import choose_method

        method = choose_method(options, model, table, roles)
        if method.numbers or method.labels:  # their blanks skip rows, which workers would not see
            if options.scheduler is not None:
                raise UsageError("common.conflict", first="--scheduler", second="--cluster / --sigma-x")
            return Job(model, table, options, roles, method)
    return Job(model, spread(table, options.scheduler), options, roles, method)


def _is_set(value: Any) -> bool:
    return value is not None and value is not False
