"""The columns whose cross-products are summed: products of variables, each within a category or not."""

from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from kaiki.numeric.lanes import Integers


class Column(NamedTuple):
    factors: tuple[int, ...] = ()
    """The variables multiplied, in order: () is the constant, (0, 0) the square of the first."""
    cell: tuple[tuple[int, Any], ...] = ()
    """The (category, level) pairs outside which the column is zero."""

    def without(self, variable: int) -> "Column":
        place = self.factors.index(variable)
        return Column(self.factors[:place] + self.factors[place + 1 :], self.cell)


def packed(row: Any, column: Any) -> Any:
    """Where an entry on or below the diagonal is, when a symmetric matrix is kept row after row."""
    return (row * (row + 1) >> 1) + column


class Basis:
    """Columns, the first of them the constant, and the tables that kernels need for them."""

    def __init__(self, variables: int, columns: tuple[Column, ...]) -> None:
        self.variables = variables
        self.columns = columns
        self.positions = {column: position for position, column in enumerate(columns)}
        self.products = packed(len(columns), 0)
        self.is_plain = all(len(factors) < 2 and not cell for factors, cell in columns)

    def __reduce__(self) -> tuple[object, ...]:
        return basis_of, (self.variables, self.columns)

    @cached_property
    def slots(self) -> dict[tuple[int, ...], int]:
        """Where a block keeps each product of variables: the constant, the variables, then the rest."""
        slots: dict[tuple[int, ...], int] = {(): 0}
        slots |= {(variable,): variable + 1 for variable in range(self.variables)}
        for factors, _ in self.columns:
            for length in range(2, len(factors) + 1):
                slots.setdefault(factors[:length], len(slots))
        return slots

    @cached_property
    def recipe(self) -> Integers:
        """For each slot past the variables, the two earlier slots that multiply to it."""
        slots = self.slots
        parts = [(slots[factors[:-1]], slots[factors[-1:]]) for factors in slots if len(factors) > 1]
        return np.array(parts, np.int64).reshape(-1, 2)

    @cached_property
    def terms(self) -> Integers:
        """Rows of (slot, position), one a column."""
        return np.array([(self.slots[column.factors], place) for place, column in enumerate(self.columns)])

    @cached_property
    def powers(self) -> np.ndarray:
        """How often each variable (across) is a factor of each column (down)."""
        powers = np.zeros((len(self.columns), self.variables), np.int8)
        for position, column in enumerate(self.columns):
            for variable in column.factors:
                powers[position, variable] += 1
        return powers

    @cached_property
    def degrees(self) -> list[int]:
        """For each variable, the highest degree among the columns that hold it."""
        degrees = [1] * self.variables
        for factors, _ in self.columns:
            for variable in factors:
                degrees[variable] = max(degrees[variable], len(factors))
        return degrees

    @cached_property
    def shiftable(self) -> list[bool]:
        """Whether each variable's origin can move: only if all its lower terms are columns too."""
        shiftable = [Column((variable,)) in self.positions for variable in range(self.variables)]
        for column in self.columns:
            for variable in column.factors:
                shiftable[variable] &= column.without(variable) in self.positions
        return shiftable

    @cached_property
    def steps(self) -> Integers:
        """Horner's change of origin, as rows of (lower column, higher column, variable).

        Taking `lower -= origin × higher` in order turns the coefficients of shifted variables into plain ones.
        """
        chains: dict[tuple[int, Column], dict[int, int]] = {}
        for position, column in enumerate(self.columns):
            for variable in set(column.factors):
                if self.shiftable[variable]:
                    root = Column(tuple(other for other in column.factors if other != variable), column.cell)
                    chain = chains.setdefault((variable, root), {0: self.positions[root]})
                    chain[column.factors.count(variable)] = position
        steps = [
            (chain[power - 1], chain[power], variable)
            for (variable, _), chain in sorted(chains.items(), key=lambda item: item[0][0])
            for lowest in range(len(chain) - 1)
            for power in range(len(chain) - 1, lowest, -1)
        ]
        return np.array(steps, np.int64).reshape(-1, 3)


@lru_cache(maxsize=32)
def basis_of(variables: int, columns: tuple[Column, ...]) -> Basis:
    return Basis(variables, columns)


@lru_cache(maxsize=32)
def plain_basis(variables: int) -> Basis:
    """The constant, then each variable."""
    return basis_of(variables, (Column(), *(Column((variable,)) for variable in range(variables))))
