"""Worked steps for descriptive statistics."""

import math
from fractions import Fraction
from itertools import combinations, islice

from kaiki.messages import Message
from kaiki.models.description.record import Description, hensachi
from kaiki.models.description.summary import Summary, between, quartile_places
from kaiki.models.pair_sums import root
from kaiki.report.description import within
from kaiki.report.document import Document, Equation, Grid, Heading, Math, Number, Paragraph, series
from kaiki.report.working.pair import (
    correlation_steps,
    covariance_steps,
    deviation_steps,
    mean_step,
    variance_step,
)
from kaiki.report.working.steps import (
    COUNTED,
    UNWEIGHTED,
    Ends,
    Notation,
    difference,
    ends,
    exact,
    step,
    worked_table,
)

_MOST_COLUMNS, _MOST_PAIRS = 12, 6
_MOST_LISTED = 30


def description_working(description: Description) -> Document:
    names, groups = description.names, list(zip(description.keys, description.summaries))
    notation = COUNTED if description.request.counts else UNWEIGHTED
    document: Document = []
    columns = ((key, summary, column) for key, summary in groups for column in range(len(names)))
    for key, summary, column in islice(columns, _MOST_COLUMNS):
        document.append(Heading(Message("working.title_of", name=within(description, key, names[column]))))
        if summary.columns[column].n:
            document += _column_steps(description, summary, column, notation)
        else:
            document.append(Paragraph(Message("describe.nothing_to_work")))
    pairs = ((key, summary, pair) for key, summary in groups for pair in combinations(range(len(names)), 2))
    for key, summary, (x, y) in islice(pairs, _MOST_PAIRS):
        name = within(description, key, Message("describe.pair", x=names[x], y=names[y]))
        document.append(Heading(Message("working.title_of", name=name)))
        if summary.pairs.n[x, y]:
            document += _pair_steps(summary, x, y, notation)
        else:
            document.append(Paragraph(Message("describe.nothing_to_work")))
    if next(columns, None) or next(pairs, None):
        document.append(Paragraph(Message("describe.more_working")))
    document.insert(1, Paragraph(Message("working.unrounded")))
    return document


def _column_steps(description: Description, summary: Summary, column: int, notation: Notation) -> Document:
    n, mean, _, squares, _, _ = summary.sums(column, column)
    rows = ends(summary.complete([column]))
    key = "describe.symbols_counted" if notation.weighted else "describe.symbols"
    document: Document = [
        Paragraph(Message(key, column=description.names[column], n=int(n))),
        Heading(Message("describe.column_mean"), 2),
        mean_step("x", n, mean, notation),
        Heading(Message("working.deviations"), 2),
        _deviations(rows, n, mean, squares, notation),
        *_spread_steps(n, squares, notation),
        *_order_steps(summary, column, rows, description.request.quartiles),
    ]
    if description.request.scores and squares and rows[0]:
        document += _score_steps(exact(rows[0][0]), mean, root(squares / n))
    return document


def _deviations(rows: Ends, n: Fraction, mean: Fraction, squares: Fraction, notation: Notation) -> Grid:
    def cells(x: Fraction, f: Fraction) -> list[Fraction]:
        d = difference(x, mean)
        return [x, f, x * f, d, d * d, d * d * f] if notation.weighted else [x, d, d * d]

    deviation, square = Math(r"x - \bar x"), Math(r"(x - \bar x)^2")
    if not notation.weighted:
        zero = Fraction(0)
        return worked_table(
            [Math("x"), deviation, square], rows, cells, [n * mean, zero, squares], [mean, zero, squares / n]
        )
    header = [Math("x"), Math("f"), Math("fx"), deviation, square, Math("f #square", square=square)]
    return worked_table(header, rows, cells, ["", n, n * mean, "", "", squares], ["", "", mean, "", "", squares / n])


def _spread_steps(n: Fraction, squares: Fraction, notation: Notation) -> Document:
    document: Document = [
        Heading(Message("describe.spread"), 2),
        Paragraph(Message("describe.variance_rule")),
        variance_step("x", n, squares, notation),
        step(r"s_x = \sqrt{s_x^2}", r"\sqrt{#a}", root(squares / n), a=squares / n),
    ]
    if n == 1:
        return document
    unbiased, formula = squares / (n - 1), r"u_x^2 = \frac{\sum #w (x - \bar x)^2}{n - 1}"
    error = Message("describe.standard_error")
    return [
        *document,
        Paragraph(Message("describe.unbiased_rule")),
        notation.step(formula, r"\frac{#a}{#b - 1}", unbiased, a=squares, b=n),
        step(r"u_x = \sqrt{u_x^2}", r"\sqrt{#a}", root(unbiased), a=unbiased),
        step(
            r"#name = \frac{u_x}{\sqrt{n}}",
            r"\frac{#a}{\sqrt{#b}}",
            root(unbiased / n),
            name=error,
            a=root(unbiased),
            b=n,
        ),
    ]


def _order_steps(summary: Summary, column: int, rows: Ends, definition: str) -> Document:
    statistics = summary.columns[column]
    places = quartile_places(statistics.n, definition)
    document: Document = [
        Heading(Message("describe.order"), 2),
        Paragraph(Message(f"describe.quartiles_{definition}")),
    ]
    if statistics.n == len(rows) <= _MOST_LISTED and None not in rows:
        in_order = series(sorted(row[0] for row in rows if row), ",")
        document.append(Paragraph(Message("describe.in_order", values=in_order)))
    document.append(Paragraph(Message("describe.places", kth=Math("x_{(k)}"), places=[Number(at) for at in places])))
    names = (Math("Q_1"), Message("describe.median"), Math("Q_3"))
    quartiles = [between(summary.ranked, column, place) for place in places]
    for name, place, value in zip(names, places, quartiles):
        i, j = math.floor(place), math.ceil(place)
        if i == j:
            document.append(Equation([Math("#name = x_{(#i)} = #value", name=name, i=i, value=Number(value))]))
        else:
            slots = {
                "name": name,
                "i": i,
                "j": j,
                "t": place - i,
                "a": summary.ranked[column, i],
                "b": summary.ranked[column, j],
            }
            formula = r"#name = x_{(#i)} + #t \times (x_{(#j)} - x_{(#i)})"
            document.append(step(formula, r"#a + #t \times (#b - #a)", value, **slots))
    q1, _, q3 = quartiles
    extremes = {
        "name": Message("describe.range"),
        "i": statistics.n,
        "a": statistics.max,
        "b": statistics.min,
    }
    return [
        *document,
        step("#name = x_{(#i)} - x_{(1)}", "#a - #b", statistics.range, **extremes),
        step("#name = Q_3 - Q_1", "#a - #b", q3 - q1, name=Message("describe.iqr"), a=q3, b=q1),
    ]


def _score_steps(x: Fraction, mean: Fraction, sd: Fraction) -> Document:
    z = difference(x, mean) / sd
    return [
        Heading(Message("describe.scores"), 2),
        Paragraph(Message("describe.first_score")),
        step(r"z = \frac{x - \bar x}{s_x}", r"\frac{#a - #b}{#c}", z, a=x, b=mean, c=sd),
        step("#name = 50 + 10 z", r"50 + 10 \times #z", hensachi(z), name=Message("describe.hensachi"), z=z),
    ]


def _pair_steps(summary: Summary, x: int, y: int, notation: Notation) -> Document:
    sums = summary.sums(x, y)
    names = {"x": summary.columns[x].name, "y": summary.columns[y].name}
    formula = r"u_{xy} = \frac{\sum #w (x - \bar x)(y - \bar y)}{n - 1}"
    document: Document = [
        Paragraph(Message("describe.pair_symbols", n=int(sums.n), **names)),
        *deviation_steps(sums, ends(summary.complete([x, y])), notation),
        *covariance_steps(sums, notation),
    ]
    if sums.n > 1:
        document.append(notation.step(formula, r"\frac{#a}{#b - 1}", sums.sxy / (sums.n - 1), a=sums.sxy, b=sums.n))
    return [*document, *correlation_steps(sums)]
