"""A Design: the columns of a linear model, and how a batch of the table becomes rows of them."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import product
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from kaiki.errors import FitError, UsageError
from kaiki.formula.expression import evaluate, names
from kaiki.formula.syntax import Node
from kaiki.numeric.basis import Basis, Column, basis_of
from kaiki.numeric.lanes import Floats
from kaiki.numeric.numbers import Numbers
from kaiki.numeric.rows import Rows
from kaiki.tables.combine import combine, recode
from kaiki.tables.table import Batch

MOST_COLUMNS = 2500
HIGHEST_DEGREE = 30
INTERCEPT = "Intercept"


class Piece(NamedTuple):
    """One product of variables, which has a column in each cell of its categories."""

    term: str
    """The formula's term that it belongs to, such as poly(x, 3)."""
    parts: tuple[str | int, ...]
    """What its name is made of: a variable's power as text, or the number of a category."""
    factors: tuple[int, ...]
    contrasts: tuple[int, ...] = ()
    """The categories whose first level is the baseline, and has no column."""

    @property
    def categories(self) -> tuple[int, ...]:
        return tuple(part for part in self.parts if isinstance(part, int))


class Coefficient(NamedTuple):
    name: str
    column: Column
    piece: Piece


CONSTANT = Piece(INTERCEPT, (INTERCEPT,), ())


class Design:
    def __init__(
        self, variables: Sequence[Node], categories: Sequence[str], pieces: Sequence[Piece], intercept: bool
    ) -> None:
        self.variables = tuple(variables)
        """The numeric columns and transforms, with the response last."""
        self.categories = tuple(categories)
        self.pieces = tuple(pieces)
        self.intercept = intercept
        self.response = label(variables[-1])
        self.predictors = list(dict.fromkeys(name for tree in variables[:-1] for name in names(tree)))
        """The table's number columns that a prediction needs."""
        self.numbers = list(dict.fromkeys(self.predictors + names(variables[-1])))
        self.is_line = [piece.factors for piece in pieces] == [(0,)] and not categories
        if not pieces and not intercept:
            raise UsageError("linear.no_terms")
        if len(pieces) > MOST_COLUMNS:
            raise UsageError("linear.too_many_columns", count=len(pieces), limit=MOST_COLUMNS)
        self.degree = max([1, *(len(piece.factors) for piece in pieces)])
        check_degree(self.degree)

    def coefficients(self, levels: Sequence[Sequence[Any]] = ()) -> list[Coefficient]:
        """In R's order, given each category's levels. The constant is first, even in a model without one."""
        return list(self._coefficients(levels)) if self.categories else self._fixed_coefficients

    @cached_property
    def _fixed_coefficients(self) -> list[Coefficient]:
        return list(self._coefficients(()))

    def _coefficients(self, levels: Sequence[Sequence[Any]]) -> Iterator[Coefficient]:
        count = 0
        for piece in (CONSTANT, *self.pieces):
            choices = [[(k, level) for level in levels[k][k in piece.contrasts :]] for k in piece.categories]
            count += math.prod(map(len, choices))
            self._check_width(count - 1, piece)
            for backwards in product(*reversed(choices)):
                cell = dict(backwards)
                words = [f"{self.categories[k]}[{cell[k]}]" if isinstance(k, int) else k for k in piece.parts]
                yield Coefficient(":".join(words), Column(piece.factors, tuple(sorted(cell.items()))), piece)

    def columns(self, coefficients: Sequence[Coefficient]) -> tuple[Column, ...]:
        return (*(coefficient.column for coefficient in coefficients), Column((len(self.variables) - 1,)))

    @cached_property
    def basis(self) -> Basis:
        """The basis of a design without categories."""
        return basis_of(len(self.variables), self.columns(self.coefficients()))

    def values(self, batch: Batch, response: bool = True) -> list[Numbers]:
        """Each variable's column. Where a transform is undefined it is infinite, so that the row is refused."""
        trees = self.variables if response else self.variables[:-1]
        columns = [batch.numbers[tree.text] if tree.op == "name" else _transform(tree, batch) for tree in trees]
        return columns if response else [*columns, Numbers(np.zeros(len(batch.rows)))]

    def rows(
        self, batch: Batch, weights: Floats | None = None, basis: Basis | None = None, response: bool = True
    ) -> tuple[Rows, Basis]:
        """The batch as kernels read it, in a fit's `basis` or else in one with a column for each cell met."""
        values = self.values(batch, response)
        if not self.categories:
            return Rows(values, weights), self.basis
        columns: list[Column] = []
        terms, codes = [], [np.zeros(len(batch.rows), np.int64)]
        for piece in self._summed_pieces:
            used = sorted(piece.categories)
            cells = combine([batch.labels[self.categories[k]] for k in used]) if used else None
            if cells is None:
                own = [Column(piece.factors)]
            else:
                self._check_width(0 if basis else len(columns) + len(cells.levels) - 100, piece)
                own = [Column(piece.factors, tuple(zip(used, levels))) for levels in cells.levels]
            if basis is None:
                places = list(range(len(columns), len(columns) + len(own)))
            else:
                places = [basis.positions.get(column, len(basis.columns)) for column in own]
            columns += own
            terms.append((piece.factors, places[0] if cells is None else -len(codes)))
            if cells is not None:
                codes.append(recode(cells, places))
        basis = basis or basis_of(len(self.variables), tuple(columns))
        slots = np.array([(basis.slots.get(factors, 0), place) for factors, place in terms])
        return Rows(values, weights, np.array(codes), slots), basis

    @cached_property
    def _summed_pieces(self) -> list[Piece]:
        """The model's pieces, with each category alone too: its counts say which levels have rows."""
        alone = [Piece(name, (k,), ()) for k, name in enumerate(self.categories)]
        response = Piece(self.response, (), (len(self.variables) - 1,))
        pieces = (CONSTANT, *alone, *self.pieces, response)
        return list({(piece.factors, frozenset(piece.categories)): piece for piece in pieces}.values())

    def _check_width(self, count: int, piece: Piece) -> None:
        if count > MOST_COLUMNS:
            raise FitError("linear.too_many_levels", term=piece.term, limit=MOST_COLUMNS)


@lru_cache(maxsize=64, typed=True)
def plain_design(xs: tuple[str, ...], y: str, degree: int, intercept: bool) -> Design:
    """y on each x and its powers."""
    check_degree(degree)
    pieces = [
        Piece(name, (name,), (variable,) * power)
        for variable, x in enumerate(xs)
        for power in range(1, degree + 1)
        for name in [power_name(x, power)]
    ]
    return Design([Node("name", text=name) for name in (*xs, y)], (), pieces, intercept)


def check_degree(degree: Any) -> None:
    if not isinstance(degree, Integral) or not 0 <= int(degree) <= HIGHEST_DEGREE:
        raise UsageError("linear.bad_degree", degree=str(degree), limit=HIGHEST_DEGREE)


def label(tree: Node) -> str:
    """A column's name as typed, or a transform's text."""
    return tree.text if tree.op == "name" else str(tree)


def power_name(name: str, power: int) -> str:
    return name if power == 1 else f"{name}^{power}"


def _transform(tree: Node, batch: Batch) -> Numbers:
    inputs = {name: batch.numbers[name].floats() for name in names(tree)}
    values = np.array(evaluate(tree, inputs), np.float64)
    values[np.isnan(values)] = np.inf
    for column in inputs.values():
        values[np.isnan(column)] = np.nan
    return Numbers(values, precision=max(2.0**-52, *(batch.numbers[name].rounding() for name in inputs)))
