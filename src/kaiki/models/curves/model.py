"""What the search and the iteration need of a curve, and the curve that an equation gives."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from kaiki.formula.expression import derivative, names
from kaiki.formula.syntax import Node, walk
from kaiki.models.curves.program import Program
from kaiki.models.curves.sample import Sample
from kaiki.numeric.iteration import EPSILON
from kaiki.numeric.lanes import Floats

Positions = tuple[int, ...]
PERIODIC = {"sin", "cos", "tan"}
_KINKED = {"abs", "sign", "min", "max"}


class Guesser(Protocol):
    def fill(self, points: Floats, bounds: Floats, residuals: Floats) -> None:
        """Draws the nonlinear parameters that are NaN, favouring what would explain the `residuals`."""


class Model(ABC):
    parameters: tuple[str, ...]
    linear: Positions
    """Parameters that can be solved for exactly, all together, once the others have values."""
    groups: list[Positions]
    """The other parameters, by the term of the curve that they shape."""
    precision = EPSILON
    """The relative error of the derivatives."""
    has_kinks = True
    """A minimum may lie where the slope is not zero."""
    may_oscillate = True
    complaint: Exception | None = None
    """The last error that a user's function raised."""

    @abstractmethod
    def evaluate(self, wanted: Positions, parameters: Sequence[Any], variables: Sequence[Floats]) -> list[Any]:
        """The derivatives by the `wanted` parameters, then the value. All broadcast as the inputs do."""

    @abstractmethod
    def guesser(self, sample: Sample, rows: int, random: "np.random.Generator") -> Guesser:
        """`sample` may have been thinned from a larger number of `rows`."""

    def studied_on(self, sample: Sample) -> tuple["Model", Sample]:
        """The model and the sample in the form in which they are fitted."""
        return self, sample

    @cached_property
    def everything(self) -> Positions:
        return tuple(range(len(self.parameters)))

    @cached_property
    def nonlinear(self) -> Positions:
        return tuple(position for position in self.everything if position not in self.linear)

    def columns(self, wanted: Positions, points: Floats, variables: Sequence[Floats]) -> Floats:
        """`evaluate` at each row of `points`, as an array (points, wanted + 1, rows)."""
        columns = np.empty((len(points), len(wanted) + 1, len(variables[0])))
        parameters = points[0] if len(points) == 1 else points.T[:, :, None]
        for position, column in enumerate(self.evaluate(wanted, list(parameters), variables)):
            columns[:, position] = column
        # Where the value is finite, an undefined slope is 0·∞ or ∞/∞ on a flat: x^b at 0, or a sigmoid's tail.
        slopes = columns[:, :-1]
        if wanted and np.isnan(slopes.max(initial=0)):
            slopes[np.isnan(slopes)] = 0.0
        return columns

    def values(self, point: Floats, variables: Sequence[Floats]) -> Floats:
        return self.columns((), point[None], variables)[0, 0]


class Equation(Model):
    """The right side of an equation. Its names are `variables` and parameters."""

    def __init__(self, tree: Node, variables: Sequence[str], parameters: Sequence[str]) -> None:
        self.tree, self.variables, self.parameters = tree, tuple(variables), tuple(parameters)
        self.slopes = [derivative(tree, name) for name in parameters]
        self._programs: dict[Positions, Program] = {}
        functions = {node.text for node in walk(tree) if node.op == "call"}
        self.has_kinks, self.may_oscillate = bool(functions & _KINKED), bool(functions & PERIODIC)
        self.linear = ()
        for position, slope in enumerate(self.slopes):
            if not self.positions(slope) & {position, *self.linear}:
                self.linear += (position,)
        shaping = (tuple(sorted(self.positions(term) - set(self.linear))) for term in _terms(tree))
        self.groups = list(dict.fromkeys(filter(None, shaping)))

    def positions(self, node: Node) -> set[int]:
        """The parameters that occur in part of the equation."""
        return {self.parameters.index(name) for name in names(node) if name not in self.variables}

    def program(self, wanted: Positions) -> Program:
        if wanted not in self._programs:
            trees = [*(self.slopes[position] for position in wanted), self.tree]
            self._programs[wanted] = Program(trees, self.parameters + self.variables)
        return self._programs[wanted]

    def evaluate(self, wanted: Positions, parameters: Sequence[Any], variables: Sequence[Floats]) -> list[Any]:
        return self.program(wanted).run([*parameters, *variables])

    def guesser(self, sample: Sample, rows: int, random: "np.random.Generator") -> Guesser:
        from kaiki.models.curves.guess import EquationGuesser

        return EquationGuesser(self, sample, rows, random)


def _terms(node: Node) -> Iterator[Node]:
    if node.op not in ("+", "neg"):
        yield node
        return
    for argument in node.args:
        yield from _terms(argument)
