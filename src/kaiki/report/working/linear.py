"""The worked solution of a linear fit, from the fit's own sums, coefficients and residuals."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from kaiki.formula.design import label
from kaiki.messages import Message
from kaiki.models.linear import LinearFit
from kaiki.models.pair_sums import PairSums
from kaiki.numeric.lanes import Floats
from kaiki.report.document import Document, Heading, Paragraph
from kaiki.report.working.goodness import goodness_steps
from kaiki.report.working.normal import NormalEquations
from kaiki.report.working.pair import (
    correlation_steps,
    covariance_steps,
    deviation_steps,
    line_derivation,
    line_steps,
    raw_sum_steps,
)
from kaiki.report.working.steps import COUNTED, UNWEIGHTED, WEIGHTED, Ends, Notation, ends

_NOTATIONS = {None: UNWEIGHTED, "counts": COUNTED, "weights": WEIGHTED, "sigma": WEIGHTED}


def linear_working(fit: LinearFit, derivation: bool = False) -> Document:
    notation = _NOTATIONS[fit.weighting.kind]
    rows = ends(_fitted_rows(fit)) if fit.table else [None]
    document: Document = [Heading(Message("working.title")), Paragraph(Message("working.unrounded"))]
    if fit.weighting.kind:
        document.append(Paragraph(Message(f"working.by_{fit.weighting.kind}", name=fit.weighting.label)))
    if fit.table is None:
        document.append(Paragraph(Message("working.totals_only")))
    data = [row and row[:-2] for row in rows]
    if fit.design.is_line and fit.design.intercept:
        document += _line(fit, data, notation, derivation)
    else:
        document += NormalEquations(fit, notation).steps(data, derivation)
    return document + goodness_steps(fit, [row and row[-4:] for row in rows], notation)


def _line(fit: LinearFit, rows: Ends, notation: Notation, derivation: bool) -> Document:
    sums = PairSums.of(fit.solution.moments, 1, 2)
    if not fit.coefficients[0] and sums.intercept:  # the solve found it to be no more than rounding
        sums = sums._replace(mean_y=Fraction(sums.slope * sums.mean_x))
    names = {"x": label(fit.design.variables[0]), "y": fit.response}
    return [
        Paragraph(Message("working.line_symbols", n=fit.n, **names)),
        *(line_derivation(notation) if derivation else []),
        *deviation_steps(sums, rows, notation),
        *covariance_steps(sums, notation),
        *line_steps(sums),
        *raw_sum_steps(sums, rows, notation),
        *correlation_steps(sums),
    ]


def _fitted_rows(fit: LinearFit) -> Iterator[list[Floats]]:
    """Each variable with y last, then the weight, the fitted value and the residual."""
    for part in fit.replay():
        used = ~np.isnan(part.residuals)
        weights = np.broadcast_to(1.0, len(used)) if part.rows.weights is None else part.rows.weights
        columns = [
            *(variable.values for variable in part.rows.variables),
            weights,
            part.fitted,
            part.residuals,
        ]
        yield columns if used.all() else [column[used] for column in columns]
