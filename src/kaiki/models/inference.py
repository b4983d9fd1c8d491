"""What every regression has in common: estimates, goodness of fit, and predictions with their intervals."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from kaiki.errors import DataError, UsageError
from kaiki.messages import Message
from kaiki.models.weights import Weighting
from kaiki.numeric.distributions import f_p_value, t_critical, t_p_value
from kaiki.numeric.lanes import Floats
from kaiki.numeric.numbers import Numbers, finite
from kaiki.tables.combine import gather
from kaiki.tables.options import SECONDS_IN
from kaiki.tables.table import Batch, Table

if TYPE_CHECKING:
    from kaiki.tables.time_axis import TimeAxis


class Estimate(NamedTuple):
    """NaN is undefined, here and in every record."""

    name: str
    estimate: float
    std_error: float
    t: float
    p: float
    ci_low: float
    ci_high: float


class Goodness(NamedTuple):
    n: int
    rows_skipped: int
    df_residual: int
    rss: float
    residual_sd: float
    r_squared: float
    adjusted_r_squared: float
    f: float
    f_p: float


class Prediction(NamedTuple):
    """Arrays with an entry a point, or floats for a single point."""

    fit: Any
    ci_low: Any
    ci_high: Any
    pi_low: Any
    pi_high: Any


def estimates(names: Sequence[str], values: Any, std_errors: Any, df: float, level: float) -> list[Estimate]:
    critical = t_critical(level, df)
    return [
        Estimate(name, value, error, t, t_p_value(t, df), value - critical * error, value + critical * error)
        for name, value, error in zip(names, map(float, values), map(float, std_errors))
        for t in [ratio(value, error)]
    ]


def goodness(
    n: int,
    skipped: int,
    parameters: int,
    rss: float,
    regression: float,
    centred: bool = True,
    unit: float = 1.0,
) -> Goodness:
    """From the residual and the regression sums of squares, each in units of `unit` squared."""
    df, df_model, total = n - parameters, parameters - centred, rss + regression
    variance = ratio(rss, df)
    f = ratio(ratio(regression, df_model), variance)
    adjusted = 1 - ratio(variance * (n - centred), total)
    sd, p = math.sqrt(variance) * unit, f_p_value(f, df_model, df)
    return Goodness(n, skipped, df, rss * unit * unit, sd, ratio(regression, total), adjusted, f, p)


def ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom > 0 else math.nan


def checked_level(level: Any) -> float:
    if not 0 < finite(level) < 1:
        raise UsageError("common.bad_level", level=str(level))
    return float(level)


class Regression(ABC):
    """A fitted y = f(x): linear, a trendline or a curve. Subclasses set or compute these attributes."""

    response: str
    predictors: Sequence[str]
    """The number columns that a prediction needs."""
    levels: Mapping[str, Sequence[Any]] = {}
    """The category columns that it needs, with the levels that were fitted."""
    ranges: Mapping[str, tuple[float, float]]
    """The least and greatest value fitted, for each predictor where that is known."""
    axes: Mapping[str, "TimeAxis"] = {}
    """The predictors that are dates."""
    names: Sequence[str]
    coefficients: Floats
    std_errors: Floats
    goodness: Goodness
    notices: Sequence[Message]
    weighting: Weighting
    level: float
    table: Table | None
    """Where the rows can be read again. None for a model that was loaded or accumulated."""
    method: Message | None = None
    """How the estimates or their errors were found, if not by ordinary least squares."""

    @abstractmethod
    def mean_at(self, batch: Batch, errors: bool = True) -> tuple[Floats, Floats]:
        """The fitted value at each row and, if asked for, its standard error."""

    @property
    def df(self) -> float:
        """Of tests and intervals. Known sigmas leave nothing to estimate, so their quantiles are normal."""
        return math.inf if self.weighting.kind == "sigma" else self.goodness.df_residual

    @property
    def scatter(self) -> float:
        """The standard deviation of one observation of weight 1."""
        return 1.0 if self.weighting.kind == "sigma" else self.goodness.residual_sd

    def terms(self) -> list[Estimate]:
        return estimates(self.names, self.coefficients, self.std_errors, self.df, self.level)

    def predict(
        self,
        batch: Batch,
        level: float | None = None,
        new_weight: Any = None,
        new_sigma: Any = None,
        replicates: float = 1,
    ) -> Prediction:
        """The prediction interval is for the mean of `replicates` new points, and NaN if their weight is unknown."""
        fit, error = self.mean_at(batch)
        known = {self.response: fit} | {name: column.floats() for name, column in batch.numbers.items()}
        weight = self.weighting.at(known, new_weight, new_sigma) * replicates
        if np.shape(weight) not in ((), fit.shape):
            raise UsageError("linear.new_weight_count")
        critical = t_critical(self.level if level is None else checked_level(level), self.df)
        with np.errstate(all="ignore"):
            mean, single = critical * error, critical * np.hypot(error, self.scatter / np.sqrt(weight))
            return Prediction(fit, fit - mean, fit + mean, fit - single, fit + single)

    def along(self, x: Floats) -> Batch:
        """Points of a model with one predictor. Override it to blank those that `mean_at` would refuse."""
        return Batch(range(len(x)), {self.predictors[0]: Numbers(x)}, {})

    def rows_again(self) -> Table:
        if self.table is None:
            raise DataError("linear.no_rows_kept")
        return self.table

    def unchanged_rows(self) -> Table:
        """For a pass that doesn't check the rows itself. Override it where they can be checked."""
        return self.rows_again()

    def points(self, table: Table, read: Any = None, carried: Sequence[str] = ()) -> Iterator[Batch]:
        """Batches of a table of new points, under the model's own column names, with any `carried` labels."""
        weights = [name for name in self.weighting.columns if name in table.names and name != self.response]
        numbers = {name: table.find(name) for name in (*self.predictors, *weights)}
        labels = {name: table.find(name) for name in (*self.levels, *carried)}
        for batch in (read or table.batches)(list(dict.fromkeys(numbers.values())), list(labels.values())):
            yield Batch(
                batch.rows,
                {name: batch.numbers[found] for name, found in numbers.items()},
                {name: batch.labels[found] for name, found in labels.items()},
            )

    def all_points(self, table: Table) -> Batch:
        return next(self.points(table, lambda *columns: [gather(table, *columns)]))

    def point(self, batch: Batch, row: int) -> dict[str, Any]:
        """One of those points, with dates as text."""
        point: dict[str, Any] = {name: float(batch.numbers[name].values[row]) for name in self.predictors}
        point |= {name: axis.text(point[name]) for name, axis in self.axes.items() if point[name] == point[name]}
        for name in self.levels:
            codes, levels = batch.labels[name]
            point[name] = None if codes[row] < 0 else levels[codes[row]]
        return point

    def estimated_date(self, x: float) -> str | None:
        """A place on the one time axis, to the coarsest round unit that is fine beside the data's span."""
        if not math.isfinite(x):
            return None
        ((name, axis),) = self.axes.items()
        low, high = self.ranges.get(name, (0.0, 0.0))
        unit = SECONDS_IN[axis.unit]
        step = next((each for each in (86_400, 60, 1, 1e-3) if 200 * each <= (high - low) * unit), 1e-6) / unit
        return axis.text(float(np.round(x / step)) * step if abs(x) < 2.0**53 * step else x)

    def outside(self, batch: Batch) -> np.ndarray:
        """Which rows are extrapolations."""
        outside = np.zeros(len(batch.rows), bool)
        for name, (least, greatest) in self.ranges.items():
            values = batch.numbers[name].floats()
            outside |= (values < least) | (values > greatest)
        return outside
