"""What a tree means as arithmetic: its names, its value on columns, and its exact derivatives."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, reduce
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from kaiki.formula.syntax import Node, parse, walk


class Function(NamedTuple):
    compute: Callable[..., Any]
    slopes: tuple[str, ...]
    """The derivative with respect to each argument, in terms of the arguments u and v."""


def _erf(values: Any) -> Any:
    from math import erf

    return np.vectorize(erf, otypes=[float])(values)


FUNCTIONS = {
    "exp": Function(np.exp, ("exp(u)",)),
    "expm1": Function(np.expm1, ("exp(u)",)),
    "log": Function(np.log, ("1/u",)),
    "log10": Function(np.log10, ("1/(u*log(10))",)),
    "log2": Function(np.log2, ("1/(u*log(2))",)),
    "log1p": Function(np.log1p, ("1/(1 + u)",)),
    "sqrt": Function(np.sqrt, ("0.5/sqrt(u)",)),
    "abs": Function(np.abs, ("sign(u)",)),
    "sign": Function(np.sign, ("0",)),
    "sin": Function(np.sin, ("cos(u)",)),
    "cos": Function(np.cos, ("-sin(u)",)),
    "tan": Function(np.tan, ("1 + tan(u)^2",)),
    "asin": Function(np.arcsin, ("1/sqrt(1 - u^2)",)),
    "acos": Function(np.arccos, ("-1/sqrt(1 - u^2)",)),
    "atan": Function(np.arctan, ("1/(1 + u^2)",)),
    "sinh": Function(np.sinh, ("cosh(u)",)),
    "cosh": Function(np.cosh, ("sinh(u)",)),
    "tanh": Function(np.tanh, ("1/cosh(u)^2",)),
    "erf": Function(_erf, ("1.1283791670955126*exp(-u^2)",)),
    "min": Function(np.minimum, ("(1 - sign(u - v))/2", "(1 + sign(u - v))/2")),
    "max": Function(np.maximum, ("(1 + sign(u - v))/2", "(1 - sign(u - v))/2")),
}
OPERATORS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "neg": np.negative,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
}
CONSTANTS = {"pi": np.pi, "π": np.pi}
_SPELLINGS = {"ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "pow": "power"}
ZERO, ONE = Node("number", text="0"), Node("number", text="1")


def names(tree: Node) -> list[str]:
    """The distinct names in a tree, in the order in which they appear."""
    return list(dict.fromkeys(node.text for node in walk(tree) if node.op == "name"))


def arithmetic(tree: Node, columns: Iterable[str] = ()) -> Node:
    """The tree in the form that `evaluate` and `derivative` take, or a UsageError if it is not arithmetic.

    Functions get their usual spelling and I(...) is dropped. Unless `columns` has such a name, `e^u` becomes
    exp(u) and `pi` a number. So the names that remain are those that need values.
    """
    taken = set(columns)

    def convert(node: Node) -> Node:
        if node.op == "name" and node.text in CONSTANTS and node.text not in taken:
            return node._replace(op="number")
        if node.op not in ("name", "number", "call", *OPERATORS):
            raise node.place.error("syntax.not_arithmetic")
        node = node._replace(args=tuple([convert(argument) for argument in node.args]))
        if node.op == "^" and node.args[0] == Node("name", text="e") and "e" not in taken:
            return Node("call", node.args[1:], "exp", node.place)
        return _known_call(node) if node.op == "call" else node

    return convert(tree)


def _known_call(node: Node) -> Node:
    name = normalize("NFKC", node.text).lower().removeprefix("np.").removeprefix("math.")
    name = _SPELLINGS.get(name, name)
    counts = {"i": 1, "power": 2} | {known: len(function.slopes) for known, function in FUNCTIONS.items()}
    if name not in counts:
        from difflib import get_close_matches

        for guess in get_close_matches(name, [*FUNCTIONS, "ln"], 1):
            raise node.place.error("syntax.misspelt_function", name=node.text, guess=guess)
        raise node.place.error("syntax.unknown_function", name=node.text, known=", ".join(FUNCTIONS))
    if len(node.args) != counts[name]:
        raise node.place.error("syntax.argument_count", name=node.text, count=counts[name])
    if name == "power":
        return node._replace(op="^", text="")
    return node.args[0] if name == "i" else node._replace(text=name)


def evaluate(tree: Node, values: Mapping[str, Any]) -> Any:
    """The value of an `arithmetic` tree, given floats or arrays of them. NaN or infinite if undefined."""

    def value(node: Node) -> Any:
        if node.op == "name":
            return values[node.text]
        if node.op == "number":
            return number_value(node)
        operands = map(value, node.args)
        return reduce(np.add, operands) if node.op == "+" else operation(node)(*operands)

    with np.errstate(all="ignore"):
        return value(tree)


def number(value: Any) -> Node:
    digits = Node("number", text=repr(abs(float(value))).removesuffix(".0"))
    return Node("neg", (digits,)) if value < 0 else digits


def number_value(node: Node) -> float:
    return CONSTANTS.get(node.text) or float(node.text)


def operation(node: Node) -> Callable[..., Any]:
    return FUNCTIONS[node.text].compute if node.op == "call" else OPERATORS[node.op]


def substitute(tree: Node, replacements: Mapping[str, Node]) -> Node:
    if tree.op == "name":
        return replacements.get(tree.text, tree)
    return tree._replace(args=tuple([substitute(argument, replacements) for argument in tree.args]))


def derivative(tree: Node, name: str) -> Node:
    """The exact derivative of an `arithmetic` tree. It is ZERO if the name does not occur."""
    if not tree.args:
        return ONE if tree.op == "name" and tree.text == name else ZERO
    inner = [derivative(argument, name) for argument in tree.args]
    return _sum([_chain(tree, position, slope) for position, slope in enumerate(inner) if slope != ZERO])


def _chain(node: Node, position: int, inner: Node) -> Node:
    """What one argument, whose own derivative is `inner`, adds to the derivative of `node`."""
    u, v = node.args[0], node.args[-1]
    match node.op, position:
        case "+", _:
            return inner
        case "neg", _:
            return _negative(inner)
        case "*", _:
            return _product(node.args[1 - position], inner)
        case "/", 0:
            return Node("/", (inner, v))
        case "/", 1:
            return _negative(_product(node, Node("/", (inner, v))))
        case "^", 0:
            return _product(_product(v, _lower_power(u, v)), inner)
        case "^", 1:
            return _product(_product(node, Node("call", (u,), "log")), inner)
    return _product(substitute(_slope(node.text, position), {"u": u, "v": v}), inner)


@cache
def _slope(function: str, position: int) -> Node:
    return parse(FUNCTIONS[function].slopes[position])


def _lower_power(base: Node, exponent: Node) -> Node:
    if exponent.op != "number":
        return Node("^", (base, Node("+", (exponent, _negative(ONE)))))
    lowered = number_value(exponent) - 1
    return base if lowered == 1 else Node("^", (base, number(lowered)))


def _sum(terms: list[Node]) -> Node:
    terms = [term for term in terms if term != ZERO]
    return Node("+", tuple(terms)) if len(terms) > 1 else terms[0] if terms else ZERO


def _negative(node: Node) -> Node:
    return node.args[0] if node.op == "neg" else Node("neg", (node,))


def _product(a: Node, b: Node) -> Node:
    return ZERO if ZERO in (a, b) else b if a == ONE else a if b == ONE else Node("*", (a, b))
