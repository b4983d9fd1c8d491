"""The parts of a summary that every regression shares."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from kaiki.messages import Message
from kaiki.models.inference import Estimate, Prediction, Regression
from kaiki.numeric.distributions import chi_square_p_value
from kaiki.report.document import Document, Facts, Grid, Heading, Inline, Number, Paragraph

if TYPE_CHECKING:
    from kaiki.models.inversion import Inversion

_WEIGHTED = {"weights": "linear.by_weights", "sigma": "linear.by_sigma", "counts": "linear.by_counts"}


def weighting_note(fit: Regression) -> Document:
    kind = fit.weighting.kind
    notes = [kind and Message(_WEIGHTED[kind], name=fit.weighting.label), fit.method]
    return [Paragraph(note) for note in notes if note]


def estimates_grid(
    terms: Sequence[Estimate], level: float, labels: Sequence[Inline] | None = None, statistic: str = "t"
) -> Grid:
    percent = Number(level, style="percent")
    header: list[Inline] = [
        "",
        Message("linear.estimate"),
        Message("linear.std_error"),
        statistic,
        Message("linear.p"),
        Message("linear.lower", level=percent),
        Message("linear.upper", level=percent),
    ]
    rows = [
        [name, term.estimate, term.std_error, Number(term.t, 4), p_value(term.p), term.ci_low, term.ci_high]
        for name, term in zip(labels or [term.name for term in terms], terms)
    ]
    return Grid(header, rows)


def terms_grid(fit: Regression, labels: Sequence[Inline] | None = None) -> Grid:
    return estimates_grid(fit.terms(), fit.level, labels, "z" if fit.weighting.kind == "sigma" else "t")


def goodness_facts(fit: Regression, *more: tuple[Inline, Inline], r_squared: bool = True) -> Facts:
    """`more` stand after n."""
    goodness = fit.goodness
    facts: list[tuple[Inline, Inline]] = [
        (Message("linear.n"), goodness.n),
        *more,
        *[
            (Message("linear.r_squared"), goodness.r_squared),
            (Message("linear.adjusted_r_squared"), goodness.adjusted_r_squared),
        ]
        * r_squared,
        (Message("linear.residual_sd"), goodness.residual_sd),
    ]
    if fit.weighting.kind == "sigma":
        facts.append((Message("linear.chi_square", df=goodness.df_residual), goodness.rss))
        facts.append((Message("linear.chi_square_p"), p_value(chi_square_p_value(goodness.rss, goodness.df_residual))))
    return Facts(facts)


def predictions_section(fit: Regression, points: Sequence[tuple[Mapping[str, Any], Prediction]]) -> Document:
    if not points:
        return []
    ends = ("linear.ci_low", "linear.ci_high", "linear.pi_low", "linear.pi_high")
    header: list[Inline] = [
        *points[0][0],
        Message("linear.predicted", name=fit.response),
        *map(Message, ends),
    ]
    rows = [[*map(_typed, at.values()), *prediction] for at, prediction in points]
    return [
        Heading(Message("linear.predictions"), 2),
        Grid(header, rows),
        Paragraph(Message("linear.intervals", level=Number(fit.level, style="percent"))),
    ]


def inversions_section(fit: Regression, inversions: Sequence["Inversion"]) -> Document:
    if not inversions:
        return []
    name, percent = fit.predictors[0], Number(fit.level, style="percent")

    def place(x: float) -> Inline:
        if math.isinf(x):
            return "∞" if x > 0 else "−∞"
        return (fit.axes and fit.estimated_date(x)) or x

    header: list[Inline] = [fit.response, Message("calibration.replicates"), name]
    header += [Message("linear.lower", level=percent), Message("linear.upper", level=percent), ""]
    rows = [
        [
            each.y,
            each.replicates,
            *map(place, each[1:4]),
            Message("calibration.beyond") if each.extrapolated else "",
        ]
        for first in inversions
        for each in (first, *first.others)
    ]
    return [
        Heading(Message("calibration.inversions", x=name, y=fit.response), 2),
        Grid(header, rows),
        Paragraph(Message("calibration.by_band", level=percent)),
    ]


def p_value(p: float) -> Number:
    return Number(p, 3, "p")


def _typed(value: Any) -> Inline:
    return Number(value, 15) if isinstance(value, float) else str(value)
