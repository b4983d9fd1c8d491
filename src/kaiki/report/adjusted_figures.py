"""The pictures of a robust, York or Deming fit: those of least squares that still hold, with its own marks."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from kaiki.formula.expression import evaluate, names
from kaiki.messages import Message
from kaiki.models.adjusted import Adjustment
from kaiki.models.linear import LinearFit
from kaiki.models.weights import column_or_expression
from kaiki.report.figure import Figure, Layer, Points, Segments
from kaiki.report.linear_figures import linear_figures
from kaiki.report.scatter import MOST_MARKED

_OF_LEAST_SQUARES = ("squares", "zones", "standardised")


def adjusted_figures(fit: LinearFit, adjustment: Adjustment) -> Mapping[str, Callable[[], Figure]]:
    plain = {kind: draw for kind, draw in linear_figures(fit).items() if kind not in _OF_LEAST_SQUARES}
    if fit.table is None or len(fit.predictors) != 1 or fit.levels or fit.solution.moments.count > MOST_MARKED:
        return plain

    def marked() -> Figure:
        (panel,), caption = plain["fit"]()
        return Figure([panel._replace(layers=[*panel.layers, *_marks(fit, adjustment)])], caption)

    return plain | {"fit": marked}


def _marks(fit: LinearFit, adjustment: Adjustment) -> Iterator[Layer]:
    """The rows that were weighed down, or the error bars of x."""
    given = adjustment.settings.get("sigma_x") if fit.design.variables[0].op == "name" else None
    sigma_x = column_or_expression(given, fit.rows_again()) if given else None
    for part in fit.replay(names(sigma_x) if sigma_x else ()):
        columns, rows = (
            {name: each.floats() for name, each in part.batch.numbers.items()},
            part.batch.positions(),
        )
        at = np.column_stack([columns[fit.predictors[0]], part.rows.variables[-1].floats()])
        if sigma_x:
            used, reach = ~np.isnan(part.residuals), np.outer(evaluate(sigma_x, columns), (1, 0))
            yield Segments((at - reach)[used], (at + reach)[used], "data")
        if (far := np.isin(rows + 1, [each.row for each in adjustment.downweighted])).any():
            yield Points(at[far], "outlier", Message("methods.downweighted"), rows[far])
