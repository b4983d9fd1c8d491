"""Tells the user about the rows that a pass left out."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from kaiki.errors import DataError
from kaiki.messages import Message
from kaiki.numeric.lanes import Integers
from kaiki.numeric.numbers import Numbers
from kaiki.numeric.rows import Tally
from kaiki.tables.table import Batch, Table

_LISTED = 10


def tally_of(missing: Integers, weightless: int = 0) -> Tally:
    """From the positions of all the rows that have a blank."""
    return Tally(len(missing), tuple(missing[:_LISTED].tolist()), weightless)


def some_of(first: Sequence[Any], count: int) -> list[Any]:
    """The first few of `count` items, as a message lists them."""
    more = count - len(first)
    return [*first, Message("common.and_more", count=more)] if more > 0 else list(first)


def skipped_notices(tally: Tally) -> list[Message]:
    notices = []
    if tally.missing:
        rows = some_of([row + 1 for row in tally.first_missing], tally.missing)
        notices.append(Message("common.rows_skipped", count=tally.missing, rows=rows))
    if tally.weightless:
        notices.append(Message("linear.zero_weights", count=tally.weightless))
    return notices


def refuse_infinite(row: int, batch: Batch, table: Table | None, transforms: Mapping[str, Numbers] = {}) -> None:
    """Names the column that is infinite in a batch's row, or else the transform that is undefined there."""
    position = int(batch.rows[row])
    place = table.place(position) if table else Message("tables.row", row=position + 1)
    for name, column in batch.numbers.items():
        if np.isinf(column.floats()[row]):
            raise DataError("linear.infinite", name=name, place=place)
    for name, column in transforms.items():
        if np.isinf(column.values[row]):
            rows = (batch.positions()[np.isinf(column.values)] + 1).tolist()
            raise DataError("linear.undefined_transform", name=name, rows=rows)
