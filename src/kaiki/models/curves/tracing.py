"""Finds the equation of a Python function, by calling it on symbols that record what is done to them."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from kaiki.formula.expression import FUNCTIONS, ONE, OPERATORS, number
from kaiki.formula.syntax import DEEPEST, Node

_NODES = {function.compute: ("call", name) for name, function in FUNCTIONS.items()}
_NODES |= {compute: (op, "") for op, compute in OPERATORS.items()}
_MOST_NODES = 10_000


def trace(function: Callable[..., Any], variables: Sequence[str], parameters: Sequence[str]) -> Node | None:
    """None if the function does more than arithmetic: branches, sums over rows, or calls other libraries."""
    xs, others = ([_Symbol(Node("name", text=name)) for name in names] for names in (variables, parameters))
    try:
        result = function(xs[0] if len(xs) == 1 else tuple(xs), *others)
    except Exception:
        return None
    return result.tree if isinstance(result, _Symbol) else None


class _Symbol(NDArrayOperatorsMixin):
    def __init__(self, tree: Node, depth: int = 0, size: int = 1) -> None:
        if depth > DEEPEST or size > _MOST_NODES:
            raise OverflowError
        self.tree, self.depth, self.size = tree, depth, size

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, out: Any = (), **options: Any) -> Any:
        if (
            method != "__call__"
            or options
            or not all(isinstance(item, _Symbol | Real) for item in (*inputs, *out))
        ):
            return NotImplemented
        operands = [item if isinstance(item, _Symbol) else _Symbol(number(item)) for item in inputs]
        tree = _apply(ufunc, *[operand.tree for operand in operands])
        depth, size = max(each.depth for each in operands), sum(each.size for each in operands)
        result = out[0] if out else self.__new__(_Symbol)
        _Symbol.__init__(result, tree, depth + 1, size + 1)
        return result

    def __array__(self, *_: Any, **__: Any) -> Any:
        raise TypeError

    def __bool__(self) -> bool:
        raise TypeError


def _apply(ufunc: Any, *args: Node) -> Node:
    if ufunc is np.subtract:
        return _apply(np.add, args[0], Node("neg", args[1:]))
    if ufunc is np.square:
        return Node("^", (args[0], number(2)))
    if ufunc is np.reciprocal:
        return Node("/", (ONE, args[0]))
    if ufunc is np.add and args[0].op == "+":
        return Node("+", (*args[0].args, args[1]))
    op, text = _NODES[ufunc]
    return Node(op, args, text)
