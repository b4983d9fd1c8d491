"""The working of a fit whose errors or estimates are not those of ordinary least squares."""

from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from kaiki.formula.design import label
from kaiki.messages import Message
from kaiki.models.adjusted import Adjustment
from kaiki.models.linear import LinearFit
from kaiki.models.measures import covariance
from kaiki.models.resistant import PSI, robust_weights
from kaiki.numeric.lanes import Floats
from kaiki.report.document import Document, Equation, Grid, Heading, Inline, Math, Paragraph, matrix
from kaiki.report.estimates import terms_grid
from kaiki.report.linear import coefficient_labels, linear_equation
from kaiki.report.working.linear import linear_working
from kaiki.report.working.steps import ends

_LARGEST_MATRIX = 6
_SANDWICH = r"V = (X^\top W X)^{-1} \, M \, (X^\top W X)^{-1}"
_MEATS = {
    "hc0": r"M = \sum s_i s_i^\top",
    "hc1": r"M = \frac{n}{n - k} \sum s_i s_i^\top",
    "hc2": r"M = \sum \frac{s_i s_i^\top}{1 - h_i}",
    "hc3": r"M = \sum \frac{s_i s_i^\top}{(1 - h_i)^2}",
    "cluster": r"M = \frac{G}{G - 1} \cdot \frac{n - 1}{n - k} \sum S_g S_g^\top, \quad S_g = \sum s_i",
    "hac": r"M = \sum (1 - \frac{\left| i - j \right|}{L + 1}) \, s_i s_j^\top, \quad \left| i - j \right| \le L",
}
_BOTH_ERRORS = r"\min \sum \frac{(y - a x - b)^2}{\sigma_y^2 + a^2 \sigma_x^2}"
_RULES = {
    "huber": ("methods.reweighting", r"w = \min(1, \frac{k s}{\left| e \right|})"),
    "bisquare": ("methods.reweighting", r"w = (1 - \min(1, \frac{\left| e \right|}{c s})^2)^2"),
    "york": ("methods.both_errors", _BOTH_ERRORS),
    "deming": ("methods.both_errors", _BOTH_ERRORS),
}


def adjusted_working(fit: LinearFit, adjustment: Adjustment, derivation: bool) -> Document:
    if fit.is_least_squares:
        # The ordinary working holds as far as the analysis of variance, which assumes equal variances.
        classical = Heading(Message("linear.anova"), 2)
        start = list(takewhile(lambda block: block != classical, linear_working(fit.ordinary, derivation)))
        rule = [Math(_SANDWICH), Math(_MEATS[adjustment.method])]
        errors: Document = [
            Paragraph(adjustment.description()),
            Paragraph(Message("methods.scores")),
            Equation(rule),
        ]
    else:
        start = _estimates(fit, adjustment)
        errors = [Paragraph(Message("methods.huber_errors" if adjustment.method in PSI else "methods.true_x_errors"))]
    if len(fit.names) <= _LARGEST_MATRIX:
        errors.append(Equation([Math("V = #entries", entries=matrix(covariance(fit).tolist()))]))
    return [
        *start,
        Heading(Message("linear.std_error"), 2),
        *errors,
        Paragraph(Message("methods.diagonal")),
        terms_grid(fit, coefficient_labels(fit)),
    ]


def _estimates(fit: LinearFit, adjustment: Adjustment) -> Document:
    explanation, rule = _RULES[adjustment.method]
    resistant = adjustment.method in PSI
    header: list[Inline] = [Message("methods.row"), *map(label, fit.design.variables)]
    header += [Message("linear.predicted", name=fit.response), Message("linear.residual")]
    header += [Message("methods.weight")] * resistant
    return [
        Heading(Message("working.title")),
        Paragraph(Message("methods.ordinary_first")),
        Equation([linear_equation(fit.ordinary)]),
        Paragraph(adjustment.description()),
        Paragraph(Message(explanation)),
        Equation([Math(rule)]),
        Equation([linear_equation(fit)]),
        *([Grid(header, ends(_rows(fit, resistant)))] if fit.table else []),
    ]


def _rows(fit: LinearFit, resistant: bool) -> Iterator[list[Floats]]:
    for part in fit.replay():
        columns = [part.batch.positions() + 1, *(each.values for each in part.rows.variables)]
        columns += [part.fitted, part.residuals, *([robust_weights(fit, part)] if resistant else [])]
        yield [column[~np.isnan(part.residuals)] for column in columns]
