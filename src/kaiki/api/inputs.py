"""Turns the arguments that public functions share into a table and the roles of its columns."""

from collections.abc import Mapping
from contextlib import suppress
from numbers import Real
from typing import Any, NamedTuple

from kaiki.errors import KaikiError, UsageError
from kaiki.models.weights import UNWEIGHTED, Weighting
from kaiki.numeric.numbers import finite
from kaiki.tables import Table, from_columns, from_vectors, read_table
from kaiki.tables.choose import choose_xy
from kaiki.tables.combine import Joined
from kaiki.tables.names import distinct


class Inputs(NamedTuple):
    table: Table
    xs: list[str]
    y: str
    weighting: Weighting
    roles: dict[str, Any]
    """The other arguments, with each vector replaced by the name of its column."""


def read_xy(
    x: Any,
    y: Any,
    data: Any,
    roles: Mapping[str, Any],
    where: str | None = None,
    exclude: Any = None,
    command: str = "kaiki fit",
) -> Inputs:
    """`roles` are weights, sigma, counts and the like: each a column's name, an expression, a vector or None."""
    roles = {role: value for role, value in roles.items() if value is not None}
    if data is not None:
        if not all(value is None or _names_columns(value) for value in (x, y)):
            raise UsageError("linear.names_with_data")
        table, roles = read_data(data, roles)
        xs, y = choose_xy(table, x, y, taken=named_columns(table, roles), command=command)
    elif x is None or y is None or isinstance(y, str):
        raise UsageError("linear.needs_x_and_y")
    else:
        vectors = {role: value for role, value in roles.items() if _is_vector(role, value)}
        table, xs, names = from_vectors(x, y=y, **vectors)
        y = names.pop("y")
        roles = {role: names.get(role) or _constant(value) for role, value in roles.items()}
    if not xs:
        raise UsageError("linear.needs_x_and_y")
    weighting = take_weighting(table, roles, {"y": y} | ({"x": xs[0]} if len(xs) == 1 else {})) if roles else UNWEIGHTED
    return Inputs(chosen_rows(table, where, exclude), xs, y, weighting, roles)


def read_data(data: Any, roles: Mapping[str, Any]) -> tuple[Table, dict[str, Any]]:
    """The table of `data`, joined by the roles that are vectors, and the roles that were given."""
    table = read_table(data)
    given = {role: value for role, value in roles.items() if value is not None}
    vectors = [role for role, value in given.items() if _is_vector(role, value)]
    if not vectors:
        return table, given
    names = dict(zip(vectors, distinct([*table.names, *vectors])[len(table.names) :]))
    return Joined(table, from_columns({name: given[role] for role, name in names.items()})), given | names


def take_weighting(table: Table, roles: dict[str, Any], aliases: Mapping[str, str] = {}) -> Weighting:
    """Removes the weights from `roles`."""
    return Weighting.of(table, aliases, **{kind: roles.pop(kind, None) for kind in ("weights", "sigma", "counts")})


def named_columns(table: Table, roles: Mapping[str, Any]) -> list[str]:
    """The columns that are given a role by name. Those in an expression, as x is in 1/x^2, stay free."""
    found = []
    for value in roles.values():
        for column in value if isinstance(value, list | tuple) else [value]:
            with suppress(KaikiError):
                found += [table.find(column)] if isinstance(column, str | int) else []
    return found


def chosen_rows(table: Table, where: str | None, exclude: Any) -> Table:
    if where is None and exclude is None:
        return table
    from kaiki.formula.selection import select

    return select(table, where, exclude)


def spread(table: Table, scheduler: Any) -> Table:
    """The table with its summing pass on Dask's workers, if it is a Dask frame or a scheduler is given."""
    if scheduler is None and not hasattr(getattr(table, "table", table), "partitions"):
        return table
    from kaiki.models.cluster import on_cluster

    return on_cluster(table, scheduler)


def _names_columns(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(isinstance(item, str | int) for item in value)
    return isinstance(value, str | int)


def _is_vector(role: str, value: Any) -> bool:
    """`by` alone may list several columns."""
    if role == "by" and isinstance(value, list | tuple) and len(value) < 10 and _names_columns(value):
        return False
    return not isinstance(value, str | Real)


def _constant(value: Any) -> Any:
    """Without a table there are no positions, so a whole number is a constant too."""
    return finite(value) if isinstance(value, Real) else value
