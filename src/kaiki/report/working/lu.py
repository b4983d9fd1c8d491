"""Worked steps for a system of normal equations: its LU factors and the two substitutions."""

from collections.abc import Callable, Sequence
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import Any

import numpy as np

from kaiki.messages import Message
from kaiki.report.document import (
    Document,
    Equation,
    Heading,
    Inline,
    Math,
    Paragraph,
    abridged,
    matrix,
    series,
)
from kaiki.report.working.steps import outcome, simplest

MOST_UNKNOWNS = 150
_MOST_SHOWN = 7
_DIGITS = 150  # plain powers of a far-off x cancel to a great depth
_FORWARD = r"v_i = h_i - \sum L_{ij} v_j"
_BACKWARD = r"\beta_i = (v_i - \sum U_{ij} \beta_j) \div U_{ii}"


def lu_steps(
    sums: Sequence[Sequence[Any]], right: Sequence[Any], unknowns: Sequence[Inline], solution: Sequence[Any]
) -> Document:
    """From `sums` × unknowns = `right`, with its numbers, to `solution`, which is the fit's own.

    Give the sums as Fractions where they are known beyond a float.
    """
    size = len(unknowns)
    lower, upper = _factors([[*row, last] for row, last in zip(sums, right)])
    found = [simplest(value) for value in solution]
    steps = [Math("v_{#i}", i=i + 1) for i in range(size)]

    def forward(i: int) -> Math:
        known = _less_products(simplest(right[i]), [(lower[i][j], upper[j][size]) for j in range(i)])
        return _solved(steps[i], known if i else None, upper[i][size])

    def backward(from_last: int) -> Math:
        i = size - 1 - from_last
        known = _less_products(upper[i][size], [(upper[i][j], found[j]) for j in range(i + 1, size)])
        return _solved(
            unknowns[i],
            Math(r"(#a) \div #b" if from_last else r"#a \div #b", a=known, b=upper[i][i]),
            found[i],
        )

    system = {"A": square(size, lambda i, j: simplest(sums[i][j])), "x": column(unknowns)}
    return [
        Paragraph(Message("working.with_numbers")),
        Equation([Math("#A #x = #c", c=column([simplest(value) for value in right]), **system)]),
        Heading(Message("working.lu"), 2),
        Paragraph(Message("working.lu_meaning")),
        Equation([Math("L = #L", L=square(size, lambda i, j: lower[i][j]))]),
        Equation([Math("U = #U", U=square(size, lambda i, j: upper[i][j]))]),
        Heading(Message("working.forward"), 2),
        Paragraph(Message("working.forward_meaning", system=Math("Lv = h"), rule=Math(_FORWARD))),
        _lines(size, forward),
        Heading(Message("working.backward"), 2),
        Paragraph(Message("working.backward_meaning", system=Math(r"U \beta = v"), rule=Math(_BACKWARD))),
        _lines(size, backward),
    ]


def square(size: int, entry: Callable[[int, int], Inline]) -> Math:
    """A matrix, of which only the corners are shown if it is large."""

    def cell(i: int | None, j: int | None) -> Inline:
        if i is None:
            return Math(r"\ddots" if j is None else r"\vdots")
        return Math(r"\cdots") if j is None else entry(i, j)

    return matrix([[cell(i, j) for j in _shown(size)] for i in _shown(size)])


def column(values: Sequence[Inline]) -> Math:
    return matrix([[Math(r"\vdots") if i is None else values[i]] for i in _shown(len(values))])


def _shown(size: int) -> list[int | None]:
    return abridged(size, int, _MOST_SHOWN, 2)


def _lines(size: int, line: Callable[[int], Math]) -> Equation:
    return Equation([Math(r"\vdots") if i is None else line(i) for i in _shown(size)])


def _solved(unknown: Inline, numbers: Math | None, value: Any) -> Math:
    return series([unknown, *([numbers] if numbers else []), outcome(value)], "=")


def _less_products(first: Any, pairs: list[tuple[Any, Any]]) -> Math:
    products = abridged(len(pairs), lambda k: Math(r"#a \times #b", a=pairs[k][0], b=pairs[k][1]), 3, 1)
    return series([first, *products], "-")


def _factors(augmented: list[list[Any]]) -> tuple[list[list[Any]], list[list[Any]]]:
    """Doolittle's L, and U with the forward-substituted right side as its last column."""
    size = len(augmented)
    noise = Decimal("1e-27" if isinstance(augmented[0][-1], Fraction) else "1e-15")
    with localcontext(prec=_DIGITS):
        upper = np.array([[_decimal(value) for value in row] for row in augmented])
        right_scale = max(upper[:, -1] ** 2 / upper.diagonal())
        lower = np.eye(size, dtype=object)
        for k in range(size):
            rest = upper[k, k + 1 :]
            scales = np.append(upper.diagonal()[k + 1 :], right_scale) * upper[k, k]
            rest[rest**2 <= noise**2 * scales] = 0  # what rounding leaves where the exact terms cancel
            lower[k + 1 :, k] = rest[:-1] / upper[k, k]  # the sums are symmetric
            upper[k + 1 :, k + 1 :] -= np.outer(lower[k + 1 :, k], rest)
            upper[k + 1 :, k] = 0
    return [[simplest(Fraction(v)) for v in row] for row in lower], [
        [simplest(Fraction(v)) for v in row] for row in upper
    ]


def _decimal(value: Any) -> Decimal:
    exact = Fraction(value)
    return Decimal(int(exact.numerator)) / int(exact.denominator)
