"""The worked steps of a curve fit, from the fit's own quantities."""

import numpy as np

from kaiki.messages import Message
from kaiki.models.curves.fit import CurveFit
from kaiki.models.curves.minimum import Minimum
from kaiki.models.curves.model import Equation as EquationModel
from kaiki.models.curves.rows import Rows
from kaiki.numeric.lanes import Floats
from kaiki.report.curve import curve_equation
from kaiki.report.document import (
    Document,
    Equation,
    Grid,
    Heading,
    Inline,
    Math,
    Number,
    Paragraph,
    abridged,
    matrix,
)
from kaiki.report.expression import typeset
from kaiki.report.working.steps import step

_MOST_SHOWN = 8


def curve_working(fit: CurveFit, derivation: bool = False) -> Document:
    rows, fitted = fit.replay()
    assert fit.source is not None
    weighted = fit.weighting.kind is not None
    w, big_w = (Math("w_i"), Math("W")) if weighted else ("", "")
    return [
        Heading(Message("curves.working")),
        Heading(Message("curves.step_goal"), 2),
        Paragraph(Message("curves.goal_weighted" if weighted else "curves.goal")),
        Equation([curve_equation(fit)]),
        Equation([Math(r"S = \sum #w r_i^2, \quad r_i = y_i - \hat{y}_i", w=w)]),
        Heading(Message("curves.step_slopes"), 2),
        *_slopes(fit),
        Heading(Message("curves.step_iterate"), 2),
        *(_derivation(big_w) if derivation else []),
        *_iteration(fit, fit.source.minimum, big_w),
        Heading(Message("curves.step_residuals"), 2),
        _residuals(fit, rows, fitted),
        Heading(Message("curves.step_errors"), 2),
        *_errors(fit, big_w),
    ]


def _slopes(fit: CurveFit) -> Document:
    model = fit.curve.model
    if not isinstance(model, EquationModel):
        return [Paragraph(Message("curves.slopes_by_differences"))]
    slopes = [
        Math(r"\frac{\partial \hat{y}}{\partial #name} = #slope", name=name, slope=typeset(slope))
        for name, slope in zip(model.parameters, model.slopes)
    ]
    return [Paragraph(Message("curves.slopes")), Equation(slopes)]


def _derivation(big_w: Inline) -> Document:
    return [
        Paragraph(Message("curves.derivation")),
        Equation([Math(r"S(\delta) \approx (r - J\delta)^\top #W (r - J\delta)", W=big_w)]),
        Equation([Math(r"\frac{\partial S}{\partial \delta} \approx -2 J^\top #W (r - J\delta) = 0", W=big_w)]),
    ]


def _iteration(fit: CurveFit, minimum: Minimum, big_w: Inline) -> Document:
    model = fit.curve.model
    linear = [model.parameters[position] for position in model.linear]
    solved = [Paragraph(Message("curves.solved_exactly", names=linear))] if linear and minimum.searched else []
    return [
        Paragraph(Message("curves.searched" if minimum.searched else "curves.not_searched")),
        *solved,
        Paragraph(Message("curves.iteration")),
        Equation([Math(r"(J^\top #W J + \lambda D) \, \delta = J^\top #W r", W=big_w)]),
        Paragraph(Message("curves.converged")),
        Equation([Math("#name = #value", name=name, value=value) for name, value in fit.values.items()]),
    ]


def _residuals(fit: CurveFit, rows: Rows, fitted: Floats) -> Grid:
    sample, positions = rows.sample, rows.batch.positions()
    residuals = sample.y - fitted
    columns: list[tuple[Inline, Floats]] = [*zip(fit.curve.variables.values(), sample.variables)]
    columns += [(fit.response, sample.y), (Math(r"\hat{y}"), fitted), (Math("r"), residuals)]
    with np.errstate(over="ignore"):
        columns += [] if sample.roots is None else [(Math("w"), sample.roots**2)]
        columns += [(Math("r^2" if sample.roots is None else "w r^2"), sample.weigh(residuals) ** 2)]
    return Grid(
        [Message("curves.row"), *(label for label, _ in columns)],
        abridged(len(fitted), lambda row: [int(positions[row]) + 1, *(float(values[row]) for _, values in columns)]),
        [[Math("S"), *[""] * (len(columns) - 1), fit.goodness.rss]],
    )


def _errors(fit: CurveFit, big_w: Inline) -> Document:
    n, df = fit.goodness.n, fit.goodness.df_residual
    known = fit.weighting.kind == "sigma"
    document: Document = [Paragraph(Message("curves.errors_known" if known else "curves.errors"))]
    if not known:
        slots = {"S": fit.goodness.rss, "n": n, "p": n - df}
        document.append(step(r"s = \sqrt{\frac{S}{n - p}}", r"\sqrt{\frac{#S}{#n - #p}}", fit.scatter, **slots))
    shown, covariance = np.flatnonzero(~np.isnan(fit.std_errors)).tolist(), fit.covariance
    lines = [Math(r"V = #s (J^\top #W J)^{-1}", s="" if known else Math("s^2"), W=big_w)]
    if 0 < len(shown) <= _MOST_SHOWN:
        lines.append(Math("= #V", V=matrix([[Number(float(covariance[i, j]), 4) for j in shown] for i in shown])))
    errors = [
        Math(
            r"\mathrm{SE}(#name) = \sqrt{#v} = #e",
            name=fit.names[k],
            v=float(covariance[k, k]),
            e=float(fit.std_errors[k]),
        )
        for k in shown
    ]
    return [*document, Equation(lines), *([Equation(errors)] if errors else [])]
