"""kaiki.fit_trendline."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

from kaiki.api.inputs import read_xy
from kaiki.errors import FitError, UsageError
from kaiki.messages import Message
from kaiki.models.inference import checked_level
from kaiki.models.trendlines.design import KINDS, Form
from kaiki.models.trendlines.fit import fit_trend
from kaiki.models.weights import Weighting
from kaiki.results.regression import Questions
from kaiki.results.trendline import TrendResult
from kaiki.tables import Table
from kaiki.tables.combine import gather

if TYPE_CHECKING:
    from kaiki.results.trend_comparison import TrendComparison


def fit_trendline(
    x: Any = None,
    y: Any = None,
    *,
    kind: str | None = "exponential",
    data: Any = None,
    degree: int | None = None,
    intercept: float | None = None,
    forward: float = 0,
    backward: float = 0,
    weights: Any = None,
    sigma: Any = None,
    counts: Any = None,
    by: Any = None,
    level: float = 0.95,
    where: str | None = None,
    exclude: Any = None,
    **questions: Any,
) -> Any:
    """An Excel trendline: "linear", "polynomial", "logarithmic", "exponential" or "power".

    The last two are fitted on ln y, as in Excel, and their terms are a and b of a·e^(bx) and a·x^b.
    `kind=None` compares all that apply, by the AICc of their least-squares fits in y.

    `degree` is the polynomial's, 2 by default. `intercept` sets y at x = 0. `forward` and `backward` extend the
    plotted curve, in units of x. The other options, such as `predict`, are those of `kaiki.fit`.

    Returns a TrendResult, or a TrendComparison, or with `by` a table that holds one for each group.
    """
    asked = Questions.take(questions)
    for name in questions:
        raise UsageError("trend.unknown_option", name=name)
    roles = {"weights": weights, "sigma": sigma, "counts": counts, "by": by}
    table, xs, y, weighting, roles = read_xy(x, y, data, roles, where, exclude, "kaiki trend")
    if len(xs) > 1:
        raise UsageError("trend.one_x", names=xs)
    if kind is None:
        forms = [Form.checked(k, xs[0], y, degree if k == "polynomial" else None, intercept) for k in KINDS]
    else:
        forms = [Form.checked(kind, xs[0], y, degree, intercept)]
    reach = _distance("backward", backward), _distance("forward", forward)
    job = _Job(forms, weighting, checked_level(level), asked, reach)
    if by is None:
        return job.compare(table) if kind is None else job.fit(table)
    return _grouped(job, table, roles["by"])


class _Job(NamedTuple):
    forms: Sequence[Form]
    weighting: Weighting
    level: float
    questions: Questions
    reach: tuple[float, float]

    @property
    def columns(self) -> list[str]:
        return [self.forms[0].x, self.forms[0].y, *self.weighting.columns]

    def fit(self, table: Table, place: int = 0) -> TrendResult:
        record = fit_trend(self.forms[place], self.weighting, self.level, table)
        return TrendResult(record, self.questions, self.reach)

    def compare(self, table: Table) -> "TrendComparison":
        from kaiki.models.grouping import HeldRows
        from kaiki.models.trendlines.ranking import fit_in_y
        from kaiki.results.trend_comparison import Rival, TrendComparison

        # The fits in y need the rows in memory, so every kind may as well share one reading of them.
        table = HeldRows(table, gather(table, list(dict.fromkeys(self.columns))))

        def outcome(place: int) -> Rival | Message:
            if trouble := self.forms[place].intercept_trouble():
                return Message(trouble)
            try:
                trendline = self.fit(table, place)
                return Rival(trendline, fit_in_y(trendline.record, table))
            except FitError as error:
                return error.message

        return TrendComparison({form.kind: outcome(place) for place, form in enumerate(self.forms)})


def _grouped(job: _Job, table: Table, by: Any) -> Any:
    from kaiki.models.grouping import key_columns, split
    from kaiki.results.fit_table import SeparateFits
    from kaiki.results.trend_comparison import GroupComparisons

    groups = split(table, key_columns(table, by), job.columns)
    return SeparateFits(groups, job.fit) if len(job.forms) == 1 else GroupComparisons(groups, job.compare)


def _distance(option: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise UsageError("trend.bad_distance", option=option, value=str(value))
    return float(value)
