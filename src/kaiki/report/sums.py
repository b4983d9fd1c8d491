"""The summary, the working and the picture of a line that is known only by its sums."""

import numpy as np

from kaiki.messages import Message
from kaiki.models.pair_sums import root
from kaiki.models.sums import ALTERNATIVES, SumsFit
from kaiki.report.document import Document, Equation, Facts, Heading, Math, Number, Paragraph
from kaiki.report.figure import Axis, Figure, Panel, Points
from kaiki.report.linear import linear_equation, linear_summary, linear_title
from kaiki.report.linear_figures import fit_title, fitted_curve
from kaiki.report.working.goodness import error_steps, r_squared_steps
from kaiki.report.working.pair import (
    INTERCEPT,
    SLOPE,
    correlation_steps,
    covariance_steps,
    line_derivation,
    line_steps,
    mean_step,
    raw_sum_steps,
)
from kaiki.report.working.steps import UNWEIGHTED, step

_SYMBOLS = {
    "n": "n",
    "mean_x": r"\bar x",
    "mean_y": r"\bar y",
    "sum_x": r"\sum x",
    "sum_y": r"\sum y",
    "sxx": r"\sum (x - \bar x)^2",
    "sxy": r"\sum (x - \bar x)(y - \bar y)",
    "syy": r"\sum (y - \bar y)^2",
    "sum_xx": r"\sum x^2",
    "sum_xy": r"\sum xy",
    "sum_yy": r"\sum y^2",
}
_SDS_DRAWN = 2


def sums_summary(fit: SumsFit) -> Document:
    if fit.pair.syy is not None:
        return linear_summary(fit)
    facts = Facts([(SLOPE, fit.coefficients[1]), (INTERCEPT, fit.coefficients[0]), (Message("linear.n"), fit.n)])
    return [Heading(linear_title(fit)), Equation([linear_equation(fit)]), facts]


def sums_working(fit: SumsFit, derivation: bool = False) -> Document:
    sums = fit.pair
    given = [Math(f"{_SYMBOLS[name]} = #value", value=Number(value, 15)) for name, value in fit.given.items()]
    document: Document = [
        Heading(Message("working.title")),
        Paragraph(Message("working.unrounded")),
        Heading(Message("sums.given"), 2),
        Equation(given),
        *(line_derivation(UNWEIGHTED) if derivation else []),
        *_centring_steps(fit),
        *covariance_steps(sums, UNWEIGHTED),
        *line_steps(sums),
        *(raw_sum_steps(sums, None, UNWEIGHTED) if "sum_xy" in fit.given else []),
    ]
    if not sums.syy:
        return document
    residual = r"\sum (y - \hat y)^2 = #syy - #slope \times #sxy"
    symbols = {name: Math(_SYMBOLS[name]) for name in ("syy", "sxy")}
    numbers = {"a": sums.syy, "b": sums.slope, "c": sums.sxy}
    return [
        *document,
        *correlation_steps(sums),
        Heading(Message("sums.rss"), 2),
        step(
            residual,
            r"#a - #b \times #c",
            sums.syy - sums.slope * sums.sxy,
            slope=SLOPE,
            **symbols,
            **numbers,
        ),
        *r_squared_steps(fit, UNWEIGHTED),
        *error_steps(fit, UNWEIGHTED),
    ]


def _centring_steps(fit: SumsFit) -> Document:
    """From each raw sum that was given to the mean, or the sum about the means, that it stands for."""
    sums, steps = fit.pair, []
    means = {"x": sums.mean_x, "y": sums.mean_y}
    for centred, raw in ALTERNATIVES.items():
        if raw in fit.given and centred.startswith("mean"):
            steps.append(mean_step(raw[-1], sums.n, means[raw[-1]], UNWEIGHTED))
        elif raw in fit.given:
            u, v = raw[-2], raw[-1]
            product, numbers = (rf"\bar{{{u}}}^2", "#u^2") if u == v else (r"\bar x \bar y", r"#u \times #v")
            slots = {"raw": Number(fit.given[raw], 15), "N": sums.n, "u": means[u], "v": means[v]}
            formula = rf"{_SYMBOLS[centred]} = {_SYMBOLS[raw]} - n \, {product}"
            steps.append(step(formula, rf"#raw - #N \times {numbers}", getattr(sums, centred), **slots))
    return [Heading(Message("sums.centring"), 2), *steps] if steps else []


def sums_figure(fit: SumsFit) -> Figure:
    sums = fit.pair
    x, y, reach = float(sums.mean_x), float(sums.mean_y), _SDS_DRAWN * float(root(sums.sxx / sums.n))
    means = Points(np.array([[x, y]]), "data", Message("sums.means", point=Math("(#x, #y)", x=x, y=y)))
    layers = [means, *fitted_curve(fit, x - reach, x + reach)]
    panel = Panel([Axis(fit.predictors[0]), Axis(fit.response)], layers, fit_title(fit))
    return Figure([panel], Message("sums.picture", sds=_SDS_DRAWN))
