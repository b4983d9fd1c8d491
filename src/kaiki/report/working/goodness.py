"""Worked steps for how well a linear fit fits: residuals, R², the analysis of variance and standard errors."""

from fractions import Fraction

from kaiki.messages import Message
from kaiki.models.linear import LinearFit
from kaiki.models.pair_sums import PairSums
from kaiki.report.document import Document, Grid, Heading, Math, Paragraph
from kaiki.report.linear import anova_grid
from kaiki.report.working.pair import INTERCEPT, SLOPE
from kaiki.report.working.steps import Ends, Notation, difference, step, worked_table


def goodness_steps(fit: LinearFit, rows: Ends, notation: Notation) -> Document:
    """Each row is y, its weight, its fitted value and its residual."""
    if not any(_sums_of_squares(fit)):
        return [Heading(Message("working.r_squared"), 2), Paragraph(Message("working.no_r_squared"))]
    return [
        Heading(Message("working.residuals"), 2),
        Paragraph(Message("working.residual_rule")),
        _residual_table(fit, rows, notation),
        *r_squared_steps(fit, notation),
        *error_steps(fit, notation),
    ]


def r_squared_steps(fit: LinearFit, notation: Notation) -> Document:
    residual, total = _sums_of_squares(fit)
    r_squared, centred = fit.goodness.r_squared, fit.design.intercept
    whole = notation.math(r"\sum #w (y - \bar y)^2" if centred else r"\sum #w y^2")
    formula = r"R^2 = 1 - \frac{\sum #w (y - \hat y)^2}{#whole}"
    document: Document = [
        Heading(Message("working.r_squared"), 2),
        Paragraph(Message("working.r_squared_rule" if centred else "linear.uncentred")),
        notation.step(formula, r"1 - \frac{#a}{#b}", r_squared, whole=whole, a=residual, b=total),
    ]
    if centred and fit.design.is_line:
        root = r"-\sqrt{#a}" if fit.r < 0 else r"\sqrt{#a}"
        document += [
            Paragraph(Message("working.r_from_r_squared")),
            step(r"r = \pm\sqrt{R^2}", root, fit.r, a=r_squared),
        ]
    return document


def error_steps(fit: LinearFit, notation: Notation) -> Document:
    residual, total = _sums_of_squares(fit)
    df, model_df = fit.goodness.df_residual, fit.rank - fit.design.intercept
    document: Document = [Heading(Message("linear.anova"), 2), anova_grid(fit)]
    if not df:
        return document
    if residual and model_df:
        names = {"top": Message("working.regression_ms"), "bottom": Message("working.residual_ms")}
        numbers = {"a": total - residual, "p": model_df, "b": residual, "q": df}
        document.append(
            step(
                r"F = \frac{#top}{#bottom}",
                r"\frac{#a \div #p}{#b \div #q}",
                fit.goodness.f,
                **names,
                **numbers,
            )
        )
    document.append(Heading(Message("working.standard_errors"), 2))
    if fit.weighting.kind == "sigma":
        document.append(Paragraph(Message("working.known_scatter")))
    else:
        formula = r"s = \sqrt{\frac{\sum #w (y - \hat y)^2}{n - #k}}"
        document.append(Paragraph(Message("working.scatter_rule")))
        document.append(notation.step(formula, r"\sqrt{\frac{#a}{#b}}", fit.scatter, k=fit.rank, a=residual, b=df))
    if fit.design.is_line and fit.design.intercept:
        return document + _line_errors(fit, notation)
    return [*document, Paragraph(Message("working.errors_from_inverse", rule=Math(r"s \sqrt{c}")))]


def _line_errors(fit: LinearFit, notation: Notation) -> Document:
    sums = PairSums.of(fit.solution.moments, 1, 2)
    slots = {"s": fit.scatter, "sxx": sums.sxx, "N": sums.n, "mean": sums.mean_x}
    slots["squares"] = notation.math(r"\sum #w (x - \bar x)^2")
    return [
        notation.step(
            r"\mathrm{SE}(#name) = \frac{s}{\sqrt{#squares}}",
            r"\frac{#s}{\sqrt{#sxx}}",
            fit.std_errors[1],
            name=SLOPE,
            **slots,
        ),
        notation.step(
            r"\mathrm{SE}(#name) = s \sqrt{\frac{1}{#n} + \frac{\bar{x}^2}{#squares}}",
            r"#s \times \sqrt{\frac{1}{#N} + \frac{#mean^2}{#sxx}}",
            fit.std_errors[0],
            name=INTERCEPT,
            **slots,
        ),
    ]


def _residual_table(fit: LinearFit, rows: Ends, notation: Notation) -> Grid:
    moments, centred = fit.solution.moments, fit.design.intercept
    mean = moments.mean(len(moments.basis.columns) - 1) if centred else Fraction(0)

    def cells(y: Fraction, w: Fraction, fitted: Fraction, residual: Fraction) -> list[Fraction]:
        residual = residual if difference(y, fitted) else Fraction(0)
        return [y, difference(y, residual), residual, w * residual**2, w * difference(y, mean) ** 2]

    header = [
        "y",
        r"\hat y",
        r"y - \hat y",
        r"#w (y - \hat y)^2",
        r"#w (y - \bar y)^2" if centred else "#w y^2",
    ]
    balanced = Fraction(0) if centred and not notation.weighted else ""
    return worked_table([*map(notation.math, header)], rows, cells, ["", "", balanced, *_sums_of_squares(fit)])


def _sums_of_squares(fit: LinearFit) -> tuple[Fraction, Fraction]:
    """The residual and the total, which may lie beyond the range of a float."""
    solution = fit.solution
    *_, of_y, of_weights = solution.moments.exponents
    unit = Fraction(2) ** (2 * of_y + of_weights)
    return Fraction(solution.rss) * unit, (Fraction(solution.rss) + Fraction(solution.regression)) * unit
