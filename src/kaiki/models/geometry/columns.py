"""Decides which columns are the coordinates."""

import re
import shlex
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from kaiki.errors import DataError, UsageError
from kaiki.messages import Message
from kaiki.models.geometry.shapes import SHAPES, noun
from kaiki.tables.table import Table

_AXIS = re.compile(r"([xyz])(?![a-z0-9])")  # x, X [mm], x_m, X座標


def choose_columns(table: Table, shape: str, given: Any, taken: Sequence[str]) -> tuple[list[str], list[Message]]:
    """The names, and a notice if other columns of numbers were passed over. `taken` have other roles."""
    allowed = [dimension for name, dimension in SHAPES if name == shape]
    about = {
        "shape": noun(shape),
        "needed": allowed[0] if len(allowed) == 1 else Message("shapes.two_or_three"),
    }
    if given is not None:
        names = [table.find(column) for column in _listed(given, table)]
        if len(names) not in allowed or len(set(names)) < len(names):
            raise UsageError("shapes.bad_columns", names=names, **about)
        return names, []
    numeric = [name for name in table.names if name not in taken and table.kind(name) == "number"]
    names = _named_axes(numeric)
    if len(names) in allowed:
        others = [name for name in numeric if name not in names]
        return names, [Message("shapes.columns_chosen", names=names, others=others)] if others else []
    if len(numeric) < allowed[0]:
        raise DataError("shapes.too_few_columns", count=len(numeric), **about)
    numbered = bool(table.paths) and len(numeric) > allowed[0] and _numbers_rows(table, numeric[0])
    if len(numeric) in allowed and not (numbered and shape == "circle"):
        return numeric, []
    example = ",".join((names if len(names) > 1 else numeric[numbered:])[: allowed[-1]])
    if not table.paths:
        raise UsageError("shapes.choose_array_columns", count=len(numeric), names=numeric, example=example, **about)
    command = shlex.join(["kaiki", "shape", shape, table.paths[0], "--columns", example])
    raise UsageError("shapes.choose_columns", names=numeric, command=command, **about)


def _listed(given: Any, table: Table) -> list[Any]:
    if not isinstance(given, str):
        return list(given) if np.iterable(given) else [given]
    return [given] if given in table.names else [part.strip() for part in re.split("[,、，]", given)]


def _named_axes(names: Sequence[str]) -> list[str]:
    """The columns called x, y and perhaps z, in that order."""
    found = sorted(
        (match[1], name) for name in names if (match := _AXIS.match(unicodedata.normalize("NFKC", name).lower()))
    )
    return [name for _, name in found] if "".join(axis for axis, _ in found) in ("xy", "xyz") else []


def _numbers_rows(table: Table, name: str) -> bool:
    """Whether the column begins as point numbers do: whole and rising."""
    for batch in table.batches([name]):
        values = batch.numbers[name].floats()[:100]
        return bool((values == np.rint(values)).all() and (values[1:] > values[:-1]).all())
    return False
