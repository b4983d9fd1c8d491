"""Worked steps for every linear fit but the plain line: the normal equations, set up and solved."""

import math
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from kaiki.formula.design import label
from kaiki.messages import Message
from kaiki.models.linear import LinearFit
from kaiki.numeric.moments import Moments
from kaiki.report.document import (
    Document,
    Equation,
    Facts,
    Heading,
    Inline,
    Math,
    Paragraph,
    abridged,
    series,
)
from kaiki.report.working.lu import MOST_UNKNOWNS, column, lu_steps, square
from kaiki.report.working.steps import Ends, Notation, simplest, worked_table

_MOST_PRODUCTS = 10
_MOST_TERMS = 8


class NormalEquations:
    """Terms are numbered by their places in the fit's layout, and the response is place −1."""

    def __init__(self, fit: LinearFit, notation: Notation) -> None:
        self.fit, self.notation = fit, notation
        self.columns = fit.solution.moments.basis.columns
        self.places = np.flatnonzero(fit.solution.variances).tolist()
        self.unknowns = [Math("b_{#j}", j=place) for place in self.places]
        cells = dict.fromkeys(self.columns[place].cell for place in self.places if self.columns[place].cell)
        self.dummies: dict[Any, Math] = {cell: Math("d_{#k}", k=k) for k, cell in enumerate(cells, 1)}
        count = len(fit.design.variables) - 1
        self.variables = [Math("x") if count == 1 else Math("x_{#k}", k=k + 1) for k in range(count)] + [Math("y")]

    def steps(self, rows: Ends, derivation: bool) -> Document:
        document = [*self._model(), *(self._derivation() if derivation else [])]
        document += [
            Heading(Message("working.normal_equations"), 2),
            Paragraph(Message("working.normal_meaning")),
        ]
        sums = square(len(self.places), lambda i, j: self._sum(self.places[i], self.places[j]))
        right = column([self._sum(place, -1) for place in self.places])
        document.append(Equation([Math("#A #b = #c", A=sums, b=column(self.unknowns), c=right)]))
        if len(self.places) > MOST_UNKNOWNS:
            return [*document, Paragraph(Message("working.too_many_unknowns", most=MOST_UNKNOWNS))]
        plain = _plain_sums(self.fit.solution.moments)
        solution = [simplest(self.fit.coefficients[place - self.fit.first]) for place in self.places]
        document += self._products(rows, plain)
        if len(self.places) == 1:
            return document + self._quotient(plain, solution[0])
        document += lu_steps(plain[np.ix_(self.places, self.places)], plain[self.places, -1], self.unknowns, solution)
        return [*document, Paragraph(Message("working.the_fit")), Equation([self._fitted(solution)])]

    def _model(self) -> Document:
        design = self.fit.design
        meanings: list[tuple[Inline, Inline]] = [
            (symbol, Message("working.column", name=label(tree)))
            for symbol, tree in zip(self.variables, design.variables)
        ]
        for cell, symbol in self.dummies.items():
            levels = [f"{design.categories[k]} = {level}" for k, level in cell]
            meanings.append((symbol, Message("working.dummy", levels=levels)))
        shown = abridged(len(meanings), meanings.__getitem__)
        left_out = [name for name, value in zip(self.fit.names, self.fit.coefficients) if math.isnan(value)]
        return [
            Heading(Message("working.model"), 2),
            Equation([self._fitted(self.unknowns)]),
            Facts([*(item or (Math(r"\vdots"), "") for item in shown), (Math("n"), self.fit.n)]),
            *([Paragraph(Message("working.without_redundant", names=left_out))] if left_out else []),
        ]

    def _derivation(self) -> Document:
        residual, math = Math(r"y - (#fit)", fit=self._combination(self.unknowns)), self.notation.math

        def derivative(at: int) -> Math:
            slots = {"b": self.unknowns[at], "x": self._product(self.places[at])}
            return math(r"\frac{\partial S}{\partial #b} = -2 \sum #w #x (y - \hat y) = 0", **slots)

        derivatives = abridged(len(self.places), derivative, _MOST_TERMS, 2)
        return [
            Heading(Message("working.derivation"), 2),
            Paragraph(Message("working.minimise")),
            Equation([math(r"S = \sum #w (y - \hat y)^2 = \sum #w [#residual]^2", residual=residual)]),
            Paragraph(Message("working.stationary")),
            Equation([line or Math(r"\vdots") for line in derivatives]),
            Paragraph(Message("working.rearranged")),
        ]

    def _products(self, rows: Ends, plain: Any) -> Document:
        """The table from which a reader can add up the sums, where it is small enough to print."""
        pairs = [*combinations_with_replacement(self.places, 2), *((place, -1) for place in self.places)]
        products = {self._factors(*pair): pair for pair in pairs}
        if not self.notation.weighted:
            products.pop((), None)
        if self.dummies or not 0 < len(products) <= _MOST_PRODUCTS:
            return []
        order = sorted(products, key=lambda factors: (len(factors), factors))
        header = [self.notation.math("#w #x", x=self._product(*products[factors])) for factors in order]

        def cells(*row: Fraction) -> list[Fraction]:
            return [row[-1] * math.prod(row[variable] for variable in factors) for factors in order]

        return [worked_table(header, rows, cells, [plain[products[factors]] for factors in order])]

    def _quotient(self, plain: Any, value: Any) -> Document:
        (place,) = self.places
        symbols = {"b": self.unknowns[0], "p": self._sum(place, -1), "q": self._sum(place, place)}
        numbers = {"top": plain[place, -1], "bottom": plain[place, place]}
        return [
            self.notation.step(r"#b = \frac{#p}{#q}", r"\frac{#top}{#bottom}", value, **symbols, **numbers),
            Paragraph(Message("working.the_fit")),
            Equation([self._fitted([value])]),
        ]

    def _fitted(self, coefficients: list[Any]) -> Math:
        return Math(r"\hat y = #right", right=self._combination(coefficients))

    def _combination(self, coefficients: list[Any]) -> Math:
        def term(at: int) -> Math:
            return Math("#b #x", b=coefficients[at], x=self._product(self.places[at]))

        terms = abridged(len(self.places), term, _MOST_TERMS, 3)
        return series(terms[::-1] if len(self.variables) == 2 and not self.dummies else terms)

    def _factors(self, *places: int) -> tuple[int, ...]:
        return tuple(sorted(variable for place in places for variable in self.columns[place].factors))

    def _product(self, *places: int) -> Math:
        """Such as x²y. The constant's is empty."""
        factors = self._factors(*places)
        cells = dict.fromkeys(self.columns[place].cell for place in places)
        powers = [(self.variables[variable], factors.count(variable)) for variable in dict.fromkeys(factors)]
        symbols = [symbol if power == 1 else Math("#x^{#k}", x=symbol, k=power) for symbol, power in powers]
        return Math("#all", all=[*(self.dummies[cell] for cell in cells if cell), *symbols])

    def _sum(self, first: int, second: int) -> Math:
        if first == second == 0:
            return self.notation.n
        return self.notation.math(r"\sum #w #x", x=self._product(first, second))


def _plain_sums(moments: Moments) -> Any:
    """The sums about zero, as a reader adds them up. Exact, since a move far from the origin costs digits."""
    size = len(moments.basis.columns)
    sums = np.array([[moments.product(i, j) for j in range(size)] for i in range(size)])
    for lower, higher, variable in moments.basis.steps[::-1]:
        if origin := Fraction(moments.origins[variable]):
            sums[higher] += origin * sums[lower]
            sums[:, higher] += origin * sums[:, lower]
    return np.array(
        [
            [0 * s if (s * 2**90) ** 2 < sums[i, i] * sums[j, j] else s for j, s in enumerate(row)]
            for i, row in enumerate(sums)
        ]
    )
