"""The summary of a linear fit."""

import math
from fractions import Fraction

import numpy as np

from kaiki.formula.design import Coefficient
from kaiki.formula.syntax import Node
from kaiki.messages import Message
from kaiki.models.inference import ratio
from kaiki.models.linear import PRINTED_DIGITS, LinearFit
from kaiki.numeric.double_double import to_fraction
from kaiki.report.document import (
    Document,
    Equation,
    Facts,
    Grid,
    Heading,
    Inline,
    Math,
    Number,
    Paragraph,
    abridged,
    series,
)
from kaiki.report.estimates import goodness_facts, p_value, terms_grid, weighting_note


def linear_summary(fit: LinearFit) -> Document:
    correlation = [(Message("linear.r"), fit.r)] if fit.design.is_line else []
    return [
        Heading(linear_title(fit)),
        Equation([linear_equation(fit)]),
        *weighting_note(fit),
        terms_grid(fit, coefficient_labels(fit)),
        *_baselines(fit),
        goodness_facts(fit, *correlation, r_squared=fit.is_least_squares),
        *[Paragraph(Message("linear.uncentred"))] * (fit.is_least_squares and not fit.design.intercept),
        *_overall_test(fit),
    ]


def _overall_test(fit: LinearFit) -> Document:
    if not fit.method:
        return [Heading(Message("linear.anova"), 2), anova_grid(fit)]
    name = Message(
        "methods.wald",
        df=fit.rank - bool(fit.solution.variances[0]),
        residual=fit.df if fit.df < math.inf else "∞",
    )
    return [Facts([(name, fit.goodness.f), (Message("linear.p"), p_value(fit.goodness.f_p))])]


def linear_title(fit: LinearFit) -> Message:
    design = fit.design
    if design.is_line:
        return Message("linear.title_line", y=fit.response, x=fit.names[-1])
    if len(design.variables) == 2 and not design.categories:
        degree = max(len(each.column.factors) for each in fit.layout)
        return Message("linear.title_polynomial", y=fit.response, x=design.predictors, degree=degree)
    return Message("linear.title_regression", y=fit.response)


def coefficient_labels(fit: LinearFit) -> list[Inline]:
    labels: list[Inline] = [Message("linear.intercept"), *(each.name for each in fit.layout[1:])]
    if fit.design.is_line:
        labels[1] = Message("linear.slope_of", name=labels[1])
    return labels[fit.first :]


def linear_equation(fit: LinearFit, digits: int = PRINTED_DIGITS, most: int = 60) -> Math:
    """With as many more digits as cancel, so that it gives the predictions to about `digits`.

    A line or a polynomial starts from its highest power, as textbooks and Excel write it.
    """
    digits = min(digits + _cancelled_digits(fit), 30)
    places = [place for place in range(fit.first, len(fit.layout)) if fit.solution.coefficients[place]]
    if len(fit.design.variables) == 2 and not fit.levels:
        places.reverse()

    def term(index: int) -> Math:
        place = places[index]
        value = Number(_exact_coefficient(fit, place), digits)
        return Math(r"#b \, #x", b=value, x=_symbol(fit, fit.layout[place])) if place else Math("#b", b=value)

    return Math("#y = #right", y=_variable(fit.design.variables[-1]), right=series(abridged(len(places), term, most)))


def anova_entries(fit: LinearFit) -> dict[str, dict[str, float]]:
    model_df, residual_df, rss = fit.rank - fit.design.intercept, fit.goodness.df_residual, fit.goodness.rss
    return {
        "regression": {"df": model_df, "ss": fit.regression_ss, "ms": ratio(fit.regression_ss, model_df)},
        "residual": {"df": residual_df, "ss": rss, "ms": ratio(rss, residual_df)},
        "total": {"df": model_df + residual_df, "ss": fit.regression_ss + rss},
    }


def anova_grid(fit: LinearFit) -> Grid:
    regression, residual, total = (entry.values() for entry in anova_entries(fit).values())
    header: list[Inline] = [
        "",
        Message("linear.df"),
        Message("linear.ss"),
        Message("linear.ms"),
        "F",
        Message("linear.p"),
    ]
    rows: list[list[Inline]] = [
        [Message("linear.regression"), *regression, fit.goodness.f, p_value(fit.goodness.f_p)],
        [Message("linear.residual"), *residual, "", ""],
    ]
    return Grid(header, rows, [[Message("linear.total"), *total, "", "", ""]])


def _baselines(fit: LinearFit) -> Document:
    contrasted = sorted({k for piece in fit.design.pieces for k in piece.contrasts})
    levels = [f"{name}[{fit.levels[name][0]}]" for name in (fit.design.categories[k] for k in contrasted)]
    return [Paragraph(Message("linear.baselines", levels=levels))] if levels else []


def _cancelled_digits(fit: LinearFit) -> int:
    """By how many digits the largest terms exceed the spread of y, less the one that can be spared."""
    moments = fit.solution.moments
    ranges = np.ldexp(moments.ranges[:, : moments.basis.variables], np.negative(moments.exponents[:-1]))
    with np.errstate(all="ignore"):
        peaks = np.exp(moments.basis.powers[:-1] @ np.log(abs(ranges).max(axis=0).clip(1e-300)))
        excess = abs(fit.solution.coefficients) @ peaks / (ranges[1, -1] - ranges[0, -1])
    return math.ceil(math.log10(excess)) - 1 if 10 < excess < math.inf else 0


def _exact_coefficient(fit: LinearFit, place: int) -> Fraction | float:
    """The coefficient with its low part, which matters once more than 16 digits cancel."""
    moments, (high, low) = fit.solution.moments, fit.solution.plain[:, -1, place]
    exponent = moments.exponents[-2] - sum(moments.exponents[v] for v in fit.layout[place].column.factors)
    return to_fraction((high, low)) * Fraction(2) ** exponent if math.isfinite(high + low) else math.nan


def _symbol(fit: LinearFit, coefficient: Coefficient) -> Math:
    factors, cell = coefficient.column
    parts: list[Inline] = [f"{fit.design.categories[k]}[{level}]" for k, level in cell]
    for variable in dict.fromkeys(factors):
        tree, power = fit.design.variables[variable], factors.count(variable)
        base = _variable(tree) if tree.op in ("name", "call") else Math("(#x)", x=_variable(tree))
        parts.append(base if power == 1 else Math("#x^{#k}", x=base, k=power))
    return series(parts, r"\cdot")


def _variable(tree: Node) -> Inline:
    if tree.op == "name":
        return tree.text
    from kaiki.report.expression import typeset

    return typeset(tree, {})
