"""The summary of a curve fit, and the list of built-in curves."""

import math

import numpy as np

from kaiki.messages import Message
from kaiki.models.curves.catalogue import BUILT_INS
from kaiki.models.curves.fit import CurveFit
from kaiki.report.document import Document, Equation, Facts, Grid, Heading, Inline, Math, Number, Paragraph
from kaiki.report.estimates import estimates_grid, goodness_facts, terms_grid, weighting_note
from kaiki.report.expression import typeset


def curve_summary(fit: CurveFit) -> Document:
    curve = fit.curve
    labels = [Message("curves.fixed", name=name) if name in curve.fixed else name for name in fit.names]
    variables = [name if name == column else f"{name} = {column}" for name, column in curve.variables.items()]
    roles: list[tuple[Inline, Inline]] = [
        (Message("curves.variables"), Message("curves.list", items=variables)),
        (Message("curves.parameters"), Message("curves.list", items=list(fit.names))),
    ]
    return [
        Heading(curve_title(fit)),
        *([Equation([curve_equation(fit), Math("= #right", right=fitted_right_side(fit))])] if curve.right else []),
        Facts(roles),
        *weighting_note(fit),
        terms_grid(fit, labels),
        *_derived(fit),
        goodness_facts(fit, (Message("curves.rss"), fit.goodness.rss)),
    ]


def curve_title(fit: CurveFit) -> Message:
    kind = Message(BUILT_INS[fit.curve.built_in].title if fit.curve.built_in else "curves.curve")
    return Message("curves.title", kind=kind, y=fit.response, x=list(fit.predictors))


def curve_equation(fit: CurveFit) -> Math:
    curve = fit.curve
    right = Math("f(#names)", names=", ".join([*curve.variables, *fit.names]))
    return Math("#y = #right", y=typeset(curve.left), right=typeset(curve.right) if curve.right else right)


def fitted_right_side(fit: CurveFit, digits: int = 7) -> Math:
    """Each value has `digits`, or more where they would not reach its standard error: a peak at 1000000.25."""
    assert fit.curve.right is not None
    values: dict[str, Inline] = dict(fit.curve.variables)
    for name, value, error in zip(fit.names, fit.coefficients.tolist(), fit.std_errors.tolist()):
        needed = math.ceil(math.log10(abs(value) / error)) + 1 if error > 0 and 1 < abs(value) / error < np.inf else 0
        values[name] = Number(value, min(max(digits, needed), 15))
    return typeset(fit.curve.right, values)


def _derived(fit: CurveFit) -> Document:
    if not fit.derived:
        return []
    labels = [Message(_DERIVED[value.name]) if value.name in _DERIVED else value.name for value in fit.derived]
    header, rows, _ = estimates_grid(fit.derived, fit.level, labels)
    without_tests = [[*row[:3], *row[5:]] for row in (header, *rows) if row]
    return [Heading(Message("curves.derived"), 2), Grid(without_tests[0], without_tests[1:])]


_DERIVED = {
    "half_life": "curves.half_life",
    "time_constant": "curves.time_constant",
    "doubling_time": "curves.doubling_time",
    "FWHM": "curves.fwhm",
    "area": "curves.area",
    "steepest_slope": "curves.steepest_slope",
    "span": "curves.span",
    "lag": "curves.lag",
    "period": "curves.period",
}


def catalogue_document() -> Document:
    document: Document = [Heading(Message("curves.catalogue"))]
    for name, curve in BUILT_INS.items():
        lines = [("y", curve.equation), *curve.derived.items()]
        heading = Message("curves.catalogue_entry", name=name, title=Message(curve.title))
        document += [Heading(heading, 2), Facts([(symbol, f"= {formula}") for symbol, formula in lines])]
    return [*document, Paragraph(Message("curves.catalogue_note"))]
