"""Finds the equation of a Python function, by calling it on symbols that record what is done to them."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np

from kaiki.formula.expression import FUNCTIONS, OPERATORS, number
from kaiki.formula.syntax import Node

_UFUNCS = {function.compute: name for name, function in FUNCTIONS.items()}
_UFUNCS |= {compute: op for op, compute in OPERATORS.items()} | {np.subtract: "-"}
_MOST_NODES = 200  # which also bounds the depth


def trace(function: Callable[..., Any], variables: Sequence[str], parameters: Sequence[str]) -> Node | None:
    """None if the function does more than arithmetic: branches, sums over rows, or calls other libraries.

    It is traced at every fit, because it may read values that have changed since the last.
    """
    xs = tuple(map(_Symbol, variables))
    try:
        result = function(xs[0] if len(xs) == 1 else xs, *map(_Symbol, parameters))
    except Exception:
        return None
    return _tree(result.record) if isinstance(result, _Symbol) else None


def _recorded(op: str, *operands: Any) -> "_Symbol":
    record, size = [op], 1
    for operand in operands:
        if isinstance(operand, _Symbol):
            record.append(operand.record)
            size += operand.size
        elif isinstance(operand, int | float | Real):
            record.append(float(operand))  # type: ignore[arg-type]
        else:
            raise TypeError
    if size > _MOST_NODES:
        raise OverflowError
    return _Symbol(tuple(record), size)


def _operator(op: str) -> tuple[Any, Any]:
    return lambda *operands: _recorded(op, *operands), lambda b, a: _recorded(op, a, b)


class _Symbol:
    """`record` is a name, or a tuple of an operation and its operands' records, which is quick to hash."""

    __slots__ = ("record", "size")

    def __init__(self, record: Any, size: int = 1) -> None:
        self.record, self.size = record, size

    __add__, __radd__ = _operator("+")
    __sub__, __rsub__ = _operator("-")
    __mul__, __rmul__ = _operator("*")
    __truediv__, __rtruediv__ = _operator("/")
    __pow__, __rpow__ = _operator("^")
    __neg__, __abs__ = _operator("neg")[0], _operator("abs")[0]

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or options:
            raise TypeError
        return self**2 if ufunc is np.square else _recorded(_UFUNCS[ufunc], *inputs)

    def _refuse(self, *_: Any, **__: Any) -> Any:
        raise TypeError

    __array__ = __bool__ = __eq__ = _refuse


@lru_cache(256)
def _tree(record: Any) -> Node:
    if not isinstance(record, tuple):
        return Node("name", text=record) if isinstance(record, str) else number(record)
    op, args = record[0], tuple(map(_tree, record[1:]))
    if op in ("+", "-"):
        first = args[0].args if args[0].op == "+" else args[:1]
        return Node("+", (*first, args[1] if op == "+" else Node("neg", args[1:])))
    return Node("call", args, op) if op in FUNCTIONS else Node(op, args)
