"""The parts of a linear fit's summary that are shown on request."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from kaiki.messages import Message
from kaiki.models.linear import LinearFit
from kaiki.report.document import Document, Facts, Grid, Heading, Inline, Number, Paragraph, abridged
from kaiki.report.estimates import p_value

if TYPE_CHECKING:
    from kaiki.models.adjusted import Adjustment
    from kaiki.models.calibration import Calibration
    from kaiki.models.diagnostics import Diagnostics, Extreme
    from kaiki.models.hypotheses import FTest
    from kaiki.models.measures import Criteria

MOST_STANDARDS_SHOWN = 100
_MOST_ROWS_SHOWN = 20


def anova_section(fit: LinearFit, kind: str, terms: Sequence["FTest"]) -> Document:
    title = Message("methods.anova_type2" if kind == "type2" else "methods.anova_sequential")
    return _tests_section(fit, title, terms)


def comparison_section(fit: LinearFit, test: "FTest") -> Document:
    return _tests_section(fit, Message("methods.comparison"), [test])


def hypotheses_section(fit: LinearFit, tests: Sequence["FTest"]) -> Document:
    return _tests_section(fit, Message("methods.hypotheses"), tests)


def _tests_section(fit: LinearFit, title: Message, tests: Sequence["FTest"]) -> Document:
    """Wald's tests of an adjusted fit have no sums of squares."""
    squares = not fit.method
    header: list[Inline] = [
        "",
        Message("linear.df"),
        *[Message("linear.ss")] * squares,
        "F",
        Message("linear.p"),
    ]
    rows: list[list[Inline]] = [[test.name, test.df, *[test.ss] * squares, test.f, p_value(test.p)] for test in tests]
    residual: list[Inline] = [Message("linear.residual"), fit.goodness.df_residual, fit.goodness.rss, "", ""]
    return [Heading(title, 2), Grid(header, rows, [residual] * squares)]


def standardised_section(values: Mapping[str, float]) -> Document:
    return [Heading(Message("methods.standardised"), 2), Facts(list(values.items()))]


def criteria_section(criteria: "Criteria") -> Document:
    return [
        Heading(Message("methods.criteria"), 2),
        Facts(list(zip((Message("methods.log_likelihood"), "AIC", "BIC"), criteria))),
        Paragraph(Message("methods.criteria_rule")),
    ]


def downweighted_section(adjustment: "Adjustment") -> Document:
    count, shown = adjustment.settings["rows_downweighted"], adjustment.downweighted[:_MOST_ROWS_SHOWN]
    if not shown:
        return []
    rows: list[list[Inline] | None] = [[row, Number(weight, 3)] for row, weight in shown]
    return [
        Heading(Message("methods.downweighted"), 2),
        Grid([Message("methods.row"), Message("methods.weight")], [*rows, None] if count > len(rows) else rows),
        Paragraph(Message("methods.downweighted_rule", count=count)),
    ]


def calibration_section(fit: LinearFit, calibration: "Calibration") -> Document:
    standards, lack, name = calibration.standards, calibration.lack_of_fit, fit.predictors[0]

    def standard(place: int) -> list[Inline]:
        *values, recovery = standards[place]
        return [*values, Number(100 * recovery, 4) if recovery == recovery else ""]

    header: list[Inline] = [Message("methods.row"), name, fit.response]
    header += [Message("calibration.back_calculated", name=name), Message("calibration.recovery")]
    facts: list[tuple[Inline, Inline]] = [
        (Message("calibration.lod"), calibration.lod),
        (Message("calibration.loq"), calibration.loq),
    ]
    if lack:
        facts.append((Message("calibration.lack_of_fit", df=lack.df, pure=lack.df_pure_error), lack.f))
        facts.append((Message("linear.p"), p_value(lack.p)))
    by_residuals = calibration.limits_from == "residual_sd"
    return [
        Heading(Message("calibration.title"), 2),
        Grid(header, abridged(len(standards), standard, MOST_STANDARDS_SHOWN)),
        Facts(facts),
        Paragraph(Message("calibration.limits_by_residuals" if by_residuals else "calibration.limits_by_intercept")),
    ]


def diagnostics_section(found: "Diagnostics") -> Document:
    def extreme(key: str, at: "Extreme", p: Inline = "") -> list[Inline]:
        return [Message(key), Number(at.value, 4), p, "" if at.row is None else at.row]

    spread, curvature = found.breusch_pagan, found.curvature
    rows: list[list[Inline]] = [
        [Message("diagnostics.curvature"), Number(curvature.statistic, 4), p_value(curvature.p), ""],
        [Message("diagnostics.breusch_pagan"), Number(spread.statistic, 4), p_value(spread.p), ""],
        [Message("diagnostics.durbin_watson"), Number(found.durbin_watson, 4), "", ""],
        extreme("diagnostics.largest_studentised", found.studentised, p_value(found.outlier_p)),
        extreme("diagnostics.largest_leverage", found.leverage),
        extreme("diagnostics.largest_cook", found.cooks_distance),
    ]
    inflation: list[list[Inline]] = [[name, Number(value, 4)] for name, value in found.vif.items()]
    return [
        Heading(Message("diagnostics.title"), 2),
        Grid(["", Message("diagnostics.value"), Message("linear.p"), Message("methods.row")], rows),
        *[Grid(["", "VIF"], abridged(len(inflation), lambda place: inflation[place]))] * (len(inflation) > 1),
        *[Paragraph(Message("diagnostics.nothing_found"))] * (not found.findings),
    ]
