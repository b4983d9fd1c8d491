"""Worked steps for two variables: deviations, covariance, the line, and the correlation."""

from fractions import Fraction

from kaiki.messages import Message
from kaiki.models.pair_sums import PairSums, root
from kaiki.report.document import Document, Equation, Heading, Math, Number, Paragraph
from kaiki.report.working.steps import Ends, Notation, difference, outcome, step, worked_table

SLOPE, INTERCEPT = Message("working.slope"), Message("working.intercept")
_RAW_DIGITS = 12  # raw sums cancel, so a reader who checks them needs more digits


def deviation_steps(sums: PairSums, rows: Ends, notation: Notation) -> Document:
    """The means, and the table of deviations. Each row is x, y and its weight."""
    n, mean_x, mean_y, sxx, sxy, syy = sums
    assert syy is not None
    extra = slice(3 if notation.weighted else 0)

    def cells(x: Fraction, y: Fraction, w: Fraction) -> list[Fraction]:
        dx, dy = difference(x, mean_x), difference(y, mean_y)
        return [x, y, *[w, w * x, w * y][extra], dx, dy, w * dx * dy, w * dx * dx, w * dy * dy]

    header = ["x", "y", *["#w", "#w x", "#w y"][extra], r"x - \bar x", r"y - \bar y"]
    header += [r"#w (x - \bar x)(y - \bar y)", r"#w (x - \bar x)^2", r"#w (y - \bar y)^2"]
    before, zero = ["", "", n] if notation.weighted else [], "" if notation.weighted else Fraction(0)
    totals = [*before, n * mean_x, n * mean_y, zero, zero, sxy, sxx, syy]
    means = [*[""] * len(before), mean_x, mean_y, zero, zero, sxy / n, sxx / n, syy / n]
    return [
        Heading(Message("working.means"), 2),
        mean_step("x", n, mean_x, notation),
        mean_step("y", n, mean_y, notation),
        Heading(Message("working.deviations"), 2),
        worked_table([notation.math(name) for name in header], rows, cells, totals, means),  # type: ignore[arg-type]
    ]


def mean_step(symbol: str, n: Fraction, mean: Fraction, notation: Notation) -> Equation:
    formula = r"\bar{#v} = \frac{\sum #w #v}{#n}"
    return notation.step(formula, r"\frac{#a}{#b}", mean, v=symbol, a=n * mean, b=n)


def variance_step(symbol: str, n: Fraction, squares: Fraction, notation: Notation) -> Equation:
    formula = r"s_{#v}^2 = \frac{\sum #w (#v - \bar{#v})^2}{#n}"
    return notation.step(formula, r"\frac{#a}{#b}", squares / n, v=symbol, a=squares, b=n)


def covariance_steps(sums: PairSums, notation: Notation) -> Document:
    n, _, _, sxx, sxy, syy = sums
    formula = r"s_{xy} = \frac{\sum #w (x - \bar x)(y - \bar y)}{#n}"
    return [
        Heading(Message("working.covariance"), 2),
        Paragraph(Message("working.divisor", n=notation.n)),
        variance_step("x", n, sxx, notation),
        *([] if syy is None else [variance_step("y", n, syy, notation)]),
        notation.step(formula, r"\frac{#a}{#b}", sxy / n, a=sxy, b=n),
    ]


def line_steps(sums: PairSums) -> Document:
    n, mean_x, mean_y, sxx, sxy, _ = sums
    slope, intercept = sums.slope, sums.intercept
    names = {"slope": SLOPE, "intercept": INTERCEPT}
    return [
        Heading(Message("working.line"), 2),
        Paragraph(Message("working.slope_rule")),
        step(r"#slope = \frac{s_{xy}}{s_x^2}", r"\frac{#a}{#b}", slope, a=sxy / n, b=sxx / n, **names),
        step(
            r"#intercept = \bar y - #slope \times \bar x",
            r"#y - #b \times #x",
            intercept,
            **{"y": mean_y, "b": slope, "x": mean_x, **names},
        ),
        Paragraph(Message("working.the_line")),
        Equation([Math(r"\hat y = #b x + #a", b=Number(slope), a=Number(intercept))]),
        Paragraph(Message("working.through_means", point=Math(r"(\bar x, \bar y)"))),
        Equation(
            [
                Math(
                    r"#b \times #x + #a = #y = \bar y",
                    b=Number(slope),
                    x=Number(mean_x),
                    a=Number(intercept),
                    y=Number(mean_y),
                )
            ]
        ),
    ]


def raw_sum_steps(sums: PairSums, rows: Ends | None, notation: Notation) -> Document:
    """The same slope from sums of the values themselves, with their table if there are rows."""
    n, mean_x, mean_y, sxx, sxy, _ = sums
    raw = {"x": n * mean_x, "y": n * mean_y, "xy": sxy + n * mean_x * mean_y, "xx": sxx + n * mean_x**2}
    header = [notation.math(name) for name in ("#w x", "#w y", "#w xy", "#w x^2")]
    table = rows and worked_table(header, rows, lambda x, y, w: [w * x, w * y, w * x * y, w * x * x], [*raw.values()])
    shown = {name: Number(value, _RAW_DIGITS) for name, value in {**raw, "top": n * sxy, "bottom": n * sxx}.items()}
    return [
        Heading(Message("working.raw_sums"), 2),
        *([table] if table else []),
        notation.step(
            r"#slope = \frac{#n \sum #w xy - \sum #w x \sum #w y}{#n \sum #w x^2 - (\sum #w x)^2}",
            r"\frac{#N \times #xy - #x \times #y}{#N \times #xx - #x^2} = \frac{#top}{#bottom}",
            sums.slope,
            **{"slope": SLOPE, "N": n, **shown},
        ),
    ]


def correlation_steps(sums: PairSums) -> Document:
    n, _, _, sxx, sxy, syy = sums
    heading = Heading(Message("working.correlation"), 2)
    if sums.r is None or syy is None:
        return [heading, Paragraph(Message("working.no_correlation"))]
    deviations = [
        Math(
            r"s_{#v} = \sqrt{s_{#v}^2} = \sqrt{#a} = #b",
            v=symbol,
            a=Number(variance),
            b=outcome(root(variance)),
        )
        for symbol, variance in (("x", sxx / n), ("y", syy / n))
    ]
    numbers = {"a": sxy / n, "b": root(sxx / n), "c": root(syy / n)}
    return [
        heading,
        Paragraph(Message("working.correlation_rule")),
        Equation(deviations),
        step(r"r = \frac{s_{xy}}{s_x s_y}", r"\frac{#a}{#b \times #c}", sums.r, **numbers),
    ]


def line_derivation(notation: Notation) -> Document:
    """Why the slope and the intercept have their formulas."""
    residual = Math("(y - a - bx)")

    def equations(*templates: str) -> Equation:
        return Equation([notation.math(template, e=residual) for template in templates])

    return [
        Heading(Message("working.derivation"), 2),
        Paragraph(Message("working.minimise_line", line=Math(r"\hat y = a + bx"))),
        equations(r"S = \sum #w #e^2"),
        Paragraph(Message("working.stationary")),
        equations(
            r"\frac{\partial S}{\partial a} = -2 \sum #w #e = 0",
            r"\frac{\partial S}{\partial b} = -2 \sum #w x #e = 0",
        ),
        Paragraph(Message("working.rearranged")),
        equations(r"a #n + b \sum #w x = \sum #w y", r"a \sum #w x + b \sum #w x^2 = \sum #w xy"),
        Paragraph(Message("working.eliminated", n=notation.n)),
        equations(
            r"a = \bar y - b \bar x",
            r"b = \frac{\sum #w xy - #n \, \bar x \bar y}{\sum #w x^2 - #n \, \bar{x}^2}",
            r"= \frac{\sum #w (x - \bar x)(y - \bar y)}{\sum #w (x - \bar x)^2} = \frac{s_{xy}}{s_x^2}",
        ),
    ]
