"""kaiki.fit_curve."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

from kaiki.api.inputs import Inputs, chosen_rows, named_columns, read_data, read_xy, take_weighting
from kaiki.errors import DataError, UsageError
from kaiki.formula.expression import names
from kaiki.models.curves.curve import (
    Written,
    equation_curve,
    function_curve,
    named_variables,
    no_variable,
    read_equation,
)
from kaiki.models.curves.fit import CurveModel, fit_table
from kaiki.models.curves.steering import Steering
from kaiki.models.inference import checked_level
from kaiki.results.curve import Curve
from kaiki.results.regression import Questions
from kaiki.tables import Table
from kaiki.tables.choose import choose_xy


def fit_curve(
    model: str | Callable[..., Any],
    x: Any = None,
    y: Any = None,
    *,
    data: Any = None,
    start: Any = None,
    bounds: Any = None,
    fix: Any = None,
    weights: Any = None,
    sigma: Any = None,
    counts: Any = None,
    by: Any = None,
    level: float = 0.95,
    where: str | None = None,
    exclude: Any = None,
    predict: Any = None,
    invert: Any = None,
    replicates: int | None = None,
    new_weight: float | None = None,
    new_sigma: float | None = None,
) -> Any:
    """The least-squares fit of an equation such as "a*exp(-b*x) + c", a built-in's name, or a function.

    In an equation, `x` and the names of columns are variables, and the other names are parameters. A function
    is f(x, a, b, ...). No start is needed: the lowest minimum is searched for.

    `start={"b": 0.5}`, `bounds={"b": (0, None)}` and `fix={"c": 0}` steer the search. With a start for every
    parameter, the result is the minimum that it leads to. The other options are those of `kaiki.fit`.

    Returns a Curve or, with `by`, a FitTable that holds one for each group.
    """
    roles = {"weights": weights, "sigma": sigma, "counts": counts, "by": by}
    questions = Questions(predict, new_weight, new_sigma, invert, replicates).checked()
    steering = Steering.of(start, bounds, fix)
    curve, table, others = curve_model(model, x, y, data, steering, level, roles, where, exclude)
    if by is None:
        return Curve(fit_table(curve, table), questions)
    from kaiki.models.grouping import key_columns, split
    from kaiki.results.fit_table import SeparateFits

    groups = split(table, key_columns(table, others["by"]), curve.columns)
    return SeparateFits(groups, lambda rows: Curve(fit_table(curve, rows), questions))


def curve_model(
    model: Any,
    x: Any,
    y: Any,
    data: Any,
    steering: Steering,
    level: float,
    roles: Mapping[str, Any],
    where: Any,
    exclude: Any,
) -> tuple[CurveModel, Table, dict[str, Any]]:
    """The model, its table, and the roles other than weights."""
    # A name that is steered is a parameter, and so is `sigma` in a fit that has sigmas.
    parameters = steering.names | {role for role, value in roles.items() if value is not None}
    if isinstance(model, str) and data is not None:
        inputs = _equation_inputs(model, x, y, data, roles, parameters)
        inputs = inputs._replace(table=chosen_rows(inputs.table, where, exclude))
    else:
        inputs = read_xy(x, y, data, roles, where, exclude, "kaiki curve")
    table, xs, y, weighting, others = inputs
    if isinstance(model, str):
        columns = [name for name in table.names if name not in parameters and (data is not None or name in xs)]
        curve = equation_curve(read_equation(model, tuple(table.names)), columns, xs, y, steering.fixed)
    else:
        curve = function_curve(model, xs, y, steering.fixed, len(steering.start))
    return (
        CurveModel(curve, *steering.arrays(curve.parameters), weighting, checked_level(level)),
        table,
        others,
    )


def _equation_inputs(
    text: str, x: Any, y: Any, data: Any, roles: Mapping[str, Any], parameters: Collection[str]
) -> Inputs:
    """As `read_xy`, where the equation has a say in which columns are x and y."""
    if not all(isinstance(column, str | int | None) for column in [y, *(x if isinstance(x, list | tuple) else [x])]):
        raise UsageError("linear.names_with_data")
    table, others = read_data(data, roles)
    written = read_equation(text, tuple(table.names))
    variables = named_variables(written, [name for name in table.names if name not in parameters])
    if x is None and ("x" not in written.names or "x" in variables):
        x = variables
        if not variables:
            raise no_variable(written, table.names)
    taken = [*named_columns(table, others), *variables]
    try:
        xs, y = choose_xy(table, x, _y_column(written, table, y), taken=taken, command="kaiki curve")
    except DataError as error:
        if variables and error.message.code == "too_few_numeric":
            raise UsageError("curves.no_column_for_y", variables=variables) from None
        raise
    except UsageError as error:
        raise _with_equation(error, text) from None
    weighting = take_weighting(table, others, {"y": y} | ({"x": xs[0]} if len(xs) == 1 else {}))
    return Inputs(table, xs, y, weighting, others)


def _y_column(written: Written, table: Table, y: Any) -> Any:
    """The column on the left side of the equation, if it names one."""
    name, column = names(written.left)[0], None
    with suppress(DataError):
        column = None if name == "y" else table.find(name)
    if column is not None and y is not None and table.find(y) != column:
        raise UsageError("common.conflict", first=f"{name} = …", second=f"-y {y}")
    return column or ("y" if y is None and "y" in table.names else y)


def _with_equation(error: UsageError, text: str) -> UsageError:
    """Completes the command that an error offers."""
    from shlex import quote

    if "command" in error.message.arguments:
        error.message.arguments["command"] += " " + quote(text)
    return error
