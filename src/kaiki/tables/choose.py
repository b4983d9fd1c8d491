"""Decides which columns are x and y."""

import shlex
from collections.abc import Sequence

from kaiki.errors import DataError, UsageError
from kaiki.tables.table import Table


def numeric_columns(table: Table, taken: Sequence[str] = ()) -> list[str]:
    """The columns of numbers or dates, apart from those that already have a role."""
    found = [name for name in table.names if table.kind(name) in ("number", "date")]
    named = [name for name in found if name not in table.unnamed]
    return [name for name in (named if len(named) > 1 else found) if name not in taken]


def choose_xy(
    table: Table,
    x: Sequence[str | int] | str | int | None = None,
    y: str | int | None = None,
    *,
    taken: Sequence[str] = (),
    command: str = "kaiki fit",
) -> tuple[list[str], str]:
    """The names of the predictors and of y. What is not given is chosen if only one choice is left.

    `taken` are the columns with other roles, such as weights. `command` starts the command that an error
    offers; the file is added to it.
    """
    xs = [table.find(column) for column in ([x] if isinstance(x, str | int) else () if x is None else x)]
    ys = [] if y is None else [table.find(y)]
    wanted = (not xs) + (not ys)
    if not wanted:
        return xs, ys[0]
    free = numeric_columns(table, [*taken, *xs, *ys])
    numbers = [name for name in free if table.kind(name) == "number"]
    if len(free) < wanted:
        raise DataError("tables.too_few_numeric", numeric=len(free + xs + ys), names=list(table.names))
    # Dates stand aside when the numbers are enough; otherwise they are x, wherever they are.
    picked = numbers if len(numbers) == wanted else sorted(free, key=numbers.__contains__)
    if [name.lower() for name in picked] == ["y", "x"]:
        picked.reverse()
    xs, ys = xs or picked[:1], ys or picked[-1:]
    if len(picked) > wanted:
        words = [*table.paths[:1], *(word for name in xs for word in ("-x", name)), "-y", ys[0]]
        example = " ".join([command, *(word if word.isalnum() else shlex.quote(word) for word in words)])
        raise UsageError("tables.choose_columns", names=free, command=example)
    return xs, ys[0]
