"""The summary and the working of a trendline."""

import math

from kaiki.messages import Message
from kaiki.models.linear import PRINTED_DIGITS
from kaiki.models.trendlines.design import Form
from kaiki.models.trendlines.fit import Trendline
from kaiki.report.document import Document, Equation, Facts, Heading, Inline, Math, Number, Paragraph
from kaiki.report.estimates import goodness_facts, terms_grid, weighting_note
from kaiki.report.linear import coefficient_labels, linear_equation

_LOG_WEIGHTS = {"weights": "trend.weights_on_logs", "sigma": "trend.sigma_on_logs"}


def kind_name(kind: str, degree: int = 1) -> Message:
    return Message("trend.of_degree", degree=degree) if degree > 1 else Message(f"trend.kind_{kind}")


def trend_summary(trend: Trendline) -> Document:
    form = trend.form
    title = Message("trend.title", kind=kind_name(form.kind, form.degree), x=form.x, y=form.y)
    labels = (
        None if form.log_y else [*[Message("linear.intercept")] * trend.line.first, *coefficient_labels(trend.line)]
    )
    return [
        Heading(title),
        Equation([trend_equation(trend)]),
        *weighting_note(trend),
        terms_grid(trend, labels),
        _scores(trend),
        *map(Paragraph, method_notes(trend)),
    ]


def trend_equation(trend: Trendline, digits: int = PRINTED_DIGITS) -> Math:
    form, line = trend.form, trend.line
    if form.log_y and not 0 < trend.coefficients[0] < math.inf:
        return linear_equation(line, digits)
    if form.log_y:
        return growth_equation(form, trend.coefficients[0], trend.coefficients[1], digits)
    equation = linear_equation(line, digits)
    if not form.intercept:
        return equation
    return Math("#y = #right + #c", y=form.y, right=equation.slots["right"], c=Number(form.intercept, 15))


def growth_equation(form: Form, a: float, b: float, digits: int = PRINTED_DIGITS) -> Math:
    """b gets as many more digits as the exponent has before its point."""
    extra = int(math.log10(max(abs(math.log(abs(a))), 1))) if 0 < abs(a) < math.inf else 0
    template = r"#y = #a \, #x^{#b}" if form.log_x else r"#y = #a \, e^{#b \, #x}"
    return Math(template, y=form.y, x=form.x, a=Number(a, digits), b=Number(b, digits + extra))


def method_notes(trend: Trendline) -> list[Message]:
    form, line, notes = trend.form, trend.line, []
    if form.intercept is not None:
        notes.append(Message("trend.intercept_set", value=Number(form.intercept, 15)))
    if form.log_y:
        notes.append(Message("trend.on_logs", line=linear_equation(line), y=form.y))
    if form.log_y and trend.weighting.kind in _LOG_WEIGHTS:
        notes.append(Message(_LOG_WEIGHTS[trend.weighting.kind], y=form.y))
    return notes


def named_scores(trend: Trendline) -> list[tuple[Inline, float]]:
    """Each R² that differs in meaning, under its own name."""
    form, own = trend.form, trend.goodness.r_squared
    if form.log_y:
        return [
            (Message("trend.r_squared_log"), own),
            (Message("trend.r_squared_original"), trend.in_y.r_squared),
        ]
    if form.intercept is not None:
        return [
            (Message("trend.r_squared_intercept"), own),
            (Message("trend.r_squared_mean"), trend.in_y.r_squared),
        ]
    return [("R²", own)]


def _scores(trend: Trendline) -> Facts:
    form, named = trend.form, named_scores(trend)
    if len(named) == 1:
        return goodness_facts(trend, *[(Message("linear.r"), trend.line.r)] * (form.kind == "linear"))
    n, _, _, scatter, *tests = goodness_facts(trend).items
    scatter = (Message("trend.residual_sd_log"), scatter[1]) if form.log_y else scatter
    correlation = (Message("trend.squared_correlation"), trend.in_y.squared_correlation)
    return Facts([n, *named, correlation, scatter, *tests])


def trend_working(trend: Trendline, derivation: bool = False) -> Document:
    from kaiki.report.working.linear import linear_working

    title, *steps = linear_working(trend.line, derivation)
    return [title, *_straightening(trend), *steps, *_way_back(trend)]


def _straightening(trend: Trendline) -> Document:
    form = trend.form
    document: Document = []
    if form.log_y:
        template = (
            r"y = a \, x^b \quad \Rightarrow \quad \ln y = \ln a + b \ln x"
            if form.log_x
            else r"y = a \, e^{b \, x} \quad \Rightarrow \quad \ln y = \ln a + b \, x"
        )
        document += [Paragraph(Message("trend.straighten")), Equation([Math(template)])]
    elif form.log_x:
        document.append(Paragraph(Message("trend.straighten_x", x=form.x)))
    if form.intercept is not None:
        document.append(Paragraph(Message("trend.take_out_intercept", response=trend.line.response)))
    if form.log_y and trend.weighting.kind in _LOG_WEIGHTS:
        document.append(Paragraph(Message(_LOG_WEIGHTS[trend.weighting.kind], y=form.y)))
    return document


def _way_back(trend: Trendline) -> Document:
    form, (a, *rest) = trend.form, trend.coefficients
    if not (form.log_y or form.intercept):
        return []
    document: Document = [Heading(Message("trend.way_back"), 2)]
    if form.log_y and form.intercept is None:
        template = r"a = e^{#log} = #a, \quad b = #b"
        document.append(Equation([Math(template, log=trend.line.coefficients[0], a=a, b=rest[0])]))
    return [*document, Equation([trend_equation(trend)]), Facts(named_scores(trend))]
