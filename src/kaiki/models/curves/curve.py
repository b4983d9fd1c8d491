"""A curve as the user gave it (an equation, a built-in's name or a function), and what its names stand for."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from inspect import CO_VARARGS, signature
from types import FunctionType
from typing import Any, NamedTuple

from kaiki.errors import UsageError
from kaiki.formula.expression import arithmetic, names, number, substitute
from kaiki.formula.syntax import Node, half_width, parse, walk
from kaiki.models.curves.catalogue import BUILT_INS, built_in_name
from kaiki.models.curves.model import Equation, Model
from kaiki.models.curves.tracing import trace

MOST_PARAMETERS = 40
MOST_NODES = 2000
_Y = Node("name", text="y")


class Written(NamedTuple):
    """The two sides of an equation."""

    left: Node
    """It has one name: a column, or else any name for y."""
    right: Node
    names: tuple[str, ...]
    """Those of the right side."""
    built_in: str | None = None


class Curve(NamedTuple):
    left: Node
    """y or a function of it, in the column's own name."""
    right: Node | None
    """None for a function whose equation could not be found."""
    variables: dict[str, str]
    """The column that each variable stands for."""
    parameters: tuple[str, ...]
    fixed: Mapping[str, float]
    model: Model
    """The right side, as a function of the parameters that are not fixed."""
    built_in: str | None = None

    @property
    def y(self) -> str:
        return self.left.text if self.left.op == "name" else names(self.left)[0]

    @property
    def response(self) -> str:
        return self.left.text if self.left.op == "name" else str(self.left)


@lru_cache(64)
def read_equation(text: str, columns: tuple[str, ...]) -> Written:
    if built_in := built_in_name(text):
        return read_equation(BUILT_INS[built_in].equation, ())._replace(built_in=built_in)
    tree = parse(text, columns)
    tree = substitute(
        tree,
        {
            name: Node("name", text=half_width(name))
            for name in names(tree)
            if name not in columns and not name.isascii()
        },
    )
    left, right = tree.args if tree.op in ("=", "~") else (_Y, tree)
    left = _Y if left.op == "call" and left.text in ("f", "y") else arithmetic(left, columns)
    if len(names(left)) != 1:
        raise left.place.error("curves.bad_left_side")
    right = check_size(arithmetic(right, columns))
    return Written(left, right, tuple(names(right)))


def check_size(tree: Node) -> Node:
    if sum(1 for _ in walk(tree)) > MOST_NODES:
        raise UsageError("curves.too_long", limit=MOST_NODES)
    return tree


def stand_ins(xs: Sequence[str]) -> dict[str, str]:
    """x stands for the one chosen column, and x1, x2 and so on for several."""
    return {"x": xs[0]} if len(xs) == 1 else {f"x{place}": column for place, column in enumerate(xs, 1)}


def named_variables(written: Written, columns: Collection[str]) -> list[str]:
    """The names that match a column. A built-in's parameters never do."""
    return [name for name in written.names if name in columns and (name == "x" or not written.built_in)]


def equation_curve(
    written: Written, columns: Collection[str], xs: Sequence[str], y: str, fixed: Mapping[str, float]
) -> Curve:
    """`columns` are those that may be variables, and `xs` those that were chosen to be."""
    meanings = {name: name for name in named_variables(written, columns)}
    if not meanings.keys() >= set(xs):
        meanings |= stand_ins(xs)
    variables = {name: meanings[name] for name in written.names if name in meanings}
    if not variables:
        raise no_variable(written, columns)
    if y in variables.values():
        raise UsageError("curves.y_on_the_right", name=y)
    if unused := [column for column in xs if column not in variables.values()]:
        raise UsageError("curves.unused_column", name=unused[0], symbols=list(stand_ins(xs)))
    parameters = tuple(name for name in written.names if name not in variables)
    _check_parameters(parameters, fixed, list(variables))
    left = written.left
    left = Node("name", text=y) if left.op == "name" else substitute(left, {names(left)[0]: Node("name", text=y)})
    model = equation_model(written.right, tuple(variables), parameters, tuple(fixed.items()))
    return Curve(left, written.right, variables, parameters, fixed, model, written.built_in)


def function_curve(
    function: Callable[..., Any], xs: Sequence[str], y: str, fixed: Mapping[str, float], starts: int
) -> Curve:
    """The function is f(x, a, b, ...), as for SciPy. With several columns, x[0] is the first."""
    variables, parameters = stand_ins(xs), _parameter_names(function, starts)
    if variables.keys() & set(parameters):
        variables = {f"x[{place}]": column for place, column in enumerate(xs)}
    _check_parameters(parameters, fixed, list(variables))
    right = trace(function, list(variables), parameters)
    if right is None:
        from kaiki.models.curves.function import Function

        model: Model = Function(function, parameters, fixed)
    else:
        model = equation_model(right, tuple(variables), parameters, tuple(fixed.items()))
    return Curve(Node("name", text=y), right, variables, parameters, fixed, model)


def no_variable(written: Written, columns: Collection[str]) -> UsageError:
    from difflib import get_close_matches

    for guess in get_close_matches(str(written.right).lower().replace(" ", ""), BUILT_INS, 1):
        return UsageError("curves.misspelt_curve", name=str(written.right), guess=guess)
    return UsageError("curves.no_variable", equation=str(written.right), columns=list(columns))


def _check_parameters(parameters: Sequence[str], fixed: Collection[str], variables: list[str]) -> None:
    if not parameters:
        raise UsageError("curves.no_parameter", variables=variables)
    if all(name in fixed for name in parameters):
        raise UsageError("curves.all_fixed")
    if len(parameters) > MOST_PARAMETERS:
        raise UsageError("curves.too_many_parameters", count=len(parameters), limit=MOST_PARAMETERS)


def _parameter_names(function: Callable[..., Any], starts: int) -> tuple[str, ...]:
    if type(function) is FunctionType and not function.__dict__ and not function.__code__.co_flags & CO_VARARGS:
        return function.__code__.co_varnames[1 : function.__code__.co_argcount]  # `signature` is slow

    try:
        arguments = list(signature(function).parameters.values())
    except (TypeError, ValueError):
        raise UsageError("curves.not_a_curve", kind=type(function).__name__) from None
    named = [each.name for each in arguments if each.kind < each.VAR_POSITIONAL][1:]
    for each in arguments:
        if each.kind == each.VAR_POSITIONAL:
            if not starts:
                raise UsageError("curves.needs_starts", name=each.name)
            named += [f"{each.name}{place}" for place in range(starts - len(named))]
    return tuple(named)


@lru_cache(64)
def equation_model(
    right: Node, variables: tuple[str, ...], parameters: tuple[str, ...], fixed: tuple[tuple[str, float], ...]
) -> Equation:
    numbers = {name: number(value) for name, value in fixed}
    return Equation(substitute(right, numbers), variables, [name for name in parameters if name not in numbers])
