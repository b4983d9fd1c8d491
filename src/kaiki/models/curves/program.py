"""Several trees as one list of operations, in which a shared part is computed once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from kaiki.formula.expression import FUNCTIONS, OPERATORS, number_value
from kaiki.formula.syntax import Node

_COMPUTE = {name: function.compute for name, function in FUNCTIONS.items()} | OPERATORS | {"-": np.subtract}
_MULTIPLIED_OUT = {"2": 2, "3": 3, "4": 4}


class Operation(NamedTuple):
    name: str
    operands: tuple[int, ...]


class Program:
    """Values are numbered: the inputs, then each of `steps`, which is a constant or an operation."""

    def __init__(self, trees: Sequence[Node], inputs: Sequence[str]) -> None:
        self.steps: list[float | Operation] = []
        self._inputs = {name: position for position, name in enumerate(inputs)}
        self._places: dict[float | Operation, int] = {}
        self._seen: dict[int, int] = {}
        self.outputs = [self._add_tree(tree) for tree in trees]
        last_uses = {place: step for step in self.steps if isinstance(step, Operation) for place in step.operands}
        self._spent: dict[float | Operation, list[int]] = {step: [] for step in self.steps}
        for place in last_uses.keys() - self.outputs:
            self._spent[last_uses[place]].append(place)

    def run(self, inputs: Sequence[Any]) -> list[Any]:
        """The value of each tree. Inputs are floats and arrays that broadcast together."""
        values = list(inputs)
        for step in self.steps:
            if isinstance(step, float):
                values.append(step)
            else:
                values.append(_COMPUTE[step.name](*[values[place] for place in step.operands]))
            for place in self._spent[step]:  # its memory is then used again while it is in the cache
                values[place] = None
        return [values[place] for place in self.outputs]

    def _add_tree(self, node: Node) -> int:
        if id(node) not in self._seen:  # derivatives hold the same nodes many times over
            self._seen[id(node)] = self._add_node(node)
        return self._seen[id(node)]

    def _add_node(self, node: Node) -> int:
        if node.op == "name":
            return self._inputs[node.text]
        if node.op == "number":
            return self._add(number_value(node))
        first = result = self._add_tree(node.args[0])
        if node.op == "+":
            for term in node.args[1:]:
                sign, operand = ("-", term.args[0]) if term.op == "neg" else ("+", term)
                result = self._add(Operation(sign, (result, self._add_tree(operand))))
            return result
        if node.op == "^" and node.args[1].op == "number" and node.args[1].text in _MULTIPLIED_OUT:
            for _ in range(_MULTIPLIED_OUT[node.args[1].text] - 1):
                result = self._add(Operation("*", (result, first)))
            return result
        return self._add(Operation(node.text or node.op, (first, *map(self._add_tree, node.args[1:]))))

    def _add(self, step: float | Operation) -> int:
        if step not in self._places:
            self._places[step] = len(self._inputs) + len(self.steps)
            self.steps.append(step)
        return self._places[step]
