"""The points that users ask for predictions at, in every form that they give them."""

import os
import re
from collections.abc import Mapping
from typing import Any

from kaiki.errors import UsageError
from kaiki.models.inference import Regression
from kaiki.tables import Table, read_table
from kaiki.tables.memory import is_frame, split_columns


def read_points(model: Regression, at: Any) -> tuple[Table, bool]:
    """A table of the points, and whether `at` was one point alone.

    It may be a number or date, a vector, an n×p array, a dict, a frame, a path, or text such as "a=1,b=2".
    """
    inputs = [*model.predictors, *model.levels]
    if isinstance(at, Table):
        return at, False
    single = False
    if isinstance(at, Mapping):
        single = all(map(_is_one_value, at.values()))
        size = max((len(column) for column in at.values() if not _is_one_value(column)), default=1)
        at = {name: [column] * size if _is_one_value(column) else column for name, column in at.items()}
    elif not (is_frame(at) or isinstance(at, os.PathLike) or hasattr(type(at), "collect")):
        single = _is_one_value(at)
        points = [at] if single else at
        if isinstance(points, list | tuple) and any(isinstance(p, str) and "=" in p for p in points):
            points = [_named_values(point, inputs) for point in points]
        columns = split_columns(points, "x")
        if isinstance(points, list | tuple) and points and isinstance(points[0], Mapping):
            at = dict(columns)
        elif len(columns) == max(len(inputs), 1):
            at = {name: column for name, (_, column) in zip(inputs or ["x"], columns)}
        elif len(columns) == 1 and len(columns[0][1]) == len(inputs):
            at, single = {name: [value] for name, value in zip(inputs, columns[0][1])}, True
        else:
            raise _point_error(inputs)
    return read_table(at, **({"axes": model.axes} if model.axes else {})), single


def _is_one_value(value: Any) -> bool:
    return isinstance(value, str) or not hasattr(value, "__len__") or getattr(value, "shape", None) == ()


def _named_values(text: Any, inputs: list[str]) -> dict[str, str]:
    # A comma ends a value only before the next name, so that 1,200 stays whole.
    pairs = [pair.rpartition("=") for pair in re.split(r"[,、，](?=[^,、，=]*=)", str(text))]
    if not all(name.strip() and value.strip() for name, _, value in pairs):
        raise _point_error(inputs)
    return {name.strip().strip("`"): value.strip() for name, _, value in pairs}


def _point_error(inputs: list[str]) -> UsageError:
    example = ",".join(f"{name}=…" for name in inputs[:6])
    return UsageError("linear.bad_point", count=len(inputs), example=example)
